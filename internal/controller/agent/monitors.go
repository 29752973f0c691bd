package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"gleaner.dev/gleaner/internal/hierarchy"
)

const (
	// crdPoll is how often a kind that is missing or unreadable is tried again.
	crdPoll = 3 * time.Second
	// trialTimeout bounds the list by which a kind is tried.
	trialTimeout = 15 * time.Second
)

// monitorKinds watches the kinds of monitor that the cluster has, and picks up those that it gains.
type monitorKinds struct {
	cache  cache.Cache
	live   client.Reader
	mapper meta.RESTMapper
	// namespaces are those of the cache. Empty is all.
	namespaces []string
	// installed holds, by the name of each kind that the cluster has, why it cannot be read, or nil.
	installed sync.Map
}

// monitorHandler is told of the versions of a monitor that changed, and whether its labels or its
// existence did. It returns the agents to wake.
type monitorHandler func(selectionMayChange bool, versions ...hierarchy.Selected) []reconcile.Request

// source settles which kinds exist before the first pass, as a kind wrongly taken for missing would
// empty the plan.
func (m *monitorKinds) source(onChange monitorHandler) source.Source {
	return source.Func(func(ctx context.Context, q queue) error {
		for _, kind := range hierarchy.MonitorKinds {
			switch err := m.watch(ctx, kind, onChange, q); {
			case err == nil:
			case meta.IsNoMatchError(err):
				log.FromContext(ctx).Info("The cluster lacks this CRD; it will be used once installed", "kind", kind.Name)
				go m.await(ctx, kind, onChange, q)
			case m.fault(kind) != nil:
				log.FromContext(ctx).Error(err, "What selects this kind waits until it can be read", "kind", kind.Name)
				go m.await(ctx, kind, onChange, q)
			default:
				return fmt.Errorf("watch %ss: %w", kind.Name, err)
			}
		}
		return nil
	})
}

func (m *monitorKinds) await(ctx context.Context, kind hierarchy.MonitorKind, onChange monitorHandler, q queue) {
	// Fails only when the operator stops.
	_ = wait.PollUntilContextCancel(ctx, crdPoll, false, func(context.Context) (bool, error) {
		return m.watch(ctx, kind, onChange, q) == nil, nil
	})
}

func (m *monitorKinds) watch(ctx context.Context, kind hierarchy.MonitorKind, onChange monitorHandler, q queue) error {
	gvk := kind.GVK()
	if _, err := m.mapper.RESTMapping(gvk.GroupKind(), gvk.Version); err != nil {
		return err
	}
	// An informer that cannot fill would hold up every reader of the cache, and the operator's start.
	err := m.try(ctx, kind)
	if m.installed.Store(kind.Name, err); err != nil {
		return err
	}
	events := source.Kind[client.Object](m.cache, kind.NewObject(), monitorEvents(kind, onChange))
	if err := events.Start(ctx, q); err != nil {
		return err
	}
	// One call covers the first list, and whatever changed before the handler was in place.
	go func() {
		if events.WaitForSync(ctx) == nil {
			enqueue(q, onChange(true))
		}
	}()
	return nil
}

// try lists one object wherever the informer would list them all.
func (m *monitorKinds) try(ctx context.Context, kind hierarchy.MonitorKind) error {
	namespaces := m.namespaces
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	for _, namespace := range namespaces {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GVK().GroupVersion().WithKind(kind.Name + "List"))
		ctx, cancel := context.WithTimeout(ctx, trialTimeout)
		err := m.live.List(ctx, &list, client.InNamespace(namespace), client.Limit(1))
		if cancel(); err != nil {
			return fmt.Errorf("list the kind %s, which the operator must be allowed to: %w", kind.Name, err)
		}
	}
	return nil
}

func monitorEvents(kind hierarchy.MonitorKind, onChange monitorHandler) handler.EventHandler {
	version := func(object client.Object) hierarchy.Selected {
		return hierarchy.Selected{Kind: kind.Name, Monitor: object.(hierarchy.MonitorObject).AsMonitor()}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) {
			if !e.IsInInitialList {
				enqueue(q, onChange(true, version(e.Object)))
			}
			enqueue(q, reportersOn(e.Object))
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
			another := e.ObjectOld.GetUID() != e.ObjectNew.GetUID() || !maps.Equal(e.ObjectOld.GetLabels(), e.ObjectNew.GetLabels())
			// After a conflict or a stale read, a change to status is what brings the next try.
			if another || specChanged(e) || kind.HasStatus() && e.ObjectOld.GetResourceVersion() != e.ObjectNew.GetResourceVersion() {
				enqueue(q, onChange(another, version(e.ObjectOld), version(e.ObjectNew)))
			}
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { enqueue(q, onChange(true, version(e.Object))) },
	}
}

func (m *monitorKinds) has(kind hierarchy.MonitorKind) bool {
	_, installed := m.installed.Load(kind.Name)
	return installed
}

// fault says why a kind that the cluster has cannot be read.
func (m *monitorKinds) fault(kind hierarchy.MonitorKind) error {
	stored, _ := m.installed.Load(kind.Name)
	err, _ := stored.(error)
	return err
}

// readable returns those of the kinds that are being watched.
func (m *monitorKinds) readable(kinds []hierarchy.MonitorKind) []hierarchy.MonitorKind {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind hierarchy.MonitorKind) bool { return !m.has(kind) || m.fault(kind) != nil })
}

// get returns the cached monitors, with nil for each that is gone. They must not be modified.
func (m *monitorKinds) get(ctx context.Context, keys sets.Set[hierarchy.Key]) (map[hierarchy.Key]*hierarchy.Monitor, error) {
	monitors := make(map[hierarchy.Key]*hierarchy.Monitor, len(keys))
	for key := range keys {
		kind, _ := hierarchy.KindNamed(key.Kind)
		object := kind.NewObject()
		switch err := m.cache.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Name}, object, client.UnsafeDisableDeepCopy); {
		case err == nil:
			monitors[key] = object.AsMonitor()
		case apierrors.IsNotFound(err):
			monitors[key] = nil
		default:
			return nil, err
		}
	}
	return monitors, nil
}

// list returns the cached monitors of those kinds that are installed. They must not be modified.
func (m *monitorKinds) list(ctx context.Context, kinds []hierarchy.MonitorKind) (map[string][]*hierarchy.Monitor, error) {
	// The first list waits for the informer.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	monitors := map[string][]*hierarchy.Monitor{}
	for _, kind := range kinds {
		if !m.has(kind) {
			continue
		}
		if err := m.fault(kind); err != nil {
			return nil, err
		}
		list := kind.NewList()
		if err := m.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("list the kind %s: %w", kind.Name, err)
		}
		monitors[kind.Name] = list.Monitors()
	}
	return monitors, nil
}
