package agent

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

// removedShards returns the StatefulSets that once had targets and now have none.
func (p *pass) removedShards(settings *metricsplan.Settings) (removed []*appsv1.StatefulSet) {
	for _, set := range p.owned.shards {
		if shard, ok := workload.ShardOf(set); ok && settings.Removed(shard) && shard < settings.Used {
			removed = append(removed, set)
		}
	}
	slices.SortFunc(removed, func(a, b *appsv1.StatefulSet) int { return cmp.Compare(a.Name, b.Name) })
	return removed
}

// keepDraining spares the removed shards that may hold samples. They get no new template either,
// since a new pod would have a new emptyDir.
func (p *pass) keepDraining(settings *metricsplan.Settings) {
	for _, set := range p.removedShards(settings) {
		if p.undrained(set, settings) != "" {
			p.owned.wanted[kindName{statefulSetKind, set.Name}] = true
		}
	}
}

// undrained names a pod of a removed shard that may still hold samples, if there is one.
func (p *pass) undrained(set *appsv1.StatefulSet, settings *metricsplan.Settings) string {
	pods := p.owned.pods[set.Name]
	for replica := range int(ptr.Deref(set.Spec.Replicas, 1)) {
		name := workload.PodName(set.Name, replica)
		var collector corev1.ContainerStatus
		if i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Name == name }); i >= 0 {
			collector = collectorOf(&pods[i])
		}
		ended := cmp.Or(collector.State.Terminated, collector.LastTerminationState.Terminated)
		hasRun := ended != nil || collector.State.Running != nil
		if (hasRun || p.hasVolume(set, name)) && (ended == nil || ended.Message != settings.Receipt()) {
			return name
		}
	}
	return ""
}

// hasVolume reports whether a pod has a claim on which an earlier one may have left samples.
func (p *pass) hasVolume(set *appsv1.StatefulSet, pod string) bool {
	return len(set.Spec.VolumeClaimTemplates) > 0 && slices.ContainsFunc(p.owned.claims, func(claim corev1.PersistentVolumeClaim) bool {
		return claim.Name == workload.ClaimName(&set.Spec.VolumeClaimTemplates[0], pod) && claim.Status.Phase == corev1.ClaimBound
	})
}
