package collector

import (
	"context"
	"fmt"
	"slices"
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
	// err is why want is not running. The pool is nil unless an earlier version is.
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

// start runs the wanted version. If that fails, the running one stays, unless it has lost its trust.
func (j *job) start() {
	j.err = j.run(j.want)
	switch running := j.discovery; {
	case j.err == nil:
	case running == nil || (j.want.Untrusted && !running.version.Untrusted):
		j.stop(true)
	case running.sharding != j.sharding && j.run(running.version) != nil:
		j.stop(false) // Its targets may now be another shard's.
	}
}

// run does all that can fail before it disturbs the running version.
func (j *job) run(version Job) error {
	if j.pool == nil {
		j.pool = j.instance.group.NewPool(version.Scrape.JobName)
	}
	settings := scrape.Job{
		Config: version.Scrape, Untrusted: version.Untrusted, Shard: j.sharding.shard, Shards: j.sharding.shards,
		NormalizeBounds: j.collector.normalizeBounds,
	}
	if err := j.pool.Check(settings); err != nil {
		return err
	}
	discoverers, err := j.newDiscoverers(version)
	if err != nil {
		return err
	}
	j.stopDiscovery(version.Scrape.ServiceDiscoveryConfigs)
	if err := j.pool.Configure(settings); err != nil {
		return err
	}
	j.startDiscovery(version, discoverers)
	return nil
}

func (j *job) stop(markStale bool) {
	j.stopDiscovery(nil)
	if j.pool != nil {
		j.pool.Close(markStale)
		j.pool = nil
	}
}

// stopDiscovery also removes the metrics of the kinds of discovery that the next version does not have.
func (j *job) stopDiscovery(next discovery.Configs) {
	if j.discovery == nil {
		return
	}
	j.discovery.stop()
	stopped := j.discovery.version.Scrape
	j.discovery = nil
	for _, cfg := range stopped.ServiceDiscoveryConfigs {
		if !slices.ContainsFunc(next, func(other discovery.Config) bool { return other.Name() == cfg.Name() }) {
			j.collector.sdMetrics.RefreshManager.DeleteLabelValues(cfg.Name(), stopped.JobName)
		}
	}
}

func (j *job) newDiscoverers(version Job) (list []discovery.Discoverer, err error) {
	name := version.Scrape.JobName
	for _, cfg := range version.Scrape.ServiceDiscoveryConfigs {
		metrics, registered := j.collector.sdMetrics.MechanismMetrics[cfg.Name()]
		if !registered {
			metrics = &discovery.NoopDiscovererMetrics{}
		}
		discoverer, err := cfg.NewDiscoverer(discovery.DiscovererOptions{
			Logger:            dial.RedactingLogger(j.collector.logger).With("instance", j.instance.id, "job", name, "discovery", cfg.Name()),
			Metrics:           metrics,
			SetName:           name,
			HTTPClientOptions: dial.Options{Untrusted: version.Untrusted}.ClientOptions(),
		})
		if err != nil {
			return nil, fmt.Errorf("%s discovery: %w", cfg.Name(), err)
		}
		list = append(list, discoverer)
	}
	return list, nil
}

func (j *job) startDiscovery(version Job, discoverers []discovery.Discoverer) {
	ctx, cancel := context.WithCancel(context.Background())
	run := &discoveryRun{version: version, sharding: j.sharding, pool: j.pool, ctx: ctx, cancel: cancel, behind: len(discoverers) + 1}
	run.limit = time.AfterFunc(catchUpLimit, func() { run.whileRunning(run.pool.Sweep) })
	j.discovery = run
	for provider, cfg := range version.Scrape.ServiceDiscoveryConfigs {
		switch static, isStatic := cfg.(discovery.StaticConfig); {
		case isStatic:
			run.update(provider, numbered(static))
			run.caughtUp()
		case cfg.Name() == completeKind:
			run.follow(provider, discoverers[provider], 0)
		default:
			run.follow(provider, discoverers[provider], settleTime)
		}
	}
	run.caughtUp()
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
	version  Job
	sharding sharding
	pool     *scrape.Pool
	ctx      context.Context
	cancel   context.CancelFunc
	limit    *time.Timer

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
