package agent

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"gleaner.dev/gleaner/internal/hierarchy"
)

// crdPoll is how often discovery is asked for a missing CRD. Asking needs no permission.
const crdPoll = 3 * time.Second

// monitorKinds watches the kinds of monitor that the cluster has, and picks up those that it gains.
type monitorKinds struct {
	cache     cache.Cache
	mapper    meta.RESTMapper
	installed sync.Map // Of kind names.
}

// source settles which kinds exist before the first pass, as a kind wrongly taken for missing would
// empty the plan.
func (m *monitorKinds) source(onChange handler.EventHandler) source.Source {
	return source.Func(func(ctx context.Context, q queue) error {
		for _, kind := range hierarchy.MonitorKinds {
			err := m.watch(ctx, kind, onChange, q)
			if meta.IsNoMatchError(err) {
				log.FromContext(ctx).Info("The cluster lacks this CRD; it will be used once installed", "kind", kind.Name)
				go m.await(ctx, kind, onChange, q)
			} else if err != nil {
				return fmt.Errorf("watch %ss: %w", kind.Name, err)
			}
		}
		return nil
	})
}

func (m *monitorKinds) await(ctx context.Context, kind hierarchy.MonitorKind, onChange handler.EventHandler, q queue) {
	// Fails only when the operator stops.
	_ = wait.PollUntilContextCancel(ctx, crdPoll, false, func(context.Context) (bool, error) {
		return m.watch(ctx, kind, onChange, q) == nil, nil
	})
	onChange.Generic(ctx, event.GenericEvent{Object: kind.NewObject()}, q)
}

func (m *monitorKinds) watch(ctx context.Context, kind hierarchy.MonitorKind, onChange handler.EventHandler, q queue) error {
	gvk := kind.GVK()
	if _, err := m.mapper.RESTMapping(gvk.GroupKind(), gvk.Version); err != nil {
		return err
	}
	m.installed.Store(kind.Name, true)
	changed := predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.LabelChangedPredicate{}, recreated)
	return source.Kind[client.Object](m.cache, kind.NewObject(), onChange, changed).Start(ctx, q)
}

// recreated passes the single update that stands for a deletion and a creation after a relist.
var recreated = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() }}

// list returns the cached monitors of each installed kind. They must not be modified.
func (m *monitorKinds) list(ctx context.Context) (map[string][]*hierarchy.Monitor, error) {
	// The first list waits for the informer, which never fills without the permission.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	monitors := map[string][]*hierarchy.Monitor{}
	for _, kind := range hierarchy.MonitorKinds {
		if _, installed := m.installed.Load(kind.Name); !installed {
			continue
		}
		list := kind.NewList()
		if err := m.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("list %ss, which the operator must be allowed to: %w", kind.Name, err)
		}
		monitors[kind.Name] = list.Monitors()
	}
	return monitors, nil
}
