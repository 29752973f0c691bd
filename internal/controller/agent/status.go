package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/translate"
)

// maxListed bounds the rejections and the notes in a status.
const maxListed = 50

// report is the one path to status, whatever came of the passes.
func (r *round) report(ctx context.Context) error {
	updated := r.agent.DeepCopy()
	status := &updated.Status
	status.ObservedGeneration = r.agent.Generation

	var errs []error
	var reconciled, working, available, permitted, essential []metav1.Condition
	for _, p := range r.passes {
		own, running := p.reconciled(), p.runner.describe(ctx, status)
		if reconciled = append(reconciled, own); p.runner.inUse() {
			available = append(available, running)
		}
		working = append(working, p.runsTrusted())
		if p.result == nil {
			errs = append(errs, p.reportStandstill(ctx, own))
		} else {
			all, trusted, err := p.permissions(ctx, translate.NeedsOf(p.result.Instances))
			if err != nil {
				return err
			}
			permitted, essential = append(permitted, all), append(essential, trusted)
			errs = append(errs, p.reportToInstances(ctx, own, running), p.reportToMonitors(ctx))
		}
		if !p.polling {
			p.unavailableSince = time.Time{}
		}
	}

	readiness := []metav1.Condition{allOf(reconciled, metav1.Condition{}), allOf(available, noPods)}
	kube.SetConditions(&status.Conditions, r.agent.Generation, readiness...)
	told := readiness[:1:1]
	if r.hadOld {
		takenOver := r.takenOver(readiness[0], readiness[1])
		kube.SetConditions(&status.Conditions, r.agent.Generation, takenOver)
		told = withTakeover(readiness[0], takenOver)
	}
	if len(permitted) > 0 {
		r.describeSelection(status)
		kube.SetConditions(&status.Conditions, r.agent.Generation, allOf(permitted, metav1.Condition{}), accepted(status.Selection))
		readiness = slices.Concat(readiness[:1], working, []metav1.Condition{r.hasInstances()}, readiness[1:], essential)
		errs = append(errs, r.reportStrays(ctx, status))
	}
	kube.SetConditions(&status.Conditions, r.agent.Generation,
		kube.Summary(kube.True(v1alpha1.ConditionReady, "Collecting", "the collectors are running"), readiness...))

	r.warn(ctx, told, status.Selection)
	r.measure(status)
	errs = append(errs, r.patchStatus(ctx, r.agent, updated))
	if updated.ResourceVersion != r.agent.ResourceVersion {
		r.reported = updated
	}
	return errors.Join(errs...)
}

// allOf returns the first of the conditions that does not hold, or else the first.
func allOf(conditions []metav1.Condition, ifNone metav1.Condition) metav1.Condition {
	if len(conditions) == 0 {
		return ifNone
	}
	return kube.Summary(conditions[0], conditions...)
}

func (p *pass) reconciled() metav1.Condition {
	return p.reconciledDespite(p.err, &p.failure, p.agent.Generation)
}

// reconciledDespite takes a generation that grows with each edit that could change the failure.
func (p *pass) reconciledDespite(failure error, held *heldMessage, generation int64) metav1.Condition {
	switch {
	case p.agent.Spec.Paused:
		return metav1.Condition{
			Type: v1alpha1.ConditionReconciled, Status: metav1.ConditionUnknown, Reason: "Paused",
			Message: "spec.paused is set: changes wait until it is unset",
		}
	case p.rivalry != nil: // No side is followed from now on, whichever met the rival.
		return kube.False(v1alpha1.ConditionReconciled, "AnotherOperator", p.rivalry.Error())
	case p.held.Reason != "":
		return p.held
	case errors.Is(failure, kube.ErrContested):
		return kube.False(v1alpha1.ConditionReconciled, reasonOldOperatorRuns, failure.Error())
	case isInvalidSpec(failure):
		return kube.False(v1alpha1.ConditionReconciled, "InvalidSpec", failure.Error())
	case failure != nil:
		return kube.False(v1alpha1.ConditionReconciled, "ApplyFailed", held.hold(generation, kube.Steady(failure)))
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

// runsTrusted judges a side on its own, so that another that works cannot hide it. It goes by
// trusted instances alone, and holds if there are none.
func (p *pass) runsTrusted() metav1.Condition {
	trusted := slices.DeleteFunc(slices.Clone(p.knownInstances()), func(i translate.InstanceResult) bool {
		return !p.trusts(i.Instance.GetNamespace())
	})
	if !slices.ContainsFunc(trusted, isRunning) {
		if rejected := selectionOf(trusted...).Rejected; len(rejected) > 0 {
			return kube.False(v1alpha1.ConditionReady, reasonRejected, describe(rejected[0]))
		}
	}
	return kube.Summary(kube.True(v1alpha1.ConditionReady, "Selected", ""), p.stalled...)
}

func (p *pass) trusts(namespace string) bool { return p.options.Translate.Trusts(p.agent, namespace) }

func isRunning(instance translate.InstanceResult) bool { return instance.Running }

// hasInstances holds if any side runs one. If not, it goes by the first side that has a selector.
func (r *round) hasInstances() metav1.Condition {
	instances := r.instances()
	if slices.ContainsFunc(instances, isRunning) {
		return kube.True(v1alpha1.ConditionReady, "Selected", "")
	}
	if rejected := selectionOf(instances...).Rejected; len(rejected) > 0 {
		return kube.False(v1alpha1.ConditionReady, reasonRejected, describe(rejected[0]))
	}
	message := "spec.metrics.instanceSelector is unset, which selects nothing, and so is spec.logs.instanceSelector: {} selects every instance"
	if i := slices.IndexFunc(hierarchy.Sides, func(side hierarchy.Side) bool { return side.IsAskedFor(r.agent) }); i >= 0 {
		objects, namespaces := hierarchy.Sides[i].SelectorFields()
		message = fmt.Sprintf("no %s matches %s and %s", hierarchy.Sides[i].InstanceKind(), objects, namespaces[strings.LastIndex(namespaces, ".")+1:])
	}
	return kube.False(v1alpha1.ConditionReady, "NoInstances", message)
}

func (p *pass) knownInstances() []translate.InstanceResult {
	if p.known == nil {
		return nil
	}
	return p.known.Instances
}

// instances returns those of every side, as last translated.
func (r *round) instances() (all []translate.InstanceResult) {
	for _, p := range r.passes {
		all = append(all, p.knownInstances()...)
	}
	return all
}

func countRunning(result *translate.Result) (instances, monitors int32) {
	for _, instance := range result.Instances {
		if instance.Running {
			instances, monitors = instances+1, monitors+int32(instance.Monitors)
		}
	}
	return instances, monitors
}

// describeSelection fills in the rejections and notes of all sides.
func (r *round) describeSelection(status *v1alpha1.GrafanaAgentStatus) {
	selection := selectionOf(r.instances()...)
	status.Rejected, status.RejectedCount = selection.Rejected, selection.RejectedCount
	notes := r.lossNotes()
	for _, p := range r.passes {
		for _, note := range p.notes {
			if !slices.Contains(notes, note) { // The sides share most settings of their pods.
				notes = append(notes, note)
			}
		}
	}
	status.Notes = kube.FirstLines(notes, maxListed)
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
