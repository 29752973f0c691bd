package chart

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRemoteClustersAreOffUntilSwitchedOn(t *testing.T) {
	assert.NotContains(t, render(t).reach(), "remoteclusters")

	on := render(t, "--set=remoteClusters.enabled=true,remoteClusters.grafana.namespace=monitoring-master")
	assert.Subset(t, on.pod().Spec.Containers[0].Args, []string{
		"-remote-gateway=ops/gleaner-gateway", "-remote-gateway-url=http://gleaner-gateway.ops.svc:8080", "-remote-seeds=true",
		"-remote-workers=4", "-remote-grafana-configmap=monitoring-master/grafana-seed-proxies",
	})
	assert.Equal(t, []string{"ops"}, on.reach()["remoteclusters"])
	assert.Equal(t, []string{"ops"}, on.reach()["seeds"])
	for _, o := range on {
		assert.NotEqual(t, "monitoring-master", o.Namespace, "an install must not need Grafana's namespace")
	}
}

func TestGrafanaIsInTheReleasesNamespaceByDefault(t *testing.T) {
	confined := render(t, "--set=namespaces={ops},rbac.clusterWide=false,remoteClusters.enabled=true")
	assert.Contains(t, confined.pod().Spec.Containers[0].Args, "-remote-grafana-configmap=ops/grafana-seed-proxies")
	for _, role := range confined.ofKind("Role") {
		assert.Equal(t, "ops", role.Namespace, "an install must need no other namespace")
	}
	assert.Len(t, renderGateway(t).policy.Spec.Ingress[0].From, 2, "the operator, and the pods of its namespace")
}

func TestFinalizersOutlastTheRolesOfANamespace(t *testing.T) {
	reach := render(t, "--set=remoteClusters.enabled=true,remoteClusters.namespaces={fleet}").reach()
	assert.ElementsMatch(t, []string{"fleet", "*"}, reach["remoteclusters"])
	assert.Equal(t, []string{"fleet"}, reach["seeds"])
}

func TestRemoteClustersNeedOnlyRoles(t *testing.T) {
	confined := render(t, "--set=namespaces={red},rbac.clusterWide=false,gateway.tls.secretName=certificate", "--set-json", `remoteClusters={
		"enabled": true, "seeds": false, "namespaces": ["fleet", "edge"], "grafana": {"namespace": "dash", "labels": {"grafana_datasource": "1"}}}`)
	assert.Empty(t, confined.ofKind("ClusterRole"))
	assert.Subset(t, confined.pod().Spec.Containers[0].Args, []string{
		"-remote-namespaces=fleet,edge", "-remote-seeds=false", "-remote-grafana-labels=grafana_datasource=1",
		"-remote-gateway-url=https://gleaner-gateway.ops.svc:8080", "-remote-gateway-tls-secret=certificate",
	})
	assert.ElementsMatch(t, []string{"fleet", "edge"}, confined.reach()["remoteclusters"])
	assert.NotContains(t, confined.reach(), "seeds")

	inGrafana := slices.DeleteFunc(confined.ofKind("Role"), func(role object) bool { return role.Namespace != "dash" })
	if assert.Len(t, inGrafana, 1) {
		for _, rule := range inGrafana[0].Rules {
			assert.Len(t, rule.ResourceNames, 1, "%v", rule.Resources)
		}
	}
}
