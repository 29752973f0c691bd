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
func (p *pass) warn(ctx context.Context, reconciled metav1.Condition, selection v1alpha1.Selection) {
	old := meta.FindStatusCondition(p.agent.Status.Conditions, reconciled.Type)
	if reconciled.Status == metav1.ConditionFalse && (old == nil || old.Message != kube.Shorten(reconciled.Message)) {
		p.record(ctx, corev1.ObjectReference{
			APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.GrafanaAgentKind,
			Namespace: p.agent.Namespace, Name: p.agent.Name, UID: p.agent.UID,
		}, p.agent.Generation, reconciled.Reason, reconciled.Message)
	}
	if p.result == nil {
		return
	}

	// Status lists only the first. If those and the count are as they were, so is the rest taken to be.
	restartedAsItWas := p.warned == nil && selection.RejectedCount == p.agent.Status.RejectedCount && slices.Equal(selection.Rejected, p.agent.Status.Rejected)
	warned, budget := map[translate.Rejection]bool{}, maxEventsPerPass
	for _, instance := range p.result.Instances {
		for _, rejection := range instance.Rejected {
			switch {
			case restartedAsItWas || warned[rejection] || p.hasWarned(rejection):
			case budget == 0:
				p.lookAgainIn(time.Second)
				continue
			default:
				budget--
				p.warnRejected(ctx, rejection)
			}
			warned[rejection] = true
		}
	}
	p.warned = warned
}

// hasWarned goes by the agent's status on the first pass after a restart.
func (p *pass) hasWarned(rejection translate.Rejection) bool {
	if p.warned != nil {
		return p.warned[rejection]
	}
	rejection.Message = kube.Shorten(rejection.Message)
	return slices.Contains(p.agent.Status.Rejected, rejection.Rejection)
}

func (p *pass) warnRejected(ctx context.Context, r translate.Rejection) {
	on := corev1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, UID: r.UID}
	if kind, isMonitor := hierarchy.KindNamed(r.Kind); isMonitor {
		on.APIVersion = kind.GVK().GroupVersion().String()
	}
	p.record(ctx, on, r.Generation, reasonRejected,
		fmt.Sprintf("GrafanaAgent %s/%s rejects this (%s): %s", p.agent.Namespace, p.agent.Name, consequence(r.Rejection), r.Message))
}

// record does not retry: the same text is in status.
func (p *pass) record(ctx context.Context, on corev1.ObjectReference, generation int64, reason, message string) {
	logger := log.FromContext(ctx).WithValues("kind", on.Kind, "object", on.Namespace+"/"+on.Name)
	logger.Info(reason, "cause", kube.Shorten(message))
	if err := kube.Warn(ctx, p.client, on, generation, reason, message); err != nil {
		logger.Error(err, "Cannot record an Event")
	}
}
