package migrate

import (
	"fmt"
	"slices"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/workload"
)

// operation is one of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// set also replaces, and with nil removes. Unlike a remove, it can be run twice.
func set(path string, value any) operation { return operation{"add", path, value} }

func (g *agent) target() string { return "grafanaagents.monitoring.grafana.com/" + g.Name }

// patchAgents also returns the step that undoes what the old operator would mind.
func (a *analysis) patchAgents() (there, back Step) {
	there.Title, back.Title = "Patch the agents", "Give the agents their images back"
	for _, g := range a.agents {
		var patch, undo []operation
		if len(g.trust) > 0 {
			patch = append(patch, set("/spec/trustedNamespaces", slices.Concat(g.Spec.TrustedNamespaces, g.trust)))
			there.Advice = append(there.Advice, fmt.Sprintf("%s will trust %s. Whoever may create a monitor there can read the collectors' files and tokens, as they can today.", g.object(), listed(g.trust)))
		}
		if len(g.exempt) > 0 {
			patch = append(patch, set("/spec/metrics/excludedFromEnforcement", slices.Concat(g.Spec.Metrics.ExcludedFromEnforcement, distinct(g.exempt))))
		}
		for _, p := range g.unpin {
			patch, undo = append(patch, p.set(nil)...), append(undo, p.set(p.image)...)
		}
		if len(undo) > 0 {
			back.Commands = append(back.Commands, a.patchAgent(g, undo))
		}
		if len(patch) == 0 {
			continue
		}
		there.Commands = append(there.Commands, a.patchAgent(g, patch))
		if owners := ownersOf(g); len(owners) > 0 {
			there.Advice = append(there.Advice, fmt.Sprintf("Make the same change to %s in the source of %s, which may undo it otherwise.", g.object(), owners[len(owners)-1]))
		} else if !a.in.live {
			there.Advice = append(there.Advice, fmt.Sprintf("Make the same change to the manifest of %s.", g.object()))
		}
	}
	return there, back
}

// patchAgent keeps Flux from taking out what it adds, which would stop the objects that need the trust.
func (a *analysis) patchAgent(g *agent, patch []operation) string {
	if slices.ContainsFunc(ownersOf(g), func(by owner) bool { return by.tool == fluxKustomization }) {
		return a.options.patch(g.Namespace, g.target(), "json", patch, fluxKeeps)
	}
	return a.options.patch(g.Namespace, g.target(), "json", patch)
}

func distinct(references []v1alpha1.MonitorReference) (all []v1alpha1.MonitorReference) {
	seen := map[v1alpha1.MonitorReference]bool{}
	for _, reference := range references {
		if !seen[reference] {
			all, seen[reference] = append(all, reference), true
		}
	}
	return all
}

// set fails if the containers have been reordered since they were read.
func (p pin) set(image any) []operation {
	if p.container < 0 {
		return []operation{set("/spec/image", image)}
	}
	at := fmt.Sprintf("/spec/containers/%d/", p.container)
	return []operation{{"test", at + "name", workload.ContainerName}, set(at+"image", image)}
}
