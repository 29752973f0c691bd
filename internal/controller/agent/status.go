package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/translate"
)

// maxListed bounds the rejections and the notes in a status.
const maxListed = 50

// report is the one path to status, whatever came of the pass.
func (p *pass) report(ctx context.Context, failure error) error {
	updated := p.agent.DeepCopy()
	status := &updated.Status
	status.ObservedGeneration = p.agent.Generation
	p.describeShards(status)

	if p.published != nil {
		if status.PlanRevision = ""; p.published.Whole() {
			status.PlanRevision = p.published.Revision()
		}
	}

	reconciled, available := p.reconciled(failure), p.available(ctx)
	kube.SetConditions(&status.Conditions, p.agent.Generation, reconciled, available)
	readiness := []metav1.Condition{reconciled, available}
	var err error
	if p.result != nil {
		var permitted metav1.Condition
		if permitted, err = p.describeResult(ctx, status); err != nil {
			return err
		}
		readiness = []metav1.Condition{reconciled, p.hasInstances(), available, permitted}
		err = errors.Join(p.reportToInstances(ctx, reconciled, available), p.reportStrays(ctx, status))
	} else {
		err = p.reportStandstill(ctx, reconciled)
	}
	kube.SetConditions(&status.Conditions, p.agent.Generation,
		kube.Summary(kube.True(v1alpha1.ConditionReady, "Collecting", "the collectors are running"), readiness...))

	p.warn(ctx, reconciled, status.Selection)
	p.measure(status)
	err = errors.Join(err, p.patchStatus(ctx, p.agent, updated))
	if updated.ResourceVersion != p.agent.ResourceVersion {
		p.reported = updated
	}
	return err
}

func (p *pass) reconciled(failure error) metav1.Condition {
	_, invalid := errors.AsType[invalidSpec](failure)
	switch {
	case p.agent.Spec.Paused:
		return metav1.Condition{
			Type: v1alpha1.ConditionReconciled, Status: metav1.ConditionUnknown, Reason: "Paused",
			Message: "spec.paused is set: changes wait until it is unset",
		}
	case invalid:
		return kube.False(v1alpha1.ConditionReconciled, "InvalidSpec", failure.Error())
	case p.yielded:
		return kube.False(v1alpha1.ConditionReconciled, "AnotherOperator", failure.Error())
	case failure != nil:
		return kube.False(v1alpha1.ConditionReconciled, "ApplyFailed", p.failure.hold(p.agent.Generation, kube.Steady(failure)))
	default:
		return kube.True(v1alpha1.ConditionReconciled, "Reconciled", "the generated objects match the spec")
	}
}

// heldMessage keeps a text that differs with each try, as a webhook's may, from driving a loop:
// every write to status brings another pass.
type heldMessage struct {
	generation int64
	text       string
	since      time.Time
}

func (h *heldMessage) hold(generation int64, text string) string {
	if generation != h.generation || time.Since(h.since) > maxRetryDelay {
		*h = heldMessage{generation: generation, text: text, since: time.Now()}
	}
	return h.text
}

func (p *pass) hasInstances() metav1.Condition {
	switch instances := p.result.Instances; {
	case p.agent.Spec.Metrics.InstanceSelector == nil:
		return kube.False(v1alpha1.ConditionReady, "NoInstances", "spec.metrics.instanceSelector is unset, which selects nothing: {} selects every MetricsInstance")
	case len(instances) == 0:
		return kube.False(v1alpha1.ConditionReady, "NoInstances", "no MetricsInstance matches spec.metrics.instanceSelector and instanceNamespaceSelector")
	case !slices.ContainsFunc(instances, func(i translate.InstanceResult) bool { return i.Running }):
		return kube.False(v1alpha1.ConditionReady, reasonRejected, describe(instances[0].Rejected[0].Rejection))
	default:
		return kube.True(v1alpha1.ConditionReady, "Selected", "")
	}
}

// describeResult fills in what the agent selects. It returns the part of Permitted that readiness
// depends on.
func (p *pass) describeResult(ctx context.Context, status *v1alpha1.GrafanaAgentStatus) (metav1.Condition, error) {
	status.Instances = 0
	needs := map[translate.Need]bool{}
	for _, instance := range p.result.Instances {
		if instance.Running {
			status.Instances++
			maps.Copy(needs, instance.Needs)
		}
	}
	status.Selection = selectionOf(p.result.Instances...)
	status.Notes = kube.FirstLines(p.notes, maxListed)
	permitted, essential, err := p.permissions(ctx, needs)
	if err == nil {
		kube.SetConditions(&status.Conditions, p.agent.Generation, permitted, accepted(status.Selection))
	}
	return essential, err
}

// permissions judges all needs, and then those of trusted objects alone: no tenant can make an
// agent unready by naming a namespace that is closed to it.
func (p *pass) permissions(ctx context.Context, needs map[translate.Need]bool) (all, trusted metav1.Condition, err error) {
	if all, err = p.permitted(ctx, needs); err != nil || all.Status == metav1.ConditionTrue {
		return all, all, err
	}
	needs = maps.Clone(needs)
	maps.DeleteFunc(needs, func(need translate.Need, _ bool) bool { return !need.Trusted })
	trusted, err = p.permitted(ctx, needs)
	return all, trusted, err
}

func selectionOf(instances ...translate.InstanceResult) v1alpha1.Selection {
	var selection v1alpha1.Selection
	seen := map[v1alpha1.Rejection]bool{} // Several instances may select one bad monitor.
	for _, instance := range instances {
		if instance.Running {
			selection.Monitors += int32(instance.Monitors)
		}
		for _, rejected := range instance.Rejected {
			rejection := rejected.Rejection
			rejection.Message = kube.Shorten(rejection.Message)
			if !seen[rejection] && len(selection.Rejected) < maxListed {
				selection.Rejected = append(selection.Rejected, rejection)
			}
			seen[rejection] = true
		}
	}
	selection.RejectedCount = int32(len(seen))
	return selection
}

const reasonRejected = "Rejected"

func accepted(selection v1alpha1.Selection) metav1.Condition {
	if selection.RejectedCount == 0 {
		return kube.True(v1alpha1.ConditionAccepted, "Accepted", "no selected object was rejected")
	}
	message := describe(selection.Rejected[0])
	if selection.RejectedCount > 1 {
		message = fmt.Sprintf("%d objects were rejected; the first is %s", selection.RejectedCount, message)
	}
	return kube.False(v1alpha1.ConditionAccepted, reasonRejected, message)
}

func describe(r v1alpha1.Rejection) string {
	return fmt.Sprintf("%s %s/%s (%s): %s", r.Kind, r.Namespace, r.Name, consequence(r), r.Message)
}

func consequence(r v1alpha1.Rejection) string {
	switch {
	case r.LastGoodRunning && r.Part != "":
		return "the last good version of " + r.Part + " still runs"
	case r.LastGoodRunning:
		return "its last good version still runs"
	case r.Part != "":
		return "running without " + r.Part
	default:
		return "left out"
	}
}

// patchStatus takes a conflict for success, as the newer version's arrival brings another pass.
func (r *reconciler) patchStatus(ctx context.Context, before, after client.Object) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	err := r.client.Status().Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	if err == nil || apierrors.IsConflict(err) || apierrors.IsNotFound(err) && r.gone(ctx, before) {
		return nil
	}
	return fmt.Errorf("write the status of %s, whose CRD must be Gleaner's: %w", client.ObjectKeyFromObject(before), err)
}

// gone tells a deleted object from one whose CRD has no status, which reads the same to a patch.
func (r *reconciler) gone(ctx context.Context, object client.Object) bool {
	return apierrors.IsNotFound(r.live.Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopyObject().(client.Object)))
}
