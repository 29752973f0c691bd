package scrape

import (
	"time"

	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/model/labels"
)

// StatusOf is Status for the given discovered targets alone. One that the pool has yet to take counts only as discovered.
func (p *Pool) StatusOf(groups []*targetgroup.Group) (status Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, builder, seen := time.Now(), labels.NewBuilder(labels.EmptyLabels()), map[string]bool{}
	status.OverLimit = p.targetLimitError(now)
	for _, group := range groups {
		for _, discovered := range group.Targets {
			status.Discovered++
			switch e, err := newEndpoint(p.settings, builder, discovered, group.Labels); {
			case err != nil:
				status.Err = err
			case e == nil:
				status.Dropped++
			case !p.sharding.Load().owns(e.shardKey, now):
				status.Others++
			case p.targets[e.key] != nil && !seen[e.key]:
				seen[e.key], status.Targets = true, append(status.Targets, p.targets[e.key].status())
			}
		}
	}
	return status
}
