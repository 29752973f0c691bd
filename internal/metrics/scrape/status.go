package scrape

import (
	"maps"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"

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
}

// Status returns the pool's targets, in a stable order.
func (p *Pool) Status() (status Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	status.Discovered, status.Others, status.OverLimit = p.discovered, p.others, p.targetLimitError(now)
	for _, listed := range p.sources {
		status.Dropped += listed.dropped
		if listed.err != nil {
			status.Err = listed.err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.targets)) {
		if t := p.targets[key]; t.owns(now) {
			status.Targets = append(status.Targets, t.status())
		}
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
