package push

import (
	"slices"
	"time"

	"gleaner.dev/gleaner/internal/pipeline"
)

// writerBytes is how much a writer gathers before it takes the lock by itself.
const writerBytes = 64 << 10

// Stream is a set of labels and a tenant within an instance. It follows edits of the instance's
// clients, may be used by any goroutine, and needs no closing.
type Stream struct {
	manager  *Manager
	instance string
	labels   []pipeline.Label
	tenant   string

	// The manager's filling lock guards these.
	edition uint64
	routes  []route
}

// route is a stream's way to one client.
type route struct {
	destination *destination
	labels      string
	// lane is nil until the stream has lines.
	lane *lane
	// group is the stream's place in the block with that serial number.
	block uint64
	group int
}

// Stream returns a handle for lines with those labels, which it keeps. An empty tenant means each client's own.
func (m *Manager) Stream(instanceID string, labels []pipeline.Label, tenant string) *Stream {
	return &Stream{manager: m, instance: instanceID, labels: labels, tenant: tenant}
}

// resolve brings the routes up to date. It needs the filling lock.
func (s *Stream) resolve() {
	m := s.manager
	if s.edition == m.edition {
		return
	}
	s.edition, s.routes = m.edition, nil
	for _, d := range m.destinations[s.instance] {
		s.routes = append(s.routes, route{destination: d, labels: labelText(s.labels, d.client.Load().ExternalLabels)})
	}
}

// Full reports whether further lines should wait at their source. They would still be taken, but
// might push older ones out of the queue.
func (s *Stream) Full() bool {
	s.manager.filling.Lock()
	defer s.manager.filling.Unlock()
	s.resolve()
	return s.full()
}

func (s *Stream) full() bool {
	waitsFor := func(l *lane) bool { return l != nil && l.full() && !s.leavesBehind(l) }
	return len(s.routes) == 0 || slices.ContainsFunc(s.routes, func(r route) bool {
		return r.lane != nil && (waitsFor(r.lane) || waitsFor(r.lane.sideOf(r.labels)))
	})
}

// leavesBehind reports whether the lane's store is down while another client's is well. To wait for
// it would cost both of them the lines that are rotated away meanwhile.
func (s *Stream) leavesBehind(l *lane) bool {
	return slices.ContainsFunc(s.routes, func(r route) bool {
		return r.destination != l.destination && r.lane != nil && r.lane.well() && l.staysDown(time.Unix(0, r.lane.recovered.Load()))
	})
}

// Writer gathers lines for one goroutine.
type Writer struct {
	manager *Manager
	entries []byte
	runs    []run
	full    *Stream
}

// run is consecutive entries of one stream.
type run struct {
	stream     *Stream
	end, lines int
}

// NewWriter returns an empty writer. It needs no closing after Flush.
func (m *Manager) NewWriter() *Writer { return &Writer{manager: m} }

// Append copies a line, whose time is in Unix nanoseconds. It never waits for a store.
func (w *Writer) Append(s *Stream, unixNanos int64, line []byte, metadata []pipeline.Label) {
	if len(w.runs) == 0 || w.runs[len(w.runs)-1].stream != s {
		w.runs = append(w.runs, run{stream: s})
	}
	w.entries = appendEntry(w.entries, unixNanos, line, metadata)
	last := &w.runs[len(w.runs)-1]
	last.end, last.lines = len(w.entries), last.lines+1
	if len(w.entries) >= writerBytes {
		w.handOver()
	}
}

// Flush gives the lines to their clients: batchWait starts, the next Sync covers them, and another
// writer may go on with their streams. It returns one of those streams that is Full, or nil.
func (w *Writer) Flush() (full *Stream) {
	if len(w.runs) > 0 {
		w.handOver()
	}
	full, w.full = w.full, nil
	return full
}

func (w *Writer) handOver() {
	m := w.manager
	m.filling.Lock()
	defer m.filling.Unlock()
	m.handOvers++
	start := 0
	for _, r := range w.runs {
		if r.stream.add(w.entries[start:r.end], r.lines) && r.stream.full() {
			w.full = r.stream
		}
		start = r.end
	}
	clear(w.runs)
	w.entries, w.runs = w.entries[:0], w.runs[:0]
	if cap(w.entries) > 4*writerBytes {
		w.entries = nil
	}
}

// add puts entries in each client's next block, and reports whether the stream may be full.
func (s *Stream) add(entries []byte, lines int) (crowded bool) {
	s.resolve()
	if len(s.routes) == 0 {
		s.manager.metrics.dropped.WithLabelValues(s.instance, "", "", reasonNoClient).Add(float64(lines))
		return true
	}
	for i := range s.routes {
		r := &s.routes[i]
		if r.lane == nil || r.lane.retired {
			if r.lane = r.destination.admit(s.tenant, lines); r.lane == nil {
				continue
			}
		}
		l := r.lane
		l.add(r, entries, lines)
		if l.checked != s.manager.handOvers {
			l.checked, l.crowded = s.manager.handOvers, l.full()
		}
		if l.crowded && s.leavesBehind(l) {
			l.trim()
		}
		crowded = crowded || l.crowded || len(l.setAside) > 0
	}
	return crowded
}
