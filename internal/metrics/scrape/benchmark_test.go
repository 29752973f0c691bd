package scrape

import (
	"fmt"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

type discard struct{}

func (discard) Append(wire.Part)         {}
func (discard) Skipped(_, _ wire.Counts) {}

const benchmarkSeries = 800

// exposition has forty families. The first series, as many as changed, carry the version in a label.
func exposition(changed, version int, suffix string) []byte {
	var b []byte
	for i := range benchmarkSeries {
		if i%20 == 0 {
			b = fmt.Appendf(b, "# HELP app_family_%d_total Requests handled, by route and code.\n# TYPE app_family_%[1]d_total counter\n", i/20)
		}
		value := fmt.Sprint(i * 7919)
		if i%4 == 0 {
			value = fmt.Sprint(float64(i) * 1.37e-3)
		}
		route := i
		if i < changed {
			route += version * benchmarkSeries
		}
		b = fmt.Appendf(b, "app_family_%d_total{code=\"200\",method=\"GET\",route=\"/api/v1/items/%d\"} %s%s\n", i/20, route, value, suffix)
	}
	return b
}

// BenchmarkScrape measures from a response's body to encoded series.
func BenchmarkScrape(b *testing.B) {
	for name, answerFor := range map[string]func(version int) answer{
		"steady":     func(int) answer { return text(string(exposition(0, 0, ""))) },
		"gzip":       func(int) answer { return gzipped(b, exposition(0, 0, "")) },
		"timestamps": func(v int) answer { return text(string(exposition(0, 0, fmt.Sprint(" ", 1000+v)))) },
		"churn5":     func(v int) answer { return text(string(exposition(benchmarkSeries/20, v, ""))) },
		"allNew":     func(v int) answer { return text(string(exposition(benchmarkSeries, v, ""))) },
	} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, "", model.LabelSet{model.AddressLabel: "10.0.0.1:8080", "namespace": "shop", "pod": "api-7d9f8-x2x4z", "container": "api"})
			r.group.SetOutputs(labels.FromStrings("cluster", "prod"), []Output{{Sink: discard{}, MaxSamples: 2000}})
			answers := []answer{answerFor(1), answerFor(2)}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				r.next = answers[i%2]
				if states := r.target(0).history.states; name == "timestamps" {
					for j := range states {
						states[j].newest = 0 // The two answers' timestamps must stay new.
					}
				}
				r.target(0).scrape(time.Now(), func() {})
			}
			require.NoError(b, r.lastError())
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*benchmarkSeries), "ns/sample")
		})
	}
}
