package collectorapi

import (
	"cmp"
	"time"
)

// Health is how a target stands.
type Health string

// The healths. A log target is up while one of its files is being read.
const (
	Up   Health = "up"
	Down Health = "down"
	// Unknown is that of a target that has not been scraped yet, or has no file yet.
	Unknown Health = "unknown"
	// Dropped is that of a discovered target that the job's rules drop, or that is invalid.
	Dropped Health = "dropped"
)

// Masked stands for the value of a discovered label that may be a credential.
const Masked = "<hidden>"

// Search is the targets that match a Query. With a limit, they are the first in the order of Compare.
type Search struct {
	Version int      `json:"version"`
	Targets []Target `json:"targets"`
	// Matched counts all that match, whatever the limit.
	Matched Counts `json:"matched"`
	// Unlisted counts the dropped targets of discoveries that keep nothing to list them from.
	Unlisted int `json:"unlisted,omitempty"`
	// Shards is as in Summary.
	Shards int `json:"shards,omitempty"`
}

// Target is something that a job scrapes or reads, or has dropped.
type Target struct {
	Instance string `json:"instance"`
	Job      string `json:"job"`
	// Namespace, Pod and Service say where the target is, as far as its labels tell.
	Namespace string `json:"namespace,omitempty"`
	Pod       string `json:"pod,omitempty"`
	Service   string `json:"service,omitempty"`
	// Container is set for a log target.
	Container string `json:"container,omitempty"`
	// URL is what is scraped, the discovered address of a dropped target, or the pattern of a log's files.
	URL    string `json:"url"`
	Health Health `json:"health"`
	// Error is why the target is down, or was dropped.
	Error string `json:"error,omitempty"`
	// Rule is the field of the rule that dropped it, if a user wrote that. RuleLabels are those that the rule reads.
	Rule       string   `json:"rule,omitempty"`
	RuleLabels []string `json:"ruleLabels,omitempty"`

	LastScrape      time.Time `json:"lastScrape,omitzero"`
	DurationSeconds float64   `json:"durationSeconds,omitempty"`
	IntervalSeconds float64   `json:"intervalSeconds,omitempty"`
	// Samples counts those of the last scrape, before metric relabelling.
	Samples int `json:"samples,omitempty"`

	// Labels are those after relabelling.
	Labels map[string]string `json:"labels,omitempty"`
	// Discovered are those before, if the Query asks for them and the job's discovery is Kubernetes' or static.
	Discovered map[string]string `json:"discoveredLabels,omitempty"`
}

// Compare orders targets by instance, job, place and URL.
func (t *Target) Compare(other *Target) int {
	if order := cmp.Or(cmp.Compare(t.Instance, other.Instance), cmp.Compare(t.Job, other.Job)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(t.Namespace, other.Namespace), cmp.Compare(t.Pod, other.Pod),
		cmp.Compare(t.Container, other.Container), cmp.Compare(t.URL, other.URL), cmp.Compare(t.Service, other.Service))
}

// Finder takes a collector's targets one at a time, so that a search holds none of them in memory.
type Finder struct {
	*Filter
	// List is called with each target that matches and is within the limit.
	List func(*Target)
	// Matched, Unlisted and Shards are as in Search.
	Matched          Counts
	Unlisted, Shards int
}

// Offer counts and lists the target if it matches. The active ones must come in order, and so must the dropped.
// It calls discovered, which may be nil, only if need be.
func (f *Finder) Offer(t *Target, discovered func() map[string]string) {
	if !f.Match(t) {
		return
	}
	f.Matched.Count(t.Health)
	// Dropped targets have a limit of their own, since a reader takes them from one shard only.
	place := f.Matched.Active()
	if t.Health == Dropped {
		place = f.Matched.Dropped
	}
	if f.Limit > 0 && place > f.Limit {
		return
	}
	if f.Discovered && discovered != nil {
		t.Discovered = discovered()
	}
	f.List(t)
}
