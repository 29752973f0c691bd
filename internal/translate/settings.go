package translate

import (
	"github.com/alecthomas/units"
	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/prometheus/config"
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
}

func (m monitorReader) shared(from specFields) sharedSettings {
	if ptr.Deref(from.scrapeClass, "") != "" {
		m.note(specPath.Child("scrapeClass"), "has no effect: a GrafanaAgent defines no scrape classes")
	}
	return sharedSettings{limits: m.limits(from), format: format(from)}
}

func (m monitorReader) limits(from specFields) metricsplan.Limits {
	limit := func(name string, value *int64) uint { return m.count(specPath.Child(name), ptr.Deref(value, 0)) }
	limits := metricsplan.Limits{
		Samples:          lowestSet(limit("sampleLimit", from.sampleLimit), m.agent.sampleLimit),
		Targets:          lowestSet(limit("targetLimit", from.targetLimit), m.agent.targetLimit),
		Labels:           limit("labelLimit", from.labelLimit),
		LabelNameLength:  limit("labelNameLengthLimit", from.labelNameLengthLimit),
		LabelValueLength: limit("labelValueLengthLimit", from.labelValueLengthLimit),
		DroppedTargets:   limit("keepDroppedTargets", from.keepDroppedTargets),
		HistogramBuckets: limit("nativeHistogramBucketLimit", from.histograms.NativeHistogramBucketLimit),
	}
	if size := ptr.Deref(from.bodySizeLimit, ""); size != "" {
		bytes, err := units.ParseBase2Bytes(string(size))
		if err != nil || bytes < 0 {
			m.fail(specPath.Child("bodySizeLimit"), "%q is not a size: write one such as 100MB", size)
		}
		limits.BodyBytes = int64(bytes)
	}
	return limits
}

// lowestSet returns the stricter of two limits, where zero is none.
func lowestSet(a, b uint) uint {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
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
