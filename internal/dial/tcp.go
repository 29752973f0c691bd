package dial

import (
	"context"
	"net"
)

// Guarded connects to a TCP address for an untrusted object.
func Guarded(ctx context.Context, address string) (net.Conn, error) {
	return Options{Untrusted: true}.dial(ctx, "tcp", address)
}
