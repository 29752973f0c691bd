package scrape

import (
	"hash/maphash"
	"slices"

	"github.com/prometheus/prometheus/model/labels"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

// What the parts of the cache take in memory, roughly and with their places in maps.
const entryBytes, listBytes, pieceBytes, pointerBytes = 80, 48, 64, 8

var listSeed = maphash.MakeSeed()

// workspace holds the buffers for making entries.
type workspace struct {
	builder *labels.Builder
	data    []byte
	// pieces are those of the entry that is being made.
	pieces []piece
	made   madeInScrape
}

// madeInScrape is what entries can share. Sharing within one scrape is enough, and needs no eviction.
type madeInScrape struct {
	pieces map[string]piece
	lists  map[uint64]*[]piece
	// bytes is about how much the scrape has added to the cache.
	bytes int
}

// addTemplate encodes a label set, leaving a gap for each label that is in shape.
func (w *workspace) addTemplate(set labels.Labels, shape []labels.Label) {
	from, to, next := 0, 0, 0
	w.data = w.data[:0]
	endPiece := func() {
		if len(w.data) > 0 || from < to {
			w.addPiece(append(w.data, byte(from), byte(to)))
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

func (w *workspace) addPiece(data []byte) {
	if w.made.pieces == nil {
		w.made.pieces, w.made.lists = map[string]piece{}, map[uint64]*[]piece{}
	}
	shared := w.made.pieces[string(data)]
	if shared == nil {
		shared = new(string(data))
		w.made.pieces[*shared] = shared
		w.made.bytes += pieceBytes + len(data)
	}
	w.pieces = append(w.pieces, shared)
}

// finishEntry makes an entry of the pieces that have been added.
func (w *workspace) finishEntry(k kind) *entry {
	rest := w.pieces[1:]
	var hash maphash.Hash
	hash.SetSeed(listSeed)
	for _, p := range rest {
		maphash.WriteComparable(&hash, p)
	}
	key := hash.Sum64()
	shared := w.made.lists[key]
	if shared == nil || !slices.Equal(*shared, rest) {
		shared = new(slices.Clone(rest))
		w.made.lists[key] = shared
		w.made.bytes += listBytes + pointerBytes*len(rest)
	}
	e := &entry{kind: k, first: w.pieces[0], rest: shared}
	clear(w.pieces)
	w.pieces = w.pieces[:0]
	return e
}
