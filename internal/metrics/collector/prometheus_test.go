package collector

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/testenv"
)

// store is the address of a real Prometheus that takes remote write.
type store string

func startPrometheus(t *testing.T) store {
	if testing.Short() {
		t.Skip("needs Prometheus")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	address := listener.Addr().String()
	cmd := exec.Command(testenv.Path(t, ".tools/bin/prometheus"), "--config.file="+os.DevNull, "--storage.tsdb.path="+t.TempDir(),
		"--web.listen-address="+address, "--web.enable-remote-write-receiver", "--enable-feature=exemplar-storage,native-histograms")
	require.NoError(t, cmd.Start(), "`make tools` fetches Prometheus")
	t.Cleanup(func() {
		require.NoError(t, cmd.Process.Kill())
		_ = cmd.Wait() // It reports the kill.
	})
	s := store(address)
	s.await(t, "vector(1)")
	return s
}

func (s store) get(path, query string) string {
	response, err := http.Get(fmt.Sprintf("http://%s/api/v1/%s?query=%s", s, path, url.QueryEscape(query)))
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	var answer struct{ Data json.RawMessage }
	_ = json.NewDecoder(response.Body).Decode(&answer) // Until it is ready, it answers in plain text.
	return string(answer.Data)
}

func (s store) await(t *testing.T, query string) {
	t.Helper()
	metricstest.WaitFor(t, query+" has a result", func() bool { return strings.Contains(s.get("query", query), `"metric"`) })
}

// Prometheus refuses a whole request for one sample that is out of bounds or out of order.
func TestARealPrometheusGetsEverythingButTheBadSeries(t *testing.T) {
	prom := startPrometheus(t)
	registry := prometheus.NewRegistry()
	latency := promauto.With(registry).NewHistogram(prometheus.HistogramOpts{Name: "latency", NativeHistogramBucketFactor: 1.1})
	latency.Observe(2)
	traced := promauto.With(registry).NewCounter(prometheus.CounterOpts{Name: "traced_total"})
	traced.(prometheus.ExemplarAdder).AddWithExemplar(1, prometheus.Labels{"trace": "abc123"})
	native := metricstest.Exporter(t, promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP)
	var scrapes, badScrapes atomic.Int64
	good := metricstest.Exporter(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "scrapes", scrapes.Add(1)) })
	bad := metricstest.Exporter(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintln(w, "beside 1\nancient 1", time.Now().Add(-24*time.Hour).UnixMilli()+badScrapes.Add(1))
	})

	r := newRig(t)
	// At this interval every target has the same phase, so they share their requests.
	const together = "scrape_interval: 250ms"
	desired := r.config(r.job("good", together, good), r.job("native", together+", scrape_native_histograms: true", native))
	in := &desired.Instances[0]
	in.ExternalLabels = labels.FromStrings("cluster", "c")
	in.RemoteWrite = append(in.RemoteWrite, metricstest.Load(t, fmt.Sprintf(
		"remote_write: [{url: 'http://%s/api/v1/write', send_exemplars: true, send_native_histograms: true}]", prom)).RemoteWriteConfigs...)
	require.NoError(t, r.Apply(desired))
	prom.await(t, `histogram_sum(latency{cluster="c"}) == 2`)
	require.Contains(t, prom.get("query_exemplars", "traced_total"), "abc123")

	in.Jobs = append(in.Jobs, r.job("bad", together, bad))
	require.NoError(t, r.Apply(desired))
	prom.await(t, "count_over_time(beside[1h]) >= 6")
	in.Jobs = in.Jobs[:2]
	require.NoError(t, r.Apply(desired))
	prom.await(t, "absent(beside)")
	r.stop()

	// The other destination took everything, so it knows what was sent.
	require.NotEmpty(t, r.receiver.Samples("ancient"))
	sent := len(r.receiver.Samples(`"scrapes"`)) - r.staleMarkers(`"scrapes"`)
	prom.await(t, fmt.Sprint("count_over_time(scrapes[1h]) == ", sent))
}
