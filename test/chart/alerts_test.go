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

type (
	ruleFile struct {
		Groups []ruleGroup `json:"groups"`
	}
	ruleGroup struct {
		Name  string      `json:"name"`
		Rules []alertRule `json:"rules"`
	}
	alertRule struct {
		Alert       string            `json:"alert"`
		Expr        string            `json:"expr"`
		For         string            `json:"for,omitempty"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	}
)

func (f ruleFile) rules() (all []alertRule) {
	for _, group := range f.Groups {
		all = append(all, group.Rules...)
	}
	return all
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

func writeYAML(t *testing.T, path string, content any) string {
	t.Helper()
	encoded, err := yaml.Marshal(content)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, encoded, 0o600))
	return path
}

func TestAlertsFireAndStayQuiet(t *testing.T) {
	t.Parallel()
	promtool(t, "check", "rules", testenv.Path(t, alertsFile))

	// Each rule gets a file, as promtool evaluates all of a file's rules in every test.
	folder, args := t.TempDir(), []string{"test", "rules"}
	for _, rule := range readAlerts(t).rules() {
		path := filepath.Join(folder, rule.Alert)
		file := ruleTests{RuleFiles: []string{writeYAML(t, path, ruleFile{[]ruleGroup{{"alone", []alertRule{rule}}}})}}
		for _, c := range alertCases {
			if c.alert == rule.Alert {
				require.NotEmpty(t, c.quiet, c.alert)
				file.Tests = append(file.Tests, c.test("fires", c.fires, wantedSample{shorthands.Replace(cmp.Or(c.labels, "{}")), 1}), c.test("is quiet", c.quiet))
			}
		}
		require.NotEmpty(t, file.Tests, "add a case of %s to alertCases", rule.Alert)
		args = append(args, writeYAML(t, path+".test", file))
	}
	promtool(t, args...)
}

func TestEveryAlertIsExplained(t *testing.T) {
	labelsOf := map[string]string{}
	for _, c := range alertCases {
		labelsOf[c.alert] += shorthands.Replace(c.labels)
	}
	manual, rules := string(readFile(t, "docs/alerts.md")), readAlerts(t).rules()
	assert.Len(t, labelsOf, len(rules), "the cases and the rules name different alerts")
	for _, rule := range rules {
		assert.Contains(t, manual, fmt.Sprintf("| `%s` | %s | %s |", rule.Alert, rule.Labels["severity"], cmp.Or(rule.For, "At once")))
		assert.NotEmpty(t, rule.Annotations["summary"], rule.Alert)
		assert.Regexp(t, "`(gleaner|kubectl) ", rule.Annotations["description"], "%s names no command", rule.Alert)
		for _, used := range regexp.MustCompile(`\$labels\.(\w+)`).FindAllStringSubmatch(rule.Annotations["description"], -1) {
			assert.Regexp(t, `\b`+used[1]+`=`, labelsOf[rule.Alert], "%s prints a label that it lacks", rule.Alert)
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
