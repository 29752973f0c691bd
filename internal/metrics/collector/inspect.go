package collector

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/metrics/scrape"
)

// JobState is a job as it is wanted, and what has come of it.
type JobState struct {
	Instance string
	Job
	// Err is why the job cannot start. Pool then describes its earlier version, if one runs.
	Err  error
	Pool scrape.Status
}

// Inspect yields the jobs that have the name or, after a slash, more; with "" it yields all.
// They come by instance and name, and the collector is not locked meanwhile.
func (c *Collector) Inspect(name string) iter.Seq[JobState] {
	type picked struct {
		JobState
		pool *scrape.Pool
	}
	var jobs []picked
	now := time.Now()
	c.eachJob(func(j *job) {
		if j.sharding.Applies(now) && (name == "" || strings.HasPrefix(j.want.Scrape.JobName+"/", name+"/")) {
			jobs = append(jobs, picked{JobState{Instance: j.instance.id, Job: j.want, Err: j.err}, j.pool})
		}
	})
	slices.SortFunc(jobs, func(a, b picked) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Scrape.JobName, b.Scrape.JobName))
	})
	return func(yield func(JobState) bool) {
		for _, j := range jobs {
			if j.pool != nil {
				j.Pool = j.pool.Status()
			}
			if !yield(j.JobState) {
				return
			}
		}
	}
}
