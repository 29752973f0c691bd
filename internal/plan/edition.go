package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/cespare/xxhash/v2"
)

const (
	minBuckets = 4
	maxBuckets = 4096
	// meanBucketBytes keeps the cost of an edit, which reseals one bucket, from growing with the plan.
	meanBucketBytes = 512 << 10
	// maxSealedBytes is just under the 1 MiB that a Secret holds.
	maxSealedBytes = 1_000_000
	// The limits of a unit are low enough that large ones can share a bucket.
	maxUnitBytes           = 16 << 20
	maxCompressedUnitBytes = 400 << 10
)

// CheckSize refuses a unit that is too large to be published.
func CheckSize(unit json.RawMessage) error {
	if len(unit) > maxUnitBytes ||
		len(unit) > maxCompressedUnitBytes && len(compressor().EncodeAll(unit, nil)) > maxCompressedUnitBytes {
		return fmt.Errorf("with its credentials it is larger than %d MiB, or %d KiB compressed: split it into several objects",
			maxUnitBytes>>20, maxCompressedUnitBytes>>10)
	}
	return nil
}

// Secret is the sealed content of one of a plan's Secrets.
type Secret struct {
	Name   string
	Sealed []byte
}

type bucket struct {
	Secret
	units Units
}

// Edition is one state of a plan, as it is stored. It is immutable.
type Edition struct {
	name    Name
	key     Key
	index   []byte
	buckets []bucket
}

// Empty returns a plan of which nothing is stored yet.
func Empty(name Name, key Key) *Edition { return &Edition{name: name, key: key} }

// Key returns the key that seals the plan.
func (e *Edition) Key() Key { return e.key }

// Secrets lists what is to be stored, in the order in which to write it: the index comes last.
func (e *Edition) Secrets() []Secret {
	if e.index == nil {
		return nil
	}
	secrets := make([]Secret, 0, len(e.buckets)+1)
	for _, b := range e.buckets {
		secrets = append(secrets, b.Secret)
	}
	return append(secrets, Secret{Name: e.name.Index(), Sealed: e.index})
}

// Unit returns one unit, or nil.
func (e *Edition) Unit(name string) json.RawMessage {
	if len(e.buckets) == 0 {
		return nil
	}
	return e.buckets[bucketOf(name, len(e.buckets))].units[name]
}

// Units returns all units.
func (e *Edition) Units() Units {
	units := Units{}
	for _, b := range e.buckets {
		maps.Copy(units, b.units)
	}
	return units
}

// Next returns the edition that holds the given units. Buckets whose units are unchanged keep
// their bytes. The layout grows as needed and never shrinks.
func (e *Edition) Next(units Units) (*Edition, error) {
	total := 0
	for _, unit := range units {
		total += len(unit)
	}
	count := max(len(e.buckets), minBuckets)
	for total > count*meanBucketBytes && count < maxBuckets {
		count *= 2
	}
	for ; count <= maxBuckets; count *= 2 {
		next, err := e.layOut(units, count)
		if err != nil || next.fits() {
			return next, err
		}
	}
	return nil, fmt.Errorf("the plan does not fit in %d Secrets: spread the monitors over several agents", maxBuckets)
}

func (e *Edition) layOut(units Units, count int) (*Edition, error) {
	next := &Edition{name: e.name, key: e.key, index: e.index, buckets: make([]bucket, count)}
	for i, name := range e.name.Buckets(count) {
		next.buckets[i] = bucket{Secret: Secret{Name: name}, units: make(Units, len(units)/count)}
	}
	for name, unit := range units {
		next.buckets[bucketOf(name, count)].units[name] = unit
	}

	var err error
	sameLayout := count == len(e.buckets)
	if !sameLayout {
		if next.index, err = e.key.seal(e.name.Index(), index{Buckets: count}); err != nil {
			return nil, err
		}
	}
	for i := range next.buckets {
		b := &next.buckets[i]
		if sameLayout && e.buckets[i].holds(b.units) {
			*b = e.buckets[i]
		} else if b.Sealed, err = e.key.seal(b.Name, b.units); err != nil {
			return nil, err
		}
	}
	return next, nil
}

func (e *Edition) fits() bool {
	for _, b := range e.buckets {
		if len(b.Sealed) > maxSealedBytes {
			return false
		}
	}
	return true
}

func (b bucket) holds(units Units) bool {
	return b.Sealed != nil && maps.EqualFunc(b.units, units, func(x, y json.RawMessage) bool { return bytes.Equal(x, y) })
}

func bucketOf(unit string, count int) uint64 {
	return xxhash.Sum64String(unit) % uint64(count)
}
