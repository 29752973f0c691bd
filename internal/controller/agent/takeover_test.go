package agent_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/workload"
)

func init() {
	register(aTakeoverWaitsForGrantsAndConsent, aTakeoverWaitsForATenantOnLoopback, aTakeoverWaitsForTheOldOperator,
		aTakeoverWaitsForATenantsEndpointsAndAMirroredImage, anOrphanedDaemonSetIsAdopted, rootKeepsAVolumeThatNoGroupOpens)
}

const oldOperator = "grafana-agent-operator"

// oldKind is one kind of the Grafana Agent Operator's workloads.
type oldKind struct{ kind, side, spec string }

var (
	oldStatefulSet = oldKind{"StatefulSet", "metrics", "serviceName: main-operated, podManagementPolicy: Parallel,"}
	oldLogs        = oldKind{"DaemonSet", "logs", ""}
	oldDeployment  = oldKind{"Deployment", "integrations", ""}
	oldOnNodes     = oldKind{"DaemonSet", "integrations", ""}
)

// manifest has a label of that operator's -labels in the selector.
func (k oldKind) manifest(name string) string {
	labels := fmt.Sprintf("{operator.agent.grafana.com/name: main, operator.agent.grafana.com/type: %s, from: old-flag}", k.side)
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s, labels: %s}, spec: {%s selector: {matchLabels: %[3]s},
  template: {metadata: {labels: %[3]s}, spec: {serviceAccountName: collector,
    containers: [{name: config-reloader, image: reloader},
      {name: grafana-agent, image: grafana/agent, env: [{name: SHARDS, value: "1"}], securityContext: {privileged: true}}],
    volumes: [{name: config, secret: {secretName: %[2]s-config}}, {name: secrets, secret: {secretName: main-secrets}}]}}}}`, k.kind, name, labels, k.spec)
}

// createOld makes an object of the agent as the old operator did, which controlled all but its Secrets.
func (w *world) createOld(manifest string) client.Object {
	w.Helper()
	object := w.parse(manifest)[0]
	owner := metav1.NewControllerRef(await[v1alpha1.GrafanaAgent](w, "main"), v1alpha1.GroupVersion.WithKind(v1alpha1.GrafanaAgentKind))
	owner.Controller = new(object.GetKind() != "Secret")
	object.SetOwnerReferences([]metav1.OwnerReference{*owner})
	require.NoError(w, w.client.Create(w.Context(), object, client.FieldOwner(oldOperator)))
	return object
}

func (w *world) oldWorkload(kind oldKind, name string) client.Object {
	w.Helper()
	return w.createOld(kind.manifest(name))
}

// collect plays the garbage collector.
func (w *world) collect(object client.Object) { w.patch(object, "collector", collected) }

func (w *world) acceptLoss(ids string) {
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, v1alpha1.AcceptLossAnnotation, ids)
	require.NoError(w, w.client.Patch(w.Context(), await[v1alpha1.GrafanaAgent](w, "main"), client.RawPatch(types.MergePatchType, patch)))
}

func hasOnlyTheCollector(t assert.TestingT, template *corev1.PodTemplateSpec) {
	if assert.Len(t, template.Spec.Containers, 1) {
		assert.Equal(t, "gleaner:test", template.Spec.Containers[0].Image)
	}
	for _, old := range []string{"SHARDS", "main-secrets", "main-config", "main-logs-config", "Privileged:*"} {
		assert.NotContains(t, template.String(), old)
	}
}

func (w *world) awaitAdopted() *appsv1.StatefulSet {
	w.Helper()
	return await(w, "main", func(t *assert.CollectT, set *appsv1.StatefulSet) { hasOnlyTheCollector(t, &set.Spec.Template) })
}

func aTakeoverWaitsForGrantsAndConsent(w *world) {
	w.apply(agentWith("shards: 2", "image: grafana/agent:v0.44.2"), instanceWith("serviceMonitorNamespaceSelector: {}"), grant("TENANT"),
		monitorWith("HOME", "app", ""), strings.Replace(monitorWith("HOME", "ports", ""), "web", "web|admin", 1),
		monitorWith("TENANT", "kubelet", "bearerTokenFile: /token"), monitorWith("TENANT", "never-ran", "bearerTokenFile: /token"),
		secretWith("main-logs-config", "mine: kept"))
	old := w.oldWorkload(oldStatefulSet, "main")
	shard := w.createOld(strings.ReplaceAll(oldStatefulSet.manifest("main-shard-1"), "main-shard-1-config", "main-config"))
	w.createOld(secretWith("main-secrets", ""))
	w.createOld(secretWith("main-config", `agent.yml: "metrics: {configs: [{name: HOME/primary, scrape_configs: [
  {job_name: serviceMonitor/HOME/app/0}, {job_name: serviceMonitor/HOME/ports/0}, {job_name: serviceMonitor/TENANT/kubelet/0}, {job_name: podMonitor/elsewhere/db/0}]}]}"`))
	template := await[appsv1.StatefulSet](w, "main").Spec.Template
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.home, Name: "main-0", Labels: template.Labels}, Spec: template.Spec}
	pod.Spec.Containers[1].SecurityContext = nil
	require.NoError(w, w.client.Create(w.Context(), pod))

	w.options.SetProbeTime(time.Millisecond)
	ids := fmt.Sprintf("Namespace/elsewhere,ServiceMonitor/%s/kubelet,ServiceMonitor/%s/ports", w.tenant, w.home)
	told := []string{"collector list and watch on endpoints, pods, services in namespace " + w.home, "add RBAC/" + w.home + "," + ids + " to"}
	notes := w.start().awaitAgent(v1alpha1.ConditionReady, "TakeoverBlocked", told...).Status.Notes
	assert.Contains(w, strings.Join(notes, "\n"), "/kubelet is rejected: spec.endpoints[0].bearerTokenFile")
	w.awaitEvent(w.home, "main", told...)
	w.apply(grant("HOME"))
	w.acceptLoss("Namespace/elsewhere, ServiceMonitor/" + w.home + "/ports")
	w.awaitAgent(v1alpha1.ConditionTakenOver, "TakeoverBlocked", "add ServiceMonitor/"+w.tenant+"/kubelet to")
	assert.Equal(w, old.GetResourceVersion(), await[appsv1.StatefulSet](w, "main").ResourceVersion)

	w.acceptLoss(ids)
	set := w.awaitAdopted()
	assert.Equal(w, old.GetUID(), set.UID)
	assert.Equal(w, template.Labels, set.Spec.Selector.MatchLabels)
	w.awaitAgent(v1alpha1.ConditionTakenOver, "Replacing", "go: some pods, Secret main-config, Secret main-secrets")
	w.get(w, "main-config", &corev1.Secret{})
	w.get(w, shard.GetName(), set)
	assert.Equal(w, shard.GetUID(), set.UID)
	hasOnlyTheCollector(w, &set.Spec.Template)

	require.NoError(w, w.client.Delete(w.Context(), pod))
	w.awaitAgent(v1alpha1.ConditionTakenOver, "TakenOver")
	w.awaitGone("main-config", &corev1.Secret{})
	w.awaitGone("main-secrets", &corev1.Secret{})
	w.get(w, "main-logs-config", &corev1.Secret{})
}

func aTakeoverWaitsForATenantOnLoopback(w *world) {
	w.apply(agentWith("", ""), instanceWith("serviceMonitorNamespaceSelector: {}"), grant("TENANT"),
		monitorWith("TENANT", "sidecar", "relabelings: [{targetLabel: __address__, replacement: 'localhost:9115'}]"))
	old := w.oldWorkload(oldStatefulSet, "main")
	w.start().awaitAgent(v1alpha1.ConditionTakenOver, "TakeoverBlocked", "dials localhost", "add ServiceMonitor/"+w.tenant+"/sidecar to")
	assert.Equal(w, old.GetResourceVersion(), await[appsv1.StatefulSet](w, "main").ResourceVersion)

	w.apply(agentWith("", "trustedNamespaces: [TENANT]"))
	w.awaitAdopted()
}

func aTakeoverWaitsForATenantsEndpointsAndAMirroredImage(w *world) {
	const everywhere, mirrored = "instanceNamespaceSelector: {}", "image: r.example/agent"
	w.apply(agentWith(everywhere, mirrored), grant("TENANT"), monitorWith("TENANT", "db", ""),
		`{apiVersion: monitoring.grafana.com/v1alpha1, kind: MetricsInstance, metadata: {name: own, namespace: TENANT},
		  spec: {remoteWrite: [{url: "http://store"}], serviceMonitorSelector: {}}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: db, namespace: TENANT, labels: {app: db}}, spec: {clusterIP: None}}`)
	old := w.createOld(strings.Replace(oldStatefulSet.manifest("main"), "image: grafana/agent", mirrored, 1))
	w.start().awaitAgent(v1alpha1.ConditionTakenOver, "TakeoverBlocked", "/db, which selects no pods", "/db,StatefulSet/main to")

	w.apply(agentWith(everywhere+", allowTenantAddresses: true", mirrored))
	w.awaitAgent(v1alpha1.ConditionTakenOver, "TakeoverBlocked", "r.example/agent, which the old pods run", "add StatefulSet/main to")
	assert.Equal(w, old.GetResourceVersion(), await[appsv1.StatefulSet](w, "main").ResourceVersion)

	w.apply(agentWith(everywhere+", allowTenantAddresses: true", ""))
	w.awaitAdopted()
}

func aTakeoverWaitsForTheOldOperator(w *world) {
	w.apply(agentWith("", ""), instanceWith(""))
	old := w.oldWorkload(oldStatefulSet, "main")
	w.createOld(secretWith("main-secrets", ""))
	oldOperatorAnswers := func() {
		secret := await(w, "main-secrets", func(t *assert.CollectT, secret *corev1.Secret) { assert.NotEmpty(t, secret.Data) })
		assert.NotNil(w, metav1.GetControllerOf(secret), "it watches no other Secret")
		secret.Data = nil
		require.NoError(w, w.client.Update(w.Context(), secret, client.FieldOwner(oldOperator)))
	}
	restart := func(probeTime time.Duration) {
		w.stopOperator()
		w.options.SetProbeTime(probeTime)
		w.start()
	}

	w.options.SetProbeTime(time.Hour)
	w.start().awaitAgent(v1alpha1.ConditionTakenOver, "Checking")
	oldOperatorAnswers()
	w.awaitAgent(v1alpha1.ConditionReady, "OldOperatorRuns", "stop that operator", "silent for 3h0m0s")
	w.awaitEvent(w.home, "main", "OldOperatorRuns")
	assert.Equal(w, old.GetResourceVersion(), await[appsv1.StatefulSet](w, "main").ResourceVersion)
	w.awaitGone("main-plan", &corev1.Secret{})

	restart(time.Millisecond)
	w.awaitAgent(v1alpha1.ConditionTakenOver, "TakenOver")

	// It comes back for a while, and the takeover is repeated with no restart.
	const revert = `{"spec":{"template":{"spec":{"containers":[{"name":"config-reloader","image":"reloader"}]}}}}`
	set := w.awaitAdopted()
	w.patch(set, oldOperator, revert)
	w.awaitAgent(v1alpha1.ConditionTakenOver, "OldOperatorRuns", "has changed it back")
	assert.Equal(w, set.ResourceVersion, await[appsv1.StatefulSet](w, "main").ResourceVersion)
	w.createOld(secretWith("main-secrets", ""))
	w.awaitAdopted()
	w.awaitAgent(v1alpha1.ConditionTakenOver, "TakenOver")

	// Each time that it turns out to be running after all, it must be silent for longer.
	restart(time.Hour)
	for _, replicas := range []string{"2", "3"} { // The first round learns that it had that operator.
		w.apply(agentWith("replicas: "+replicas, ""))
		w.awaitAgent(v1alpha1.ConditionTakenOver, "TakenOver")
	}
	w.createOld(secretWith("main-secrets", ""))
	w.awaitAgent(v1alpha1.ConditionTakenOver, "Checking", "silent for 8h0m0s")
}

// Its operator had another name, and its agent was deleted with --cascade=orphan and made again.
func anOrphanedDaemonSetIsAdopted(w *world) {
	w.apply(logsAgentWith("containers: [{name: grafana-agent, livenessProbe: {exec: {command: [sh]}}}]"), logsInstanceWith(""))
	old := w.parse(oldLogs.manifest("main-logs"))[0]
	require.NoError(w, w.client.Create(w.Context(), old, client.FieldOwner("renamed")))
	w.runDaemonSet()
	w.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: HOME, labels: {pod-security.kubernetes.io/enforce: baseline}}}`)
	w.start().awaitAgent(v1alpha1.ConditionTakenOver, "TakeoverBlocked", "has no shell", "add DaemonSet/main-logs to")

	// The old pods stay while the new ones would be refused.
	w.apply(logsAgentWith(""))
	w.awaitAgent(v1alpha1.ConditionTakenOver, "ApplyFailed", "running pods are kept", "violates PodSecurity")
	assert.Len(w, await[appsv1.DaemonSet](w, "main-logs").Spec.Template.Spec.Containers, 2)

	w.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: HOME}}`)
	w.awaitAgent(v1alpha1.ConditionTakenOver, "TakenOver")
	set := await[appsv1.DaemonSet](w, "main-logs")
	assert.Equal(w, old.GetUID(), set.UID)
	assert.Equal(w, old.GetLabels(), set.Spec.Selector.MatchLabels)
	hasOnlyTheCollector(w, &set.Spec.Template)
}

func rootKeepsAVolumeThatNoGroupOpens(w *world) {
	const request = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}"
	w.apply(agentWith("", "storage: {volumeClaimTemplate: {spec: {"+request+"}}}"), instanceWith(""),
		`{apiVersion: v1, kind: PersistentVolume, metadata: {name: HOME}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /wal}}}`,
		`{apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: HOME, `+request+`},
  metadata: {name: main-wal-main-0, labels: {operator.agent.grafana.com/name: main, operator.agent.grafana.com/type: metrics}}}`)
	withClaim := oldStatefulSet
	withClaim.spec += "volumeClaimTemplates: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: main-wal}, spec: {" + request + "}}],"
	old := w.oldWorkload(withClaim, "main")

	set := w.start().awaitAdopted()
	assert.Equal(w, old.GetUID(), set.UID)
	assert.Equal(w, old.GetGeneration()+1, set.Generation, "the pods are replaced once")
	assert.Equal(w, new(int64(0)), set.Spec.Template.Spec.Containers[0].SecurityContext.RunAsUser)
	agent := w.awaitAgent(v1alpha1.ConditionTakenOver, "TakenOver")
	assert.Contains(w, fmt.Sprint(agent.Status.Notes), "remove the label "+workload.RootOwnedLabel)
	assert.True(w, meta.IsStatusConditionTrue(agent.Status.Conditions, v1alpha1.ConditionReconciled))

	w.patch(await[corev1.PersistentVolumeClaim](w, "main-wal-main-0"), "admin", fmt.Sprintf(`{"metadata": {"labels": {%q: null}}}`, workload.RootOwnedLabel))
	await(w, "main", func(t *assert.CollectT, set *appsv1.StatefulSet) {
		assert.Nil(t, set.Spec.Template.Spec.Containers[0].SecurityContext.RunAsUser)
	})
}
