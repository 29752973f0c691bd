package scrape

import (
	"maps"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/dial"
)

// Status describes a pool.
type Status struct {
	Targets []TargetStatus
	// Discovered counts the targets before relabelling and sharding.
	Discovered int
	// OverLimit is set while the job has more targets than it may.
	OverLimit error
	// Dropped counts the discovered targets that the job's rules dropped.
	Dropped int
	// Others counts those that are left to other shards.
	Others int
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
	// KeptSamples are those that metric relabelling left, and ID marks the target's samples in a queue.
	KeptSamples int    `json:"-"`
	ID          uint64 `json:"-"`
}

// Status returns the pool's targets, in a stable order.
func (p *Pool) Status() (status Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	status.Discovered, status.Others, status.OverLimit = p.discovered, p.others, p.targetLimitError(now)
	status.Dropped, status.Err = p.refused()
	for _, t := range p.ours() {
		status.Targets = append(status.Targets, t.status())
	}
	return status
}

func (t *target) status() TargetStatus {
	e := t.endpoint.Load()
	shown := labels.NewScratchBuilder(e.labels.Len())
	e.labels.Range(func(l labels.Label) { shown.Add(l.Name, dial.RedactText(l.Value)) })
	status := TargetStatus{Labels: shown.Labels(), ScrapeURL: dial.Redact(e.url), ID: t.id}
	last := t.outcome.Load()
	if status.Health = string(last.health()); last != nil {
		status.LastError, status.LastSamples, status.KeptSamples = describe(last.err), last.samples, last.kept
		status.LastScrape, status.LastScrapeDuration = last.start, last.duration.Seconds()
	}
	return status
}

func (o *outcome) health() collectorapi.Health {
	switch {
	case o == nil:
		return collectorapi.Unknown
	case o.err != nil:
		return collectorapi.Down
	}
	return collectorapi.Up
}

// Summary counts the pool's targets without describing them.
func (p *Pool) Summary() collectorapi.JobSummary {
	p.mu.Lock()
	defer p.mu.Unlock()
	summary := collectorapi.JobSummary{OtherShards: p.others}
	var invalid, down error
	summary.Dropped, invalid = p.refused()
	now, firstDown := time.Now(), ""
	for key, t := range p.targets {
		if !t.owns(now) {
			continue
		}
		last := t.outcome.Load()
		if summary.Count(last.health()); last.health() == collectorapi.Down && (down == nil || key < firstDown) {
			down, firstDown = last.err, key
		}
	}
	summary.Error, summary.TargetError = dial.RedactText(describe(invalid)), describe(down)
	return summary
}

// refused counts the dropped targets, and says why one is invalid.
func (p *Pool) refused() (dropped int, invalid error) {
	for _, listed := range p.sources {
		if dropped += listed.dropped; listed.err != nil {
			invalid = listed.err
		}
	}
	return dropped, invalid
}

// ours returns the targets that this shard scrapes now, in a stable order.
func (p *Pool) ours() (targets []*target) {
	now := time.Now()
	for _, key := range slices.Sorted(maps.Keys(p.targets)) {
		if t := p.targets[key]; t.owns(now) {
			targets = append(targets, t)
		}
	}
	return targets
}

// Scraped reports whether each target that is ours has been tried at least once.
func (p *Pool) Scraped() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	for _, t := range p.targets {
		if t.outcome.Load() == nil && t.owns(now) {
			return false
		}
	}
	return true
}
