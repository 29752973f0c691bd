package agent

import (
	"context"
	"encoding/json"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// loadPlan lets a restarted operator know the last good version of each rejected object.
func (p *pass) loadPlan(ctx context.Context, name plan.Name, stored *plan.Edition) (*plan.Edition, error) {
	return kube.LoadPlan(ctx, p.live, p.agent.Namespace, name, stored)
}

// loadOnce is load for a side that has one plan.
func (p *pass) loadOnce(ctx context.Context, build *workload.PlanObjects) (translate.Published, error) {
	if p.published == nil || p.inDoubt {
		stored, err := p.loadPlan(ctx, build.Name(), p.published)
		if err != nil {
			return nil, err
		}
		p.published, p.inDoubt = stored, false
	}
	return p.published, nil
}

// publish writes the plan of a side that has one: the result's units, and the unit of its settings.
func (p *pass) publish(ctx context.Context, build *workload.PlanObjects, settingsName string, settings any) error {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	units, edit := p.result.Units, p.published.Next
	if p.result.Changed != nil {
		units, edit = p.result.Changed, p.published.With
	}
	units[settingsName] = encoded
	next := edit(units)
	if err := p.writePlan(ctx, build, p.published, next); err != nil {
		return err
	}
	p.published, p.amendable = next, true
	return p.prune(ctx, func(kind string) bool { return kind == "Secret" })
}

func (p *pass) writePlan(ctx context.Context, build *workload.PlanObjects, current, next *plan.Edition) error {
	// Collectors may read both layouts until the index has switched from one to the other.
	objects := []client.Object{
		build.KeySecret(next.Key()),
		build.Role(slices.Concat(current.Secrets(), next.Secrets())),
		build.RoleBinding(p.accounts()),
	}
	for _, secret := range next.Secrets() {
		objects = append(objects, build.Secret(secret))
	}
	err := p.applyAll(ctx, objects...)
	p.inDoubt = p.inDoubt || err != nil
	return err
}

// revision is that of the published plan, or before if that has not been read.
func (p *pass) revision(before string) string {
	switch {
	case p.published == nil:
		return before
	case p.published.Whole():
		return p.published.Revision()
	default:
		return ""
	}
}
