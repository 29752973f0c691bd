package trait

import (
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/intstr"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
)

func saysWhy(s *site) {
	o := s.start()
	s.apply(traitOf("t", webRef+"scrapeService: {}"))
	s.await("t", reasonNoWorkload, "does not exist")
	s.apply(deployment("web", "{matchLabels: {app: web}}", "{app: web}", "[{containerPort: 53, protocol: UDP}]"))
	s.await("t", reasonNoPort, "set spec.scrapeService.port")
	s.apply(deployment("web", "{matchLabels: {app: web}}", "{app: web}", webPorts), podOf("web-canary", "{app: web}"))
	s.await("t", reasonNoPods, "app=web")
	pod := s.apply(podOf("web", "{app: web}"))
	s.await("t", reasonNotSelected, "There is none")
	s.addInstance("serviceMonitorSelector: {matchLabels: {instance: primary}}")
	s.await("t", reasonNotSelected, "wants the labels instance=primary")
	instance := s.addInstance("serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}")
	s.await("t", reasonNoAgent, s.name+"/primary")
	rejecting := func(kind, name string) string {
		return fmt.Sprintf(`{agents: [{namespace: ops, name: main, rejectedCount: 1, rejected: [{kind: %s, namespace: %s, name: %s, generation: 1, message: no Secret}]}]}`,
			kind, s.name, name)
	}
	s.setStatus(instance, rejecting("ServiceMonitor", generatedName("t")))
	s.await("t", reasonRejected, "no Secret")
	s.setStatus(instance, rejecting("MetricsInstance", "primary"))
	s.await("t", reasonRejected, "rejects MetricsInstance")
	s.setStatus(instance, rejecting("ServiceMonitor", "another"))
	s.await("t", reasonSelected, "")
	s.setStatus(pod, "{phase: Failed, reason: Evicted}")
	s.await("t", reasonNoPods, "")

	s.apply(traitOf("t", webRef+"scrapeService: {port: htpp}"))
	s.await("t", reasonNoPort, `named "htpp"`)
	s.apply(traitOf("t", "workloadRef: {apiVersion: v1, kind: Secret, name: s}, scrapeService: {}"))
	s.await("t", reasonInvalid, "not a workload")
	assert.Empty(s, o.asked("secrets", anyRequest))
}

func selectors(s *site) {
	s.apply(deployment("web", `{matchLabels: {app.kubernetes.io/name: web}, matchExpressions: [{key: zone, operator: In, values: [a.1, b]},
		{key: track, operator: NotIn, values: [canary]}, {key: old, operator: DoesNotExist}, {key: tier, operator: Exists}]}`,
		"{app.kubernetes.io/name: web, zone: b, tier: front, version: v1}", webPorts),
		traitOf("derived", webRef+"scrapeService: {}"), traitOf("explicit", webRef+"scrapeService: {selector: {role: leader}}"))
	s.start()
	assert.Equal(s, map[string]string{"role": "leader"}, s.service(s, s.await("explicit", reasonNoPods, "role=leader").Status.ServiceName).Spec.Selector)

	trait := s.await("derived", reasonNoPods, "")
	assert.Equal(s, map[string]string{"app.kubernetes.io/name": "web"}, trait.Status.SelectorLabels)
	monitor := s.monitor(s, trait)
	for change, want := range map[[2]string]bool{
		{"zone", "a.1"}: true, {"zone", "ax1"}: false, {"zone", "bb"}: false, {"track", "stable"}: true, {"track", "canary"}: false, {"old", ""}: false,
	} {
		pod := map[string]string{"app.kubernetes.io/name": "web", "zone": "b", "tier": ""}
		pod[change[0]] = change[1]
		assert.Equal(s, want, endpoint{service: trait.Status.ServiceName, replicaSet: "web-1", podLabels: pod}.keptBy(s.T, monitor), change)
	}

	s.apply(deployment("loose", "{matchExpressions: [{key: app, operator: In, values: [a, b]}]}", "{app: a, version: v2}", webPorts),
		traitOf("loose", "workloadRef: {apiVersion: apps/v1, kind: Deployment, name: loose}, scrapeService: {}"))
	assert.Equal(s, map[string]string{"app": "a"}, s.service(s, s.await("loose", reasonNoPods, "").Status.ServiceName).Spec.Selector,
		"the pods of the version before are the workload's too")
}

func customKinds(s *site) {
	o := s.withWeb().start()
	custom := s.apply(traitOf("custom", "workloadRef: {apiVersion: example.com/v1, kind: Rollout, name: r}, scrapeService: {}"))
	s.await("custom", reasonNoCRD, "no kind Rollout in example.com/v1")
	s.installLoose("example.com", "v1", "Rollout")
	s.await("custom", reasonForbidden, `{apiGroups: ["example.com"], resources: [rollouts], verbs: [list, watch]}`)
	s.apply(traitOf("plain", webRef+"scrapeService: {}"))
	s.await("plain", reasonSelected, "")
	s.grant("rollouts", "[{apiGroups: [example.com], resources: [rollouts], verbs: [list, watch]}]")

	const containers = "containers: [{ports: [{containerPort: 80}]}]"
	for want, fields := range map[string]string{
		"selector": "metadata: {name: r}, spec: {selector: {matchLabels: {from: selector}}, template: {metadata: {labels: {from: template}}, spec: {" + containers + "}}}",
		"map":      "metadata: {name: r}, spec: {selector: {from: map}, podSpec: {" + containers + "}}",
		"template": "metadata: {name: r}, spec: {selector: 5, template: {metadata: {labels: {from: template}}, spec: {" + containers + "}}}",
		"own":      "metadata: {name: r, labels: {from: own}}, spec: {template: text, " + containers + "}",
	} {
		rollout := s.apply("{apiVersion: example.com/v1, kind: Rollout, " + fields + "}")
		assert.Equal(s, intstr.FromInt32(80), s.await("custom", reasonNoPods, "from="+want).Status.Port)
		require.NoError(s, s.Delete(s.Context(), rollout))
	}
	s.apply("{apiVersion: example.com/v1, kind: Rollout, metadata: {name: r}}")
	s.await("custom", reasonNoSelector, "set spec.scrapeService.selector")

	assert.Empty(s, o.asked("daemonsets", anyRequest), "no trait names the kind")
	require.NotEmpty(s, o.asked("rollouts", isOpenWatch))
	require.NoError(s, s.Delete(s.Context(), custom))
	s.until(func(c *assert.CollectT) { require.Empty(c, o.asked("rollouts", isOpenWatch)) })
}

func underOAM(s *site) {
	s.installLoose("core.oam.dev", "v1alpha2", "ContainerizedWorkload")
	s.grant("oam", "[{apiGroups: [core.oam.dev], resources: [containerizedworkloads], verbs: [list, watch]}]")
	workload := s.apply(`{apiVersion: core.oam.dev/v1alpha2, kind: ContainerizedWorkload, metadata: {name: w, labels: {not: on-pods}}}`)
	owned := fmt.Sprintf(`{"metadata": {"ownerReferences": [{"apiVersion": "core.oam.dev/v1alpha2", "kind": "ContainerizedWorkload", "name": "w", "uid": %q}]}}`, workload.GetUID())
	s.withWeb().apply(serviceOf("a-stranger", "selector: {app: web}, ports: [{port: 8080}]"))
	s.patch(s.apply(serviceOf("child", "selector: {app: web}, ports: [{name: web, port: 80, targetPort: 8080}]")), owned)
	s.apply(`{apiVersion: standard.oam.dev/v1alpha1, kind: MetricsTrait,
		metadata: {name: t, ownerReferences: [{apiVersion: core.oam.dev/v1alpha2, kind: ApplicationConfiguration, name: shop, uid: u}]},
		spec: {workloadRef: {apiVersion: core.oam.dev/v1alpha2, kind: ContainerizedWorkload, name: w}, scrapeService: {}}}`)
	s.start()
	trait := s.await("t", reasonSelected, "")
	assert.Equal(s, "child", trait.Status.ServiceName)
	assert.Equal(s, intstr.FromInt32(8080), trait.Status.Port)
	s.until(func(c *assert.CollectT) {
		require.Equal(c, []string{"Normal Selected x1"}, s.events(c, "ApplicationConfiguration"))
	})
	assert.Empty(s, s.events(s, oam.MetricsTraitKind))

	// A child Deployment knows better than a child Service.
	s.patch(s.apply(deployment("w", "{matchLabels: {app: w}}", "{app: w}", "[{containerPort: 7000}]")), owned)
	assert.Equal(s, intstr.FromInt32(7000), s.await("t", reasonNoPods, "app=w").Status.Port)
}
