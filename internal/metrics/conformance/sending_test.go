package conformance

import (
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

// instrumented is a program that uses the Go client, which answers in the format that it is asked for.
func instrumented(t *testing.T) string {
	registry := prometheus.NewRegistry()
	promauto.With(registry).NewCounter(prometheus.CounterOpts{Name: "jobs_total", Help: "Jobs done."}).(prometheus.ExemplarAdder).
		AddWithExemplar(3, prometheus.Labels{"trace": "abc"})
	promauto.With(registry).NewHistogram(prometheus.HistogramOpts{Name: "wait", Buckets: []float64{1}, NativeHistogramBucketFactor: 1.1}).Observe(0.5)
	promauto.With(registry).NewGauge(prometheus.GaugeOpts{Name: "queue.size", ConstLabels: prometheus.Labels{"k8s.pod": "é"}}).Set(7)
	return metricstest.Exporter(t, promhttp.HandlerFor(registry, promhttp.HandlerOpts{EnableOpenMetrics: true}).ServeHTTP)
}

func TestNamesAreEscapedAsTheJobAsks(t *testing.T) {
	t.Parallel()
	eachJob(t, instrumented(t), nil, map[string]func(*agent){
		"metric_name_validation_scheme: utf8":      sees(`"queue.size"`, `"k8s.pod"="é"`),
		"metric_name_validation_scheme: legacy":    sees(`"queue_size"`, `k8s_pod="é"`),
		"metric_name_escaping_scheme: underscores": sees(`"queue_size"`, `k8s_pod="é"`),
		"metric_name_escaping_scheme: dots":        sees(`"queue_dot_size"`, `k8s_dot_pod="é"`),
		"metric_name_escaping_scheme: values":      sees(`"U__queue_2e_size"`, `U__k8s_2e_pod="é"`),
	})
}

// extras records the exemplars and native histograms that a receiver gets.
type extras struct {
	mu         sync.Mutex
	exemplars  []prompb.Exemplar
	histograms []prompb.Histogram
}

func (e *extras) judge(_ http.ResponseWriter, _ *http.Request, request *prompb.WriteRequest) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, series := range request.Timeseries {
		e.exemplars, e.histograms = append(e.exemplars, series.Exemplars...), append(e.histograms, series.Histograms...)
	}
	return true
}

func TestEachDestinationGetsWhatItAsksFor(t *testing.T) {
	t.Parallel()
	var rich, plain extras
	a, other := newAgent(t), metricstest.NewReceiver(t, plain.judge)
	a.SetJudge(rich.judge)
	a.start(`
global: {scrape_interval: 500ms, external_labels: {cluster: c, job: loses}}
scrape_configs:
- {job_name: j, scrape_native_histograms: true, static_configs: [{targets: ['` + instrumented(t) + `']}]}
remote_write:
- {url: RECEIVER, send_exemplars: true, send_native_histograms: true, metadata_config: {send_interval: 200ms}}
- url: ` + other.URL + `
  metadata_config: {send: false, send_interval: 200ms}
  write_relabel_configs:
  - {action: keep, source_labels: [__name__], regex: jobs_total|wait}
  - {source_labels: [cluster, job], target_label: origin}
  - {action: labeldrop, regex: instance|cluster}
`)
	a.Await(t, 3, `"jobs_total"`, `cluster="c"`, `job="j"`)
	want := prompb.MetricMetadata{MetricFamilyName: "jobs_total", Type: prompb.MetricMetadata_COUNTER, Help: "Jobs done."}
	metricstest.WaitFor(t, "metadata arrives", func() bool {
		return slices.ContainsFunc(a.Metadata(), func(m prompb.MetricMetadata) bool { return describeMetadata(m) == describeMetadata(want) })
	})
	for _, sample := range other.Await(t, 3) {
		require.Equal(t, `{__name__="jobs_total", job="j", origin="c;j"}`, sample.Labels.String())
	}
	require.Empty(t, other.Metadata())

	rich.mu.Lock()
	defer rich.mu.Unlock()
	plain.mu.Lock()
	defer plain.mu.Unlock()
	require.Len(t, rich.exemplars, 1, "an exemplar is sent once")
	require.Equal(t, "abc", rich.exemplars[0].Labels[0].Value)
	require.NotEmpty(t, rich.histograms)
	require.Equal(t, 0.5, rich.histograms[0].Sum)
	require.Empty(t, plain.exemplars)
	require.Empty(t, plain.histograms)
}
