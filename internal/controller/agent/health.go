package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
)

const reasonProgressing = "Progressing"

func unavailable(reason, format string, args ...any) metav1.Condition {
	return kube.False(v1alpha1.ConditionAvailable, reason, fmt.Sprintf(format, args...))
}

// available says whether the pods run, and if not, what they or their StatefulSet say is wrong.
func (p *pass) available(ctx context.Context) metav1.Condition {
	shards := p.shards
	if shards == nil { // What runs is judged as it is.
		shards = map[string]kube.Applied{}
		for _, set := range p.owned.shards {
			shards[set.Name] = kube.Applied{UID: set.UID}
		}
	}
	if len(shards) == 0 {
		return unavailable("NoPods", "no collector runs")
	}

	var waiting []metav1.Condition
	var pods int32
	for _, name := range slices.Sorted(maps.Keys(shards)) {
		set := p.owned.shard(name)
		if set == nil || set.DeletionTimestamp != nil {
			waiting = append(waiting, unavailable(reasonProgressing, "StatefulSet %s is not there yet", name))
			continue
		}
		pods += set.Status.ReadyReplicas
		if !rolledOut(set, shards[name]) {
			p.pollWhileUnavailable()
			fault := p.faultOf(ctx, set)
			if fault.Reason != reasonProgressing {
				return fault
			}
			waiting = append(waiting, fault)
		}
	}
	if len(waiting) == 0 && pods == 0 {
		return unavailable("ScaledToZero", "spec.metrics.replicas is 0")
	}
	return kube.Summary(kube.True(v1alpha1.ConditionAvailable, "PodsReady", "every pod is up to date and ready"), waiting...)
}

func rolledOut(set *appsv1.StatefulSet, applied kube.Applied) bool {
	wanted, status := ptr.Deref(set.Spec.Replicas, 1), set.Status
	return applied.SeenIn(set) && status.ObservedGeneration >= set.Generation &&
		status.Replicas == wanted && status.UpdatedReplicas == wanted && status.ReadyReplicas == wanted
}

// pollWhileUnavailable stands in for a watch on all of the cluster's Events, which some failures
// show in alone. It slows down as the failure lasts.
func (p *pass) pollWhileUnavailable() {
	var lasted time.Duration
	if old := meta.FindStatusCondition(p.agent.Status.Conditions, v1alpha1.ConditionAvailable); old != nil && old.Status != metav1.ConditionTrue {
		lasted = time.Since(old.LastTransitionTime.Time)
	}
	p.lookAgainIn(min(max(lasted/4, time.Second), maxRetryDelay))
}

func (p *pass) faultOf(ctx context.Context, set *appsv1.StatefulSet) metav1.Condition {
	pods := p.owned.pods[set.Name]
	for i := range pods {
		pod := &pods[i]
		if reason, message := podFault(pod); reason != "" {
			return unavailable(reason, "pod %s: %s", pod.Name, message)
		}
		if pod.Status.Phase == corev1.PodPending {
			if event := p.lastWarning(ctx, pod); event != nil {
				return unavailable(conditionReason(event.Reason), "pod %s: %s", pod.Name, event.Message)
			}
		}
	}
	wanted := ptr.Deref(set.Spec.Replicas, 1)
	if len(pods) < int(wanted) {
		if event := p.lastWarning(ctx, set); event != nil {
			return unavailable(conditionReason(event.Reason), "StatefulSet %s: %s", set.Name, event.Message)
		}
	}
	return unavailable(reasonProgressing, "StatefulSet %s: of %d pods, %d are up to date and %d ready",
		set.Name, wanted, set.Status.UpdatedReplicas, set.Status.ReadyReplicas)
}

func podFault(pod *corev1.Pod) (reason, message string) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			if strings.Contains(condition.Message, "PersistentVolumeClaim") {
				condition.Message += " A claim without a volume keeps the settings that it was made with: after changing them, delete the claim and the pod."
			}
			return conditionReason(condition.Reason), condition.Message
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		waiting, ended := container.State.Waiting, cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
		switch {
		case container.Ready || container.State.Running != nil || pod.DeletionTimestamp != nil:
		case waiting != nil && !slices.Contains([]string{"ContainerCreating", "PodInitializing", "CrashLoopBackOff"}, waiting.Reason):
			return conditionReason(waiting.Reason), fmt.Sprintf("container %s, image %s: %s", container.Name, container.Image, waiting.Message)
		case ended != nil && ended.ExitCode != 0:
			lines := strings.Split(strings.TrimSpace(ended.Message), "\n")
			return "CrashLoopBackOff", fmt.Sprintf("container %s ended with %s, code %d: %s", container.Name, ended.Reason, ended.ExitCode, lines[len(lines)-1])
		}
	}
	return "", ""
}

var validReason = regexp.MustCompile(`^[A-Za-z]\w{0,127}$`)

// conditionReason keeps another component's free text from failing the status's own validation.
func conditionReason(reason string) string {
	if validReason.MatchString(reason) {
		return reason
	}
	return "PodFailure"
}

func (p *pass) lastWarning(ctx context.Context, on client.Object) *corev1.Event {
	var events corev1.EventList
	err := p.live.List(ctx, &events, client.InNamespace(on.GetNamespace()),
		client.MatchingFields{"involvedObject.uid": string(on.GetUID()), "type": corev1.EventTypeWarning})
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot read Events", "object", on.GetName())
	}
	if len(events.Items) == 0 {
		return nil
	}
	return new(slices.MaxFunc(events.Items, func(a, b corev1.Event) int {
		return cmp.Or(a.LastTimestamp.Compare(b.LastTimestamp.Time), cmp.Compare(a.Name, b.Name))
	}))
}
