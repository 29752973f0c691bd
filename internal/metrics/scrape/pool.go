package scrape

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/model/labels"

	"gleaner.dev/gleaner/internal/metrics/dial"
)

// Pool is the targets of one job.
type Pool struct {
	group     *Group
	name      string
	logger    *slog.Logger
	overLimit atomic.Pointer[error]

	mu       sync.Mutex
	settings *settings
	targets  map[string]*target
	sources  map[source]listing
	// claimed counts the targets that the present configuration has discovered.
	claimed int
	// discovered counts them before relabelling and sharding.
	discovered int
}

// source names a discovered group.
type source struct {
	provider int
	name     string
}

// listing is what came of a discovered group.
type listing struct {
	targets             []*target
	discovered, dropped int
	err                 error
}

// NewPool returns a pool that needs Configure before anything else.
func (g *Group) NewPool(name string) *Pool {
	return &Pool{
		group: g, name: name, targets: map[string]*target{},
		logger: g.engine.logger.With("instance", g.name, "job", name),
	}
}

// Check returns the error that Configure would.
func (p *Pool) Check(job Job) error {
	_, err := p.prepare(job)
	return err
}

func (p *Pool) prepare(job Job) (*settings, error) {
	s, err := newSettings(job)
	if err != nil {
		p.group.engine.metrics.poolsFailed.Inc()
	}
	return s, err
}

// Configure sets the job and forgets what was discovered. The targets run on as they were until
// Update lists them again, or Sweep removes them. After an error, nothing has changed.
func (p *Pool) Configure(job Job) error {
	s, err := p.prepare(job)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.settings != nil {
		p.settings.client.CloseIdleConnections()
	}
	p.settings, p.sources, p.claimed, p.discovered = s, map[source]listing{}, 0, 0
	for _, t := range p.targets {
		t.claims = 0
	}
	return nil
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
		if len(group.Targets) == 0 {
			delete(p.sources, key)
		} else {
			p.sources[key] = p.list(group, builder, &created)
		}
	}
	// Claims go only now, so that a target that moves between groups runs on.
	for _, t := range released {
		if t.claims--; t.claims == 0 {
			p.claimed--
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
		switch {
		case err != nil:
			result.err = err
			p.group.engine.metrics.syncFailed.WithLabelValues(p.group.name, p.name).Inc()
		case e == nil:
			result.dropped++
		case p.settings.owns(e.shardKey):
			result.targets = append(result.targets, p.claim(e, created))
		}
	}
	if result.err != nil {
		p.logger.Warn("A discovered target is invalid", "source", dial.RedactText(group.Source), "err", result.err)
	}
	return result
}

func (p *Pool) claim(e *endpoint, created *[]*target) *target {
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
		p.claimed++
	}
	return t
}

// remove marks no series as stale if the target has only moved to another shard.
func (p *Pool) remove(t *target, markStale bool) {
	e := t.endpoint.Load()
	delete(p.targets, e.key)
	p.group.leave(t, markStale && p.settings.owns(e.shardKey))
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
	metrics := p.group.engine.metrics
	metrics.targets.WithLabelValues(p.group.name, p.name).Set(float64(len(p.targets)))
	metrics.discovered.WithLabelValues(p.group.name, p.name).Set(float64(p.discovered))
	var exceeded *error
	if limit := int(p.settings.config.TargetLimit); over(p.claimed, limit) {
		exceeded = new(fmt.Errorf("target_limit exceeded: %d targets, over %d", p.claimed, limit))
		metrics.targetLimit.Inc()
	}
	p.overLimit.Store(exceeded)
}

func (p *Pool) targetLimitError() error {
	if err := p.overLimit.Load(); err != nil {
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

// Status describes a pool.
type Status struct {
	Targets []TargetStatus
	// Dropped counts the discovered targets that the job's rules dropped.
	Dropped int
	// Err is why some discovered target is invalid, if one is.
	Err error
}

// TargetStatus describes a target, with no credentials.
type TargetStatus struct {
	Labels    labels.Labels `json:"labels"`
	ScrapeURL string        `json:"scrapeUrl"`
	// Health is up, down or, before the first scrape, unknown.
	Health             string    `json:"health"`
	LastError          string    `json:"lastError"`
	LastScrape         time.Time `json:"lastScrape,omitzero"`
	LastScrapeDuration float64   `json:"lastScrapeDuration"`
	LastSamples        int       `json:"lastSamples"`
}

// Status returns the pool's targets, in a stable order.
func (p *Pool) Status() (status Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, listed := range p.sources {
		status.Dropped += listed.dropped
		if listed.err != nil {
			status.Err = listed.err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.targets)) {
		status.Targets = append(status.Targets, p.targets[key].status())
	}
	return status
}

func (t *target) status() TargetStatus {
	e := t.endpoint.Load()
	shown := labels.NewScratchBuilder(e.labels.Len())
	e.labels.Range(func(l labels.Label) { shown.Add(l.Name, dial.RedactText(l.Value)) })
	status := TargetStatus{Labels: shown.Labels(), ScrapeURL: dial.Redact(e.url), Health: "unknown"}
	if last := t.outcome.Load(); last != nil {
		status.Health = "up"
		if last.err != nil {
			status.Health = "down"
		}
		status.LastError, status.LastSamples = describe(last.err), last.samples
		status.LastScrape, status.LastScrapeDuration = last.start, last.duration.Seconds()
	}
	return status
}
