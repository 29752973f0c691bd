package queue

import (
	"errors"
	"slices"
)

// These are for a writer whose data can wait at its source.

var errNotDurable = errors.New("the disk has not taken some of the queued data")

// Barrier returns nil once every block appended so far is synced, acknowledged or counted as lost.
func (s *Store) Barrier() error {
	if err := s.Sync(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for _, q := range s.queues {
		if !q.claimed() {
			q.loseMemory() // Nobody would ever deliver it.
		}
		if slices.ContainsFunc(q.segments, (*segment).atRisk) {
			err = errNotDurable
		}
	}
	return err
}

// Usage is how a queue stands against the cap, in bytes.
type Usage struct {
	// Held is what it has yet to deliver.
	Held int64
	// Spare is how much more the store takes before it drops data that is claimed.
	Spare int64
	// Room is Spare less a reserve, since a writer learns that there is none only after it has written.
	Room int64
}

// Usage returns the current figures.
func (q *Queue) Usage() (u Usage) {
	s := q.store
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seg := range q.segments {
		u.Held += max(seg.size-seg.read, 0)
	}
	for _, block := range q.unacked {
		u.Held += block.size
	}
	spare, reserve := min(s.maxBytes, s.volumeBytes)-s.diskBytes+s.unclaimedBytes, s.maxBytes/10
	if s.memoryBytes > 0 {
		spare, reserve = maxMemoryBytes-s.memoryBytes, maxMemoryBytes/2
	}
	u.Spare, u.Room = max(spare, 0), max(spare-reserve, 0)
	return u
}

func (q *Queue) claimed() bool { return q.onLoss != nil }

func (s *Store) countUnclaimed() {
	s.unclaimedBytes = 0
	for _, q := range s.queues {
		for _, seg := range q.segments {
			if !q.claimed() && !seg.inMemory {
				s.unclaimedBytes += seg.size
			}
		}
	}
}

// DropOldest gives up the queue's oldest segment, to spare other queues at the cap. It reports
// whether there was one.
func (q *Queue) DropOldest() bool {
	q.store.mu.Lock()
	defer q.store.mu.Unlock()
	i := slices.IndexFunc(q.segments, func(seg *segment) bool { return seg.read < seg.size })
	if i < 0 || q.closed() {
		return false
	}
	q.lose(q.segments[i].unreadItems, ReasonCap)
	q.discard(q.segments[i])
	return true
}

// measureVolume notes how large the queues could grow, which changes as others fill the volume.
func (s *Store) measureVolume() {
	if free, err := freeBytes(s.dir); err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.volumeBytes = free + s.diskBytes
		s.countUnclaimed()
	}
}
