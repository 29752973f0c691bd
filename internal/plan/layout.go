package plan

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

const (
	minBuckets = 4
	// meanLoad keeps the cost of an edit, which reseals one bucket, from growing with the plan.
	meanLoad = 512 << 10
	// maxLoad lets the emptiest bucket take any unit, and stays under the 1 MiB that a Secret holds.
	maxLoad = meanLoad + maxCompressedUnitBytes + 1<<10
)

// bucket is one Secret's share of the units. Sealed is nil while it is being changed.
type bucket struct {
	Secret
	units Units
	load  int
}

// loadOf bounds what a unit adds to a sealed bucket, given that it passed CheckSize.
func loadOf(name string, unit json.RawMessage) int {
	if unit == nil {
		return 0
	}
	return len(name) + min(len(unit), maxCompressedUnitBytes)
}

func (u Units) load() (total int) {
	for name, unit := range u {
		total += loadOf(name, unit)
	}
	return total
}

// set leaves the units of the earlier edition as they are. A nil unit is removed.
func (b *bucket) set(name string, unit json.RawMessage) {
	if b.Sealed != nil || b.units == nil {
		own := make(Units, len(b.units)+1)
		maps.Copy(own, b.units)
		b.units, b.Sealed = own, nil
	}
	b.load += loadOf(name, unit) - loadOf(name, b.units[name])
	if b.units[name] = unit; unit == nil {
		delete(b.units, name)
	}
}

// replace changes units where they are, and returns the new ones. A unit never moves within a
// layout, as a collector might see it leave one bucket before it enters the other.
func (e *Edition) replace(changes Units) (added Units) {
	added = Units{}
	for name, unit := range changes {
		found := false
		for i := range e.buckets {
			if old, ok := e.buckets[i].units[name]; ok {
				if found = true; !bytes.Equal(old, unit) {
					e.buckets[i].set(name, unit)
				}
			}
		}
		if !found && unit != nil {
			added[name] = unit
		}
	}
	return added
}

func (e *Edition) hasRoomFor(added Units) bool {
	total := added.load()
	for _, b := range e.buckets {
		if b.load > maxLoad {
			return false
		}
		total += b.load
	}
	return len(e.buckets) > 0 && total <= len(e.buckets)*meanLoad
}

// place puts each unit in the bucket that its name hashes to, or else in the next one with room.
// So no choice of names can fill a bucket.
func (e *Edition) place(units Units) {
	count := uint64(len(e.buckets))
	for _, name := range slices.Sorted(maps.Keys(units)) {
		i := xxhash.Sum64String(name) % count
		for e.buckets[i].load > meanLoad {
			i = (i + 1) % count
		}
		e.buckets[i].set(name, units[name])
	}
}

// layOut starts a new layout. It is always larger than the last, so that no name is used twice.
func (e *Edition) layOut(units Units) {
	count, total := max(len(e.buckets), minBuckets), units.load()
	for total > count*meanLoad {
		count *= 2
	}
	count = max(count, len(e.buckets)+1)

	e.index, e.buckets = e.key.seal(e.name.Index(), must(json.Marshal(index{Buckets: count}))), nil
	for _, name := range e.name.Buckets(count) {
		e.buckets = append(e.buckets, bucket{Secret: Secret{Name: name}})
	}
	e.place(units)
}

// encode writes what json.Marshal would, without parsing each unit again, which took most of an edit.
func (u Units) encode() []byte {
	encoded := append(make([]byte, 0, u.load()+4*len(u)+2), '{')
	for i, name := range slices.Sorted(maps.Keys(u)) {
		if i > 0 {
			encoded = append(encoded, ',')
		}
		encoded = append(append(append(encoded, must(json.Marshal(name))...), ':'), u[name]...)
	}
	return append(encoded, '}')
}
