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
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

// loadPlan reads the stored plan, so that a restarted operator rewrites nothing and still knows
// the last good version of each rejected object.
func (p *pass) loadPlan(ctx context.Context) (*plan.Edition, error) {
	var errs []error
	read := func(name, key string) []byte {
		var secret corev1.Secret
		errs = append(errs, client.IgnoreNotFound(p.live.Get(ctx, client.ObjectKey{Namespace: p.agent.Namespace, Name: name}, &secret)))
		return secret.Data[key]
	}
	name, stored := plan.NameFor(p.agent.Name), p.published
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

// publish writes the plan. Metrics is nil when the workloads could not be built.
func (p *pass) publish(ctx context.Context, metrics *workload.Metrics) error {
	settings, err := json.Marshal(metricsplan.Unit{Trusted: true, Settings: p.settings(metrics)})
	if err != nil {
		return err
	}
	units, edit := p.result.Units, p.published.Next
	if p.result.Changed != nil {
		units, edit = p.result.Changed, p.published.With
	}
	units[metricsplan.SettingsUnit] = settings
	next := edit(units)

	build := workload.ForPlan(p.agent, p.workloadOptions)
	// Collectors may read both layouts until the index has switched from one to the other.
	objects := []client.Object{
		build.KeySecret(next.Key()),
		build.Role(slices.Concat(p.published.Secrets(), next.Secrets())),
		build.RoleBinding(p.accounts()),
	}
	for _, secret := range next.Secrets() {
		objects = append(objects, build.Secret(secret))
	}
	if err := p.applyAll(ctx, objects...); err != nil {
		p.inDoubt = true
		return err
	}
	p.published, p.amendable = next, true
	return p.prune(ctx, func(kind string) bool { return kind == "Secret" })
}
