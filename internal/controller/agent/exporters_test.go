package agent_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

func init() {
	register(anExporterRestartsOnlyForWhatItReads, anExporterMovesToAllNodes, anExportersFaultsShow, anExporterOutlivesMistakesAroundIt, anExporterStandsByBeforeItTakesOver)
}

const collected = `{"metadata":{"finalizers":null}}` // As the garbage collector leaves a workload whose pods are gone.

func redisWith(autoscrape, config string) string {
	return ours("Integration", "HOME", "redis", fmt.Sprintf(`name: redis, secrets: [{name: files, key: ca}],
  config: {autoscrape: {enable: true, metrics_instance: HOME/primary, %s}, redis_addr: "cache:6379", %s}`, autoscrape, config))
}

func anExporterRestartsOnlyForWhatItReads(w *world) {
	const password, relabelled = "redis_password: first-password", "relabel_configs: [{target_label: relabelled}]"
	store := ours("MetricsInstance", "HOME", "primary", `remoteWrite: [{url: "http://store.invalid", basicAuth: {password: {name: store, key: k}}}]`)
	redis := redisWith("", password)
	name := w.workloadOf(redis)
	w.start().apply(redis, secretWith("files", "ca: first-ca"), secretWith("store", "k: one"), agentWith("", withIntegrations))
	w.awaitReport(redis, v1alpha1.ConditionReady, "NoMetricsInstance")
	w.apply(store)
	first := w.runDeploymentOf(redis)
	w.awaitReport(redis, v1alpha1.ConditionReady, "Collecting")
	assert.NotContains(w, fmt.Sprint(first), "first-password")
	files := await[corev1.Secret](w, name+"-files")
	assert.Contains(w, fmt.Sprintf("%s", files.Data), "first-password")
	assert.NotContains(w, await[rbacv1.Role](w, name+"-plan").Rules[0].ResourceNames, files.Name)

	c := w.collectorOf(name)
	w.apply(redisWith(relabelled, password), secretWith("store", "k: two"))
	c.awaitText("relabelled")
	c.awaitText("dHdv") // "two"

	// Nor does a rejected edit restart it, even under an operator that never saw the good one.
	w.stopOperator()
	w.apply(redisWith(relabelled, "redis_password: second-password, typo: 1"), secretWith("store", "k: six"))
	status := w.start().awaitReport(redis, v1alpha1.ConditionReady, "Rejected", "last good version still runs", "typo")
	assert.NotContains(w, fmt.Sprint(status), "-password")
	c.awaitText("c2l4") // "six"
	assert.Equal(w, first.Generation, await[appsv1.Deployment](w, name).Generation)
	assert.Equal(w, files.Data, await[corev1.Secret](w, files.Name).Data)

	for i, edit := range []string{redisWith(relabelled, "redis_password: second-password"), secretWith("files", "ca: second-ca")} {
		w.apply(edit)
		await(w, name, func(t *assert.CollectT, d *appsv1.Deployment) {
			assert.Equal(t, first.Generation+int64(i)+1, d.Generation)
		})
	}
	w.delete(redis)
	w.awaitGone(files.Name, &corev1.Secret{})
}

// awaitStatsd waits until that Integration is scraped, and served, or not.
func (c *collector) awaitStatsd(scraped, served bool) {
	c.Helper()
	c.eventually(func(t *assert.CollectT) {
		units := *c.units.Load()
		own, err := metricsplan.Decode(units["Integration/"+c.home+"/counts"])
		require.NoError(t, err)
		assert.Equal(t, scraped, own.InstanceID == c.home+"/primary")
		assert.Equal(t, scraped, units["MetricsInstance/"+c.home+"/primary"] != nil)
		assert.Equal(t, served, own.Exporter.Served)
	})
}

var counts = ours("Integration", "HOME", "counts", "name: statsd, config: {autoscrape: {enable: true, metrics_instance: HOME/primary}}")

func anExporterOutlivesMistakesAroundIt(w *world) {
	storeAt := func(host string) string { return strings.Replace(instanceWith(""), "store.invalid", host, 1) }
	w.start().apply(counts, storeAt("first.invalid"), agentWith("", withIntegrations))
	first := w.runDeploymentOf(counts)
	c := w.collectorOf(first.Name)
	c.awaitStatsd(true, true)

	w.apply(strings.Replace(counts, "/primary", "/typo", 1), storeAt("second.invalid"))
	w.awaitReport(counts, v1alpha1.ConditionReady, "NoMetricsInstance", "/typo", "last good version still runs")
	c.awaitText("second.invalid")
	c.awaitStatsd(true, true)

	w.apply(counts)
	w.delete(instanceWith(""))
	w.awaitReport(counts, v1alpha1.ConditionReady, "NoMetricsInstance", "/primary", "its pod is kept")
	c.awaitStatsd(false, true)
	w.apply(instanceWith(""))
	c.awaitStatsd(true, true)
	w.awaitAgent(v1alpha1.ConditionReconciled, "Reconciled")

	// The pod that stays must not send under the labels of one that is refused.
	w.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: HOME, labels: {pod-security.kubernetes.io/enforce: baseline}}}`)
	template := first.Spec.Template.Spec.DeepCopy()
	template.HostPID = true
	w.eventually(func(t *assert.CollectT) {
		probe := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.home, Name: "probe"}, Spec: *template}
		assert.ErrorContains(t, w.client.Create(w.Context(), probe, client.DryRunAll), "PodSecurity")
	})
	w.apply(strings.Replace(counts, "config: {", "volumes: [{name: v, hostPath: {path: /v}}], config: {instance: elsewhere, ", 1))
	w.awaitReport(counts, v1alpha1.ConditionReady, "ApplyFailed", "the running pods are kept")
	w.apply(storeAt("kept.invalid"))
	assert.NotContains(w, c.awaitText("kept.invalid"), "elsewhere")
	w.apply(counts)
	w.awaitReport(counts, v1alpha1.ConditionReady, "Collecting")

	w.apply(agentWith("scrapeInterval: 1s, scrapeTimeout: 2s", withIntegrations))
	w.awaitReport(counts, v1alpha1.ConditionReady, "Rejected", "scrapeTimeout", "last good version still runs")
	w.apply(storeAt("third.invalid"))
	assert.Contains(w, c.awaitText("third.invalid"), w.home+"/main", "the cluster label")
	c.awaitStatsd(true, true)
	assert.Equal(w, first.ResourceVersion, await[appsv1.Deployment](w, first.Name).ResourceVersion)
}

func anExporterStandsByBeforeItTakesOver(w *world) {
	w.apply(counts, instanceWith(""), agentWith("", withIntegrations))
	old := await[appsv1.Deployment](w, w.oldWorkload(oldDeployment, "main-integrations-deploy").GetName())
	old.Status.Replicas = 1
	require.NoError(w, w.client.Status().Update(w.Context(), old))

	c := w.start().collectorOf(w.workloadOf(counts))
	c.awaitStatsd(false, false)
	template := await[appsv1.Deployment](w, w.workloadOf(counts)).Spec.Template
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.home, Name: "counts", Labels: template.Labels}, Spec: template.Spec}
	require.NoError(w, w.client.Create(w.Context(), pod))
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
		Name: workload.ExporterContainer, State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}},
	}}
	require.NoError(w, w.client.Status().Update(w.Context(), pod))
	w.awaitReport(counts, v1alpha1.ConditionReady, "ImagePullBackOff")
	w.awaitAgent(v1alpha1.ConditionTakenOver, "TakeoverBlocked", "/counts: its pods are not ready (ImagePullBackOff)")
	assert.Nil(w, await[appsv1.Deployment](w, old.Name).DeletionTimestamp)

	// The old workload ran this name too, and may hold its claim.
	own := ours("Integration", "HOME", "own", "name: vsphere, exporter: {image: own.invalid/exporter, port: 9000}, volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]")
	w.apply(own)
	w.awaitReport(own, v1alpha1.ConditionReady, "OldWorkloadRuns")
	w.delete(own)

	w.runDeploymentOf(counts)
	w.awaitReport(counts, v1alpha1.ConditionReady, "Progressing", old.Name+" is being deleted")
	c.awaitStatsd(false, false)

	// A pod on a node that is down never goes.
	w.stopOperator()
	w.options.SetOldPodsPatience(time.Millisecond)
	w.start()
	c.awaitStatsd(true, true)
	w.awaitReport(counts, v1alpha1.ConditionReady, "Collecting")
}

func anExporterMovesToAllNodes(w *world) {
	statsd := func(spec string) string { return ours("Integration", "HOME", "statsd", "name: statsd, "+spec) }
	name := w.workloadOf(statsd(""))
	w.start().apply(statsd(""), ours("GrafanaAgent", "HOME", "main", "serviceAccountName: collector, "+withIntegrations))
	deployment := w.runDeploymentOf(statsd(""))
	assert.Contains(w, fmt.Sprint(w.awaitReport(statsd(""), v1alpha1.ConditionReady, "Collecting").Notes), name+"."+w.home+".svc:")
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
	await[corev1.Service](w, "main-operated")
	service := await[corev1.Service](w, name)

	w.apply(statsd("type: {allNodes: true}"))
	w.awaitReport(statsd(""), v1alpha1.ConditionReady, "Progressing", "to make way for a DaemonSet")
	w.awaitGone(name, &appsv1.DaemonSet{})
	w.patch(deployment, "collector", collected)
	await(w, name, func(t *assert.CollectT, set *appsv1.DaemonSet) {
		set.Status = appsv1.DaemonSetStatus{ObservedGeneration: set.Generation}
		assert.NoError(t, w.client.Status().Update(w.Context(), set))
	})
	w.awaitReport(statsd(""), v1alpha1.ConditionReady, "NoNodes")
	moved := await[corev1.Service](w, name)
	assert.Equal(w, service.UID, moved.UID)
	assert.Equal(w, corev1.ServiceInternalTrafficPolicyLocal, *moved.Spec.InternalTrafficPolicy)

	w.delete(statsd(""))
	w.awaitGone(name, &appsv1.DaemonSet{})
	w.awaitGone(name, &corev1.Service{})
}

func anExportersFaultsShow(w *world) {
	own := ours("Integration", "HOME", "own", "name: own, exporter: {image: own.invalid/exporter, port: 9000}")
	w.start().apply(own, ours("GrafanaAgent", "HOME", "main", "serviceAccountName: collector, "+withIntegrations))
	template := await[appsv1.Deployment](w, w.workloadOf(own)).Spec.Template
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.home, Name: "own", Labels: template.Labels}, Spec: template.Spec}
	require.NoError(w, w.client.Create(w.Context(), pod))
	assert.NotContains(w, fmt.Sprint(pod.Spec.Containers[1].VolumeMounts), "serviceaccount")
	assert.Contains(w, fmt.Sprint(pod.Spec.Containers[0].VolumeMounts), "serviceaccount")

	ended := func(code int32, message string) corev1.ContainerState {
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Error", Message: message}}
	}
	for _, test := range []struct {
		state        corev1.ContainerState
		reason, text string
	}{
		{corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: "not found"}}, "ImagePullBackOff", "own.invalid/exporter: not found"},
		{ended(2, "started\nerror: no http://u:hunter2@db\nUsage:\n  -a  fatal if set"), "CrashLoopBackOff", "code 2: error: no http://redacted@db"},
		{ended(0, ""), "CrashLoopBackOff", "kubectl logs -n " + w.home + " own -c exporter"},
	} {
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: workload.ExporterContainer, Image: template.Spec.Containers[1].Image, State: test.state}}
		require.NoError(w, w.client.Status().Update(w.Context(), pod))
		w.awaitReport(own, v1alpha1.ConditionReady, test.reason, test.text)
	}
}
