package conformance

import (
	"bytes"
	"compress/gzip"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"
)

var differentialJobs = map[string]string{
	"defaults":          "",
	"honor labels":      "honor_labels: true",
	"ignore timestamps": "honor_timestamps: false",
	"track timestamps":  "track_timestamps_staleness: true",
	"extra metrics":     "extra_scrape_metrics: true",
	"sample limit":      "sample_limit: 110",
	"too many labels":   "label_limit: 10",
	"long names":        "label_name_length_limit: 17",
	"illegal names":     "metric_name_validation_scheme: legacy",
	"label limits met":  "label_limit: 11, label_name_length_limit: 21, label_value_length_limit: 200",
	"short values":      "label_value_length_limit: 20, metric_relabel_configs: [{action: labelkeep, regex: '__name__|pod|serial'}]",
	"legacy names":      "metric_name_validation_scheme: legacy, metric_relabel_configs: [{action: labeldrop, regex: '.*8s'}, {action: drop, source_labels: [__name__], regex: 'dotted.*'}]",
	"native":            "scrape_native_histograms: true",
	"custom buckets":    "convert_classic_histograms_to_nhcb: true",
	"native limits":     "scrape_native_histograms: true, always_scrape_classic_histograms: true, native_histogram_bucket_limit: 4, native_histogram_min_bucket_factor: 1.2",
	"drop rules":        "metric_relabel_configs: [{action: drop, source_labels: [__name__], regex: 'drop_.*'}, {action: labeldrop, regex: 'id|pod'}]",
	"rules that read the target": `metric_relabel_configs: [
		{source_labels: [pod, id], regex: '(.+);(.+)', target_label: joined, replacement: '$1/$2'},
		{action: labelmap, regex: 'name(.*)', replacement: 'copied_$1'},
		{action: uppercase, source_labels: [copied_space], target_label: loud},
		{action: dropequal, source_labels: [zz], target_label: Zone},
		{action: hashmod, source_labels: [instance], modulus: 8, target_label: bucket},
		{target_label: job, replacement: forced}]`,
}

func TestGeneratedExpositions(t *testing.T) {
	targets := []model.LabelSet{
		{"namespace": "blue", "pod": "one", "Zone": "x"},
		{"namespace": "blue", "pod": "two-with-a-rather-long-name", "Zone": "y"},
	}
	for seed, name := range slices.Sorted(maps.Keys(differentialJobs)) {
		t.Run(name, func(t *testing.T) {
			results := Compare(t, Case{
				Job: differentialJobs[name], Targets: targets, Scrapes: int(formats) * scrapesPerFormat,
				NewScript: func() Script {
					g := newGenerator(uint64(seed))
					g.lagging = name != "track timestamps"
					return g.next
				},
			})
			alwaysFails := slices.Contains([]string{"too many labels", "long names", "illegal names"}, name)
			require.Equal(t, !alwaysFails, strings.Contains(outcomes(results), "1"), "the case does not test what it says")
		})
	}
}

func typed(contentType, body string) Answer {
	return Answer{ContentType: contentType, Body: []byte(body)}
}

func text(body string) Answer { return typed("text/plain; version=0.0.4", body) }

func openMetrics(body string) Answer {
	return typed("application/openmetrics-text; version=1.0.0; charset=utf-8", body)
}

// gzipped makes one gzip member of each piece.
func gzipped(pieces ...string) Answer {
	var body bytes.Buffer
	for _, piece := range pieces {
		w := gzip.NewWriter(&body)
		_, _ = w.Write([]byte(piece))
		_ = w.Close()
	}
	answer := text(body.String())
	answer.Encoding = "gzip"
	return answer
}

func changed(a Answer, change func(*Answer)) Answer {
	change(&a)
	return a
}

// outcomes has a 1 for each scrape that succeeded and a 0 for each that failed.
func outcomes(results []Result) (ups string) {
	for _, result := range results {
		ups += map[bool]string{true: "1", false: "0"}[result.Up]
	}
	return ups
}

type writtenCase struct {
	job     string
	answers []Answer
	ups     string
}

var good = text("a 1\n")

var writtenCases = map[string]writtenCase{
	"sample_limit": {"sample_limit: 2", []Answer{text("a 1\nb 1\n"), text("a 1\nb 1\nc 1\n"), text("a 1\nb 1\na 2\n")}, "101"},
	"sample_limit after rules": {
		"sample_limit: 1, metric_relabel_configs: [{action: drop, source_labels: [__name__], regex: b}]",
		[]Answer{text("a 1\nb 1\n"), text("a 1\nb 1\nc 1\n")}, "10",
	},
	"label_limit":              {"label_limit: 6", []Answer{text("a{b=\"1\",c=\"\"} 1\n"), text("a{b=\"1\",c=\"1\"} 1\n")}, "10"},
	"label_name_length_limit":  {"label_name_length_limit: 9", []Answer{text("a{abcdefghi=\"1\"} 1\n"), text("a{abcdefghij=\"1\"} 1\n")}, "10"},
	"label_value_length_limit": {"label_value_length_limit: 6", []Answer{text("a{b=\"☃☃\"} 1\n"), text("a{b=\"☃☃x\"} 1\n"), text("abcdefg 1\n")}, "100"},
	"body_size_limit": {
		"body_size_limit: 100B, extra_scrape_metrics: true",
		[]Answer{text(strings.Repeat("\n", 95) + "a 1\n"), text(strings.Repeat("\n", 96) + "a 1\n"), gzipped(strings.Repeat("a 1\n", 25)), gzipped("a 1\n")}, "1001",
	},
	"statuses":     {"", []Answer{good, {Status: http.StatusNoContent}, good, changed(good, func(a *Answer) { a.Status = http.StatusAccepted })}, "1010"},
	"empty bodies": {"", []Answer{good, text(""), good, openMetrics(""), good, {}, text("\n"), good}, "11111111"},
	"compression": {"", []Answer{
		gzipped("a 1\n"), gzipped("a 1\nb", " 2\n"), gzipped(""), changed(good, func(a *Answer) { a.Encoding = "gzip" }),
		changed(gzipped("a 1\n"), func(a *Answer) { a.Body = a.Body[:len(a.Body)-4] }),
		changed(gzipped("a 1\n"), func(a *Answer) { a.Body[len(a.Body)-6]++ }),
		changed(gzipped("a 1\n"), func(a *Answer) { a.Body = append(a.Body, "trailing rubbish"...) }),
		changed(good, func(a *Answer) { a.Encoding = "identity" }),
	}, "11100001"},
	"no compression": {"enable_compression: false", []Answer{good, gzipped("a 1\n")}, "11"},
	"cut short":      {"extra_scrape_metrics: true", []Answer{good, changed(good, func(a *Answer) { a.Missing = 1 }), good}, "101"},
	"params": {
		`metrics_path: '/a b/%2F', params: {module: [x, y], 'match[]': ['{a="b&c"}'], kept: [z]}, scrape_timeout: 1500ms,
		relabel_configs: [{target_label: __param_module, replacement: 'é +'}, {source_labels: [__param_kept], target_label: copy}]`,
		[]Answer{good}, "1",
	},
	"timeout from a label": {"extra_scrape_metrics: true, relabel_configs: [{target_label: __scrape_timeout__, replacement: 7s}]", []Answer{good}, "1"},
	"credentials":          {"basic_auth: {username: é, password: 'a:b'}, http_headers: {X-A: {values: [b, c], secrets: [d]}}", []Answer{good}, "1"},
	"protocols":            {"scrape_protocols: [OpenMetricsText0.0.1, PrometheusProto, PrometheusText1.0.0]", []Answer{good}, "1"},
	"UTF-8 names":          {"", []Answer{text("{\"a.b\",\"é\"=\"1\"} 1\n"), text("{\"a.b\",b=\"\xff\"} 1\n"), openMetrics("{\"☃\"} 1\n# EOF\n")}, "101"},
	"legacy names":         {"metric_name_validation_scheme: legacy", []Answer{text("{\"a\"} 1\n"), text("{\"a.b\"} 1\n"), text("a{\"b.c\"=\"1\"} 1\n")}, "100"},
	"escaping underscores": {"metric_name_escaping_scheme: underscores", []Answer{text("a_b 1\n")}, "1"},
	"escaping dots":        {"metric_name_escaping_scheme: dots", []Answer{text("a_dot_b 1\n")}, "1"},
	"escaping values":      {"metric_name_escaping_scheme: values", []Answer{text("U__a_2e_b 1\n")}, "1"},
	"loose text": {"", []Answer{
		text("a 1"), text("  a{b=\"c\",} 1 \n\ta { b = \"d\" }\t2\n"), text("a{} 1\n#\n#TYPE\n# EOF\nb inf\n"),
		text("a 1\r\n"), text("\ufeffa 1\n"), text("# TYPE a nonsense\na 1\n"), text("a{b=\"\\x\"} 1\n"), text("<html>\n"),
	}, "11100010"},
	"strict OpenMetrics": {"", []Answer{
		openMetrics("a 1\n# EOF"), openMetrics("a 1\n"), openMetrics("a 1\n\n# EOF\n"),
		openMetrics("# TYPE a counter\na_total 1\na_created 5\n# TYPE b info\nb_info 1\n# EOF\n"),
	}, "1001"},
	"bounds": {"", []Answer{text("# TYPE h histogram\nh_bucket{le=\"1\"} 1\nh_bucket{le=\"1e3\"} 1\n# TYPE s summary\ns{quantile=\"0\"} 1\n"), good}, "11"},
	"exemplars": {"", []Answer{
		openMetrics("a_total 1 # {t=\"1\"} 1 10\n# EOF\n"), openMetrics("a_total 2 # {t=\"1\"} 1 10\n# EOF\n"),
		openMetrics("a_total 3 # {t=\"2\"} 1 11\n# EOF\n"), unavailable, openMetrics("a_total 3 # {t=\"2\"} 1 11\n# EOF\n"),
		openMetrics("a_total 4 # {} 1\n# EOF\n"), openMetrics("a_total 5 # {} 1\n# EOF\n"),
	}, "1110111"},
	"no name left": {"metric_relabel_configs: [{action: labeldrop, regex: __name__}]", []Answer{good}, "0"},
	"merged series": {
		"metric_relabel_configs: [{action: labeldrop, regex: b}]",
		[]Answer{text("a{b=\"1\"} 1\na{b=\"2\"} 2\n"), text("a{b=\"2\"} 3\n"), text("c 1\n")}, "111",
	},
	"fallback_scrape_protocol": {"fallback_scrape_protocol: OpenMetricsText1.0.0", []Answer{typed("", "a 1 2\n# EOF\n"), typed("", "a 1\n"), good}, "101"},
}

func TestWrittenExpositions(t *testing.T) {
	for name, c := range writtenCases {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, c.ups, outcomes(Compare(t, Replay(c.job, c.answers...))))
		})
	}
}

// Prometheus 2 read whatever it did not recognise as text, which version 3 does only when told to.
func TestExportersThatWorkedUnderPrometheus2(t *testing.T) {
	var answers []Answer
	for _, contentType := range []string{
		"", "text/plain", "TEXT/PLAIN; charset=UTF-8", "text/html", "application/json", "application/octet-stream",
		"text/plain; version=0.0.4; charset", "text/plain, text/plain", "text", "application/openmetrics-text; =",
	} {
		answers = append(answers, typed(contentType, "# a comment\na 1\n"))
	}
	c := Replay("", answers...)
	c.PrometheusOnly = "fallback_scrape_protocol: PrometheusText0.0.4"
	require.NotContains(t, outcomes(Compare(t, c)), "0")
}

func TestMetadata(t *testing.T) {
	for name, answer := range map[string]Answer{
		"text":        text("# HELP a Two\\nlines \\\\ \"é\".\n# TYPE a counter\na 1\n# HELP b Only help.\nb 1\n# TYPE \"c.d\" untyped\n# HELP e\n# TYPE e summary\n"),
		"OpenMetrics": openMetrics("# TYPE a_seconds counter\n# UNIT a_seconds seconds\n# HELP a_seconds \\\"x\\\"\na_seconds_total 1\n# TYPE b stateset\n# TYPE c gaugehistogram\n# EOF\n"),
	} {
		t.Run(name, func(t *testing.T) {
			c := Replay("", answer, answer)
			c.Metadata = true
			require.Equal(t, "11", outcomes(Compare(t, c)))
		})
	}
}
