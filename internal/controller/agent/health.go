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

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/workload"
)

const reasonProgressing = "Progressing"

func unavailable(reason, format string, args ...any) metav1.Condition {
	return kube.False(v1alpha1.ConditionAvailable, reason, fmt.Sprintf(format, args...))
}

// wantedWorkloads are those that the pass applied. If it did not get that far, what runs is judged as it is.
func (p *pass) wantedWorkloads() map[string]kube.Applied {
	if p.applied != nil {
		return p.applied
	}
	running := map[string]kube.Applied{}
	for name, object := range p.owned.workloads {
		running[name] = kube.Applied{UID: object.GetUID()}
	}
	return running
}

var noPods = unavailable("NoPods", "no collector runs")

// available says whether the workloads' pods run, and if not, what they or their owner say is wrong.
// It returns idle if they want none.
func (p *pass) available(ctx context.Context, workloads map[string]kube.Applied, idle metav1.Condition) metav1.Condition {
	if len(workloads) == 0 {
		return noPods
	}
	var waiting []metav1.Condition
	var pods int32
	for _, name := range slices.Sorted(maps.Keys(workloads)) {
		object := p.owned.workloads[name]
		if object == nil || object.GetDeletionTimestamp() != nil {
			waiting = append(waiting, unavailable(reasonProgressing, "%s %s is not there yet", workloadKinds[p.side].noun, name))
			continue
		}
		f := fleetOf(object)
		pods += f.ready
		if !f.rolledOut(workloads[name]) {
			p.pollWhileUnavailable()
			fault := p.faultOf(ctx, f)
			if f.mostlyRolledOut(workloads[name]) {
				p.noteStragglers(ctx, f, fault)
				continue
			}
			if fault.Reason != reasonProgressing {
				return fault
			}
			waiting = append(waiting, fault)
		}
	}
	if len(waiting) == 0 && pods == 0 {
		return idle
	}
	return kube.Summary(podsReady, waiting...)
}

var podsReady = kube.True(v1alpha1.ConditionAvailable, "PodsReady", "the pods are up to date and ready")

// pollWhileUnavailable stands in for a watch on all of the cluster's Events, which some failures
// show in alone. It slows down as the failure lasts.
func (p *pass) pollWhileUnavailable() {
	if p.polling = true; p.unavailableSince.IsZero() {
		p.unavailableSince = time.Now()
	}
	p.lookAgainIn(min(max(time.Since(p.unavailableSince)/4, time.Second), maxRetryDelay))
}

// maxPodsAsked bounds the requests for Events, as a DaemonSet may have thousands of pending pods.
const maxPodsAsked = 3

func (p *pass) faultOf(ctx context.Context, f fleet) metav1.Condition {
	pods, asked := p.podsOf(ctx, f), 0
	for i := range pods {
		pod := &pods[i]
		if reason, message := podFault(pod); reason != "" {
			return unavailable(reason, "pod %s: %s", pod.Name, message)
		}
		if pod.Status.Phase == corev1.PodPending && asked < maxPodsAsked {
			asked++
			if event := p.lastWarning(ctx, pod); event != nil {
				return unavailable(conditionReason(event.Reason), "pod %s: %s", pod.Name, event.Message)
			}
		}
	}
	if f.refusal != "" {
		return unavailable("FailedCreate", "%s %s: %s", f.kind, f.GetName(), f.refusal)
	}
	// A DaemonSet that cannot create its first pod may not say how many it wants.
	if len(pods) < max(int(f.wanted), 1) {
		if event := p.lastWarning(ctx, f.Object); event != nil {
			return unavailable(conditionReason(event.Reason), "%s %s: %s", f.kind, f.GetName(), steadyPodName(f, event.Message))
		}
	}
	if slices.ContainsFunc(f.template.Spec.Containers, func(c corev1.Container) bool { return c.Name == workload.ExporterContainer }) && p.side == hierarchy.Integrations {
		return unavailable(reasonProgressing, "%s %s: not all of its pods are up to date and ready, which none is until its exporter listens on 127.0.0.1", f.kind, f.GetName())
	}
	// Every instance repeats this, so it has no counts: each change would rewrite them all.
	return unavailable(reasonProgressing, "%s %s: not all of its pods are up to date and ready", f.kind, f.GetName())
}

// noteStragglers names, in the agent's status alone, the few pods that are not held against it.
func (p *pass) noteStragglers(ctx context.Context, f fleet, fault metav1.Condition) {
	note := fmt.Sprintf("%s %s: of %d pods, %d are up to date and %d ready", f.kind, f.GetName(), f.wanted, f.updated, f.ready)
	var unready []string
	pods := p.podsOf(ctx, f)
	for i := range pods {
		if !slices.ContainsFunc(pods[i].Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		}) {
			unready = append(unready, pods[i].Name+" on "+cmp.Or(pods[i].Spec.NodeName, "no node"))
		}
	}
	if len(unready) > 0 {
		note += "; not ready are: " + strings.Join(kube.FirstLines(unready, maxNodesNamed), ", ")
	}
	if fault.Reason != reasonProgressing {
		note += "; " + fault.Message
	}
	p.notes = append(slices.Clip(p.notes), note)
}

var generatedPodName = regexp.MustCompile(`(pods "[^"]+-)[a-z0-9]{5}"`)

// steadyPodName keeps status still while a DaemonSet tries one random name after another.
func steadyPodName(f fleet, message string) string {
	if f.kind != daemonSetKind {
		return message
	}
	return generatedPodName.ReplaceAllString(strings.TrimPrefix(message, "(combined from similar events): "), `$1*"`)
}

// maxAskedAlone is how many objects' Events a pass asks for one by one. The API server reads all of
// the namespace's each time, and hundreds of Integrations may be starting.
const maxAskedAlone = maxPodsAsked + 1

// warnings holds the newest warning of each object that a pass has asked about.
type warnings struct {
	last map[types.UID]*corev1.Event
	// whole is set once it holds those of the whole namespace.
	whole bool
}

func (p *pass) lastWarning(ctx context.Context, on client.Object) *corev1.Event {
	w := &p.warnings
	if event, asked := w.last[on.GetUID()]; asked || w.whole {
		return event
	}
	fields := client.MatchingFields{"type": corev1.EventTypeWarning}
	if w.whole = len(w.last) >= maxAskedAlone; !w.whole {
		fields["involvedObject.uid"] = string(on.GetUID())
	}
	var events corev1.EventList
	if err := p.live.List(ctx, &events, client.InNamespace(on.GetNamespace()), fields); err != nil {
		log.FromContext(ctx).Error(err, "Cannot read Events", "object", on.GetName())
	}
	slices.SortFunc(events.Items, func(a, b corev1.Event) int {
		return cmp.Or(a.LastTimestamp.Compare(b.LastTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	w.last[on.GetUID()] = nil
	for i := range events.Items {
		w.last[events.Items[i].InvolvedObject.UID] = &events.Items[i]
	}
	return w.last[on.GetUID()]
}
