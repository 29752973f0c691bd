package scrape

import (
	"slices"
	"strconv"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
)

// boundLabels are those that Prometheus 3 respells, in the text formats.
var boundLabels = [classes]string{classHistogram: model.BucketLabel, classSummary: model.QuantileLabel}

func classOf(metricType string) lineClass {
	switch model.MetricType(metricType) {
	case model.MetricTypeHistogram:
		return classHistogram
	case model.MetricTypeSummary:
		return classSummary
	}
	return classSeries
}

// labelsOf returns the labels of the parser's current series, with its bound spelt as the job asks.
func (r *reading) labelsOf(p textparse.Parser, text []byte, isHistogram bool) labels.Labels {
	if r.typesSeen && !isHistogram {
		// A parser that sees only this line leaves its bound as exposed.
		if alone, _, err := r.parse(slices.Concat(text, []byte(" 0\n"))); err == nil {
			p = alone
		}
	}
	p.Labels(&r.exposed)
	name := boundLabels[r.class]
	if name == "" || r.format == formatProtobuf {
		return r.exposed
	}
	if _, repeated := r.exposed.HasDuplicateLabelNames(); repeated {
		return r.exposed // The builder would hide the fault.
	}
	bound, err := strconv.ParseFloat(r.exposed.Get(name), 64)
	if err != nil {
		return r.exposed
	}
	r.builder.Reset(r.exposed)
	return r.builder.Set(name, labels.FormatOpenMetricsFloat(bound)).Labels()
}
