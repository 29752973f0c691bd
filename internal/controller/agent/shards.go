package agent

import (
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

// settings returns what the plan says to whole collectors. Metrics is nil when the workloads could
// not be built.
func (p *pass) settings(metrics *workload.Metrics) *metricsplan.Settings {
	return &metricsplan.Settings{Shards: p.shardsToUse(metrics), APIServer: p.result.APIServer}
}

// describeShards fills in what status says of the pods.
func (p *pass) describeShards(status *v1alpha1.GrafanaAgentStatus) {
	status.ReadyPods = 0
	for _, set := range p.owned.shards {
		status.ReadyPods += set.Status.ReadyReplicas
	}
	if p.result != nil {
		status.Shards = int32(p.activeShards())
	}
}

// shardsToUse hands targets to new shards only once each has a pod that is ready to take them.
func (p *pass) shardsToUse(metrics *workload.Metrics) int {
	current := p.activeShards()
	if metrics == nil {
		return max(current, 1)
	}
	if current == 0 || current >= len(metrics.Shards) {
		return len(metrics.Shards)
	}
	for _, wanted := range metrics.Shards[current:] {
		if set := p.owned.shard(wanted.Name); set == nil || set.Status.ReadyReplicas == 0 {
			return current
		}
	}
	return len(metrics.Shards)
}

// activeShards is the count in the published plan, or zero if there is none.
func (p *pass) activeShards() int {
	if p.published == nil {
		return 0
	}
	unit, err := metricsplan.Decode(p.published.Unit(metricsplan.SettingsUnit))
	if err != nil || unit.Settings == nil {
		return 0
	}
	return unit.Settings.Shards
}

// shardState is what is remembered of an agent's shards between passes.
type shardState struct {
	// refusedGrowth holds the API server's last refusal for each claim, which is not asked again at once.
	refusedGrowth map[string]heldMessage
}
