package plan

import (
	"bytes"
	"errors"
	"fmt"
)

// ErrAbsent marks a Secret of the plan that is not there, or not there yet.
var ErrAbsent = errors.New("it is absent")

// Load reads the plan's Secrets through read, which returns nil for an absent one. Buckets that
// are the same in e are not opened again.
//
// With an error it still returns what could be read, and for the rest what e held: an absent or
// damaged bucket is never taken for a deletion. Whole tells whether that adds up to a plan.
func (e *Edition) Load(read func(secret string) []byte) (*Edition, error) {
	var errs []error
	next := &Edition{name: e.name, key: e.key, index: read(e.name.Index())}
	var layout index
	if err := e.open(e.name.Index(), next.index, &layout); err != nil {
		errs = append(errs, err)
		next.index, layout.Buckets = e.index, len(e.buckets)
	}
	for i, name := range e.name.Buckets(max(layout.Buckets, 0)) {
		b := bucket{Secret: Secret{Name: name}}
		if layout.Buckets == len(e.buckets) {
			b = e.buckets[i]
		}
		if sealed := read(name); sealed == nil || !bytes.Equal(sealed, b.Sealed) {
			var units Units
			if err := e.open(name, sealed, &units); err != nil {
				errs = append(errs, err)
			} else {
				b.Sealed, b.units, b.load = sealed, units, units.load()
			}
		}
		next.buckets = append(next.buckets, b)
	}
	return next, errors.Join(errs...)
}

// Whole reports whether the index and every bucket that it names are known.
func (e *Edition) Whole() bool {
	for _, b := range e.buckets {
		if b.Sealed == nil {
			return false
		}
	}
	return len(e.buckets) > 0
}

func (e *Edition) open(secret string, sealed []byte, content any) error {
	err := ErrAbsent
	if sealed != nil {
		err = e.key.open(secret, sealed, content)
	}
	if err != nil {
		return fmt.Errorf("plan Secret %s: %w", secret, err)
	}
	return nil
}
