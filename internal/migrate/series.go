package migrate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

var (
	labelNowEnforced = Topic{
		Change, "label-now-enforced", "The old operator did not apply enforcedNamespaceLabel to these. Every series of theirs would get it.",
		"The steps exempt them, which keeps their series as they are.",
	}
	labelNowWins = Topic{
		Change, "label-now-wins", "These monitors' series could have a value of their own for the enforced label. It will be the monitor's namespace.",
		"List those that report on other namespaces, such as kube-state-metrics, in the agent's spec.metrics.excludedFromEnforcement. " +
			"The steps do so for trusted monitors whose series then stay exactly as they are.",
	}
	limitChanges = Topic{Change, "limit", "These get a limit that they did not have, and a scrape that passes it fails.", "Raise or remove the limit."}
	nowSharded   = Topic{Change, "now-sharded", "Every shard scraped these targets. Now one does, so each sample is sent once.", ""}
	notRerun     = Topic{Change, "additional-not-rerun", "The pods for Integrations also ran these jobs, and sent their series again without a replica label. Those copies end.", ""}

	groupReference = regexp.MustCompile(`\$(\w+|\{\w+\})`)
)

// scraping is what bears on series in a ServiceMonitor, PodMonitor or Probe.
type scraping struct {
	NamespaceSelector   promv1.NamespaceSelector `json:"namespaceSelector"`
	SampleLimit         int64                    `json:"sampleLimit"`
	TargetLimit         int64                    `json:"targetLimit"`
	Endpoints           []endpoint               `json:"endpoints"`
	PodMetricsEndpoints []endpoint               `json:"podMetricsEndpoints"`
}

type endpoint struct {
	HonorLabels       bool                   `json:"honorLabels"`
	Relabelings       []promv1.RelabelConfig `json:"relabelings"`
	MetricRelabelings []promv1.RelabelConfig `json:"metricRelabelings"`
}

func (a *analysis) checkSeries(g *agent, monitor hierarchy.Selected) {
	rules, object := &g.Spec.Metrics, objectOf(monitor.Kind, monitor)
	if monitor.Kind == promv1.ProbesKind {
		a.checkNewLimits(g, object, "spec")
		if workload.ShardCount(g.GrafanaAgent) > 1 {
			a.add(nowSharded, object, "spec.targets", "")
		}
		return
	}
	var spec scraping
	enforces := rules.EnforcedNamespaceLabel != "" || rules.EnforcedSampleLimit != nil || rules.EnforcedTargetLimit != nil
	if !enforces || oldSpecs[monitor.Kind] == nil || json.Unmarshal(monitor.Spec, &spec) != nil {
		return
	}
	a.checkOwnLimit(object, "spec.sampleLimit", spec.SampleLimit, rules.EnforcedSampleLimit)
	a.checkOwnLimit(object, "spec.targetLimit", spec.TargetLimit, rules.EnforcedTargetLimit)
	if translate.EnforcedLabel(g.GrafanaAgent, monitor.Kind, monitor) != "" {
		a.checkOwnLabel(g, object, &spec)
	}
}

// checkOwnLimit finds a monitor's limit that the agent's used to replace, whatever its size.
func (a *analysis) checkOwnLimit(object Object, field string, own int64, enforced *int64) {
	if enforced != nil && own > 0 && (*enforced == 0 || own < *enforced) {
		a.add(limitChanges, object, field, fmt.Sprintf("is %d, and now wins over the agent's %d", own, *enforced))
	}
}

// checkNewLimits is for jobs to which the old operator gave no enforced limit.
func (a *analysis) checkNewLimits(g *agent, object Object, field string) {
	for name, limit := range map[string]*int64{"enforcedSampleLimit": g.Spec.Metrics.EnforcedSampleLimit, "enforcedTargetLimit": g.Spec.Metrics.EnforcedTargetLimit} {
		if ptr.Deref(limit, 0) > 0 {
			a.add(limitChanges, object, field, fmt.Sprintf("comes under the agent's %s of %d", name, *limit))
		}
	}
}

func (a *analysis) checkOwnLabel(g *agent, object Object, spec *scraping) {
	label, list, endpoints := g.Spec.Metrics.EnforcedNamespaceLabel, "spec.endpoints", spec.Endpoints
	if object.Kind == promv1.PodMonitorsKind {
		list, endpoints = "spec.podMetricsEndpoints", spec.PodMetricsEndpoints
	}
	// An exemption also lifts the label from targets. That changes nothing if discovery gives them the same.
	where := spec.NamespaceSelector
	elsewhere := where.Any || slices.ContainsFunc(where.MatchNames, func(name string) bool { return name != object.Namespace })
	differs, exact := false, label == "namespace" && (g.Spec.Metrics.IgnoreNamespaceSelectors || !elsewhere)
	for i, e := range endpoints {
		if e.HonorLabels && !g.Spec.Metrics.OverrideHonorLabels {
			differs = true
			a.add(labelNowWins, object, fmt.Sprintf("%s[%d].honorLabels", list, i), "no longer keeps a target's own "+label)
		}
		for n, rule := range e.MetricRelabelings {
			// The old operator removed the rules that name the label as their target.
			if exact = exact && rule.TargetLabel != label; rule.TargetLabel != label && touches(rule, label) {
				differs = true
				a.add(labelNowWins, object, fmt.Sprintf("%s[%d].metricRelabelings[%d]", list, i, n), "can no longer change "+label)
			}
		}
		exact = exact && !slices.ContainsFunc(e.Relabelings, func(rule promv1.RelabelConfig) bool { return touches(rule, label) })
	}
	if differs && exact && a.options.Translate.Trusts(g.GrafanaAgent, object.Namespace) {
		g.exemptFromLabel(object)
	}
}

// touches reports whether a rule can set or remove a label.
func touches(rule promv1.RelabelConfig, label string) bool {
	switch strings.ToLower(rule.Action) {
	case "labeldrop":
		return matchesWhole(rule.Regex, label)
	case "labelkeep":
		return !matchesWhole(rule.Regex, label)
	case "labelmap":
		return couldGive(ptr.Deref(rule.Replacement, ""), label)
	}
	return rule.TargetLabel != "" && couldGive(rule.TargetLabel, label)
}

// matchesWhole reads a rule's regex. One that does not compile has its monitor rejected.
func matchesWhole(pattern, text string) bool {
	compiled, err := regexp.Compile("^(?s:" + cmp.Or(pattern, ".*") + ")$")
	return err == nil && compiled.MatchString(text)
}

// couldGive reports whether a name, whose groups may stand for anything, can come to be the label.
func couldGive(name, label string) bool {
	fixed := groupReference.Split(cmp.Or(name, "$1"), -1)
	if len(fixed) == 1 {
		return name == label
	}
	return strings.HasPrefix(label, fixed[0]) && strings.HasSuffix(label, fixed[len(fixed)-1])
}

func (g *agent) exemptFromLabel(object Object) {
	g.exempt = append(g.exempt, v1alpha1.MonitorReference{Namespace: object.Namespace, Kind: object.Kind, Name: object.Name})
}

func (a *analysis) checkInstance(g *agent, from v1alpha1.Selectable) {
	const field = "spec.additionalScrapeConfigs"
	switch instance := from.(type) {
	case *v1alpha1.MetricsInstance:
		if instance.Spec.AdditionalScrapeConfigs == nil {
			return
		}
		object := objectOf(v1alpha1.MetricsInstanceKind, instance)
		a.checkNewLimits(g, object, field)
		if workload.ShardCount(g.GrafanaAgent) > 1 {
			a.add(nowSharded, object, field, "but for the jobs that use $(SHARD)")
		}
		if len(g.connections) > 0 {
			a.add(notRerun, object, field, "")
		}
	case *v1alpha1.LogsInstance:
		if instance.Spec.AdditionalScrapeConfigs != nil {
			a.add(unprivileged, objectOf(v1alpha1.LogsInstanceKind, instance), field, "")
		}
	}
}
