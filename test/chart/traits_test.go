package chart

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
)

const traitsOn = "--set=metricsTraits.enabled=true"

// monitorsCreatedIn lists the namespaces of the roles that can create ServiceMonitors. "" is all.
func (r release) monitorsCreatedIn() (namespaces []string) {
	for _, role := range r.ofKind("Role", "ClusterRole") {
		if slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
			return slices.Contains(rule.Resources, "servicemonitors") && slices.Contains(rule.Verbs, "create")
		}) {
			namespaces = append(namespaces, role.Namespace)
		}
	}
	return namespaces
}

func TestTraitPermissionsComeOnlyWithTheController(t *testing.T) {
	off, on := render(t), render(t, traitsOn)
	assert.NotContains(t, off.reach(), "metricstraits")
	assert.Empty(t, off.monitorsCreatedIn())
	assert.Equal(t, []string{"*"}, on.reach()["metricstraits"])
	assert.Equal(t, []string{""}, on.monitorsCreatedIn())
	assert.Contains(t, on.pod().Spec.Containers[0].Args, "-metrics-traits=true")
}

func TestTraitsRunUnderRolesWithCustomKinds(t *testing.T) {
	confined := render(t, traitsOn, "--set=namespaces={red,blue},rbac.clusterWide=false",
		`--set-json=metricsTraits.workloadKinds=[{"apiGroup": "argoproj.io", "resources": ["rollouts"]}]`)
	assert.Empty(t, confined.ofKind("ClusterRole"))
	assert.ElementsMatch(t, []string{"red", "blue"}, confined.reach()["rollouts"])
}

func TestCentralMonitorsAreCreatedNowhereElse(t *testing.T) {
	central := render(t, traitsOn, "--set=metricsTraits.monitorNamespace=monitoring,metricsTraits.openLabels={a,b},metricsTraits.monitorLabels.instance=primary")
	assert.Equal(t, []string{"monitoring"}, central.monitorsCreatedIn())
	assert.Subset(t, central.pod().Spec.Containers[0].Args,
		[]string{"-trait-monitor-namespace=monitoring", "-trait-open-labels=a,b", "-trait-monitor-labels=instance=primary"})

	_, messages, err := helmTemplate(t, traitsOn, "--set=metricsTraits.monitorNamespace=monitoring,namespaces={red}")
	require.Error(t, err)
	assert.Contains(t, messages, "add it to namespaces")
}
