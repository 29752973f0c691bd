package scrape

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

// FuzzCache checks that a body means the same through the cache, whatever filled it and however the
// body is cut up, as it does to Prometheus's parser.
func FuzzCache(f *testing.F) {
	for _, pair := range [][2]string{
		{"a 1\nab 2\n", "ab 1\na 2 3\n"},
		{"a 1\n", "a {b=\"c\"} 1\na 0x1p3\n"},
		{"a{b=\"c\"} 1\n", "a{b=\"c\"} 1 -5\n"},
		{"a{b=\"c\nd\"} 1\n", "a{b=\"c\nd\"} 2\na{b=\"c\n"},
		{"# HELP a b\n# TYPE a counter\na 1\n", "# HELP a bc\n# TYPE a counters\n"},
		{"# HELP \"a\nb\" c\"\nd 1\n", "# x\n\n \n#\na 1\r\n"},
		{"a 1\n\x00b 2\n", "a 1_0\n"},
		{"a 1 1.5\n# EOF\n", "a NaN 1e3 # {b=\"c\"} 1\n# EOF"},
		{"a 1\n# EOF\n", "a 1\n# EOF\na 1\n"},
		{"# TYPE a summary\na{quantile=\"1\"} 1\n", "a{quantile=\"1\"} 1\n"},
		{"a 1 \n# EOF", "a 1  2\n# EOF\n"},
		{"# TYPE a histogram\na{le=\"1\"} 1\n# EOF\n", "{\"a.b\",c=\"\"} 1234567890123456 12\n# EOF\n"},
	} {
		f.Add([]byte(pair[0]), []byte(pair[1]), false, uint8(3))
		f.Add([]byte(pair[0]), []byte(pair[1]), true, uint8(200))
	}
	s, err := newSettings(Job{Config: jobConfig(f, ""), NormalizeBounds: true})
	require.NoError(f, err)
	routing, _ := newRouting(labels.EmptyLabels(), nil)

	f.Fuzz(func(t *testing.T, first, second []byte, openMetrics bool, bufferSize uint8) {
		target := &target{table: newTable("", labels.EmptyLabels(), s.rules, routing)}
		for _, body := range [][]byte{first, second, second, first} {
			r := newReading(s, target.table)
			r.input, r.expected = make([]byte, 1+int(bufferSize)), target.known
			contentType := textType
			if openMetrics {
				r.format, contentType = formatOpenMetrics, openMetricsType
			}
			err := r.read(bytes.NewReader(body), textparse.ParserOptions{})
			want, wantErr := parseWhole(body, contentType)
			if wantErr != nil {
				require.Error(t, err, "the parser says: %v", wantErr)
				continue
			}
			require.NoError(t, err)
			require.Equal(t, want, describeRows(t, r.rows))
			target.remember(r.rows)
		}
	})
}

func describeRows(t *testing.T, rows []row) (lines []string) {
	for _, r := range rows {
		if r.entry.isMetadata() {
			family, value := r.entry.metadata()
			lines = append(lines, family+" "+value)
			continue
		}
		if r.entry.kind == kindDropped {
			lines = append(lines, fuzzLine(labels.EmptyLabels(), r.value, r.timestamp))
			continue
		}
		var request prompb.WriteRequest
		require.NoError(t, request.Unmarshal(wire.EndSeries(r.entry.template(0).render(wire.BeginSeries(nil), new(newSlots(nil))), 0)))
		lines = append(lines, fuzzLine(metricstest.Labels(t, request.Timeseries[0]), r.value, r.timestamp))
	}
	return lines
}

func fuzzLine(set labels.Labels, v float64, timestamp int64) string {
	return fmt.Sprintf("%s %x %d", set, math.Float64bits(v), timestamp)
}

func parseWhole(body []byte, contentType string) (lines []string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	if len(body) == 0 {
		return nil, nil
	}
	p, err := textparse.New(bytes.Clone(body), contentType, nil, textparse.ParserOptions{})
	for err == nil {
		var found textparse.Entry
		switch found, err = p.Next(); found {
		case textparse.EntryHelp:
			family, help := p.Help()
			lines = append(lines, string(family)+" "+string(help))
		case textparse.EntryUnit:
			family, unit := p.Unit()
			lines = append(lines, string(family)+" "+string(unit))
		case textparse.EntryType:
			family, metricType := p.Type()
			lines = append(lines, string(family)+" "+string(metricType))
		case textparse.EntrySeries:
			var set labels.Labels
			p.Labels(&set)
			_, repeated := set.HasDuplicateLabelNames()
			if set = set.WithoutEmpty(); repeated || (!set.IsEmpty() && (!set.Has(model.MetricNameLabel) || !set.IsValid(model.UTF8Validation))) {
				return nil, errors.New("invalid labels")
			}
			_, at, v := p.Series()
			timestamp := int64(noTimestamp)
			if at != nil {
				timestamp = max(*at, noTimestamp+1)
			}
			lines = append(lines, fuzzLine(set, v, timestamp))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return lines, err
}
