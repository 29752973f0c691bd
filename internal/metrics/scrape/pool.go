package scrape

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/model/labels"

	"gleaner.dev/gleaner/internal/dial"
)

// Pool is the targets of one job.
type Pool struct {
	group    *Group
	name     string
	logger   *slog.Logger
	sharding atomic.Pointer[Sharding]
	// overLimit has the error for each side of a hand-over.
	overLimit [2]atomic.Pointer[error]

	mu       sync.Mutex
	settings *settings
	targets  map[string]*target
	sources  map[source]listing
	// claimed counts the targets that the present configuration has discovered, on each side of a hand-over.
	claimed [2]int
	// others counts those that are left to other shards.
	others int
	// discovered counts them before relabelling and sharding.
	discovered int
	// bytes is the size of all endpoints' keys.
	bytes int
}

// source names a discovered group.
type source struct {
	provider int
	name     string
}

// listing is what came of a discovered group.
type listing struct {
	// endpoints are those of all shards, so that a new count needs no new discovery. Targets are ours.
	endpoints                   []*endpoint
	targets                     []*target
	discovered, dropped, others int
	bytes                       int
	err                         error
}

// NewPool returns a pool that needs Configure before anything else.
func (g *Group) NewPool(name string) *Pool {
	p := &Pool{
		group: g, name: name, targets: map[string]*target{},
		logger: g.engine.logger.With("instance", g.name, "job", name),
	}
	p.sharding.Store(&Sharding{})
	return p
}

// Prepared is a Job that can no longer fail to start.
type Prepared struct{ settings *settings }

// Prepare does all of Configure that can fail, and changes nothing.
func (p *Pool) Prepare(job Job) (Prepared, error) {
	s, err := newSettings(job)
	if err != nil {
		p.group.engine.metrics.poolsFailed.Inc()
	}
	return Prepared{s}, err
}

// Configure is Prepare and then Use.
func (p *Pool) Configure(job Job) error {
	prepared, err := p.Prepare(job)
	if err == nil {
		p.Use(prepared)
	}
	return err
}

// Use sets the job and forgets what was discovered. The targets run on as they were until
// Update lists them again, or Sweep removes them.
func (p *Pool) Use(job Prepared) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.settings != nil {
		p.settings.client.CloseIdleConnections()
	}
	p.settings, p.sources, p.claimed, p.discovered, p.others = job.settings, map[source]listing{}, [2]int{}, 0, 0
	p.bytes = 0
	for _, t := range p.targets {
		t.claims = 0
	}
}

// Update replaces the given groups of one of the job's discoverers, and leaves its others.
func (p *Pool) Update(provider int, groups []*targetgroup.Group) {
	p.mu.Lock()
	defer p.mu.Unlock()
	start := time.Now()
	builder := labels.NewBuilder(labels.EmptyLabels())
	var released, created []*target
	for _, group := range groups {
		if group == nil {
			continue
		}
		key := source{provider, group.Source}
		released = append(released, p.sources[key].targets...)
		p.discovered += len(group.Targets) - p.sources[key].discovered
		p.others -= p.sources[key].others
		p.bytes -= p.sources[key].bytes
		if len(group.Targets) == 0 {
			delete(p.sources, key)
		} else {
			p.sources[key] = p.list(group, builder, &created)
		}
	}
	// Claims go only now, so that a target that moves between groups runs on.
	for _, t := range released {
		if t.claims--; t.claims == 0 {
			p.tally(t, -1)
			p.remove(t, true)
		}
	}
	p.count()
	p.group.engine.metrics.countSync(p.group.name, p.name, time.Since(start))
	for _, t := range created {
		if t.claims > 0 {
			p.group.engine.add(t, time.Now(), true)
		}
	}
}

func (p *Pool) list(group *targetgroup.Group, builder *labels.Builder, created *[]*target) (result listing) {
	result.discovered = len(group.Targets)
	for _, discovered := range group.Targets {
		e, err := newEndpoint(p.settings, builder, discovered, group.Labels)
		if e != nil && p.settings.untrusted && p.bytes+len(e.key) > maxUntrustedJobBytes {
			err = errJobTooLarge
		}
		switch {
		case err != nil:
			result.err = err
			p.group.engine.metrics.syncFailed.WithLabelValues(p.group.name, p.name).Inc()
		case e == nil:
			result.dropped++
		default:
			result.endpoints = append(result.endpoints, e)
			result.bytes += len(e.key)
			p.bytes += len(e.key)
		}
	}
	p.take(&result, created)
	if result.err != nil {
		p.logger.Warn("A discovered target is invalid", "source", dial.RedactText(group.Source), "err", result.err)
	}
	return result
}

func (p *Pool) claim(e *endpoint, ours [2]bool, created *[]*target) *target {
	t := p.targets[e.key]
	if t == nil {
		t = &target{pool: p, id: e.labels.Hash(), slot: scheduleSlot{index: -1}}
		t.ctx, t.cancel = context.WithCancel(p.group.engine.ctx)
		p.targets[e.key] = t
		p.group.enter(t)
		*created = append(*created, t)
	}
	if old := t.endpoint.Swap(e); old != nil {
		last := t.outcome.Load()
		// A change to the job may be the cure for a failing target, so it is tried at once.
		if old.interval > e.interval || (old.settings != e.settings && last != nil && last.err != nil) {
			p.group.engine.hurry(t)
		}
	}
	if t.claims++; t.claims == 1 {
		t.ours = ours
		p.tally(t, 1)
	}
	return t
}

func (p *Pool) tally(t *target, change int) {
	for side, ours := range t.ours {
		if ours {
			p.claimed[side] += change
		}
	}
}

// remove leaves the series of a target that is another shard's to that shard.
func (p *Pool) remove(t *target, markStale bool) {
	delete(p.targets, t.endpoint.Load().key)
	if t.owns(time.Now()) {
		p.group.leave(t, markStale)
	} else {
		p.group.passOn(t, p.sharding.Load().StaleOnMove && t.outcome.Load() != nil)
	}
}

// Sweep removes the targets that have not been listed since Configure.
func (p *Pool) Sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.targets {
		if t.claims == 0 {
			p.remove(t, true)
		}
	}
	p.count()
}

// Close removes every target. No call may follow.
func (p *Pool) Close(markStale bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.targets {
		p.remove(t, markStale)
	}
	if p.settings != nil {
		p.settings.client.CloseIdleConnections()
	}
	p.group.engine.metrics.forgetPool(p.group.name, p.name)
}

func (p *Pool) count() {
	metrics, sharding := p.group.engine.metrics, p.sharding.Load()
	for side, claimed := range p.claimed {
		var exceeded *error
		if limit := int(p.settings.config.TargetLimit); over(claimed, limit) {
			exceeded = new(fmt.Errorf("target_limit exceeded: %d targets, over %d", claimed, limit))
		}
		p.overLimit[side].Store(exceeded)
	}
	if sharding.OnlyFor != 0 && sharding.OnlyFor != sharding.Shards {
		return // The metrics are those of the job's other version.
	}
	if p.overLimit[0].Load() != nil {
		metrics.targetLimit.Inc()
	}
	scraped := len(p.targets)
	if sharding.Next != 0 {
		scraped = p.claimed[0]
	}
	metrics.targets.WithLabelValues(p.group.name, p.name).Set(float64(scraped))
	metrics.discovered.WithLabelValues(p.group.name, p.name).Set(float64(p.discovered))
	if sharding.Shards > 1 || sharding.Shard > 0 {
		metrics.others.WithLabelValues(p.group.name, p.name).Set(float64(p.others))
	} else {
		metrics.others.DeleteLabelValues(p.group.name, p.name)
	}
}

func (p *Pool) targetLimitError(at time.Time) error {
	if err := p.overLimit[p.sharding.Load().side(at)].Load(); err != nil {
		return *err
	}
	return nil
}

// observe logs a target that starts or stops failing, and counts the scrape.
func (p *Pool) observe(e *endpoint, previous, current *outcome) {
	p.group.engine.metrics.countScrape(e, previous, current)
	switch wasDown := previous != nil && previous.err != nil; {
	case current.err != nil && !wasDown:
		p.logger.Warn("A target is down", "url", dial.Redact(e.url), "err", describe(current.err))
	case current.err == nil && wasDown:
		p.logger.Info("A target is up again", "url", dial.Redact(e.url))
	}
}
