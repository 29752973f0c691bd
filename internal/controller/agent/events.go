package agent

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/translate"
)

// maxEventsPerPass keeps a flood of bad objects from holding up the next change to the plan.
const maxEventsPerPass = 50

// warn puts an Event on the agent and on each rejected object, when the fault is new.
func (r *round) warn(ctx context.Context, conditions []metav1.Condition, selection v1alpha1.Selection) {
	for _, condition := range conditions {
		old := meta.FindStatusCondition(r.agent.Status.Conditions, condition.Type)
		if condition.Status == metav1.ConditionFalse && (old == nil || old.Message != kube.Shorten(condition.Message)) {
			r.record(ctx, corev1.ObjectReference{
				APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.GrafanaAgentKind,
				Namespace: r.agent.Namespace, Name: r.agent.Name, UID: r.agent.UID,
			}, r.agent.Generation, condition.Reason, condition.Message)
		}
	}
	if !slices.ContainsFunc(r.passes, func(one *pass) bool { return one.result != nil }) {
		return
	}

	// Status lists only the first. If those and the count are as they were, so is the rest taken to be.
	restartedAsItWas := r.warned == nil && selection.RejectedCount == r.agent.Status.RejectedCount && slices.Equal(selection.Rejected, r.agent.Status.Rejected)
	warned, budget := map[translate.Rejection]bool{}, maxEventsPerPass
	for _, instance := range r.instances() {
		for _, rejection := range instance.Rejected {
			switch {
			case restartedAsItWas || warned[rejection] || r.hasWarned(rejection):
			case budget == 0:
				r.passes[0].lookAgainIn(time.Second)
				continue
			default:
				budget--
				r.warnRejected(ctx, rejection)
			}
			warned[rejection] = true
		}
	}
	r.warned = warned
}

// withTakeover returns the conditions that deserve an Event. A side that is blocked gets none of
// its own, as TakenOver speaks for all.
func withTakeover(reconciled, takenOver metav1.Condition) []metav1.Condition {
	switch {
	case takenOver.Reason != reasonTakeoverBlocked:
		return []metav1.Condition{reconciled}
	case reconciled.Reason == reasonTakeoverBlocked:
		return []metav1.Condition{takenOver}
	default:
		return []metav1.Condition{reconciled, takenOver}
	}
}

// hasWarned goes by the agent's status on the first pass after a restart.
func (r *round) hasWarned(rejection translate.Rejection) bool {
	if r.warned != nil {
		return r.warned[rejection]
	}
	rejection.Message = kube.Shorten(rejection.Message)
	return slices.Contains(r.agent.Status.Rejected, rejection.Rejection)
}

func (r *round) warnRejected(ctx context.Context, rejection translate.Rejection) {
	on := corev1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: rejection.Kind, Namespace: rejection.Namespace, Name: rejection.Name, UID: rejection.UID}
	if kind, isMonitor := hierarchy.KindNamed(rejection.Kind); isMonitor {
		on.APIVersion = kind.GVK().GroupVersion().String()
	}
	r.record(ctx, on, rejection.Generation, reasonRejected,
		fmt.Sprintf("GrafanaAgent %s/%s rejects this (%s): %s", r.agent.Namespace, r.agent.Name, consequence(rejection.Rejection), rejection.Message))
}

// record does not retry: the same text is in status.
func (r *reconciler) record(ctx context.Context, on corev1.ObjectReference, generation int64, reason, message string) {
	logger := log.FromContext(ctx).WithValues("kind", on.Kind, "object", on.Namespace+"/"+on.Name)
	logger.Info(reason, "cause", kube.Shorten(message))
	if err := kube.Warn(ctx, r.client, on, generation, reason, message); err != nil {
		logger.Error(err, "Cannot record an Event")
	}
}
