// Package queue keeps data on disk until its receiver has acknowledged it.
//
// A Store holds any number of queues under one cap. Each is a log of compressed, checksummed blocks
// with a stored cursor. Delivery is at least once: after a crash, a block may be handed out again.
package queue

import (
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	syncInterval = 900 * time.Millisecond
	// minDerivedBytes lets a queue that starts on a full volume grow once there is room.
	minDerivedBytes = 16 << 20
	maxSegmentBytes = 16 << 20
	minSegmentBytes = 64 << 10
	// While the disk takes no writes, blocks wait in memory, so that a healthy receiver misses nothing.
	maxMemoryBytes     = 16 << 20
	memorySegmentBytes = 1 << 20
)

// Reason says why data was lost.
type Reason string

// The reasons for a loss.
const (
	ReasonCap      Reason = "disk_cap"
	ReasonDiskFull Reason = "disk_full"
	ReasonDamaged  Reason = "damaged"
)

// Options configure a Store.
type Options struct {
	// MaxBytes caps all queues together. Zero, or more than the space available at the start, means
	// four fifths of that space.
	MaxBytes int64
	Logger   *slog.Logger
}

// Store is a directory of queues. Its methods, and theirs, are safe for concurrent use.
type Store struct {
	dir      string
	maxBytes int64
	logger   *slog.Logger
	lock     *os.File
	create   func(path string) (file, error)
	stop     chan struct{}
	syncer   sync.WaitGroup

	// syncing keeps a queue's directory in place while it is synced. It is taken before mu.
	syncing sync.Mutex

	mu          sync.Mutex
	queues      map[string]*Queue
	diskBytes   int64
	memoryBytes int64
	// volumeBytes is what the queues hold plus the free space.
	volumeBytes int64
	// unclaimedBytes is the part of diskBytes that nobody is sending.
	unclaimedBytes int64
	stats          Stats
	lastWarning    time.Time
	closed         bool
}

// Stats describe a whole Store.
type Stats struct {
	Bytes, MaxBytes int64
	// Lost counts items by the reason for their loss.
	Lost map[Reason]int
	// DamagedBytes were skipped as unreadable. Their items are in Lost only where the count survived.
	DamagedBytes int64
	// WriteErrors counts failed writes and syncs.
	WriteErrors int
}

// Open loads the queues in dir, creating it if need be.
func Open(dir string, opts Options) (*Store, error) {
	if err := MakeDir(dir); err != nil {
		return nil, err
	}
	lock, err := lockDir(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{
		dir: dir, maxBytes: opts.MaxBytes, logger: opts.Logger, lock: lock,
		create: func(path string) (file, error) { return openShared(path) },
		stop:   make(chan struct{}),
		queues: map[string]*Queue{},
		stats:  Stats{Lost: map[Reason]int{ReasonCap: 0, ReasonDiskFull: 0, ReasonDamaged: 0}},
	}
	if err := s.load(); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	s.syncer.Go(s.syncOften)
	return s, nil
}

func (s *Store) load() error {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		q := s.newQueue(entry.Name())
		if err := q.load(); err != nil {
			return err
		}
	}
	return s.fitCap()
}

// fitCap keeps the cap within the volume, which others need too and whose size sets that of a segment.
func (s *Store) fitCap() error {
	free, err := freeBytes(s.dir)
	if err != nil {
		return err
	}
	room := free + s.diskBytes
	s.volumeBytes = room
	share := max(room/5*4, minDerivedBytes)
	switch {
	case s.maxBytes == 0:
		s.maxBytes = share
	case s.maxBytes > max(room, share):
		s.logger.Warn("The cap on the queues is more than the volume has room for, so it is lowered", "asked", s.maxBytes, "cap", share)
		s.maxBytes = share
	}
	return nil
}

func (s *Store) newQueue(name string) *Queue {
	q := &Queue{store: s, name: name, nextID: 1, changed: make(chan struct{})}
	s.queues[name] = q
	return q
}

// Names lists the queues, including those that nobody has asked for since Open.
func (s *Store) Names() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.queues))
}

// Queue returns the queue of that name, new if there is none. The name must be fit for a directory.
func (s *Store) Queue(name string) *Queue {
	s.mu.Lock()
	defer s.mu.Unlock()
	if q := s.queues[name]; q != nil {
		return q
	}
	q := s.newQueue(name)
	// Its name should outlive a restart even if it stays empty. An append tries again and reports a failure.
	q.onDisk = MakeDir(q.dir()) == nil
	return q
}

// Stats returns the current figures.
func (s *Store) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := s.stats
	stats.Bytes, stats.MaxBytes, stats.Lost = s.diskBytes, s.maxBytes, maps.Clone(stats.Lost)
	return stats
}

// evict removes one segment from disk or from memory: a delivered one if any, else an unclaimed one,
// else the one that was last written longest ago. That spares the open segment of a queue that keeps up.
func (s *Store) evict(inMemory bool, reason Reason) bool {
	defer s.countUnclaimed()
	var owner *Queue
	var oldest *segment
	for _, q := range s.queues {
		i := slices.IndexFunc(q.segments, func(seg *segment) bool { return seg.inMemory == inMemory })
		if i < 0 {
			continue
		}
		seg := q.segments[i]
		if seg.delivered() {
			q.discard(seg)
			return true
		}
		if oldest == nil || owner.claimed() && !q.claimed() || owner.claimed() == q.claimed() && seg.written.Before(oldest.written) {
			owner, oldest = q, seg
		}
	}
	if oldest == nil {
		return false
	}
	owner.lose(oldest.unreadItems, reason)
	owner.discard(oldest)
	return true
}

// warn logs at most every ten seconds, as trouble with the disk repeats with every block.
func (s *Store) warn(message string, args ...any) {
	if time.Since(s.lastWarning) > 10*time.Second {
		s.lastWarning = time.Now()
		s.logger.Warn(message, args...)
	}
}

func (s *Store) syncOften() {
	ticker := time.NewTicker(syncInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.stop:
			return
		case <-ticker.C:
			s.measureVolume()
			if err := s.Sync(); err != nil {
				s.mu.Lock()
				s.stats.WriteErrors++
				s.warn("Cannot sync the queues", "err", err)
				s.mu.Unlock()
			}
		}
	}
}

// Sync makes the appends so far durable, and stores the cursors. The store does so itself every second.
func (s *Store) Sync() error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	var steps []func() error
	s.mu.Lock()
	for _, q := range s.queues {
		steps = q.appendSyncSteps(steps)
	}
	s.mu.Unlock()
	var errs []error
	for _, step := range steps {
		// A segment that has been discarded meanwhile needs no sync.
		if err := step(); !errors.Is(err, fs.ErrClosed) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// Close syncs and releases the directory. Appends fail from then on.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	close(s.stop)
	s.syncer.Wait()
	err := s.Sync()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range s.queues {
		for _, seg := range slices.Clone(q.segments) {
			if seg.inMemory {
				q.lose(seg.unreadItems, ReasonDiskFull)
			}
			if seg.inMemory || seg.delivered() {
				q.discard(seg)
			}
			seg.closeFile()
		}
		q.notify()
	}
	return errors.Join(err, s.lock.Close())
}
