package chart

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNodeLabelsGetTheirCredentialsAndRights(t *testing.T) {
	const hetzner = "--set=nodeLabels.provider=hetzner,nodeLabels.cluster=c,nodeLabels.credentialsSecret=cloud-token"
	patchesNodes := func(r release) (found bool) {
		for _, role := range r.ofKind("ClusterRole") {
			for _, rule := range role.Rules {
				found = found || strings.Join(rule.Resources, " ") == "nodes" && strings.Contains(strings.Join(rule.Verbs, " "), "patch")
			}
		}
		return found
	}
	on := render(t, hetzner)
	assert.True(t, patchesNodes(on))
	assert.False(t, patchesNodes(render(t)))
	assert.False(t, patchesNodes(render(t, hetzner+",nodeLabels.dryRun=true")))

	operator := on.pod().Spec.Containers[0]
	assert.Subset(t, operator.Args, []string{"-node-labels-provider=hetzner", "-node-labels-cluster=c"})
	assert.Equal(t, "cloud-token", operator.EnvFrom[0].SecretRef.Name)
	manifests, _, err := helmTemplate(t, hetzner)
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(manifests), "cloud-token"), "only the operator's environment and its volume name the Secret")
}

func TestNodeLabelsFromLocalSources(t *testing.T) {
	static := render(t, "--set=nodeLabels.provider=static,nodeLabels.inventoryConfigMap=racks").pod().Spec.Containers[0]
	assert.Contains(t, static.Args, "-node-labels-inventory="+static.VolumeMounts[0].MountPath+"/inventory.yaml")

	const machines = "--set=nodeLabels.provider=clusterapi,nodeLabels.cluster=c"
	assert.Equal(t, []string{"capi"}, render(t, machines+",nodeLabels.scope={capi}").reach()["machines"])
	_, messages, err := helmTemplate(t, machines)
	require.Error(t, err)
	assert.Contains(t, messages, "nodeLabels.scope is missing")
}
