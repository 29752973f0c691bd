package metricsplan

import (
	"github.com/alecthomas/units"
	"github.com/prometheus/prometheus/config"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// Limits bound a job. Zero is no limit.
type Limits struct {
	Samples          uint  `json:"samples,omitempty"`
	Targets          uint  `json:"targets,omitempty"`
	Labels           uint  `json:"labels,omitempty"`
	LabelNameLength  uint  `json:"labelNameLength,omitempty"`
	LabelValueLength uint  `json:"labelValueLength,omitempty"`
	DroppedTargets   uint  `json:"droppedTargets,omitempty"`
	HistogramBuckets uint  `json:"histogramBuckets,omitempty"`
	BodyBytes        int64 `json:"bodyBytes,omitempty"`
}

// Enforced is what the administrator imposes on a job, whatever its source.
type Enforced struct {
	Limits Limits `json:"limits,omitzero"`
	// Labels are set to Namespace on every series.
	Labels    []string `json:"labels,omitempty"`
	Namespace string   `json:"namespace,omitempty"`
}

// applyTo comes after all of the job's own settings and rules.
func (e Enforced) applyTo(scrape *config.ScrapeConfig) error {
	e.Limits.applyTo(scrape)
	for _, label := range e.Labels {
		rule, err := commonplan.Rule{Target: label, Text: e.Namespace}.Config(nil, legacyNames)
		if err != nil {
			return err
		}
		scrape.RelabelConfigs = append(scrape.RelabelConfigs, rule)
		if scrape.HonorLabels || len(scrape.MetricRelabelConfigs) > 0 {
			scrape.MetricRelabelConfigs = append(scrape.MetricRelabelConfigs, rule)
		}
	}
	return nil
}

// applyTo only ever makes the job's limits stricter.
func (l Limits) applyTo(scrape *config.ScrapeConfig) {
	tighten(&scrape.SampleLimit, l.Samples)
	tighten(&scrape.TargetLimit, l.Targets)
	tighten(&scrape.LabelLimit, l.Labels)
	tighten(&scrape.LabelNameLengthLimit, l.LabelNameLength)
	tighten(&scrape.LabelValueLengthLimit, l.LabelValueLength)
	tighten(&scrape.KeepDroppedTargets, l.DroppedTargets)
	tighten(&scrape.NativeHistogramBucketLimit, l.HistogramBuckets)
	tighten(&scrape.BodySizeLimit, units.Base2Bytes(l.BodyBytes))
}

func tighten[N uint | units.Base2Bytes](limit *N, to N) {
	if to > 0 && (*limit <= 0 || to < *limit) {
		*limit = to
	}
}
