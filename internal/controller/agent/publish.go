package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// loadPlan reads the stored plan, so that a restarted operator rewrites nothing and still knows
// the last good version of each rejected object. Stored is the edition in hand, or nil.
func (p *pass) loadPlan(ctx context.Context, name plan.Name, stored *plan.Edition) (*plan.Edition, error) {
	var errs []error
	read := func(name, key string) []byte {
		var secret corev1.Secret
		errs = append(errs, client.IgnoreNotFound(p.live.Get(ctx, client.ObjectKey{Namespace: p.agent.Namespace, Name: name}, &secret)))
		return secret.Data[key]
	}
	if stored == nil {
		key, err := plan.ParseKey(read(name.KeySecret(), plan.KeyFile))
		if err != nil {
			return plan.Empty(name, plan.NewKey()), errors.Join(errs...)
		}
		stored = plan.Empty(name, key)
	}
	stored, err := stored.Load(func(secret string) []byte { return read(secret, plan.DataKey) })
	if err != nil {
		log.FromContext(ctx).Info("Part of the stored plan will be written anew", "cause", err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, fmt.Errorf("read the stored plan: %w", err)
	}
	return stored, nil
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
