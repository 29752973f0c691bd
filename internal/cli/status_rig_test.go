package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/cli"
	api "gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/workload"
)

// statusRig stands in for an API server, to give collectors faults and numbers that a real cluster of one node cannot.
// It has the agent ops/main, whose instance selects every ServiceMonitor of the namespaces shop and bank.
type statusRig struct {
	t        *testing.T
	agent    v1alpha1.GrafanaAgent
	instance v1alpha1.MetricsInstance
	monitors []metav1.PartialObjectMetadata
	pods     []corev1.Pod
	// pages answer for the pods, by name.
	pages map[string]http.HandlerFunc
	// forbidden are the paths that end in these.
	forbidden []string
	asked     atomic.Int32
}

func newStatusRig(t *testing.T) *statusRig {
	r := &statusRig{t: t, pages: map[string]http.HandlerFunc{}}
	ready := v1alpha1.Status{Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}}
	r.agent.ObjectMeta = metav1.ObjectMeta{Namespace: "ops", Name: "main"}
	r.agent.Spec.Metrics.InstanceSelector, r.agent.Status.Status, r.agent.Status.Shards = &metav1.LabelSelector{}, ready, 1
	r.instance.ObjectMeta = metav1.ObjectMeta{Namespace: "ops", Name: "primary"}
	r.instance.Spec.ServiceMonitorSelector = &metav1.LabelSelector{}
	r.instance.Spec.ServiceMonitorNamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"watched": "yes"}}
	r.instance.Status.Agents = []v1alpha1.AgentReport{{Namespace: "ops", Name: "main", Status: ready}}
	return r
}

// monitor adds one, and returns its job with those counts.
func (r *statusRig) monitor(namespace, name string, counts api.Counts) api.JobSummary {
	r.monitors = append(r.monitors, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
	return api.JobSummary{Instance: "ops/primary", Name: "serviceMonitor/" + namespace + "/" + name + "/0", Counts: counts}
}

// pod adds a ready one. The pointer is good until the next call.
func (r *statusRig) pod(name, role string, shard int, page http.HandlerFunc) *corev1.Pod {
	r.pages[name] = page
	r.pods = append(r.pods, corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ops", Name: name, Labels: map[string]string{
			workload.AgentLabel: "main", workload.TypeLabel: role, "operator.agent.grafana.com/shard": strconv.Itoa(shard),
		}},
		Spec: corev1.PodSpec{NodeName: "node-of-" + name},
		Status: corev1.PodStatus{
			Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			ContainerStatuses: []corev1.ContainerStatus{{Name: workload.ContainerName, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}},
		},
	})
	return &r.pods[len(r.pods)-1]
}

func statusAnswer(code int, body any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(body)
	}
}

func statusSummary(jobs ...api.JobSummary) http.HandlerFunc {
	return statusAnswer(http.StatusOK, api.Summary{Version: api.Version, Jobs: jobs})
}

func statusRefusal(err *apierrors.StatusError) http.HandlerFunc {
	err.ErrStatus.Kind, err.ErrStatus.APIVersion = "Status", "v1"
	return statusAnswer(int(err.ErrStatus.Code), err.ErrStatus)
}

var statusForbidden = statusRefusal(apierrors.NewForbidden(schema.GroupResource{}, "", os.ErrPermission))

func (r *statusRig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	for _, suffix := range r.forbidden {
		if strings.HasSuffix(request.URL.Path, suffix) {
			statusForbidden(w, request)
			return
		}
	}
	if pod, _, proxied := strings.Cut(request.URL.Path, ":8080/proxy/"); proxied {
		r.asked.Add(1)
		r.pages[path.Base(pod)](w, request)
		return
	}
	var list struct {
		metav1.TypeMeta
		Items any `json:"items"`
	}
	watched := func(name string) metav1.PartialObjectMetadata {
		return metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"watched": "yes"}}}
	}
	switch path.Base(request.URL.Path) {
	case "grafanaagents":
		list.Items = []any{r.agent}
	case "metricsinstances":
		list.Items = []any{r.instance}
	case "servicemonitors":
		list.Items = r.monitors
	case "namespaces":
		list.Items = []any{watched("shop"), watched("bank")}
	case "pods":
		var pods []corev1.Pod
		selector, _ := labels.Parse(request.FormValue("labelSelector"))
		for _, pod := range r.pods {
			if selector.Matches(labels.Set(pod.Labels)) {
				pods = append(pods, pod)
			}
		}
		list.Kind, list.APIVersion, list.Items = "PodList", "v1", pods
	default:
		http.NotFound(w, request) // As for a CRD that the cluster lacks.
		return
	}
	statusAnswer(http.StatusOK, list)(w, request)
}

func (r *statusRig) serve() (url string) {
	server := httptest.NewServer(r)
	r.t.Cleanup(server.Close)
	return server.URL
}

// run returns the exit code and both outputs, with each run of spaces in the first as one.
func (r *statusRig) run(args ...string) (code int, stdout, stderr string) {
	kubeconfig := filepath.Join(r.t.TempDir(), "kubeconfig")
	require.NoError(r.t, os.WriteFile(kubeconfig, fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: c,
  clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c, namespace: shop}}]}`, r.serve()), 0o600))
	var out, errs strings.Builder
	code = cli.Run(r.t.Context(), append([]string{"--kubeconfig", kubeconfig, "--request-timeout=2m"}, args...), nil, &out, &errs)
	for line := range strings.Lines(out.String()) {
		stdout += strings.Join(strings.Fields(line), " ") + "\n"
	}
	return code, stdout, errs.String()
}
