package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/internal/translate"
)

var (
	ruleOnGoneMetric = Topic{
		Change, "rule-metric-gone", "These rules read metrics that the Grafana Agent had and Gleaner has not. They will fall silent, or with absent() fire.",
		"Rewrite them, or take Gleaner's own from docs/alerts.md. Ignore a rule that watches a Prometheus or a Promtail.",
	}

	promQL = parser.NewParser(parser.Options{EnableExperimentalFunctions: true})
	// mayNameGone spares the parser most expressions, and the YAML decoder most ConfigMaps.
	mayNameGone = regexp.MustCompile(`(?:agent|prometheus|promtail|reloader|kafka_consumer|node_memory)_|__name__`)
	hasGroups   = regexp.MustCompile(`(?m)(?:^\s*|[{,]\s*)"?groups"?\s*:`)
)

// ruleFile is Prometheus's format, which is also the spec of a PrometheusRule.
type ruleFile struct {
	Groups []struct {
		Rules []struct {
			Alert  string             `json:"alert"`
			Record string             `json:"record"`
			Expr   intstr.IntOrString `json:"expr"`
		} `json:"rules"`
	} `json:"groups"`
}

type prometheusRule struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              ruleFile `json:"spec"`
}

// ruleSet is a ruleFile with the object that holds it, and the path of its groups there.
type ruleSet struct {
	Object
	path string
	ruleFile
}

func (in *Input) addRules(rules []prometheusRule, configMaps []corev1.ConfigMap) {
	for i := range rules {
		in.rules = append(in.rules, ruleSet{objectOf(ruleKind.Name, &rules[i]), "spec.groups", rules[i].Spec})
	}
	for i := range configMaps {
		for key, text := range configMaps[i].Data {
			if !strings.Contains(text, "groups") || !strings.Contains(text, "expr") || !hasGroups.MatchString(text) || !mayNameGone.MatchString(text) {
				continue
			}
			set := ruleSet{Object: objectOf(translate.ConfigMapKind, &configMaps[i]), path: "data[" + key + "].groups"}
			if yaml.Unmarshal([]byte(text), &set.ruleFile) != nil { // The error could quote the ConfigMap.
				in.cannotSee("Key %s of %s looks like a rule file, and does not decode as one.", key, set.Object)
			}
			in.rules = append(in.rules, set)
		}
	}
}

func (a *analysis) checkRules() {
	gone := goneMetrics(a.integrationNames())
	for _, set := range a.in.rules {
		for g, group := range set.Groups {
			for r, rule := range group.Rules {
				if !mayNameGone.MatchString(rule.Expr.StrVal) {
					continue
				}
				field, name := fmt.Sprintf("%s[%d].rules[%d].expr", set.path, g, r), cmp.Or(rule.Alert, rule.Record)
				expression, err := promQL.ParseExpr(rule.Expr.StrVal)
				if err != nil {
					a.in.cannotSee("Rule %s of %s is not PromQL, and was not examined.", name, set.Object)
					continue
				}
				for _, selector := range parser.ExtractSelectors(expression) {
					for _, metric := range gone.readBy(selector) {
						a.add(ruleOnGoneMetric, set.Object, field, fmt.Sprintf("%s reads %s: %s", name, metric, gone.advice(metric)))
					}
				}
			}
		}
	}
}

// readBy returns the gone metrics that a selector asks for.
func (g catalogue) readBy(selector []*labels.Matcher) (names []string) {
	matches := func(name string) bool {
		return !slices.ContainsFunc(selector, func(m *labels.Matcher) bool { return m.Name == model.MetricNameLabel && !m.Matches(name) })
	}
	for _, m := range selector {
		switch {
		case m.Name != model.MetricNameLabel:
		case m.Type == labels.MatchEqual:
			names = append(names, m.Value)
		case m.Type == labels.MatchRegexp && len(m.SetMatches()) > 0:
			names = append(names, m.SetMatches()...)
		case m.Type == labels.MatchRegexp && !matches("up"): // One that takes any name is not about these.
			names = slices.AppendSeq(names, maps.Keys(g))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return !matches(name) || g.advice(name) == "" || watchesAnother(name, selector)
	})
}

// watchesAnother reports whether a selector keeps to the program from which the Grafana Agent borrowed the metric.
func watchesAnother(metric string, selector []*labels.Matcher) bool {
	program, _, _ := strings.Cut(metric, "_")
	if program == "reloader" { // Every Prometheus of prometheus-operator's has one.
		return !slices.ContainsFunc(selector, func(m *labels.Matcher) bool { return isPositive(m) && strings.Contains(m.Value, "agent") })
	}
	return (program == "prometheus" || program == "promtail") && slices.ContainsFunc(selector, func(m *labels.Matcher) bool {
		return isPositive(m) && slices.Contains([]string{"job", "container", "app", "service", "pod"}, m.Name) &&
			strings.Contains(m.Value, program) && !strings.Contains(m.Value, "agent")
	})
}

func isPositive(m *labels.Matcher) bool {
	return m.Name != model.MetricNameLabel && (m.Type == labels.MatchEqual || m.Type == labels.MatchRegexp)
}
