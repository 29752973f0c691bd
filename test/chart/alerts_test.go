package chart

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/internal/testenv"
)

const alertsFile = "deploy/monitoring/alerts.yaml"

type ruleFile struct {
	Groups []struct {
		Name  string `json:"name"`
		Rules []struct {
			Alert       string            `json:"alert"`
			Expr        string            `json:"expr"`
			For         string            `json:"for"`
			Labels      map[string]string `json:"labels"`
			Annotations map[string]string `json:"annotations"`
		} `json:"rules"`
	} `json:"groups"`
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(testenv.Path(t, path))
	require.NoError(t, err)
	return content
}

func readAlerts(t *testing.T) (file ruleFile) {
	t.Helper()
	require.NoError(t, yaml.UnmarshalStrict(readFile(t, alertsFile), &file))
	return file
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	output, err := exec.Command(testenv.Path(t, ".tools/bin/promtool"), args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// These types are promtool's format for tests of rules.
type (
	ruleTests struct {
		RuleFiles []string   `json:"rule_files"`
		Tests     []ruleTest `json:"tests"`
	}
	ruleTest struct {
		Name     string        `json:"name"`
		Interval string        `json:"interval"`
		Input    []inputSeries `json:"input_series"`
		Queries  []queryTest   `json:"promql_expr_test"`
	}
	inputSeries struct {
		Series string `json:"series"`
		Values string `json:"values"`
	}
	queryTest struct {
		Expr    string         `json:"expr"`
		At      string         `json:"eval_time"`
		Samples []wantedSample `json:"exp_samples"`
	}
	wantedSample struct {
		Labels string  `json:"labels"`
		Value  float64 `json:"value"`
	}
)

func (c alertCase) test(name, input string, want ...wantedSample) ruleTest {
	firing := fmt.Sprintf(`sum without (alertname, alertstate, severity) (ALERTS{alertname=%q, alertstate="firing"})`, c.alert)
	test := ruleTest{Name: c.alert + " " + name, Interval: "1m", Queries: []queryTest{{firing, "40m", want}}}
	for line := range strings.Lines(shorthands.Replace(c.given + "\n" + input)) {
		if series, values, found := strings.Cut(strings.TrimSpace(line), "} "); found {
			test.Input = append(test.Input, inputSeries{series + "}", values})
		}
	}
	return test
}

func TestAlertsFireAndStayQuiet(t *testing.T) {
	t.Parallel()
	rules := filepath.Join(t.TempDir(), "alerts.yaml")
	require.NoError(t, os.WriteFile(rules, readFile(t, alertsFile), 0o600))
	promtool(t, "check", "rules", rules)

	file := ruleTests{RuleFiles: []string{rules}}
	for i, c := range alertCases {
		require.NotEmpty(t, c.fires, c.alert)
		require.NotEmpty(t, c.quiet, c.alert)
		file.Tests = append(file.Tests,
			c.test(fmt.Sprint("fires in case ", i), c.fires, wantedSample{shorthands.Replace(cmp.Or(c.labels, "{}")), 1}),
			c.test(fmt.Sprint("is quiet in case ", i), c.quiet))
	}
	encoded, err := yaml.Marshal(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(rules+".test", encoded, 0o600))
	promtool(t, "test", "rules", rules+".test")
}

func TestEveryAlertIsTestedAndDocumented(t *testing.T) {
	labelsOf := map[string]string{}
	for _, c := range alertCases {
		labelsOf[c.alert] += shorthands.Replace(c.labels)
	}
	manual := string(readFile(t, "docs/alerts.md"))
	for _, group := range readAlerts(t).Groups {
		for _, rule := range group.Rules {
			require.Contains(t, labelsOf, rule.Alert, "add a case to alertCases")
			assert.Contains(t, manual, fmt.Sprintf("| `%s` | %s | %s |", rule.Alert, rule.Labels["severity"], cmp.Or(rule.For, "At once")))
			assert.NotEmpty(t, rule.Annotations["summary"], rule.Alert)
			assert.Regexp(t, "`(gleaner|kubectl) ", rule.Annotations["description"], "%s names no command", rule.Alert)
			for _, used := range regexp.MustCompile(`\$labels\.(\w+)`).FindAllStringSubmatch(rule.Annotations["description"], -1) {
				assert.Regexp(t, `\b`+used[1]+`=`, labelsOf[rule.Alert], "%s prints a label that it lacks", rule.Alert)
			}
		}
	}
}

func TestTheChartInstallsRulesAndDashboardOnRequest(t *testing.T) {
	require.Empty(t, render(t).ofKind("PrometheusRule", "ConfigMap"))

	var installed struct {
		object
		Spec ruleFile          `json:"spec"`
		Data map[string]string `json:"data"`
	}
	install := func(values string) {
		manifest, messages, err := helmTemplate(t, "--show-only=templates/monitoring.yaml", "--set", values)
		require.NoError(t, err, messages)
		require.NoError(t, yaml.Unmarshal(manifest, &installed))
	}
	install("monitoring.rules.enabled=true,monitoring.rules.labels.release=prometheus")
	assert.Equal(t, []string{"PrometheusRule", "ops", "prometheus"}, []string{installed.Kind, installed.Namespace, installed.Labels["release"]})
	assert.Equal(t, readAlerts(t), installed.Spec)

	install("monitoring.dashboard.enabled=true,monitoring.dashboard.namespace=grafana")
	assert.Equal(t, []string{"ConfigMap", "grafana", "1"}, []string{installed.Kind, installed.Namespace, installed.Labels["grafana_dashboard"]})
	assert.Equal(t, string(readFile(t, "deploy/monitoring/dashboard.json")), installed.Data["gleaner.json"])
}
