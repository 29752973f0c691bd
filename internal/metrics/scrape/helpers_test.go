package scrape

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/model/exemplar"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

// recorder is a Sink that keeps what it is given.
type recorder struct {
	mu    sync.Mutex
	parts []wire.Part
}

func (r *recorder) Append(p wire.Part) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p.Data = slices.Clone(p.Data)
	r.parts = append(r.parts, p)
}

func (*recorder) Skipped(_, _ wire.Counts) {}

// take returns a line for each sample, histogram and exemplar since the last call.
func (r *recorder) take(t testing.TB) (lines []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, part := range r.parts {
		var request prompb.WriteRequest
		require.NoError(t, request.Unmarshal(part.Data))
		require.Len(t, request.Timeseries, part.Points())
		for _, series := range request.Timeseries {
			set := metricstest.Labels(t, series)
			for _, s := range series.Samples {
				lines = append(lines, sampleLine(set, s.Value, s.Timestamp))
			}
			for _, h := range series.Histograms {
				lines = append(lines, fmt.Sprintf("%s %s @%d", set, h.ToFloatHistogram().TestExpression(), h.Timestamp))
			}
			for _, e := range series.Exemplars {
				lines = append(lines, exemplarLine(set, e.ToExemplar(new(labels.NewScratchBuilder(0)), nil)))
			}
		}
	}
	r.parts = nil
	return lines
}

func sampleLine(set labels.Labels, v float64, timestamp int64) string {
	if math.Float64bits(v) == value.StaleNaN {
		return fmt.Sprintf("%s stale @%d", set, timestamp)
	}
	return fmt.Sprintf("%s %v @%d", set, v, timestamp)
}

func exemplarLine(set labels.Labels, e exemplar.Exemplar) string {
	return fmt.Sprintf("%s # %s %v @%d", set, e.Labels, e.Value, e.Ts)
}

func without(lines []string, fragments ...string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(line, fragment) })
	})
}

func withoutReports(lines []string) []string {
	return without(lines, `__name__="up"`, `__name__="scrape_`)
}

// jobConfig takes the fields of a scrape configuration in YAML's flow style.
func jobConfig(t testing.TB, fields string) *config.ScrapeConfig {
	return metricstest.Load(t, "scrape_configs: [{job_name: j, "+fields+"}]").ScrapeConfigs[0]
}

func groupOf(targets ...model.LabelSet) []*targetgroup.Group {
	return []*targetgroup.Group{{Source: "test", Targets: targets}}
}

// answer is a target's response.
type answer struct {
	status      int
	contentType string
	body        []byte
	gzipped     bool
}

func text(body string) answer {
	return answer{status: http.StatusOK, contentType: textType, body: []byte(body)}
}

func (a answer) response() *http.Response {
	response := &http.Response{
		StatusCode: a.status, ProtoMajor: 1, ProtoMinor: 1, Close: true,
		Header:        http.Header{"Content-Type": {a.contentType}},
		ContentLength: int64(len(a.body)), Body: io.NopCloser(bytes.NewReader(a.body)),
	}
	if a.gzipped {
		response.Header.Set("Content-Encoding", "gzip")
	}
	return response
}

// rig scrapes when a test says so, and answers in place of the network.
type rig struct {
	t     testing.TB
	group *Group
	pool  *Pool
	sink  *recorder
	next  answer
	// normalize takes effect with configure.
	normalize bool
}

func newRig(t testing.TB, fields string, targets ...model.LabelSet) *rig {
	r := &rig{t: t, group: NewEngine(metricstest.Logger, nil).NewGroup("test"), sink: &recorder{}}
	r.group.SetOutputs(labels.EmptyLabels(), []Output{{Sink: r.sink, MaxSamples: 50, Exemplars: true, Histograms: true}})
	r.pool = r.group.NewPool("j")
	r.configure(fields, targets...)
	return r
}

func (r *rig) RoundTrip(*http.Request) (*http.Response, error) { return r.next.response(), nil }

func (r *rig) configure(fields string, targets ...model.LabelSet) {
	if len(targets) == 0 {
		targets = []model.LabelSet{{model.AddressLabel: "a"}}
	}
	require.NoError(r.t, r.pool.Configure(Job{Config: jobConfig(r.t, fields), NormalizeBounds: r.normalize}))
	r.pool.settings.client = &http.Client{Transport: r}
	r.pool.Update(0, groupOf(targets...))
	r.pool.Sweep()
}

func (r *rig) target(i int) *target { return r.pool.sources[source{name: "test"}].targets[i] }

func (r *rig) scrapeTarget(i int, at int64, a answer) []string {
	r.next = a
	r.target(i).scrape(time.UnixMilli(at), func() {})
	return r.sink.take(r.t)
}

// scrape returns the first target's own samples.
func (r *rig) scrape(at int64, body string) []string {
	return withoutReports(r.scrapeTarget(0, at, text(body)))
}

func (r *rig) lastError() error { return r.target(0).outcome.Load().err }
