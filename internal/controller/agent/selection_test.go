package agent_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
)

func init() {
	register(
		anyOrderConverges, followsSecretsAndConfigMaps, followsLabels, needsConsent,
		rejectsBadObjectAlone, keepsLastGoodAcrossRestart, twoAgentsShareAnInstance, agentSelectorNarrows,
	)
}

const (
	basicAuth = `basicAuth: {username: {name: login, key: user}, password: {name: login, key: password}}`
	appJob    = "serviceMonitor/HOME/app/0"
)

func anyOrderConverges(w *world) {
	w.start()
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 4 {
		password := fmt.Sprint("secret-", round)
		manifests := []string{
			agentWith("", ""), instanceWith("podMonitorSelector: {}, probeSelector: {}"), monitorWith("HOME", "app", basicAuth),
			secretWith("login", "user: u, password: "+password),
			`{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: pods}, spec: {selector: {}, podMetricsEndpoints: [{port: web}]}}`,
			`{apiVersion: monitoring.coreos.com/v1, kind: Probe, metadata: {name: sites}, spec: {prober: {url: "prober:9115"}, targets: {staticConfig: {static: [a]}}}}`,
		}
		random.Shuffle(len(manifests), func(i, j int) { manifests[i], manifests[j] = manifests[j], manifests[i] })
		w.apply(manifests...)
		w.awaitAgent(v1alpha1.ConditionReconciled, "Reconciled")
		w.awaitInstance(v1alpha1.ConditionAccepted, "Accepted")
		c := w.collector()
		c.awaitJobs(appJob, "podMonitor/HOME/pods/0", "probe/HOME/sites")
		c.awaitPassword(password)

		// With no garbage collector here, the next agent also has to adopt this one's objects.
		w.delete(strings.Join(manifests, "\n---\n"))
	}
}

func (c *collector) awaitPassword(password string) {
	c.Helper()
	c.await(func(t *assert.CollectT, v view) {
		require.Contains(t, v.jobs, appJob)
		assert.Equal(t, password, string(v.jobs[appJob].HTTP.BasicAuth.Password))
	})
}

func followsSecretsAndConfigMaps(w *world) {
	w.start().apply(agentWith("", ""), instanceWith(""), monitorWith("HOME", "app", basicAuth))
	w.awaitInstance(v1alpha1.ConditionAccepted, "Rejected", "spec.endpoints[0].basicAuth.username", "login does not exist")
	c := w.collector()
	set := await[appsv1.StatefulSet](w, "main")

	w.apply(secretWith("login", "user: u"))
	w.awaitInstance(v1alpha1.ConditionAccepted, "Rejected", `has no key "password"`)
	for _, password := range []string{"first", "second"} {
		w.apply(secretWith("login", "user: u, password: "+password))
		c.awaitPassword(password)
	}
	w.awaitInstance(v1alpha1.ConditionAccepted, "Accepted")

	w.apply(monitorWith("HOME", "app", `oauth2: {tokenUrl: "https://id.invalid", clientId: {configMap: {name: client, key: id}}, clientSecret: {name: login, key: password}}`))
	w.awaitInstance(v1alpha1.ConditionAccepted, "Rejected", "ConfigMap")
	for _, id := range []string{"one", "two"} {
		w.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: client}, data: {id: ` + id + `}}`)
		c.await(func(t *assert.CollectT, v view) {
			require.NotNil(t, v.jobs[appJob].HTTP.OAuth2)
			assert.Equal(t, id, v.jobs[appJob].HTTP.OAuth2.ClientID)
		})
	}
	assert.Equal(w, set.Generation, await[appsv1.StatefulSet](w, "main").Generation, "new credentials restart nothing")
}

func followsLabels(w *world) {
	instance := strings.Replace(instanceWith("serviceMonitorNamespaceSelector: {matchLabels: {watched: 'yes'}}"),
		"serviceMonitorSelector: {}", "serviceMonitorSelector: {matchExpressions: [{key: muted, operator: DoesNotExist}]}", 1)
	w.start().apply(grant("TENANT"), agentWith("", ""), instance, monitorWith("TENANT", "app", ""))
	c := w.collector()
	c.awaitJobs()

	const job = "serviceMonitor/TENANT/app/0"
	w.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: TENANT, labels: {watched: "yes"}}}`)
	c.awaitJobs(job)
	w.apply(strings.Replace(monitorWith("TENANT", "app", ""), "name: app", "name: app, labels: {muted: x}", 1))
	c.awaitJobs()
	w.apply(monitorWith("TENANT", "app", ""))
	c.awaitJobs(job)
	w.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: TENANT}}`)
	c.awaitJobs()
}

func needsConsent(w *world) {
	w.start().apply(agentWith("", ""), instanceWith("serviceMonitorNamespaceSelector: {}"), monitorWith("TENANT", "app", basicAuth),
		`{apiVersion: v1, kind: Secret, metadata: {namespace: TENANT, name: login}, stringData: {user: u, password: p}}`)
	w.awaitAgent(v1alpha1.ConditionAccepted, "Rejected", "may list pods", w.tenant)
	w.awaitEvent(w.tenant, "app", "may list pods")
	c := w.collector()
	c.awaitJobs()
	reads, _ := w.takeRequests()
	assert.NotContains(w, reads, "GET /api/v1/namespaces/"+w.tenant+"/secrets/login")

	w.apply(grant("TENANT"))
	c.awaitJobs("serviceMonitor/TENANT/app/0")
	w.delete(grant("TENANT"))
	c.awaitJobs()
}

func rejectsBadObjectAlone(w *world) {
	w.apply(strings.Replace(agentWith("replicas: 99999999999", ""), "name: main", "name: undecodable, namespace: TENANT", 1))
	w.start().apply(grant("HOME"), agentWith("", ""), instanceWith(""), monitorWith("HOME", "app", ""),
		monitorWith("HOME", "bad", "relabelings: [{action: dropequal, sourceLabels: [a]}]"))
	w.runPods("main")
	const cause = "spec.endpoints[0].relabelings[0]: relabel configuration for dropequal action requires 'targetLabel' value"
	w.awaitEvent(w.home, "bad", cause, "left out")
	w.awaitInstance(v1alpha1.ConditionAccepted, "Rejected", cause)
	w.awaitInstance(v1alpha1.ConditionReady, "Collecting")
	w.awaitAgent(v1alpha1.ConditionAccepted, "Rejected", cause)
	status := w.awaitAgent(v1alpha1.ConditionReady, "Collecting").Status
	assert.Equal(w, v1alpha1.Selection{Monitors: 1, RejectedCount: 1, Rejected: []v1alpha1.Rejection{
		{Kind: "ServiceMonitor", Namespace: w.home, Name: "bad", Generation: 1, Message: cause},
	}}, status.Selection)
	w.collector().awaitJobs(appJob)
}

func keepsLastGoodAcrossRestart(w *world) {
	w.start().apply(agentWith("", ""), instanceWith(""), monitorWith("HOME", "app", "path: /good"))
	c := w.collector()
	c.awaitJobs(appJob)

	w.stopOperator()
	w.apply(monitorWith("HOME", "app", "path: /bad, interval: 5s, scrapeTimeout: 6s"), monitorWith("HOME", "later", ""),
		strings.Replace(instanceWith(""), "http://store.invalid/write", "store", 1))
	w.start().awaitInstance(v1alpha1.ConditionReady, "Rejected", "spec.remoteWrite[0].url", "last good version still runs")
	w.awaitEvent(w.home, "app", "last good version still runs", "scrapeTimeout")
	c.await(func(t *assert.CollectT, v view) {
		assert.Len(t, v.jobs, 2)
		assert.Equal(t, "/good", v.jobs[appJob].Path)
		require.Contains(t, v.instances, w.home+"/primary")
		assert.Equal(t, "http://store.invalid/write", v.instances[w.home+"/primary"].Destinations[0].URL)
	})
}

func twoAgentsShareAnInstance(w *world) {
	second := strings.Replace(agentWith("", ""), "name: main", "name: second", 1)
	w.start().apply(instanceWith(""))
	w.awaitInstance(v1alpha1.ConditionReady, "NotSelected")
	w.apply(agentWith("", ""), second)
	w.runPods("main")
	w.awaitInstance(v1alpha1.ConditionReady, "Progressing", "/second:")

	w.stopOperator()
	w.delete(second)
	assert.Len(w, w.start().awaitInstance(v1alpha1.ConditionReady, "Collecting").Status.Agents, 1)
	w.delete(agentWith("", ""))
	assert.Empty(w, w.awaitInstance(v1alpha1.ConditionReady, "NotSelected").Status.Agents)
}

func agentSelectorNarrows(w *world) {
	w.options.Namespaces = []string{w.home}
	w.options.Selector = labels.SelectorFromSet(labels.Set{"run": "yes"})
	w.apply(instanceWith(""),
		strings.Replace(agentWith("", ""), "name: main", "name: unlabelled", 1),
		strings.Replace(agentWith("", ""), "name: main", "name: elsewhere, namespace: TENANT, labels: {run: 'yes'}", 1),
		strings.Replace(agentWith("", ""), "name: main", "name: main, labels: {run: 'yes'}", 1))
	w.start().awaitAgent(v1alpha1.ConditionReconciled, "Reconciled")
	reads, writes := w.takeRequests()
	requests := strings.Join(append(reads, writes...), "\n")
	assert.NotContains(w, requests, "unlabelled")
	assert.NotContains(w, requests, w.tenant)
	assert.NotContains(w, reads, "GET /api/v1/secrets", "nothing namespaced is watched cluster-wide")
}
