package push

import (
	"sync"
	"time"
)

// maxBlockBytes keeps what is being compressed in the processor's cache.
const maxBlockBytes = 256 << 10

var drafts = sync.Pool{New: func() any { return new(draft) }}

// draft is a block that is being filled. Entries arrive interleaved, and leave grouped by stream so
// that a store parses each set of labels once.
type draft struct {
	serial  uint64
	opened  time.Time
	entries []byte
	spans   []span
	groups  []group
	// size is close to that of the encoded block.
	size, lines int
}

// span is some of a group's entries. A next of zero ends the group.
type span struct{ start, end, next int }

type group struct {
	labels            string
	first, last, size int
}

func (d *draft) add(r *route, entries []byte, lines int) {
	at := len(d.spans)
	d.spans = append(d.spans, span{start: len(d.entries), end: len(d.entries) + len(entries)})
	d.entries = append(d.entries, entries...)
	if r.block != d.serial {
		r.block, r.group = d.serial, len(d.groups)
		d.groups = append(d.groups, group{labels: r.labels, first: at})
		d.size += len(r.labels)
	} else {
		d.spans[d.groups[r.group].last].next = at
	}
	g := &d.groups[r.group]
	g.last, g.size = at, g.size+len(entries)
	d.size, d.lines = d.size+len(entries), d.lines+lines
}

func (d *draft) encode(b []byte) []byte {
	for _, g := range d.groups {
		b = appendStreamStart(b, g.labels, g.size)
		for s := d.spans[g.first]; ; s = d.spans[s.next] {
			if b = append(b, d.entries[s.start:s.end]...); s.next == 0 {
				break
			}
		}
	}
	return b
}

// add needs the filling lock, as does cut.
func (l *lane) add(r *route, entries []byte, lines int) {
	m, c := l.destination.manager, l.client()
	// Blocks are joined whole, so a request is fuller if several fit.
	limit := min(c.BatchSize/4, maxBlockBytes)
	if memory := l.destination.memory.limit.Load(); memory > 0 {
		limit = min(limit, int(memory)/2/len(l.destination.lanes)) // Every lane may have a draft.
	}
	if l.draft != nil && l.draft.size+len(entries) > limit {
		l.cut()
	}
	if l.draft == nil {
		m.blocks++
		l.draft = drafts.Get().(*draft)
		l.draft.serial, l.draft.opened = m.blocks, time.Now()
		l.timer.Reset(c.BatchWait)
		m.drafting[l] = struct{}{}
	}
	l.draft.add(r, entries, lines)
	if l.used = true; l.draft.size >= limit {
		l.cut()
	}
}

// cut queues the block that is being filled.
func (l *lane) cut() {
	m, d := l.destination.manager, l.draft
	if d == nil {
		return
	}
	l.draft = nil
	l.timer.Stop()
	delete(m.drafting, l)
	m.scratch = d.encode(m.scratch[:0])
	l.enqueue(d.opened, l.tenant, m.scratch, d.lines)
	if cap(d.entries) > 4*maxBlockBytes {
		m.scratch = nil
		return
	}
	clear(d.groups)
	*d = draft{entries: d.entries[:0], spans: d.spans[:0], groups: d.groups[:0]}
	drafts.Put(d)
}

func (l *lane) lockAndCut() {
	m := l.destination.manager
	m.filling.Lock()
	defer m.filling.Unlock()
	l.cut()
}

func (l *lane) enqueue(opened time.Time, tenant string, data []byte, lines int) {
	if err := l.queue.Append(encodeMeta(opened, tenant), data, lines); err != nil {
		l.drop(lines, reasonNotQueued)
		l.destination.warn("Cannot queue lines", err)
	}
}
