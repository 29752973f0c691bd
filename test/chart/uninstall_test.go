package chart

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (r release) hooks() release {
	return slices.DeleteFunc(slices.Clone(r), func(o object) bool { return o.Annotations["helm.sh/hook"] != "post-delete" })
}

func TestOnlyRemoteClustersNeedAJobToUninstall(t *testing.T) {
	assert.Empty(t, render(t).hooks())

	for values, want := range map[string][]string{
		"replicas=1":                             {"ops"},
		"remoteClusters.namespaces={fleet,edge}": {""},
		"remoteClusters.namespaces={fleet,edge},namespaces={red}": {"edge", "fleet"},
	} {
		hooks := render(t, "--set=remoteClusters.enabled=true,"+values).hooks()
		require.Len(t, hooks.ofKind("Job"), 1)
		assert.Contains(t, hooks.ofKind("Job")[0].Spec.Template.Spec.Containers[0].Args, "-remote-remove-finalizers=true")
		var namespaces []string
		for _, role := range hooks.ofKind("Role", "ClusterRole") {
			namespaces = append(namespaces, role.Namespace)
			require.Len(t, role.Rules, 1)
			assert.Equal(t, []string{"remoteclusters"}, role.Rules[0].Resources)
		}
		assert.ElementsMatch(t, want, namespaces, values)
		assert.Len(t, hooks.ofKind("RoleBinding", "ClusterRoleBinding"), len(want))
	}
}
