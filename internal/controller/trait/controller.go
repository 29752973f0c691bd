// Package trait makes a ServiceMonitor, and if need be a Service, for each MetricsTrait.
package trait

import (
	"context"
	"errors"
	"fmt"
	"time"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
)

const (
	// workers mostly wait for the API server.
	workers    = 16
	firstRetry = 100 * time.Millisecond
	// lastRetry is also how often what cannot be watched is looked at again.
	lastRetry = 30 * time.Second
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Add runs the controller while mgr leads. It has watches of its own, whatever mgr's cache is limited to.
func Add(mgr manager.Manager, o Options) error {
	r, err := newReconciler(mgr, &o)
	if err != nil {
		return fmt.Errorf("set up the trait controller: %w", err)
	}
	return builder.ControllerManagedBy(mgr).Named("metricstrait").
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry),
		}).
		WatchesRawSource(source.Func(func(ctx context.Context, q queue) error {
			r.watches.start(ctx, q)
			return nil
		})).
		Complete(r)
}

func newReconciler(mgr manager.Manager, o *Options) (*reconciler, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), promv1.AddToScheme(scheme), oam.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	live, err := client.New(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper(), Scheme: scheme})
	if err != nil {
		return nil, err
	}
	watches, err := newWatches(mgr, o)
	if err != nil {
		return nil, err
	}
	//nolint:staticcheck,nolintlint // The newer recorder writes to events.k8s.io, which the operator's role leaves out.
	events := mgr.GetEventRecorderFor("gleaner-operator")
	return &reconciler{options: o, live: live, watches: watches, events: events, namespaceLabels: cache.NewExpiring()}, nil
}
