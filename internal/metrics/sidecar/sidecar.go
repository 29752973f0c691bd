// Package sidecar is what a collector does, besides scraping, for an exporter in its pod: it waits
// for it, serves its metrics where the Grafana Agent did, and relays a tenant's connections.
package sidecar

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// startPatience is how long the first scrape waits for the exporter. After that, up reports its absence.
const startPatience = 30 * time.Second

// Sidecar does nothing until it is given an exporter.
type Sidecar struct {
	logger    *slog.Logger
	exporter  atomic.Pointer[metricsplan.Exporter]
	transport http.RoundTripper
	dial      func(ctx context.Context, address string) (net.Conn, error)
	// relays holds what ends each.
	relays map[metricsplan.Relay]func()
}

// New does no I/O.
func New(logger *slog.Logger) *Sidecar {
	return &Sidecar{
		logger: logger, dial: dial.Guarded, relays: map[metricsplan.Relay]func(){},
		transport: &http.Transport{DisableCompression: true, IdleConnTimeout: 90 * time.Second},
	}
}

// Apply takes an exporter whose labels are expanded, or nil. The first time, it waits for the
// exporter to listen, so that a rollout reports no outage. It is for one goroutine at a time.
func (s *Sidecar) Apply(ctx context.Context, exporter *metricsplan.Exporter) {
	first := s.exporter.Swap(exporter) == nil
	if exporter == nil {
		s.keepRelays(ctx, nil)
		return
	}
	s.keepRelays(ctx, exporter.Relays)
	if first && wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startPatience, true, func(ctx context.Context) (bool, error) {
		return listens(ctx, exporter), nil
	}) != nil {
		s.logger.Warn("The exporter does not listen", "address", exporter.Address())
	}
}

// NotReady returns "" or the cause. It stands in for a probe of the exporter, as the kubelet cannot reach loopback.
func (s *Sidecar) NotReady(ctx context.Context) string {
	if exporter := s.exporter.Load(); exporter != nil && !listens(ctx, exporter) {
		return "The exporter does not listen on " + exporter.Address() + "."
	}
	return ""
}

func listens(ctx context.Context, exporter *metricsplan.Exporter) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", exporter.Address())
	return err == nil && conn.Close() == nil
}
