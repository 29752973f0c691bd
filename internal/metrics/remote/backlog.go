package remote

import "time"

// Backlog describes what one queue has yet to deliver.
type Backlog struct {
	// Since is when its oldest samples were queued.
	Since time.Time
	// Failing is set if the last attempt to send them failed.
	Failing bool
	// Untrusted is set if a tenant chose the destination.
	Untrusted bool
}

// Backlogs describes each queue that is not empty, of every destination that still sends.
func (m *Manager) Backlogs() (list []Backlog) {
	m.roster.Lock()
	defer m.roster.Unlock()
	for d := range m.roster.All() {
		for _, s := range d.allStreams() {
			if since := s.queue.WaitingSince(); !since.IsZero() {
				list = append(list, Backlog{Since: since, Failing: s.failure() != nil, Untrusted: s.client().untrusted})
			}
		}
	}
	return list
}
