// Package remote delivers samples to remote-write receivers, through a queue on disk for each
// destination and tenant.
package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/prompb"

	"gleaner.dev/gleaner/internal/queue"
)

// Instance is the destinations that share a source of samples.
type Instance struct {
	// ID keeps the instance's queues apart from all others.
	ID      string
	Configs []*config.RemoteWriteConfig
	// Tenants is nil, or parallel to Configs.
	Tenants []TenantRouting
	// Untrusted guards the destinations' dials, and keeps them from the collector's cloud identity.
	Untrusted bool
	// MaxAge, if not zero, drops data that has been queued for longer.
	MaxAge time.Duration
	// FlushDeadline bounds how long a destination that is removed keeps sending.
	FlushDeadline time.Duration
}

// Manager runs the destinations of all instances.
type Manager struct {
	store    *queue.Store
	logger   *slog.Logger
	metrics  *metrics
	metadata func(instanceID string) []prompb.MetricMetadata
	limits   limits
	draining sync.WaitGroup

	mu        sync.Mutex
	instances map[string]*instanceState
	// running includes the destinations that are draining.
	running map[queueName]*Destination
}

type instanceState struct {
	flushDeadline time.Duration
	names         []queueName
	refused       []Status
}

// NewManager returns a manager with no destinations. It calls metadata for what to send as such.
// The registerer may be nil.
func NewManager(store *queue.Store, metadata func(instanceID string) []prompb.MetricMetadata,
	logger *slog.Logger, registerer prometheus.Registerer,
) *Manager {
	m := &Manager{
		store: store, logger: logger, metadata: metadata, metrics: newMetrics(registerer), limits: defaultLimits,
		instances: map[string]*instanceState{}, running: map[queueName]*Destination{},
	}
	if registerer != nil {
		registerer.MustRegister(progressCollector{m})
	}
	return m
}

// Apply returns the instance's destinations, and drains those that it no longer has. One that
// cannot connect yet is returned along with its error, and queues its samples.
func (m *Manager) Apply(instance Instance) ([]*Destination, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	state := &instanceState{flushDeadline: instance.FlushDeadline}
	var accepted []*client
	var errs []error
	names := namesOf(instance.ID, instance.Configs)
	for i, cfg := range instance.Configs {
		name := names[i]
		c := newClient(instance, i)
		err := check(cfg, c.routing, c.untrusted)
		if err == nil && slices.Contains(state.names, name) {
			err = errors.New("it repeats another destination; give each its own name")
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("remote write to %s: %w", displayURL(cfg), err))
			state.refused = append(state.refused, Status{Name: displayName(name, cfg), URL: displayURL(cfg), LastError: err.Error()})
			continue
		}
		accepted, state.names = append(accepted, c), append(state.names, name)
	}
	m.handOver(instance.ID, state)
	destinations := make([]*Destination, len(accepted))
	for i, c := range accepted {
		if i == 0 {
			c.samplesIn = m.metrics.samplesIn.WithLabelValues(instance.ID)
		}
		var err error
		if destinations[i], err = m.run(instance.ID, state.names[i], c); err != nil {
			errs = append(errs, fmt.Errorf("remote write to %s: %w", displayURL(c.config), err))
		}
	}
	return destinations, errors.Join(errs...)
}

// handOver moves the queues of edited destinations to their new names, and drains the rest.
func (m *Manager) handOver(id string, state *instanceState) {
	var stored []queueName
	for _, text := range m.store.Names() {
		if name, ok := parseName(text); ok && name.instance == hash(id) {
			stored = append(stored, name)
		}
	}
	// After a restart, the queues on disk are all that is known of the last configuration.
	previous := slices.DeleteFunc(slices.Clone(stored), m.abandoned)
	if old := m.instances[id]; old != nil {
		previous = old.names
	}
	m.instances[id] = state
	orphans := without(previous, state.names...)
	for heir, orphan := range succession(without(state.names, stored...), orphans) {
		if err := m.move(orphan, heir); err != nil {
			m.logger.Warn("Cannot hand a queue to its edited destination", "instance", id, "err", err)
			continue
		}
		m.logger.Info("An edited destination takes over a queue", "instance", id, "queue", heir.String())
		orphans = without(orphans, orphan)
	}
	for _, name := range orphans {
		m.setAbandoned(name, true)
		if d := m.running[name]; d != nil {
			m.drain(d, state.flushDeadline, true)
		} else if !name.removeEmptyQueues(m.store) {
			m.logger.Warn("No destination claims a queue, which stays until the disk cap removes it", "instance", id, "queue", name.String())
		}
	}
	for _, name := range stored {
		if m.running[name] == nil && !slices.Contains(previous, name) && !slices.Contains(state.names, name) {
			name.removeEmptyQueues(m.store)
		}
	}
}

func (m *Manager) move(from, to queueName) error {
	d := m.running[from]
	if d == nil {
		return from.moveQueues(m.store, to)
	}
	if err := d.rename(to); err != nil {
		return err
	}
	delete(m.running, from)
	m.running[to] = d
	return nil
}

// abandoned reports whether the queue's destination was removed, not edited. Only its return claims the queue.
func (m *Manager) abandoned(name queueName) bool { return m.store.Queue(name.String()).Abandoned() }

func (m *Manager) setAbandoned(name queueName, abandoned bool) {
	if err := m.store.Queue(name.String()).SetAbandoned(abandoned); err != nil {
		m.logger.Warn("Cannot record whether a queue has a destination", "err", err)
	}
}

func newClient(instance Instance, i int) *client {
	c := &client{config: instance.Configs[i], untrusted: instance.Untrusted, maxAge: instance.MaxAge, replaced: make(chan struct{})}
	if limit := time.Duration(c.config.QueueConfig.SampleAgeLimit); limit > 0 && (c.maxAge == 0 || limit < c.maxAge) {
		c.maxAge = limit
	}
	if i < len(instance.Tenants) {
		c.routing = instance.Tenants[i]
	}
	return c
}

func (m *Manager) run(instanceID string, name queueName, c *client) (*Destination, error) {
	cfg := c.config
	c.metrics = m.metrics.acquire(instanceID, displayName(name, cfg), displayURL(cfg))
	c.metrics.maxLanes.Set(float64(cfg.QueueConfig.MaxShards))
	c.metrics.maxSamples.Set(float64(cfg.QueueConfig.MaxSamplesPerSend))
	m.setAbandoned(name, false)
	d := m.running[name]
	if d == nil {
		d = m.startDestination(instanceID, name, c)
		m.running[name] = d
	} else {
		m.metrics.release(d.client.Load().metrics)
		d.setClient(c)
		d.keep()
	}
	if usesOwnIdentity(cfg) {
		return d, nil // Finding a cloud identity can be slow, so it waits for the first request.
	}
	_, err := c.connect(context.Background())
	if err != nil {
		d.main.failed(c, err)
	}
	return d, err
}

// keep calls off a drain.
func (d *Destination) keep() {
	if d.stopDraining != nil {
		d.stopDraining()
		d.stopDraining = nil
	}
}

// drain stops a destination once its queue is empty or the deadline has passed. What is left stays on disk.
func (m *Manager) drain(d *Destination, deadline time.Duration, removed bool) {
	if d.stopDraining != nil {
		return
	}
	kept, keep := context.WithCancel(context.Background())
	d.stopDraining = keep
	m.draining.Go(func() {
		ctx, cancel := context.WithTimeout(kept, deadline)
		defer cancel()
		err := d.waitEmpty(ctx)
		m.mu.Lock()
		defer m.mu.Unlock()
		if kept.Err() != nil {
			return
		}
		d.keep()
		d.close()
		if err != nil {
			d.logger.Warn("Stopped before the queue was empty; the rest stays on disk", "url", displayURL(d.Config()), "samples", d.progress().pending)
		}
		if removed {
			d.name.removeEmptyQueues(m.store)
		}
		m.metrics.release(d.client.Load().metrics)
		delete(m.running, d.name)
	})
}

// Remove drains an instance's destinations in the background.
func (m *Manager) Remove(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drainInstance(id, true)
}

func (m *Manager) drainInstance(id string, removed bool) {
	if state := m.instances[id]; state != nil {
		for _, name := range state.names {
			if removed {
				m.setAbandoned(name, true)
			}
			m.drain(m.running[name], state.flushDeadline, removed)
		}
		delete(m.instances, id)
		m.metrics.samplesIn.DeleteLabelValues(id)
	}
}

// Close drains every destination, each within its instance's deadline.
func (m *Manager) Close() {
	m.mu.Lock()
	for id := range m.instances {
		m.drainInstance(id, false)
	}
	m.mu.Unlock()
	m.draining.Wait()
}

// Status describes a destination, with no credentials.
type Status struct {
	Name           string `json:"name"`
	URL            string `json:"url"`
	PendingSamples int    `json:"pendingSamples"`
	// LastError is empty once a request succeeds.
	LastError string `json:"lastError"`
	// LastRefusal is the time and cause of the last drop of data that the receiver refused.
	LastRefusal string `json:"lastRefusal,omitempty"`
}

// Status describes an instance's destinations, including those that were refused.
func (m *Manager) Status(id string) []Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	state := m.instances[id]
	if state == nil {
		return nil
	}
	var list []Status
	for _, name := range state.names {
		d := m.running[name]
		now := d.progress()
		status := Status{Name: displayName(name, d.Config()), URL: displayURL(d.Config()), PendingSamples: now.pending}
		if now.err != nil {
			status.LastError = now.err.Error()
		}
		if refusal := d.client.Load().lastRefusal.Load(); refusal != nil {
			status.LastRefusal = *refusal
		}
		list = append(list, status)
	}
	return append(list, state.refused...)
}
