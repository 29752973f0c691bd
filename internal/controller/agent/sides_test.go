package agent_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
)

func init() {
	register(noSideHidesAnother, refusedStatusesBackOff, metricsDoNotWaitForPodLogs, aFewNodesMayBeDown, yieldingStopsEverySide)
}

// startBothSides brings up an agent with metrics and logs.
func (w *world) startBothSides(spec string) {
	w.start().apply(grant("HOME"), agentWith("", spec), instanceWith(""), logsInstanceWith(""))
	w.runPods("main")
	w.runDaemonSet()
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
	w.awaitReport(logsInstanceWith(""), v1alpha1.ConditionReady, "Collecting")
}

func noSideHidesAnother(w *world) {
	w.startBothSides("logs: {instanceSelector: {}, instanceNamespaceSelector: {}}, " + withIntegrations)
	for _, side := range []struct{ kind, good, bad string }{
		{"MetricsInstance", instanceWith(""), strings.Replace(instanceWith(""), "http://store.invalid/write", "store", 1)},
		{"LogsInstance", logsInstanceWith(""), logsInstanceWith("batchWait: never")},
	} {
		w.delete(side.good)
		w.apply(side.bad)
		w.awaitAgent(v1alpha1.ConditionReady, "Rejected", side.kind, "left out")
		w.apply(side.good)
		w.runPods("main")
		w.runDaemonSet()
		w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
	}

	events := func(config string) string {
		return ours("Integration", "HOME", "events", "name: eventhandler, type: {}, config: {"+config+"}")
	}
	w.apply(events("typo: 1"), grantEvents)
	w.awaitAgent(v1alpha1.ConditionReady, "Rejected", "Integration", "typo")
	w.apply(events("logs_instance: HOME/absent, namespace: HOME"))
	w.awaitAgent(v1alpha1.ConditionReady, "NoLogsInstance", "/events", "/absent")

	// None of these is the administrator's to mend.
	w.delete(logsInstanceWith(""))
	w.apply(grant("TENANT"), events("logs_instance: TENANT/absent, namespace: HOME"),
		ours("LogsInstance", "TENANT", "bad", "clients: [{url: nowhere}]"), eventsIn("TENANT", ""))
	w.awaitReport(ours("LogsInstance", "TENANT", "bad", ""), v1alpha1.ConditionReady, "Rejected", "clients")
	w.awaitReport(eventsIn("TENANT", ""), v1alpha1.ConditionReady, "NoLogsInstance")
	w.runDaemonSet()
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
}

func refusedStatusesBackOff(w *world) {
	manifests := []string{grant("HOME"), logsAgentWith(""), logsInstanceWith("")}
	for i := range 26 { // More than one pass reports on.
		manifests = append(manifests, podLogsWith("HOME", fmt.Sprint("many-", i), ""))
	}
	w.apply(manifests...)
	var lastRefused atomic.Pointer[time.Time]
	w.startThrough(func(next http.RoundTripper, r *http.Request) (*http.Response, error) {
		if r.Method != http.MethodPatch || !strings.Contains(r.URL.Path, "/podlogs/") {
			return next.RoundTrip(r)
		}
		lastRefused.Store(new(time.Now()))
		return nil, errors.New("refused")
	})
	w.runDaemonSet()
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
	w.eventually(func(t *assert.CollectT) {
		require.NotNil(t, lastRefused.Load())
		assert.Greater(t, time.Since(*lastRefused.Load()), time.Second, "the tries never pause")
	})
}

func metricsDoNotWaitForPodLogs(w *world) {
	var allowed atomic.Bool
	app := podLogsWith("HOME", "app", "")
	w.apply(grant("HOME"), agentWith("", withLogs), instanceWith(""), podMonitorIn("HOME"), app)
	w.startThrough(func(next http.RoundTripper, r *http.Request) (*http.Response, error) {
		if allowed.Load() || !strings.HasSuffix(r.URL.Path, "/podlogs") {
			return next.RoundTrip(r)
		}
		return &http.Response{StatusCode: http.StatusForbidden, Request: r, Body: io.NopCloser(strings.NewReader("forbidden"))}, nil
	})
	w.runPods("main")
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
	w.awaitUnselected("spec.podMonitorSelector is unset")

	// An unreadable kind must not pass for an empty one.
	w.apply(logsInstanceWith(""))
	w.awaitAgent(v1alpha1.ConditionReady, "ApplyFailed", "PodLogs, which the operator must be allowed to")
	w.collector().edit("/meanwhile")
	allowed.Store(true)
	w.awaitReport(app, v1alpha1.ConditionReady, "Published")
}

func aFewNodesMayBeDown(w *world) {
	w.startBothSides(withLogs)
	count := func(wanted, present, updated, ready int32) {
		await(w, "main-logs", func(t *assert.CollectT, set *appsv1.DaemonSet) {
			set.Status = appsv1.DaemonSetStatus{
				ObservedGeneration: set.Generation, DesiredNumberScheduled: wanted, CurrentNumberScheduled: present, UpdatedNumberScheduled: updated, NumberReady: ready,
			}
			assert.NoError(t, w.client.Status().Update(w.Context(), set))
		})
		await(w, "main", func(t *assert.CollectT, agent *v1alpha1.GrafanaAgent) {
			assert.Equal(t, []int32{wanted, ready}, []int32{agent.Status.Logs.Nodes, agent.Status.Logs.ReadyPods})
		})
	}
	version := func() string { return await[v1alpha1.LogsInstance](w, "logs").ResourceVersion }
	set, before := await[appsv1.DaemonSet](w, "main-logs"), version()
	pod := &corev1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: set.Spec.Template.Spec}
	pod.Namespace, pod.Name, pod.Spec.NodeName = w.home, "main-logs-abcde", "down"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))}
	require.NoError(w, w.client.Create(w.Context(), pod))

	count(2, 1, 1, 1)
	count(20, 20, 20, 18)
	await(w, "main", func(t *assert.CollectT, agent *v1alpha1.GrafanaAgent) {
		hasCondition(t, agent, agent.Status.Conditions, v1alpha1.ConditionReady, "Collecting", nil)
		assert.Contains(t, fmt.Sprint(agent.Status.Notes), "18 ready; not ready are: main-logs-abcde on down")
	})
	assert.Equal(w, before, version())

	count(20, 20, 20, 17)
	w.awaitReport(logsInstanceWith(""), v1alpha1.ConditionReady, "Progressing")
	before = version()
	count(20, 20, 20, 16)
	count(1, 1, 1, 0) // The only pod.
	count(2, 2, 1, 1) // A rollout that is stuck at its first.
	w.awaitAgent(v1alpha1.ConditionReady, "Progressing")
	assert.Equal(w, before, version())
}

func yieldingStopsEverySide(w *world) {
	w.startBothSides(withLogs)
	const mark = "gleaner.dev/applied"
	for range 3 {
		service := await(w, "main-operated", func(t *assert.CollectT, s *corev1.Service) { assert.NotEqual(t, "rival", s.Annotations[mark]) })
		w.patch(service, "rival", `{"metadata":{"annotations":{"`+mark+`":"rival"}}}`)
	}
	w.awaitAgent(v1alpha1.ConditionReady, "AnotherOperator", "Service main-operated")
	w.awaitReport(logsInstanceWith(""), v1alpha1.ConditionReady, "AnotherOperator")
}
