// Package dial builds the collector's HTTP clients, and keeps their credentials out of messages.
package dial

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/common/config"

	"gleaner.dev/gleaner/internal/version"
)

// ErrForbidden is the cause of a dial that an untrusted client may not make.
var ErrForbidden = errors.New("only an object in a trusted namespace may use loopback, link-local or cloud metadata addresses or Unix sockets")

// clientName is shared by all clients, as the library keeps metrics for ever under each name.
const clientName = "gleaner"

// Options say where a client may connect and how.
type Options struct {
	// Untrusted guards every dial, including those for proxies, redirects and OAuth2 tokens.
	Untrusted bool
	// UnixSocket, if set, takes every connection.
	UnixSocket string
	// RoundRobin picks one of a host's addresses at random for each connection.
	RoundRobin bool
}

// UserAgent names the collector to targets and receivers.
func UserAgent() string { return "Gleaner/" + version.Version }

// NewClient returns a client with the authentication, TLS and proxy of cfg.
func NewClient(cfg config.HTTPClientConfig, opts Options) (*http.Client, error) {
	if opts.Untrusted && opts.UnixSocket != "" {
		return nil, ErrForbidden
	}
	if cfg.OAuth2 != nil {
		return newOAuth2Client(cfg, opts)
	}
	client, err := config.NewClientFromConfig(cfg, clientName, opts.ClientOptions()...)
	if err != nil {
		return nil, err
	}
	// Most targets need no credentials, which leaves the transport within reach. Without the library's
	// trace of each connection, which nothing reads, and with a smaller buffer, each takes 9 KiB less.
	if transport, bare := client.Transport.(*http.Transport); bare {
		transport.DialContext, transport.WriteBufferSize = opts.dial, 1<<10
	}
	return client, nil
}

// ClientOptions applies the options to a client that a library builds.
func (o Options) ClientOptions() []config.HTTPClientOption {
	return []config.HTTPClientOption{config.WithDialContextFunc(o.dial)}
}

func (o Options) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: 30 * time.Second}
	if o.Untrusted {
		dialer.Control = guard
	}
	switch {
	case o.UnixSocket != "":
		network, address = "unix", o.UnixSocket
	case o.RoundRobin:
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		hosts, err := net.DefaultResolver.LookupHost(ctx, host)
		if err != nil {
			return nil, err
		}
		address = net.JoinHostPort(hosts[rand.IntN(len(hosts))], port)
	}
	return dialer.DialContext(ctx, network, address)
}

// guard sees the resolved address, so no DNS name can lead around it.
func guard(_, address string, _ syscall.RawConn) error {
	if resolved, err := netip.ParseAddrPort(address); err != nil || Forbidden(resolved.Addr()) {
		return fmt.Errorf("refused: %w", ErrForbidden)
	}
	return nil
}

var (
	// metadataRanges are the cloud metadata services outside the link-local ranges.
	metadataRanges = []netip.Prefix{
		netip.MustParsePrefix("fd00:ec2::/64"),          // AWS: instance metadata and pod identity.
		netip.MustParsePrefix("fd20:ce::254/128"),       // Google Cloud.
		netip.MustParsePrefix("168.63.129.16/32"),       // Azure's WireServer.
		netip.MustParsePrefix("100.100.100.200/32"),     // Alibaba Cloud.
		netip.MustParsePrefix("192.0.0.192/32"),         // Oracle Cloud.
		netip.MustParsePrefix("fd00:c1::a9fe:a9fe/128"), // Oracle Cloud.
	}
	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
)

// Forbidden reports whether an untrusted client is kept from the address.
func Forbidden(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return addr.IsLoopback() || addr.IsUnspecified() || thisNetwork.Contains(addr) ||
		addr.IsLinkLocalUnicast() || addr.IsLinkLocalMulticast() ||
		slices.ContainsFunc(metadataRanges, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}
