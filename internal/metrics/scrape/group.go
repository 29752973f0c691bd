package scrape

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/prompb"
)

// maxGrace is the longest that a removed target's stale markers wait for it to come back.
const maxGrace = 10 * time.Second

// Group is a set of outputs and the series cache of the pools that feed them.
type Group struct {
	engine    *Engine
	name      string
	outputs   atomic.Pointer[outputs]
	finishing sync.WaitGroup

	mu     sync.Mutex
	tables map[string]*table
	// live counts the targets by id.
	live    map[uint64]int
	leaving map[*target]*time.Timer
	// departures are those of the leaving targets, by id.
	departures map[uint64]departure
}

// departure gives the stale markers of a target that comes and goes one time. Earlier ones would be older
// than the samples of its return, and a store would refuse them.
type departure struct {
	latest  time.Time
	waiting int
}

// NewGroup returns a group with no outputs. The name labels its metrics.
func (e *Engine) NewGroup(name string) *Group {
	g := &Group{
		engine: e, name: name, tables: map[string]*table{},
		live: map[uint64]int{}, leaving: map[*target]*time.Timer{}, departures: map[uint64]departure{},
	}
	g.SetOutputs(labels.EmptyLabels(), nil)
	return g
}

// SetOutputs takes effect with each target's next scrape.
func (g *Group) SetOutputs(external labels.Labels, list []Output) {
	routing, routes := newRouting(external, list)
	g.outputs.Store(&outputs{routing: routing, list: list, routes: routes})
}

// Close sends the stale markers that are still waiting. The pools must be closed first.
func (g *Group) Close() {
	g.mu.Lock()
	for _, timer := range g.leaving {
		if timer.Stop() {
			timer.Reset(0)
		}
	}
	g.mu.Unlock()
	g.finishing.Wait()
}

func (g *Group) acquireTable(target labels.Labels, rules *sampleRules, routing *routing) *table {
	shape := shapeOf(target, rules, routing)
	key := tableKey(shape, rules, routing)
	g.mu.Lock()
	defer g.mu.Unlock()
	t := g.tables[key]
	if t == nil {
		t = newTable(key, shape, rules, routing)
		g.tables[key] = t
	}
	t.users++
	return t
}

func (g *Group) releaseTable(t *table) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.users--; t.users == 0 {
		delete(g.tables, t.key)
	}
}

func (g *Group) allTables() []*table {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Values(g.tables))
}

func (g *Group) enter(t *target) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.live[t.id]++
}

// hasTwin reports whether another target has the same labels.
func (g *Group) hasTwin(t *target) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.live[t.id] > 1
}

// leave ends a target. Its stale markers wait a moment, and are left out if by then another target has
// its labels, as when a job is renamed or a path changes.
func (g *Group) leave(t *target, markStale bool) {
	g.engine.remove(t)
	t.cancel()
	now, grace := time.Now(), time.Duration(0)
	if markStale {
		grace = min(t.endpoint.Load().interval, maxGrace)
	}
	g.finishLater(t, grace, now, markStale)
}

// lookBack is how long queries see a series that has no stale marker. No marker is worth a longer wait.
const lookBack = 5 * time.Minute

// passOn ends a target that another shard now scrapes. A scrape that is running was ours to make, and
// may finish. Any stale markers bear the time of the new owner's next scrape.
func (g *Group) passOn(t *target, markStale bool) {
	g.engine.remove(t)
	at := time.Now()
	if markStale = markStale && t.endpoint.Load().interval <= lookBack; markStale {
		at = t.endpoint.Load().nextOnPhase(at)
	}
	g.finishLater(t, time.Until(at), at, markStale)
}

// HasTargets reports whether some target may yet give a sample or a stale marker.
func (g *Group) HasTargets() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.live) > 0 || len(g.leaving) > 0
}

func (g *Group) finishLater(t *target, grace time.Duration, at time.Time, markStale bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.live[t.id]--; g.live[t.id] == 0 {
		delete(g.live, t.id)
	}
	g.departures[t.id] = departure{at, g.departures[t.id].waiting + 1}
	g.finishing.Add(1)
	g.leaving[t] = time.AfterFunc(grace, func() {
		defer g.finishing.Done()
		at, replaced := g.depart(t)
		if now := time.Now(); now.Before(at) {
			at = now // Close has cut the wait short.
		}
		t.mu.Lock() // Waits for a scrape that is running.
		t.cancel()
		t.mu.Unlock()
		t.finish(at, markStale && !replaced)
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.leaving, t)
	})
}

// depart returns the time of a target's stale markers, and whether another has its labels by now.
func (g *Group) depart(t *target) (at time.Time, replaced bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	d := g.departures[t.id]
	if d.waiting--; d.waiting == 0 {
		delete(g.departures, t.id)
	} else {
		g.departures[t.id] = d
	}
	return d.latest, g.live[t.id] > 0
}

// Metadata returns the type, help and unit of each family that a target now exposes, by name.
func (g *Group) Metadata() []prompb.MetricMetadata {
	families := map[string]prompb.MetricMetadata{}
	for _, t := range g.allTables() {
		t.eachMetadata(func(e *entry) {
			name, value := e.metadata()
			family := families[name]
			family.MetricFamilyName = name
			switch e.kind {
			case kindHelp:
				family.Help = value
			case kindUnit:
				family.Unit = value
			default:
				family.Type = prompb.FromMetadataType(model.MetricType(value))
			}
			families[name] = family
		})
	}
	list := make([]prompb.MetricMetadata, 0, len(families))
	for _, name := range slices.Sorted(maps.Keys(families)) {
		if utf8.ValidString(name) && utf8.ValidString(families[name].Unit) {
			list = append(list, families[name])
		}
	}
	return list
}

// CacheEntries returns the number of series lines in the cache.
func (g *Group) CacheEntries() (entries int) {
	for _, t := range g.allTables() {
		entries += t.size()
	}
	return entries
}
