package agent

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

// A change of count goes through three editions of the plan, each in force for at least the notice:
// it is proposed, it gets its time once every collector is prepared, and after that time it is the
// count. The published plan is the only record of how far it has come.

// shardState is what is remembered of an agent's shards between passes.
type shardState struct {
	// refusedGrowth holds the API server's last refusal for each claim, which is not asked again at once.
	refusedGrowth map[string]heldMessage
}

// settings returns what the plan says to whole collectors. Metrics is nil when the workloads could
// not be built.
func (p *pass) settings(metrics *workload.Metrics) *metricsplan.Settings {
	settings := p.publishedSettings()
	settings.APIServer = p.result.APIServer
	if settings.Shards == 0 && len(p.owned.shards) > 0 {
		settings.Shards = int(p.agent.Status.Shards) // The plan was lost, and the collectors run on.
	}
	wanted := max(settings.Shards, 1)
	if metrics != nil {
		wanted, settings.QueueBytes = len(metrics.Shards), p.queueBytes(metrics, settings.Shards)
	}
	if settings.Shards == 0 || metrics != nil && *metrics.Shards[0].Spec.Replicas == 0 {
		// No collector has anything to hand over.
		settings.Shards, settings.HandOver = wanted, metricsplan.HandOver{}
	}
	p.advanceHandOver(settings, wanted, time.Now().UTC().Truncate(time.Millisecond))
	if len(p.removedShards(settings)) == 0 && settings.HandOver.To == 0 {
		settings.Used = 0
	}
	return settings
}

// publishedSettings are empty if there is no plan.
func (p *pass) publishedSettings() *metricsplan.Settings {
	if p.published != nil {
		if unit, err := metricsplan.Decode(p.published.Unit(metricsplan.SettingsUnit)); err == nil && unit.Settings != nil {
			return unit.Settings
		}
	}
	return &metricsplan.Settings{}
}

// advanceHandOver takes one step at most, so that collectors see each.
func (p *pass) advanceHandOver(settings *metricsplan.Settings, wanted int, now time.Time) {
	handOver, notice := &settings.HandOver, p.workloadOptions.Notice()
	var next time.Time
	switch {
	case !handOver.At.IsZero(): // It runs its course, whatever is wanted by now.
		if next = handOver.At.Add(notice); !now.Before(next) {
			settings.Used = max(settings.Used, settings.Shards)
			settings.Shards, settings.Since, *handOver = handOver.To, handOver.At, metricsplan.HandOver{}
			if wanted != settings.Shards {
				*handOver, next = metricsplan.HandOver{To: wanted, Proposed: now}, now.Add(notice)
			}
		}
	case wanted == settings.Shards:
		*handOver = metricsplan.HandOver{}
	case wanted != handOver.To:
		*handOver, next = metricsplan.HandOver{To: wanted, Proposed: now}, now.Add(notice)
	default:
		if next = handOver.Proposed.Add(notice); !now.Before(next) && p.obstacle(settings) == "" {
			handOver.At, next = now.Add(notice), now.Add(2*notice)
		}
	}
	if next.After(now) {
		p.lookAgainIn(next.Sub(now))
	}
}

// obstacle says what keeps a proposed hand-over from getting its time.
func (p *pass) obstacle(settings *metricsplan.Settings) string {
	from, to := settings.Shards, settings.HandOver.To
	for shard := from; shard < to; shard++ {
		name := workload.ShardName(p.agent, shard)
		if set := p.owned.shard(name); set == nil || set.Status.ReadyReplicas < max(1, ptr.Deref(set.Spec.Replicas, 1)) {
			return fmt.Sprintf("the pods of StatefulSet %s are ready: the condition Available says what keeps them", name)
		}
	}
	// It names this very proposal, so that one left behind waives no later wait.
	waiver := fmt.Sprintf("%d-%d", to, settings.HandOver.Proposed.UnixMilli())
	if p.agent.Annotations[v1alpha1.HandOverAnnotation] == waiver {
		return ""
	}
	override := fmt.Sprintf("To go ahead and risk samples, annotate the agent with %s=%s", v1alpha1.HandOverAnnotation, waiver)
	for shard := range from {
		name := workload.ShardName(p.agent, shard)
		for i := range p.owned.pods[name] {
			// One that keeps crashing holds nothing up, as more shards may be the cure.
			pod := &p.owned.pods[name][i]
			if state := collectorOf(pod); state.State.Running != nil && !state.Ready && pod.DeletionTimestamp == nil {
				return fmt.Sprintf("pod %s is ready: it is starting, or has samples queued that the store would refuse after another shard's newer ones. %s", pod.Name, override)
			}
		}
		if set := p.owned.shard(name); shard < to && to < from && (set == nil || set.Status.ReadyReplicas == 0) {
			return fmt.Sprintf("StatefulSet %s has a ready pod to take them. %s", name, override)
		}
	}
	return ""
}

// collectorOf returns the status of a pod's collector, which is empty until it has one.
func collectorOf(pod *corev1.Pod) corev1.ContainerStatus {
	for _, container := range pod.Status.ContainerStatuses {
		if container.Name == workload.ContainerName {
			return container
		}
	}
	return corev1.ContainerStatus{}
}

// describeShards fills in what status says of the pods, their number and their volumes.
func (p *pass) describeShards(status *v1alpha1.GrafanaAgentStatus) {
	status.ReadyPods = 0
	for _, set := range p.owned.shards {
		status.ReadyPods += set.Status.ReadyReplicas
	}
	if p.result == nil {
		return
	}
	settings := p.publishedSettings()
	if settings.Shards == 0 && len(p.owned.shards) > 0 && len(p.result.Instances) > 0 {
		return // The count in status is all that is left of a plan that has yet to be written anew.
	}
	status.Shards, status.Selector = int32(settings.Shards), workload.ScaleSelector(p.agent, settings.Shards)
	kube.SetConditions(&status.Conditions, p.agent.Generation, p.scaled(settings))
	if p.owned.volumesSized.Type != "" {
		kube.SetConditions(&status.Conditions, p.agent.Generation, p.owned.volumesSized)
	}
}

func (p *pass) scaled(settings *metricsplan.Settings) metav1.Condition {
	not := func(reason, format string, args ...any) metav1.Condition {
		return kube.False(v1alpha1.ConditionScaled, reason, fmt.Sprintf(format, args...))
	}
	from, handOver := settings.Shards, settings.HandOver
	switch {
	case !handOver.At.IsZero():
		return not("HandingOver", "targets move from %d to %d shards at %s", from, handOver.To, handOver.At.Format(time.RFC3339))
	case handOver.To != 0:
		return not("Preparing", "targets move from %d to %d shards once %s", from, handOver.To, cmp.Or(p.obstacle(settings), "the collectors have had time to prepare"))
	case from == 0:
		return not("NoPods", "no collector runs")
	case from != workload.ShardCount(p.agent):
		return not("NotReconciled", "targets stay on %d shards: the condition Reconciled says why", from)
	}
	for _, set := range p.removedShards(settings) {
		if pod := p.undrained(set, settings); pod != "" {
			return not("Draining", "pod %s of a removed shard has yet to deliver all its samples: its log says what keeps it. "+
				"To give them up, delete StatefulSet %s", pod, set.Name)
		}
	}
	return kube.True(v1alpha1.ConditionScaled, "Scaled", "the targets are spread over the shards that the spec asks for")
}
