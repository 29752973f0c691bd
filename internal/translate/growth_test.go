package translate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATenantsRulesCannotMultiplyLabels(t *testing.T) {
	for rule, refused := range map[string]bool{
		`{sourceLabels: [a], targetLabel: a, replacement: "$1$1"}`:                                        true,
		`{sourceLabels: [a, a], targetLabel: a}`:                                                          true,
		`{sourceLabels: [a, a], targetLabel: a, action: lowercase}`:                                       true,
		`{sourceLabels: [a, b], targetLabel: a}, {sourceLabels: [a, b], targetLabel: b}`:                  true,
		`{sourceLabels: [a], targetLabel: a, regex: "((.*))", replacement: "$1$2"}`:                       true,
		`{sourceLabels: [a], targetLabel: a, regex: "(?P<x>.*)", replacement: "$1${x}"}`:                  true,
		`{sourceLabels: [a], targetLabel: a, replacement: "$0$1"}`:                                        true,
		`{sourceLabels: [a, b], targetLabel: "${2}", regex: "((a).*)"}`:                                   true,
		`{sourceLabels: [a], targetLabel: a, replacement: "${a:-$}1${b:-$}1"}`:                            true,
		`{action: labelmap, replacement: "x$1"}`:                                                          true,
		`{sourceLabels: [__name__], targetLabel: __name__, regex: "(.*)-(.*)", replacement: "${1}_${2}"}`: false,
		`{sourceLabels: [a, b], targetLabel: a, regex: "([^:]+)(?::\\d+)?;(.+)", replacement: $1:$2}`:     false,
		`{sourceLabels: [a, b, c], action: drop}`:                                                         false,
	} {
		for _, field := range []string{"relabelings", "metricRelabelings"} {
			s := setup{monitorIn: "team", monitor: endpoint(field + ": [" + strings.Repeat(rule+",", 30) + "]")}
			assert.Equal(t, refused, strings.Contains(newCluster(t).compile(s).faults, "spec.endpoints[0]."+field+"["), rule)
			s.monitorIn = "home"
			assert.Empty(t, newCluster(t).compile(s).faults, rule)
		}
	}
}

func TestAClassNamesNoVariable(t *testing.T) {
	c := newCluster(t)
	_, err := c.compiler.Compile(c.tree(setup{metrics: `scrapeClasses: [{name: a, relabelings: [{targetLabel: a, replacement: "${SHARD}"}]}]`}), c)
	assert.ErrorContains(t, err, "scrapeClasses[0].relabelings[0].replacement: names the variable SHARD")
}

func TestVariablesComeFromThePodThatRuns(t *testing.T) {
	const container = `containers: [{name: grafana-agent, env: [{name: STORE, value: "http://store"}]}]`
	s := setup{instance: `remoteWrite: [{url: "${STORE}"}]`, metrics: "pod: {" + container + "}"}
	assert.Empty(t, newCluster(t).compile(s).faults)
	s.agent, s.metrics = container, "pod: {containers: []}"
	assert.Contains(t, newCluster(t).compile(s).faults, "spec.remoteWrite[0].url")
}
