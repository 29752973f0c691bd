package pipeline

import (
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
)

// Gatherer serves own together with these metrics. Where names clash, own comes first, then trusted jobs,
// then the job that was started first. The loser is left out and counted.
func (m *Metrics) Gatherer(own prometheus.Gatherer) prometheus.Gatherer {
	return prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
		families, err := prometheus.Gatherers{own, m.registry}.Gather()
		page := &page{taken: map[string]bool{}, families: map[string]*mergedFamily{}}
		for _, f := range families {
			page.claim(f.GetName(), f.GetType())
		}
		m.fill(page)
		for _, f := range page.families {
			families = append(families, f.encode())
		}
		slices.SortFunc(families, func(a, b *dto.MetricFamily) int { return strings.Compare(a.GetName(), b.GetName()) })
		return families, err
	})
}

func (m *Metrics) fill(p *page) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, trusted := range []bool{true, false} {
		for _, o := range m.owners {
			if o.trusted != trusted {
				continue
			}
			o.mu.Lock()
			o.expire(m.now())
			for _, f := range o.families {
				if len(f.series) > 0 && !p.add(f) {
					m.limited.WithLabelValues(o.name, limitMetricClash).Inc()
				}
			}
			o.mu.Unlock()
		}
	}
}

// page is the stage metrics of one scrape.
type page struct {
	// taken has the names of families and of their samples.
	taken    map[string]bool
	families map[string]*mergedFamily
}

// mergedFamily adds up the series that several jobs have in common.
type mergedFamily struct {
	rule   *metricRule
	series map[string]*mergedSeries
}

type mergedSeries struct {
	series
	bounds []float64
}

// claim takes the names that a family needs, if all are free.
func (p *page) claim(name string, kind dto.MetricType) bool {
	names := []string{name}
	if kind == dto.MetricType_HISTOGRAM || kind == dto.MetricType_SUMMARY {
		names = append(names, name+"_bucket", name+"_count", name+"_sum")
	}
	if slices.ContainsFunc(names, func(name string) bool { return p.taken[name] }) {
		return false
	}
	for _, name := range names {
		p.taken[name] = true
	}
	return true
}

// add reports whether all of the family found a place.
func (p *page) add(f *family) bool {
	merged := p.families[f.rule.name]
	if merged == nil && p.claim(f.rule.name, f.rule.kind) {
		merged = &mergedFamily{f.rule, map[string]*mergedSeries{}}
		p.families[f.rule.name] = merged
	}
	if merged == nil || merged.rule.kind != f.rule.kind {
		return false
	}
	whole := true
	for key, s := range f.series {
		sum := merged.series[key]
		if sum == nil {
			sum = &mergedSeries{series{labels: s.labels, counts: make([]uint64, len(s.counts))}, f.rule.bounds}
			merged.series[key] = sum
		} else if !slices.Equal(sum.bounds, f.rule.bounds) {
			whole = false
			continue
		}
		sum.value += s.value
		for i, count := range s.counts {
			sum.counts[i] += count
		}
	}
	return whole
}

func (f *mergedFamily) encode() *dto.MetricFamily {
	encoded := &dto.MetricFamily{Name: new(f.rule.name), Help: new(f.rule.help), Type: new(f.rule.kind)}
	for _, key := range sortedKeys(f.series) {
		s, metric := f.series[key], &dto.Metric{}
		for _, label := range s.labels {
			metric.Label = append(metric.Label, &dto.LabelPair{Name: new(label.Name), Value: new(label.Value)})
		}
		switch f.rule.kind {
		case dto.MetricType_COUNTER:
			metric.Counter = &dto.Counter{Value: &s.value}
		case dto.MetricType_GAUGE:
			metric.Gauge = &dto.Gauge{Value: &s.value}
		default:
			metric.Histogram = s.histogram()
		}
		encoded.Metric = append(encoded.Metric, metric)
	}
	return encoded
}

func (s *mergedSeries) histogram() *dto.Histogram {
	var total uint64
	encoded := &dto.Histogram{SampleSum: &s.value, SampleCount: &total}
	for i, count := range s.counts {
		if total += count; i < len(s.bounds) {
			encoded.Bucket = append(encoded.Bucket, &dto.Bucket{UpperBound: new(s.bounds[i]), CumulativeCount: new(total)})
		}
	}
	return encoded
}
