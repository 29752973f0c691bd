package remote

import (
	"sync"
	"time"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

// maxRefusals bounds the targets that a client remembers. Past it the client starts afresh, and those that are
// still refused come back with their next scrape.
const maxRefusals = 4096

// refusals has, for each target, the last time that the receiver refused some of its samples.
type refusals struct {
	mu       sync.Mutex
	byTarget map[uint64]refusal
}

type refusal struct {
	at    time.Time
	cause string
}

func (rs *refusals) remember(r *request, lost wire.Counts, cause string) {
	if len(r.parts) > 1 && lost.Points() < r.total().Points() {
		cause += " (the request had other targets' samples too)"
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.byTarget == nil || len(rs.byTarget) >= maxRefusals {
		rs.byTarget = map[uint64]refusal{}
	}
	now := time.Now()
	for _, part := range r.parts {
		rs.byTarget[part.Target] = refusal{now, cause}
	}
}

func (rs *refusals) of(target uint64) refusal {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.byTarget[target]
}

// Refusal returns why one of an instance's receivers refused samples of a target since the given time, or "".
func (m *Manager) Refusal(id string, target uint64, since time.Time) string {
	m.roster.Lock()
	defer m.roster.Unlock()
	for _, d := range m.roster.Of(id) {
		if last := d.client.Load().refusals.of(target); last.at.After(since) {
			return last.cause
		}
	}
	return ""
}
