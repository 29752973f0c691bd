package diagnosis_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/diagnosis"
	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/metrics/planned"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/testenv"
	"gleaner.dev/gleaner/internal/translate"
)

const (
	home     = "default"
	planName = plan.Name("main-plan")
	password = "hunter2"
)

// situation is a monitor, and what the page should say of its job. HERE stands for a rule that
// sends the scrape to the test's own exporter, without which no target may be kept.
type situation struct {
	kind, spec string
	// want has a part of the message. It is nil for a healthy job.
	want *collectorapi.Cause
}

const web = `selector: {matchLabels: {app: web}}, `

var situations = map[string]situation{
	"healthy": {"ServiceMonitor", web + `endpoints: [{port: metrics, relabelings: [HERE]}]`, nil},
	"forbidden": {"PodMonitor", web + `namespaceSelector: {matchNames: [closed]}, podMetricsEndpoints: [{relabelings: [HERE]}]`,
		&collectorapi.Cause{Step: collectorapi.StepWatch, Message: "cannot watch pods in closed"}},
	"no-service": {"ServiceMonitor", `selector: {matchLabels: {app: typo}}, endpoints: [{relabelings: [HERE]}]`,
		&collectorapi.Cause{Step: collectorapi.StepSelector, Message: "no Service in default"}},
	"no-pod": {"PodMonitor", `selector: {matchLabels: {app: typo}}, podMetricsEndpoints: [{relabelings: [HERE]}]`,
		&collectorapi.Cause{Step: collectorapi.StepSelector, Message: "no Pod in default"}},
	"no-ingress": {"Probe", `prober: {url: "EXPORTER"}, targets: {ingress: {selector: {matchLabels: {app: web}}}}`,
		&collectorapi.Cause{Step: collectorapi.StepSelector, Message: "no Ingress in default"}},
	"no-endpoints": {"ServiceMonitor", `selector: {matchLabels: {app: empty}}, endpoints: [{relabelings: [HERE]}]`,
		&collectorapi.Cause{Step: collectorapi.StepEndpoints, Message: "has endpoints", Objects: []string{"default/empty"}}},
	"no-address": {"PodMonitor", `selector: {matchLabels: {app: empty}}, podMetricsEndpoints: [{relabelings: [HERE]}]`,
		&collectorapi.Cause{Step: collectorapi.StepEndpoints, Message: "has an IP address", Objects: []string{"default/empty"}}},
	"no-port": {"ServiceMonitor", web + `endpoints: [{port: typo, relabelings: [HERE]}]`,
		&collectorapi.Cause{Step: collectorapi.StepPort, Message: `no Service port is "typo"`, Ports: []string{"http", "metrics"}}},
	"no-container-port": {"PodMonitor", web + `podMetricsEndpoints: [{portNumber: 1, relabelings: [HERE]}]`,
		&collectorapi.Cause{Step: collectorapi.StepPort, Message: `no container port is "1"`, Ports: []string{"9100"}}},
	"dropped": {"ServiceMonitor", web + `endpoints: [{port: metrics, relabelings: [HERE,
		{action: drop, sourceLabels: [service], regex: other}, {action: keep, sourceLabels: [service], regex: ` + password + `}]}]`,
		&collectorapi.Cause{Step: collectorapi.StepRelabeling, Message: "keep, on service", Rule: "spec.endpoints[0].relabelings[2]"}},
	"invalid": {"ServiceMonitor", web + `endpoints: [{port: metrics, relabelings: [{targetLabel: __address__, replacement: "u:` + password + `@EXPORTER"}]}]`,
		&collectorapi.Cause{Step: collectorapi.StepTarget, Message: "holds credentials"}},
	"over-limit": {"ServiceMonitor", web + `targetLimit: 1, endpoints: [{relabelings: [HERE, {sourceLabels: [__meta_kubernetes_endpoint_port_name], targetLabel: p}]}]`,
		&collectorapi.Cause{Step: collectorapi.StepTargetLimit, Message: "2 targets, over 1"}},
	"down": {"ServiceMonitor", web + `endpoints: [{port: metrics, path: /broken, params: {key: [` + password + `]}, relabelings: [HERE]}]`,
		&collectorapi.Cause{Step: collectorapi.StepScrape, Message: "418", URL: "http://EXPORTER/broken?key=redacted"}},
	"no-file": {"ServiceMonitor", web + `endpoints: [{tlsConfig: {caFile: /no/such/file}, relabelings: [HERE]}]`,
		&collectorapi.Cause{Step: collectorapi.StepStart, Message: "/no/such/file"}},
}

func TestJobsPageNamesTheFailingStep(t *testing.T) {
	t.Parallel()
	exporter := metricstest.Exporter(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/metrics" {
			w.WriteHeader(http.StatusTeapot)
		}
	})
	fill := strings.NewReplacer("HERE", fmt.Sprintf("{targetLabel: __address__, replacement: %q}", exporter), "EXPORTER", exporter, "\n\t\t", " ").Replace
	server, edition := testenv.Start(t), compile(t, fill)
	populate(t, server, edition)
	// All targets have the exporter's address, so one shard has them all.
	owner, other := startShard(t, server, edition, 0), startShard(t, server, edition, 1)
	metricstest.WaitFor(t, "a shard scrapes", func() bool {
		owner, other = other, owner
		jobs := owner.ask(t, "serviceMonitor/default/healthy").Jobs
		return len(jobs) == 1 && jobs[0].Up > 0
	})

	for name, s := range situations {
		t.Run(name, func(t *testing.T) {
			owner.awaitCause(t, strings.ToLower(s.kind[:1])+s.kind[1:]+"/default/"+name, s.want, fill)
		})
	}
	other.awaitCause(t, "serviceMonitor/default/healthy/0", &collectorapi.Cause{Step: collectorapi.StepShard, Message: "another shard"}, fill)

	owner.awaitCause(t, "serviceMonitor/default/healthy/0&object=Service/default/empty", &collectorapi.Cause{Step: collectorapi.StepSelector}, fill)
	assert.Equal(t, 1, owner.ask(t, "serviceMonitor/default/healthy&object=Service/default/web").Jobs[0].Up)
	assert.Empty(t, owner.ask(t, "&instance=default/other").Jobs)
	assert.Len(t, owner.ask(t, "/&instance=default/primary").Destinations, 1)

	watches := owner.ask(t, "podMonitor/default/forbidden").Jobs[0].Cause.Watches
	require.Len(t, watches, 1)
	assert.Equal(t, []string{"pods", "closed"}, []string{watches[0].Resource, watches[0].Namespace})
	assert.Empty(t, owner.ask(t, "serviceMonitor/default/no").Jobs, "a name matches up to a slash")
	page := owner.ask(t, "")
	assert.Len(t, page.Jobs, len(situations))
	assert.Equal(t, edition.Revision(), page.PlanRevision)
	assert.NoError(t, testutil.GatherAndCompare(owner.registry, strings.NewReader(fmt.Sprintf(
		"# HELP gleaner_plan_info Has the revision of the running plan, as in the agent's status.\n# TYPE gleaner_plan_info gauge\ngleaner_plan_info{revision=%q} 1\n",
		edition.Revision())), "gleaner_plan_info"))
}

// lenient are the inputs of an agent that may select from anywhere.
type lenient struct{}

func (lenient) Lookup(translate.Ref) translate.Source {
	return translate.Source{Err: translate.ErrAbsent}
}
func (lenient) MaySelectFrom(string) bool      { return true }
func (lenient) Published() translate.Published { return plan.Empty(planName, plan.Key{}) }

// compile translates the situations as the operator does, for two shards.
func compile(t *testing.T, fill func(string) string) *plan.Edition {
	agent := &v1alpha1.GrafanaAgent{ObjectMeta: named("main")}
	agent.Spec.Metrics.RemoteWrite = []v1alpha1.RemoteWrite{{URL: metricstest.NewReceiver(t, nil).URL}}
	instance := hierarchy.Instance{Selectable: &v1alpha1.MetricsInstance{ObjectMeta: named("primary")}}
	for name, s := range situations {
		spec, err := yaml.YAMLToJSON([]byte("{" + fill(s.spec) + "}"))
		require.NoError(t, err, name)
		monitor := &hierarchy.Monitor{ObjectMeta: named(name), Spec: spec}
		monitor.UID = types.UID(name)
		instance.Monitors = append(instance.Monitors, hierarchy.Selected{Kind: s.kind, Monitor: monitor})
	}
	result, err := new(translate.Compiler).Compile(&hierarchy.Tree{Agent: agent, Instances: []hierarchy.Instance{instance}}, lenient{})
	require.NoError(t, err)
	require.Empty(t, result.Instances[0].Rejected)
	result.Units[metricsplan.SettingsUnit], err = json.Marshal(metricsplan.Unit{Settings: &metricsplan.Settings{Shards: 2}})
	require.NoError(t, err)
	return plan.Empty(planName, plan.NewKey()).Next(result.Units)
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: home, Name: name, Labels: map[string]string{"app": name}}
}

// populate stores the plan, an application that runs and one that does not, and a Role for that namespace alone.
func populate(t *testing.T, server *testenv.Server, edition *plan.Edition) {
	admin, err := client.New(server.Config, client.Options{})
	require.NoError(t, err)
	ports := []corev1.ServicePort{{Name: "http", Port: 80}, {Name: "metrics", Port: 9100}}
	podSpec := corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app", Ports: []corev1.ContainerPort{{ContainerPort: 9100}}}}}
	pod := &corev1.Pod{ObjectMeta: named("web"), Spec: podSpec}
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta: named("web"), AddressType: discoveryv1.AddressTypeIPv4, Endpoints: []discoveryv1.Endpoint{{Addresses: []string{"192.0.2.1"}}},
		Ports: []discoveryv1.EndpointPort{{Name: &ports[0].Name, Port: &ports[0].Port}, {Name: &ports[1].Name, Port: &ports[1].Port}},
	}
	slice.Labels[discoveryv1.LabelServiceName] = "web"
	objects := []client.Object{
		pod, slice, &corev1.Service{ObjectMeta: named("web"), Spec: corev1.ServiceSpec{Ports: ports}},
		&corev1.Pod{ObjectMeta: named("empty"), Spec: podSpec}, &corev1.Service{ObjectMeta: named("empty"), Spec: corev1.ServiceSpec{Ports: ports}},
		&rbacv1.Role{ObjectMeta: named("collector"), Rules: []rbacv1.PolicyRule{{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"list", "watch"}}}},
		&rbacv1.RoleBinding{
			ObjectMeta: named("collector"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "collector"},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: home, Name: "collector"}},
		},
	}
	for _, secret := range edition.Secrets() {
		objects = append(objects, &corev1.Secret{ObjectMeta: named(secret.Name), Data: map[string][]byte{plan.DataKey: secret.Sealed}})
	}
	for _, object := range objects {
		require.NoError(t, admin.Create(t.Context(), object))
	}
	pod.Status.PodIP = "192.0.2.1"
	require.NoError(t, admin.Status().Update(t.Context(), pod))
}

// shard is a collector that follows the plan.
type shard struct {
	page     http.HandlerFunc
	registry *prometheus.Registry
}

func startShard(t *testing.T, server *testenv.Server, edition *plan.Edition, number int) shard {
	dir, key, registry := t.TempDir(), edition.Key(), prometheus.NewRegistry()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "key"), key[:], 0o600))
	source, err := planned.New(planned.Options{
		Cluster: server.As(home, "collector"), Namespace: home, Name: planName,
		KeyPath: filepath.Join(dir, "key"), StorePath: filepath.Join(dir, "plan"),
		Env: commonplan.Env(nil).With(metricsplan.ShardVariable, fmt.Sprint(number)), Logger: metricstest.Logger, Registerer: registry,
	})
	require.NoError(t, err)
	metrics, err := collector.New(collector.Options{StoragePath: dir, Logger: metricstest.Logger})
	require.NoError(t, err)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { assert.NoError(t, metrics.Run(t.Context())) })
	running.Go(func() { assert.NoError(t, source.Run(t.Context(), metrics.Apply)) })
	return shard{diagnosis.Handler(metrics, source.Revision, source.Problems), registry}
}

func (s shard) ask(t assert.TestingT, job string) (page collectorapi.Diagnosis) {
	answer := httptest.NewRecorder()
	s.page(answer, httptest.NewRequest(http.MethodGet, "/api/v1/jobs?job="+job, nil))
	assert.NotContains(t, answer.Body.String(), password)
	assert.NoError(t, json.Unmarshal(answer.Body.Bytes(), &page))
	return page
}

func (s shard) awaitCause(t *testing.T, job string, want *collectorapi.Cause, fill func(string) string) {
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		jobs := s.ask(c, job).Jobs
		require.Len(c, jobs, 1)
		got := jobs[0].Cause
		if want == nil {
			assert.Equal(c, collectorapi.JobDiagnosis{Instance: jobs[0].Instance, Name: job + "/0", Selected: 1, Discovered: 2, Targets: 1, Up: 1}, jobs[0])
			return
		}
		require.NotNil(c, got)
		assert.Contains(c, got.Message, want.Message)
		expected := *want
		expected.Message, expected.Watches, expected.URL = got.Message, got.Watches, fill(want.URL)
		assert.Equal(c, expected, *got)
	}, time.Minute, 20*time.Millisecond)
}
