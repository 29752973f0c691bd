package scrape

import (
	"hash/maphash"
	"slices"

	"github.com/prometheus/prometheus/model/labels"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

// format is an exposition format. Each has its own entries, as a text may be valid in only one.
type format uint8

const (
	formatText format = iota
	formatOpenMetrics
	formatProtobuf
	formats
)

type kind uint8

const (
	kindSeries  kind = iota
	kindDropped      // A series that metric relabelling drops.
	kindHelp
	kindType
	kindUnit
)

// lineClass is what, besides its format, decides the meaning of a line's text.
type lineClass uint8

const (
	classMetadata lineClass = iota
	classSeries
	// Series have these classes only if their bounds are normalised, which depends on the last TYPE.
	classHistogram
	classSummary
	classes
)

// seeds are random, so that no target can choose two texts with one key.
var seeds = func() (all [formats][classes]maphash.Seed) {
	for f := range all {
		for c := range all[f] {
			all[f][c] = maphash.MakeSeed()
		}
	}
	return all
}()

// entry is what a line of an exposition means. Targets share it, and its meaning never changes.
type entry struct {
	// key hashes the line's text up to its value. Keeping the text would triple the cache.
	key uint64
	// The pieces of a series are the template of its labels and then, after a nil, what each set of write
	// rules makes of it. Those of metadata are the family's name and the value. The first, usually the
	// metric's name, stands apart so that series with the same other labels share the rest.
	first piece
	rest  *[]piece
	// textLen may overflow, which only keeps a very long line off the hot path.
	textLen uint16
	kind    kind

	// The table's lock guards these.
	marked bool
	users  int32
}

func (e *entry) isMetadata() bool { return e.kind >= kindHelp }

func (e *entry) metadata() (family, value string) { return *e.first, *(*e.rest)[0] }

// piece is one encoded label or none, and then two bytes for the range of slots that follows. Series
// share pieces, as a pod's long labels are on all of its series.
type piece = *string

// unchanged is the only piece of a route whose rules leave a series alone.
var unchanged = new(string)

// template is a series' encoded labels with gaps for those of the target and the external ones.
type template struct {
	first piece
	// rest ends early at a nil.
	rest []piece
}

// template returns the labels after the given set of write rules, 0 being none. It has no first
// piece if they drop the series.
func (e *entry) template(route int) template {
	if route == 0 {
		return template{e.first, *e.rest}
	}
	found := *e.rest
	for range route {
		found = found[slices.Index(found, nil)+1:]
	}
	switch {
	case len(found) == 0:
		return template{}
	case found[0] == unchanged:
		return template{e.first, *e.rest}
	}
	return template{found[0], found[1:]}
}

// name returns a series' metric name, without copying it.
func (e *entry) name() string {
	for p, next := e.first, 0; p != nil; p, next = (*e.rest)[next], next+1 {
		if name, found := wire.MetricName((*p)[:len(*p)-2]); found {
			return name
		}
		if next == len(*e.rest) {
			break
		}
	}
	return ""
}

const maxSlots = 255

// slots are a target's own and external labels, encoded in order of name.
type slots struct {
	encoded []byte
	// offsets has the start of each label in encoded, and then the end.
	offsets []uint32
}

func newSlots(set []labels.Label) slots {
	s := slots{offsets: make([]uint32, 1, len(set)+1)}
	for _, l := range set {
		s.encoded = wire.AppendLabel(s.encoded, l.Name, l.Value)
		s.offsets = append(s.offsets, uint32(len(s.encoded)))
	}
	return s
}

func (t template) render(b []byte, s *slots) []byte {
	for p, next := t.first, 0; p != nil; p, next = t.rest[next], next+1 {
		encoded := *p
		end := len(encoded) - 2
		b = append(b, encoded[:end]...)
		if from, to := encoded[end], encoded[end+1]; from < to {
			b = append(b, s.encoded[s.offsets[from]:s.offsets[to]]...)
		}
		if next == len(t.rest) {
			break
		}
	}
	return b
}
