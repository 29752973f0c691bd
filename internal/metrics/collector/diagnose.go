package collector

import (
	"maps"
	"slices"
	"time"

	"github.com/prometheus/prometheus/discovery/targetgroup"

	"gleaner.dev/gleaner/internal/metrics/scrape"
)

// StatusOf is Pool for some of the job's discovered targets alone.
func (s JobState) StatusOf(groups []*targetgroup.Group) scrape.Status {
	if s.pool == nil {
		return scrape.Status{}
	}
	return s.pool.StatusOf(groups)
}

// Instances returns the IDs of those that run, in order.
func (c *Collector) Instances() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.instances))
}

// Refusal returns why a store refused samples of a target since the given time, or "".
func (c *Collector) Refusal(instance string, target uint64, since time.Time) string {
	return c.remote.Refusal(instance, target, since)
}
