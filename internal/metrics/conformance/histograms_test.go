package conformance

import (
	"fmt"
	"strings"
	"testing"
)

// histogramOf has a classic histogram with the given labels, each followed by a comma, and bounds.
func histogramOf(labels, suffix string, bounds ...string) (lines string) {
	for i, bound := range bounds {
		lines += fmt.Sprintf("h_bucket{%sle=%q} %d%s\n", labels, bound, i+1, suffix)
	}
	braced := "{" + strings.TrimSuffix(labels, ",") + "}"
	return lines + fmt.Sprintf("h_sum%s 4.5%s\nh_count%[1]s %[3]d%[2]s\n", braced, suffix, len(bounds))
}

const histogramType = "# TYPE h histogram\n"

var (
	plainHistogram = histogramOf("", "", "1", "2.50", "1e3", "+Inf")
	histograms     = map[string][]Answer{
		"steady":    {text(histogramType + plainHistogram), text(histogramType + plainHistogram), good},
		"two":       {text(histogramType + histogramOf(`a="1",`, "", "1", "+Inf") + histogramOf(`a="2",`, "", "-1", "0", "+Inf") + "b 1\n"), good},
		"no type":   {text(plainHistogram), text("# TYPE h gauge\n" + plainHistogram)},
		"late type": {text(histogramType + "# HELP b x\nb{le=\"1\"} 1\n# TYPE c gauge\n" + plainHistogram)},
		"summary":   {text("# TYPE s summary\ns{quantile=\"0\"} 1\ns{quantile=\"x\"} 1\ns{le=\"1\"} 1\ns_sum 1\ns_count 1\n"), good},
		"respelt":   {text(histogramType + histogramOf("", "", "1", "+Inf")), text(histogramType + histogramOf("", "", "1.0", "+Inf"))},
		"malformed": {
			text(histogramType + histogramOf("", "", "1", "2")), text(histogramType + histogramOf("", "", "2", "1", "+Inf")),
			text(histogramType + histogramOf("", "", "x", "+Inf")), text(histogramType + "h_sum 1\n"), text(histogramType + "h_bucket{le=\"1\"} 0.5\n"),
		},
		"timestamps": {text(histogramType + histogramOf("", " 1000", "1", "+Inf")), text(histogramType + histogramOf("", " 2000", "1", "+Inf")), good},
		"OpenMetrics": {
			openMetrics(histogramType + "h_bucket{le=\"1\"} 1 # {t=\"1\"} 0.5 10\nh_bucket{le=\"+Inf\"} 2 # {t=\"2\"} 5 11\nh_sum 1\nh_count 2\nh_created 5\n# EOF\n"),
			openMetrics("# TYPE g gaugehistogram\ng_bucket{le=\"1\"} 1\ng_bucket{le=\"+Inf\"} 1\ng_gsum 1\ng_gcount 1\n# EOF\n"),
		},
	}
)

func TestHistogramOptions(t *testing.T) {
	const convert = "convert_classic_histograms_to_nhcb: true"
	for option, job := range map[string]string{
		"normalised bounds":  "",
		"a rule on a bound":  `metric_relabel_configs: [{action: drop, source_labels: [le], regex: '1\.0'}]`,
		"converted":          convert,
		"converted and kept": convert + ", always_scrape_classic_histograms: true",
		"too many buckets":   convert + ", native_histogram_bucket_limit: 3",
	} {
		for name, answers := range histograms {
			t.Run(option+", "+name, func(t *testing.T) {
				c := Replay(job, answers...)
				c.NormalizeBounds = true
				Compare(t, c)
			})
		}
	}
}
