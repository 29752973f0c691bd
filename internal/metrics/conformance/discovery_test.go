package conformance

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	_ "github.com/prometheus/prometheus/discovery/file"
	_ "github.com/prometheus/prometheus/discovery/http"
	_ "github.com/prometheus/prometheus/discovery/kubernetes"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/testenv"
)

const preamble = "global: {scrape_interval: 500ms}\nremote_write: [{url: RECEIVER}]\n"

// ends waits until the target whose labels have the fragment is marked as gone.
func (a *agent) ends(fragment string) {
	a.t.Helper()
	metricstest.WaitFor(a.t, "the target is stale", func() bool {
		return slices.ContainsFunc(a.Samples(`"up"`, fragment), metricstest.Sample.Stale)
	})
}

func targetList(address, name string) string {
	return fmt.Sprintf(`[{"targets": [%q], "labels": {"name": %q, "__param_name": %[2]q}}]`, address, name)
}

func TestIncludedFilesAndFileDiscovery(t *testing.T) {
	t.Parallel()
	a, address := newAgent(t), metricstest.Exporter(t, echo)
	// Each relative path starts from the file that has it.
	a.write("jobs/a.yml", "scrape_configs: [{job_name: a, bearer_token_file: token, file_sd_configs: [{files: ['targets/*.json']}]}]")
	a.write("jobs/token", "inner")
	a.write("token", "outer")
	a.write("jobs/targets/t.json", targetList(address, "first"))
	a.start(preamble + "scrape_config_files: ['jobs/*.yml']")
	a.sees(`job="a"`, `auth="Bearer inner"`, `path="/metrics?name=first"`, `timeout="0.5"`)

	a.write("jobs/targets/t.json", targetList(address, "second"))
	a.sees(`path="/metrics?name=second"`)
	a.ends(`name="first"`)

	a.write("jobs/b.yml", "scrape_configs: [{job_name: b, static_configs: "+targetList(address, "third")+"}]")
	require.NoError(t, a.source.Reload())
	a.sees(`job="b"`, "echo")
}

func TestHTTPDiscovery(t *testing.T) {
	t.Parallel()
	address := metricstest.Exporter(t, echo)
	var name atomic.Value
	var outages atomic.Int32
	name.Store("first")
	registry := metricstest.Exporter(t, func(w http.ResponseWriter, r *http.Request) {
		if name.Load() == "" || r.Header.Get("Authorization") != "Bearer t" {
			outages.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(w, targetList(address, name.Load().(string)))
	})
	a := newAgent(t)
	a.write("token", "t")
	a.start(preamble + "scrape_configs: [{job_name: j, http_sd_configs: [{url: 'http://" + registry + "', refresh_interval: 100ms, bearer_token_file: token}]}]")
	a.sees("echo", `name="first"`)

	name.Store("")
	metricstest.WaitFor(t, "discovery fails", func() bool { return outages.Load() >= 2 })
	require.Len(t, a.collector.Status().ActiveTargets, 1, "targets outlast an outage of discovery")
	name.Store("second")
	a.sees("echo", `name="second"`)
	a.ends(`name="first"`)
}

func TestKubernetesDiscovery(t *testing.T) {
	t.Parallel()
	server := testenv.Start(t)
	cluster, err := kubernetes.NewForConfig(server.Config)
	require.NoError(t, err)
	_, port, err := net.SplitHostPort(metricstest.Exporter(t, echo))
	require.NoError(t, err)
	a := newAgent(t)
	a.write("kubeconfig", string(server.KubeConfig))
	a.start(preamble + `
scrape_configs:
- job_name: nodes
  kubernetes_sd_configs: [{role: node, kubeconfig_file: kubeconfig}]
  relabel_configs: [{action: labelmap, regex: __meta_kubernetes_node_label_(.+)}]
`)
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "n", Labels: map[string]string{"zone": "z"}},
		Status:     corev1.NodeStatus{Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}}},
	}
	number, err := strconv.Atoi(port)
	require.NoError(t, err)
	node.Status.DaemonEndpoints.KubeletEndpoint.Port = int32(number)
	_, err = cluster.CoreV1().Nodes().Create(t.Context(), node, metav1.CreateOptions{})
	require.NoError(t, err)
	a.sees("echo", `instance="n"`, `zone="z"`)
	require.NoError(t, cluster.CoreV1().Nodes().Delete(t.Context(), node.Name, metav1.DeleteOptions{}))
	a.ends(`instance="n"`)
}

func TestTargetLimitFailsEveryTargetUntilItIsMet(t *testing.T) {
	t.Parallel()
	a, address := newAgent(t), metricstest.Exporter(t, echo)
	a.write("a.json", targetList(address, "stays"))
	a.write("b.json", targetList(address, "goes"))
	a.start(preamble + "scrape_configs: [{job_name: j, target_limit: 1, file_sd_configs: [{files: ['*.json']}]}]")
	a.fails("target_limit")
	before := len(a.Samples("echo", `name="stays"`))
	a.write("b.json", "[]")
	a.Await(t, before+2, "echo", `name="stays"`)
}
