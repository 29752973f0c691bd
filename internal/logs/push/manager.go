// Package push delivers log lines to Loki's push API, through a queue on disk for each client and tenant.
//
// A Writer encodes lines and hands them to each client's lane, which cuts them into compressed blocks.
// The lane's goroutine joins queued blocks into requests, so how often Sync is called has no bearing
// on their size.
package push

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/queue"
)

// defaultMaxBytes is modest because the volume is usually the node's own, and a full one evicts pods.
const defaultMaxBytes = 1 << 30

// Options configure a Manager.
type Options struct {
	// MaxBytes caps all queues together. Zero means 1 GiB. It is lowered to fit the volume.
	MaxBytes int64
	Logger   *slog.Logger
	// Registerer may be nil.
	Registerer prometheus.Registerer
}

// limits are the same for all clients.
type limits struct {
	tenants int
	// idle is the least time for which a tenant's empty queue is kept.
	idle time.Duration
	// patience is how long others wait for a store or a line that keeps failing.
	patience time.Duration
	// untrustedBytes is shared out among the clients of an untrusted instance.
	untrustedBytes int64
}

// Manager runs the clients of all instances.
type Manager struct {
	store   *queue.Store
	logger  *slog.Logger
	metrics *metrics
	limits  limits
	// roster's lock also guards refused, and is taken before filling.
	roster  *delivery.Roster[*destination]
	refused map[string][]Status

	// filling guards the rest, and the way from each stream to its blocks.
	filling      sync.Mutex
	destinations map[string][]*destination
	// edition changes with them and their settings.
	edition           uint64
	blocks, handOvers uint64
	drafting          map[*lane]struct{}
	scratch           []byte
}

// Open loads the queues in dir. Each is resumed when Apply names its client.
func Open(dir string, opts Options) (*Manager, error) {
	store, err := queue.Open(dir, queue.Options{MaxBytes: cmp.Or(opts.MaxBytes, defaultMaxBytes), Logger: opts.Logger})
	if err != nil {
		return nil, err
	}
	m := &Manager{
		store: store, logger: opts.Logger, metrics: newMetrics(opts.Registerer),
		limits: limits{tenants: delivery.MaxTenants, idle: 5 * time.Minute, patience: time.Minute, untrustedBytes: untrustedBytes},
		roster: delivery.NewRoster[*destination](store, opts.Logger), refused: map[string][]Status{},
		destinations: map[string][]*destination{}, edition: 1, drafting: map[*lane]struct{}{},
	}
	if opts.Registerer != nil {
		store.Register(opts.Registerer)
		opts.Registerer.MustRegister(backlogCollector{m})
	}
	return m, nil
}

// Apply gives an instance its clients, and drains those that it no longer has. A client with no valid
// URL is left out, and one that cannot connect yet queues its lines. Both are named in the error.
func (m *Manager) Apply(instance Instance) error {
	m.roster.Lock()
	defer m.roster.Unlock()
	id := instance.ID
	var clients []Client
	var names []delivery.Name
	var errs []error
	delete(m.refused, id)
	for _, c := range instance.Clients {
		if err := delivery.CheckURL(c.URL); err != nil {
			errs = append(errs, fmt.Errorf("client %s: %w", delivery.DisplayURL(c.URL), err))
			m.refused[id] = append(m.refused[id], Status{URL: delivery.DisplayURL(c.URL), LastError: err.Error()})
			continue
		}
		clients, names = append(clients, c.withDefaults()), append(names, nameOf(id, c, names))
	}
	var memory int64
	if instance.Untrusted {
		memory = max(m.limits.untrustedBytes/int64(max(len(clients), 1)), 1)
	}
	edited := false
	build := func(i int) *client {
		edited = true
		return newClient(clients[i], instance.Untrusted, m.metrics.acquire(id, clients[i]))
	}
	destinations := m.roster.Apply(id, names, cmp.Or(instance.DrainTimeout, defaultDrainTimeout),
		func(i int) *destination { return m.startDestination(id, names[i], build(i), memory) },
		func(i int, d *destination) {
			d.memory.setLimit(memory)
			// A reload that leaves the client alone keeps its backoff and connections.
			if old := d.client.Load(); old.draining || old.untrusted != instance.Untrusted || !reflect.DeepEqual(old.Client, clients[i]) {
				m.filling.Lock()
				defer m.filling.Unlock()
				d.setClient(build(i))
				m.metrics.release(old.metrics)
			}
		})
	m.route(id, destinations, edited)
	for _, d := range destinations {
		c := d.client.Load()
		if _, err := c.Connect(context.Background()); err != nil {
			errs = append(errs, fmt.Errorf("client %s: %w", delivery.DisplayURL(c.URL), err))
		}
	}
	return errors.Join(errs...)
}

// route points an instance's streams at its destinations.
func (m *Manager) route(id string, destinations []*destination, edited bool) {
	m.filling.Lock()
	defer m.filling.Unlock()
	if edited || !slices.Equal(m.destinations[id], destinations) {
		m.edition++
	}
	if m.destinations[id] = destinations; len(destinations) == 0 {
		delete(m.destinations, id)
	}
}

// Remove drains an instance's clients in the background. Its streams are Full until it is applied again.
func (m *Manager) Remove(id string) {
	m.roster.Lock()
	defer m.roster.Unlock()
	m.route(id, nil, false)
	m.roster.Remove(id)
	delete(m.refused, id)
}

// Sync is the barrier. If it returns nil, every line that was flushed before the call has been synced
// to disk, delivered, or counted as dropped, and its source may forget it.
func (m *Manager) Sync() error {
	m.filling.Lock()
	for l := range m.drafting {
		l.cut()
	}
	m.filling.Unlock()
	return m.store.Barrier()
}

// SetMaxBytes changes the cap on all queues.
func (m *Manager) SetMaxBytes(maxBytes int64) error {
	return m.store.SetMaxBytes(cmp.Or(maxBytes, defaultMaxBytes))
}

// Close drains every client, each within its instance's time, and releases the directory. Writers
// must have stopped.
func (m *Manager) Close() error {
	m.roster.Lock()
	defer m.roster.Unlock()
	m.filling.Lock()
	clear(m.destinations)
	m.edition++
	m.filling.Unlock()
	m.roster.Close()
	return m.store.Close()
}
