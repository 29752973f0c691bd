package remote

import (
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	remoteapi "github.com/prometheus/client_golang/exp/api/remote"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/metadata"
	"github.com/prometheus/prometheus/prompb"
	promremote "github.com/prometheus/prometheus/storage/remote"
	"github.com/prometheus/prometheus/tsdb/tsdbutil"
	"github.com/prometheus/prometheus/util/teststorage"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

const (
	v1 = "protobuf_message: prometheus.WriteRequest"
	v2 = "protobuf_message: io.prometheus.write.v2.Request"
)

// prometheusReceiver is Prometheus's write handler in front of its database.
type prometheusReceiver struct {
	*teststorage.Appendable
	db       *teststorage.TestStorage
	url      string
	requests atomic.Int32
}

func newPrometheusReceiver(t *testing.T, accepts ...remoteapi.WriteMessageType) *prometheusReceiver {
	p := &prometheusReceiver{db: teststorage.New(t)}
	p.Appendable = teststorage.NewAppendable().Then(p.db)
	handler := promremote.NewWriteHandler(metricstest.Logger, nil, p.Appendable, accepts, false, true)
	var oneAtATime sync.Mutex // The recording Appendable allows no more.
	p.url = "url: 'http://" + metricstest.Exporter(t, func(w http.ResponseWriter, r *http.Request) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		p.requests.Add(1)
		handler.ServeHTTP(w, r)
	}) + "'"
	return p
}

// stored counts the float samples of a metric that are in the database.
func (p *prometheusReceiver) stored(t *testing.T, name string) (samples int) {
	querier, err := p.db.Querier(math.MinInt64, math.MaxInt64)
	require.NoError(t, err)
	defer querier.Close()
	for set := querier.Select(t.Context(), false, nil, labels.MustNewMatcher(labels.MatchEqual, "__name__", name)); set.Next(); {
		for it := set.At().Iterator(nil); it.Next() != 0; {
			samples++
		}
	}
	return samples
}

// partOf is a scrape with these series.
func partOf(t testing.TB, at int64, series ...prompb.TimeSeries) wire.Part {
	p := wire.Part{Target: 1, Scrape: uint64(at), Newest: at}
	for _, s := range series {
		encoded, err := s.Marshal()
		require.NoError(t, err)
		p.AppendSeries(encoded)
	}
	return p
}

func floatSeries(at int64, v float64, pairs ...string) prompb.TimeSeries {
	return prompb.TimeSeries{Labels: prompb.FromLabels(labels.FromStrings(pairs...), nil), Samples: []prompb.Sample{{Value: v, Timestamp: at}}}
}

func histogramSeries(name string, h prompb.Histogram) prompb.TimeSeries {
	return prompb.TimeSeries{Labels: []prompb.Label{{Name: "__name__", Value: name}}, Histograms: []prompb.Histogram{h}}
}

// customBuckets has one observation in each bucket.
func customBuckets(bounds ...float64) *histogram.Histogram {
	h := &histogram.Histogram{
		Schema: histogram.CustomBucketsSchema, CustomValues: bounds, Count: uint64(len(bounds) + 1), Sum: 42,
		PositiveSpans: []histogram.Span{{Length: uint32(len(bounds) + 1)}}, PositiveBuckets: make([]int64, len(bounds)+1),
	}
	h.PositiveBuckets[0] = 1
	return h
}

func (r *rig) dropped(d *Destination, kind int, reason string) float64 {
	l := d.client.Load().metrics.labels
	return testutil.ToFloat64(r.metrics.dropped[kind].WithLabelValues(l[0], l[1], l[2], reason))
}

func TestPrometheusReadsVersion2(t *testing.T) {
	prom := newPrometheusReceiver(t, remoteapi.WriteV2MessageType)
	r := newRig(t, t.TempDir())
	r.metadata = func(string) []prompb.MetricMetadata {
		return []prompb.MetricMetadata{
			{MetricFamilyName: "sent_bytes", Type: prompb.MetricMetadata_COUNTER, Help: "Sent.", Unit: "bytes"},
			{MetricFamilyName: "whole", Type: prompb.MetricMetadata_HISTOGRAM, Help: "Whole."},
		}
	}
	counter := floatSeries(7, 1.5, "__name__", "sent_bytes_total", "long", strings.Repeat("é", 9000), "ünï.code", "long")
	counter.Exemplars = []prompb.Exemplar{{Labels: []prompb.Label{{Name: "trace", Value: "abc"}}, Value: 0.5, Timestamp: 6}}
	whole, float, custom := tsdbutil.GenerateTestHistogram(3), tsdbutil.GenerateTestFloatHistogram(4), customBuckets(1, 2.5)
	d := r.apply(prom.url + ", " + v2)
	require.True(t, d.TakesHistograms())
	d.Append(partOf(t, 7, counter, floatSeries(7, 0, "__name__", "sent_bytes_sum"),
		histogramSeries("whole", prompb.FromIntHistogram(7, whole)),
		histogramSeries("float", prompb.FromFloatHistogram(7, float)),
		histogramSeries("custom", prompb.FromIntHistogram(7, custom))))
	awaitEmpty(t, d)

	got := prom.ResultSamples()
	require.Len(t, got, 5)
	require.Equal(t, metricstest.Labels(t, counter).String(), got[0].L.String())
	require.Equal(t, 1.5, got[0].V)
	require.Equal(t, metadata.Metadata{Type: model.MetricTypeCounter, Help: "Sent.", Unit: "bytes"}, got[0].M)
	require.Len(t, got[0].ES, 1)
	require.Equal(t, []any{`{trace="abc"}`, 0.5, int64(6)}, []any{got[0].ES[0].Labels.String(), got[0].ES[0].Value, got[0].ES[0].Ts})
	require.Empty(t, got[1].M.Help, "a counter has no _sum")
	require.Equal(t, "Whole.", got[2].M.Help)
	require.True(t, whole.Equals(got[2].H) && float.Equals(got[3].FH) && custom.Equals(got[4].H))
	for _, s := range got {
		require.Equal(t, int64(7), s.T)
	}
	for kind, want := range []float64{2, 3, 1, 0} {
		require.Equal(t, want, testutil.ToFloat64(d.client.Load().metrics.sent[kind]), dataKinds[kind])
	}

	r.apply(prom.url + ", metadata_config: {send: false}, " + v2).Append(partOf(t, 8, floatSeries(8, 1, "__name__", "sent_bytes_total")))
	awaitEmpty(t, d)
	require.Empty(t, prom.ResultSamples()[5].M.Help)
}

func TestPrometheusLosesOnlyTheBadSamples(t *testing.T) {
	for _, version := range []string{v1, v2} {
		prom := newPrometheusReceiver(t, remoteapi.WriteV1MessageType, remoteapi.WriteV2MessageType)
		d := newRig(t, t.TempDir()).apply(prom.url + ", " + version)
		d.Append(partOf(t, 100, floatSeries(100, 1, "__name__", "late"), floatSeries(100, 1, "__name__", "twice")))
		awaitEmpty(t, d)
		d.Append(part(2, 200, "good"))
		d.Append(partOf(t, 200, floatSeries(50, 1, "__name__", "late"), floatSeries(200, 1, "__name__", "good"), floatSeries(100, 2, "__name__", "twice")))
		d.Append(part(3, 200, "good"))
		awaitEmpty(t, d)
		require.Equal(t, 3, prom.stored(t, "good"), version)
		require.Equal(t, 2.0, testutil.ToFloat64(d.client.Load().metrics.failed[0]), version)
		require.Equal(t, 5.0, testutil.ToFloat64(d.client.Load().metrics.sent[0]), version)
		require.Equal(t, version == v2, prom.requests.Load() == 2, "only a partial write needs no split")
	}
}

func TestABacklogOutlivesAChangeOfVersion(t *testing.T) {
	for _, c := range []struct {
		accepts       remoteapi.WriteMessageType
		before, after string
		histograms    int
	}{{remoteapi.WriteV1MessageType, v2, v1, 1}, {remoteapi.WriteV2MessageType, v1, v2, 2}} {
		for _, restart := range []bool{false, true} {
			prom := newPrometheusReceiver(t, c.accepts)
			r := newRig(t, t.TempDir())
			d := r.apply(prom.url + ", " + c.before)
			d.Append(partOf(t, 1, floatSeries(1, 1, "__name__", "m"),
				histogramSeries("custom", prompb.FromIntHistogram(1, customBuckets(1))),
				histogramSeries("native", prompb.FromIntHistogram(1, tsdbutil.GenerateTestHistogram(1)))))
			awaitError(t, d, "415")
			if restart {
				r = r.restart()
			}
			d = r.apply(prom.url + ", " + c.after)
			awaitEmpty(t, d)
			require.Len(t, prom.ResultSamples(), 1+c.histograms)
			require.Equal(t, float64(2-c.histograms), r.dropped(d, 1, reasonCustomBuckets))
		}
	}
}

func TestSuccessCountsOnlyWhatWasWritten(t *testing.T) {
	var written atomic.Value
	written.Store("")
	address := metricstest.Exporter(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		assert.Equal(t, "2.0.0", r.Header.Get("X-Prometheus-Remote-Write-Version"))
		if count := written.Load().(string); count != "" {
			w.Header().Set("X-Prometheus-Remote-Write-Samples-Written", count)
		}
		w.WriteHeader(http.StatusNoContent)
	})
	d := newRig(t, t.TempDir()).apply("url: 'http://" + address + "', " + v2)
	d.Append(part(1, 1, "a", "b", "c"))
	awaitError(t, d, "set protobuf_message")
	require.Equal(t, 3, d.progress().pending)

	written.Store("2")
	awaitEmpty(t, d)
	require.Equal(t, 2.0, testutil.ToFloat64(d.client.Load().metrics.sent[0]))
	require.Equal(t, 1.0, testutil.ToFloat64(d.client.Load().metrics.failed[0]))
}

// Mimir's headers count what arrived, whatever it goes on to refuse.
func TestARefusalThatCountsEverythingIsSplit(t *testing.T) {
	address := metricstest.Exporter(t, func(w http.ResponseWriter, r *http.Request) {
		request, err := promremote.DecodeWriteV2Request(r.Body)
		if !assert.NoError(t, err) {
			return
		}
		w.Header().Set("X-Prometheus-Remote-Write-Samples-Written", strconv.Itoa(len(request.Timeseries)))
		w.Header().Set("X-Prometheus-Remote-Write-Exemplars-Written", "0")
		if slices.Contains(request.Symbols, "bad") {
			http.Error(w, "per-user series limit exceeded", http.StatusBadRequest)
		}
	})
	d := newRig(t, t.TempDir()).apply("url: 'http://" + address + "', " + v2)
	traced := floatSeries(2, 1, "__name__", "a")
	traced.Exemplars = []prompb.Exemplar{{Value: 1, Timestamp: 2}}
	d.Append(part(1, 1, "a", "bad", "c"))
	awaitEmpty(t, d)
	d.Append(partOf(t, 2, traced, floatSeries(2, 1, "__name__", "bad")))
	awaitEmpty(t, d)

	c := d.client.Load()
	require.Equal(t, 3.0, testutil.ToFloat64(c.metrics.sent[0]))
	require.Equal(t, 2.0, testutil.ToFloat64(c.metrics.failed[0]))
	require.Contains(t, *c.lastRefusal.Load(), "series limit")
}

func TestMetadataLastsFromASeriesFirstSampleToItsLast(t *testing.T) {
	prom := newPrometheusReceiver(t, remoteapi.WriteV2MessageType)
	var exposed atomic.Value
	r := newRig(t, t.TempDir())
	r.metadata = func(string) []prompb.MetricMetadata {
		return []prompb.MetricMetadata{{MetricFamilyName: exposed.Load().(string), Type: prompb.MetricMetadata_GAUGE}}
	}
	d := r.apply(prom.url + ", " + v2)
	// Each family takes the place of the one before, whose stale marker is still to come.
	for at, scraped := range [][]string{{"a"}, {"b", "a"}, {"c", "b"}} {
		exposed.Store(scraped[0])
		d.Append(part(1, int64(at+1), scraped...))
		awaitEmpty(t, d)
	}
	require.Len(t, prom.ResultSamples(), 5)
	for _, s := range prom.ResultSamples() {
		require.Equal(t, model.MetricTypeGauge, s.M.Type, s.L.String())
	}
}

func TestCustomBucketsBecomeClassic(t *testing.T) {
	var exemplarOn atomic.Value
	receiver := metricstest.NewReceiver(t, func(_ http.ResponseWriter, _ *http.Request, write *prompb.WriteRequest) bool {
		assert.LessOrEqual(t, len(write.Timeseries), 4)
		for _, s := range write.Timeseries {
			assert.Empty(t, s.Histograms)
			if len(s.Exemplars) > 0 {
				exemplarOn.Store(metricstest.Labels(t, s).Get("le"))
			}
		}
		return true
	})
	r := newRig(t, t.TempDir())
	d := r.apply(to(receiver, "convert_nhcb_to_classic: true", "queue_config: {max_samples_per_send: 4}"))
	require.True(t, d.TakesHistograms())
	first := histogramSeries("h", prompb.FromIntHistogram(1, customBuckets(1, 2.5)))
	first.Exemplars = []prompb.Exemplar{{Value: 2}}
	d.Append(partOf(t, 1, first, histogramSeries("native", prompb.FromIntHistogram(1, tsdbutil.GenerateTestHistogram(1)))))
	d.Append(partOf(t, 2, histogramSeries("h", prompb.FromIntHistogram(2, customBuckets(1))), floatSeries(2, 7, "__name__", "m")))
	d.Append(partOf(t, 3, floatSeries(3, staleMarker, "__name__", "h")))
	awaitEmpty(t, d)

	const stale = -1
	got := map[string][]float64{}
	for _, s := range receiver.Samples() {
		if s.Stale() {
			s.Value = stale
		}
		key := s.Labels.Get("__name__") + s.Labels.Get("le")
		got[key] = append(got[key], s.Value)
	}
	require.Equal(t, map[string][]float64{
		"h_bucket1.0": {1, 1, stale}, "h_bucket2.5": {2, stale}, "h_bucket+Inf": {3, 2, stale},
		"h_count": {3, 2, stale}, "h_sum": {42, 42, stale}, "m": {7},
	}, got)
	require.Equal(t, "2.5", exemplarOn.Load())
	require.Equal(t, 1.0, r.dropped(d, 1, reasonHistogramsOff))
	require.Empty(t, d.classic.layouts)
}
