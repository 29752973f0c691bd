package scrape

import (
	"math"

	"github.com/prometheus/prometheus/model/relabel"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/prompb"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

// partBytes is where a scrape is cut, so that each running scrape needs only a small buffer.
const partBytes = 64 << 10

var staleMarker = math.Float64frombits(value.StaleNaN)

// Sink takes encoded samples.
type Sink interface {
	// Append must not keep the part's data.
	Append(wire.Part)
	// Skipped counts what the output's settings kept from the sink.
	Skipped(byRules, histograms wire.Counts)
}

// Output is one destination of a group's samples.
type Output struct {
	Sink Sink
	// Relabel runs after the external labels have been added.
	Relabel []*relabel.Config
	// MaxSamples is the most that one part holds.
	MaxSamples int
	// Exemplars and Histograms say whether the sink takes exemplars and native histograms.
	Exemplars, Histograms bool
}

// outputs is a group's destinations at one moment.
type outputs struct {
	routing *routing
	list    []Output
	routes  []int
}

// emitter encodes one scrape for one output.
type emitter struct {
	Output
	route               int
	now                 int64
	part                wire.Part
	byRules, histograms wire.Counts
}

// emit sends the rows and the stale markers.
func (r *reading) emit(to *outputs, target uint64, h *history) {
	part := wire.Part{Target: target, Scrape: uint64(h.time)}
	if h.states != nil && hasRepeats(h.states, r) {
		part.Scrape = 0
	}
	for i, output := range to.list {
		part.Data = r.output[:0]
		e := emitter{Output: output, route: to.routes[i], now: h.time, part: part}
		extras := r.extras
		for n := range r.rows {
			var more *extra
			if len(extras) > 0 && extras[0].row == n {
				more, extras = &extras[0], extras[1:]
			}
			if row := &r.rows[n]; row.entry.kind == kindSeries && row.timestamp != unsent {
				e.add(row, more, h.slots)
			}
		}
		for _, gone := range r.stale {
			e.add(&row{gone, staleMarker, noTimestamp}, nil, h.slots)
		}
		e.flush()
		r.output = e.part.Data
		if e.byRules != (wire.Counts{}) || e.histograms != (wire.Counts{}) {
			output.Sink.Skipped(e.byRules, e.histograms)
		}
	}
}

// hasRepeats reports whether some series may have two samples in this scrape.
func hasRepeats(states []seriesState, r *reading) bool {
	for i, state := range states {
		if int(state.owner) != i && r.rows[i].timestamp != unsent {
			return true
		}
	}
	return len(r.rows) > len(states)
}

func (e *emitter) add(r *row, more *extra, s *slots) {
	isHistogram := more != nil && more.histogram != nil
	labels := r.entry.template(e.route)
	switch {
	case isHistogram && !e.Histograms:
		e.histograms.Histograms++
		return
	case labels.first == nil && isHistogram:
		e.byRules.Histograms++
		return
	case labels.first == nil:
		e.byRules.Samples++
		return
	}
	timestamp := r.timestamp
	if timestamp == noTimestamp {
		timestamp = e.now
	}
	start := len(e.part.Data)
	b := labels.render(wire.BeginSeries(e.part.Data), s)
	if isHistogram {
		more.histogram.Timestamp = timestamp
		b = wire.AppendHistogram(b, more.histogram)
		e.part.Histograms++
	} else {
		b = wire.AppendSample(b, r.value, timestamp)
		e.part.Samples++
	}
	if more != nil && e.Exemplars {
		b = e.appendExemplars(b, more, timestamp)
	}
	e.part.Data = wire.EndSeries(b, start)
	e.part.Newest = max(e.part.Newest, timestamp)
	if e.part.Points() >= e.MaxSamples || len(e.part.Data) >= partBytes {
		e.flush()
	}
}

func (e *emitter) appendExemplars(b []byte, more *extra, sampleTime int64) []byte {
	for _, ex := range more.exemplars {
		if !ex.HasTs {
			ex.Ts = sampleTime
		}
		b = wire.AppendExemplar(b, &prompb.Exemplar{Labels: prompb.FromLabels(ex.Labels.WithoutEmpty(), nil), Value: ex.Value, Timestamp: ex.Ts})
		e.part.Exemplars++
	}
	return b
}

func (e *emitter) flush() {
	if len(e.part.Data) > 0 {
		e.Sink.Append(e.part)
	}
	e.part = wire.Part{Target: e.part.Target, Scrape: e.part.Scrape, Data: e.part.Data[:0]}
}
