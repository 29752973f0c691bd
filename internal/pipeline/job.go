package pipeline

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// Job is a pipeline in use. It is safe for concurrent use.
type Job struct {
	*Pipeline
	instance string
	name     string
	registry *Metrics
	// These parallel the pipeline's reasons, limits and metrics.
	drops    []prometheus.Counter
	buckets  []*bucket
	families []*family

	overBudget prometheus.Counter
	closing    sync.Once
}

// Start puts the pipeline to use under a name that no other job has, except one that it replaces.
// Stage metrics carry over if that one is closed afterwards. They and the drops are labelled with the instance.
func (p *Pipeline) Start(instance, name string, metrics *Metrics) *Job {
	j := &Job{Pipeline: p, instance: validText(instance, maxLabelBytes), name: validText(name, maxLabelBytes), registry: metrics}
	for _, limit := range p.limits {
		j.buckets = append(j.buckets, newBucket(limit))
	}
	metrics.add(j)
	return j
}

// Close removes the metrics that no other job has.
func (j *Job) Close() { j.closing.Do(func() { j.registry.remove(j) }) }

func (j *Job) ranInto(limit string) { j.registry.limited.WithLabelValues(j.name, limit).Inc() }

// seriesLabels keep apart the instances that run one pipeline, whatever labels its stages set.
func (j *Job) seriesLabels(set *labelSet) []Label {
	return withLabel(j.publicLabels(set), instanceLabel, j.instance)
}
