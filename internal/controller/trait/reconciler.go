package trait

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
)

type reconciler struct {
	options *Options
	live    client.Client
	watches *watches
	events  record.EventRecorder
	// namespaceLabels stands in for a watch where Roles cannot grant one.
	namespaceLabels *cache.Expiring
	// memories holds a *memory for each trait. Its passes never overlap.
	memories sync.Map
}

// memory is what a trait's passes hand on. All of it can be rebuilt from the cluster.
type memory struct {
	applier  kube.Applier
	readings []*reading
	// written is the trait as of the last write to its status, which the watch may not show yet.
	written *oam.MetricsTrait
}

// pass is one look at one trait.
type pass struct {
	*reconciler
	*memory
	view   *view
	result reconcile.Result
}

// Reconcile brings a trait's Service, monitor and status in line with it.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	stored, _ := r.memories.LoadOrStore(key, &memory{applier: kube.Applier{Client: r.live, Live: r.live, MayAdopt: func(live client.Object) error {
		if madeFor(live) != key {
			return unknownf(reasonNameTaken, "it exists in namespace %s and is not this trait's: delete it, or give the trait another name", live.GetNamespace())
		}
		return nil
	}}})
	p := &pass{reconciler: r, memory: stored.(*memory), view: &view{watches: r.watches, trait: key}}
	gone, err := p.run(ctx)
	if errors.Is(err, errPending) {
		// What it did not get as far as reading stays watched.
		p.readings = append(slices.DeleteFunc(p.readings, p.view.supersedes), p.view.readings...)
		return reconcile.Result{}, nil
	}
	p.view.release(p.readings)
	if p.readings = p.view.readings; err != nil {
		return reconcile.Result{}, err
	}
	if gone {
		p.view.release(p.readings)
		r.memories.Delete(key)
	}
	return p.result, nil
}

func (p *pass) run(ctx context.Context) (gone bool, err error) {
	cached, err := p.view.get(traitKind, p.view.trait.Namespace, p.view.trait.Name)
	switch {
	case reasonOf(err) != "": // The watch has logged it, and wakes the trait once it can be read.
		return false, nil
	case err != nil:
		return false, err
	}
	if cached == nil {
		// What has neither an owner nor a central place was orphaned on purpose.
		return true, p.prune(ctx, func(e *entry) bool { return e.Namespace == p.view.trait.Namespace && len(e.OwnerReferences) == 0 })
	}
	trait := p.newest(cached.value.(*oam.MetricsTrait))
	if trait.DeletionTimestamp != nil {
		return false, p.prune(ctx, func(e *entry) bool {
			return e.Namespace == trait.Namespace && (len(e.OwnerReferences) == 0 || slices.Contains(trait.Finalizers, metav1.FinalizerOrphanDependents))
		})
	}

	found, err := p.sync(ctx, trait, cached.err)
	if stop, ok := errors.AsType[*fault](err); ok && !stop.unknown {
		if pruneErr := p.prune(ctx, func(*entry) bool { return false }); pruneErr != nil {
			err = pruneErr
		}
	}
	if errors.Is(err, errPending) || ctx.Err() != nil {
		return false, err
	}
	if reasonOf(err) == reasonNameTaken {
		p.result.RequeueAfter = lastRetry
	}
	reportErr := p.report(ctx, trait, found, err)
	if err != nil && reasonOf(err) == "" {
		return false, errors.Join(err, reportErr)
	}
	return false, reportErr
}

// outcome is what a trait came to.
type outcome struct {
	*target
	monitor *promv1.ServiceMonitor
	// generation is that of the monitor.
	generation int64
}

func (p *pass) sync(ctx context.Context, trait *oam.MetricsTrait, undecodable error) (*outcome, error) {
	switch {
	case undecodable != nil:
		return nil, faultf(reasonInvalid, "%v", undecodable)
	case !ptr.Deref(trait.Spec.ScrapeService.Enabled, true):
		return nil, faultf(reasonDisabled, "spec.scrapeService.enabled is false")
	}
	if err := p.options.permit(trait); err != nil {
		return nil, err
	}
	t, err := p.view.resolve(trait)
	if err != nil {
		return nil, err
	}
	monitor := p.options.monitor(trait, t)
	// Without its monitor, a Service would be of no use.
	if _, err := p.view.made(monitorKind, monitor.Namespace); reasonOf(err) == reasonNoCRD {
		return nil, unknownf(reasonNoMonitorCRD, "the cluster has no ServiceMonitor CRD: have the administrator apply deploy/crds/prometheus")
	} else if err != nil {
		return nil, err
	}
	if t.reused == nil {
		if _, err := p.apply(ctx, serviceKind, p.options.service(trait, t)); err != nil {
			return nil, err
		}
	}
	applied, err := p.apply(ctx, monitorKind, monitor)
	if err != nil {
		return nil, err
	}
	return &outcome{target: t, monitor: monitor, generation: applied.Generation}, errors.Join(
		p.pruneMonitors(ctx, func(e *entry) bool { return e.Namespace == monitor.Namespace }),
		p.pruneKind(ctx, serviceKind, trait.Namespace, func(*entry) bool { return t.reused == nil }))
}

func (p *pass) apply(ctx context.Context, kind schema.GroupVersionKind, wanted client.Object) (kube.Applied, error) {
	cached, err := p.view.made(kind, wanted.GetNamespace())
	if err != nil {
		return kube.Applied{}, err
	}
	change := kube.Change{Wanted: wanted}
	if len(cached) > 0 {
		change.CachedVersion = cached[0].ResourceVersion
	}
	return p.applier.Apply(ctx, change)
}

// prune deletes what was made for the trait, but for what is spared. It needs no finalizer, which
// would hold up a namespace's deletion once the operator is gone: what is left wakes its trait.
func (p *pass) prune(ctx context.Context, spared func(*entry) bool) error {
	return errors.Join(p.pruneMonitors(ctx, spared), p.pruneKind(ctx, serviceKind, p.view.trait.Namespace, spared))
}

// pruneMonitors looks everywhere, as the central namespace may have been another.
func (p *pass) pruneMonitors(ctx context.Context, spared func(*entry) bool) error {
	for _, namespace := range p.watches.scopes() {
		if err := p.pruneKind(ctx, monitorKind, namespace, spared); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) pruneKind(ctx context.Context, kind schema.GroupVersionKind, namespace string, spared func(*entry) bool) error {
	made, err := p.view.made(kind, namespace)
	if err != nil && reasonOf(err) == "" {
		return err
	}
	for _, e := range made {
		if spared(e) || e.DeletionTimestamp != nil {
			continue
		}
		object := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name}}
		object.SetGroupVersionKind(kind)
		// It may have been orphaned or made anew since. That is a conflict, and wakes the trait again.
		err := p.live.Delete(ctx, object, client.Preconditions{ResourceVersion: &e.ResourceVersion})
		if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			return fmt.Errorf("delete %s %s/%s: %w", kind.Kind, e.Namespace, e.Name, err)
		}
	}
	return nil
}
