package trait

import (
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// lastingKinds stay watched once they are, since their objects wake traits that may be gone.
var lastingKinds = []schema.GroupVersionKind{traitKind, monitorKind, serviceKind}

// watches starts a watch when a trait first reads a kind, and stops it when none does. It knows what
// each trait has read, and so which to wake.
type watches struct {
	options   *Options
	discovery *discovery.DiscoveryClient
	dynamic   dynamic.Interface
	metadata  metadata.Interface
	// ctx and queue are set by start, before any pass.
	ctx   context.Context
	queue queue

	mu      sync.Mutex
	running map[watchKey]*watch
	// readers holds what traits asked of each watch.
	readers map[watchKey]map[slot]map[types.NamespacedName]*reading
}

// reading is a trait's interest in those objects of a slot that concern it.
type reading struct {
	key      watchKey
	slot     slot
	concerns []func(*entry) bool
}

func newWatches(mgr manager.Manager, o *Options) (*watches, error) {
	w := &watches{options: o, running: map[watchKey]*watch{}, readers: map[watchKey]map[slot]map[types.NamespacedName]*reading{}}
	var errs [3]error
	w.discovery, errs[0] = discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	w.dynamic, errs[1] = dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	w.metadata, errs[2] = metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	return w, errors.Join(errs[:]...)
}

// start watches traits, and the monitors that may have outlived theirs.
func (w *watches) start(ctx context.Context, q queue) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ctx, w.queue = ctx, q
	for _, namespace := range w.scopes() {
		w.ensure(watchKey{traitKind, namespace})
		w.ensure(watchKey{monitorKind, namespace})
	}
}

// scopes are the namespaces that get a watch each.
func (w *watches) scopes() []string {
	if len(w.options.Namespaces) == 0 {
		return []string{""}
	}
	return w.options.Namespaces
}

func (w *watches) ensure(key watchKey) *watch {
	if w.running[key] == nil {
		ctx, stop := context.WithCancel(w.ctx)
		started := &watch{watchKey: key, watches: w, stop: stop}
		started.state.Store(&watchState{err: errPending})
		w.running[key] = started
		go started.run(ctx)
	}
	return w.running[key]
}

// wakeOwner wakes the trait that an object is, or was made for.
func (w *watches) wakeOwner(e *entry) {
	if e.trait.Name != "" && w.options.watches(e.trait.Namespace) {
		w.queue.Add(reconcile.Request{NamespacedName: e.trait})
	}
}

func (w *watches) wakeUsers(key watchKey) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, readers := range w.readers[key] {
		for trait := range readers {
			w.queue.Add(reconcile.Request{NamespacedName: trait})
		}
	}
}

func (w *watches) wakeReaders(key watchKey, e *entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, at := range append(e.slots(), slot{}, slot{namespace: e.Namespace}, slot{e.Namespace, nameTerm(e.Name)}) {
		for trait, read := range w.readers[key][at] {
			if slices.ContainsFunc(read.concerns, func(concerns func(*entry) bool) bool { return concerns(e) }) {
				w.queue.Add(reconcile.Request{NamespacedName: trait})
			}
		}
	}
}
