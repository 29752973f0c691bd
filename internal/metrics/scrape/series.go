package scrape

import (
	"math"
	"math/bits"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/prometheus/prometheus/model/exemplar"
	"github.com/prometheus/prometheus/model/labels"
)

// maxAhead is how far in the future an exposed timestamp may be.
const maxAhead = 10 * time.Minute

// unsent replaces the timestamp of a row that goes to no output.
const unsent = math.MaxInt64

// history is what a target has sent: enough to tell what has gone stale and what is out of order.
type history struct {
	// entries are the rows of the last scrape, failed or not, and reports the series that followed them.
	entries, reports []*entry
	slots            *slots
	time             int64
	// states is nil in the usual case, when the series all differ and all had the scrape's time.
	states    []seriesState
	exemplars map[*entry]sentExemplar
	// dormant, while scrapes yield nothing, is the last that had series with their own timestamps.
	dormant *history
}

// seriesState belongs to a row. Rows with the same labels use the state of the first, their owner.
type seriesState struct {
	newest int64
	owner  int32
	// live series get a stale marker when they go. wasLive is that of the scrape before.
	live, wasLive bool
}

type sentExemplar struct {
	labels    uint64
	value     float64
	timestamp int64
}

// rejections count the samples that a receiver would refuse.
type rejections struct {
	duplicate, outOfOrder, outOfBounds int
}

func (h *history) len() int { return len(h.entries) + len(h.reports) }

func (h *history) at(i int) (*entry, seriesState) {
	var e *entry
	if i < len(h.entries) {
		e = h.entries[i]
	} else {
		e = h.reports[i-len(h.entries)]
	}
	if h.states == nil {
		return e, seriesState{newest: h.time, owner: int32(i), live: true}
	}
	return e, h.states[i]
}

// identity hashes a series' real labels, which is the same whichever line or rule gave them.
func (r *reading) identity(e *entry, s *slots) uint64 {
	r.data = e.template(0).render(r.data[:0], s)
	return xxhash.Sum64(r.data)
}

// ownerIndex finds a row by identity. Unlike a map's, its cost does not follow its largest earlier use.
type ownerIndex []ownerCell

type ownerCell struct {
	id    uint64
	owner int32
	used  bool
}

func (x *ownerIndex) reset(rows int) {
	size := 1 << bits.Len(uint(rows+rows/2))
	*x = slices.Grow((*x)[:0], size)[:size]
	clear(*x)
}

// cell returns the cell that has the identity, or the unused one where it belongs.
func (x ownerIndex) cell(id uint64) *ownerCell {
	for i := id; ; i++ {
		if cell := &x[i&uint64(len(x)-1)]; !cell.used || cell.id == id {
			return cell
		}
	}
}

// advance compares the reading's rows with the history, which it turns into current. It marks the
// rows that must not be sent, and lists the entries that have gone stale.
func (h *history) advance(r *reading, current history, sameRows bool) (rejected rejections) {
	old := *h
	current.exemplars = old.exemplars
	if len(current.entries) == 0 {
		current.dormant = old.endedAt(current.time)
	}
	*h = current
	if sameRows && old.states == nil && !r.hasTimestamp {
		return rejected
	}
	if sameRows && old.states != nil {
		h.states = old.states
		for i := range h.states {
			h.states[i].wasLive, h.states[i].live = h.states[i].live, false
		}
	} else {
		h.inherit(r, &old)
	}
	return h.admit(r)
}

// endedAt returns what must be remembered of the series once they have all been marked as stale.
func (h *history) endedAt(now int64) *history {
	if len(h.entries) == 0 || h.states == nil {
		return h.dormant
	}
	ended := &history{entries: h.entries, states: slices.Clone(h.states)}
	for i := range ended.states {
		if state := &ended.states[i]; state.live {
			state.newest, state.live = max(state.newest, now), false
		}
	}
	return ended
}

// inherit finds each row's owner and its earlier state. Live series without a row are stale.
func (h *history) inherit(r *reading, old *history) {
	h.states = make([]seriesState, len(r.rows))
	r.owners.reset(len(r.rows))
	for i, row := range r.rows {
		h.states[i] = seriesState{newest: noTimestamp, owner: int32(i)}
		if row.entry.kind != kindSeries {
			continue
		}
		id := r.identity(row.entry, h.slots)
		if cell := r.owners.cell(id); cell.used {
			h.states[i].owner = cell.owner
		} else {
			*cell = ownerCell{id, int32(i), true}
		}
	}
	if old.dormant != nil {
		h.takeStates(r, old.dormant)
	}
	h.takeStates(r, old)
}

func (h *history) takeStates(r *reading, old *history) {
	for i := range old.len() {
		e, state := old.at(i)
		if e.kind != kindSeries || int(state.owner) != i {
			continue
		}
		if cell := r.owners.cell(r.identity(e, h.slots)); cell.used {
			h.states[cell.owner].newest, h.states[cell.owner].wasLive = state.newest, state.live
		} else if state.live && state.newest < h.time {
			r.stale = append(r.stale, e)
		}
	}
}

// admit passes each sample that is newer than the last of its series.
func (h *history) admit(r *reading) (rejected rejections) {
	usual := !r.hasTimestamp
	for i := range r.rows {
		if row := &r.rows[i]; row.entry.kind == kindSeries {
			state := &h.states[h.states[i].owner]
			if !state.admit(row.timestamp, h.time, r.settings.config.TrackTimestampsStaleness, &rejected) {
				row.timestamp, usual = unsent, false
			}
		}
	}
	for i := range h.states {
		// A series that is still there, but now with its own timestamps, ends as one that has gone does.
		if state := &h.states[i]; state.wasLive && !state.live && state.newest < h.time {
			r.rows = append(r.rows, row{r.rows[i].entry, staleMarker, noTimestamp})
			state.newest = h.time
		}
	}
	if usual {
		h.states = nil
	}
	return rejected
}

func (s *seriesState) admit(timestamp, now int64, trackExposed bool, rejected *rejections) bool {
	exposed := timestamp != noTimestamp
	if !exposed {
		timestamp = now
	}
	if timestamp > now+maxAhead.Milliseconds() {
		rejected.outOfBounds++
		return false
	}
	s.live = s.live || ((!exposed || trackExposed) && timestamp >= s.newest)
	switch {
	case timestamp > s.newest:
		s.newest = timestamp
		return true
	case timestamp < s.newest:
		rejected.outOfOrder++
	case !exposed:
		// An exposed timestamp that has not moved is no fault: cAdvisor's move only now and then.
		rejected.duplicate++
	}
	return false
}

// keepNewExemplars removes the exemplars that have been sent before, or that a receiver would refuse.
func (h *history) keepNewExemplars(r *reading) {
	before := h.exemplars
	h.exemplars = nil
	for i := range r.extras {
		more := &r.extras[i]
		if len(more.exemplars) == 0 {
			continue
		}
		row := r.rows[more.row]
		last, sent := before[row.entry]
		if row.timestamp != unsent {
			slices.SortFunc(more.exemplars, exemplar.Compare)
			more.exemplars = slices.DeleteFunc(more.exemplars, func(e exemplar.Exemplar) bool {
				this := sentExemplar{e.Labels.Hash(), e.Value, e.Ts}
				seen := sent && (this == last || (e.HasTs && e.Ts <= last.timestamp))
				if seen || !validExemplar(e.Labels) {
					return true
				}
				last, sent = this, true
				return false
			})
		}
		if sent {
			if h.exemplars == nil {
				h.exemplars = make(map[*entry]sentExemplar, len(before))
			}
			h.exemplars[row.entry] = last
		}
	}
}

func validExemplar(set labels.Labels) bool {
	length := 0
	set.Range(func(l labels.Label) { length += utf8.RuneCountInString(l.Name) + utf8.RuneCountInString(l.Value) })
	_, repeated := set.HasDuplicateLabelNames()
	return !repeated && length <= exemplar.ExemplarMaxLabelSetLength
}
