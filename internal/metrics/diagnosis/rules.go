package diagnosis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	promscrape "github.com/prometheus/prometheus/scrape"

	"gleaner.dev/gleaner/internal/metrics/collector"
)

// portLabels are those that a monitor's port, targetPort and portNumber are matched against.
var portLabels = []model.LabelName{
	"__meta_kubernetes_endpoint_port_name", "__meta_kubernetes_pod_container_port_name", "__meta_kubernetes_pod_container_port_number",
}

// ruleCause blames the last rule that any target reached: the earlier ones left it something to drop.
func ruleCause(job collector.Job, groups []*targetgroup.Group) *Cause {
	rules, builder := job.Scrape.RelabelConfigs, labels.NewBuilder(labels.EmptyLabels())
	last := -1
	var reached []model.LabelSet
	for _, group := range slices.DeleteFunc(groups, func(g *targetgroup.Group) bool { return g == nil }) {
		for _, target := range group.Targets {
			promscrape.PopulateDiscoveredLabels(builder, job.Scrape, target, group.Labels)
			dropping := slices.IndexFunc(rules, func(rule *relabel.Config) bool { return !relabel.ProcessBuilder(builder, rule) })
			switch {
			case dropping < 0:
				return because(StepPending, "a target has just been discovered")
			case dropping > last:
				last, reached = dropping, []model.LabelSet{target}
			case dropping == last:
				reached = append(reached, target)
			}
		}
	}
	rule, origin := rules[last], job.RuleOrigins[last]
	if origin == "" && rule.Action == relabel.Keep && len(rule.SourceLabels) == 1 && slices.Contains(portLabels, rule.SourceLabels[0]) {
		return portCause(rule, reached)
	}
	// The regular expression stays out, as the rule may have come from a Secret.
	origin = cmp.Or(origin, fmt.Sprintf("relabel_configs[%d]", last))
	cause := because(StepRelabeling, "%s (%s, on %s) drops every target that reaches it", origin, rule.Action, rule.SourceLabels)
	cause.Rule = origin
	return cause
}

func portCause(rule *relabel.Config, targets []model.LabelSet) *Cause {
	present := map[string]bool{}
	for _, target := range targets {
		if port, has := target[rule.SourceLabels[0]]; has {
			present[string(port)] = true
		}
	}
	ports := shortened(slices.Sorted(maps.Keys(present)))
	var quoted []string
	for _, port := range ports {
		quoted = append(quoted, fmt.Sprintf("%q", port))
	}
	whose := "container"
	if rule.SourceLabels[0] == portLabels[0] {
		whose = "Service"
	}
	cause := because(StepPort, "no %s port is %q; there are: %s", whose, rule.Regex.String(), cmp.Or(strings.Join(quoted, ", "), "none"))
	cause.Ports = ports
	return cause
}
