package scrape

import (
	"hash/maphash"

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
	// pieces, for a series, are the template of its labels and then, after a nil, what each set of write
	// rules makes of it. For metadata they are the family's name and the value.
	pieces  template
	textLen uint32
	kind    kind

	// The table's lock guards these.
	users int32
	mark  uint32
}

func (e *entry) isMetadata() bool { return e.kind >= kindHelp }

func (e *entry) metadata() (family, value string) { return *e.pieces[0], *e.pieces[1] }

// unchanged is the whole template of a route whose rules leave a series alone.
var unchanged = new(string)

// template returns the labels after the given set of write rules, 0 being none. It is nil if they
// drop the series.
func (e *entry) template(route int) template {
	found := e.pieces
	for ; route > 0; found = found[1:] {
		if found[0] == nil {
			route--
		}
	}
	switch {
	case len(found) == 0 || found[0] == nil:
		return nil
	case found[0] == unchanged:
		return e.pieces
	}
	return found
}

// template is a series' encoded labels with gaps for those of the target and the external ones. It
// ends early at a nil. Each piece is one encoded label or none, and then two bytes for the range of slots
// that follows. Series share pieces, as a pod's long labels are on all of its series.
type template []*string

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
	for _, piece := range t {
		if piece == nil {
			break
		}
		p := *piece
		end := len(p) - 2
		b = append(b, p[:end]...)
		if from, to := p[end], p[end+1]; from < to {
			b = append(b, s.encoded[s.offsets[from]:s.offsets[to]]...)
		}
	}
	return b
}

// What an entry and a piece take in memory, roughly and with their places in maps.
const entryBytes, pointerBytes, pieceBytes = 100, 8, 64

// workspace holds the buffers for making entries.
type workspace struct {
	builder *labels.Builder
	data    []byte
	pieces  template
	// made are the pieces of this scrape. Sharing them within it is enough, and needs no eviction.
	made map[string]*string
	// grown is about how many bytes this scrape has added to the cache.
	grown int
}

// addTemplate encodes a label set, leaving a gap for each label that is in shape.
func (w *workspace) addTemplate(set labels.Labels, shape []labels.Label) {
	from, to, next := 0, 0, 0
	w.data = w.data[:0]
	endPiece := func() {
		if len(w.data) > 0 || from < to {
			w.pieces = append(w.pieces, w.share(append(w.data, byte(from), byte(to))))
		}
		w.data, from, to = w.data[:0], 0, 0
	}
	set.Range(func(l labels.Label) {
		for next < len(shape) && shape[next].Name < l.Name {
			next++
		}
		switch isSlot := next < min(len(shape), maxSlots) && shape[next] == l; {
		case !isSlot:
			endPiece()
			w.data = wire.AppendLabel(w.data, l.Name, l.Value)
		case from == to:
			from, to = next, next+1
		case next == to:
			to++
		default:
			endPiece()
			from, to = next, next+1
		}
	})
	endPiece()
}

func (w *workspace) share(piece []byte) *string {
	shared := w.made[string(piece)]
	if shared == nil {
		if w.made == nil {
			w.made = map[string]*string{}
		}
		shared = new(string(piece))
		w.made[*shared] = shared
		w.grown += pieceBytes + len(piece)
	}
	return shared
}
