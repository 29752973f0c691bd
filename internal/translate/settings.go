package translate

import (
	"cmp"

	"github.com/alecthomas/units"
	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/prometheus/config"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// specFields are the top-level fields that the kinds of monitor share by name, not by type.
type specFields struct {
	sampleLimit, targetLimit, keepDroppedTargets            *int64
	labelLimit, labelNameLengthLimit, labelValueLengthLimit *int64
	bodySizeLimit                                           *promv1.ByteSize
	protocols                                               []promv1.ScrapeProtocol
	fallback                                                *promv1.ScrapeProtocol
	histograms                                              promv1.NativeHistogramConfig
	extraScrapeMetrics                                      *bool
	scrapeClass                                             *string
}

// sharedSettings hold for every job of a monitor.
type sharedSettings struct {
	limits metricsplan.Limits
	format metricsplan.Format
	class  *class
	// namesClass is set unless the class is the default one. classAt is the field for its name.
	namesClass bool
	classAt    *field.Path
}

func (m monitorReader) shared(at *field.Path, from specFields) sharedSettings {
	name, classAt := ptr.Deref(from.scrapeClass, ""), at.Child("scrapeClass")
	class := m.classNamed(classAt, name)
	from.fallback = cmp.Or(from.fallback, class.FallbackScrapeProtocol)
	return sharedSettings{limits: m.limits(at, from), format: format(from), class: class, namesClass: name != "", classAt: classAt}
}

func (r *reader) limits(at *field.Path, from specFields) metricsplan.Limits {
	return metricsplan.Limits{
		Samples:          r.limit(at, "sampleLimit", from.sampleLimit),
		Targets:          r.limit(at, "targetLimit", from.targetLimit),
		Labels:           r.limit(at, "labelLimit", from.labelLimit),
		LabelNameLength:  r.limit(at, "labelNameLengthLimit", from.labelNameLengthLimit),
		LabelValueLength: r.limit(at, "labelValueLengthLimit", from.labelValueLengthLimit),
		DroppedTargets:   r.limit(at, "keepDroppedTargets", from.keepDroppedTargets),
		HistogramBuckets: r.limit(at, "nativeHistogramBucketLimit", from.histograms.NativeHistogramBucketLimit),
		BodyBytes:        r.size(at, "bodySizeLimit", ptr.Deref(from.bodySizeLimit, "")),
	}
}

func (r *reader) limit(parent *field.Path, name string, value *int64) uint {
	if value == nil {
		return 0
	}
	return r.count(parent.Child(name), *value)
}

func (r *reader) size(parent *field.Path, name string, text promv1.ByteSize) int64 {
	if text == "" {
		return 0
	}
	bytes, err := units.ParseBase2Bytes(string(text))
	if err != nil || bytes < 0 {
		r.fail(parent.Child(name), "%q is not a size: write one such as 100MB", text)
	}
	return int64(bytes)
}

func format(from specFields) metricsplan.Format {
	format := metricsplan.Format{
		Fallback:           config.ScrapeProtocol(ptr.Deref(from.fallback, "")),
		NativeHistograms:   from.histograms.ScrapeNativeHistograms,
		ClassicHistograms:  from.histograms.ScrapeClassicHistograms,
		ConvertHistograms:  from.histograms.ConvertClassicHistogramsToNHCB,
		ExtraScrapeMetrics: from.extraScrapeMetrics,
	}
	for _, protocol := range from.protocols {
		format.Protocols = append(format.Protocols, config.ScrapeProtocol(protocol))
	}
	if factor := from.histograms.NativeHistogramMinBucketFactor; factor != nil {
		format.MinBucketFactor = factor.AsApproximateFloat64()
	}
	return format
}
