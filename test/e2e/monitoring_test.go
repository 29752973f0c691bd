//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"
)

// These have data only while a RemoteCluster exists, so the test that makes one checks them.
const (
	remoteDashboardRow = "Remote clusters"
	remoteAlertGroup   = "gleaner-remote-clusters"
)

// otherShardsMetric exists only with several shards, so the test of two shards checks it.
const otherShardsMetric = "gleaner_scrape_pool_other_shards_targets"

type dashboard struct {
	Templating struct {
		List []struct{ Type, Query string }
	}
	Panels []struct {
		Type, Title string
		Targets     []struct{ Expr, LegendFormat string }
	}
}

var dashboardVariables = strings.NewReplacer("$cluster", "quickstart", "$namespace", ".*", "$__rate_interval", "5m")

func readDashboard(t *testing.T) (d dashboard) {
	t.Helper()
	content, err := os.ReadFile("deploy/monitoring/dashboard.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &d))
	return d
}

// awaitNumber waits until the query has a result that is a number and has the labels.
func awaitNumber(t *testing.T, promQL string, labels ...string) {
	t.Helper()
	eventually(t, fmt.Sprintf("%s has a number with the labels %v", promQL, labels), func(c *assert.CollectT) {
		samples := query[model.Vector](c, dashboardVariables.Replace(promQL))
		require.True(c, slices.ContainsFunc(samples, func(s *model.Sample) bool {
			return !math.IsNaN(float64(s.Value)) && labelNames(s).HasAll(labels...)
		}), "%v", samples)
	})
}

func labelNames(samples ...*model.Sample) sets.Set[string] {
	names := sets.Set[string]{}
	for _, sample := range samples {
		for name := range sample.Metric {
			names.Insert(string(name))
		}
	}
	return names
}

// requirePanelsHaveData checks the row of remote clusters, or else all others.
func requirePanelsHaveData(t *testing.T, remote bool) {
	t.Helper()
	row, queries := "", 0
	for _, panel := range readDashboard(t).Panels {
		if panel.Type == "row" {
			row = panel.Title
		} else if (row == remoteDashboardRow) == remote {
			require.NotEmpty(t, panel.Targets, panel.Title)
			for _, target := range panel.Targets {
				var legend []string
				for _, match := range regexp.MustCompile(`{{(\w+)}}`).FindAllStringSubmatch(target.LegendFormat, -1) {
					legend = append(legend, match[1])
				}
				awaitNumber(t, target.Expr, legend...)
				queries++
			}
		}
	}
	require.Positive(t, queries)
}

// alertInputs returns the selectors of an expression, and the labels that it groups or matches by.
func alertInputs(t *testing.T, promQL string) (selectors, labels []string) {
	t.Helper()
	expression, err := parser.NewParser(parser.Options{}).ParseExpr(promQL)
	require.NoError(t, err)
	parser.Inspect(expression, func(node parser.Node, _ []parser.Node) error {
		switch node := node.(type) {
		case *parser.VectorSelector:
			if node.Name != otherShardsMetric {
				selectors = append(selectors, (&parser.VectorSelector{Name: node.Name, LabelMatchers: node.LabelMatchers}).String())
			}
			for _, matcher := range node.LabelMatchers {
				labels = append(labels, matcher.Name)
			}
		case *parser.AggregateExpr:
			labels = append(labels, node.Grouping...)
		case *parser.BinaryExpr:
			if node.VectorMatching != nil {
				labels = append(labels, node.VectorMatching.MatchingLabels...)
			}
		}
		return nil
	})
	return selectors, labels
}

// requireAlertsHaveInput checks the alerts on remote clusters, or else all others: the store
// has series for each selector, and those have every label that the alert names.
func requireAlertsHaveInput(t *testing.T, remote bool) {
	t.Helper()
	content, err := os.ReadFile("deploy/monitoring/alerts.yaml")
	require.NoError(t, err)
	var file promv1.PrometheusRuleSpec
	require.NoError(t, yaml.UnmarshalStrict(content, &file))
	groups := slices.DeleteFunc(file.Groups, func(g promv1.RuleGroup) bool { return (g.Name == remoteAlertGroup) != remote })
	require.NotEmpty(t, groups)
	for _, group := range groups {
		for _, rule := range group.Rules {
			selectors, labels := alertInputs(t, rule.Expr.String())
			eventually(t, "the store has what "+rule.Alert+" reads", func(c *assert.CollectT) {
				var all model.Vector
				for _, selector := range selectors {
					series := query[model.Vector](c, selector)
					require.NotEmpty(c, series, selector)
					all = append(all, series...)
				}
				require.Empty(c, sets.New(labels...).Difference(labelNames(all...)), "no series has these labels")
			})
			query[model.Vector](t, rule.Expr.String()) // A match that is ambiguous fails only on real series.
		}
	}
}

func TestDashboardHasData(t *testing.T) {
	t.Parallel()
	explainFailure(t, "monitoring")
	requirePanelsHaveData(t, false)
	for _, variable := range readDashboard(t).Templating.List {
		if variable.Type == "query" {
			parts := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(variable.Query)
			require.NotNil(t, parts, variable.Query)
			awaitNumber(t, parts[1], parts[2])
		}
	}
}

func TestAlertsReadRealMetrics(t *testing.T) {
	t.Parallel()
	explainFailure(t, "monitoring")
	requireAlertsHaveInput(t, false)

	// GleanerPlanStale relies on both sides naming a plan alike. The agent main is left out, as other tests keep changing its plan.
	awaitSamples(t, `count(count by (role) (
		gleaner_plan_info{job="gleaner-collector", namespace=~"logging|exporters"} and on (cluster, agent, revision) gleaner_agent_plan_info
	)) >= 2`)
}
