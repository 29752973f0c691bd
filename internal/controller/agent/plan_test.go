package agent_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"gleaner.dev/gleaner/api/v1alpha1"
)

func init() {
	register(
		planIsPrivate, planGrows, editWritesOneBucket, restartWritesNothing,
	)
}

func planIsPrivate(w *world) {
	w.start().apply(agentWith("", ""), instanceWith(""), monitorWith("HOME", "app", basicAuth), secretWith("login", "user: u, password: p"))
	w.collector().awaitJobs(appJob)

	secrets := kubernetes.NewForConfigOrDie(w.server.As(w.home, "collector")).CoreV1().Secrets(w.home)
	for _, selector := range []string{"", "metadata.name=main-plan-key", "metadata.name=login"} {
		_, err := secrets.Watch(w.Context(), metav1.ListOptions{FieldSelector: selector})
		assert.True(w, apierrors.IsForbidden(err), "watch %q: %v", selector, err)
	}
}

func planGrows(w *world) {
	w.start().apply(agentWith("", ""), instanceWith(""), monitorWith("HOME", "app", ""))
	c := w.collector()
	c.awaitJobs(appJob)
	c.fewest.Store(3)

	const large = 24
	for i := range large {
		w.apply(monitorWith("HOME", fmt.Sprint("large-", i), "params: {q: ["+strings.Repeat("x", 100_000)+"]}"))
	}
	c.await(func(t *assert.CollectT, v view) { assert.Len(t, v.jobs, large+1) })
	assert.EqualValues(w, 3, c.fewest.Load(), "no unit went missing on the way")
	w.awaitGone("main-plan-1-of-4", &corev1.Secret{})
	await(w, "main-plan", func(t *assert.CollectT, role *rbacv1.Role) {
		assert.Len(t, role.Rules[0].ResourceNames, 1+8)
		assert.Contains(t, role.Rules[0].ResourceNames, "main-plan-8-of-8")
	})
}

// settle brings up a ready agent with good and bad monitors, and waits for the last write.
func (w *world) settle() *collector {
	w.apply(grant("HOME"), secretWith("login", "user: u, password: p"), secretWith("unrelated", "a: b"),
		monitorWith("HOME", "app", basicAuth), monitorWith("HOME", "other", ""), monitorWith("HOME", "bad", "relabelings: [{regex: '('}]"),
		instanceWith(""), agentWith("", `resources: {limits: {cpu: "0.5"}}, imagePullSecrets: [{name: a}, {name: a}], storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}},
  containers: [{name: sidecar, image: sidecar, ports: [{containerPort: 1}], env: [{name: A, value: "1"}, {name: A, value: "2"}]}]`))
	w.start().runPods("main")
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
	w.awaitInstance(v1alpha1.ConditionReady, "Collecting")
	c := w.collector()
	// Passes run one after another, so once two edits are through, all before them is.
	c.edit("/one")
	c.edit("/two")
	return c
}

// edit returns once status has the edit too, which is its last write.
func (c *collector) edit(path string) {
	c.Helper()
	c.apply(monitorWith("HOME", "other", "path: "+path))
	c.await(func(t *assert.CollectT, v view) { assert.Equal(t, path, v.jobs["serviceMonitor/HOME/other/0"].Path) })
	await(c.world, "main", func(t *assert.CollectT, agent *v1alpha1.GrafanaAgent) {
		assert.Equal(t, c.revision.Load(), agent.Status.PlanRevision)
	})
}

// assertOnlyBucketWrites allows each edit one write to a bucket, and one to the agent's status.
func (w *world) assertOnlyBucketWrites(writes []string, edits int) {
	w.Helper()
	require.Len(w, writes, 2*edits, "%q", writes)
	for edit := range slices.Chunk(writes, 2) {
		assert.Regexp(w, `^PATCH .*/secrets/main-plan-\d-of-4$`, edit[0])
		assert.Regexp(w, `^PATCH .*/grafanaagents/main/status$`, edit[1])
	}
}

func editWritesOneBucket(w *world) {
	c := w.settle()
	reads, _ := w.takeRequests()
	assert.NotContains(w, strings.Join(reads, "\n"), "unrelated")

	c.edit("/three")
	c.edit("/four")
	reads, writes := w.takeRequests()
	w.assertOnlyBucketWrites(writes, 2)
	assert.NotContains(w, strings.Join(reads, "\n"), "login", "an unchanged Secret is not fetched again")
}

func restartWritesNothing(w *world) {
	c := w.settle()
	w.stopOperator()
	w.takeRequests()

	w.start().eventually(func(t *assert.CollectT) {
		w.mu.Lock()
		defer w.mu.Unlock()
		assert.Contains(t, w.requests, "GET /apis/apps/v1/namespaces/"+w.home+"/statefulsets/main")
	})
	c.edit("/three")
	_, writes := w.takeRequests()
	w.assertOnlyBucketWrites(writes, 1)
}
