// Package migrate says what would differ if Gleaner took over from the Grafana Agent Operator, and
// gives the commands for the way there and back. It changes nothing.
//
// Each kind of finding has a file of its own. Verdicts on objects come from the operator's own code.
package migrate

import (
	"encoding/json"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// Options say how Gleaner is to be installed.
type Options struct {
	Target
	// Chart is the folder or archive of Gleaner's chart.
	Chart     string
	Translate translate.Options
	// Workload has the images. Gleaner's may be left empty.
	Workload workload.Options
	// Namespace, if set, is the only one whose agents are examined.
	Namespace string
}

// analysis is one examination of an Input.
type analysis struct {
	findings
	in      *Input
	options Options

	operators []*oldOperator
	// gleaner is the Deployment of Gleaner's operator, if it is installed already.
	gleaner *appsv1.Deployment
	// installed holds its flags.
	installed map[string]string
	values    Values
	agents    []*agent
	// selected counts objects once, however many select them.
	selected map[Object]bool
	// holdCRDs are the Helm releases whose uninstallation would delete CRDs.
	holdCRDs map[owner]bool
	// images holds those that Gleaner will pull for exporters, each with its source.
	images map[string]string
}

// Examine fails only if the options are wrong, or a cluster stops answering.
func Examine(in *Input, options Options) (*Report, error) {
	a := &analysis{findings: findings{}, in: in, options: options, selected: map[Object]bool{}, holdCRDs: map[owner]bool{}, images: map[string]string{}}
	a.findOperators()
	a.readInstalled()
	a.carryFlags()
	a.carryOptions()
	if err := a.carryImage(); err != nil {
		return nil, err
	}
	for _, item := range in.invalid {
		a.add(invalid, item.Object, item.Field, item.Detail)
	}
	report := &Report{Agents: []Object{}}
	for _, from := range in.agents {
		if a.manages(from) {
			agent := a.judge(from)
			a.agents, report.Agents = append(a.agents, agent), append(report.Agents, agent.object())
			a.checkAgent(agent)
		}
	}
	if len(in.agents) == 0 && !in.live {
		a.checkWithoutAgent()
	}
	a.checkRules()
	a.checkImages()
	report.Steps, report.Back = a.steps()
	report.Objects, report.Values, report.Findings = len(a.selected), a.values, a.sorted()
	report.Unseen = append([]string{}, slices.Sorted(slices.Values(in.unseen))...)
	return report, in.err
}

// carryOptions adds the user's choices to the values.
func (a *analysis) carryOptions() {
	o, v := &a.options, &a.values
	v.TrustedNamespaces, v.TenantFilePaths, v.Exporters.Registry = o.Translate.TrustedNamespaces, o.Translate.TenantFilePaths, o.Workload.ExporterRegistry
	o.Workload.Labels = v.GeneratedLabels
}

// manages applies the settings that Gleaner will have.
func (a *analysis) manages(agent *v1alpha1.GrafanaAgent) bool {
	object := objectOf(v1alpha1.GrafanaAgentKind, agent)
	selector, _ := labels.Parse(a.values.AgentSelector) // It was carried only if it parsed.
	switch {
	case a.options.Namespace != "" && agent.Namespace != a.options.Namespace:
		a.in.cannotSee("Agents outside namespace %s were not examined, and Gleaner will take them over too.", a.options.Namespace)
	case !selector.Matches(labels.Set(agent.Labels)):
		a.add(notManaged, object, "metadata.labels", "do not match "+a.values.AgentSelector)
	case !a.watches(agent.Namespace):
		a.add(notManaged, object, "metadata.namespace", "is not "+strings.Join(a.values.Namespaces, ", "))
	default:
		return true
	}
	return false
}

func (a *analysis) watches(namespace string) bool {
	return len(a.values.Namespaces) == 0 || slices.Contains(a.values.Namespaces, namespace)
}

// watched is what an operator with those settings sees.
func (a *analysis) watched() hierarchy.Objects {
	seen := hierarchy.Objects{NamespaceLabels: a.in.objects.NamespaceLabels, Monitors: map[string][]*hierarchy.Monitor{}}
	seen.Instances = slices.DeleteFunc(slices.Clone(a.in.objects.Instances), func(i v1alpha1.Selectable) bool { return !a.watches(i.GetNamespace()) })
	for kind, monitors := range a.in.objects.Monitors {
		seen.Monitors[kind] = slices.DeleteFunc(slices.Clone(monitors), func(m *hierarchy.Monitor) bool { return !a.watches(m.Namespace) })
	}
	return seen
}

func (a *analysis) checkAgent(agent *agent) {
	a.checkScope(agent)
	a.checkPods(agent)
	a.checkIgnoredOfAgent(agent)
	a.checkPermissions(agent)
	a.checkIntegrations(agent)
	notes := a.checkNotes(agent)
	checked := map[Object]bool{}
	for _, tree := range agent.trees {
		for _, instance := range tree.Instances {
			a.selected[objectOf(tree.Side.InstanceKind(), instance)] = true
			a.checkInstance(agent, instance.Selectable)
			for _, monitor := range instance.Monitors {
				if object := objectOf(monitor.Kind, monitor); !checked[object] {
					a.selected[object], checked[object] = true, true
					a.checkMonitor(agent, monitor, notes[object])
				}
			}
		}
	}
}

// checkWithoutAgent says what holds for a team's monitors under any agent.
func (a *analysis) checkWithoutAgent() {
	anyAgent := &agent{GrafanaAgent: &v1alpha1.GrafanaAgent{}}
	for kind, monitors := range a.in.objects.Monitors {
		for _, monitor := range monitors {
			a.selected[objectOf(kind, monitor)] = true
			a.checkMonitor(anyAgent, hierarchy.Selected{Kind: kind, Monitor: monitor}, nil)
		}
	}
}

func (a *analysis) checkMonitor(agent *agent, monitor hierarchy.Selected, notes []string) {
	if monitor.Kind != v1alpha1.PodLogsKind {
		a.checkIgnored(monitor, notes)
		a.checkSeries(agent, monitor)
		return
	}
	var spec v1alpha1.PodLogsSpec
	if json.Unmarshal(monitor.Spec, &spec) == nil { // Otherwise it is rejected.
		a.checkIgnoredStages(objectOf(monitor.Kind, monitor), spec.PipelineStages)
		a.checkStreams(agent, objectOf(monitor.Kind, monitor), &spec)
	}
}
