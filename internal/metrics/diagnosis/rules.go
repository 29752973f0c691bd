package diagnosis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	promscrape "github.com/prometheus/prometheus/scrape"

	api "gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/metrics/collector"
)

// ruleCause blames the last rule that any target reached: the earlier ones left it something to drop.
func ruleCause(job collector.Job, groups []*targetgroup.Group) *api.Cause {
	rules, builder := job.Scrape.RelabelConfigs, labels.NewBuilder(labels.EmptyLabels())
	last := -1
	var reached []model.LabelSet
	for _, group := range groups {
		for _, target := range group.Targets {
			promscrape.PopulateDiscoveredLabels(builder, job.Scrape, target, group.Labels)
			dropping := slices.IndexFunc(rules, func(rule *relabel.Config) bool { return !relabel.ProcessBuilder(builder, rule) })
			switch {
			case dropping < 0:
				return because(api.StepPending, "a target has just been discovered")
			case dropping > last:
				last, reached = dropping, []model.LabelSet{target}
			case dropping == last:
				reached = append(reached, target)
			}
		}
	}
	rule, origin := rules[last], job.RuleOrigins[last]
	if origin == "" && rule.Action == relabel.Keep && len(rule.SourceLabels) == 1 && api.IsPortLabel(string(rule.SourceLabels[0])) {
		return portCause(rule, reached)
	}
	// The regular expression stays out, as the rule may have come from a Secret.
	origin = cmp.Or(origin, fmt.Sprintf("relabel_configs[%d]", last))
	cause := because(api.StepRelabeling, "%s (%s, on %s) drops every target that reaches it", origin, rule.Action, rule.SourceLabels)
	cause.Rule = origin
	return cause
}

func portCause(rule *relabel.Config, targets []model.LabelSet) *api.Cause {
	present := map[string]bool{}
	for _, target := range targets {
		if port, has := target[rule.SourceLabels[0]]; has {
			present[string(port)] = true
		}
	}
	return api.NoPort(string(rule.SourceLabels[0]), rule.Regex.String(), present)
}
