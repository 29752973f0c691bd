package collector

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/discovery/targetgroup"

	"gleaner.dev/gleaner/internal/metrics/dial"
	"gleaner.dev/gleaner/internal/metrics/scrape"
)

// When a job changes, its earlier targets run on until discovery has caught up.
const (
	// settleTime follows the first update of a discoverer that may send its targets in several.
	settleTime = 5 * time.Second
	// catchUpLimit ends the wait for a discoverer that sends nothing.
	catchUpLimit = 2 * time.Minute
	// completeKind is the discoverer whose first update has all its targets.
	completeKind = "kubesd"
)

// job is a running Job. The collector's lock guards it.
type job struct {
	collector *Collector
	instance  *instance
	want      Job
	sharding  sharding
	// err is why the job is not running. The pool is nil then.
	err       error
	pool      *scrape.Pool
	discovery *discoveryRun
}

func (j *job) apply(want Job, shards sharding) {
	if want.Unsharded || shards.shards <= 1 {
		shards = sharding{}
	}
	if j.want.Scrape == nil || j.want.Revision != want.Revision || j.sharding != shards {
		j.want, j.sharding = want, shards
		j.start()
	}
}

func (j *job) start() {
	j.stopDiscovery()
	if j.pool == nil {
		j.pool = j.instance.group.NewPool(j.want.Scrape.JobName)
	}
	j.err = j.pool.Configure(scrape.Job{
		Config: j.want.Scrape, Untrusted: j.want.Untrusted, Shard: j.sharding.shard, Shards: j.sharding.shards,
	})
	if j.err == nil {
		j.err = j.startDiscovery()
	}
	if j.err != nil {
		j.stop(true)
	}
}

func (j *job) stop(markStale bool) {
	j.stopDiscovery()
	if j.pool != nil {
		j.pool.Close(markStale)
		j.pool = nil
	}
}

func (j *job) stopDiscovery() {
	if j.discovery == nil {
		return
	}
	j.discovery.stop()
	j.discovery = nil
	for _, cfg := range j.want.Scrape.ServiceDiscoveryConfigs {
		j.collector.sdMetrics.RefreshManager.DeleteLabelValues(cfg.Name(), j.want.Scrape.JobName)
	}
}

func (j *job) startDiscovery() error {
	configs := j.want.Scrape.ServiceDiscoveryConfigs
	ctx, cancel := context.WithCancel(context.Background())
	run := &discoveryRun{pool: j.pool, ctx: ctx, cancel: cancel, behind: len(configs) + 1}
	run.limit = time.AfterFunc(catchUpLimit, func() { run.whileRunning(run.pool.Sweep) })
	j.discovery = run
	for provider, cfg := range configs {
		if static, ok := cfg.(discovery.StaticConfig); ok {
			run.update(provider, numbered(static))
			run.caughtUp()
			continue
		}
		discoverer, err := cfg.NewDiscoverer(j.discovererOptions(cfg))
		if err != nil {
			return fmt.Errorf("%s discovery: %w", cfg.Name(), err)
		}
		settle := settleTime
		if cfg.Name() == completeKind {
			settle = 0
		}
		run.follow(provider, discoverer, settle)
	}
	run.caughtUp()
	return nil
}

func (j *job) discovererOptions(cfg discovery.Config) discovery.DiscovererOptions {
	name := j.want.Scrape.JobName
	metrics, registered := j.collector.sdMetrics.MechanismMetrics[cfg.Name()]
	if !registered {
		metrics = &discovery.NoopDiscovererMetrics{}
	}
	return discovery.DiscovererOptions{
		Logger:            j.collector.logger.With("instance", j.instance.id, "job", name, "discovery", cfg.Name()),
		Metrics:           metrics,
		SetName:           name,
		HTTPClientOptions: dial.Options{Untrusted: j.want.Untrusted}.ClientOptions(),
	}
}

// numbered gives static groups distinct sources, which only those from YAML have already.
func numbered(static discovery.StaticConfig) []*targetgroup.Group {
	var groups []*targetgroup.Group
	for i, group := range static {
		if group != nil {
			groups = append(groups, &targetgroup.Group{Targets: group.Targets, Labels: group.Labels, Source: strconv.Itoa(i)})
		}
	}
	return groups
}

// discoveryRun feeds a pool from the discoverers of one version of a job.
type discoveryRun struct {
	pool   *scrape.Pool
	ctx    context.Context
	cancel context.CancelFunc
	limit  *time.Timer

	mu sync.Mutex
	// behind counts the discoverers that have not caught up, and one more until all have started.
	behind int
}

// stop returns once the run can no longer touch the pool. It does not wait for the discoverers.
func (r *discoveryRun) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cancel()
	r.limit.Stop()
}

func (r *discoveryRun) whileRunning(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() == nil {
		f()
	}
}

func (r *discoveryRun) update(provider int, groups []*targetgroup.Group) {
	r.whileRunning(func() { r.pool.Update(provider, groups) })
}

func (r *discoveryRun) caughtUp() {
	r.whileRunning(func() {
		if r.behind--; r.behind == 0 {
			r.limit.Stop()
			r.pool.Sweep()
		}
	})
}

func (r *discoveryRun) follow(provider int, discoverer discovery.Discoverer, settle time.Duration) {
	updates, returned := make(chan []*targetgroup.Group), make(chan struct{})
	go func() {
		discoverer.Run(r.ctx, updates)
		<-r.ctx.Done()
		close(returned)
	}()
	// Reading goes on until the discoverer has returned, as some send without watching the context.
	go func() {
		for first := true; ; first = false {
			select {
			case <-returned:
				return
			case groups, open := <-updates:
				r.update(provider, groups)
				if first {
					time.AfterFunc(settle, r.caughtUp)
				}
				if !open {
					return
				}
			}
		}
	}()
}
