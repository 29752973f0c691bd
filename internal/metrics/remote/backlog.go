package remote

import (
	"net/http"
	"time"

	"gleaner.dev/gleaner/internal/delivery"
)

// Backlog describes what one queue has yet to deliver.
type Backlog struct {
	// Since is when its oldest samples were queued.
	Since time.Time
	// Failing is set if the last attempt to send them failed.
	Failing bool
	// Untrusted is set if a tenant chose the destination.
	Untrusted bool
	// Refused is set if the store turns away the tenant that the samples are routed to, as for its rate.
	Refused bool
}

// Backlogs describes each queue that is not empty, of every destination that still sends.
func (m *Manager) Backlogs() (list []Backlog) {
	m.roster.Lock()
	defer m.roster.Unlock()
	for d := range m.roster.All() {
		for _, s := range d.allStreams() {
			if since := s.queue.WaitingSince(); !since.IsZero() {
				failure := s.failure()
				answer := delivery.StatusOf(failure)
				list = append(list, Backlog{
					Since: since, Failing: failure != nil, Untrusted: s.client().untrusted,
					Refused: s.routed && answer != nil && answer.Code < http.StatusInternalServerError,
				})
			}
		}
	}
	return list
}
