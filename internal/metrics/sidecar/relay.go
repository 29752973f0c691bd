package sidecar

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"time"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// A tenant's exporter has no DNS. Its hosts file gives each name in its config a loopback address,
// on which a relay listens. So the name is resolved here, where each answer meets the guard.

func (s *Sidecar) keepRelays(ctx context.Context, wanted []metricsplan.Relay) {
	for relay, stop := range s.relays {
		if !slices.Contains(wanted, relay) {
			stop()
			delete(s.relays, relay)
		}
	}
	for _, relay := range wanted {
		if s.relays[relay] != nil {
			continue
		}
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", relay.Listen)
		if err != nil {
			s.logger.Error("Cannot relay the exporter's connections", "to", relay.To, "err", err)
			continue
		}
		ctx, cancel := context.WithCancel(ctx)
		context.AfterFunc(ctx, func() { listener.Close() })
		s.relays[relay] = func() {
			cancel()
			listener.Close() // At once, as the next relay may want the address.
		}
		go s.accept(ctx, listener, relay.To)
	}
}

func (s *Sidecar) accept(ctx context.Context, listener net.Listener, to string) {
	for {
		switch conn, err := listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			s.logger.Warn("Cannot accept the exporter's connection", "err", err)
			time.Sleep(time.Second)
		default:
			go s.relay(ctx, conn, to)
		}
	}
}

// relay ends both directions with either: no protocol that tenants may use closes only half.
func (s *Sidecar) relay(ctx context.Context, exporter net.Conn, to string) {
	defer exporter.Close()
	server, err := s.dial(ctx, to)
	if err != nil {
		s.logger.Warn("The exporter cannot reach its server", "address", to, "err", err)
		return
	}
	defer server.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // The exporter reports a broken connection.
		cancel()
	}
	go pipe(server, exporter)
	go pipe(exporter, server)
	<-ctx.Done()
}
