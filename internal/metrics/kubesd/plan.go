package kubesd

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// fewNamespaces is how many are watched one by one, which spares a collector
// that serves one team from holding every pod of the cluster.
const fewNamespaces = 8

// planner works out, from the views in use and from what the API server has
// refused, which feeds should run and which each view should read.
type planner struct {
	hub *Hub
	// clusterWide means that one watch for all namespaces is tried before one for each.
	clusterWide bool
	wanted      sets.Set[feedKey]
	// failing are the feeds whose errors cost some job its targets, or their updates.
	failing sets.Set[*feed]
}

func (h *Hub) plan(ctx context.Context) {
	h.mu.Lock()
	namespaces := sets.Set[string]{}
	for key, v := range h.views {
		if v.idle() && time.Since(v.idleSince) >= h.linger {
			delete(h.views, key)
		} else if key != nodeView {
			namespaces.Insert(key.namespace)
		}
	}
	p := planner{
		hub:         h,
		clusterWide: namespaces.Has("") || len(namespaces) > fewNamespaces,
		wanted:      sets.Set[feedKey]{},
		failing:     sets.Set[*feed]{},
	}
	for _, v := range h.views {
		p.planView(v)
	}
	p.startAndStop(ctx)
	before, after := h.problems, describe(p.failing)
	h.problems = after
	h.mu.Unlock()

	h.logProblems(before, after)
}

func (p *planner) planView(v *view) {
	v.failing = nil
	settled, allowed := true, true
	need := func(choices ...*resource) *feed {
		f, known := p.choose(v, choices)
		settled, allowed = settled && known, allowed && f != nil
		return f
	}
	var next sources
	switch v.role {
	case RolePod:
		next.selected = need(pods)
	case RoleIngress:
		next.selected = need(ingresses)
	case roleNode:
		next.selected = need(nodes)
	case RoleEndpoints:
		next = sources{selected: need(services), pods: need(pods), backends: need(endpointSlices, allEndpoints)}
		if next.backends != nil && next.backends.resource == endpointSlices {
			var known bool
			next.handWritten, known = p.choose(v, []*resource{handWrittenEndpoints})
			settled = settled && known
			if next.handWritten != nil && next.handWritten.refused() {
				next.handWritten = nil // Their mirrors are still kept current.
			}
		}
	}
	if !allowed {
		next = sources{}
	}
	if settled && v.settle(next) && v.role == roleNode {
		p.hub.touchNodeReaders()
	}
	// Until the next feeds are all listed, the view goes on with those it has.
	for _, f := range []*feed{v.selected, v.pods, v.backends, v.handWritten} {
		if f != nil {
			p.wanted.Insert(f.feedKey)
		}
	}
}

// choose wants each candidate feed in turn until one is not refused, and returns
// the best that has objects. With none, known tells a refusal from a wait.
func (p *planner) choose(v *view, choices []*resource) (best *feed, known bool) {
	candidates := candidateFeeds(v.namespace, choices)
	for _, key := range candidates {
		if f := p.hub.feeds[key]; f != nil && f.listed && (best == nil || f.fresherThan(best)) {
			best = f
		}
	}
	if best != nil {
		p.wanted.Insert(best.feedKey)
	}

	var refused []*feed
	for _, key := range candidates {
		f := p.hub.feeds[key]
		if key.namespace != v.namespace && !p.clusterWide && (best == nil || f != best) {
			continue
		}
		p.wanted.Insert(key)
		if f == nil || !f.refused() {
			if f != nil && f.err != nil {
				p.fail(v, f)
			}
			return best, best != nil
		}
		if key.namespace == v.namespace && !key.resource.optional {
			refused = append(refused, f)
		}
	}
	p.fail(v, refused...)
	return best, true
}

// candidateFeeds lists the feeds that could serve a namespace, the most wanted first.
func candidateFeeds(namespace string, choices []*resource) []feedKey {
	var keys []feedKey
	for _, r := range choices {
		keys = append(keys, feedKey{resource: r})
	}
	if namespace != "" {
		for _, r := range choices {
			keys = append(keys, feedKey{r, namespace})
		}
	}
	return keys
}

func (p *planner) fail(v *view, feeds ...*feed) {
	if !v.idle() {
		p.failing.Insert(feeds...)
		v.failing = append(v.failing, feeds...)
	}
}

func (p *planner) startAndStop(ctx context.Context) {
	for key, f := range p.hub.feeds {
		f.missed = p.failing.Has(f)
		if !p.wanted.Has(key) {
			f.stop()
			delete(p.hub.feeds, key)
		}
	}
	for key := range p.wanted {
		if p.hub.feeds[key] == nil {
			p.hub.feeds[key] = p.hub.startFeed(ctx, key)
		}
	}
}

// touchNodeReaders rebuilds every group that looked up a Node, found or not.
func (h *Hub) touchNodeReaders() {
	for _, v := range h.views {
		for of := range v.readers {
			if of.namespace == "" {
				v.touchReaders(of)
			}
		}
	}
}
