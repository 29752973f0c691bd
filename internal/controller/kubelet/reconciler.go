package kubelet

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// reconciler asks its cache only whether anything differs. What to write is then decided
// from a live read, so a cache that lags behind our own writes causes no wrong one.
type reconciler struct {
	options  *Options
	cache    cache.Cache
	live     client.Client
	reporter reporter

	nodes, services, endpoints, slices cache.Informer

	// writes counts those of the current pass. There is one queue key, so passes never overlap.
	writes int
}

// Reconcile brings the Service, its slices and its Endpoints in line with the Nodes.
func (r *reconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if !r.nodes.HasSynced() {
		// Acting on part of the list would remove the other Nodes.
		return reconcile.Result{RequeueAfter: firstRetry}, nil
	}
	start := time.Now()
	r.writes = 0
	var nodes corev1.NodeList
	if err := r.cache.List(ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
		return reconcile.Result{}, fmt.Errorf("list Nodes: %w", err)
	}
	members, skipped := r.options.chooseMembers(nodes.Items)

	service := &corev1.Service{ObjectMeta: r.options.objectMeta()}
	err := converge(ctx, r, r.services, service, r.options.shapeService)
	if err != nil {
		err = fmt.Errorf("write Service %s: %w", r.options.service, err)
	}
	if service.UID != "" && !errors.Is(err, errForeignService) {
		// Slices go first, so that they exist before the Endpoints' label ends mirroring.
		err = errors.Join(err, r.syncSlices(ctx, service, members), r.syncEndpoints(ctx, members))
	}

	r.reporter.report(ctx, service, outcome{
		listed: len(members), skipped: skipped, wrote: r.writes > 0, mirrored: r.options.noSlices, err: err,
	})
	if r.writes > 0 {
		log.FromContext(ctx).Info("Updated the kubelet Service", "nodes", len(members), "writes", r.writes, "took", time.Since(start))
	}
	return reconcile.Result{}, err
}

func (r *reconciler) syncEndpoints(ctx context.Context, members []member) error {
	object := &endpoints{ObjectMeta: r.options.objectMeta()}
	if r.options.noEndpoints {
		return r.dropEndpoints(ctx, object)
	}
	err := converge(ctx, r, r.endpoints, object, func(e *endpoints) error {
		r.options.shapeEndpoints(e, members)
		return nil
	})
	switch {
	case err != nil && object.Size() > endpointsBudget:
		return fmt.Errorf("write Endpoints %s: %d Nodes are too many for one object; let collectors read "+
			"EndpointSlices and set -kubelet-endpoints=false: %w", r.options.service, len(members), err)
	case err != nil:
		return fmt.Errorf("write Endpoints %s: %w", r.options.service, err)
	}
	return nil
}

func (r *reconciler) dropEndpoints(ctx context.Context, object *endpoints) error {
	if r.endpoints.HasSynced() && apierrors.IsNotFound(r.cache.Get(ctx, r.options.service, object)) {
		return nil
	}
	err := r.live.Get(ctx, r.options.service, object)
	if err == nil {
		err = r.delete(ctx, object)
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete Endpoints %s: %w", r.options.service, err)
	}
	return nil
}

func (r *reconciler) syncSlices(ctx context.Context, service *corev1.Service, members []member) error {
	if r.options.noSlices {
		members = nil
	}
	changes := func(reader client.Reader) ([]*layout, error) {
		var list discoveryv1.EndpointSliceList
		err := reader.List(ctx, &list,
			client.InNamespace(service.Namespace), client.MatchingLabels(r.options.sliceSelector()), client.UnsafeDisableDeepCopy)
		if err != nil {
			return nil, fmt.Errorf("list EndpointSlices in %s: %w", service.Namespace, err)
		}
		return r.options.sliceChanges(list.Items, service, members), nil
	}
	if r.slices.HasSynced() {
		if layouts, err := changes(r.cache); err != nil || len(layouts) == 0 {
			return err
		}
	}
	layouts, err := changes(r.live)
	if err != nil {
		return err
	}
	for _, l := range layouts {
		if err := r.writeSlice(ctx, service, l); err != nil {
			return fmt.Errorf("write EndpointSlice %s/%s: %w", service.Namespace, l.name, err)
		}
	}
	return nil
}

func (r *reconciler) writeSlice(ctx context.Context, service *corev1.Service, l *layout) error {
	if len(l.members) == 0 {
		return r.delete(ctx, l.existing)
	}
	slice := &discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{Namespace: service.Namespace, Name: l.name}}
	return r.createOrUpdate(ctx, slice, func() error {
		r.options.shapeSlice(slice, service, l)
		return nil
	})
}

// converge gives the named object its shape, and leaves the result in object.
func converge[T any, P interface {
	*T
	client.Object
}](ctx context.Context, r *reconciler, informer cache.Informer, object P, shape func(P) error) error {
	cached := P(new(T))
	if informer.HasSynced() && r.cache.Get(ctx, client.ObjectKeyFromObject(object), cached) == nil {
		before := cached.DeepCopyObject()
		if shape(cached) == nil && equality.Semantic.DeepEqual(before, cached) {
			*object = *cached
			return nil
		}
	}
	return r.createOrUpdate(ctx, object, func() error { return shape(object) })
}

// createOrUpdate does not use server-side apply, which would keep the ports that another manager wrote.
func (r *reconciler) createOrUpdate(ctx context.Context, object client.Object, shape func() error) error {
	result, err := controllerutil.CreateOrUpdate(ctx, r.live, object, shape)
	if result != controllerutil.OperationResultNone {
		r.writes++
	}
	return err
}

func (r *reconciler) delete(ctx context.Context, object client.Object) error {
	if !object.GetDeletionTimestamp().IsZero() {
		return nil
	}
	r.writes++
	return client.IgnoreNotFound(r.live.Delete(ctx, object))
}
