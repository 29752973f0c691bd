package scrape

import (
	"encoding/binary"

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

// entry is what a line of an exposition means. Targets share it, and its data never changes.
type entry struct {
	// data is the line's text up to its value, and then two or more parts. For a series they are the
	// template of its labels and, for each set of write rules, what those make of it. For metadata
	// they are the family's name and the value.
	data             string
	textEnd, baseEnd uint32
	kind             kind
	format           format

	// The table's lock guards these.
	users int32
	mark  uint32
}

func (e *entry) text() string { return e.data[:e.textEnd] }

func (e *entry) isMetadata() bool { return e.kind >= kindHelp }

func newMetadataEntry(f format, k kind, text, family, value []byte) *entry {
	return &entry{
		data:    string(text) + string(family) + string(value),
		textEnd: uint32(len(text)), baseEnd: uint32(len(text) + len(family)),
		kind: k, format: f,
	}
}

func (e *entry) metadata() (family, value string) {
	return e.data[e.textEnd:e.baseEnd], e.data[e.baseEnd:]
}

// What a set of write rules does to a series. A larger number is the length of a template, plus
// routeChanged.
const (
	routeDropped = iota
	routeUnchanged
	routeChanged
)

// template returns the labels after the given set of write rules, 0 being none. It is empty if
// they drop the series.
func (e *entry) template(route int) template {
	found := e.data[e.textEnd:e.baseEnd]
	for base, rest := found, e.data[e.baseEnd:]; route > 0; route-- {
		outcome := uint24(rest)
		rest = rest[3:]
		switch outcome {
		case routeDropped:
			found = ""
		case routeUnchanged:
			found = base
		default:
			found, rest = rest[:outcome-routeChanged], rest[outcome-routeChanged:]
		}
	}
	return template(found)
}

func uint24(s string) int {
	_ = s[2]
	return int(s[0]) | int(s[1])<<8 | int(s[2])<<16
}

func putUint24(b []byte, n int) {
	binary.LittleEndian.PutUint16(b, uint16(n))
	b[2] = byte(n >> 16)
}

// template is a series' encoded labels with gaps for those of the target and the external ones.
// It is a run of steps: the length of some encoded labels in three bytes, those labels, and two
// bytes for the range of slots that follows them.
type template string

const (
	maxSlots = 255
	// maxTemplateBytes keeps lengths within three bytes.
	maxTemplateBytes = 8 << 20
)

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
	for len(t) > 0 {
		end := 3 + uint24(string(t))
		b = append(b, t[3:end]...)
		b = append(b, s.encoded[s.offsets[t[end]]:s.offsets[t[end+1]]]...)
		t = t[end+2:]
	}
	return b
}

// appendTemplate encodes a label set, leaving a gap for each label that is in shape.
func appendTemplate(b []byte, set labels.Labels, shape []labels.Label) []byte {
	step, from, to, next := len(b), 0, 0, 0
	b = append(b, 0, 0, 0)
	endStep := func() {
		putUint24(b[step:], len(b)-step-3)
		b = append(b, byte(from), byte(to))
	}
	set.Range(func(l labels.Label) {
		for next < len(shape) && shape[next].Name < l.Name {
			next++
		}
		isSlot := next < min(len(shape), maxSlots) && shape[next] == l
		if to > from && (!isSlot || next != to) {
			endStep()
			step, from, to = len(b), 0, 0
			b = append(b, 0, 0, 0)
		}
		switch {
		case !isSlot:
			b = wire.AppendLabel(b, l.Name, l.Value)
		case to > from:
			to++
		default:
			from, to = next, next+1
		}
	})
	endStep()
	return b
}
