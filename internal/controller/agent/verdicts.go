package agent

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/translate"
)

// The status of a PodLogs says only what became of it in the plan. Were it to follow the pods as an
// instance's does, every rollout would rewrite them all.

// maxReportsPerPass keeps a flood of statuses from holding up the next change to a plan.
const maxReportsPerPass = 25

// oweReport notes that a monitor's status, if it is of a kind that has one, must be looked at.
func (p *pass) oweReport(key hierarchy.Key) {
	if kind, _ := hierarchy.KindNamed(key.Kind); kind.HasStatus() {
		p.unreported.Insert(key)
	}
}

func (p *pass) oweReports(monitors map[string][]*hierarchy.Monitor) {
	for _, kind := range p.side.MonitorKinds() {
		if kind.HasStatus() {
			for _, monitor := range monitors[kind.Name] {
				p.unreported.Insert(hierarchy.Selected{Kind: kind.Name, Monitor: monitor}.Key())
			}
		}
	}
}

// reportToMonitors waits for the plan to be published, so that no status runs ahead of it.
func (p *pass) reportToMonitors(ctx context.Context) error {
	if !p.amendable {
		return nil
	}
	var errs []error
	for key := range p.unreported {
		if len(errs) == maxReportsPerPass {
			// If every write failed, the error brings the next pass, after a delay that grows.
			if slices.Contains(errs, nil) {
				p.lookAgainIn(10 * time.Millisecond)
			}
			break
		}
		kind, _ := hierarchy.KindNamed(key.Kind)
		monitor := kind.NewObject()
		err := p.client.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Name}, monitor)
		if err == nil {
			if updated := p.withVerdicts(monitor, p.compiler.Verdicts(key)); !equality.Semantic.DeepEqual(monitor.Reports(), updated.Reports()) {
				err = p.patchStatus(ctx, monitor, updated)
				errs = append(errs, err)
			}
		}
		if client.IgnoreNotFound(err) == nil {
			p.unreported.Delete(key)
		}
	}
	return errors.Join(errs...)
}

func (p *pass) withVerdicts(monitor hierarchy.MonitorObject, verdicts []translate.Verdict) v1alpha1.Selectable {
	self := client.ObjectKeyFromObject(p.agent)
	switch {
	case len(verdicts) == 0:
		return withReport(monitor, self, nil)
	case verdicts[0].UID != monitor.GetUID() || verdicts[0].Generation != monitor.GetGeneration():
		return monitor // The newer version brings another pass.
	default:
		return withReport(monitor, self, func(report *v1alpha1.AgentReport) { fillVerdicts(report, verdicts) })
	}
}

func fillVerdicts(report *v1alpha1.AgentReport, verdicts []translate.Verdict) {
	*report = v1alpha1.AgentReport{Namespace: report.Namespace, Name: report.Name, Status: v1alpha1.Status{
		ObservedGeneration: verdicts[0].Generation, Conditions: report.Conditions,
	}}
	var rejections, obstacles []metav1.Condition
	for _, verdict := range verdicts {
		instance := client.ObjectKeyFromObject(verdict.Instance).String()
		report.Instances, report.Notes = append(report.Instances, instance), append(report.Notes, verdict.Notes...)
		if verdict.Running && verdict.InstanceRunning {
			report.Monitors++
		}
		if verdict.Err != nil {
			report.RejectedCount++
			rejections = append(rejections, kube.False(v1alpha1.ConditionAccepted, reasonRejected,
				"under LogsInstance "+instance+" ("+consequence(v1alpha1.Rejection{LastGoodRunning: verdict.Running})+"): "+verdict.Err.Error()))
		} else if !verdict.InstanceRunning {
			obstacles = append(obstacles, kube.False(v1alpha1.ConditionReady, "InstanceRejected", "LogsInstance "+instance+" does not run: its status says why"))
		}
	}
	slices.Sort(report.Notes)
	report.Notes = kube.FirstLines(slices.Compact(report.Notes), maxListed)
	kube.SetConditions(&report.Conditions, report.ObservedGeneration,
		kube.Summary(kube.True(v1alpha1.ConditionAccepted, "Accepted", "it is valid"), rejections...),
		kube.Summary(kube.True(v1alpha1.ConditionReady, "Published", "the collectors have been given it; its LogsInstance says whether they run"),
			slices.Concat(rejections, obstacles)...))
}
