package translate_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// onBehalf compiles the setup with its monitor marked for a namespace. It returns the monitor's unit, if one runs.
func (c *cluster) onBehalf(namespace string, s setup) (unit *metricsplan.Unit, faults string) {
	tree := c.tree(s)
	tree.Instances[0].Monitors[0].Labels = map[string]string{hierarchy.BehalfLabel: namespace}
	result, err := c.compiler.Compile(tree, c)
	require.NoError(c, err)
	c.published = c.published.Next(result.Units)
	for _, rejection := range result.Instances[0].Rejected {
		faults += rejection.Message
	}
	if encoded := result.Units["ServiceMonitor/"+cmp.Or(s.monitorIn, "home")+"/app@MetricsInstance/home/primary"]; encoded != nil {
		unit, err = metricsplan.Decode(encoded)
		require.NoError(c, err)
	}
	return unit, faults
}

const routedByNamespace = "remoteWrite: [{url: 'http://store', tenantRouting: {label: namespace}}]"

func TestCentralMonitorRunsAsIfInItsTraitsNamespace(t *testing.T) {
	for name, s := range map[string]setup{
		"plain":                        {},
		"enforced":                     {metrics: "enforcedNamespaceLabel: tenant, enforcedSampleLimit: 5"},
		"the central one is exempt":    {metrics: "enforcedNamespaceLabel: tenant, excludedFromEnforcement: [{namespace: home}]"},
		"the trait's one is exempt":    {metrics: "enforcedNamespaceLabel: tenant, excludedFromEnforcement: [{namespace: team}]"},
		"namespace selectors ignored":  {metrics: "ignoreNamespaceSelectors: true"},
		"routed":                       {instance: routedByNamespace},
		"a default class with a token": {metrics: "scrapeClasses: [{name: c, default: true, authorization: {credentialsFile: /token}}]"},
		"trusted":                      {agent: "trustedNamespaces: [team]", instance: routedByNamespace},
	} {
		t.Run(name, func(t *testing.T) {
			s.monitor = "namespaceSelector: {matchNames: [team]}, endpoints: [{}]"
			central, faults := newCluster(t).onBehalf("team", s)
			require.Empty(t, faults)
			s.monitorIn = "team"
			local := newCluster(t).compile(s).monitor
			central.Policy, central.Jobs[0].Name = local.Policy, local.Jobs[0].Name
			assert.Equal(t, local, central)
		})
	}
}

func TestCentralMonitorIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		behalf, want string
		setup
	}{
		"a Secret":             {"team", "is a credential", setup{monitor: endpoint("bearerTokenSecret: {name: s, key: password}")}},
		"a file, even trusted": {"team", "is a credential", setup{agent: "trustedNamespaces: [team]", monitor: endpoint("bearerTokenFile: /token")}},
		"without consent":      {"closed", "grant that in closed", setup{}},
		"routing of others":    {"team", "namespace team may not", setup{instance: routedByNamespace, monitor: "namespaceSelector: {any: true}, endpoints: [{}]"}},
		"a tenant's mark":      {"home", "speaks for another namespace", setup{monitorIn: "team"}},
	} {
		t.Run(name, func(t *testing.T) {
			unit, faults := newCluster(t).onBehalf(c.behalf, c.setup)
			assert.Contains(t, faults, c.want)
			assert.Nil(t, unit)
		})
	}
}

// A label changes no generation.
func TestMarkingAMonitorEndsItsTrustAtOnce(t *testing.T) {
	c, s := newCluster(t), setup{monitor: endpoint("bearerTokenFile: /token")}
	require.True(t, c.compile(s).monitor.Trusted)
	unit, faults := c.onBehalf("team", s)
	assert.Contains(t, faults, "is a credential")
	assert.Nil(t, unit, "its last good version was a trusted one")
}

func TestBrokenSelectorKeepsCentralMonitors(t *testing.T) {
	c, s := newCluster(t), setup{agent: "trustedNamespaces: [central]", monitorIn: "central"}
	good, _ := c.onBehalf("team", s)
	require.NotNil(t, good)
	s.instance = `probeSelector: {matchLabels: {"a b": c}}`
	assert.Equal(t, good, c.compile(s).monitor)
	s.agent = ""
	assert.Nil(t, c.compile(s).monitor, "its namespace may no longer speak for another")
}
