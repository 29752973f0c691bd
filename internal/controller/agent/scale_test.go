package agent_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
)

func init() {
	register(incompressiblePlanPassesOneSecret, statusShowsThePlanRevision, reportsUnselectedMonitors, straysStayPrivate, lateSecretMendsAnInvalidAgent)
}

func incompressiblePlanPassesOneSecret(w *world) {
	w.apply(agentWith("", ""), instanceWith(""), strings.Replace(instanceWith(""), "name: primary", "name: secondary", 1))
	const monitors = 12
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 100_000)
	for i := range monitors {
		_, _ = random.Read(noise) // Never fails.
		w.apply(monitorWith("HOME", fmt.Sprint("app-", i), fmt.Sprintf("params: {q: [x%x]}", noise)))
	}
	c := w.start().collector()
	c.eventually(func(t *assert.CollectT) { assert.Len(t, *c.units.Load(), 1+2+2*monitors) })

	var secrets corev1.SecretList
	require.NoError(w, w.client.List(w.Context(), &secrets, w.inHome()))
	stored := 0
	for _, secret := range secrets.Items {
		stored += len(secret.Data["plan"])
	}
	assert.Greater(w, stored, corev1.MaxSecretSize)
}

func statusShowsThePlanRevision(w *world) {
	const job = "[{job_name: extra, static_configs: [{targets: ['%s:80']}]}]"
	w.start().apply(agentWith("", ""), instanceWith("additionalScrapeConfigs: {name: extra, key: jobs}"))
	c := w.collector()
	for _, target := range []string{"first.invalid", "second.invalid"} {
		w.apply(secretWith("extra", fmt.Sprintf("jobs: %q", fmt.Sprintf(job, target))))
		await(w, "main", func(t *assert.CollectT, agent *v1alpha1.GrafanaAgent) {
			assert.Contains(t, string((*c.units.Load())["additional/MetricsInstance/"+w.home+"/primary"]), target)
			assert.Equal(t, c.revision.Load(), agent.Status.PlanRevision)
		})
	}
}

func podMonitorIn(namespace string) string {
	return `{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {namespace: ` + namespace + `, name: pods}, spec: {selector: {}}}`
}

func (w *world) awaitUnselected(reasons ...string) {
	w.Helper()
	await(w, "main", func(t *assert.CollectT, agent *v1alpha1.GrafanaAgent) {
		assert.Equal(t, agent.Generation, agent.Status.ObservedGeneration)
		assert.EqualValues(t, len(reasons), agent.Status.UnselectedCount)
		require.Len(t, agent.Status.Unselected, len(reasons))
		for i, reason := range reasons {
			assert.Contains(t, agent.Status.Unselected[i].Message, reason)
		}
	})
}

// startWithAgent returns once the operator runs, since monitors from before that get no Event.
func (w *world) startWithAgent() {
	w.Helper()
	w.start().apply(agentWith("", ""))
	w.awaitUnselected()
}

func reportsUnselectedMonitors(w *world) {
	w.startWithAgent()
	w.apply(instanceWith(""), monitorWith("HOME", "app", ""), podMonitorIn("HOME"),
		`{apiVersion: monitoring.grafana.com/v1alpha1, kind: MetricsInstance, metadata: {namespace: TENANT, name: idle},
  spec: {podMonitorSelector: {}, podMonitorNamespaceSelector: {}}}`)
	const unset = "/primary comes closest: spec.podMonitorSelector is unset"
	w.awaitUnselected(unset)
	w.awaitEvent(w.home, "pods", "NotSelected", unset)

	w.apply(instanceWith("podMonitorSelector: {matchLabels: {team: red}}"))
	w.awaitUnselected("wants the labels team=red")
	w.apply(strings.Replace(podMonitorIn("HOME"), "name: pods", "name: pods, labels: {team: red}", 1))
	w.awaitUnselected()
	w.apply(podMonitorIn("HOME"))
	w.awaitUnselected("wants the labels team=red")
	w.delete(podMonitorIn("HOME"))
	w.awaitUnselected()
}

func straysStayPrivate(w *world) {
	w.startWithAgent()
	w.apply(instanceWith("serviceMonitorNamespaceSelector: {}"), podMonitorIn("TENANT"), podMonitorIn("HOME"))
	w.awaitEvent(w.tenant, "pods", "NotSelected")
	w.awaitUnselected("is unset")

	w.apply(grant("TENANT"), monitorWith("TENANT", "app", ""))
	w.awaitUnselected("is unset", "is unset")
}

func lateSecretMendsAnInvalidAgent(w *world) {
	w.settle()
	w.apply(agentWith("", "apiServer: {host: elsewhere.invalid, authorization: {credentials: {name: late, key: token}}}"))
	w.awaitAgent(v1alpha1.ConditionReconciled, "InvalidSpec", "late does not exist")
	w.awaitInstance(v1alpha1.ConditionReady, "InvalidSpec")
	w.apply(secretWith("late", "token: t"))
	w.eventually(func(t *assert.CollectT) {
		var agent v1alpha1.GrafanaAgent
		w.get(t, "main", &agent)
		assert.NotContains(t, fmt.Sprint(agent.Status.Conditions), "does not exist")
	})
}
