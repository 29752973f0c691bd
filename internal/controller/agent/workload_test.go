package agent_test

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/workload"
)

func init() {
	register(
		repairsDrift, invalidEditKeepsWorkload, storageChangeReplacesStatefulSet,
		leavesOthersObjects, pauseAndUnselect, reportsPodFailures,
		reportsMissingRBAC,
	)
}

func (w *world) patch(object client.Object, manager, patch string) {
	w.Helper()
	require.NoError(w, w.client.Patch(w.Context(), object, client.RawPatch(types.StrategicMergePatchType, []byte(patch)), client.FieldOwner(manager)))
}

func repairsDrift(w *world) {
	c := w.settle()
	set := await[appsv1.StatefulSet](w, "main")
	wanted := set.Spec.DeepCopy()
	w.patch(set, "kubectl-rollout", `{"spec":{"template":{"metadata":{"annotations":{"restartedAt":"now"}}}}}`)
	wanted.Template.Annotations["restartedAt"] = "now"
	for manager, patch := range map[string]string{
		"anyone":       `{"spec":{"replicas":7,"template":{"spec":{"containers":[{"name":"grafana-agent","image":"other"}]}}}}`,
		"kubectl-set":  `{"spec":{"template":{"spec":{"containers":[{"name":"grafana-agent","env":[{"name":"X","value":"1"}]}]}}}}`,
		"kubectl-edit": `{"spec":{"template":{"spec":{"nodeSelector":{"a":"b"}}}}}`,
		"unlabeller":   `{"metadata":{"labels":{"` + workload.AgentLabel + `":null}}}`,
	} {
		w.patch(set, manager, patch)
		await(w, "main", func(t *assert.CollectT, set *appsv1.StatefulSet) {
			assert.Equal(t, *wanted, set.Spec)
			assert.Equal(t, "main", set.Labels[workload.AgentLabel])
		})
	}

	w.patch(await[corev1.Service](w, "main-operated"), "anyone", `{"spec":{"selector":{"a":"b"}}}`)
	await(w, "main-operated", func(t *assert.CollectT, s *corev1.Service) { assert.Len(t, s.Spec.Selector, 2) })
	w.patch(await[rbacv1.Role](w, "main-plan"), "anyone", `{"rules":[{"apiGroups":[""],"resources":["secrets"],"verbs":["*"]}]}`)
	await(w, "main-plan", func(t *assert.CollectT, r *rbacv1.Role) { assert.Equal(t, []string{"list", "watch"}, r.Rules[0].Verbs) })

	key, bucket := await[corev1.Secret](w, "main-plan-key"), await[corev1.Secret](w, "main-plan-1-of-4")
	w.patch(bucket.DeepCopy(), "anyone", `{"data":{"plan":"AAAA"}}`)
	await(w, bucket.Name, func(t *assert.CollectT, s *corev1.Secret) { assert.Equal(t, bucket.Data, s.Data) })

	for _, object := range []client.Object{
		set, key.DeepCopy(), bucket, await[corev1.Secret](w, "main-plan"), await[corev1.Service](w, "main-operated"), await[rbacv1.RoleBinding](w, "main-plan"),
	} {
		require.NoError(w, w.client.Delete(w.Context(), object))
		w.eventually(func(t *assert.CollectT) { w.get(t, object.GetName(), object) })
	}
	assert.Equal(w, key.Data, await[corev1.Secret](w, "main-plan-key").Data, "running pods keep their key")
	c.edit("/after")
}

func invalidEditKeepsWorkload(w *world) {
	w.start().apply(agentWith("", ""), instanceWith("serviceMonitorNamespaceSelector: {}"), grant("TENANT"), monitorWith("TENANT", "app", ""),
		`{apiVersion: v1, kind: Namespace, metadata: {name: HOME, labels: {pod-security.kubernetes.io/enforce: restricted}}}`)
	before := w.runPods("main")
	c := w.collector()
	claim := func(spec string) string {
		return "storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}, " + spec + "}}}"
	}
	for i, edit := range []struct{ manifest, reason, cause string }{
		{agentWith("scrapeInterval: often", ""), "InvalidSpec", "spec.metrics.scrapeInterval"},
		{agentWith("", "resources: {limits: {memory: '1e1.5'}}"), "InvalidSpec", "does not fit its field"},
		{strings.Replace(agentWith("", ""), "instanceSelector: {}", "instanceSelector: {matchExpressions: [{key: a, operator: Near}]}", 1), "InvalidSpec", "spec.metrics.instanceSelector"},
		{agentWith("shards: 3", "volumeMounts: [{name: absent, mountPath: /x}]"), "InvalidSpec", `no volume "absent"`},
		{agentWith("", "storage: {}"), "InvalidSpec", "requests.storage"},
		{agentWith("", "resources: {requests: {cpu: 2, memory: 2}, limits: {cpu: 1, memory: 1}}"), "ApplyFailed", "cpu limit of 1; "},
		{agentWith("", "securityContext: {runAsUser: 0}"), "ApplyFailed", "violates PodSecurity"},
		{strings.Replace(agentWith("", "priorityClassName: absent"), "collector", "colector", 1), "ApplyFailed", "no PriorityClass"},
		{agentWith("", claim("accessModes: [Sideways]")), "ApplyFailed", "Sideways"},
		{agentWith("", claim("storageClassName: gp33")), "ApplyFailed", `no StorageClass or PersistentVolume for "gp33"`},
	} {
		w.apply(edit.manifest)
		w.awaitAgent(v1alpha1.ConditionReconciled, edit.reason, edit.cause)
		w.awaitAgent(v1alpha1.ConditionAvailable, "PodsReady")
		w.awaitInstance(v1alpha1.ConditionReady, edit.reason, edit.cause)
		w.awaitEvent(w.home, "main", edit.cause)
		require.Equal(w, before.ResourceVersion, await[appsv1.StatefulSet](w, "main").ResourceVersion, edit.cause)

		// The plan neither freezes nor loses anything.
		c.edit(fmt.Sprint("/", i))
		c.await(func(t *assert.CollectT, v view) {
			assert.Equal(t, 1, v.shards)
			assert.Len(t, v.jobs, 2)
		})
	}

	w.apply(agentWith("", "securityContext: {runAsUser: 123456}"))
	w.awaitAgent(v1alpha1.ConditionReconciled, "Reconciled")
	w.awaitAgent(v1alpha1.ConditionReady, "Progressing")
}

func storageChangeReplacesStatefulSet(w *world) {
	withClaim := func(size string) string {
		return agentWith("shards: 2", "storage: {volumeClaimTemplate: {spec: {storageClassName: HOME, resources: {requests: {storage: "+size+"}}}}}")
	}
	awaitClaim := func(shard, size string) {
		await(w, shard, func(t *assert.CollectT, set *appsv1.StatefulSet) {
			require.Len(t, set.Spec.VolumeClaimTemplates, 1)
			assert.Equal(t, size, set.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage().String())
		})
	}
	w.start().apply(agentWith("shards: 2", ""), instanceWith(""), `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: HOME}, provisioner: none}`)
	w.runPods("main")
	second := w.runPods("main-shard-1")
	w.apply(withClaim("1Gi"))
	awaitClaim("main", "1Gi")
	w.collector().edit("/later")
	assert.Equal(w, second.UID, await[appsv1.StatefulSet](w, "main-shard-1").UID, "the second shard waits for the first")
	w.runPods("main")
	awaitClaim("main-shard-1", "1Gi")

	w.apply(withClaim("2Gi"))
	// The pods are left to the successor. Here the test is the garbage collector that releases them.
	old := await(w, "main", func(t *assert.CollectT, set *appsv1.StatefulSet) {
		assert.Equal(t, []string{metav1.FinalizerOrphanDependents}, set.Finalizers)
	})
	w.patch(old, "collector", `{"metadata":{"finalizers":null}}`)
	awaitClaim("main", "2Gi")
}

func leavesOthersObjects(w *world) {
	const service = `{apiVersion: v1, kind: Service, metadata: {name: main-operated}, spec: {ports: [{port: 1}]}}`
	w.start().apply(service, agentWith("", ""), instanceWith(""))
	w.awaitAgent(v1alpha1.ConditionReady, "ApplyFailed", "Service main-operated", "was not made for this agent")
	assert.EqualValues(w, 1, await[corev1.Service](w, "main-operated").Spec.Ports[0].Port)
	w.delete(service)
	w.awaitAgent(v1alpha1.ConditionReconciled, "Reconciled")

	// An agent of the same name elsewhere, with fewer shards, prunes none of this one's.
	w.apply(agentWith("shards: 2", ""))
	shard := await[appsv1.StatefulSet](w, "main-shard-1")
	w.apply(strings.Replace(agentWith("", ""), "name: main", "name: main, namespace: TENANT", 1))
	w.eventually(func(t *assert.CollectT) {
		var other v1alpha1.GrafanaAgent
		require.NoError(t, w.client.Get(w.Context(), types.NamespacedName{Namespace: w.tenant, Name: "main"}, &other))
		assert.NotEmpty(t, other.Status.Conditions)
	})
	assert.Equal(w, shard.UID, await[appsv1.StatefulSet](w, "main-shard-1").UID)
}

func pauseAndUnselect(w *world) {
	w.start().apply(agentWith("", ""), instanceWith(""))
	before := w.runPods("main")
	w.apply(agentWith("replicas: 2", "paused: true"))
	w.awaitAgent(v1alpha1.ConditionReady, "Paused")
	w.delete(instanceWith(""))
	w.apply(agentWith("replicas: 3", "paused: true"))
	w.awaitAgent(v1alpha1.ConditionReady, "Paused")
	assert.Equal(w, before.ResourceVersion, await[appsv1.StatefulSet](w, "main").ResourceVersion)

	w.apply(agentWith("", ""))
	w.awaitAgent(v1alpha1.ConditionReady, "NoInstances")
	w.awaitGone("main", &appsv1.StatefulSet{})
	w.awaitGone("main-operated", &corev1.Service{})
	w.awaitGone("main-plan-key", &corev1.Secret{})
	w.awaitGone("main-plan", &rbacv1.Role{})

	w.apply(instanceWith(""), monitorWith("HOME", "app", ""))
	w.collector().awaitJobs(appJob)
}

func reportsPodFailures(w *world) {
	w.start().apply(agentWith("", ""), instanceWith(""))
	set := await[appsv1.StatefulSet](w, "main")
	w.apply(`{apiVersion: v1, kind: Event, metadata: {name: refused}, type: Warning, reason: FailedCreate, message: exceeded quota,
  involvedObject: {kind: StatefulSet, namespace: HOME, name: main, uid: ` + string(set.UID) + `}}`)
	w.awaitAgent(v1alpha1.ConditionReady, "FailedCreate", "exceeded quota")

	pod := &corev1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: set.Spec.Template.Spec}
	pod.Namespace, pod.Name = w.home, "main-0"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
	require.NoError(w, w.client.Create(w.Context(), pod))
	for _, failure := range []struct{ status, reason, text string }{
		{`"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable","message":"0/3 nodes"}]`, "Unschedulable", "0/3 nodes"},
		{`"conditions":null,"containerStatuses":[{"name":"grafana-agent","image":"gleaner:test","state":{"waiting":{"reason":"ErrImagePull","message":"no such image"}}}]`, "ErrImagePull", "no such image"},
		{`"containerStatuses":[{"name":"grafana-agent","state":{"waiting":{"reason":"CrashLoopBackOff"}},"lastState":{"terminated":{"reason":"OOMKilled","exitCode":137}}}]`, "CrashLoopBackOff", "OOMKilled"},
	} {
		require.NoError(w, w.client.Status().Patch(w.Context(), pod, client.RawPatch(types.MergePatchType, []byte(`{"status":{`+failure.status+`}}`))))
		w.awaitAgent(v1alpha1.ConditionReady, failure.reason, "pod main-0", failure.text)
		w.awaitInstance(v1alpha1.ConditionReady, failure.reason, failure.text)
	}
	w.runPods("main")
	assert.EqualValues(w, 1, w.awaitAgent(v1alpha1.ConditionReady, "Collecting").Status.ReadyPods)

	// The pod keeps its plan for as long as it runs as the old account.
	w.apply(strings.Replace(agentWith("", ""), "collector", "successor", 1))
	await(w, "main", func(t *assert.CollectT, set *appsv1.StatefulSet) {
		assert.Equal(t, "successor", set.Spec.Template.Spec.ServiceAccountName)
	})
	w.collector().edit("/later")
	require.NoError(w, w.client.Delete(w.Context(), pod))
	await(w, "main-plan", func(t *assert.CollectT, binding *rbacv1.RoleBinding) { assert.Len(t, binding.Subjects, 1) })
}

func reportsMissingRBAC(w *world) {
	w.start().apply(agentWith("", ""), instanceWith("serviceMonitorNamespaceSelector: {}"), monitorWith("HOME", "app", ""))
	w.runPods("main")
	w.awaitAgent(v1alpha1.ConditionReady, "MissingRBAC", w.home+"/collector", "endpoints, pods, services in namespace "+w.home)
	w.apply(grant("HOME"), grant("TENANT"))
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")

	w.apply(strings.Replace(monitorWith("TENANT", "wide", ""), "selector: {}", "selector: {}, namespaceSelector: {any: true}", 1))
	w.awaitAgent(v1alpha1.ConditionPermitted, "MissingRBAC", "all namespaces")
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
}
