package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// namespacePoll is how often an operator under Roles reads its namespaces. A Role can grant get on
// its own namespace, but not watch.
const namespacePoll = 5 * time.Second

// namespaces knows the namespaces that the operator may see. What it returns must not be modified.
type namespaces interface {
	list(context.Context) ([]corev1.Namespace, error)
	// get returns an empty one for a namespace that is not known.
	get(ctx context.Context, name string) corev1.Namespace
	// source calls onChange when one comes, goes or changes its labels.
	source(onChange func() []reconcile.Request) source.Source
}

type watchedNamespaces struct{ cache cache.Cache }

func (w watchedNamespaces) list(ctx context.Context) ([]corev1.Namespace, error) {
	var list corev1.NamespaceList
	err := w.cache.List(ctx, &list, client.UnsafeDisableDeepCopy)
	return list.Items, err
}

func (w watchedNamespaces) get(ctx context.Context, name string) (namespace corev1.Namespace) {
	_ = w.cache.Get(ctx, client.ObjectKey{Name: name}, &namespace, client.UnsafeDisableDeepCopy) // The cache has been listed.
	return namespace
}

func (w watchedNamespaces) source(onChange func() []reconcile.Request) source.Source {
	return source.Kind[client.Object](w.cache, &corev1.Namespace{},
		handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return onChange() }),
		predicate.LabelChangedPredicate{})
}

type polledNamespaces struct {
	live  client.Reader
	names []string
	known atomic.Pointer[[]corev1.Namespace]
}

func (p *polledNamespaces) list(ctx context.Context) ([]corev1.Namespace, error) {
	if known := p.known.Load(); known != nil {
		return *known, nil
	}
	return p.read(ctx)
}

func (p *polledNamespaces) get(ctx context.Context, name string) corev1.Namespace {
	known, _ := p.list(ctx) // They have been listed.
	if i := slices.IndexFunc(known, func(n corev1.Namespace) bool { return n.Name == name }); i >= 0 {
		return known[i]
	}
	return corev1.Namespace{}
}

// read leaves out a namespace that has been deleted, which takes the operator's Role there with it.
func (p *polledNamespaces) read(ctx context.Context) ([]corev1.Namespace, error) {
	var found []corev1.Namespace
	for _, name := range p.names {
		var namespace corev1.Namespace
		switch err := p.live.Get(ctx, client.ObjectKey{Name: name}, &namespace); {
		case err == nil:
			found = append(found, namespace)
		case !apierrors.IsNotFound(err) && (!apierrors.IsForbidden(err) || p.known.Load() == nil):
			return nil, fmt.Errorf("read namespace %s, which the operator's Role there must allow: %w", name, err)
		}
	}
	return found, nil
}

func (p *polledNamespaces) source(onChange func() []reconcile.Request) source.Source {
	return source.Func(func(ctx context.Context, q queue) error {
		first, err := p.read(ctx)
		if err != nil {
			return err
		}
		p.known.Store(&first)
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			now, err := p.read(ctx)
			if err != nil {
				log.FromContext(ctx).Error(err, "The last known labels of namespaces stay in force")
			} else if before := p.known.Swap(&now); !slices.EqualFunc(*before, now, sameLabels) {
				enqueue(q, onChange())
			}
		}, namespacePoll)
		return nil
	})
}

func sameLabels(a, b corev1.Namespace) bool {
	return a.Name == b.Name && maps.Equal(a.Labels, b.Labels)
}
