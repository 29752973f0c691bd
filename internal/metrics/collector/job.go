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

	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/metrics/scrape"
)

// When a job changes, its earlier targets run on until discovery has caught up.
const (
	// settleTime follows the first update of a discoverer that may send its targets in several.
	settleTime = 5 * time.Second
	// catchUpLimit ends the wait for a discoverer that sends nothing.
	catchUpLimit = 2 * time.Minute
)

// follower is a discoverer whose first update has all its targets, and that needs no goroutine.
type follower interface {
	Follow(ctx context.Context, deliver func([]*targetgroup.Group))
}

// job is a running Job. The collector's lock guards it.
type job struct {
	collector *Collector
	instance  *instance
	want      Job
	sharding  scrape.Sharding
	// err is why want is not running. The pool is nil unless an earlier version is.
	err       error
	pool      *scrape.Pool
	discovery *discoveryRun
}

func (j *job) apply(want Job, shards scrape.Sharding) {
	changed := j.want.Scrape == nil || j.want.Revision != want.Revision
	if changed {
		j.want = want
	}
	j.setSharding(shards)
	if changed {
		j.start()
	}
}

// setSharding applies to the version that runs, which need not be the wanted one.
func (j *job) setSharding(shards scrape.Sharding) {
	shards.OnlyFor, shards.Whole = j.want.OnlyFor, j.discovery != nil && j.discovery.version.Unsharded
	if j.sharding = shards; j.discovery != nil {
		j.pool.SetSharding(shards)
	}
}

// start runs the wanted version. If that fails, the running one stays, unless it has lost its trust.
func (j *job) start() {
	j.err = j.run(j.want)
	if running := j.discovery; j.err != nil && (running == nil || j.want.stricterThan(&running.version)) {
		j.stop(true)
	}
}

func (j *Job) stricterThan(other *Job) bool {
	return j.Untrusted && !other.Untrusted || j.OwnPodsOnly && !other.OwnPodsOnly
}

// run does all that can fail before it disturbs the running version.
func (j *job) run(version Job) error {
	if j.pool == nil {
		j.pool = j.instance.group.NewPool(version.Scrape.JobName)
	}
	settings := scrape.Job{
		Config: version.Scrape, Untrusted: version.Untrusted, OwnPodsOnly: version.OwnPodsOnly,
		NormalizeBounds: j.collector.normalizeBounds,
	}
	prepared, err := j.pool.Prepare(settings)
	if err != nil {
		return err
	}
	discoverers, err := j.newDiscoverers(version)
	if err != nil {
		return err
	}
	j.stopDiscovery(version.Scrape.ServiceDiscoveryConfigs)
	j.pool.Use(prepared)
	j.sharding.Whole = version.Unsharded
	j.pool.SetSharding(j.sharding)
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
			HTTPClientOptions: dial.Options{Untrusted: version.Untrusted}.DiscoveryOptions(),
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
	run := &discoveryRun{version: version, pool: j.pool, ctx: ctx, cancel: cancel, behind: len(discoverers) + 1}
	run.limit = time.AfterFunc(catchUpLimit, func() { run.whileRunning(run.pool.Sweep) })
	j.discovery = run
	for provider, cfg := range version.Scrape.ServiceDiscoveryConfigs {
		source, follows := discoverers[provider].(follower)
		switch static, isStatic := cfg.(discovery.StaticConfig); {
		case isStatic:
			run.update(provider, numbered(static))
			run.caughtUp()
		case follows:
			caughtUp := sync.OnceFunc(run.caughtUp)
			source.Follow(ctx, func(groups []*targetgroup.Group) {
				run.update(provider, groups)
				caughtUp()
			})
		default:
			run.tenantsOwn = version.Untrusted
			run.follow(provider, discoverers[provider])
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
	version Job
	pool    *scrape.Pool
	ctx     context.Context
	cancel  context.CancelFunc
	limit   *time.Timer
	// tenantsOwn is set if a tenant chose a server to discover from.
	tenantsOwn bool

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

// complete reports whether every discoverer has sent its targets.
func (r *discoveryRun) complete() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.behind == 0
}

func (r *discoveryRun) follow(provider int, discoverer discovery.Discoverer) {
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
					time.AfterFunc(settleTime, r.caughtUp)
				}
				if !open {
					return
				}
			}
		}
	}()
}
