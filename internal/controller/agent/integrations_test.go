package agent_test

import (
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/workload"
)

func init() {
	register(eventsWaitForTheirInstance, integrationsSucceedTheOldWorkloads, aTenantsIntegrationFailsAlone)
}

const (
	withIntegrations = "integrations: {selector: {}, namespaceSelector: {}}"
	grantEvents      = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: events}, rules: [{apiGroups: [""], resources: [events], verbs: [list, watch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: events},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: events}, subjects: [{kind: ServiceAccount, namespace: HOME, name: collector}]}`
)

func eventsIn(namespace, spec string) string {
	return ours("Integration", namespace, "events", fmt.Sprintf("name: eventhandler, type: {}, config: {logs_instance: %s/logs, namespace: %[1]s}, %s", namespace, spec))
}

func (w *world) eventsWorkload(namespace string) string { return w.workloadOf(eventsIn(namespace, "")) }

func (w *world) workloadOf(integration string) string {
	return workload.IntegrationName(&v1alpha1.GrafanaAgent{ObjectMeta: metav1.ObjectMeta{Name: "main"}}, w.parse(integration)[0])
}

// runDeployment plays the Deployment controller for the Integration in a namespace.
func (w *world) runDeployment(namespace string) *appsv1.Deployment {
	w.Helper()
	return w.runDeploymentOf(eventsIn(namespace, ""))
}

func (w *world) runDeploymentOf(integration string) *appsv1.Deployment {
	w.Helper()
	return await(w, w.workloadOf(integration), func(t *assert.CollectT, d *appsv1.Deployment) {
		d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1}
		assert.NoError(t, w.client.Status().Update(w.Context(), d))
	})
}

func eventsWaitForTheirInstance(w *world) {
	events := eventsIn("HOME", "volumes: [{name: good, emptyDir: {}}], volumeMounts: [{name: good, mountPath: /good}]")
	w.apply(events, logsAgentWith(withIntegrations), grant("HOME"))
	w.start().awaitReport(events, v1alpha1.ConditionReady, "NoLogsInstance")
	w.apply(logsInstanceWith("bearerToken: first-token"), ours("LogsInstance", "HOME", "other", `clients: [{url: "http://o.invalid", bearerToken: other-token}]`))
	w.runDaemonSet()
	deployment := w.runDeployment("HOME")
	w.awaitAgent(v1alpha1.ConditionReady, "MissingRBAC", "events in namespace")
	w.apply(grantEvents)
	w.awaitReport(events, v1alpha1.ConditionReady, "Collecting")
	assert.EqualValues(w, 1, w.awaitAgent(v1alpha1.ConditionReady, "Collecting").Status.Integrations)
	c := w.collectorOf(deployment.Name)
	assert.NotContains(w, c.awaitText("first-token"), "other-token")

	w.delete(logsInstanceWith(""))
	w.awaitReport(events, v1alpha1.ConditionReady, "NoLogsInstance", "its pod is kept")
	w.apply(logsInstanceWith("bearerToken: first-token"))
	w.awaitReport(events, v1alpha1.ConditionReady, "Collecting")

	// Its last good version keeps its pod, and follows the instance's credentials, across a restart.
	w.stopOperator()
	w.apply(ours("Integration", "HOME", "events", "name: eventhandler, type: {}, config: {typo: 1}, volumes: [{name: v, emptyDir: {}}]"), logsInstanceWith("bearerToken: second-token"))
	w.start().awaitReport(events, v1alpha1.ConditionReady, "Rejected", "last good version still runs", "typo")
	c.awaitText("second-token")
	assert.Equal(w, deployment.ResourceVersion, await[appsv1.Deployment](w, deployment.Name).ResourceVersion)

	// It is put back if deleted, and follows the operator's image.
	w.stopOperator()
	require.NoError(w, w.client.Delete(w.Context(), deployment))
	w.options.Workload.Image = "gleaner:newer"
	pod := w.start().runDeployment("HOME").Spec.Template.Spec
	assert.Equal(w, "gleaner:newer", pod.Containers[0].Image)
	assert.Equal(w, deployment.Spec.Template.Spec.Volumes, pod.Volumes)
	assert.Equal(w, deployment.Spec.Template.Spec.Containers[0].VolumeMounts, pod.Containers[0].VolumeMounts)

	w.delete(events)
	w.awaitGone(deployment.Name, &appsv1.Deployment{})
	w.awaitGone(deployment.Name+"-plan-key", &corev1.Secret{})
}

func integrationsSucceedTheOldWorkloads(w *world) {
	events, exporter := eventsIn("HOME", ""), ours("Integration", "HOME", "redis", "name: redis_exporter, type: {}, config: {}")
	w.apply(logsAgentWith(withIntegrations), logsInstanceWith(""), grant("HOME"), grantEvents)
	old, onNodes := w.oldWorkload(oldDeployment, "main-integrations-deploy"), w.oldWorkload(oldOnNodes, "main-integrations-ds")

	w.start().runDaemonSet()
	notes := fmt.Sprint(w.awaitAgent(v1alpha1.ConditionReady, "Collecting").Status.Notes)
	assert.Contains(w, notes, "main-integrations-deploy collects may stop: no selected Integration")
	assert.Contains(w, notes, "DaemonSet/main-integrations-ds")
	w.awaitEvent(w.home, "main", "TakeoverBlocked", "add Deployment/main-integrations-deploy,DaemonSet/main-integrations-ds to")

	// It still has work that nothing else would do, and still sends the Events.
	w.apply(exporter, events)
	w.awaitReport(events, v1alpha1.ConditionReady, "OldWorkloadRuns", "To accept the loss", "/redis (Rejected)")
	await(w, "main", func(t *assert.CollectT, agent *v1alpha1.GrafanaAgent) {
		assert.Contains(t, fmt.Sprint(agent.Status.Notes), "/events does not run")
		hasCondition(t, agent, agent.Status.Conditions, v1alpha1.ConditionReady, "Collecting", nil)
	})
	w.awaitGone(w.eventsWorkload("HOME"), &appsv1.Deployment{})
	assert.Nil(w, await[appsv1.Deployment](w, old.GetName()).DeletionTimestamp)

	w.acceptLoss("Integration/" + w.home + "/redis")
	w.awaitAgent(v1alpha1.ConditionReady, "Progressing", "main-integrations-deploy is being deleted")
	w.awaitGone(w.eventsWorkload("HOME"), &appsv1.Deployment{})
	assert.Equal(w, []string{metav1.FinalizerDeleteDependents}, await[appsv1.Deployment](w, old.GetName()).Finalizers)
	w.collect(old)
	w.runDeployment("HOME")
	w.awaitReport(events, v1alpha1.ConditionReady, "Collecting")
	assert.Nil(w, await[appsv1.DaemonSet](w, onNodes.GetName()).DeletionTimestamp)

	// With a claim it cannot stand by.
	node := ours("Integration", "HOME", "node", "name: node_exporter, type: {allNodes: true}, volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]")
	w.apply(node)
	w.awaitReport(node, v1alpha1.ConditionReady, "Progressing", "main-integrations-ds is being deleted")
	w.awaitGone(w.workloadOf(node), &appsv1.DaemonSet{})
	w.collect(onNodes)
	await[appsv1.DaemonSet](w, w.workloadOf(node))
}

func aTenantsIntegrationFailsAlone(w *world) {
	const hostPath = "volumes: [{name: v, hostPath: {path: /}}]"
	events, anywhere := eventsIn("TENANT", ""), "serviceAccountName: collector, logs: {instanceSelector: {}, instanceNamespaceSelector: {}}, "+withIntegrations
	w.start().apply(ours("GrafanaAgent", "HOME", "main", anywhere+", trustedNamespaces: [TENANT]"), grant("HOME"), grant("TENANT"),
		ours("LogsInstance", "TENANT", "logs", `clients: [{url: "http://own.invalid"}]`), eventsIn("TENANT", hostPath))
	w.runDeployment("TENANT")
	w.runDaemonSet()

	// No last good version outlives the trust that it had.
	w.apply(ours("GrafanaAgent", "HOME", "main", anywhere))
	w.awaitReport(events, v1alpha1.ConditionReady, "Rejected", "spec.volumes")
	w.awaitGone(w.eventsWorkload("TENANT"), &appsv1.Deployment{})

	plan := w.eventsWorkload("TENANT") + "-plan"
	w.awaitGone(plan, &corev1.Secret{})
	w.apply(secretWith(plan, ""), eventsIn("TENANT", "configMaps: [{name: a, key: a, optional: true}]"))
	w.awaitReport(events, v1alpha1.ConditionReady, "ApplyFailed", "was not made for this agent")
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")

	w.delete(secretWith(plan, ""))
	w.apply(events)
	await(w, w.eventsWorkload("TENANT"), func(t *assert.CollectT, d *appsv1.Deployment) {
		d.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Message: "exceeded quota"}}
		assert.NoError(t, w.client.Status().Update(w.Context(), d))
	})
	w.awaitReport(events, v1alpha1.ConditionReady, "FailedCreate", "exceeded quota")
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
}
