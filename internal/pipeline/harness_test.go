package pipeline

import (
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

type pairs = map[string]string

var (
	noon      = time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)
	trusted   = Options{Trusted: true}
	podLabels = pairs{"namespace": "red", "pod": "web"}
)

// result is a copy of an Entry.
type result struct {
	line, tenant     string
	time             time.Time
	labels, metadata pairs
}

// source is a Run and what has come out of it.
type source struct {
	*Run
	metrics *Metrics
	results []result
}

func parseStages(text string) ([]v1alpha1.PipelineStage, error) {
	y := &yamlReader{faults: &faults{}, left: maxConfigBytes}
	stages := y.stages(field.NewPath("pipelineStages"), []byte(text))
	return stages, y.err()
}

func compileText(text string, options Options) (*Pipeline, error) {
	stages, err := parseStages(text)
	if err != nil {
		return nil, err
	}
	return Compile(stages, nil, options)
}

func startJob(t testing.TB, metrics *Metrics, name, text string, options Options) *Job {
	t.Helper()
	p, err := compileText(text, options)
	require.NoError(t, err)
	return p.Start("m/logs", name, metrics)
}

func metricsAtNoon() *Metrics {
	m := NewMetrics()
	m.now = func() time.Time { return noon }
	return m
}

func newSource(t testing.TB, text string, options Options) *source {
	t.Helper()
	return sourceOf(startJob(t, metricsAtNoon(), "job", text, options), podLabels)
}

func sourceOf(job *Job, labels pairs) *source {
	s := &source{metrics: job.registry}
	s.Run = job.NewRun(labels, func(e *Entry) {
		s.results = append(s.results, result{
			string(e.Line), e.Stream.Tenant, time.Unix(0, e.Time).UTC(), LabelMap(e.Stream.Labels), LabelMap(e.Metadata),
		})
	})
	return s
}

// push spoils each line's buffer afterwards, as a reader that reuses it would.
func (s *source) push(lines ...string) *source {
	for _, line := range lines {
		buffer := []byte(line)
		s.Push(buffer, noon)
		clear(buffer)
	}
	return s
}

func (s *source) flush() *source {
	s.Flush(noon)
	return s
}

func (s *source) lines() []string {
	var lines []string
	for _, r := range s.results {
		lines = append(lines, r.line)
	}
	return lines
}

// extractedBy returns the keys that stages leave for a line, other than the source's unchanged labels.
func extractedBy(t testing.TB, text string, options Options, line string) pairs {
	t.Helper()
	s := newSource(t, text, options)
	var last Effect
	s.Trace(func(e Effect) { last = e })
	s.push(line)
	require.Len(t, s.results, 1)
	for name, value := range podLabels {
		if last.Extracted[name] == value {
			delete(last.Extracted, name)
		}
	}
	return last.Extracted
}

// scrape returns the page of metrics, once Prometheus's parser has taken it.
func scrape(t testing.TB, m *Metrics, own ...prometheus.Collector) string {
	t.Helper()
	registry := prometheus.NewRegistry()
	registry.MustRegister(own...)
	families, err := m.Gatherer(registry).Gather()
	require.NoError(t, err)
	var page strings.Builder
	for _, family := range families {
		_, err := expfmt.MetricFamilyToText(&page, family)
		require.NoError(t, err)
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	_, err = parser.TextToMetricFamilies(strings.NewReader(page.String()))
	require.NoError(t, err)
	return page.String()
}

func record(stream, flag, content string) string {
	return "2026-06-15T11:59:58.123456789Z " + stream + " " + flag + " " + content
}
