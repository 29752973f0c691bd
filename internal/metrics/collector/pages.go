package collector

import (
	"context"
	"slices"

	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/discovery/targetgroup"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/metrics/kubesd"
	"gleaner.dev/gleaner/internal/metrics/scrape"
)

// Summary counts each job's targets, and describes the destinations.
func (c *Collector) Summary() (summary collectorapi.Summary) {
	summary.Shard, summary.Shards = c.shard()
	jobs := c.pick(&collectorapi.Query{})
	summary.Jobs = make([]collectorapi.JobSummary, len(jobs))
	for i, j := range jobs {
		described := &summary.Jobs[i]
		if j.pool != nil {
			*described = j.pool.Summary()
		}
		if described.Instance, described.Name = j.instance, j.name; j.err != nil {
			described.Error = dial.RedactText(j.err.Error())
		}
	}
	for _, id := range c.Instances() {
		summary.Destinations = append(summary.Destinations, c.Destinations(id)...)
	}
	return summary
}

// shard returns this collector's number and the count, which is zero before the first configuration.
func (c *Collector) shard() (number, count int) {
	if desired := c.desired.Load(); desired != nil {
		return desired.Shard, max(desired.Shards, 1)
	}
	return 0, 0
}

// Destinations describes those of an instance.
func (c *Collector) Destinations(instance string) (list []collectorapi.Destination) {
	for _, d := range c.remote.Status(instance) {
		list = append(list, collectorapi.Destination{
			Instance: instance, Name: d.Name, URL: d.URL, Pending: d.PendingSamples, PendingBytes: d.PendingBytes,
			WaitingSeconds: collectorapi.SecondsSince(d.WaitingSince), LastError: d.LastError, LastRefusal: d.LastRefusal,
		})
	}
	return list
}

// Search offers the targets of each job in turn, until ctx ends.
func (c *Collector) Search(ctx context.Context, finder *collectorapi.Finder) {
	_, finder.Shards = c.shard()
	for _, j := range c.pick(&finder.Query) {
		if j.pool != nil && ctx.Err() == nil {
			j.pool.Search(finder, scrape.Origin{Groups: j.running.rediscover, Rules: j.running.RuleOrigins})
		}
	}
}

// Usage counts the series of the targets that match, until ctx ends.
func (c *Collector) Usage(ctx context.Context, filter *collectorapi.Filter) collectorapi.Usage {
	census := scrape.NewCensus(filter)
	for _, j := range c.pick(&filter.Query) {
		if j.pool != nil && ctx.Err() == nil {
			census.Count(j.pool)
		}
	}
	usage := census.Usage()
	_, usage.Shards = c.shard()
	return usage
}

// rediscover returns the job's targets where that takes no request to anyone.
func (j *Job) rediscover() (groups []*targetgroup.Group) {
	for _, source := range j.Scrape.ServiceDiscoveryConfigs {
		switch source := source.(type) {
		case discovery.StaticConfig:
			groups = append(groups, source...)
		case kubesd.Inspector:
			groups = append(groups, source.Inspect().Groups...)
		}
	}
	return slices.DeleteFunc(groups, func(group *targetgroup.Group) bool { return group == nil })
}
