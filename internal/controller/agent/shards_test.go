package agent_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/scale"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/testenv"
)

func init() {
	register(
		newShardsGetTargetsOnceReady, aTimedHandOverOutlastsEditsAndRestarts, aBacklogHoldsUpTheHandOver,
		removedShardsDrain, scaleSubresource, misspeltPodSettingIsReported,
	)
}

const (
	ready    = `"ready":true,"state":{"running":{}}`
	unready  = `"ready":false,"state":{"running":{}}`
	crashing = `"ready":false,"state":{"waiting":{"reason":"CrashLoopBackOff"}}`
)

// startShards runs an agent with a short notice, whose StatefulSets are all ready.
func (w *world) startShards(count int) *collector {
	w.options.Workload.HandOverNotice = 200 * time.Millisecond
	w.start().apply(agentWith(fmt.Sprint("shards: ", count), ""), instanceWith(""), grant("HOME"))
	w.runPods("main")
	for shard := 1; shard < count; shard++ {
		w.runPods(fmt.Sprint("main-shard-", shard))
	}
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
	return w.collector()
}

// setPod plays the kubelet for the first pod of a StatefulSet, given fields of its collector's status.
func (w *world) setPod(name, status string) {
	w.Helper()
	set := await[appsv1.StatefulSet](w, name)
	pod := &corev1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: set.Spec.Template.Spec}
	pod.Namespace, pod.Name = w.home, name+"-0"
	pod.Labels[appsv1.StatefulSetPodNameLabel] = pod.Name
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
	require.NoError(w, client.IgnoreAlreadyExists(w.client.Create(w.Context(), pod)))
	patch := `{"status":{"containerStatuses":[{"name":"grafana-agent",` + status + `}]}}`
	require.NoError(w, w.client.Status().Patch(w.Context(), pod, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (c *collector) awaitSettings(check func(*assert.CollectT, metricsplan.Settings)) (settings metricsplan.Settings) {
	c.Helper()
	c.eventually(func(t *assert.CollectT) {
		unit, err := metricsplan.Decode((*c.units.Load())[metricsplan.SettingsUnit])
		require.NoError(t, err)
		settings = *unit.Settings
		check(t, settings)
	})
	return settings
}

// awaitCounts waits for the count in force and the one that is to follow it.
func (c *collector) awaitCounts(shards, next int) metricsplan.Settings {
	c.Helper()
	return c.awaitSettings(func(t *assert.CollectT, s metricsplan.Settings) {
		assert.Equal(t, []int{shards, next}, []int{s.Shards, s.HandOver.To})
	})
}

// requireOnlyProposed checks that a pass after the notice has left the hand-over without a time.
func (c *collector) requireOnlyProposed(shards, next int) {
	c.Helper()
	due := c.awaitCounts(shards, next).HandOver.Proposed.Add(c.options.Workload.Notice())
	c.eventually(func(t *assert.CollectT) { assert.True(t, time.Now().After(due)) })
	c.edit(fmt.Sprint("/", time.Now().UnixNano()))
	require.Zero(c, c.awaitCounts(shards, next).HandOver.At)
}

func newShardsGetTargetsOnceReady(w *world) {
	c := w.startShards(1)
	first := await[appsv1.StatefulSet](w, "main")
	w.apply(agentWith("shards: 3", ""))
	w.runPods("main-shard-1")
	w.setPod("main-shard-2", crashing+`,"lastState":{"terminated":{"reason":"OOMKilled","exitCode":137}}`)
	w.awaitAgent(v1alpha1.ConditionAvailable, "CrashLoopBackOff", "main-shard-2-0")
	assert.EqualValues(w, 1, w.awaitAgent(v1alpha1.ConditionScaled, "Preparing", "from 1 to 3", "main-shard-2").Status.Shards)
	c.requireOnlyProposed(1, 3)

	// A shard that never had a target has nothing to drain.
	w.apply(agentWith("shards: 2", ""))
	w.awaitGone("main-shard-2", &appsv1.StatefulSet{})
	c.awaitCounts(2, 0)
	assert.EqualValues(w, 2, w.awaitAgent(v1alpha1.ConditionScaled, "Scaled").Status.Shards)
	assert.Equal(w, first.Generation, await[appsv1.StatefulSet](w, "main").Generation, "no existing pod restarts")
}

func aTimedHandOverOutlastsEditsAndRestarts(w *world) {
	c := w.startShards(1)
	w.apply(agentWith("shards: 2", ""))
	c.requireOnlyProposed(1, 2)
	restart := func(notice time.Duration) {
		w.stopOperator()
		w.options.Workload.HandOverNotice = notice
		w.takeRequests()
		w.start()
	}
	// The operator that sets the time is replaced by one that would wait long after it.
	w.stopOperator()
	w.runPods("main-shard-1")
	restart(2 * time.Second)
	timed := c.awaitSettings(func(t *assert.CollectT, s metricsplan.Settings) { assert.NotZero(t, s.HandOver.At) })
	restart(time.Hour)
	w.awaitAgent(v1alpha1.ConditionScaled, "HandingOver", timed.HandOver.At.Format(time.RFC3339))
	w.awaitInstance(v1alpha1.ConditionReady, "Collecting")
	c.edit("/before")

	restart(time.Hour)
	c.edit("/after")
	_, writes := w.takeRequests()
	assert.Equal(w, 1, strings.Count(strings.Join(writes, "\n"), "/secrets/"), "only the edit is written: %q", writes)
	assert.NotContains(w, strings.Join(writes, "\n"), "statefulsets")

	w.apply(agentWith("shards: 1", ""))
	w.awaitAgent(v1alpha1.ConditionScaled, "HandingOver")
	assert.Equal(w, timed, c.awaitCounts(1, 2))
	w.get(w, "main-shard-1", &appsv1.StatefulSet{})

	w.setPod("main-shard-1", unready)
	restart(200 * time.Millisecond)
	assert.Equal(w, timed.HandOver.At, c.awaitCounts(2, 1).Since)
	w.setPod("main-shard-1", ready)
	c.awaitCounts(1, 0)
}

func aBacklogHoldsUpTheHandOver(w *world) {
	c := w.startShards(1)
	w.setPod("main", unready)
	w.apply(agentWith("shards: 2", ""))
	w.runPods("main-shard-1")
	waiting := w.awaitAgent(v1alpha1.ConditionScaled, "Preparing", "pod main-0", "gleaner.dev/hand-over-to=2-")
	_, waiver, _ := strings.Cut(meta.FindStatusCondition(waiting.Status.Conditions, v1alpha1.ConditionScaled).Message, "hand-over-to=")
	c.requireOnlyProposed(1, 2)
	w.apply(strings.Replace(agentWith("shards: 2", ""), "name: main", "name: main, annotations: {gleaner.dev/hand-over-to: "+waiver+"}", 1))
	c.awaitCounts(2, 0)

	w.apply(strings.Replace(agentWith("shards: 3", ""), "name: main", "name: main, annotations: {gleaner.dev/hand-over-to: "+waiver+"}", 1))
	w.runPods("main-shard-2")
	c.requireOnlyProposed(2, 3)
	w.setPod("main", crashing)
	c.awaitCounts(3, 0)
}

func removedShardsDrain(w *world) {
	c := w.startShards(3)
	ended := func(message string) string {
		return ready + fmt.Sprintf(`,"lastState":{"terminated":{"exitCode":0,"message":%q}}`, message)
	}
	w.setPod("main-shard-1", ended(new(metricsplan.Settings).Receipt()))
	w.setPod("main-shard-2", ready)
	w.apply(agentWith("shards: 1", ""))
	settings := c.awaitCounts(1, 0)
	draining := await[appsv1.StatefulSet](w, "main-shard-1")

	w.stopOperator()
	w.start().apply(agentWith("shards: 1", "logLevel: debug"))
	w.awaitAgent(v1alpha1.ConditionScaled, "Draining", "pod main-shard-1-0", "delete StatefulSet main-shard-1")
	assert.Equal(w, draining.ResourceVersion, await[appsv1.StatefulSet](w, "main-shard-1").ResourceVersion, "a rollout would lose the queue")

	w.setPod("main-shard-1", ended(settings.Receipt()))
	w.awaitGone("main-shard-1", &appsv1.StatefulSet{})
	w.awaitAgent(v1alpha1.ConditionScaled, "Draining", "main-shard-2")
	require.NoError(w, w.client.Delete(w.Context(), await[appsv1.StatefulSet](w, "main-shard-2")))
	w.awaitAgent(v1alpha1.ConditionScaled, "Scaled")
	w.awaitGone("main-shard-2", &appsv1.StatefulSet{})
}

func scaleSubresource(w *world) {
	w.options.Workload.HandOverNotice = 200 * time.Millisecond
	w.start().apply(agentWith("replicas: 2", ""), instanceWith(""))
	w.runPods("main")
	w.setPod("main", ready)
	// This is the client of the autoscaler.
	all, err := scale.NewForConfig(new(*w.server.Config), w.client.RESTMapper(), dynamic.LegacyAPIPathResolverFunc,
		scale.NewDiscoveryScaleKindResolver(discovery.NewDiscoveryClientForConfigOrDie(w.server.Config)))
	require.NoError(w, err)
	scales, agents := all.Scales(w.home), v1alpha1.GroupVersion.WithResource("grafanaagents").GroupResource()
	awaitScale := func(shards int32) (current *autoscalingv1.Scale) {
		w.eventually(func(t *assert.CollectT) {
			current, err = scales.Get(w.Context(), agents, "main", metav1.GetOptions{})
			require.NoError(t, err)
			assert.Equal(t, []int32{shards, shards}, []int32{current.Spec.Replicas, current.Status.Replicas})
		})
		return current
	}

	current := awaitScale(1)
	current.ResourceVersion, current.Spec.Replicas = "", 2
	_, err = scales.Update(w.Context(), agents, current, metav1.UpdateOptions{})
	require.NoError(w, err)
	w.runPods("main-shard-1")
	w.setPod("main-shard-1", ready)
	selector, err := labels.Parse(awaitScale(2).Status.Selector)
	require.NoError(w, err)
	var pods corev1.PodList
	require.NoError(w, w.client.List(w.Context(), &pods, client.InNamespace(w.home), client.MatchingLabelsSelector{Selector: selector}))
	assert.Len(w, pods.Items, 2)

	admin, err := w.server.AddUser(envtest.User{Name: w.home, Groups: []string{"system:masters"}}, nil)
	require.NoError(w, err)
	config, err := admin.KubeConfig()
	require.NoError(w, err)
	folder := w.TempDir()
	require.NoError(w, os.WriteFile(filepath.Join(folder, "config"), config, 0o600))
	output, err := exec.CommandContext(w.Context(), testenv.Path(w, ".tools/bin/kubectl"), "--kubeconfig", filepath.Join(folder, "config"), "--cache-dir", folder,
		"--namespace", w.home, "scale", "grafanaagent", "main", "--replicas=1").CombinedOutput()
	require.NoError(w, err, "%s", output)
	awaitScale(1)
}

func misspeltPodSettingIsReported(w *world) {
	w.start().apply(agentWith("pod: {nodeSelector: {}, containers: [{name: sidecar, image: s}]}", "nodeSelector: {a: b}"), instanceWith(""))
	before := w.runPods("main")
	assert.Empty(w, before.Spec.Template.Spec.NodeSelector)
	assert.Len(w, before.Spec.Template.Spec.Containers, 2)

	w.apply(agentWith("pod: {affinity: {nodeAfinity: {}}}", ""))
	w.awaitAgent(v1alpha1.ConditionReconciled, "InvalidSpec", `spec.metrics.pod: unknown field "affinity.nodeAfinity"`)
	assert.Equal(w, before.ResourceVersion, await[appsv1.StatefulSet](w, "main").ResourceVersion)
}
