package scrape

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

// line describes a sample of the rig's default target.
func line(name, rest string) string {
	return fmt.Sprintf(`{__name__=%q, instance="a", job="j"} %s`, name, rest)
}

func gzipped(t testing.TB, body []byte) answer {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := w.Write(body)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return answer{status: http.StatusOK, contentType: textType, body: compressed.Bytes(), gzipped: true}
}

func TestBoundsStayAsExposedUnlessNormalized(t *testing.T) {
	const body = "# TYPE h histogram\nh_bucket{le=\"1\"} 1\n# TYPE s summary\ns{quantile=\"0\"} 1\n# TYPE g gauge\ng{le=\"2\"} 1\n"
	for _, fields := range []string{"", "convert_classic_histograms_to_nhcb: true, always_scrape_classic_histograms: true"} {
		r := newRig(t, fields)
		for at, suffix := range []string{"", "", ".0", ".0", ""} {
			r.normalize = suffix != ""
			r.configure(fields)
			got := strings.Join(without(r.scrape(int64(at+1), body), " stale "), "\n")
			require.Contains(t, got, `le="1`+suffix+`"`)
			require.Contains(t, got, `quantile="0`+suffix+`"`)
			require.Contains(t, got, `le="2"`)
		}
	}
}

func TestClassicHistogramsBecomeNative(t *testing.T) {
	r := newRig(t, "convert_classic_histograms_to_nhcb: true")
	for at := range int64(2) {
		require.Equal(t, []string{
			line("h", fmt.Sprint("{{schema:-53 count:3 sum:9 custom_values:[1] buckets:[2 1]}} @", at+1)), line("g", fmt.Sprint("1 @", at+1)),
		}, r.scrape(at+1, "# TYPE h histogram\nh_bucket{le=\"1\"} 2\nh_bucket{le=\"+Inf\"} 3\nh_sum 9\nh_count 3\n# TYPE g gauge\ng 1\n"))
	}
	require.Equal(t, []string{line("h", "stale @3")}, without(r.scrape(3, "g 1\n"), `"g"`))
}

func TestContentTypeFallsBack(t *testing.T) {
	for _, contentType := range []string{"", "application/json", "text/plain; =", "text/html"} {
		a := answer{status: http.StatusOK, contentType: contentType, body: []byte("m 1 5\n# EOF\n")}
		require.Equal(t, []string{line("m", "1 @5")}, withoutReports(newRig(t, "").scrapeTarget(0, 9000, a)))
		r := newRig(t, "fallback_scrape_protocol: OpenMetricsText1.0.0")
		require.Equal(t, []string{line("m", "1 @5000")}, withoutReports(r.scrapeTarget(0, 9000, a)))
	}
}

func TestAFailedScrapeSendsOnlyStaleMarkers(t *testing.T) {
	cutShort := gzipped(t, []byte("a 2\nc 2\n"))
	cutShort.body = cutShort.body[:len(cutShort.body)-4]
	for _, broken := range []answer{text("a 2\nc 2\nb{ 2\n"), text("a 2\nc{x=\"1\",x=\"2\"} 2\n"), cutShort} {
		r := newRig(t, "")
		r.scrape(1, "a 1\nb 1\n")
		got := r.scrapeTarget(0, 2, broken)
		require.Contains(t, got, line("up", "0 @2"))
		require.Equal(t, []string{line("a", "stale @2"), line("b", "stale @2")}, withoutReports(got))
		require.Equal(t, 2, r.group.CacheEntries())
		require.Empty(t, withoutReports(r.scrapeTarget(0, 3, broken)))
		require.Equal(t, []string{line("a", "4 @4")}, r.scrape(4, "a 4\n"))
	}
}

func TestExposedTimestampsAreSentOnceAndInOrder(t *testing.T) {
	r := newRig(t, "")
	require.Equal(t, []string{line("a", "1 @10"), line("a", "2 @20")}, r.scrape(100, "a 1 10\na 2 20\na 3 15\n"))
	require.Empty(t, r.scrape(200, "a 9 20\n"))
	require.Equal(t, []string{line("a", "4 @30")}, r.scrape(300, "a 4 30\n"))
	require.Empty(t, r.scrape(400, "# nothing\n"), "no stale marker")
}

func TestTimestampsAreRememberedThroughFailures(t *testing.T) {
	for fields, want := range map[string][]string{"": {line("b", "2 @150")}, "track_timestamps_staleness: true": nil} {
		r := newRig(t, fields)
		r.scrape(100, "a 1 90\nb 1 90\n")
		r.scrapeTarget(0, 200, answer{status: http.StatusServiceUnavailable})
		r.scrapeTarget(0, 300, answer{status: http.StatusServiceUnavailable})
		require.ElementsMatch(t, want, r.scrape(400, "a 1 90\nb 2 150\n"))
		require.Len(t, r.scrape(500, "a 1 450\nb 2 450\n"), 2)
	}
}

func TestAnExemplarIsSentOnce(t *testing.T) {
	r := newRig(t, "fallback_scrape_protocol: OpenMetricsText1.0.0")
	exemplars := func(at int64, exemplar string) int {
		lines := r.scrapeTarget(0, at, answer{status: http.StatusOK, body: []byte("a 1 # " + exemplar + "\n# EOF\n")})
		return len(lines) - len(without(lines, " # "))
	}
	require.Equal(t, 1, exemplars(1000, `{id="1"} 1`))
	require.Equal(t, 0, exemplars(2000, `{id="1"} 1`))
	require.Equal(t, 1, exemplars(3000, `{id="2"} 1 2.5`))
	require.Equal(t, 0, exemplars(4000, `{id="2"} 1 2.5`))
	require.Equal(t, 0, exemplars(5000, `{id="`+strings.Repeat("x", 200)+`"} 1 4.5`))
}

func TestEntriesAreSharedAndEvicted(t *testing.T) {
	targets := []model.LabelSet{{model.AddressLabel: "a"}, {model.AddressLabel: "b"}}
	r := newRig(t, "", targets...)
	for i := range int64(50) {
		for target := range targets {
			r.scrapeTarget(target, i+1, text(fmt.Sprintf("# HELP same Same.\n# TYPE same gauge\nsame 1\nchurn{n=\"%d\",t=\"%d\"} 1\n", i, target)))
		}
		require.Equal(t, 3, r.group.CacheEntries())
	}
	require.Equal(t, []prompb.MetricMetadata{{MetricFamilyName: "same", Help: "Same.", Type: prompb.MetricMetadata_GAUGE}}, r.group.Metadata())

	r.pool.Close(true)
	r.group.Close()
	require.Empty(t, r.group.tables)
	stale := r.sink.take(t)
	require.Len(t, stale, 2*(2+reportTimeout))
	require.Empty(t, without(stale, " stale "))
}

func TestChangedRulesMarkOnlyWhatIsGone(t *testing.T) {
	r := newRig(t, "")
	r.scrape(1, "a 1\nb 1\n")
	r.configure("metric_relabel_configs: [{action: drop, source_labels: [__name__, instance], regex: 'b;a'}, {target_label: job, replacement: j}]")
	require.Equal(t, []string{line("a", "2 @2"), line("b", "stale @2")}, r.scrape(2, "a 2\nb 2\n"))
}

func TestAReplacedTargetGetsNoStaleMarkers(t *testing.T) {
	r := newRig(t, "")
	r.scrape(1, "a 1\n")
	r.configure("metrics_path: /other")
	r.group.Close()
	require.Empty(t, r.sink.take(t))
}

func TestATargetThatComesAndGoesIsStaleOnlyAfterItsLastSample(t *testing.T) {
	r := newRig(t, "")
	nextMillisecond := func() int64 {
		start := time.Now().UnixMilli()
		require.Eventually(t, func() bool { return time.Now().UnixMilli() > start }, time.Minute, time.Millisecond)
		return time.Now().UnixMilli()
	}
	r.scrape(1, "a 1\nb 1\n")
	r.pool.Update(0, groupOf())
	returned := nextMillisecond()
	r.configure("")
	r.scrape(returned, "a 1\n")
	nextMillisecond()
	r.pool.Close(true)
	r.group.Close()

	markers := withoutReports(r.sink.take(t))
	require.Len(t, markers, 3)
	for _, marker := range markers {
		_, at, _ := strings.Cut(marker, " stale @")
		require.Greater(t, at, fmt.Sprint(returned), marker)
	}
	require.Empty(t, r.group.departures)
}

func TestWriteRulesAndExternalLabels(t *testing.T) {
	r := newRig(t, "", model.LabelSet{model.AddressLabel: "a", "region": "own"}, model.LabelSet{model.AddressLabel: "b"})
	rules := jobConfig(t, `metric_relabel_configs: [{action: drop, source_labels: [__name__], regex: 'up|scrape_.*|secret'},
  {source_labels: [cluster, instance], regex: 'c;b', target_label: job, replacement: moved}]`).MetricRelabelConfigs
	filtered := &recorder{}
	r.group.SetOutputs(labels.FromStrings("cluster", "c", "region", "external"),
		[]Output{{Sink: filtered, Relabel: rules, MaxSamples: 1}, {Sink: r.sink, MaxSamples: 100}})

	body := text("m 1\nsecret{cluster=\"exposed\"} 1\n")
	require.Equal(t, []string{
		`{__name__="m", cluster="c", instance="a", job="j", region="own"} 1 @1`,
		`{__name__="secret", cluster="exposed", instance="a", job="j", region="own"} 1 @1`,
	}, withoutReports(r.scrapeTarget(0, 1, body)))
	r.scrapeTarget(1, 1, body)
	require.Equal(t, []string{
		`{__name__="m", cluster="c", instance="a", job="j", region="own"} 1 @1`,
		`{__name__="m", cluster="c", instance="b", job="moved", region="external"} 1 @1`,
	}, filtered.take(t))
}

func TestATargetWithMoreLabelsThanSlots(t *testing.T) {
	target, want := model.LabelSet{model.AddressLabel: "a"}, map[string]string{"__name__": "m", "instance": "a", "job": "j"}
	for i := range maxSlots + 10 {
		name := fmt.Sprint("l", i)
		target[model.LabelName(name)], want[name] = "v", "v"
	}
	require.Equal(t, []string{sampleLine(labels.FromMap(want), 1, 1)}, newRig(t, "", target).scrape(1, "m 1\n"))
}

func TestOversizedResponsesFail(t *testing.T) {
	var many []byte
	for i := range sampleLimitSlack + 20_000 {
		many = fmt.Appendf(many, "m%d 1\n", i)
	}
	for _, c := range []struct {
		fields string
		body   []byte
		want   string
	}{
		{"body_size_limit: 1KB", bytes.Repeat([]byte("a 1\n"), 300), "body_size_limit exceeded"},
		{"", make([]byte, 3*maxLineBytes), "a line of more than"},
		{"", bytes.Repeat([]byte("a 1\n"), 2*repeatCheckRows), "repeats the same lines"},
		{"sample_limit: 5", many, "sample_limit exceeded: 10"},
	} {
		r := newRig(t, c.fields)
		require.Empty(t, withoutReports(r.scrapeTarget(0, 1, gzipped(t, c.body))))
		require.ErrorContains(t, r.lastError(), c.want)
		require.Zero(t, r.group.CacheEntries())
	}
}

// distinctLines is a response in which every series differs. With a negative count it never ends.
type distinctLines struct {
	left, made int
	pending    []byte
}

func (d *distinctLines) Read(p []byte) (int, error) {
	for ; len(d.pending) < len(p) && d.left != 0; d.left, d.made = d.left-1, d.made+1 {
		d.pending = append(strconv.AppendInt(append(d.pending, 'm'), int64(d.made), 36), " 1\n"...)
	}
	if len(d.pending) == 0 {
		return 0, io.EOF
	}
	n := copy(p, d.pending)
	d.pending = d.pending[:copy(d.pending, d.pending[n:])]
	return n, nil
}

func TestOnlyAResponseThatEndsInTimeIsCached(t *testing.T) {
	const series = previewAfter / entryBytes
	for _, count := range []int{-1, series} {
		rig := newRig(t, "")
		rig.scrape(1, "")
		r := newReading(rig.pool.settings, rig.target(0).table)
		r.share = share{room: newRoom(), ctx: t.Context()}
		err := r.read(&distinctLines{left: count}, textparse.ParserOptions{})
		if count < 0 {
			require.ErrorIs(t, err, errTooManyLines)
			require.Less(t, r.table.size(), series)
		} else {
			require.NoError(t, err)
			require.Equal(t, series, r.table.size())
		}
	}
}

func TestTargetLimit(t *testing.T) {
	r := newRig(t, "target_limit: 1", model.LabelSet{model.AddressLabel: "a"}, model.LabelSet{model.AddressLabel: "b"})
	require.Empty(t, r.scrape(1, "m 1\n"))
	require.ErrorContains(t, r.lastError(), "target_limit exceeded")
	r.pool.Update(0, groupOf(model.LabelSet{model.AddressLabel: "a"}, model.LabelSet{model.AddressLabel: "a", "__meta_x": "y"}))
	require.Len(t, r.scrape(2, "m 1\n"), 1)
}

func TestUnsupportedFieldsAreRefused(t *testing.T) {
	_, err := newSettings(Job{Config: jobConfig(t, "scrape_failure_log_file: x")})
	require.ErrorContains(t, err, "scrape_failure_log_file")
}

func TestATenantCannotRelabelItsWayToATinyInterval(t *testing.T) {
	r := newRig(t, "")
	cfg := jobConfig(t, "relabel_configs: [{target_label: __scrape_interval__, replacement: 1ms}, {target_label: __scrape_timeout__, replacement: 1ms}]")
	require.NoError(t, r.pool.Configure(Job{Config: cfg, Untrusted: true}))
	r.pool.Update(0, groupOf(model.LabelSet{model.AddressLabel: "a"}))
	r.pool.Sweep()
	require.ErrorContains(t, r.pool.Status().Err, "at least 100ms")
	require.Empty(t, r.pool.Status().Targets)
}

func TestATimeOutCoversHeadersAndBody(t *testing.T) {
	for _, sendHeaders := range []bool{false, true} {
		address := metricstest.Exporter(t, func(w http.ResponseWriter, request *http.Request) {
			if sendHeaders {
				w.(http.Flusher).Flush()
			}
			<-request.Context().Done()
		})
		r := newRig(t, "scrape_timeout: 50ms", model.LabelSet{model.AddressLabel: model.LabelValue(address)})
		r.pool.settings.client = &http.Client{}
		r.scrape(1, "")
		require.ErrorContains(t, r.lastError(), "scrape_timeout of 50ms passed")
	}
}

func TestScrapesSettleOnTheirPhaseWithoutAGap(t *testing.T) {
	for _, interval := range []time.Duration{70 * time.Millisecond, time.Second, 1100 * time.Millisecond, time.Minute} {
		for hash := range uint64(500) {
			hash *= 0x9e3779b97f4a7c15
			times := []time.Time{time.Unix(1_800_000_000, int64(hash%1e11))}
			for i := range 4 {
				times = append(times, nextScrape(times[i], interval, hash, i == 0))
				require.LessOrEqual(t, times[i+1].Sub(times[i]), interval)
				require.GreaterOrEqual(t, times[i+1].Sub(times[i]), interval/2)
			}
			require.Equal(t, interval, times[4].Sub(times[3]))
			require.Zero(t, time.Duration(times[4].UnixNano())%interval%tick)
		}
	}
}

func TestAnAddedShardTakesOnlyItsShare(t *testing.T) {
	counts := make([]int, 4)
	for key := range uint64(4000) {
		key *= 0x9e3779b97f4a7c15
		before, after := jumpHash(key, 3), jumpHash(key, 4)
		require.True(t, after == before || after == 3)
		counts[after]++
	}
	require.Greater(t, slices.Min(counts), 900)
}
