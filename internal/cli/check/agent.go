package check

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/manifest"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// Agent is a GrafanaAgent with what the operator would make of it.
type Agent struct {
	*v1alpha1.GrafanaAgent
	// Trees and Results lack the sides that a fault in the agent stops.
	Trees   []*hierarchy.Tree
	Results map[hierarchy.Side]*translate.Result
	// Connections has one for each instance of the Integrations side.
	Connections []translate.Connection

	cluster  *manifest.Cluster
	options  Options
	findings manifest.Findings
}

// add passes over what is said of a stand-in.
func (a *Agent) add(severity manifest.Severity, uid types.UID, messages ...string) {
	origin := a.cluster.Origin(uid)
	if origin == nil {
		return
	}
	for _, message := range messages {
		// The operator names several faults at once, and each has a line of its own.
		a.findings.Add(severity, origin, strings.Split(nextFault.ReplaceAllString(message, "\x00$1"), "\x00")...)
	}
}

var nextFault = regexp.MustCompile(`; (spec\.\S+: )`)

// sound records the error, if there is one.
func (a *Agent) sound(uid types.UID, err error) bool {
	if err != nil {
		a.add(manifest.Error, uid, err.Error())
	}
	return err == nil
}

func (a *Agent) judge() {
	if !workload.IsForLogsAlone(a.GrafanaAgent) {
		if metrics, err := workload.BuildMetrics(a.GrafanaAgent, a.options.Workload); a.sound(a.UID, err) {
			a.add(manifest.Note, a.UID, metrics.Notes...)
		}
	}
	if hierarchy.Logs.IsAskedFor(a.GrafanaAgent) {
		if logs, err := workload.BuildLogs(a.GrafanaAgent, a.options.Workload); a.sound(a.UID, err) {
			a.add(manifest.Note, a.UID, logs.Notes...)
		}
	}
	for _, side := range hierarchy.Sides {
		if tree, err := side.Resolve(a.GrafanaAgent, a.cluster.Objects); a.sound(a.UID, err) && a.translate(tree) {
			a.Trees = append(a.Trees, tree)
		}
	}
}

func (a *Agent) translate(tree *hierarchy.Tree) bool {
	result, err := (&translate.Compiler{Options: a.options.Translate}).Compile(tree, a.cluster)
	if !a.sound(a.UID, err) {
		return false
	}
	if a.Results[tree.Side] = result; tree.Side == hierarchy.Integrations {
		a.connect(result)
	}
	a.sound(a.UID, result.DestinationsErr)
	a.add(manifest.Note, a.UID, result.Notes...)
	for _, instance := range result.Instances {
		for _, rejection := range instance.Rejected {
			a.add(manifest.Error, rejection.UID, rejection.Message)
		}
		for _, note := range instance.Notes {
			a.add(manifest.Note, note.UID, note.Text)
		}
	}
	return true
}

// Units is a side's plan, which may be empty.
func (a *Agent) Units(side hierarchy.Side) translate.Unpublished {
	if result := a.Results[side]; result != nil {
		return translate.Unpublished(result.Units)
	}
	return nil
}

// connect checks each Integration's pod, and the instance that it sends to. That may be outside the input.
func (a *Agent) connect(result *translate.Result) {
	a.Connections = result.Connect(translate.Plans{Metrics: a.Units(hierarchy.Metrics), Logs: a.Units(hierarchy.Logs), Running: translate.Unpublished{}})
	for i, connection := range a.Connections {
		integration := result.Instances[i].Instance
		uid := integration.GetUID()
		switch {
		case connection.Pod == nil:
			continue
		case connection.Units == nil && !connection.Pending:
			a.add(manifest.Error, uid, connection.Message)
		case connection.Units == nil && a.UID != "":
			a.add(manifest.Note, uid, connection.Message)
		}
		a.add(manifest.Note, uid, connection.Notes...)
		built, err := workload.BuildIntegration(a.GrafanaAgent, a.options.Workload, integration, connection.Pod, plan.Key{})
		if a.sound(uid, err) && (a.UID != "" || connection.Pod.Exporter == nil) { // An exporter's notes depend on its agent.
			a.add(manifest.Note, uid, built.Notes...)
		}
	}
}
