package scrape

import (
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

	mu       sync.RWMutex
	series   [formats]map[string]*entry
	metadata [formats]map[string]*entry
	marks    uint32
}

func (t *table) entriesOf(f format, isMetadata bool) *map[string]*entry {
	if isMetadata {
		return &t.metadata[f]
	}
	return &t.series[f]
}

func (t *table) find(f format, isMetadata bool, text []byte) *entry {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return (*t.entriesOf(f, isMetadata))[string(text)]
}

// add returns the entry to use, which is not e if another scrape was quicker.
func (t *table) add(e *entry) *entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.insert(e)
}

func (t *table) insert(e *entry) *entry {
	entries := t.entriesOf(e.format, e.isMetadata())
	if known := (*entries)[e.text()]; known != nil {
		return known
	}
	if *entries == nil {
		*entries = map[string]*entry{}
	}
	(*entries)[e.text()] = e
	return e
}

func (t *table) evictIfUnused(e *entry) {
	if entries := *t.entriesOf(e.format, e.isMetadata()); e.users == 0 && entries[e.text()] == e {
		delete(entries, e.text())
	}
}

// swap moves a target from one list of entries to another, and returns how many series are new to it.
func (t *table) swap(old, current []*entry) (added int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.marks++
	for _, e := range old {
		e.mark = t.marks
	}
	for _, e := range current {
		if e.users++; e.users == 1 {
			t.insert(e) // Its last user may have let it go during this scrape.
		}
		if e.mark != t.marks && e.kind == kindSeries {
			added++
		}
		e.mark = t.marks
	}
	for _, e := range old {
		if e.users--; e.users == 0 {
			t.evictIfUnused(e)
		}
	}
	return added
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
	for _, entries := range t.metadata {
		for _, e := range entries {
			visit(e)
		}
	}
}

func (t *table) size() (entries int) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, series := range t.series {
		entries += len(series)
	}
	return entries
}
