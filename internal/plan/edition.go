package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// The limits of a unit are low enough that large ones can share a bucket.
const (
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

// Revision names the edition, to the operator and to a collector alike. It says nothing of the content.
func (e *Edition) Revision() string {
	digest := xxhash.New()
	for _, b := range e.buckets {
		_, _ = digest.Write(b.Sealed[:min(len(b.Sealed), headerBytes)]) // Never fails.
	}
	return fmt.Sprintf("%016x", digest.Sum64())
}

// Unit returns one unit, or nil.
func (e *Edition) Unit(name string) json.RawMessage {
	for _, b := range e.buckets {
		if unit, ok := b.units[name]; ok {
			return unit
		}
	}
	return nil
}

// Units returns all units.
func (e *Edition) Units() Units {
	count := 0
	for _, b := range e.buckets {
		count += len(b.units)
	}
	units := make(Units, count)
	for _, b := range e.buckets {
		maps.Copy(units, b.units)
	}
	return units
}

// Next returns the edition that holds just the given units.
func (e *Edition) Next(units Units) *Edition {
	changes := Units{}
	maps.Copy(changes, units)
	for _, b := range e.buckets {
		for name, unit := range b.units {
			if bytes.Equal(unit, units[name]) {
				delete(changes, name)
			}
		}
	}
	// Apart from the loop above, as an interrupted operator may have left a unit in two buckets.
	for _, b := range e.buckets {
		for name, unit := range b.units {
			if !bytes.Equal(unit, units[name]) {
				changes[name] = units[name]
			}
		}
	}
	return e.With(changes)
}

// With returns the edition in which the given units are set, or removed where they are nil. Its
// cost follows the buckets that change: the others keep their bytes.
func (e *Edition) With(changes Units) *Edition {
	next := &Edition{name: e.name, key: e.key, index: e.index, buckets: slices.Clone(e.buckets)}
	if added := next.replace(changes); !next.hasRoomFor(added) {
		all := next.Units()
		maps.Copy(all, added)
		next.layOut(all)
	} else {
		next.place(added)
	}
	for i := range next.buckets {
		if b := &next.buckets[i]; b.Sealed == nil {
			b.Sealed = e.key.seal(b.Name, b.units.encode())
		}
	}
	return next
}
