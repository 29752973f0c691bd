package queue

import "time"

// WaitingSince returns about when the oldest unacknowledged block was appended, or zero if there is none.
func (q *Queue) WaitingSince() time.Time {
	q.store.mu.Lock()
	defer q.store.mu.Unlock()
	if len(q.unacked) > 0 {
		return q.unacked[0].Time
	}
	for _, seg := range q.segments {
		if !seg.delivered() {
			return seg.written
		}
	}
	return time.Time{}
}

// SetMaxBytes changes the cap, as after the volume has grown. It means what Options.MaxBytes does.
func (s *Store) SetMaxBytes(maxBytes int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.maxBytes
	s.maxBytes = maxBytes
	err := s.fitCap()
	if err != nil {
		s.maxBytes = old
	}
	return err
}
