// Package collector discovers targets, scrapes them and delivers their samples, as a Config says.
package collector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/prompb"

	"gleaner.dev/gleaner/internal/metrics/remote"
	"gleaner.dev/gleaner/internal/metrics/scrape"
	"gleaner.dev/gleaner/internal/queue"
)

const (
	defaultFlushDeadline = time.Minute
	retryInterval        = 5 * time.Second
)

// Collector runs the instances of the last Config.
type Collector struct {
	logger          *slog.Logger
	store           *queue.Store
	engine          *scrape.Engine
	remote          *remote.Manager
	sdMetrics       *discovery.SDMetrics
	maxStorageBytes int64
	patience        patience
	// desired is the last Config, without its instances.
	desired         atomic.Pointer[Config]
	notReady        atomic.Pointer[string]
	drained         chan string
	normalizeBounds bool
	// groups has each instance's *scrape.Group by ID, for those who must not wait for an Apply.
	groups sync.Map

	mu        sync.Mutex
	instances map[string]*instance
	stopped   bool
}

// New opens the storage. Only Run closes it.
func New(opts Options) (*Collector, error) {
	if opts.StoragePath == "" {
		return nil, errors.New("a storage path is required")
	}
	c := &Collector{logger: cmp.Or(opts.Logger, slog.Default()), normalizeBounds: opts.NormalizeBounds, instances: map[string]*instance{}}
	c.maxStorageBytes, c.patience, c.drained = opts.MaxStorageBytes, defaultPatience, make(chan string, 1)
	c.notReady.Store(new(causeNoConfig))
	registerer := opts.Registerer
	if registerer == nil {
		registerer = prometheus.NewRegistry()
	}
	var err error
	if c.sdMetrics, err = discovery.CreateAndRegisterSDMetrics(registerer); err != nil {
		return nil, err
	}
	c.store, err = queue.Open(filepath.Join(opts.StoragePath, "queues"), queue.Options{MaxBytes: opts.MaxStorageBytes, Logger: c.logger})
	if err != nil {
		return nil, fmt.Errorf("open the storage: %w", err)
	}
	c.engine = scrape.NewEngine(c.logger, registerer)
	c.remote = remote.NewManager(c.store, c.metadata, c.logger, registerer)
	c.registerMetrics(registerer)
	return c, nil
}

func (c *Collector) metadata(instanceID string) []prompb.MetricMetadata {
	if group, ok := c.groups.Load(instanceID); ok {
		return group.(*scrape.Group).Metadata()
	}
	return nil
}

// Run scrapes until ctx ends, then drains the queues and closes the storage. It may be called once.
func (c *Collector) Run(ctx context.Context) error {
	var background sync.WaitGroup
	background.Go(func() { c.retryJobs(ctx) })
	background.Go(func() { c.observe(ctx) })
	c.engine.Run(ctx)
	background.Wait()

	c.mu.Lock()
	c.stopped = true
	for _, in := range c.instances {
		c.stopInstance(in)
	}
	c.mu.Unlock()
	c.remote.Close()
	return c.store.Close()
}

func (c *Collector) retryJobs(ctx context.Context) {
	ticker := time.NewTicker(retryInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		c.eachJob(func(j *job) {
			if j.err != nil {
				j.start()
			}
		})
	}
}

func (c *Collector) eachJob(visit func(*job)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, in := range c.instances {
		for _, j := range in.jobs {
			visit(j)
		}
	}
}

// Apply changes the desired state, before or during Run, and restarts only what has changed. A job or
// destination that cannot start fails alone: its error is joined to the result, and it is retried.
// Until then a job runs on as it was.
func (c *Collector) Apply(desired Config) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return errors.New("the collector has stopped")
	}
	errs := []error{c.applyCap(desired.MaxStorageBytes)}
	shards := scrape.Sharding{Shard: desired.Shard, Shards: desired.Shards, Next: desired.NextShards, At: desired.HandOverAt}
	wanted := make(map[string]bool, len(desired.Instances))
	for _, want := range desired.Instances {
		if wanted[want.ID] {
			errs = append(errs, fmt.Errorf("instance %q is listed twice", want.ID))
			continue
		}
		wanted[want.ID] = true
		for _, err := range c.applyInstance(want, shards) {
			errs = append(errs, fmt.Errorf("instance %q: %w", want.ID, err))
		}
	}
	for id, in := range c.instances {
		if !wanted[id] {
			c.stopInstance(in)
			c.remote.Remove(id)
		}
	}
	desired.Instances = nil
	c.desired.Store(&desired)
	return errors.Join(errs...)
}

func (c *Collector) applyCap(maxBytes int64) error {
	if last := c.desired.Load(); c.maxStorageBytes != 0 || maxBytes == 0 || last != nil && last.MaxStorageBytes == maxBytes {
		return nil
	}
	return c.store.SetMaxBytes(maxBytes)
}

func (c *Collector) hasTargets() bool {
	for _, group := range c.groups.Range {
		if group.(*scrape.Group).HasTargets() {
			return true
		}
	}
	return false
}
