package collector

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"gleaner.dev/gleaner/internal/metrics/remote"
	"gleaner.dev/gleaner/internal/metrics/scrape"
)

// Status is what the collector is doing. It holds no credentials.
type Status struct {
	ActiveTargets []TargetStatus      `json:"activeTargets"`
	Jobs          []JobStatus         `json:"jobs"`
	Destinations  []DestinationStatus `json:"destinations"`
}

// TargetStatus describes a target of this shard.
type TargetStatus struct {
	Instance string `json:"instance"`
	Job      string `json:"job"`
	scrape.TargetStatus
}

// JobStatus describes a job, running or not.
type JobStatus struct {
	Instance       string `json:"instance"`
	Job            string `json:"job"`
	ActiveTargets  int    `json:"activeTargets"`
	DroppedTargets int    `json:"droppedTargets"`
	// OtherShardsTargets are left to other shards.
	OtherShardsTargets int `json:"otherShardsTargets"`
	// Error is why the job cannot start, or why a discovered target is invalid.
	Error string `json:"error"`
}

// DestinationStatus describes a destination.
type DestinationStatus struct {
	Instance string `json:"instance"`
	remote.Status
}

// Status returns the targets, jobs and destinations, by instance and name.
func (c *Collector) Status() Status {
	status := Status{ActiveTargets: []TargetStatus{}, Jobs: []JobStatus{}, Destinations: []DestinationStatus{}}
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	for _, id := range slices.Sorted(maps.Keys(c.instances)) {
		jobs := c.instances[id].jobs
		for _, key := range slices.SortedFunc(maps.Keys(jobs), func(a, b jobKey) int { return cmp.Compare(a.name, b.name) }) {
			if j := jobs[key]; j.sharding.Applies(now) {
				status.addJob(id, key.name, j)
			}
		}
		for _, destination := range c.remote.Status(id) {
			status.Destinations = append(status.Destinations, DestinationStatus{id, destination})
		}
	}
	return status
}

func (s *Status) addJob(instance, name string, j *job) {
	pool := scrape.Status{Err: j.err}
	if j.pool != nil {
		pool = j.pool.Status()
		pool.Err = cmp.Or(j.err, pool.Err)
	}
	described := JobStatus{Instance: instance, Job: name, ActiveTargets: len(pool.Targets), DroppedTargets: pool.Dropped, OtherShardsTargets: pool.Others}
	if pool.Err != nil {
		described.Error = pool.Err.Error()
	}
	s.Jobs = append(s.Jobs, described)
	for _, target := range pool.Targets {
		s.ActiveTargets = append(s.ActiveTargets, TargetStatus{instance, name, target})
	}
}

// ServeTargets answers /api/v1/targets with the Status, in the envelope of Prometheus's API.
func (c *Collector) ServeTargets(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	// Only the client's going away can fail this.
	_ = json.NewEncoder(w).Encode(struct {
		Status string `json:"status"`
		Data   Status `json:"data"`
	}{"success", c.Status()})
}

func (c *Collector) registerMetrics(registerer prometheus.Registerer) {
	factory := promauto.With(registerer)
	gauge := func(name, help string, read func() float64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	gauge("gleaner_jobs_failing", "Jobs that cannot start.", func() (failing float64) {
		c.eachJob(func(j *job) {
			if j.err != nil {
				failing++
			}
		})
		return failing
	})
	gauge("gleaner_scrape_cache_entries", "Distinct series lines in the cache.", func() (entries float64) {
		for _, group := range c.groups.Range {
			entries += float64(group.(*scrape.Group).CacheEntries())
		}
		return entries
	})
	c.store.Register(registerer)
}
