package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/takeover"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// A takeover from the Grafana Agent Operator has three steps. Nothing is written while that operator
// runs (probe.go). Each old workload is kept while replacing it would lose something, and is then
// updated in place (here) or succeeded (succession.go). Last, its Secrets go (remains.go).

const (
	reasonChecking        = "Checking"
	reasonOldOperatorRuns = "OldOperatorRuns"
	reasonTakeoverBlocked = "TakeoverBlocked"
	reasonReplacing       = "Replacing"
	// maxIDsNamed leaves room in a message for the first loss.
	maxIDsNamed = 5
)

// takeoverState is what is remembered of a takeover between rounds.
type takeoverState struct {
	probe probe
	// hadOld is set once anything of the old operator's was seen, which status may have yet to say.
	hadOld      bool
	inventories map[takeover.Part]inventory
}

type inventory struct {
	version string
	ran     *takeover.Inventory
}

// isOld reports whether an object is a workload that still has the Grafana Agent's template.
func isOld(object client.Object) bool {
	template := fleetOf(object).template
	return template != nil && takeover.IsOldPod(&template.Spec)
}

// awaitsAdoption holds until the first of a side's workloads has been updated. The other shards
// must then follow whatever comes up, since old and new ones share out the targets differently.
func (p *pass) awaitsAdoption() bool {
	return p.side != hierarchy.Integrations && len(p.owned.old) > 0 && len(p.owned.old) == len(p.owned.workloads)
}

// holdBack sets held if the side may not run yet. It names the losses even while the old operator
// runs, so that they can be mended before that is stopped.
func (p *pass) holdBack(ctx context.Context) error {
	if !p.awaitsAdoption() {
		return nil
	}
	losses, err := p.losses(ctx, takeover.Part{Side: p.side}, nil)
	p.old.losses = append(p.old.losses, losses...)
	switch {
	case err != nil || p.held.Reason != "":
	case len(losses) > 0:
		p.held = blocked(losses)
	case p.side == hierarchy.Metrics:
		err = p.labelRootsClaims(ctx)
	}
	return err
}

// losses returns those that the user has not accepted.
func (p *pass) losses(ctx context.Context, part takeover.Part, connections []translate.Connection) ([]takeover.Loss, error) {
	ran, err := p.inventory(ctx, part)
	if err != nil {
		return nil, err
	}
	var unlisted error
	services := map[string][]corev1.Service{} // The cache has only Gleaner's own.
	c := takeover.Case{
		Part: part, Agent: p.agent, Result: p.result, Connections: connections, Ran: ran, Access: p.access(ctx), Watched: p.options.Namespaces,
		Services: func(namespace string) []corev1.Service {
			if _, listed := services[namespace]; !listed {
				var list corev1.ServiceList
				unlisted = cmp.Or(unlisted, p.live.List(ctx, &list, client.InNamespace(namespace)))
				services[namespace] = list.Items
			}
			return services[namespace]
		},
	}
	if len(p.owned.old) > 0 {
		c.OldPod = &p.owned.old[0].template.Spec
	}
	losses, err := c.Losses()
	err = cmp.Or(err, unlisted)
	if losses = slices.DeleteFunc(losses, func(loss takeover.Loss) bool { return loss.IsAccepted(p.agent) }); len(losses) > 0 {
		p.lookAgainIn(kube.DeniedFor)
	}
	return losses, err
}

func (p *pass) inventory(ctx context.Context, part takeover.Part) (*takeover.Inventory, error) {
	cached := p.old.secret(part.ConfigSecret(p.agent.Name))
	if cached == nil {
		return nil, nil
	}
	if p.inventories[part].version != cached.ResourceVersion {
		var secret corev1.Secret
		if err := p.live.Get(ctx, client.ObjectKeyFromObject(cached), &secret); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read what the Grafana Agent runs: %w", err)
		}
		if p.inventories == nil {
			p.inventories = map[takeover.Part]inventory{}
		}
		p.inventories[part] = inventory{cached.ResourceVersion, takeover.ReadInventory(part.Side, &secret)}
	}
	return p.inventories[part].ran, nil
}

func blocked(losses []takeover.Loss) metav1.Condition {
	return kube.False(v1alpha1.ConditionReconciled, reasonTakeoverBlocked, "the Grafana Agent's pods are kept, since "+describeLosses(losses))
}

// describeLosses keeps the way out within what a condition holds, however long the first cause is.
func describeLosses(losses []takeover.Loss) string {
	const maxCauseBytes = 500
	cause := losses[0].Message
	if len(cause) > maxCauseBytes {
		cause = strings.ToValidUTF8(cause[:maxCauseBytes], "") + "..."
	}
	if len(losses) > 1 {
		cause += fmt.Sprintf("; the agent's status.notes has %d more", len(losses)-1)
	}
	var ids []string
	for _, loss := range losses {
		if len(ids) <= maxIDsNamed && !slices.Contains(ids, loss.ID) {
			ids = append(ids, loss.ID)
		}
	}
	if len(ids) > maxIDsNamed {
		ids = []string{takeover.AcceptAll}
	}
	return fmt.Sprintf("%s. To accept the loss, add %s to the agent's annotation %s", cause, strings.Join(ids, ","), v1alpha1.AcceptLossAnnotation)
}

func isRootOwned(claim corev1.PersistentVolumeClaim) bool {
	return claim.Labels[workload.RootOwnedLabel] != ""
}

// labelRootsClaims records, where it outlasts the StatefulSet, that only root may be able to write
// to a volume. The side is held until the cache shows that, so that no pod is replaced twice.
func (p *pass) labelRootsClaims(ctx context.Context) error {
	if old := p.owned.old[0]; len(old.claims) == 0 || !takeover.RanAsRoot(&old.template.Spec) {
		return nil
	}
	for _, claim := range p.owned.claims {
		if claim.Spec.VolumeName == "" || isRootOwned(claim) {
			continue
		}
		// An operator that may not see the volume must assume the worst.
		var volumes corev1.PersistentVolumeList
		if err := p.live.List(ctx, &volumes, client.MatchingFields{"metadata.name": claim.Spec.VolumeName}); unlessForbidden(err) != nil {
			return err
		}
		if len(volumes.Items) > 0 && takeover.HeedsGroup(&volumes.Items[0].Spec) {
			continue
		}
		labelled := claim.DeepCopy()
		labelled.Labels[workload.RootOwnedLabel] = "true"
		if err := p.client.Patch(ctx, labelled, client.MergeFrom(&claim)); err != nil {
			return fmt.Errorf("label claim %s: %w", claim.Name, err)
		}
		p.held = metav1.Condition{Type: v1alpha1.ConditionReconciled, Status: metav1.ConditionUnknown, Reason: reasonChecking, Message: "the Grafana Agent's claims are being labelled"}
	}
	return nil
}
