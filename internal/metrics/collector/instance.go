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
	jobs         map[jobKey]*job
}

// jobKey tells apart the versions of a job that names the number of shards.
type jobKey struct {
	name    string
	onlyFor int
}

func (c *Collector) applyInstance(want Instance, shards scrape.Sharding) (errs []error) {
	in := c.instances[want.ID]
	isNew := in == nil
	if isNew {
		in = &instance{id: want.ID, group: c.engine.NewGroup(want.ID), jobs: map[jobKey]*job{}}
		c.instances[want.ID] = in
		c.groups.Store(want.ID, in.group)
	}
	if isNew || in.revision != want.Revision {
		in.revision, in.staleOnStop = want.Revision, want.WriteStaleOnShutdown
		if err := c.applyDestinations(in, want); err != nil {
			errs = append(errs, err)
		}
	}
	shards.StaleOnMove = want.LabelsNameShard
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

func (c *Collector) applyJobs(in *instance, jobs []Job, shards scrape.Sharding) (errs []error) {
	wanted := make(map[jobKey]*Job, len(jobs))
	for i := range jobs {
		if key := jobs[i].key(); wanted[key] != nil {
			errs = append(errs, fmt.Errorf("job %q is listed twice", key.name))
		} else {
			wanted[key] = &jobs[i]
		}
	}
	// Removals come first, as they take their job's metrics along.
	for key, j := range in.jobs {
		if wanted[key] == nil {
			j.setSharding(shards) // So that it knows which of its targets have only moved.
			j.stop(true)
			delete(in.jobs, key)
		}
	}
	for i := range jobs {
		key := jobs[i].key()
		if wanted[key] != &jobs[i] {
			continue
		}
		j := in.jobs[key]
		if j == nil {
			j = &job{collector: c, instance: in}
			in.jobs[key] = j
		}
		if j.apply(jobs[i], shards); j.err != nil {
			errs = append(errs, fmt.Errorf("job %q: %w", key.name, j.err))
		}
	}
	return errs
}

func (j *Job) key() jobKey { return jobKey{j.Scrape.JobName, j.OnlyFor} }

// stopInstance returns once the instance has handed its last samples to its destinations.
func (c *Collector) stopInstance(in *instance) {
	for _, j := range in.jobs {
		j.stop(in.staleOnStop)
	}
	in.group.Close()
	delete(c.instances, in.id)
	c.groups.Delete(in.id)
}
