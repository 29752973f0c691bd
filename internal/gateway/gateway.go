// Package gateway passes authenticated callers' reads to services in remote clusters, through each
// cluster's API server. Its routes are the units of a plan: see gatewayplan.
package gateway

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

// Gateway is the handler for all clusters.
type Gateway struct {
	options Options
	headers []string
	logger  *slog.Logger

	routes   atomic.Pointer[routes]
	inFlight atomic.Int64
	// unrouted counts the requests that were refused before their service was known.
	unrouted *meter
}

// routes are one plan, ready for use. They are immutable.
type routes struct {
	callers  callers
	clusters map[string]*cluster
	// unusable has the units that could not be read. The last good version of each stays in force.
	unusable plan.Units
}

// New returns a gateway that refuses every request until Apply is called.
func New(options Options, registerer prometheus.Registerer, logger *slog.Logger) *Gateway {
	g := &Gateway{options: options, headers: slices.Concat(requestHeaders, options.Headers), logger: logger, unrouted: newMeter("", "")}
	registerer.MustRegister(collector{g})
	return g
}

// Ready reports whether there is a plan. It does not depend on any remote cluster.
func (g *Gateway) Ready() bool { return g.routes.Load() != nil }

// Apply replaces the routes. Requests in flight finish on the old ones. It is for one goroutine at a time.
func (g *Gateway) Apply(units plan.Units) {
	old := g.routes.Load()
	if old == nil {
		old = &routes{}
	}
	next := &routes{clusters: make(map[string]*cluster, len(units)), unusable: plan.Units{}}
	for name, unit := range units {
		if err := g.add(next, old, name, unit); err != nil {
			if next.unusable[name] = unit; !bytes.Equal(unit, old.unusable[name]) {
				g.logger.Error("Cannot use part of the plan; its last good version stays in force", "unit", name, "err", err)
			}
		}
	}
	g.routes.Store(next)
	for name, before := range old.clusters {
		if now := next.clusters[name]; now == nil || now.transport != before.transport {
			before.transport.CloseIdleConnections() // The busy ones close when they have been idle.
		}
	}
}

func (g *Gateway) add(next, old *routes, name string, unit json.RawMessage) error {
	if name == gatewayplan.CallersUnit {
		next.callers = old.callers
		return next.callers.decode(unit)
	}
	before := old.clusters[name]
	if before != nil {
		if next.clusters[name] = before; bytes.Equal(before.unit, unit) {
			return nil
		}
	}
	now, err := g.newCluster(name, unit, before)
	if err == nil {
		next.clusters[name] = now
	}
	return err
}
