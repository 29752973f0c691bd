package collector

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/metrics/scrape"
)

// JobState is a job as it is wanted, and what has come of it.
type JobState struct {
	Instance string
	Job
	// Err is why the job cannot start. Pool then describes its earlier version, if one runs.
	Err  error
	Pool scrape.Status

	pool *scrape.Pool
}

// Inspect yields the jobs that have the name or, after a slash, more; with "" it yields all.
// They come by instance and name, and the collector is not locked meanwhile.
func (c *Collector) Inspect(name string) iter.Seq[JobState] {
	jobs := c.pick(&collectorapi.Query{Job: name})
	return func(yield func(JobState) bool) {
		for _, j := range jobs {
			state := JobState{Instance: j.instance, Job: j.want, Err: j.err, pool: j.pool}
			if j.pool != nil {
				state.Pool = j.pool.Status()
			}
			if !yield(state) {
				return
			}
		}
	}
}

// picked is a job as it was while the collector was locked.
type picked struct {
	instance, name string
	want           Job
	err            error
	// pool and running are nil unless some version runs.
	pool    *scrape.Pool
	running *Job
}

func (c *Collector) pick(query *collectorapi.Query) (jobs []*picked) {
	now := time.Now()
	c.eachJob(func(j *job) {
		if name := j.want.Scrape.JobName; j.sharding.Applies(now) && query.MatchesJob(name) {
			found := &picked{instance: j.instance.id, name: name, want: j.want, err: j.err}
			if j.discovery != nil {
				found.pool, found.running = j.pool, &j.discovery.version
			}
			jobs = append(jobs, found)
		}
	})
	slices.SortFunc(jobs, func(a, b *picked) int {
		return cmp.Or(cmp.Compare(a.instance, b.instance), cmp.Compare(a.name, b.name))
	})
	return jobs
}
