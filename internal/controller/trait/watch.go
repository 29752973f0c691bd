package trait

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
)

// errPending means that a watch has yet to fill. It wakes the traits that asked once it has.
var errPending = errors.New("still reading the cluster")

// retryWatch paces the tries at a kind that is missing or unreadable.
var retryWatch = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 7, Cap: 15 * time.Second}

// watchKey names a kind in one namespace, or with "" in all.
type watchKey struct {
	kind      schema.GroupVersionKind
	namespace string
}

// watch keeps the trimmed objects of one key. One that cannot fill holds up no other, which is why
// this is not a controller-runtime cache.
type watch struct {
	watchKey
	*watches
	stop  context.CancelFunc
	state atomic.Pointer[watchState]
}

// watchState has either objects or the reason for their absence.
type watchState struct {
	objects cache.Indexer
	err     error
}

func (w *watch) run(ctx context.Context) {
	// Ends only when the watch is stopped.
	_ = retryWatch.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		err := w.follow(ctx)
		if last := w.state.Load().err; ctx.Err() == nil && (last == nil || last.Error() != err.Error()) {
			log.FromContext(ctx).Info("MetricsTraits that need this kind wait for it", "kind", w.kind.Kind, "cause", err.Error())
			w.publish(watchState{err: err})
		}
		return false, nil
	})
}

func (w *watch) publish(state watchState) {
	w.state.Store(&state)
	w.wakeUsers(w.watchKey)
	if state.objects != nil {
		for _, object := range state.objects.List() {
			w.wakeOwner(object.(*entry))
		}
	}
}

// follow runs an informer for as long as the kind can be read, and returns why it cannot.
func (w *watch) follow(ctx context.Context) error {
	resource, err := w.discover(ctx)
	if err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	lister, example := w.listWatch(resource)
	informer := cache.NewSharedIndexInformer(lister, example, 0, indexers)
	changes, err := informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(object any, _ bool) { w.changed(object) },
		UpdateFunc: func(before, after any) {
			if differs(before.(*entry), after.(*entry)) {
				w.changed(before, after)
			}
		},
		DeleteFunc: func(object any) { w.changed(object) },
	})
	err = errors.Join(err, informer.SetTransform(sourceOf(w.kind).transform),
		informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, reflector *cache.Reflector, err error) {
			// Through an outage of the API server, what is known stays in force.
			if informer.LastSyncResourceVersion() == "" || apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
				end(w.explain(resource.GroupResource(), err))
			} else if ctx.Err() == nil {
				cache.DefaultWatchErrorHandler(ctx, reflector, err)
			}
		}))
	if err != nil {
		return err
	}
	go informer.RunWithContext(ctx)
	if cache.WaitFor(ctx, "", changes.HasSyncedChecker()) {
		w.publish(watchState{objects: informer.GetIndexer()})
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

func differs(before, after *entry) bool {
	if trait, ok := after.value.(*oam.MetricsTrait); ok {
		// A pass's own status must not bring on the next, or an error whose text varies would be retried without a pause.
		return before.UID != after.UID || trait.Status.ObservedGeneration != trait.Generation
	}
	same := *after
	same.ResourceVersion = before.ResourceVersion
	return !reflect.DeepEqual(before, &same)
}

// changed is silent while the watch fills, since publish then wakes all that it concerns.
func (w *watch) changed(versions ...any) {
	if w.state.Load().objects == nil {
		return
	}
	for _, version := range versions {
		if gone, ok := version.(cache.DeletedFinalStateUnknown); ok {
			version = gone.Obj
		}
		if e, ok := version.(*entry); ok {
			w.wakeOwner(e)
			w.wakeReaders(w.watchKey, e)
		}
	}
}

// discover asks each time, as a CRD may come, go, or come back with another scope.
func (w *watch) discover(ctx context.Context) (resource schema.GroupVersionResource, err error) {
	served, err := w.discovery.ServerResourcesForGroupVersionWithContext(ctx, w.kind.GroupVersion().String())
	if apierrors.IsNotFound(err) {
		return resource, w.missing()
	} else if err != nil {
		return resource, w.explain(resource.GroupResource(), err)
	}
	i := slices.IndexFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == w.kind.Kind && !strings.Contains(r.Name, "/") })
	switch {
	case i < 0:
		return resource, w.missing()
	case !served.APIResources[i].Namespaced && w.kind != namespaceKind:
		return resource, faultf(reasonInvalid, "spec.workloadRef: a %s is in no namespace: name a workload in the trait's", w.kind.Kind)
	}
	return w.kind.GroupVersion().WithResource(served.APIResources[i].Name), nil
}

func (w *watch) missing() error {
	return unknownf(reasonNoCRD, "the cluster has no kind %s in %s: check the spelling, or install its CRD", w.kind.Kind, w.kind.GroupVersion())
}

func (w *watch) explain(resource schema.GroupResource, err error) error {
	switch {
	case apierrors.IsNotFound(err):
		return w.missing()
	case apierrors.IsForbidden(err) && !resource.Empty():
		where := "in all namespaces"
		if w.namespace != "" {
			where = "in namespace " + w.namespace
		}
		return unknownf(reasonForbidden, "the operator may not read %s %s: have the administrator grant it {apiGroups: [%q], resources: [%s], verbs: [list, watch]}, "+
			"as the chart's metricsTraits.workloadKinds does", resource, where, resource.Group, resource.Resource)
	}
	return unknownf(reasonUnreadable, "cannot read the kind %s: %v", w.kind.Kind, err)
}

func (w *watch) listWatch(resource schema.GroupVersionResource) (cache.ListerWatcher, runtime.Object) {
	from := sourceOf(w.kind)
	selecting := func(options *metav1.ListOptions) {
		options.LabelSelector, options.FieldSelector = from.label, from.fields
	}
	if from.metadataOnly {
		client := w.metadata.Resource(resource).Namespace(w.namespace)
		return listWatchOf(client.List, client.Watch, selecting), &metav1.PartialObjectMetadata{}
	}
	client := w.dynamic.Resource(resource).Namespace(w.namespace)
	return listWatchOf(client.List, client.Watch, selecting), &unstructured.Unstructured{}
}

func listWatchOf[List runtime.Object](list func(context.Context, metav1.ListOptions) (List, error),
	follow cache.WatchFuncWithContext, adjust func(*metav1.ListOptions)) *cache.ListWatch {
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// An old list could lack a trait, whose objects would then be deleted.
			options.ResourceVersion = ""
			adjust(&options)
			return list(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			adjust(&options)
			return follow(ctx, options)
		},
	}
}
