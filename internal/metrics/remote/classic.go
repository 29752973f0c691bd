package remote

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/prompb"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

// forgetLayoutAfter bounds the memory of series that end with no stale marker.
const forgetLayoutAfter = time.Hour

var staleMarker = math.Float64frombits(value.StaleNaN)

// classicConverter turns native histograms with custom buckets into classic series.
type classicConverter struct {
	mu sync.Mutex
	// layouts has each histogram's last bounds by its encoded labels, to know which buckets go stale.
	layouts map[string]*layout
	swept   time.Time
}

type layout struct {
	bounds []float64
	seen   time.Time
}

func (cc *classicConverter) convert(c *client, p wire.Part) wire.Part {
	cc.mu.Lock()
	defer cc.mu.Unlock()
	if p.Histograms == 0 && len(cc.layouts) == 0 {
		return p
	}
	now := time.Now()
	if cc.layouts == nil {
		cc.layouts = map[string]*layout{}
	}
	if now.Sub(cc.swept) > forgetLayoutAfter {
		maps.DeleteFunc(cc.layouts, func(_ string, l *layout) bool { return l.seen.Before(cc.swept) })
		cc.swept = now
	}
	out := p.Empty()
	for series := range p.Series() {
		if (series.HasCustomBuckets() || cc.layouts[string(series.Labels())] != nil) && cc.expand(c, &out, series, now) {
			continue
		}
		out.AppendSeries(series)
	}
	if !c.sendsHistograms() {
		out = c.without(out, reasonHistogramsOff, wire.Series.IsHistogram)
	}
	return out
}

// expand writes the classic form of a series that has custom buckets or had them last time, and
// reports whether that replaces the series.
func (cc *classicConverter) expand(c *client, out *wire.Part, series wire.Series, now time.Time) bool {
	var decoded prompb.TimeSeries
	if decoded.Unmarshal(series) != nil {
		return false
	}
	w := classicWriter{out: out, labels: decoded.ToLabels(new(labels.NewScratchBuilder(0)), nil), timestamp: series.Timestamp()}
	key := string(series.Labels())
	previous := cc.layouts[key]
	if !series.HasCustomBuckets() {
		delete(cc.layouts, key)
		w.endBuckets(append(previous.bounds, math.Inf(1)), nil)
		w.totals(staleMarker, staleMarker)
		return len(decoded.Samples) == 1 && value.IsStaleNaN(decoded.Samples[0].Value)
	}
	h := decoded.Histograms[0].ToFloatHistogram()
	counts, count, sum, err := histogram.ClassicBucketCounts(h, nil)
	if err != nil {
		c.metrics.drop(wire.Counts{Histograms: 1, Exemplars: len(decoded.Exemplars)}, reasonConversion)
		return true
	}
	w.buckets(h.CustomValues, counts, decoded.Exemplars)
	w.totals(count, sum)
	if previous != nil {
		w.endBuckets(previous.bounds, h.CustomValues)
	}
	cc.layouts[key] = &layout{bounds: h.CustomValues, seen: now}
	return true
}

// classicWriter writes the classic series of one histogram.
type classicWriter struct {
	out       *wire.Part
	labels    labels.Labels
	timestamp int64
}

func (w classicWriter) buckets(bounds, counts []float64, exemplars []prompb.Exemplar) {
	for i, bound := range append(slices.Clip(bounds), math.Inf(1)) {
		var own, above []prompb.Exemplar
		for _, e := range exemplars {
			if e.Value <= bound || i == len(bounds) {
				own = append(own, e)
			} else {
				above = append(above, e)
			}
		}
		exemplars = above
		w.write("_bucket", labels.FormatOpenMetricsFloat(bound), counts[i], own)
	}
}

// endBuckets marks the buckets stale that do not remain. Both lists are sorted.
func (w classicWriter) endBuckets(bounds, remaining []float64) {
	for _, bound := range bounds {
		if _, remains := slices.BinarySearch(remaining, bound); !remains {
			w.write("_bucket", labels.FormatOpenMetricsFloat(bound), staleMarker, nil)
		}
	}
}

func (w classicWriter) totals(count, sum float64) {
	w.write("_count", "", count, nil)
	w.write("_sum", "", sum, nil)
}

func (w classicWriter) write(suffix, le string, sample float64, exemplars []prompb.Exemplar) {
	builder := labels.NewBuilder(w.labels).Set(model.MetricNameLabel, w.labels.Get(model.MetricNameLabel)+suffix)
	if le != "" {
		builder.Set(model.BucketLabel, le)
	}
	b := wire.BeginSeries(w.out.Data)
	builder.Labels().Range(func(l labels.Label) { b = wire.AppendLabel(b, l.Name, l.Value) })
	b = wire.AppendSample(b, sample, w.timestamp)
	for i := range exemplars {
		b = wire.AppendExemplar(b, &exemplars[i])
	}
	w.out.Data = wire.EndSeries(b, len(w.out.Data))
	w.out.Add(wire.Counts{Samples: 1, Exemplars: len(exemplars)})
}
