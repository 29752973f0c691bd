package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	api "gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/daemon/daemontest"
	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

const annotation = "__meta_kubernetes_pod_annotation_"

var longName = "long_" + strings.Repeat("n", 200)

// exposition has seven series that the job shop keeps. Z sorts before __name__, and a family is split.
var exposition = `# HELP requests_total Requests.
# TYPE requests_total counter
requests_total{code="200"} 1
requests_total{code="404"} 1
debug_only 1
old_name 1
capitals{Z="1"} 1
capitals{Z="2"} 1
requests_total{code="500"} 1
` + longName + " 1\n"

const inspectedJobs = `
remote_write: [{url: "%[1]s?key=hunter2"}]
scrape_configs:
  - job_name: serviceMonitor/shop/web/0
    scrape_interval: 2s
    params: {token: [hunter2]}
    static_configs: [%[2]s]
    relabel_configs:
      - {action: keep, source_labels: [__meta_kubernetes_pod_annotation_scrape], regex: "yes"}
      - {action: drop, source_labels: [__meta_kubernetes_pod_annotation_kubectl_kubernetes_io_last_applied_configuration], regex: x}
      - {source_labels: [__meta_kubernetes_pod_annotation_key], target_label: __param_key}
      - {source_labels: [__meta_kubernetes_pod_annotation_dsn], regex: 'host=(\w+).*', target_label: db}
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
      - {action: labeldrop, regex: secret}
    metric_relabel_configs:
      - {action: drop, source_labels: [__name__], regex: debug_only}
      - {source_labels: [__name__], regex: old_name, target_label: __name__, replacement: new_name}
  - {job_name: failing, scrape_interval: 4s, static_configs: [{targets: ["%[3]s"]}]}
  - {job_name: hanging, scrape_interval: 1h, scrape_timeout: 1h, static_configs: [{targets: ["%[4]s"]}]}
`

// discoveredPod is a static group that has what Kubernetes would tell of a pod, with a credential wherever one can be.
func discoveredPod(address, namespace, name, scrape string) string {
	return fmt.Sprintf(`{targets: [%q], labels: {__tmp_token: hunter2, secret: hunter2,
      __meta_kubernetes_namespace: %s, __meta_kubernetes_pod_name: %s, __meta_kubernetes_pod_label_tier: front,
      %[4]sscrape: %[5]q, %[4]sunread: hunter2, %[4]skey: hunter2, %[4]sdsn: "host=db password=hunter2",
      %[4]skubectl_kubernetes_io_last_applied_configuration: hunter2}},`, address, namespace, name, annotation, scrape)
}

func page[T any](t *testing.T, base, path string, query api.Query) (decoded T) {
	status, body := daemontest.Ask(t, http.MethodGet, base+path+"?"+query.Values().Encode())
	require.Equal(t, http.StatusOK, status, body)
	require.NotContains(t, body, "hunter2")
	require.NoError(t, json.Unmarshal([]byte(body), &decoded), body)
	return decoded
}

// startInspected returns once every target has been tried, and one is in the middle of a scrape that does not end.
func startInspected(t *testing.T) (base string, summary api.Summary) {
	var hangs atomic.Bool
	receiver, dir := metricstest.NewReceiver(t, metricstest.Status(http.StatusServiceUnavailable)), t.TempDir()
	shop := metricstest.Exporter(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, exposition) })
	pods := discoveredPod(shop, "shop", "web-1", "yes") + discoveredPod(shop, "shop", "web-0", "yes") + discoveredPod(shop, "other", "far", "yes") +
		discoveredPod(shop, "shop", "shy", "no") + discoveredPod("user:hunter2@"+shop, "shop", "wrong", "yes")
	config := fmt.Sprintf(inspectedJobs, receiver.URL, pods,
		metricstest.Exporter(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }),
		metricstest.Exporter(t, func(_ http.ResponseWriter, r *http.Request) { hangs.Store(true); <-r.Context().Done() }))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))
	_, base = start(t, dir)
	metricstest.WaitFor(t, "every target has been tried", func() bool {
		summary = page[api.Summary](t, base, api.SummaryPath, api.Query{})
		return hangs.Load() && len(summary.Jobs) == 3 && strings.Contains(summary.Jobs[0].TargetError, "418") && summary.Jobs[2].Up == 3 &&
			len(summary.Destinations) == 1 && summary.Destinations[0].LastError != "" && summary.Destinations[0].WaitingSeconds > 0
	})
	return base, summary
}

func TestInspection(t *testing.T) {
	t.Parallel()
	base, summary := startInspected(t)
	t.Run("summary", func(t *testing.T) {
		assert.Equal(t, api.Version, summary.Version)
		assert.Equal(t, api.Counts{Down: 1}, summary.Jobs[0].Counts)
		assert.Equal(t, api.Counts{Unknown: 1}, summary.Jobs[1].Counts)
		assert.Equal(t, api.Counts{Up: 3, Dropped: 1}, summary.Jobs[2].Counts)
		assert.Contains(t, summary.Jobs[2].Error, "holds credentials")
		assert.Contains(t, summary.Destinations[0].LastError, "503")
		assert.Positive(t, summary.Destinations[0].Pending)
		assert.Positive(t, summary.Destinations[0].PendingBytes)
	})
	t.Run("usage", func(t *testing.T) { testUsage(t, base) })
	t.Run("filters", func(t *testing.T) { testFilters(t, base) })
	t.Run("labels", func(t *testing.T) { testLabels(t, base) })
	t.Run("bad queries", func(t *testing.T) {
		for _, query := range []string{"health=ill", "limit=-1", "limit=x", "selector=a+b", "nope=1", "pod=a&pod=b", "text=" + strings.Repeat("a", 2000)} {
			assert.Equal(t, http.StatusBadRequest, daemontest.Status(t, http.MethodGet, base+api.SearchPath+"?"+query), query)
		}
	})
	t.Run("compression", func(t *testing.T) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, base+api.SearchPath+"?discovered=true", nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		assert.True(t, response.Uncompressed)
	})
}

// usageOf waits out a scrape that a loaded machine has let time out.
func usageOf(t *testing.T, base string, query api.Query, series int) (usage api.Usage) {
	metricstest.WaitFor(t, fmt.Sprintf("%+v has %d series", query, series), func() bool {
		var total api.Volume
		usage = page[api.Usage](t, base, api.UsagePath, query)
		for _, job := range usage.Jobs {
			total.Add(job.Volume)
		}
		return total.Series == series
	})
	return usage
}

func testUsage(t *testing.T, base string) {
	const reports, each = 5, 7 + 5
	usage := usageOf(t, base, api.Query{}, 3*each+reports)
	instance, job := usage.Jobs[0].Instance, "serviceMonitor/shop/web/0"
	assert.Equal(t, []api.JobUsage{
		{Instance: instance, Job: "failing", Targets: 1, Volume: api.Volume{Series: reports, SamplesPerSecond: reports / 4.0}},
		{Instance: instance, Job: "hanging", Targets: 1},
		{Instance: instance, Job: job, Namespace: "other", Targets: 1, Volume: api.Volume{Series: each, SamplesPerSecond: each / 2}},
		{Instance: instance, Job: job, Namespace: "shop", Targets: 2, Volume: api.Volume{Series: 2 * each, SamplesPerSecond: each}},
	}, usage.Jobs)
	series := map[string]int{}
	for _, metric := range usage.Metrics {
		series[metric.Name] = metric.Series
	}
	assert.Equal(t, map[string]int{
		"requests_total": 9, "capitals": 6, "new_name": 3, longName: 3, "up": 4, "scrape_duration_seconds": 4,
		"scrape_samples_scraped": 4, "scrape_samples_post_metric_relabeling": 4, "scrape_series_added": 4,
	}, series)
	assert.Equal(t, api.MetricUsage{Name: "requests_total", Volume: api.Volume{Series: 9, SamplesPerSecond: 4.5}}, usage.Metrics[0])

	usageOf(t, base, api.Query{Namespace: "other"}, each)
	usageOf(t, base, api.Query{Selector: "pod in (web-0, web-1)"}, 2*each)
	assert.Len(t, usageOf(t, base, api.Query{Metric: "capitals"}, 6).Metrics, 1)
}

func testFilters(t *testing.T, base string) {
	const monitor = "serviceMonitor/shop/web"
	for _, test := range []struct {
		query   api.Query
		pods    []string
		matched int
	}{
		{api.Query{Job: monitor}, []string{"far", "web-0", "web-1"}, 3},
		{api.Query{Job: monitor, Limit: 2}, []string{"far", "web-0"}, 3},
		{api.Query{Job: "serviceMonitor/shop/we"}, nil, 0},
		{api.Query{Namespace: "shop"}, []string{"far", "web-0", "web-1"}, 3},
		{api.Query{Namespace: "other"}, []string{"far"}, 1},
		{api.Query{Namespace: "shop", Pod: "far"}, nil, 0},
		{api.Query{Pod: "shy"}, nil, 0},
		{api.Query{Pod: "shy", Health: api.Healths}, []string{"shy"}, 1},
		{api.Query{Health: []api.Health{api.Dropped}}, []string{"shy", "wrong"}, 2},
		{api.Query{Selector: "db=db,pod!=far"}, []string{"web-0", "web-1"}, 2},
		{api.Query{Text: "POD=web shop/web-1"}, []string{"web-1"}, 1},
		{api.Query{Text: "hunter", Health: api.Healths}, nil, 0},
	} {
		found := page[api.Search](t, base, api.SearchPath, test.query)
		var pods []string
		for _, target := range found.Targets {
			pods = append(pods, target.Pod)
		}
		assert.Equal(t, test.pods, pods, "%+v", test.query)
		assert.Equal(t, test.matched, found.Matched.Active()+found.Matched.Dropped, "%+v", test.query)
	}
}

func testLabels(t *testing.T, base string) {
	byPod := map[string]api.Target{}
	for _, target := range page[api.Search](t, base, api.SearchPath, api.Query{Health: api.Healths, Discovered: true}).Targets {
		byPod[target.Pod] = target
	}
	assert.Subset(t, byPod["web-0"].Labels, map[string]string{"db": "db", "namespace": "shop", "pod": "web-0"})
	assert.Subset(t, byPod["web-0"].Discovered, map[string]string{
		"__meta_kubernetes_pod_name": "web-0", "__meta_kubernetes_pod_label_tier": "front", "__metrics_path__": "/metrics",
		annotation + "scrape": "yes", annotation + "unread": api.Masked, "__param_token": api.Masked,
	})
	assert.Equal(t, "no", byPod["shy"].Discovered[annotation+"scrape"])
	assert.Equal(t, []string{annotation + "scrape"}, byPod["shy"].RuleLabels)
	assert.Contains(t, byPod["wrong"].Error, "it is invalid")
}
