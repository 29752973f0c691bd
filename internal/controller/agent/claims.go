package agent

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/workload"
)

// growthRetry is how soon a claim whose growth was refused is tried again. Its class is not watched.
const growthRetry = 5 * time.Minute

// queueBytes returns the cap of each pod's queues, from the size that its volume really has.
func (p *pass) queueBytes(metrics *workload.Metrics, shards int) map[string]int64 {
	caps := map[string]int64{}
	for i := range p.owned.claims {
		claim := &p.owned.claims[i]
		if pod, template := metrics.Claimant(claim, shards); template != nil && workload.QueueBytes(claim) > 0 {
			caps[pod] = workload.QueueBytes(claim)
		}
	}
	return caps
}

// growClaims brings existing claims to the size of the template, which a StatefulSet uses only for
// new ones. A claim that cannot follow holds nothing else up.
func (p *pass) growClaims(ctx context.Context, metrics *workload.Metrics, shards int) metav1.Condition {
	var claims []metav1.Condition
	for i := range p.owned.claims {
		claim := &p.owned.claims[i]
		if _, template := metrics.Claimant(claim, shards); template != nil && claim.Status.Phase == corev1.ClaimBound {
			if reason, message := p.growClaim(ctx, claim, template); reason != "" {
				claims = append(claims, kube.False(v1alpha1.ConditionVolumesSized, reason, "claim "+claim.Name+" "+message))
			}
		}
	}
	return kube.Summary(kube.True(v1alpha1.ConditionVolumesSized, "Sized", "no claim differs from spec.storage in size or class"), claims...)
}

// growClaim says how the claim still differs from the template, if it does.
func (p *pass) growClaim(ctx context.Context, claim, template *corev1.PersistentVolumeClaim) (reason, message string) {
	const remake = "delete the claim and its pod, which loses the samples queued there"
	wanted, asked, has := template.Spec.Resources.Requests.Storage(), claim.Spec.Resources.Requests.Storage(), claim.Status.Capacity.Storage()
	class := ptr.Deref(claim.Spec.StorageClassName, "")
	switch {
	case class != ptr.Deref(template.Spec.StorageClassName, class):
		return "ClassDiffers", fmt.Sprintf("keeps its class %q: to change that, %s", class, remake)
	case wanted.Cmp(*has) <= 0 && wanted.Cmp(*asked) < 0:
		return "CannotShrink", fmt.Sprintf("keeps its %s, as a volume cannot shrink: ask for %s again, or %s", has, asked, remake)
	case wanted.Cmp(*has) <= 0:
		return "", ""
	case wanted.Cmp(*asked) > 0:
		if refusal := p.askToGrow(ctx, claim, template); refusal != "" {
			return "CannotGrow", fmt.Sprintf("keeps its %s: %s. Set allowVolumeExpansion on its StorageClass, or %s", has, refusal, remake)
		}
	}
	message = fmt.Sprintf("is growing from %s to %s", has, wanted)
	if i := slices.IndexFunc(claim.Status.Conditions, func(c corev1.PersistentVolumeClaimCondition) bool { return c.Message != "" }); i >= 0 {
		message += ": " + claim.Status.Conditions[i].Message
	}
	return "Growing", message
}

// askToGrow returns the API server's refusal, if any. That knows whether the class allows expansion.
func (p *pass) askToGrow(ctx context.Context, claim, template *corev1.PersistentVolumeClaim) string {
	refused := p.refusedGrowth[claim.Name]
	if refused.generation != p.agent.Generation || time.Since(refused.since) >= growthRetry {
		grown := claim.DeepCopy()
		grown.Spec.Resources.Requests[corev1.ResourceStorage] = *template.Spec.Resources.Requests.Storage()
		err := p.client.Patch(ctx, grown, client.MergeFrom(claim))
		if err == nil {
			delete(p.refusedGrowth, claim.Name)
			return ""
		}
		if p.refusedGrowth == nil {
			p.refusedGrowth = map[string]heldMessage{}
		}
		refused = heldMessage{generation: p.agent.Generation, text: kube.Steady(err), since: time.Now()}
		p.refusedGrowth[claim.Name] = refused
	}
	p.lookAgainIn(max(growthRetry-time.Since(refused.since), time.Second))
	return refused.text
}
