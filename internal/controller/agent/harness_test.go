package agent_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/controller/agent"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/testenv"
	"gleaner.dev/gleaner/internal/workload"
)

const (
	patience = time.Minute
	tick     = 50 * time.Millisecond
)

func init() { log.SetLogger(logr.Discard()) }

// world is one test's share of the API server: a namespace for the agent, one for a tenant, and an
// operator that watches just those. In manifests they are written HOME and TENANT.
type world struct {
	testing.TB
	server       *testenv.Server
	client       client.Client
	home, tenant string
	options      agent.Options

	stopOperator func()
	mu           sync.Mutex
	requests     []string
}

var worlds atomic.Int32

func newWorld(t testing.TB, server *testenv.Server) *world {
	id := worlds.Add(1)
	w := &world{TB: t, server: server, home: fmt.Sprint("home-", id), tenant: fmt.Sprint("tenant-", id)}
	w.options = agent.Options{Namespaces: []string{w.home, w.tenant}, Workload: workload.Options{Image: "gleaner:test"}}
	var settings manager.Options
	require.NoError(t, w.options.Configure(&settings))
	var err error
	w.client, err = client.New(server.Config, client.Options{Scheme: settings.Scheme})
	require.NoError(t, err)
	w.apply(`
{apiVersion: v1, kind: Namespace, metadata: {name: HOME}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: TENANT}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: collector}}`)
	return w
}

// start runs the operator until the test ends or stopOperator is called.
func (w *world) start() *world {
	config := rest.CopyConfig(w.server.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			w.mu.Lock()
			w.requests = append(w.requests, r.Method+" "+r.URL.Path)
			w.mu.Unlock()
			return next.RoundTrip(r)
		})
	})
	var settings manager.Options
	settings.Metrics.BindAddress, settings.Controller.SkipNameValidation = "0", new(true)
	require.NoError(w, w.options.Configure(&settings))
	mgr, err := manager.New(config, settings)
	require.NoError(w, err)
	require.NoError(w, agent.Add(w.Context(), mgr, w.options))

	ctx, cancel := context.WithCancel(w.Context())
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(ctx) }()
	w.stopOperator = sync.OnceFunc(func() {
		cancel()
		assert.NoError(w, <-stopped)
	})
	w.Cleanup(w.stopOperator)
	return w
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// takeRequests returns the operator's reads and writes since the last call. Access reviews store
// nothing, and count as neither.
func (w *world) takeRequests() (reads, writes []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, request := range w.requests {
		if strings.HasPrefix(request, http.MethodGet) {
			reads = append(reads, request)
		} else if !strings.HasSuffix(request, "subjectaccessreviews") {
			writes = append(writes, request)
		}
	}
	w.requests = nil
	return reads, writes
}

func (w *world) parse(manifests string) []*unstructured.Unstructured {
	var objects []*unstructured.Unstructured
	for text := range strings.SplitSeq(strings.NewReplacer("HOME", w.home, "TENANT", w.tenant).Replace(manifests), "\n---\n") {
		object := &unstructured.Unstructured{}
		require.NoError(w, yaml.Unmarshal([]byte(text), object))
		if object.GetNamespace() == "" {
			object.SetNamespace(w.home)
		}
		objects = append(objects, object)
	}
	return objects
}

func (w *world) apply(manifests ...string) {
	w.Helper()
	for _, object := range w.parse(strings.Join(manifests, "\n---\n")) {
		require.NoError(w, w.client.Apply(w.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test"), client.ForceOwnership))
	}
}

func (w *world) delete(manifests string) {
	w.Helper()
	for _, object := range w.parse(manifests) {
		require.NoError(w, w.client.Delete(w.Context(), object))
	}
}

func (w *world) eventually(check func(*assert.CollectT)) {
	w.Helper()
	require.EventuallyWithT(w, check, patience, tick)
}

func (w *world) inHome() client.ListOption { return client.InNamespace(w.home) }

func (w *world) get(t require.TestingT, name string, into client.Object) {
	require.NoError(t, w.client.Get(w.Context(), types.NamespacedName{Namespace: w.home, Name: name}, into))
}

// await fetches an object of the home namespace until it exists and passes the checks.
func await[T any, P interface {
	*T
	client.Object
}](w *world, name string, checks ...func(*assert.CollectT, P)) P {
	w.Helper()
	var object P
	w.eventually(func(t *assert.CollectT) {
		object = new(T)
		w.get(t, name, object)
		for _, check := range checks {
			check(t, object)
		}
	})
	return object
}

func hasCondition(t *assert.CollectT, object metav1.Object, conditions []metav1.Condition, kind, reason string, texts []string) {
	condition := meta.FindStatusCondition(conditions, kind)
	require.NotNil(t, condition, kind)
	assert.Equal(t, object.GetGeneration(), condition.ObservedGeneration)
	assert.Equal(t, reason, condition.Reason, condition.Message)
	for _, text := range texts {
		assert.Contains(t, condition.Message, text)
	}
}

func (w *world) awaitAgent(kind, reason string, texts ...string) *v1alpha1.GrafanaAgent {
	w.Helper()
	return await(w, "main", func(t *assert.CollectT, a *v1alpha1.GrafanaAgent) {
		hasCondition(t, a, a.Status.Conditions, kind, reason, texts)
	})
}

func (w *world) awaitInstance(kind, reason string, texts ...string) *v1alpha1.MetricsInstance {
	w.Helper()
	return await(w, "primary", func(t *assert.CollectT, i *v1alpha1.MetricsInstance) {
		hasCondition(t, i, i.Status.Conditions, kind, reason, texts)
	})
}

func (w *world) awaitGone(name string, object client.Object) {
	w.Helper()
	w.eventually(func(t *assert.CollectT) {
		assert.ErrorContains(t, w.client.Get(w.Context(), types.NamespacedName{Namespace: w.home, Name: name}, object), "not found")
	})
}

func (w *world) awaitEvent(namespace, object string, texts ...string) {
	w.Helper()
	w.eventually(func(t *assert.CollectT) {
		var events corev1.EventList
		require.NoError(t, w.client.List(w.Context(), &events, client.InNamespace(namespace), client.MatchingFields{"involvedObject.name": object}))
		for _, text := range texts {
			assert.Contains(t, fmt.Sprint(events.Items), text)
		}
	})
}

// runPods plays the StatefulSet controller, whose pods all become ready.
func (w *world) runPods(name string) *appsv1.StatefulSet {
	w.Helper()
	return await(w, name, func(t *assert.CollectT, set *appsv1.StatefulSet) {
		count := *set.Spec.Replicas
		set.Status = appsv1.StatefulSetStatus{ObservedGeneration: set.Generation, Replicas: count, ReadyReplicas: count, UpdatedReplicas: count}
		assert.NoError(t, w.client.Status().Update(w.Context(), set))
	})
}

// collector follows the plan as a pod does: with the mounted key, and its ServiceAccount's rights.
type collector struct {
	*world
	units    atomic.Pointer[plan.Units]
	revision atomic.Value
	// fewest is the smallest number of units in any plan since it was last set.
	fewest atomic.Int64
}

func (w *world) collector() *collector { return w.collectorOf("main") }

func (w *world) collectorOf(workload string) *collector {
	name := plan.NameFor(workload)
	folder := w.TempDir()
	key := await[corev1.Secret](w, name.KeySecret()).Data[plan.KeyFile]
	require.NoError(w, os.WriteFile(filepath.Join(folder, "key"), key, 0o600))
	follower := plan.Follower{
		Name: name, Secrets: kubernetes.NewForConfigOrDie(w.server.As(w.home, "collector")).CoreV1().Secrets(w.home),
		KeyPath: filepath.Join(folder, "key"), StorePath: filepath.Join(folder, "plan"), Logger: slog.New(slog.DiscardHandler),
	}
	c := &collector{world: w}
	c.units.Store(&plan.Units{})
	var running sync.WaitGroup
	running.Go(func() {
		follower.Run(w.Context(), func(units plan.Units, revision string) {
			c.revision.Store(revision)
			c.fewest.Store(min(c.fewest.Load(), int64(len(units))))
			c.units.Store(&units)
		})
	})
	w.Cleanup(running.Wait)
	return c
}

// view is a plan, decoded.
type view struct {
	shards    int
	instances map[string]*metricsplan.Instance
	jobs      map[string]metricsplan.Job
}

func (c *collector) await(check func(*assert.CollectT, view)) {
	c.Helper()
	c.eventually(func(t *assert.CollectT) {
		v := view{instances: map[string]*metricsplan.Instance{}, jobs: map[string]metricsplan.Job{}}
		require.NotEmpty(t, *c.units.Load())
		for _, encoded := range *c.units.Load() {
			unit, err := metricsplan.Decode(encoded)
			require.NoError(t, err)
			if unit.Settings != nil {
				v.shards = unit.Settings.Shards
			}
			if unit.Instance != nil {
				v.instances[unit.InstanceID] = unit.Instance
			}
			for _, job := range unit.Jobs {
				v.jobs[strings.NewReplacer(c.home, "HOME", c.tenant, "TENANT").Replace(job.Name)] = job
			}
		}
		check(t, v)
	})
}

func (c *collector) awaitJobs(names ...string) {
	c.Helper()
	c.await(func(t *assert.CollectT, v view) {
		assert.Len(t, v.jobs, len(names))
		for _, name := range names {
			assert.Contains(t, v.jobs, name)
		}
	})
}

func agentWith(metrics, spec string) string {
	return `{apiVersion: monitoring.grafana.com/v1alpha1, kind: GrafanaAgent, metadata: {name: main},
  spec: {serviceAccountName: collector, metrics: {instanceSelector: {}, ` + metrics + `}, ` + spec + `}}`
}

func instanceWith(spec string) string {
	return `{apiVersion: monitoring.grafana.com/v1alpha1, kind: MetricsInstance, metadata: {name: primary},
  spec: {remoteWrite: [{url: "http://store.invalid/write"}], serviceMonitorSelector: {}, ` + spec + `}}`
}

func monitorWith(namespace, name, endpoint string) string {
	return fmt.Sprintf(`{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {namespace: %s, name: %s},
  spec: {selector: {}, endpoints: [{port: web, %s}]}}`, namespace, name, endpoint)
}

func secretWith(name, data string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {%s}}`, name, data)
}

// grant lets the collector discover in a namespace, as the Grafana Agent's stock role did.
func grant(namespace string) string {
	return fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: %[1]s, name: discover},
  rules: [{apiGroups: [""], resources: [pods, services, endpoints], verbs: [list, watch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: %[1]s, name: discover},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: discover},
  subjects: [{kind: ServiceAccount, namespace: HOME, name: collector}]}`, namespace)
}
