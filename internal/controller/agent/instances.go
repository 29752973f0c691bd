package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/translate"
)

// An instance's status holds one report from each agent that selects it. Its own conditions follow
// from those alone, so that agents, even under different operators, never undo each other.

func reporter(report v1alpha1.AgentReport) types.NamespacedName {
	return types.NamespacedName{Namespace: report.Namespace, Name: report.Name}
}

// watchUnselected gives a status to the instances that no agent reports on.
func (r *reconciler) watchUnselected(mgr manager.Manager) error {
	var errs []error
	for _, side := range hierarchy.Sides {
		errs = append(errs, builder.ControllerManagedBy(mgr).For(side.NewInstance()).Complete(reconcile.Func(
			func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
				instance := side.NewInstance()
				if err := r.client.Get(ctx, request.NamespacedName, instance); err != nil || len(instance.Reports().Agents) > 0 {
					return reconcile.Result{}, client.IgnoreNotFound(err)
				}
				return reconcile.Result{}, r.setReport(ctx, instance, types.NamespacedName{}, nil)
			})))
	}
	return errors.Join(errs...)
}

// separateRunner is a runner whose instances each have a workload of their own.
type separateRunner interface {
	// stateOf returns what an instance's readiness depends on, and notes on its workload.
	stateOf(translate.InstanceResult) ([]metav1.Condition, []string)
}

func (p *pass) reportToInstances(ctx context.Context, reconciled, available metav1.Condition) error {
	self := client.ObjectKeyFromObject(p.agent)
	reported := map[types.UID]bool{}
	var errs []error
	for _, result := range p.result.Instances {
		// An agent without access to a namespace has no say in the status of what is in it.
		if result.Unreachable {
			continue
		}
		permitted, essential, err := p.permissions(ctx, result.Needs)
		if err != nil {
			return err
		}
		readiness, notes := []metav1.Condition{reconciled, available, essential}, p.notesOn(result)
		if separate, ok := p.runner.(separateRunner); ok {
			own, more := separate.stateOf(result)
			readiness, notes = slices.Concat(readiness[:1], own, []metav1.Condition{permitted}), append(notes, more...)
		}
		reported[result.Instance.GetUID()] = true
		errs = append(errs, p.setReport(ctx, result.Instance, self, func(report *v1alpha1.AgentReport) {
			report.Notes = kube.FirstLines(notes, maxListed)
			p.fillReport(report, result, permitted, readiness)
		}))
	}
	return errors.Join(append(errs, p.amendReports(ctx, p.side.NewInstanceList(), self, reported, nil))...)
}

// reportStandstill tells an agent's instances why their changes have stopped taking effect.
func (p *pass) reportStandstill(ctx context.Context, cause metav1.Condition) error {
	cause.Type = v1alpha1.ConditionReady
	return p.amendReports(ctx, p.side.NewInstanceList(), client.ObjectKeyFromObject(p.agent), nil, func(report *v1alpha1.AgentReport) {
		kube.SetConditions(&report.Conditions, report.ObservedGeneration, cause)
	})
}

// notesOn spells out no more notes than status shows, as every monitor may have one.
func (p *pass) notesOn(result translate.InstanceResult) []string {
	var notes []string
	for _, kind := range p.side.MonitorKinds() {
		if !p.monitors.has(kind) && hierarchy.Selects(result.Instance, kind.Name) {
			notes = append(notes, fmt.Sprintf("it selects %ss, and the cluster has no %s CRD with the version %s: install it",
				strings.TrimSuffix(kind.Name, "s"), kind.Name, kind.GVK().Version))
		}
	}
	for _, note := range result.Notes {
		if note.UID != result.Instance.GetUID() && len(notes) < maxListed {
			note.Text = note.Subject + ": " + note.Text
		}
		notes = append(notes, note.Text)
	}
	return notes
}

func (p *pass) fillReport(report *v1alpha1.AgentReport, result translate.InstanceResult, permitted metav1.Condition, readiness []metav1.Condition) {
	report.ObservedGeneration = result.Instance.GetGeneration()
	report.Selection = selectionOf(result)
	if len(report.Rejected) > 0 && report.Rejected[0].Kind == p.side.InstanceKind() && report.Rejected[0].Part == "" {
		readiness = slices.Insert(readiness, 0, kube.False(v1alpha1.ConditionReady, reasonRejected, describe(report.Rejected[0])))
	}
	kube.SetConditions(&report.Conditions, report.ObservedGeneration, accepted(report.Selection), permitted,
		kube.Summary(kube.True(v1alpha1.ConditionReady, "Collecting", "the instance is running"), readiness...))
}

// forget cleans up after an agent that has left the cache.
func (r *reconciler) forget(ctx context.Context, agent types.NamespacedName) error {
	r.states.forget(agent)
	forgetMeasures(agent)
	if len(r.options.Namespaces) > 0 && !slices.Contains(r.options.Namespaces, agent.Namespace) {
		return nil
	}
	// One that still exists no longer matches -agent-selector, and is another operator's to report on.
	if err := r.live.Get(ctx, agent, &v1alpha1.GrafanaAgent{}); client.IgnoreNotFound(err) != nil || err == nil {
		return err
	}
	var errs []error
	for _, side := range hierarchy.Sides {
		errs = append(errs, r.amendReports(ctx, side.NewInstanceList(), agent, nil, nil))
	}
	for _, kind := range r.monitors.readable(hierarchy.MonitorKinds) {
		if kind.HasStatus() {
			errs = append(errs, r.amendReports(ctx, kind.NewList(), agent, nil, nil))
		}
	}
	return errors.Join(errs...)
}

// amendReports applies setReport to each object of the list's kind that has a report from the agent.
func (r *reconciler) amendReports(ctx context.Context, list client.ObjectList, agent types.NamespacedName, except map[types.UID]bool, fill func(*v1alpha1.AgentReport)) error {
	objects, err := r.listSelectable(ctx, list)
	errs := []error{err}
	for _, object := range objects {
		if !except[object.GetUID()] && reportIndex(object, agent) >= 0 {
			errs = append(errs, r.setReport(ctx, object, agent, fill))
		}
	}
	return errors.Join(errs...)
}

func reportIndex(instance v1alpha1.Selectable, agent types.NamespacedName) int {
	return slices.IndexFunc(instance.Reports().Agents, func(report v1alpha1.AgentReport) bool { return reporter(report) == agent })
}

// setReport updates an agent's report on an instance, or removes it if fill is nil.
func (r *reconciler) setReport(ctx context.Context, instance v1alpha1.Selectable, agent types.NamespacedName, fill func(*v1alpha1.AgentReport)) error {
	return r.patchStatus(ctx, instance, withReport(instance, agent, fill))
}

func withReport(instance v1alpha1.Selectable, agent types.NamespacedName, fill func(*v1alpha1.AgentReport)) v1alpha1.Selectable {
	updated := instance.DeepCopyObject().(v1alpha1.Selectable)
	status := updated.Reports()
	report := v1alpha1.AgentReport{Namespace: agent.Namespace, Name: agent.Name}
	if i := reportIndex(updated, agent); i >= 0 {
		report = status.Agents[i]
		status.Agents = slices.Delete(status.Agents, i, i+1)
	}
	if fill != nil {
		fill(&report)
		status.Agents = append(status.Agents, report)
	}
	slices.SortFunc(status.Agents, func(a, b v1alpha1.AgentReport) int { return cmp.Compare(reporter(a).String(), reporter(b).String()) })
	summarise(updated)
	return updated
}

func summarise(instance v1alpha1.Selectable) {
	status := instance.Reports()
	status.ObservedGeneration, status.Notes = instance.GetGeneration(), nil
	byType := map[string][]metav1.Condition{}
	for _, report := range status.Agents {
		status.ObservedGeneration = min(status.ObservedGeneration, report.ObservedGeneration)
		status.Notes = append(status.Notes, report.Notes...)
		for _, condition := range report.Conditions {
			condition.Message = "GrafanaAgent " + reporter(report).String() + ": " + condition.Message
			byType[condition.Type] = append(byType[condition.Type], condition)
		}
	}
	slices.Sort(status.Notes)
	status.Notes = slices.Compact(status.Notes)

	conditionTypes, notSelected := describeKind(instance)
	for _, conditionType := range conditionTypes {
		summary := kube.False(conditionType, "NotSelected", notSelected)
		if parts := byType[conditionType]; len(parts) > 0 {
			summary = kube.Summary(parts[0], parts...)
		}
		summary.LastTransitionTime = metav1.Time{}
		kube.SetConditions(&status.Conditions, status.ObservedGeneration, summary)
	}
}

// describeKind returns the conditions that an object has, and their message while no agent reports on it.
func describeKind(object v1alpha1.Selectable) (conditionTypes []string, notSelected string) {
	conditionTypes = []string{v1alpha1.ConditionReady, v1alpha1.ConditionAccepted}
	if _, isMonitor := object.(hierarchy.MonitorObject); isMonitor {
		return conditionTypes, "no GrafanaAgent runs this: one must run a LogsInstance that matches it with spec.podLogsSelector and " +
			"spec.podLogsNamespaceSelector, and may list pods here; a NotSelected Event names the instance that comes closest"
	}
	objects, namespaces := hierarchy.SideOf(object).SelectorFields()
	return append(conditionTypes, v1alpha1.ConditionPermitted), fmt.Sprintf(
		"no GrafanaAgent runs this: one must match it with %s and %s, be valid and not paused, and may list pods here", objects, namespaces)
}
