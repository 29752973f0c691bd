package delivery

import (
	"context"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"time"

	"gleaner.dev/gleaner/internal/queue"
)

// Sender empties the queues of one destination.
type Sender interface {
	// Rename moves its queues.
	Rename(Name) error
	// Drain waits until they are empty. It alone is called without the roster's lock.
	Drain(context.Context) error
	// Stop ends the sender for good.
	Stop()
}

// Roster knows each instance's destinations. It hands the queues of one that was edited to its
// successor, and drains one that was removed. Its methods need its lock.
type Roster[S Sender] struct {
	sync.Mutex
	store    *queue.Store
	logger   *slog.Logger
	draining sync.WaitGroup

	instances map[string]membership
	// running includes the senders that are draining.
	running map[Name]*member[S]
}

type membership struct {
	names        []Name
	drainTimeout time.Duration
}

type member[S Sender] struct {
	sender       S
	name         Name
	stopDraining context.CancelFunc
}

// NewRoster returns a roster with no instances.
func NewRoster[S Sender](store *queue.Store, logger *slog.Logger) *Roster[S] {
	return &Roster[S]{store: store, logger: logger, instances: map[string]membership{}, running: map[Name]*member[S]{}}
}

// Apply gives an instance the destinations with those distinct names, and returns their senders.
// For each it calls start, or update if a sender already has its queues.
func (r *Roster[S]) Apply(id string, names []Name, drainTimeout time.Duration, start func(i int) S, update func(i int, sender S)) []S {
	r.handOver(id, membership{names, drainTimeout})
	for i, name := range names {
		r.setAbandoned(name, false)
		if m := r.running[name]; m != nil {
			m.keep()
			update(i, m.sender)
		} else {
			r.running[name] = &member[S]{sender: start(i), name: name}
		}
	}
	return r.Of(id)
}

// Of returns an instance's senders, in the order of their names.
func (r *Roster[S]) Of(id string) (senders []S) {
	for _, name := range r.instances[id].names {
		senders = append(senders, r.running[name].sender)
	}
	return senders
}

// All yields every sender, including those that are draining.
func (r *Roster[S]) All() iter.Seq[S] {
	return func(yield func(S) bool) {
		for _, m := range r.running {
			if !yield(m.sender) {
				return
			}
		}
	}
}

// handOver moves the queues of edited destinations to their new names, and drains the rest.
func (r *Roster[S]) handOver(id string, now membership) {
	var stored []Name
	for _, text := range r.store.Names() {
		if name, ok := parseName(text); ok && name.Instance == Hash(id) {
			stored = append(stored, name)
		}
	}
	// After a restart, the queues on disk are all that is known of the last configuration.
	previous := slices.DeleteFunc(slices.Clone(stored), r.abandoned)
	if old, ok := r.instances[id]; ok {
		previous = old.names
	}
	r.instances[id] = now
	orphans := without(previous, now.names...)
	for heir, orphan := range succession(without(now.names, stored...), orphans) {
		if err := r.move(orphan, heir); err != nil {
			r.logger.Warn("Cannot hand a queue to its edited destination", "instance", id, "err", err)
			continue
		}
		r.logger.Info("An edited destination takes over a queue", "instance", id, "queue", heir.String())
		orphans = without(orphans, orphan)
	}
	for _, name := range orphans {
		r.setAbandoned(name, true)
		if m := r.running[name]; m != nil {
			r.drain(m, now.drainTimeout, true)
		} else if !name.removeEmptyQueues(r.store) {
			r.logger.Warn("No destination claims a queue, which stays until the disk cap removes it", "instance", id, "queue", name.String())
		}
	}
	for _, name := range stored {
		if r.running[name] == nil && !slices.Contains(previous, name) && !slices.Contains(now.names, name) {
			name.removeEmptyQueues(r.store)
		}
	}
}

func (r *Roster[S]) move(from, to Name) error {
	m := r.running[from]
	if m == nil {
		return from.MoveQueues(r.store, to)
	}
	if err := m.sender.Rename(to); err != nil {
		return err
	}
	delete(r.running, from)
	m.name, r.running[to] = to, m
	return nil
}

// abandoned reports whether the queue's destination was removed, not edited. Only its return claims the queue.
func (r *Roster[S]) abandoned(name Name) bool { return r.store.Queue(name.String()).Abandoned() }

func (r *Roster[S]) setAbandoned(name Name, abandoned bool) {
	if err := r.store.Queue(name.String()).SetAbandoned(abandoned); err != nil {
		r.logger.Warn("Cannot record whether a queue has a destination", "err", err)
	}
}

// keep calls off a drain.
func (m *member[S]) keep() {
	if m.stopDraining != nil {
		m.stopDraining()
		m.stopDraining = nil
	}
}

// drain stops a sender once its queues are empty or the time is up. What is left stays on disk.
func (r *Roster[S]) drain(m *member[S], timeout time.Duration, removed bool) {
	if m.stopDraining != nil {
		return
	}
	kept, keep := context.WithCancel(context.Background())
	m.stopDraining = keep
	r.draining.Go(func() {
		ctx, cancel := context.WithTimeout(kept, timeout)
		defer cancel()
		_ = m.sender.Drain(ctx) // Stop reports what is left.
		r.Lock()
		defer r.Unlock()
		if kept.Err() != nil {
			return
		}
		m.keep()
		m.sender.Stop()
		if removed {
			m.name.removeEmptyQueues(r.store)
		}
		delete(r.running, m.name)
	})
}

// Remove drains an instance's destinations in the background.
func (r *Roster[S]) Remove(id string) { r.drainInstance(id, true) }

func (r *Roster[S]) drainInstance(id string, removed bool) {
	for _, name := range r.instances[id].names {
		if removed {
			r.setAbandoned(name, true)
		}
		r.drain(r.running[name], r.instances[id].drainTimeout, removed)
	}
	delete(r.instances, id)
}

// Close drains every destination, each within its instance's time. It gives up the lock while it waits.
func (r *Roster[S]) Close() {
	for id := range r.instances {
		r.drainInstance(id, false)
	}
	r.Unlock()
	defer r.Lock()
	r.draining.Wait()
}
