package scrape

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	"github.com/prometheus/prometheus/prompb"

	"gleaner.dev/gleaner/internal/metrics/relabeling"
)

// anyValue stands for a target's value of a label. It is not UTF-8, so no target can expose it.
const anyValue = "\xff"

var errLabelLimit = errors.New("limit exceeded")

// sampleRules is all of a job's configuration that decides what a line means.
type sampleRules struct {
	fingerprint                      string
	honorLabels                      bool
	relabel                          []*relabel.Config
	validation                       model.ValidationScheme
	maxLabels, maxNameLen, maxValLen int
}

func newSampleRules(cfg *config.ScrapeConfig) *sampleRules {
	r := &sampleRules{
		honorLabels: cfg.HonorLabels,
		relabel:     cfg.MetricRelabelConfigs,
		validation:  cfg.MetricNameValidationScheme,
		maxLabels:   int(cfg.LabelLimit),
		maxNameLen:  int(cfg.LabelNameLengthLimit),
		maxValLen:   int(cfg.LabelValueLengthLimit),
	}
	r.fingerprint = fmt.Sprintln(relabeling.Fingerprint(r.relabel), r.honorLabels, r.validation,
		r.maxLabels, r.maxNameLen, r.maxValLen)
	return r
}

// shapeOf hides the values of a target's labels that make no difference to what a line means.
func shapeOf(target labels.Labels, rules *sampleRules, routing *routing) labels.Labels {
	fitsSlots := target.Len()+routing.external.Len() <= maxSlots
	shape := labels.NewScratchBuilder(target.Len())
	target.Range(func(l labels.Label) {
		reads := func(set []*relabel.Config) bool { return relabeling.ReadsValue(set, l.Name) }
		if fitsSlots && !over(len(l.Value), rules.maxValLen) && !reads(rules.relabel) && !slices.ContainsFunc(routing.rules, reads) {
			l.Value = anyValue
		}
		shape.Add(l.Name, l.Value)
	})
	return shape.Labels()
}

func over(n, limit int) bool { return limit > 0 && n > limit }

func tableKey(shape labels.Labels, rules *sampleRules, routing *routing) string {
	return rules.fingerprint + routing.fingerprint + string(shape.Bytes(nil))
}

func newTable(key string, shape labels.Labels, rules *sampleRules, routing *routing) *table {
	t := &table{
		key: key, rules: rules, routing: routing, target: shape, shape: routing.slotLabels(shape),
		series: map[uint64]*entry{}, metadata: map[uint64]*entry{},
	}
	w := &workspace{builder: labels.NewBuilder(labels.EmptyLabels())}
	for i, name := range reportNames {
		w.builder.Reset(shape)
		w.builder.Set(model.MetricNameLabel, name)
		t.reports[i] = t.encodeEntry(w)
	}
	return t
}

// newEntry takes a series through the target's labels, the metric rules, the limits and the write rules.
func (t *table) newEntry(w *workspace, exposed labels.Labels) (*entry, error) {
	if name, repeated := exposed.HasDuplicateLabelNames(); repeated {
		return nil, fmt.Errorf("label %.50q is repeated in metric %.50q", name, exposed.Get(model.MetricNameLabel))
	}
	t.addTargetLabels(w.builder, exposed)
	var set labels.Labels
	if relabel.ProcessBuilder(w.builder, t.rules.relabel...) {
		set = w.builder.Labels()
	}
	if set.IsEmpty() {
		return &entry{kind: kindDropped}, nil
	}
	if err := t.check(set); err != nil {
		return nil, err
	}
	return t.encodeEntry(w), nil
}

func (t *table) addTargetLabels(builder *labels.Builder, exposed labels.Labels) {
	builder.Reset(exposed)
	var clashes []labels.Label
	t.target.Range(func(l labels.Label) {
		if t.rules.honorLabels && exposed.Has(l.Name) {
			return
		}
		if value := exposed.Get(l.Name); value != "" {
			clashes = append(clashes, labels.Label{Name: l.Name, Value: value})
		}
		builder.Set(l.Name, l.Value)
	})
	// Shorter names get the first pick of the exported_ names, as in Prometheus.
	slices.SortStableFunc(clashes, func(a, b labels.Label) int { return len(a.Name) - len(b.Name) })
	for _, l := range clashes {
		name := model.ExportedLabelPrefix + l.Name
		for builder.Get(name) != "" {
			name = model.ExportedLabelPrefix + name
		}
		builder.Set(name, l.Value)
	}
}

func (t *table) check(set labels.Labels) error {
	r := t.rules
	metric := set.Get(model.MetricNameLabel)
	switch {
	case metric == "":
		return errors.New("a series has no metric name")
	case !r.validation.IsValidMetricName(metric):
		return fmt.Errorf("invalid metric name %.50q", metric)
	case over(set.Len(), r.maxLabels):
		return fmt.Errorf("label_%w: metric %.50q has %d labels, over %d", errLabelLimit, metric, set.Len(), r.maxLabels)
	}
	return set.Validate(func(l labels.Label) error {
		switch {
		case !r.validation.IsValidLabelName(l.Name):
			return fmt.Errorf("invalid label name %.50q in metric %.50q", l.Name, metric)
		case !utf8.ValidString(l.Value) && (l.Value != anyValue || t.target.Get(l.Name) != anyValue):
			return fmt.Errorf("label %.50q of metric %.50q is not UTF-8", l.Name, metric)
		case over(len(l.Name), r.maxNameLen):
			return fmt.Errorf("label_name_length_%w: label %.50q of metric %.50q is longer than %d", errLabelLimit, l.Name, metric, r.maxNameLen)
		case over(len(l.Value), r.maxValLen):
			return fmt.Errorf("label_value_length_%w: label %.50q of metric %.50q has a value longer than %d", errLabelLimit, l.Name, metric, r.maxValLen)
		}
		return nil
	})
}

// encodeEntry makes the entry of the series in the workspace's builder.
func (t *table) encodeEntry(w *workspace) *entry {
	t.routing.addExternal(w.builder)
	base := w.builder.Labels()
	w.addTemplate(base, t.shape)
	for _, rules := range t.routing.rules {
		w.pieces = append(w.pieces, nil)
		w.builder.Reset(base)
		if !relabel.ProcessBuilder(w.builder, rules...) {
			continue
		}
		if set := w.builder.Labels(); labels.Equal(set, base) {
			w.pieces = append(w.pieces, unchanged)
		} else {
			w.addTemplate(set, t.shape)
		}
	}
	return w.finishEntry(kindSeries)
}

// adopt makes an entry for a series of another table, by taking its labels through this one's write rules.
func (t *table) adopt(w *workspace, e *entry, s *slots) *entry {
	w.data = e.template(0).render(w.data[:0], s)
	var series prompb.TimeSeries
	_ = series.Unmarshal(w.data) // These are labels that we encoded.
	w.builder.Reset(labels.EmptyLabels())
	for _, l := range series.Labels {
		w.builder.Set(l.Name, l.Value)
	}
	return t.encodeEntry(w)
}

// routing is all of a group's configuration that decides what a line means.
type routing struct {
	fingerprint string
	external    labels.Labels
	// rules are the outputs' distinct sets of write rules. Route n is rules[n-1].
	rules [][]*relabel.Config
}

// newRouting also returns the route of each output.
func newRouting(external labels.Labels, outputs []Output) (*routing, []int) {
	r := &routing{external: external}
	prints := make([]string, len(outputs))
	byPrint := map[string][]*relabel.Config{}
	for i, output := range outputs {
		if len(output.Relabel) > 0 {
			prints[i] = relabeling.Fingerprint(output.Relabel)
			byPrint[prints[i]] = output.Relabel
		}
	}
	distinct := slices.Sorted(maps.Keys(byPrint))
	for _, fingerprint := range distinct {
		r.rules = append(r.rules, byPrint[fingerprint])
	}
	routes := make([]int, len(outputs))
	for i, fingerprint := range prints {
		routes[i] = slices.Index(distinct, fingerprint) + 1
	}
	r.fingerprint = strconv.Quote(external.String()) + strings.Join(distinct, ",") + "\n"
	return r, routes
}

func (r *routing) addExternal(builder *labels.Builder) {
	r.external.Range(func(l labels.Label) {
		if builder.Get(l.Name) == "" {
			builder.Set(l.Name, l.Value)
		}
	})
}

// slotLabels returns a target's labels, or its shape's, with the external ones.
func (r *routing) slotLabels(target labels.Labels) []labels.Label {
	builder := labels.NewBuilder(target)
	r.addExternal(builder)
	var set []labels.Label
	builder.Labels().Range(func(l labels.Label) { set = append(set, l) })
	return set
}
