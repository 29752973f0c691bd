//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// requireUp waits for a healthy target of the job, and checks all its labels and its job name.
func requireUp(t *testing.T, agent, jobName string, want model.Metric) {
	t.Helper()
	want["__replica__"] = "replica-0"
	sample := only(t, awaitSamples(t, "up"+want.String()+" == 1"))
	delete(sample.Metric, model.MetricNameLabel)
	require.Equal(t, want, sample.Metric)
	require.Contains(t, jobNames(t, only(t, collectors(t, "monitoring", agent))), jobName)
}

func jobNames(t *testing.T, collector corev1.Pod) []string {
	t.Helper()
	var page struct {
		Data struct{ ActiveTargets []struct{ Job string } }
	}
	require.NoError(t, json.Unmarshal([]byte(pageOf(t, collector, "8080", "/api/v1/targets")), &page))
	var names []string
	for _, target := range page.Data.ActiveTargets {
		names = append(names, target.Job)
	}
	return names
}

// sampleAppLabels are those of the sample application's target, as the named cluster label's agent sends them.
func sampleAppLabels(t *testing.T, cluster model.LabelValue) model.Metric {
	t.Helper()
	var pod corev1.Pod
	eventually(t, "the sample application runs", func(c *assert.CollectT) {
		pod = only(c, pods(c, "sample", client.MatchingLabels{"app": "sample-app"}))
		require.NotEmpty(c, pod.Status.PodIP)
	})
	return model.Metric{
		"cluster": cluster, "job": "sample-app", "namespace": "sample", "service": "sample-app", "endpoint": "http",
		"pod": model.LabelValue(pod.Name), "container": "app", "instance": model.LabelValue(pod.Status.PodIP + ":8080"),
	}
}

func TestQuickStart(t *testing.T) {
	t.Parallel()
	explainFailure(t, "monitoring")

	requireUp(t, "main", "serviceMonitor/sample/sample-app/0", sampleAppLabels(t, "quickstart"))
	awaitSamples(t, `sample_requests_total{cluster="quickstart", job="sample-app", code="200"} > 0`)

	for i, path := range []model.LabelValue{"/metrics", "/metrics/cadvisor"} {
		requireUp(t, "main", fmt.Sprint("serviceMonitor/monitoring/kubelet/", i), model.Metric{
			"cluster": "quickstart", "job": "kubelet", "namespace": "kube-system", "service": "kubelet",
			"endpoint": "https-metrics", "node": nodeName, "instance": nodeIP + ":10250", "metrics_path": path,
		})
	}
	awaitSamples(t, `kubelet_running_pods{cluster="quickstart", job="kubelet"} > 0`)
	// honorLabels keeps cAdvisor's own namespace label.
	awaitSamples(t, `container_memory_working_set_bytes{cluster="quickstart", namespace="monitoring", container="prometheus"} > 0`)

	run(t, "kubectl", "wait", "--namespace=monitoring", "--for=condition=Ready", "metricsinstance/primary")
	requireOperatorWasNeverForbidden(t)
}

func TestPodMonitorExample(t *testing.T) {
	t.Parallel()
	explainFailure(t, "monitoring")
	run(t, "kubectl", "apply", "--filename", "examples/pod-monitor.yaml")

	operator := only(t, operators(t))
	requireUp(t, "main", "podMonitor/monitoring/gleaner-operator/0", model.Metric{
		"cluster": "quickstart", "job": "monitoring/gleaner-operator", "namespace": operatorNamespace, "endpoint": "metrics",
		"pod": model.LabelValue(operator.Name), "container": "operator", "instance": model.LabelValue(operator.Status.PodIP + ":8080"),
	})
	awaitSamples(t, `controller_runtime_reconcile_total{job="monitoring/gleaner-operator"} > 0`)
	require.Empty(t, query[model.Vector](t, `{job="monitoring/gleaner-operator", __name__=~"go_gc_.*"}`))
}

func TestProbeExample(t *testing.T) {
	t.Parallel()
	explainFailure(t, "monitoring")
	prober := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "probe_request{path=%q,module=%q,target=%q} 1\n", r.URL.Path, r.FormValue("module"), r.FormValue("target"))
	})
	service, endpoints := serviceFor("monitoring", "blackbox-exporter", prober)
	service.Spec.ClusterIP, service.Spec.Ports[0].Port = "", 9115
	create(t, append(endpoints, service)...)
	run(t, "kubectl", "apply", "--filename", "examples/probe.yaml")

	requireUp(t, "main", "probe/sample/front-page", model.Metric{
		"cluster": "quickstart", "job": "probe/sample/front-page", "namespace": "sample", "team": "web",
		"instance": "http://sample-app.sample.svc:8080/",
	})
	awaitSamples(t, `probe_request{path="/probe", module="http_2xx", target="http://sample-app.sample.svc:8080/"}`)
}

// The example pins the old agent's image, patches the reloader, and grants Endpoints but not EndpointSlices.
func TestGrafanaAgentOperatorManifestRunsUnchanged(t *testing.T) {
	t.Parallel()
	explainFailure(t, "monitoring")
	run(t, "kubectl", "apply", "--filename", "examples/grafana-agent-operator.yaml")
	requireDenied(t, "monitoring:grafana-agent", "list", "endpointslices", "sample")
	run(t, "kubectl", "wait", "--namespace=monitoring", "--for=condition=Ready", "grafanaagent/grafana-agent", "--timeout", patience.String())

	requireUp(t, "grafana-agent", "serviceMonitor/sample/sample-app/0", sampleAppLabels(t, "monitoring/grafana-agent"))

	container := only(t, only(t, collectors(t, "monitoring", "grafana-agent")).Spec.Containers)
	require.Equal(t, "grafana-agent", container.Name)
	require.Equal(t, "localhost/gleaner:dev", container.Image)
	require.Contains(t, container.Env, corev1.EnvVar{Name: "GOGC", Value: "50"})

	notes := strings.Join(get(t, &v1alpha1.GrafanaAgent{ObjectMeta: named("monitoring", "grafana-agent")}).Status.Notes, "\n")
	for _, setAside := range []string{"spec.image", "spec.version", "config-reloader", "args"} {
		assert.Contains(t, notes, setAside)
	}
}

// Not parallel: a dry run would race with the tests that apply the same files.
func TestEveryExampleIsValid(t *testing.T) {
	additions, err := filepath.Glob("examples/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, additions)
	for _, path := range append(additions, "examples/quickstart") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			run(t, "kubectl", "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "--filename", path)
			run(t, filepath.Join("dist", runtime.GOARCH, "gleaner"), "check", "-f", path)
		})
	}
}

// examplesWithTests are applied by tests of their own, which also follow their data.
var examplesWithTests = []string{
	"grafana-agent-operator.yaml", "integrations.yaml", "pod-logs.yaml", "pod-monitor.yaml", "probe.yaml", "remote-cluster.yaml",
}

// applyExample applies a file until the test ends, and returns its objects.
func applyExample(t *testing.T, path string) []metav1.PartialObjectMetadata {
	t.Helper()
	run(t, "kubectl", "apply", "--server-side", "--filename", path)
	t.Cleanup(func() { run(t, "kubectl", "delete", "--filename", path, "--timeout", patience.String()) })
	var objects []metav1.PartialObjectMetadata
	lines := run(t, "kubectl", "get", "--filename", path, "--no-headers", "--output=custom-columns=:kind,:metadata.namespace,:metadata.name")
	for line := range strings.Lines(lines) {
		fields := strings.Fields(line)
		require.Len(t, fields, 3, lines)
		objects = append(objects, metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{Kind: fields[0]}, ObjectMeta: named(fields[1], fields[2])})
	}
	return objects
}

// Alone, as these give the quick start's agent more instances, and a store that does not exist.
func TestAloneTheOperatorAcceptsTheOtherExamples(t *testing.T) {
	explainFailure(t, "monitoring")
	paths, err := filepath.Glob("examples/*.yaml")
	require.NoError(t, err)
	t.Cleanup(func() {
		run(t, "kubectl", "delete", "pvc", "--namespace=monitoring", "--selector=operator.agent.grafana.com/name=large", "--wait=false")
	})
	var objects []metav1.PartialObjectMetadata
	for _, path := range paths {
		if !slices.Contains(examplesWithTests, filepath.Base(path)) {
			objects = append(objects, applyExample(t, path)...)
		}
	}
	require.NotEmpty(t, objects)
	for _, o := range objects {
		await := func(condition string) {
			run(t, "kubectl", "wait", "--namespace", o.Namespace, o.Kind+"/"+o.Name, "--for=condition="+condition, "--timeout", patience.String())
		}
		switch o.Kind {
		case "Secret":
		case "GrafanaAgent": // It cannot be ready, as the cluster provisions no volumes.
			await("Reconciled")
			await("Accepted")
		case "ServiceMonitor", "PodMonitor", "Probe", "ScrapeConfig":
			job := strings.ToLower(o.Kind[:1]) + o.Kind[1:] + "/" + o.Namespace + "/" + o.Name
			eventually(t, "the quick start's collector runs "+job, func(c *assert.CollectT) {
				require.Contains(c, pageOf(c, only(c, collectors(c, "monitoring", "main")), "8080", "/api/v1/jobs"), job)
			})
		default:
			await("Accepted")
		}
	}
}
