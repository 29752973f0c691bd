package migrate

// What follows from a Gleaner that is installed already.

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

var outOfScope = Topic{
	Blocker, "gleaner-scope", "The Gleaner that is installed would not run these agents, which the old operator runs.",
	"Change or unset its chart's `namespaces` or `agentSelector`.",
}

// readInstalled keeps its settings in force, as the command that upgrades it does.
func (a *analysis) readInstalled() {
	a.installed = map[string]string{}
	if a.gleaner == nil {
		return
	}
	for _, arg := range a.gleaner.Spec.Template.Spec.Containers[0].Args {
		name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		a.installed[name] = value
	}
	rules := &a.options.Translate
	rules.TrustedNamespaces = append(a.installedList("trusted-namespaces"), rules.TrustedNamespaces...)
	rules.TenantFilePaths = append(a.installedList("tenant-file-paths"), rules.TenantFilePaths...)
}

func (a *analysis) installedList(flag string) []string {
	return strings.FieldsFunc(a.installed[flag], func(r rune) bool { return r == ',' })
}

// checkScope passes over a limit that one of the old operator's replaces.
func (a *analysis) checkScope(g *agent) {
	if len(a.operators) == 0 {
		return
	}
	if watched := a.installedList("namespace"); len(a.values.Namespaces) == 0 && len(watched) > 0 && !slices.Contains(watched, g.Namespace) {
		a.add(outOfScope, g.object(), "metadata.namespace", "is not in -namespace="+a.installed["namespace"])
	}
	if selector, err := labels.Parse(a.installed["agent-selector"]); err == nil && a.values.AgentSelector == "" && !selector.Matches(labels.Set(g.Labels)) {
		a.add(outOfScope, g.object(), "metadata.labels", "do not match -agent-selector="+a.installed["agent-selector"])
	}
}
