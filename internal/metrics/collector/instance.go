package collector

import (
	"cmp"
	"fmt"

	"gleaner.dev/gleaner/internal/metrics/remote"
	"gleaner.dev/gleaner/internal/metrics/scrape"
)

// instance is a running Instance. The collector's lock guards it.
type instance struct {
	id, revision string
	staleOnStop  bool
	group        *scrape.Group
	jobs         map[string]*job
}

type sharding struct{ shard, shards int }

func (c *Collector) applyInstance(want Instance, shards sharding) (errs []error) {
	in := c.instances[want.ID]
	isNew := in == nil
	if isNew {
		in = &instance{id: want.ID, group: c.engine.NewGroup(want.ID), jobs: map[string]*job{}}
		c.instances[want.ID] = in
		c.groups.Store(want.ID, in.group)
	}
	if isNew || in.revision != want.Revision {
		in.revision, in.staleOnStop = want.Revision, want.WriteStaleOnShutdown
		if err := c.applyDestinations(in, want); err != nil {
			errs = append(errs, err)
		}
	}
	return append(errs, c.applyJobs(in, want.Jobs, shards)...)
}

func (c *Collector) applyDestinations(in *instance, want Instance) error {
	destinations, err := c.remote.Apply(remote.Instance{
		ID:            want.ID,
		Configs:       want.RemoteWrite,
		Tenants:       want.Tenants,
		Untrusted:     want.Untrusted,
		MaxAge:        want.MaxAge,
		FlushDeadline: cmp.Or(want.FlushDeadline, defaultFlushDeadline),
	})
	outputs := make([]scrape.Output, len(destinations))
	for i, destination := range destinations {
		cfg := destination.Config()
		outputs[i] = scrape.Output{
			Sink:       destination,
			Relabel:    cfg.WriteRelabelConfigs,
			MaxSamples: cfg.QueueConfig.MaxSamplesPerSend,
			Exemplars:  cfg.SendExemplars,
			Histograms: destination.TakesHistograms(),
		}
	}
	in.group.SetOutputs(want.ExternalLabels, outputs)
	return err
}

func (c *Collector) applyJobs(in *instance, jobs []Job, shards sharding) (errs []error) {
	wanted := make(map[string]bool, len(jobs))
	for _, want := range jobs {
		name := want.Scrape.JobName
		if wanted[name] {
			errs = append(errs, fmt.Errorf("job %q is listed twice", name))
			continue
		}
		wanted[name] = true
		j := in.jobs[name]
		if j == nil {
			j = &job{collector: c, instance: in}
			in.jobs[name] = j
		}
		if j.apply(want, shards); j.err != nil {
			errs = append(errs, fmt.Errorf("job %q: %w", name, j.err))
		}
	}
	for name, j := range in.jobs {
		if !wanted[name] {
			j.stop(true)
			delete(in.jobs, name)
		}
	}
	return errs
}

// stopInstance returns once the instance has handed its last samples to its destinations.
func (c *Collector) stopInstance(in *instance) {
	for _, j := range in.jobs {
		j.stop(in.staleOnStop)
	}
	in.group.Close()
	delete(c.instances, in.id)
	c.groups.Delete(in.id)
}
