package wire

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/prompb"
	writev2 "github.com/prometheus/prometheus/prompb/io/prometheus/write/v2"
	"github.com/stretchr/testify/require"
)

func TestEncodingEqualsTheGeneratedCode(t *testing.T) {
	var want prompb.WriteRequest
	var got []byte
	// The lengths cross each size of the series' length prefix.
	for _, length := range []int{1, 100, 101, 102, 103, 104, 105, 106, 200, 16350, 16360, 16370, 1 << 21} {
		value := strings.Repeat("v", length)
		want.Timeseries = append(want.Timeseries, prompb.TimeSeries{
			Labels:  []prompb.Label{{Name: "n", Value: value}},
			Samples: []prompb.Sample{{Value: 1.5, Timestamp: int64(150 - length)}},
		})
		got = EndSeries(AppendSample(AppendLabel(BeginSeries(got), "n", value), 1.5, int64(150-length)), len(got))
	}
	encoded, err := want.Marshal()
	require.NoError(t, err)
	require.Equal(t, encoded, got)
}

func TestHalve(t *testing.T) {
	data := EndSeries(AppendHistogram(AppendLabel(BeginSeries(nil), "a", "b"), &prompb.Histogram{Sum: 1}), 0)
	data = EndSeries(AppendExemplar(AppendSample(BeginSeries(data), 1, 1), &prompb.Exemplar{Value: 1}), len(data))
	data = AppendMetadata(data, &prompb.MetricMetadata{Help: strings.Repeat("long", 99)})

	first, second, ok := Part{Data: data}.Halve()
	require.True(t, ok)
	require.Equal(t, Counts{Samples: 1, Histograms: 1, Exemplars: 1}, first.Counts)
	require.Equal(t, Counts{Metadata: 1}, second.Counts)
	require.Len(t, data, len(first.Data)+len(second.Data))
	_, _, ok = second.Halve()
	require.False(t, ok)
}

func TestVersion2DecodesToTheSameSeries(t *testing.T) {
	random, builder := rand.New(rand.NewPCG(1, 2)), new(labels.NewScratchBuilder(0))
	var encoder V2Encoder
	for range 20 {
		var want prompb.WriteRequest
		for range random.IntN(50) {
			series := prompb.TimeSeries{Samples: []prompb.Sample{{Value: random.Float64(), Timestamp: random.Int64()}}}
			for n := range 1 + random.IntN(40) {
				series.Labels = append(series.Labels, prompb.Label{Name: fmt.Sprintf("l%02d", n), Value: strings.Repeat("v", 1+random.IntN(3)*random.IntN(99))})
			}
			want.Timeseries = append(want.Timeseries, series)
		}
		data, err := want.Marshal()
		require.NoError(t, err)
		var got writev2.Request
		require.NoError(t, got.Unmarshal(encoder.Encode(Part{Data: data}, func([]byte) *prompb.MetricMetadata { return nil })))
		require.Empty(t, got.Symbols[0])
		require.Len(t, got.Timeseries, len(want.Timeseries))
		for i, series := range want.Timeseries {
			decoded, err := got.Timeseries[i].ToLabels(builder, got.Symbols)
			require.NoError(t, err)
			require.Equal(t, series.Labels, prompb.FromLabels(decoded, nil))
			require.Equal(t, []writev2.Sample{{Value: series.Samples[0].Value, Timestamp: series.Samples[0].Timestamp}}, got.Timeseries[i].Samples)
		}
	}
}
