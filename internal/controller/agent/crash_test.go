package agent_test

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/testenv"
	"gleaner.dev/gleaner/internal/workload"
)

func init() {
	register(crashDuringInstall, crashWhilePlanGrows, crashDuringReplacement, deletionsWithNoOperator)
}

// startThrough starts an operator whose requests pass through intercept.
func (w *world) startThrough(intercept func(next http.RoundTripper, r *http.Request) (*http.Response, error)) {
	direct, config := w.server, rest.CopyConfig(w.server.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) { return intercept(next, r) })
	})
	w.server = &testenv.Server{Environment: &envtest.Environment{Config: config}}
	w.start()
	w.server = direct
}

var bucketName = regexp.MustCompile(`-(\d+)-of-(\d+)$`)

// kindOfWrite tells writes apart by what they do. All buckets of a layout but its last are alike.
func kindOfWrite(r *http.Request, status int) string {
	path, size := r.URL.Path, r.ContentLength
	if bucket := bucketName.FindStringSubmatch(path); bucket != nil {
		if size = 0; bucket[1] != bucket[2] {
			path = bucketName.ReplaceAllString(path, "-some-of-$2")
		}
	}
	return fmt.Sprint(r.Method, " ", path, " ", size, " ", status)
}

// crashAtEveryWrite has a waiting change made by one operator after another. Each dies after the
// first write of a kind that none before it made, until one gets through. Afterwards one runs on.
func (w *world) crashAtEveryWrite(fewestCrashes int, done func(*assert.CollectT), afterCrash func()) {
	var mu sync.Mutex
	made := sets.New[string]()
	for finished := false; !finished; {
		var dead atomic.Bool
		w.startThrough(func(next http.RoundTripper, r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodGet || r.URL.Query().Has("dryRun") || strings.HasSuffix(r.URL.Path, "accessreviews") {
				return next.RoundTrip(r)
			}
			mu.Lock()
			defer mu.Unlock()
			if dead.Load() {
				return nil, errors.New("the operator is dead")
			}
			response, err := next.RoundTrip(r)
			if err == nil && !made.Has(kindOfWrite(r, response.StatusCode)) {
				made.Insert(kindOfWrite(r, response.StatusCode))
				dead.Store(true)
			}
			return response, err
		})
		w.eventually(func(t *assert.CollectT) {
			if finished = !dead.Load(); finished {
				done(t) // First, or the state before the change could pass for converged.
				w.converged(t)
			}
		})
		w.stopOperator()
		afterCrash()
		require.Less(w, len(made), 3*fewestCrashes+10, "no end to the writes: %q", sets.List(made))
	}
	require.GreaterOrEqual(w, len(made), fewestCrashes, "%q", sets.List(made))
	w.start().eventually(w.converged)
}

// strictCollector's fewest starts counting at once.
func (w *world) strictCollector() *collector {
	c := w.collector()
	c.fewest.Store(math.MaxInt64)
	return c
}

// requireNothingLost checks that the collector follows an edit, and never had a smaller plan than that.
func (c *collector) requireNothingLost(jobs int) {
	c.Helper()
	c.edit("/last")
	c.await(func(t *assert.CollectT, v view) { assert.Len(t, v.jobs, jobs) })
	require.EqualValues(c, len(*c.units.Load()), c.fewest.Load(), "the fewest units that the collector ran")
}

// converged plays the controllers that the server lacks. It checks that the agent is ready, and
// that the plan's Secrets are those of one layout.
func (w *world) converged(t *assert.CollectT) {
	var set appsv1.StatefulSet
	w.get(t, "main", &set)
	if set.DeletionTimestamp != nil {
		set.Finalizers = nil
		require.NoError(t, w.client.Update(w.Context(), &set))
	}
	require.Nil(t, set.DeletionTimestamp)
	if set.Status.ObservedGeneration != set.Generation {
		set.Status = appsv1.StatefulSetStatus{ObservedGeneration: set.Generation, Replicas: 1, ReadyReplicas: 1, UpdatedReplicas: 1}
		require.NoError(t, w.client.Status().Update(w.Context(), &set))
	}

	var agent v1alpha1.GrafanaAgent
	var instance v1alpha1.MetricsInstance
	w.get(t, "main", &agent)
	w.get(t, "primary", &instance)
	hasCondition(t, &agent, agent.Status.Conditions, v1alpha1.ConditionReady, "Collecting", nil)
	require.True(t, meta.IsStatusConditionTrue(instance.Status.Conditions, v1alpha1.ConditionReady))
	w.get(t, "main-operated", &corev1.Service{})
	w.get(t, "main-plan", &rbacv1.RoleBinding{})

	secrets := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	require.NoError(t, w.client.List(w.Context(), &secrets, client.InNamespace(w.home), client.HasLabels{workload.AgentLabel}))
	var stored []string
	for _, secret := range secrets.Items {
		stored = append(stored, secret.Name)
	}
	var role rbacv1.Role
	w.get(t, "main-plan", &role)
	readable := append(plan.NameFor("main").Buckets(max(len(stored)-2, 0)), "main-plan")
	require.ElementsMatch(t, readable, role.Rules[0].ResourceNames)
	require.ElementsMatch(t, append(readable, "main-plan-key"), stored)
}

// installed brings up the manifests beside an instance and a monitor, and stops the operator.
func (w *world) installed(manifests ...string) *collector {
	w.apply(append(manifests, grant("HOME"), instanceWith(""), monitorWith("HOME", "other", ""))...)
	w.start().eventually(w.converged)
	w.stopOperator()
	c := w.strictCollector()
	c.await(func(*assert.CollectT, view) {})
	return c
}

func crashDuringInstall(w *world) {
	w.apply(grant("HOME"), agentWith("", ""), instanceWith(""), monitorWith("HOME", "app", ""), monitorWith("HOME", "other", ""))
	var c *collector
	w.crashAtEveryWrite(10, func(*assert.CollectT) {}, func() {
		// A pod could start as soon as there is a key, and must then have that key for good.
		if key := (types.NamespacedName{Namespace: w.home, Name: "main-plan-key"}); c == nil && w.client.Get(w.Context(), key, &corev1.Secret{}) == nil {
			c = w.strictCollector()
		}
	})
	c.requireNothingLost(2)
}

func crashWhilePlanGrows(w *world) {
	const sharing = 8
	manifests := []string{agentWith("", ""), secretWith("login", "user: u, password: p"), monitorWith("HOME", "app", "")}
	for i := range sharing {
		manifests = append(manifests, monitorWith("HOME", fmt.Sprint("large-", i), basicAuth))
	}
	c := w.installed(manifests...)
	// Only the plan now has this monitor's last good version, which must move with the rest.
	w.apply(monitorWith("HOME", "app", "relabelings: [{regex: '('}]"))
	// Each monitor's unit holds its own copy of the password.
	w.apply(secretWith("login", "user: u, password: "+strings.Repeat("x", 280_000)))
	w.crashAtEveryWrite(7, func(t *assert.CollectT) {
		var role rbacv1.Role
		w.get(t, "main-plan", &role)
		assert.Contains(t, role.Rules[0].ResourceNames, "main-plan-8-of-8")
	}, func() {})
	c.requireNothingLost(sharing + 2)
}

func crashDuringReplacement(w *world) {
	withClaim := func(mode string) string {
		return agentWith("", "storage: {volumeClaimTemplate: {spec: {accessModes: ["+mode+"], resources: {requests: {storage: 1Gi}}}}}")
	}
	c := w.installed(withClaim("ReadWriteOnce"))
	w.apply(withClaim("ReadWriteOncePod"))
	w.crashAtEveryWrite(3, func(t *assert.CollectT) {
		var set appsv1.StatefulSet
		w.get(t, "main", &set)
		assert.Contains(t, set.Spec.VolumeClaimTemplates[0].Spec.AccessModes, corev1.ReadWriteOncePod)
	}, func() {})
	c.requireNothingLost(1)
}

func deletionsWithNoOperator(w *world) {
	c := w.installed(agentWith("", ""), monitorWith("HOME", "app", ""))
	remove := func(objects ...client.Object) {
		for _, object := range objects {
			require.NoError(w, w.client.Delete(w.Context(), object))
		}
		w.start().eventually(w.converged)
	}
	remove(await[corev1.Secret](w, "main-plan"), await[rbacv1.Role](w, "main-plan"), await[corev1.Service](w, "main-operated"))
	w.stopOperator()
	objects := []client.Object{await[rbacv1.RoleBinding](w, "main-plan"), await[appsv1.StatefulSet](w, "main")}
	for _, name := range plan.NameFor("main").Buckets(4) {
		objects = append(objects, await[corev1.Secret](w, name))
	}
	remove(objects...)
	c.requireNothingLost(2)

	// A lost key is replaced. A pod runs its last plan until the kubelet has brought it the new key.
	w.stopOperator()
	remove(await[corev1.Secret](w, "main-plan-key"))
	w.collector().edit("/new-key")
	c.awaitJobs(appJob, "serviceMonitor/HOME/other/0")
}
