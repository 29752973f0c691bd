package push

import (
	"time"

	"github.com/cespare/xxhash/v2"

	"gleaner.dev/gleaner/internal/delivery"
)

// A store may take some lines only slowly, or after its limits have been raised or other streams have
// ended. They wait in a side lane of their tenant, so that they are neither lost nor in the way.
const (
	sideSuffix = "side"
	// maxSetAside bounds memory. A stream beyond it is found again each time.
	maxSetAside = 10_000
)

// sidetrack moves one stream's part of a request to the side lane.
func (l *lane) sidetrack(r request, p part, v verdict, status *delivery.StatusError) {
	l.destination.warn("The store's limits hold back some lines, which wait apart from the others", l.explain(status))
	if v == streamLimit && len(l.setAside) < maxSetAside {
		l.destination.manager.filling.Lock()
		l.setAside[xxhash.Sum64String(p.labels)] = struct{}{}
		l.destination.manager.filling.Unlock()
	}
	l.moveAside(r.tenant, p)
}

// sideOf returns the side lane if the stream's lines go there. It needs the filling lock.
func (l *lane) sideOf(labels string) *lane {
	if len(l.setAside) > 0 {
		if _, follows := l.setAside[xxhash.Sum64String(labels)]; follows {
			return l.destination.lanes[l.key+sideSuffix]
		}
	}
	return nil
}

func (l *lane) moveAside(tenant string, parts ...part) {
	m := l.destination.manager
	data, lines := encodeParts(parts)
	m.filling.Lock()
	side := l.destination.lane(l.key + sideSuffix)
	side.used = true
	side.named.Store(&tenant)
	side.enqueue(time.Time{}, tenant, data, lines)
	// Ever new streams cannot be paused, and must not push other queues' lines out.
	if side.queue.Usage().Room == 0 && side.full() {
		side.queue.DropOldest()
	}
	m.filling.Unlock()
	// The cursor must not pass these lines before their copy is safe.
	if err := m.store.Sync(); err != nil {
		l.destination.warn("Cannot sync the queues", err)
	}
}

// withoutSetAside lets the later lines of a stream follow those in the side lane, until that is empty.
func (l *lane) withoutSetAside(r request) request {
	if len(l.setAside) == 0 {
		return r
	}
	m := l.destination.manager
	m.filling.Lock()
	side := l.destination.lanes[l.key+sideSuffix]
	if side == nil || side.queue.Pending() == 0 {
		clear(l.setAside)
	}
	m.filling.Unlock()
	if len(l.setAside) == 0 {
		return r
	}
	parts, _ := r.open() // What cannot be read stays as it is.
	var kept, aside []part
	for _, p := range parts {
		if _, follows := l.setAside[xxhash.Sum64String(p.labels)]; follows {
			aside = append(aside, p)
		} else {
			kept = append(kept, p)
		}
	}
	if len(aside) == 0 {
		return r
	}
	l.moveAside(r.tenant, aside...)
	return r.piece(kept...)
}
