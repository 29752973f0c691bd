package migrate

import (
	"fmt"
	"strings"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/workload"
)

var (
	pinnedImage  = Topic{Note, "pinned-image", "These agents pin the Grafana Agent's image. Gleaner runs its own, and the pin holds again on the way back.", ""}
	foreignImage = Topic{
		Blocker, "foreign-image", "Gleaner takes an image that is not named grafana/agent for a copy of its own, and these pods would not start.",
		"Remove the image, as the steps do.",
	}
	paused = Topic{Change, "paused", "Gleaner leaves a paused agent's pods as they are, so these are not taken over.", "Set spec.paused to false when you want them to be."}
)

// pin is an image in an agent's spec. Container is -1 for spec.image.
type pin struct {
	container int
	image     string
}

func (a *analysis) checkPods(g *agent) {
	object := g.object()
	if g.Spec.Paused {
		a.add(paused, object, "spec.paused", "")
	}
	if !workload.IsForLogsAlone(g.GrafanaAgent) {
		if metrics, err := workload.BuildMetrics(g.GrafanaAgent, a.options.Workload); err != nil {
			a.addMessage(badAgent, object, err.Error())
		} else {
			g.shards = len(metrics.Shards)
			a.addNotes(g, object, metrics.Notes...)
		}
	}
	if hierarchy.Logs.IsAskedFor(g.GrafanaAgent) {
		if logs, err := workload.BuildLogs(g.GrafanaAgent, a.options.Workload); err != nil {
			a.addMessage(badAgent, object, err.Error())
		} else {
			a.addNotes(g, object, logs.Notes...)
		}
	}
	if g.Spec.Image != nil {
		a.checkPin(g, "spec.image", pin{-1, *g.Spec.Image})
	}
	for i, container := range g.Spec.Containers {
		if container.Name == workload.ContainerName {
			a.checkPin(g, fmt.Sprintf("spec.containers[%d].image", i), pin{i, container.Image})
		}
	}
}

func (a *analysis) checkPin(g *agent, field string, p pin) {
	if p.image != "" && p.image != a.options.Workload.Image && !strings.Contains(p.image, "gleaner") && !workload.IsOldAgentImage(p.image) {
		a.add(foreignImage, g.object(), field, "is "+p.image)
		g.unpin = append(g.unpin, p)
	}
}

func selectsAny(tree *hierarchy.Tree) bool { return len(tree.Instances) > 0 }

// workloads names those that both operators keep, as kubectl takes them.
func (g *agent) workloads() (names []string) {
	for _, tree := range g.trees {
		switch {
		case !selectsAny(tree):
		case tree.Side == hierarchy.Logs:
			names = append(names, "daemonset/"+workload.LogsName(g.GrafanaAgent))
		case tree.Side == hierarchy.Metrics:
			for shard := range g.shards {
				names = append(names, "statefulset/"+workload.ShardName(g.GrafanaAgent, shard))
			}
		}
	}
	return names
}
