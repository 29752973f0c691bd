// Package kubelet keeps a headless Service whose EndpointSlices and Endpoints list every
// Node's kubelet, so that a ServiceMonitor can scrape kubelets and cAdvisor.
package kubelet

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 30 * time.Second
)

// Add runs the controller while mgr leads. It uses a cache of its own, whatever mgr's is limited to.
func Add(mgr manager.Manager, o Options) error {
	if !o.Enabled() {
		return errors.New("the kubelet controller needs -kubelet-service")
	}
	r, err := newReconciler(mgr, &o)
	if err != nil {
		return fmt.Errorf("set up the kubelet controller: %w", err)
	}

	request := reconcile.Request{NamespacedName: o.service}
	enqueue := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return []reconcile.Request{request}
	})
	// With no Node and no Service, no event would come.
	once := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		queue.Add(request)
		return nil
	})
	b := builder.ControllerManagedBy(mgr).Named("kubelet").WatchesRawSource(once).WithOptions(controller.Options{
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry),
	})
	for _, watch := range []struct {
		kind       client.Object
		informer   *cache.Informer
		predicates []predicate.Predicate
	}{
		{&corev1.Node{}, &r.nodes, []predicate.Predicate{predicate.Funcs{UpdateFunc: nodeChanged}}},
		{&corev1.Service{}, &r.services, nil},
		{&endpoints{}, &r.endpoints, nil},
		{&discoveryv1.EndpointSlice{}, &r.slices, nil},
	} {
		if *watch.informer, err = r.cache.GetInformer(context.Background(), watch.kind); err != nil {
			return fmt.Errorf("watch %T: %w", watch.kind, err)
		}
		// Not source.Kind, which stops the whole operator when one watch is forbidden.
		b.WatchesRawSource(&source.Informer{Informer: *watch.informer, Handler: enqueue, Predicates: watch.predicates})
	}
	if err := mgr.Add(manager.RunnableFunc(r.cache.Start)); err != nil {
		return fmt.Errorf("add the kubelet controller's cache: %w", err)
	}
	return b.Complete(r)
}

func newReconciler(mgr manager.Manager, o *Options) (*reconciler, error) {
	config := rest.CopyConfig(mgr.GetConfig())
	// Every request for Endpoints is answered with the same deprecation notice.
	config.WarningHandlerWithContext = log.NewKubeAPIWarningLogger(log.KubeAPIWarningLoggerOptions{Deduplicate: true})

	live, err := client.New(config, client.Options{HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return nil, err
	}
	byName := fields.OneTermEqualSelector("metadata.name", o.service.Name)
	own, err := cache.New(config, cache.Options{
		HTTPClient:        mgr.GetHTTPClient(),
		Mapper:            mgr.GetRESTMapper(),
		DefaultNamespaces: map[string]cache.Config{o.service.Namespace: {}},
		ByObject: map[client.Object]cache.ByObject{
			&corev1.Node{}:               {Label: o.selector, Transform: trimNode},
			&corev1.Service{}:            {Field: byName},
			&endpoints{}:                 {Field: byName},
			&discoveryv1.EndpointSlice{}: {Label: labels.SelectorFromSet(o.sliceSelector())},
		},
	})
	if err != nil {
		return nil, err
	}
	//nolint:staticcheck,nolintlint // The newer recorder writes to events.k8s.io, which the operator's role leaves out.
	events := mgr.GetEventRecorderFor("gleaner-operator")
	return &reconciler{options: o, cache: own, live: live, reporter: reporter{events: events}}, nil
}

func (o *Options) sliceSelector() map[string]string {
	return map[string]string{discoveryv1.LabelServiceName: o.service.Name}
}
