package pipeline

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

const defaultPrefix = "promtail_custom_"

// collectorPrefixes are where the collector's own metrics are, or may appear later.
var collectorPrefixes = []string{"gleaner_", "go_", "logentry_", "process_", "promhttp_", "promtail_"}

var metricTypes = map[string]dto.MetricType{
	"counter": dto.MetricType_COUNTER, "gauge": dto.MetricType_GAUGE, "histogram": dto.MetricType_HISTOGRAM,
}

var metricActions = map[dto.MetricType][]string{
	dto.MetricType_COUNTER: {"inc", "add"},
	dto.MetricType_GAUGE:   {"set", "inc", "dec", "add", "sub"},
}

// metricRule says how lines change one metric.
type metricRule struct {
	name, help string
	kind       dto.MetricType
	bounds     []float64
	maxIdle    time.Duration

	// action is empty for a histogram.
	action               string
	source               int
	value                string
	matchAll, countBytes bool
	// index is the rule's place in the pipeline, and memo that of its series in a label set.
	index, memo int
}

func (c *compiler) metricsStage(at *field.Path, metrics map[string]v1alpha1.MetricsStage) action {
	if c.options.ForeignLogs && !c.options.Trusted {
		c.fail(at, "an untrusted pipeline cannot make metrics of other namespaces' logs, whose text they could show: "+
			"keep to its own namespace, or have that trusted")
		return nil
	}
	first := len(c.metrics)
	if first+len(metrics) > maxMetrics {
		c.fail(at, "takes the pipeline past %d metrics: remove some", maxMetrics)
		return nil
	}
	for _, name := range sortedKeys(metrics) {
		c.metrics = append(c.metrics, c.metricRule(at.Key(name), name, metrics[name]))
	}
	rules := c.metrics[first:]
	return func(r *Run, e *entry) Outcome {
		for _, rule := range rules {
			if amount, ok := rule.amount(e); ok {
				r.record(rule, e.labels, amount)
			}
		}
		return Passed
	}
}

func (c *compiler) metricRule(at *field.Path, name string, s v1alpha1.MetricsStage) *metricRule {
	kind, known := metricTypes[strings.ToLower(s.Type)]
	rule := &metricRule{
		name: cmp.Or(s.Prefix, defaultPrefix) + name, help: validText(s.Description, maxLabelBytes), kind: kind,
		maxIdle: c.duration(at.Child("maxIdleDuration"), s.MaxIdleDuration, 5*time.Minute),
		source:  c.slot(cmp.Or(s.Source, name)), value: s.Value, index: len(c.metrics), memo: c.memo(),
	}
	if !known {
		c.fail(at.Child("type"), "%q is unknown: use counter, gauge or histogram", s.Type)
		return rule
	}
	c.metricName(at, rule)
	if rule.maxIdle < time.Second {
		c.fail(at.Child("maxIdleDuration"), "must be at least 1s")
	}
	if kind == dto.MetricType_HISTOGRAM {
		rule.bounds = c.bounds(at.Child("buckets"), s.Buckets)
	} else {
		if rule.action = strings.ToLower(s.Action); !slices.Contains(metricActions[kind], rule.action) {
			c.fail(at.Child("action"), "%q is not for a %s: use one of %s", s.Action, s.Type, strings.Join(metricActions[kind], ", "))
		}
		if len(s.Buckets) > 0 {
			c.note(at.Child("buckets"), "has no effect: it is for histograms")
		}
	}
	c.wholeLineSettings(at, rule, s.MatchAll != nil && *s.MatchAll, s.CountEntryBytes != nil && *s.CountEntryBytes)
	if rule.matchAll && s.Source != "" {
		c.note(at.Child("source"), "has no effect: matchAll counts every line")
	}
	return rule
}

func (c *compiler) metricName(at *field.Path, rule *metricRule) {
	if !model.LegacyValidation.IsValidMetricName(rule.name) || len(rule.name) > maxLabelBytes {
		c.fail(at, "%q is not a metric name: use letters, digits and _, and no digit first", rule.name)
	}
	reserved := slices.ContainsFunc(collectorPrefixes, func(prefix string) bool { return strings.HasPrefix(rule.name, prefix) })
	if reserved && !c.options.Trusted && !strings.HasPrefix(rule.name, defaultPrefix) {
		c.fail(at.Child("prefix"), "an untrusted pipeline cannot name a metric %s, like the collector's own: choose another prefix", rule.name)
	}
	for _, other := range c.metrics {
		if other.name == rule.name && other.kind != rule.kind {
			c.fail(at.Child("type"), "%s has another type in an earlier stage: rename one", rule.name)
		}
	}
}

func (c *compiler) wholeLineSettings(at *field.Path, rule *metricRule, matchAll, countBytes bool) {
	switch {
	case rule.kind != dto.MetricType_COUNTER:
		if matchAll || countBytes {
			c.note(at, "has matchAll or countEntryBytes, which have no effect: they are for counters")
		}
		return
	case matchAll && rule.value != "":
		c.fail(at, "sets both matchAll and value: remove one")
	case countBytes && (!matchAll || rule.action != "add"):
		c.fail(at.Child("countEntryBytes"), "needs matchAll and the action add: set both")
	case matchAll && !countBytes && rule.action == "add":
		c.note(at, "has no effect: with matchAll, use the action inc or set countEntryBytes")
	}
	rule.matchAll, rule.countBytes = matchAll, countBytes
}

func (c *compiler) bounds(at *field.Path, texts []string) []float64 {
	if len(texts) == 0 {
		return prometheus.DefBuckets
	}
	if len(texts) > maxBuckets {
		c.fail(at, "has %d bounds, and the most is %d: remove some", len(texts), maxBuckets)
	}
	var bounds []float64
	for i, text := range texts {
		bound, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(bound) || i > 0 && bound <= bounds[i-1] {
			c.fail(at.Index(i), "%q must be a number, and greater than the one before it", text)
		}
		bounds = append(bounds, bound)
	}
	return slices.DeleteFunc(bounds, func(bound float64) bool { return math.IsInf(bound, 1) })
}

// amount returns what a line adds to the metric, sets it to, or has it observe.
func (m *metricRule) amount(e *entry) (float64, bool) {
	if m.countBytes {
		return float64(len(e.line)), true
	}
	if m.matchAll {
		return 1, m.action == "inc"
	}
	v := e.values[m.source]
	if v.kind == absent || m.value != "" && v.text != m.value {
		return 0, false
	}
	switch m.action {
	case "inc":
		return 1, true
	case "dec":
		return -1, true
	}
	number, ok := v.number()
	if m.action == "sub" {
		return -number, ok
	}
	return number, ok && (m.kind != dto.MetricType_COUNTER || number >= 0)
}

// number takes a duration for its seconds. It refuses what would spoil a sum for good.
func (v value) number() (float64, bool) {
	if v.kind == boolean {
		if v.text == "true" {
			return 1, true
		}
		return 0, true
	}
	if number, err := strconv.ParseFloat(v.text, 64); err == nil {
		return number, !math.IsNaN(number) && !math.IsInf(number, 0)
	}
	duration, err := time.ParseDuration(v.text)
	return duration.Seconds(), err == nil
}
