package agent_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/workload"
)

func init() {
	register(
		logsAloneAreReady, podLogsSayWhatBecameOfThem, logsAreQuiet, sidesFailApart, namesNodesWithoutACollector,
	)
}

const (
	withLogs  = "logs: {instanceSelector: {}}"
	badStages = "pipelineStages: [{json: {}}]"
)

func ours(kind, namespace, name, spec string) string {
	return fmt.Sprintf(`{apiVersion: monitoring.grafana.com/v1alpha1, kind: %s, metadata: {namespace: %s, name: %s}, spec: {%s}}`, kind, namespace, name, spec)
}

func logsAgentWith(spec string) string {
	return ours("GrafanaAgent", "HOME", "main", "serviceAccountName: collector, "+withLogs+", "+spec)
}

func logsInstanceWith(client string) string {
	return ours("LogsInstance", "HOME", "logs", `podLogsSelector: {}, podLogsNamespaceSelector: {}, clients: [{url: "http://loki.invalid/push", `+client+`}]`)
}

func podLogsWith(namespace, name, spec string) string {
	return ours("PodLogs", namespace, name, "selector: {}, "+spec)
}

// runDaemonSet plays the DaemonSet controller, whose one pod becomes ready.
func (w *world) runDaemonSet() {
	w.Helper()
	await(w, "main-logs", func(t *assert.CollectT, set *appsv1.DaemonSet) {
		set.Status = appsv1.DaemonSetStatus{
			ObservedGeneration: set.Generation, DesiredNumberScheduled: 1, CurrentNumberScheduled: 1, UpdatedNumberScheduled: 1, NumberReady: 1,
		}
		assert.NoError(t, w.client.Status().Update(w.Context(), set))
	})
}

// awaitReport waits for a condition of a LogsInstance, PodLogs or Integration, given by its manifest.
func (w *world) awaitReport(manifest, kind, reason string, texts ...string) *v1alpha1.Reports {
	w.Helper()
	named := w.parse(manifest)[0]
	var object v1alpha1.Selectable
	w.eventually(func(t *assert.CollectT) {
		empty, err := w.client.Scheme().New(named.GroupVersionKind())
		require.NoError(t, err)
		object = empty.(v1alpha1.Selectable)
		require.NoError(t, w.client.Get(w.Context(), client.ObjectKeyFromObject(named), object))
		hasCondition(t, object, object.Reports().Conditions, kind, reason, texts)
	})
	return object.Reports()
}

// awaitText waits until the plan holds the text, and returns all of the plan.
func (c *collector) awaitText(text string) (plan string) {
	c.Helper()
	c.eventually(func(t *assert.CollectT) {
		plan = fmt.Sprintf("%s", slices.Collect(maps.Values(*c.units.Load())))
		assert.Contains(t, plan, text)
	})
	return plan
}

func logsAloneAreReady(w *world) {
	app, instance := podLogsWith("HOME", "app", ""), logsInstanceWith("oauth2: {clientId: {secret: {name: login, key: id}}, clientSecret: {name: login, key: id}, tokenUrl: 'http://t.invalid'}")
	w.start().apply(app, instance)
	w.awaitReport(instance, v1alpha1.ConditionReady, "NotSelected", "spec.logs.instanceSelector")
	w.apply(logsAgentWith("initContainers: [{name: a, image: a, volumeMounts: [{name: varlog, mountPath: /a}]}]"))
	w.awaitReport(instance, v1alpha1.ConditionReady, "Rejected", "login does not exist")
	w.awaitReport(app, v1alpha1.ConditionReady, "InstanceRejected")
	w.apply(secretWith("login", "id: first-id"))
	w.runDaemonSet()
	w.awaitAgent(v1alpha1.ConditionReady, "MissingRBAC", "pods in namespace "+w.home)
	w.apply(grant("HOME"))
	status := w.awaitAgent(v1alpha1.ConditionReady, "Collecting").Status
	assert.Equal(w, v1alpha1.LogsStatus{Instances: 1, PodLogs: 1, Nodes: 1, ReadyPods: 1, PlanRevision: status.Logs.PlanRevision}, *status.Logs)
	assert.Empty(w, status.Notes)
	w.awaitReport(instance, v1alpha1.ConditionReady, "Collecting")
	await[corev1.Service](w, "main-operated")

	c := w.collectorOf("main-logs")
	c.awaitText("first-id")
	w.apply(secretWith("login", "id: second-id"))
	c.awaitText("second-id")

	w.delete(instance)
	w.awaitGone("main-logs", &appsv1.DaemonSet{})
	w.awaitGone("main-logs-plan", &corev1.Secret{})
	w.awaitGone("main-operated", &corev1.Service{})
	assert.Nil(w, w.awaitAgent(v1alpha1.ConditionReady, "NoInstances", "no LogsInstance matches").Status.Logs)
}

func podLogsSayWhatBecameOfThem(w *world) {
	app, tenants := podLogsWith("HOME", "app", "jobLabel: first"), podLogsWith("TENANT", "app", "")
	w.start().apply(logsAgentWith(""), logsInstanceWith(""), app, tenants, podLogsWith("HOME", "bad", badStages))
	assert.Equal(w, []string{w.home + "/logs"}, w.awaitReport(app, v1alpha1.ConditionReady, "Published").Agents[0].Instances)
	w.awaitReport(podLogsWith("HOME", "bad", ""), v1alpha1.ConditionAccepted, "Rejected", "(left out)", "spec.pipelineStages[0].json")
	w.awaitEvent(w.home, "bad", "spec.pipelineStages[0].json")
	w.awaitReport(tenants, v1alpha1.ConditionReady, "NotSelected", "may list pods here")
	w.apply(grant("TENANT"))
	w.awaitReport(tenants, v1alpha1.ConditionReady, "Published")

	w.stopOperator()
	var many []string // More than one pass reports on.
	for i := range 30 {
		many = append(many, podLogsWith("HOME", fmt.Sprint("many-", i), ""))
	}
	w.apply(append(many, podLogsWith("HOME", "app", badStages))...)
	w.start().awaitReport(app, v1alpha1.ConditionAccepted, "Rejected", "last good version still runs")
	for _, one := range many {
		w.awaitReport(one, v1alpha1.ConditionReady, "Published")
	}
	w.collectorOf("main-logs").awaitText("pod_label_first")

	w.apply(strings.Replace(logsInstanceWith(""), "podLogsNamespaceSelector: {}, ", "", 1))
	w.awaitReport(tenants, v1alpha1.ConditionReady, "NotSelected")
	w.awaitEvent(w.tenant, "app", "no LogsInstance selects this", "spec.podLogsNamespaceSelector is unset")

	w.stopOperator()
	w.delete(logsAgentWith(""))
	assert.Empty(w, w.start().awaitReport(app, v1alpha1.ConditionReady, "NotSelected").Agents)
}

// logsAreQuiet counts writes with all three sides running.
func logsAreQuiet(w *world) {
	w.apply(grant("HOME"), agentWith("", withLogs+", "+withIntegrations), instanceWith(""), monitorWith("HOME", "other", ""),
		logsInstanceWith(""), podLogsWith("HOME", "bad", badStages), podLogsWith("HOME", "idle", ""), eventsIn("HOME", ""), grantEvents)
	w.start().runPods("main")
	w.runDaemonSet()
	w.runDeployment("HOME")
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
	metrics, logs := w.collector(), w.collectorOf("main-logs")
	editPodLogs := func(label string) {
		app := podLogsWith("HOME", "app", "jobLabel: "+label)
		w.apply(app)
		logs.awaitText("pod_label_" + label)
		w.awaitReport(app, v1alpha1.ConditionReady, "Published")
		await(w, "main", func(t *assert.CollectT, agent *v1alpha1.GrafanaAgent) {
			assert.Equal(t, logs.revision.Load(), agent.Status.Logs.PlanRevision)
		})
	}
	editPodLogs("one")
	metrics.edit("/one")
	metrics.edit("/two")

	w.stopOperator()
	w.takeRequests()
	w.start()
	metrics.edit("/three")
	metrics.edit("/four")
	_, writes := w.takeRequests()
	w.assertOnlyBucketWrites(writes, 2)

	editPodLogs("two")
	metrics.edit("/five")
	_, writes = w.takeRequests()
	require.Len(w, writes, 5, "%q", writes)
	assert.Regexp(w, `secrets/main-logs-plan-\d-of-4 .*podlogs/app/status .*grafanaagents/main/status`, strings.Join(writes[:3], " "))
}

func sidesFailApart(w *world) {
	const inTheWay = `{apiVersion: v1, kind: Secret, metadata: {name: main-logs-plan}}`
	w.start().apply(inTheWay, grant("HOME"), agentWith("", withLogs), instanceWith("serviceMonitorNamespaceSelector: {}"),
		monitorWith("HOME", "app", basicAuth), secretWith("login", "user: u, password: p"), logsInstanceWith("bearerToken: for-logs"))
	w.runPods("main")
	w.awaitAgent(v1alpha1.ConditionReady, "ApplyFailed", "Secret main-logs-plan")
	w.awaitReport(logsInstanceWith(""), v1alpha1.ConditionReady, "ApplyFailed")
	w.awaitInstance(v1alpha1.ConditionReady, "Collecting")
	metrics := w.collector()
	metrics.edit("/while-logs-fail")
	assert.NotContains(w, metrics.awaitText("basicAuth"), "for-logs")

	w.delete(inTheWay)
	w.apply(agentWith("scrapeInterval: never", withLogs), podLogsWith("HOME", "app", ""))
	w.runDaemonSet()
	w.awaitInstance(v1alpha1.ConditionReady, "InvalidSpec")
	w.awaitReport(logsInstanceWith(""), v1alpha1.ConditionReady, "Collecting")
	assert.NotContains(w, w.collectorOf("main-logs").awaitText("podLogs/"), "basicAuth")

	// A value that no type holds costs only its own object.
	w.apply(ours("Integration", "HOME", "huge", "name: a, type: {}, config: {}, volumes: [{name: v, emptyDir: {sizeLimit: '1e1.5'}}]"),
		agentWith("", withIntegrations+", logs: {instanceSelector: {}, enforcedNamespaceLabel: not-a-name}"))
	w.awaitReport(logsInstanceWith(""), v1alpha1.ConditionReady, "InvalidSpec", "spec.logs.enforcedNamespaceLabel")
	w.awaitInstance(v1alpha1.ConditionReady, "Collecting")
	w.awaitReport(ours("Integration", "HOME", "huge", ""), v1alpha1.ConditionReady, "Rejected", "does not fit")
}

// namesNodesWithoutACollector is the only scenario with nodes, which all of them see.
func namesNodesWithoutACollector(w *world) {
	node := func(name string) string { return "{apiVersion: v1, kind: Node, metadata: {name: " + name + "}}" }
	w.start().apply(logsAgentWith("nodeSelector: {pool: monitoring}"), logsInstanceWith(""), node("chosen"), node("left-out"))
	set := await[appsv1.DaemonSet](w, "main-logs")
	pod := &corev1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: set.Spec.Template.Spec}
	pod.Namespace, pod.Name, pod.Spec.NodeName = w.home, "main-logs-abcde", "chosen"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))}
	require.NoError(w, w.client.Create(w.Context(), pod))
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: workload.ContainerName, State: corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", Message: "the disk is full"},
	}}}
	require.NoError(w, w.client.Status().Update(w.Context(), pod))
	w.awaitReport(logsInstanceWith(""), v1alpha1.ConditionReady, "CrashLoopBackOff", "the disk is full")

	w.runDaemonSet()
	agent := w.awaitAgent(v1alpha1.ConditionNodesCovered, "NodesLeftOut", "1 of 2 nodes", "are: left-out")
	assert.Contains(w, fmt.Sprint(agent.Status.Notes), "spec.logs.pod.nodeSelector")
	w.delete(node("left-out"))
	w.awaitAgent(v1alpha1.ConditionNodesCovered, "NodesCovered")

	w.stopOperator()
	w.options.UnderRoles = true
	w.start().awaitAgent(v1alpha1.ConditionNodesCovered, "NotChecked")
}
