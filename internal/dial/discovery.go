package dial

import (
	"context"
	"fmt"
	"net"

	"github.com/prometheus/common/config"
)

// maxDiscoveryBytes is about what a list of static targets in one object could hold.
const maxDiscoveryBytes = 1 << 20

// DiscoveryOptions is ClientOptions for a discoverer. The library reads an answer whole, however
// long, so each of an untrusted client's requests gets a connection that yields only so much.
func (o Options) DiscoveryOptions() []config.HTTPClientOption {
	if !o.Untrusted {
		return o.ClientOptions()
	}
	return bounded(o.dial)
}

func bounded(dial config.DialContextFunc) []config.HTTPClientOption {
	return []config.HTTPClientOption{
		config.WithKeepAlivesDisabled(), config.WithHTTP2Disabled(),
		config.WithDialContextFunc(func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &boundedConn{Conn: conn}, nil
		}),
	}
}

type boundedConn struct {
	net.Conn
	read int
}

func (c *boundedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.read += n; c.read > maxDiscoveryBytes {
		return 0, fmt.Errorf("the answer is longer than the %d MiB that a tenant's discovery may read", maxDiscoveryBytes>>20)
	}
	return n, err
}
