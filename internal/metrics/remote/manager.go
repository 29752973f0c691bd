// Package remote delivers samples to remote-write receivers, through a queue on disk for each
// destination and tenant.
package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/prompb"

	"gleaner.dev/gleaner/internal/delivery"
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
	// roster's lock also guards refused and the metrics.
	roster  *delivery.Roster[*Destination]
	refused map[string][]Status
}

// NewManager returns a manager with no destinations. It calls metadata for what to send as such.
// The registerer may be nil.
func NewManager(store *queue.Store, metadata func(instanceID string) []prompb.MetricMetadata,
	logger *slog.Logger, registerer prometheus.Registerer,
) *Manager {
	m := &Manager{
		store: store, logger: logger, metadata: metadata, metrics: newMetrics(registerer), limits: defaultLimits,
		roster: delivery.NewRoster[*Destination](store, logger), refused: map[string][]Status{},
	}
	if registerer != nil {
		registerer.MustRegister(progressCollector{m})
	}
	return m
}

// Apply returns the instance's destinations, and drains those that it no longer has. One that
// cannot connect yet is returned along with its error, and queues its samples.
func (m *Manager) Apply(instance Instance) ([]*Destination, error) {
	m.roster.Lock()
	defer m.roster.Unlock()
	var kept []delivery.Name
	var refused []Status
	var accepted []*client
	var errs []error
	names := namesOf(instance.ID, instance.Configs)
	for i, cfg := range instance.Configs {
		name := names[i]
		c := newClient(instance, i)
		err := check(cfg, c.routing, c.untrusted)
		if err == nil && slices.Contains(kept, name) {
			err = errors.New("it repeats another destination; give each its own name")
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("remote write to %s: %w", displayURL(cfg), err))
			refused = append(refused, Status{Name: displayName(name, cfg), URL: displayURL(cfg), LastError: err.Error()})
			continue
		}
		accepted, kept = append(accepted, c), append(kept, name)
	}
	m.refused[instance.ID] = refused
	for i, c := range accepted {
		if i == 0 {
			c.samplesIn = m.metrics.samplesIn.WithLabelValues(instance.ID)
		}
		c.metrics = m.metrics.acquire(instance.ID, displayName(kept[i], c.config), displayURL(c.config))
		c.metrics.maxLanes.Set(float64(c.config.QueueConfig.MaxShards))
		c.metrics.maxSamples.Set(float64(c.config.QueueConfig.MaxSamplesPerSend))
	}
	destinations := m.roster.Apply(instance.ID, kept, instance.FlushDeadline,
		func(i int) *Destination { return m.startDestination(instance.ID, kept[i], accepted[i]) },
		func(i int, d *Destination) { d.setClient(accepted[i]) })
	for i, c := range accepted {
		if usesOwnIdentity(c.config) {
			continue // Finding a cloud identity can be slow, so it waits for the first request.
		}
		if _, err := c.Connect(context.Background()); err != nil {
			destinations[i].main.failed(c, err)
			errs = append(errs, fmt.Errorf("remote write to %s: %w", displayURL(c.config), err))
		}
	}
	return destinations, errors.Join(errs...)
}

func newClient(instance Instance, i int) *client {
	c := &client{config: instance.Configs[i], untrusted: instance.Untrusted, maxAge: instance.MaxAge}
	c.Link = delivery.NewLink(c.config.URL.URL, c.buildHTTP)
	if limit := time.Duration(c.config.QueueConfig.SampleAgeLimit); limit > 0 && (c.maxAge == 0 || limit < c.maxAge) {
		c.maxAge = limit
	}
	if i < len(instance.Tenants) {
		c.routing = instance.Tenants[i]
	}
	return c
}

// Remove drains an instance's destinations in the background.
func (m *Manager) Remove(id string) {
	m.roster.Lock()
	defer m.roster.Unlock()
	m.roster.Remove(id)
	delete(m.refused, id)
	m.metrics.samplesIn.DeleteLabelValues(id)
}

// Close drains every destination, each within its instance's deadline.
func (m *Manager) Close() {
	m.roster.Lock()
	defer m.roster.Unlock()
	clear(m.refused)
	m.metrics.samplesIn.Reset()
	m.roster.Close()
}

// Status describes a destination, with no credentials.
type Status struct {
	Name           string `json:"name"`
	URL            string `json:"url"`
	PendingSamples int    `json:"pendingSamples"`
	PendingBytes   int64  `json:"pendingBytes"`
	// WaitingSince is about when the oldest of them was queued.
	WaitingSince time.Time `json:"waitingSince,omitzero"`
	// LastError is empty once a request succeeds.
	LastError string `json:"lastError"`
	// LastRefusal is the time and cause of the last drop of data that the receiver refused.
	LastRefusal string `json:"lastRefusal,omitempty"`
}

// Status describes an instance's destinations, including those that were refused.
func (m *Manager) Status(id string) []Status {
	m.roster.Lock()
	defer m.roster.Unlock()
	var list []Status
	for _, d := range m.roster.Of(id) {
		now := d.progress()
		status := Status{Name: displayName(d.name, d.Config()), URL: displayURL(d.Config()), PendingSamples: now.pending}
		for _, s := range d.allStreams() {
			status.PendingBytes += s.queue.Usage().Held
			if since := s.queue.WaitingSince(); !since.IsZero() && (status.WaitingSince.IsZero() || since.Before(status.WaitingSince)) {
				status.WaitingSince = since
			}
		}
		if now.err != nil {
			status.LastError = now.err.Error()
		}
		if refusal := d.client.Load().lastRefusal.Load(); refusal != nil {
			status.LastRefusal = *refusal
		}
		list = append(list, status)
	}
	return append(list, m.refused[id]...)
}
