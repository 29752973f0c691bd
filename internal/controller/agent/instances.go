package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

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
	return builder.ControllerManagedBy(mgr).For(&v1alpha1.MetricsInstance{}).Complete(reconcile.AsReconciler(r.client,
		unselected{r}))
}

type unselected struct{ *reconciler }

func (u unselected) Reconcile(ctx context.Context, instance *v1alpha1.MetricsInstance) (reconcile.Result, error) {
	if len(instance.Status.Agents) > 0 {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, u.setReport(ctx, instance, types.NamespacedName{}, nil)
}

func (p *pass) reportToInstances(ctx context.Context, agentState ...metav1.Condition) error {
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
		reported[result.Instance.UID] = true
		errs = append(errs, p.setReport(ctx, result.Instance, self, func(report *v1alpha1.AgentReport) {
			p.fillReport(report, result, permitted, append(slices.Clone(agentState), essential))
		}))
	}
	return errors.Join(append(errs, p.amendReports(ctx, self, reported, nil))...)
}

// reportStandstill tells an agent's instances why their changes have stopped taking effect.
func (p *pass) reportStandstill(ctx context.Context, cause metav1.Condition) error {
	cause.Type = v1alpha1.ConditionReady
	return p.amendReports(ctx, client.ObjectKeyFromObject(p.agent), nil, func(report *v1alpha1.AgentReport) {
		kube.SetConditions(&report.Conditions, report.ObservedGeneration, cause)
	})
}

// notesOn spells out no more notes than status shows, as every monitor may have one.
func (p *pass) notesOn(result translate.InstanceResult) []string {
	var notes []string
	for _, kind := range hierarchy.MonitorKinds {
		if !p.monitors.has(kind) && hierarchy.Selects(result.Instance, kind.Name) {
			notes = append(notes, fmt.Sprintf("it selects %[1]ss, and the cluster has no %[1]s CRD: install it", kind.Name))
		}
	}
	for _, note := range result.Notes {
		if note.UID != result.Instance.UID && len(notes) < maxListed {
			note.Text = note.Subject + ": " + note.Text
		}
		notes = append(notes, note.Text)
	}
	return kube.FirstLines(notes, maxListed)
}

func (p *pass) fillReport(report *v1alpha1.AgentReport, result translate.InstanceResult, permitted metav1.Condition, readiness []metav1.Condition) {
	report.ObservedGeneration = result.Instance.Generation
	report.Selection, report.Notes = selectionOf(result), p.notesOn(result)
	if len(report.Rejected) > 0 && report.Rejected[0].Kind == v1alpha1.MetricsInstanceKind && report.Rejected[0].Part == "" {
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
	return r.amendReports(ctx, agent, nil, nil)
}

// amendReports applies setReport to each instance that has a report from the agent.
func (r *reconciler) amendReports(ctx context.Context, agent types.NamespacedName, except map[types.UID]bool, fill func(*v1alpha1.AgentReport)) error {
	var instances v1alpha1.MetricsInstanceList
	errs := []error{r.client.List(ctx, &instances, client.UnsafeDisableDeepCopy)}
	for i := range instances.Items {
		if instance := &instances.Items[i]; !except[instance.UID] && reportIndex(instance, agent) >= 0 {
			errs = append(errs, r.setReport(ctx, instance, agent, fill))
		}
	}
	return errors.Join(errs...)
}

func reportIndex(instance *v1alpha1.MetricsInstance, agent types.NamespacedName) int {
	return slices.IndexFunc(instance.Status.Agents, func(report v1alpha1.AgentReport) bool { return reporter(report) == agent })
}

// setReport updates an agent's report on an instance, or removes it if fill is nil.
func (r *reconciler) setReport(ctx context.Context, instance *v1alpha1.MetricsInstance, agent types.NamespacedName, fill func(*v1alpha1.AgentReport)) error {
	updated := instance.DeepCopy()
	status := &updated.Status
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
	return r.patchStatus(ctx, instance, updated)
}

func summarise(instance *v1alpha1.MetricsInstance) {
	status := &instance.Status
	status.ObservedGeneration, status.Notes = instance.Generation, nil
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

	for _, conditionType := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionAccepted, v1alpha1.ConditionPermitted} {
		summary := kube.False(conditionType, "NotSelected",
			"no GrafanaAgent runs this instance: one must match it with spec.metrics.instanceSelector and instanceNamespaceSelector, be valid and not paused, and may list pods here")
		if parts := byType[conditionType]; len(parts) > 0 {
			summary = kube.Summary(parts[0], parts...)
		}
		summary.LastTransitionTime = metav1.Time{}
		kube.SetConditions(&status.Conditions, status.ObservedGeneration, summary)
	}
}
