package scrape

import (
	"cmp"
	"maps"
	"slices"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/dial"
)

// Census counts the series of targets' last scrapes. It reads what the cache holds anyway, and waits for no scrape.
type Census struct {
	filter  *collectorapi.Filter
	jobs    []collectorapi.JobUsage
	metrics map[string]*collectorapi.Volume
}

// NewCensus counts the targets that match.
func NewCensus(filter *collectorapi.Filter) *Census {
	return &Census{filter: filter, metrics: map[string]*collectorapi.Volume{}}
}

// Count adds this shard's targets of a pool.
func (c *Census) Count(p *Pool) {
	p.mu.Lock()
	targets := p.ours()
	p.mu.Unlock()
	byNamespace := map[string]collectorapi.JobUsage{}
	for _, t := range targets {
		e, last := t.endpoint.Load(), t.outcome.Load()
		shown := p.locate(e, last)
		if !c.matches(shown, e, last) {
			continue
		}
		series := 0
		if last != nil {
			series = c.countSeries(last.entries, e) + c.countSeries(last.reports, e)
		}
		if series == 0 && c.filter.Metric != "" {
			continue
		}
		namespace := cmp.Or(shown.Namespace, collectorapi.MonitorOf(p.name).Namespace)
		usage := byNamespace[namespace]
		usage.Instance, usage.Job, usage.Namespace, usage.Targets = p.group.name, p.name, namespace, usage.Targets+1
		usage.Add(volumeOf(series, e))
		byNamespace[namespace] = usage
	}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		c.jobs = append(c.jobs, byNamespace[namespace])
	}
}

func (c *Census) matches(shown *collectorapi.Target, e *endpoint, last *outcome) bool {
	if c.filter.Selector == "" && c.filter.Text == "" {
		return mayMatch(c.filter, shown)
	}
	shown.URL = dial.Redact(e.url)
	return c.filter.Match(detail(shown, e, last))
}

func volumeOf(series int, e *endpoint) collectorapi.Volume {
	return collectorapi.Volume{Series: series, SamplesPerSecond: float64(series) / e.interval.Seconds()}
}

// countSeries looks a name up once for each run of it, as a family's series come together.
func (c *Census) countSeries(entries []*entry, of *endpoint) (total int) {
	name, run := "", 0
	endRun := func() {
		if run == 0 || cmp.Or(c.filter.Metric, name) != name {
			return
		}
		if c.metrics[name] == nil {
			c.metrics[name] = &collectorapi.Volume{}
		}
		c.metrics[name].Add(volumeOf(run, of))
		total += run
	}
	for _, e := range entries {
		if e.kind != kindSeries {
			continue
		}
		if next := e.name(); next != name {
			endRun()
			name, run = next, 0
		}
		run++
	}
	endRun()
	return total
}

// Usage returns the counts, with the metric names that have the most series first.
func (c *Census) Usage() collectorapi.Usage {
	metrics := make([]collectorapi.MetricUsage, 0, len(c.metrics))
	for name, volume := range c.metrics {
		metrics = append(metrics, collectorapi.MetricUsage{Name: name, Volume: *volume})
	}
	slices.SortFunc(metrics, func(a, b collectorapi.MetricUsage) int { return cmp.Or(b.Series-a.Series, cmp.Compare(a.Name, b.Name)) })
	return collectorapi.Usage{Jobs: c.jobs, Metrics: metrics[:min(len(metrics), collectorapi.MaxMetrics)]}
}
