//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// annotatedApp has two ports, of which the annotation names one. $NS stands for its namespace.
const annotatedApp = `
apiVersion: v1
kind: Pod
metadata:
  name: app
  labels: {app: annotated}
  annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
spec:
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: app
      image: localhost/sample-app:dev
      ports: [{name: http, containerPort: 8080}, {name: other, containerPort: 9}]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata:
  name: app
  annotations: {prometheus.io/scrape: "true"}
spec: {selector: {app: annotated}, ports: [{port: 8080}]}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata: {name: pods}
spec:
  kubernetesSDConfigs: [{role: Pod, namespaces: {names: [$NS]}, selectors: [{role: Pod, label: app=annotated}]}]
  relabelings: [{action: keep, sourceLabels: [__meta_kubernetes_pod_container_port_name], regex: http}]
`

const ownDiscoverers = `
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata: {name: dns}
spec:
  dnsSDConfigs: [{names: [app.$NS.svc.cluster.local], type: A, port: 8080, refreshInterval: 1s}]
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata: {name: services}
spec:
  kubernetesSDConfigs: [{role: Service, namespaces: {ownNamespace: true}, selectors: [{role: Service, field: metadata.name=app}]}]
`

func (m *team) applyText(manifests string) {
	m.t.Helper()
	apply := exec.Command("kubectl", "apply", "--namespace", m.name, "--filename", "-")
	apply.Stdin = strings.NewReader(strings.ReplaceAll(manifests, "$NS", m.name))
	output, err := apply.CombinedOutput()
	require.NoError(m.t, err, "%s", output)
}

// awaitSoleTarget waits for a job whose only target is up.
func (m *team) awaitSoleTarget(job string) {
	m.t.Helper()
	up := fmt.Sprintf(`up{cluster="%s/agent", job=%q}`, m.name, job)
	awaitSamples(m.t, up+" == 1")
	require.Len(m.t, awaitSamples(m.t, up), 1)
}

func TestScrapeConfigsAndAnnotations(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "sources")
	m.applyText(annotatedApp + "---" + ownDiscoverers)
	m.agent.Spec.Metrics.ScrapeInterval = "1s"
	m.instance.Spec.ScrapeConfigSelector, m.instance.Spec.AnnotationScraping = &metav1.LabelSelector{}, &v1alpha1.AnnotationScraping{}
	m.start()

	for _, job := range []string{"kubernetes-pods", "kubernetes-service-endpoints"} {
		m.awaitSoleTarget(job)
	}
	for _, name := range []string{"pods", "dns", "services"} {
		m.awaitSoleTarget("scrapeConfig/" + m.name + "/" + name)
	}
	awaitSamples(t, fmt.Sprintf(`up{job="kubernetes-pods", namespace=%q, pod="app", app="annotated", node=%q}`, m.name, nodeName))

	collector := m.pod()
	run(t, "kubectl", "patch", "--namespace", m.name, "scrapeconfig/dns", "--type=merge", `--patch={"spec": {"jobName": "edited"}}`)
	m.awaitSoleTarget("edited")
	m.requireUndisturbed(collector)
}

func TestATenantWithItsOwnStoreScrapesOnlyItsOwnPods(t *testing.T) {
	t.Parallel()
	platform, tenant := newTeam(t, "platform"), newTeam(t, "tenant")
	tenant.binding.Subjects = platform.binding.Subjects
	tenant.instance.Spec.ScrapeConfigSelector = &metav1.LabelSelector{}
	tenant.applyText(annotatedApp)

	// The tenant aims at another's target by a rule, and by a hand-written EndpointSlice.
	victim := &target{}
	server := serve(t, victim.scrape)
	byRule := &promv1.PodMonitor{ObjectMeta: named(tenant.name, "by-rule"), Spec: promv1.PodMonitorSpec{PodMetricsEndpoints: []promv1.PodMetricsEndpoint{{
		RelabelConfigs: []promv1.RelabelConfig{{TargetLabel: "__address__", Replacement: new(server.Listener.Addr().String())}},
	}}}}
	tenant.instance.Spec.PodMonitorSelector = &metav1.LabelSelector{}
	tenant.instance.Labels = map[string]string{"agent": platform.name}
	create(t, tenant.binding, tenant.instance, byRule, tenant.expose("by-slice", server))

	metrics := &platform.agent.Spec.Metrics
	metrics.ScrapeInterval = "1s"
	metrics.InstanceSelector, metrics.InstanceNamespaceSelector = &metav1.LabelSelector{MatchLabels: tenant.instance.Labels}, &metav1.LabelSelector{}
	platform.start()

	platform.awaitSoleTarget("scrapeConfig/" + tenant.name + "/pods")
	eventually(t, "both jobs are refused their targets", func(c *assert.CollectT) {
		require.GreaterOrEqual(c, strings.Count(pageOf(c, platform.pod(), "8080", "/api/v1/targets"), "is not that of a running pod"), 2)
	})
	require.Empty(t, victim.scrapes())

	edit(t, platform.agent, func() { metrics.AllowTenantAddresses = true })
	victim.awaitScrapes(t, 1)
}
