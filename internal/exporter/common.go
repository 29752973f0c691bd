package exporter

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// Common holds the keys that every exporter takes. Variables in its labels and rules are not expanded.
type Common struct {
	// Instance replaces Run.Instance, if it is not empty.
	Instance string `json:"instance,omitempty"`
	// ExtraLabels take precedence over the job, instance and agent_hostname labels.
	ExtraLabels map[string]string `json:"extraLabels,omitempty"`
	Autoscrape  Autoscrape        `json:"autoscrape,omitzero"`
}

// Autoscrape says whether and how the collector scrapes the exporter.
type Autoscrape struct {
	Enable bool `json:"enable,omitempty"`
	// MetricsInstance is a namespace/name, if Enable is true.
	MetricsInstance string `json:"metricsInstance,omitempty"`
	// Interval and Timeout are zero for the agent's.
	Interval time.Duration `json:"interval,omitempty"`
	Timeout  time.Duration `json:"timeout,omitempty"`
	// Relabel and MetricRelabel are valid.
	Relabel       []commonplan.Rule `json:"relabel,omitempty"`
	MetricRelabel []commonplan.Rule `json:"metricRelabel,omitempty"`
}

type commonKeys struct {
	Instance    string            `json:"instance" expand:"later"`
	ExtraLabels map[string]string `json:"extra_labels" expand:"later"`
	Autoscrape  struct {
		Enable          bool       `json:"enable"`
		MetricsInstance string     `json:"metrics_instance"`
		Interval        duration   `json:"scrape_interval"`
		Timeout         duration   `json:"scrape_timeout"`
		Relabel         []ruleKeys `json:"relabel_configs" expand:"later"`
		MetricRelabel   []ruleKeys `json:"metric_relabel_configs" expand:"later"`
	} `json:"autoscrape"`
}

func (c *commonKeys) build(b *builder) {
	for _, name := range slices.Sorted(maps.Keys(c.ExtraLabels)) {
		if !model.LegacyValidation.IsValidLabelName(name) || strings.HasPrefix(name, "__") {
			b.fail("extra_labels["+plainKey.FindString(name)+"]", "is not a label's name: use letters, digits and underscores, and start with neither a digit nor __")
		}
	}
	if _, set := c.ExtraLabels["job"]; set && !b.entry.jobYields {
		b.note("extra_labels[job]", "has no effect, as in the Grafana Agent: set job in autoscrape.relabel_configs")
		delete(c.ExtraLabels, "job")
	}
	scrape := &c.Autoscrape
	namespace, name, _ := strings.Cut(scrape.MetricsInstance, "/")
	if scrape.Enable && (namespace == "" || name == "" || strings.Contains(name, "/")) {
		b.fail("autoscrape.metrics_instance", "must be the namespace/name of a MetricsInstance")
	}
	if !b.given["autoscrape.enable"] && b.given["autoscrape.metrics_instance"] {
		b.note("autoscrape", "has no effect: set enable to true")
	}
	if scrape.Interval > 0 && scrape.Timeout > scrape.Interval {
		b.fail("autoscrape.scrape_timeout", "is longer than scrape_interval: shorten it")
	}
	b.common = Common{Instance: c.Instance, ExtraLabels: c.ExtraLabels, Autoscrape: Autoscrape{
		Enable: scrape.Enable, MetricsInstance: scrape.MetricsInstance,
		Interval: time.Duration(scrape.Interval), Timeout: time.Duration(scrape.Timeout),
		Relabel:       b.rules("autoscrape.relabel_configs", scrape.Relabel),
		MetricRelabel: b.rules("autoscrape.metric_relabel_configs", scrape.MetricRelabel),
	}}
}

// ruleKeys is a relabelling rule as Prometheus's configuration has it, where empty is not the default.
type ruleKeys struct {
	Action      string   `json:"action"`
	Source      []string `json:"source_labels"`
	Separator   *string  `json:"separator"`
	Regex       *string  `json:"regex"`
	Modulus     uint64   `json:"modulus"`
	Target      string   `json:"target_label"`
	Replacement *string  `json:"replacement"`
}

// maxRules is the limit that monitors have.
const maxRules = 2000

func (b *builder) rules(key string, from []ruleKeys) []commonplan.Rule {
	if len(from) > maxRules {
		b.fail(key, "has %d rules: keep at most %d, by joining their regular expressions", len(from), maxRules)
		return nil
	}
	var rules []commonplan.Rule
	for i, keys := range from {
		at := fmt.Sprintf("%s[%d]", key, i)
		rule := commonplan.Rule{
			Action: strings.ToLower(keys.Action), Source: keys.Source, Modulus: keys.Modulus, Target: keys.Target,
			// A group that the expression does not have expands to nothing.
			Separator: spell(keys.Separator, ""), Regex: spell(keys.Regex, "(?:)"), Replacement: spell(keys.Replacement, "${9999}"),
		}
		rule.NoSeparator = keys.Separator != nil && *keys.Separator == ""
		if _, err := rule.Config(nil, model.UTF8Validation); err != nil {
			b.fail(at, "%v", err)
		}
		if slices.Contains([]string{"keep", "drop", "keepequal", "dropequal"}, rule.Action) {
			rule.From = pathOf(at).String()
		}
		rules = append(rules, rule)
	}
	return rules
}

// spell returns a rule's field for a plan, in which "" is the default and empty has to be spelt otherwise.
func spell(text *string, empty string) string {
	switch {
	case text == nil:
		return ""
	case *text == "":
		return empty
	}
	return *text
}
