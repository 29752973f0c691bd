package kube

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/internal/plan"
)

// LoadPlan reads a stored plan, so that a restarted operator rewrites nothing. What is absent or
// damaged is left to be written anew, but a failed read is an error. Stored is the edition in hand, or nil.
func LoadPlan(ctx context.Context, live client.Reader, namespace string, name plan.Name, stored *plan.Edition) (*plan.Edition, error) {
	var errs []error
	read := func(name, key string) []byte {
		var secret corev1.Secret
		errs = append(errs, client.IgnoreNotFound(live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &secret)))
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
