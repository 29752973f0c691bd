// Package metricstest has the receivers and helpers that the collector's tests share.
package metricstest

import (
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang/snappy"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Logger discards everything.
var Logger = slog.New(slog.DiscardHandler)

// WaitFor fails the test if the condition stays false for long, even by a busy machine's standard.
func WaitFor(t testing.TB, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 10*time.Millisecond, "waiting until %s", what)
}

// Load parses a Prometheus configuration.
func Load(t testing.TB, yaml string) *config.Config {
	t.Helper()
	cfg, err := config.Load(yaml, Logger)
	require.NoError(t, err)
	return cfg
}

// Sample is a float sample that was sent.
type Sample struct {
	Labels    labels.Labels
	Value     float64
	Timestamp int64
}

// Stale reports whether the sample is a stale marker.
func (s Sample) Stale() bool { return math.Float64bits(s.Value) == value.StaleNaN }

// Labels returns a series' labels, and checks that they were sent in order, as the protocol requires.
func Labels(t testing.TB, series prompb.TimeSeries) labels.Labels {
	t.Helper()
	for i, l := range series.Labels {
		if l.Value == "" || (i > 0 && series.Labels[i-1].Name >= l.Name) {
			assert.Fail(t, "labels are empty, repeated or out of order", "%v", series.Labels)
		}
	}
	return series.ToLabels(new(labels.NewScratchBuilder(0)), nil)
}

// Samples returns the float samples of a request.
func Samples(t testing.TB, request *prompb.WriteRequest) (samples []Sample) {
	t.Helper()
	for _, series := range request.Timeseries {
		for _, sample := range series.Samples {
			samples = append(samples, Sample{Labels(t, series), sample.Value, sample.Timestamp})
		}
	}
	return samples
}

// Judge may answer a request itself and return false, or return true to have it accepted.
type Judge func(http.ResponseWriter, *http.Request, *prompb.WriteRequest) bool

// Status returns a judge that answers every request with the code.
func Status(code int) Judge {
	return func(w http.ResponseWriter, _ *http.Request, _ *prompb.WriteRequest) bool {
		w.WriteHeader(code)
		return false
	}
}

// Receiver is a remote-write endpoint that records what it accepts.
type Receiver struct {
	URL string

	mu       sync.Mutex
	judge    Judge
	requests int
	samples  []Sample
	metadata []prompb.MetricMetadata
}

// NewReceiver serves until the test ends. A nil judge accepts everything.
func NewReceiver(t testing.TB, judge Judge) *Receiver {
	r := &Receiver{judge: judge}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		compressed, err := io.ReadAll(request.Body)
		if err != nil {
			return // The sender gave up.
		}
		var write prompb.WriteRequest
		data, err := snappy.Decode(nil, compressed)
		if !assert.NoError(t, err) || !assert.NoError(t, write.Unmarshal(data)) {
			return
		}
		r.mu.Lock()
		judge := r.judge
		r.mu.Unlock()
		accepted := judge == nil || judge(w, request, &write)
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.requests++; accepted {
			r.samples = append(r.samples, Samples(t, &write)...)
			r.metadata = append(r.metadata, write.Metadata...)
		}
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// SetJudge changes how requests are answered.
func (r *Receiver) SetJudge(judge Judge) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.judge = judge
}

// Requests counts the requests that have been answered, accepted or not.
func (r *Receiver) Requests() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests
}

// Samples returns, in order of arrival, the accepted samples whose labels as text have all the fragments.
func (r *Receiver) Samples(fragments ...string) []Sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.samples), func(s Sample) bool {
		return slices.ContainsFunc(fragments, func(fragment string) bool { return !strings.Contains(s.Labels.String(), fragment) })
	})
}

// Await waits until Samples returns at least count samples.
func (r *Receiver) Await(t testing.TB, count int, fragments ...string) []Sample {
	t.Helper()
	WaitFor(t, "samples arrive with "+strings.Join(fragments, " "), func() bool { return len(r.Samples(fragments...)) >= count })
	return r.Samples(fragments...)
}

// Metadata returns the accepted metadata.
func (r *Receiver) Metadata() []prompb.MetricMetadata {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.metadata)
}

// Exporter serves handler until the test ends, and returns its host and port.
func Exporter(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// Text is an exporter's handler that always gives the same body.
func Text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}
