//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/prometheus/prometheus/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"gleaner.dev/gleaner/internal/metrics/conformance"
)

const (
	nodeExporterAddress = "127.0.0.1:9100"
	capturesPerFormat   = 3
	// kubernetesJob has the kinds of setting that kube-prometheus uses.
	kubernetesJob = `honor_labels: true, track_timestamps_staleness: true, scrape_native_histograms: true, metric_relabel_configs: [
		{action: drop, source_labels: [__name__], regex: 'container_(spec|tasks)_.*|etcd_debugging_.*|go_gc_.*'},
		{action: drop, source_labels: [__name__, le], regex: 'apiserver_.*_bucket;(0\.15|0\.25|0\.35)'},
		{action: labeldrop, regex: 'id|subresource'},
		{source_labels: [pod], regex: '(.+)-[^-]+', target_label: workload}]`
)

// Our scrape loop and Prometheus's get the same successive responses of real programs.
func TestAloneRealExpositionsGivePrometheusSamples(t *testing.T) {
	admin, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	require.NoError(t, err)
	client, err := rest.HTTPClientFor(admin)
	require.NoError(t, err)
	startNodeExporter(t)
	kubelet := admin.Host + "/api/v1/nodes/" + nodeName + "/proxy/metrics"
	for _, program := range []struct {
		name, url, metric string
		client            *http.Client
	}{
		{"kube-apiserver", admin.Host + "/metrics", "apiserver_request_total", client},
		{"kubelet", kubelet, "kubelet_running_pods", client},
		{"cAdvisor", kubelet + "/cadvisor", "container_cpu_usage_seconds_total", client},
		{"etcd", "http://127.0.0.1:2379/metrics", "etcd_server_has_leader", http.DefaultClient},
		{"node_exporter", "http://" + nodeExporterAddress + "/metrics", "node_cpu_seconds_total", http.DefaultClient},
	} {
		var seen []string
		for _, protocol := range []config.ScrapeProtocol{config.PrometheusText0_0_4, config.OpenMetricsText1_0_0, config.PrometheusProto} {
			var answers []conformance.Answer
			for range capturesPerFormat {
				answers = append(answers, capture(t, program.client, program.url, protocol))
			}
			// A program that lacks a format answers in another.
			if slices.Contains(seen, answers[0].ContentType) {
				continue
			}
			seen = append(seen, answers[0].ContentType)
			t.Run(program.name+" "+string(protocol), func(t *testing.T) {
				require.Contains(t, string(answers[0].Body), program.metric)
				compareCaptures(t, answers)
			})
		}
	}
}

func compareCaptures(t *testing.T, answers []conformance.Answer) {
	const none = -1
	lines := 0
	compare := func(c conformance.Case, broken int) {
		for i, result := range conformance.Compare(t, c) {
			require.Equal(t, i != broken, result.Up, "scrape %d", i)
			lines += result.Lines
		}
	}
	plain := conformance.Replay("", answers...)
	plain.Metadata = true
	compare(plain, none)
	compare(conformance.Replay(kubernetesJob, answers...), none)

	converted := conformance.Replay("convert_classic_histograms_to_nhcb: true, always_scrape_classic_histograms: true", answers...)
	converted.NormalizeBounds = true
	compare(converted, none)

	broken := answers[1]
	broken.Body = slices.Concat(broken.Body[:len(broken.Body)/2], []byte("\n\x7f{ broken\n"))
	compare(conformance.Replay("", answers[0], broken, answers[2]), 1)
	t.Logf("%d samples are the same in %s", lines, answers[0].ContentType)
}

func capture(t require.TestingT, client *http.Client, url string, protocol config.ScrapeProtocol) conformance.Answer {
	request, err := http.NewRequest(http.MethodGet, url, http.NoBody)
	require.NoError(t, err)
	request.Header.Set("Accept", config.ScrapeProtocolsHeaders[protocol])
	response, err := client.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode, url)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return conformance.Answer{ContentType: response.Header.Get("Content-Type"), Body: body}
}

func startNodeExporter(t *testing.T) {
	// These collectors only read files, and are quick.
	exporter := exec.CommandContext(t.Context(), ".tools/exporters/node_exporter", "--web.listen-address", nodeExporterAddress, "--collector.disable-defaults")
	for _, name := range []string{"cpu", "diskstats", "filesystem", "loadavg", "meminfo", "netdev", "netstat", "os", "sockstat", "stat", "time", "uname", "vmstat"} {
		exporter.Args = append(exporter.Args, "--collector."+name)
	}
	require.NoError(t, exporter.Start())
	t.Cleanup(func() { _ = exporter.Wait() }) // The end of the context kills it.
	eventually(t, "node_exporter answers", func(c *assert.CollectT) {
		capture(c, http.DefaultClient, "http://"+nodeExporterAddress+"/metrics", config.PrometheusText0_0_4)
	})
}
