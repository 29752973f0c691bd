package scrape

import (
	"maps"
	"sync"

	"github.com/prometheus/prometheus/model/labels"
)

// table is the series cache of all targets that have the same rules and shape.
type table struct {
	key     string
	rules   *sampleRules
	routing *routing
	// target is the shape: the targets' labels, with anyValue for each value that no rule reads.
	target labels.Labels
	// shape is target with the external labels.
	shape   []labels.Label
	reports [reportCount]*entry
	// users is guarded by the group's lock.
	users int

	mu               sync.RWMutex
	series, metadata map[uint64]*entry
	// most is the largest that series has been since it was made.
	most int
}

func (t *table) entriesOf(isMetadata bool) map[uint64]*entry {
	if isMetadata {
		return t.metadata
	}
	return t.series
}

func (t *table) find(isMetadata bool, key uint64) *entry {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.entriesOf(isMetadata)[key]
}

// add returns the entry to use, which is not e if another scrape was quicker.
func (t *table) add(e *entry) *entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.insert(e)
}

func (t *table) insert(e *entry) *entry {
	entries := t.entriesOf(e.isMetadata())
	if known := entries[e.key]; known != nil {
		return known
	}
	entries[e.key] = e
	return e
}

func (t *table) evictIfUnused(e *entry) {
	if entries := t.entriesOf(e.isMetadata()); e.users == 0 && entries[e.key] == e {
		delete(entries, e.key)
	}
}

// swap moves a target from one list of entries to another, and returns how many series are new to it.
func (t *table) swap(old, current []*entry) (added int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range old {
		e.marked = true
	}
	for _, e := range current {
		if e.users++; e.users == 1 {
			t.insert(e) // Its last user may have let it go during this scrape.
		}
		if !e.marked && e.kind == kindSeries {
			added++
		}
		e.marked = true
	}
	for _, e := range current {
		e.marked = false
	}
	t.most = max(t.most, len(t.series))
	for _, e := range old {
		e.marked = false
		if e.users--; e.users == 0 {
			t.evictIfUnused(e)
		}
	}
	t.shrink()
	return added
}

// shrink gives back the room of series that have gone, say to another shard. A map never does so itself.
func (t *table) shrink() {
	if len(t.series) < t.most/2 {
		kept := make(map[uint64]*entry, len(t.series))
		maps.Copy(kept, t.series)
		t.series, t.most = kept, len(kept)
	}
}

// sweep evicts the entries that only a failed scrape has seen.
func (t *table) sweep(rows []row) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range rows {
		if r.entry.users == 0 {
			t.evictIfUnused(r.entry)
		}
	}
}

func (t *table) eachMetadata(visit func(*entry)) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, e := range t.metadata {
		visit(e)
	}
}

func (t *table) size() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.series)
}
