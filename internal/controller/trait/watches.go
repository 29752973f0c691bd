package trait

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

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
	// readers holds, by the namespace that they read in, what traits asked of each watch. "" is any.
	readers map[watchKey]map[string]map[types.NamespacedName]*reading
}

// reading is a trait's interest in one kind, in one namespace.
type reading struct {
	key       watchKey
	namespace string
	concerns  []func(*entry) bool
}

func newWatches(mgr manager.Manager, o *Options) (*watches, error) {
	w := &watches{options: o, running: map[watchKey]*watch{}, readers: map[watchKey]map[string]map[types.NamespacedName]*reading{}}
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
	for _, namespace := range slices.Compact([]string{e.Namespace, ""}) {
		for trait, read := range w.readers[key][namespace] {
			if slices.ContainsFunc(read.concerns, func(concerns func(*entry) bool) bool { return concerns(e) }) {
				w.queue.Add(reconcile.Request{NamespacedName: trait})
			}
		}
	}
}

// view is the cluster as one pass of one trait reads it.
type view struct {
	*watches
	trait    types.NamespacedName
	readings []*reading
}

// open notes the interest before anything is read, so that no change can slip in between.
func (v *view) open(kind schema.GroupVersionKind, namespace string, concerns func(*entry) bool) *watchState {
	key := watchKey{kind: kind}
	if len(v.options.Namespaces) > 0 {
		key.namespace = namespace
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.readers[key] == nil {
		v.readers[key] = map[string]map[types.NamespacedName]*reading{}
	}
	if v.readers[key][namespace] == nil {
		v.readers[key][namespace] = map[types.NamespacedName]*reading{}
	}
	read := v.readers[key][namespace][v.trait]
	if !slices.Contains(v.readings, read) {
		read = &reading{key: key, namespace: namespace}
		v.readers[key][namespace][v.trait], v.readings = read, append(v.readings, read)
	}
	if concerns != nil {
		read.concerns = append(read.concerns, concerns)
	}
	return v.ensure(key).state.Load()
}

// supersedes reports whether this pass has read the same kind, in the same namespace.
func (v *view) supersedes(earlier *reading) bool {
	return slices.ContainsFunc(v.readings, func(read *reading) bool { return read.key == earlier.key && read.namespace == earlier.namespace })
}

// release drops what an earlier pass read and this one did not.
func (v *view) release(earlier []*reading) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, read := range earlier {
		byNamespace := v.readers[read.key]
		if byNamespace[read.namespace][v.trait] != read {
			continue
		}
		if delete(byNamespace[read.namespace], v.trait); len(byNamespace[read.namespace]) == 0 {
			delete(byNamespace, read.namespace)
		}
		if len(byNamespace) == 0 && read.key.kind != traitKind && read.key.kind != monitorKind {
			v.running[read.key].stop()
			delete(v.running, read.key)
			delete(v.readers, read.key)
		}
	}
}

// get returns nil for an object that does not exist. Entries must not be modified.
func (v *view) get(kind schema.GroupVersionKind, namespace, name string) (*entry, error) {
	state := v.open(kind, namespace, func(e *entry) bool { return e.Name == name })
	if state.err != nil {
		return nil, state.err
	}
	object, _, err := state.objects.GetByKey(cache.NewObjectName(namespace, name).String())
	e, _ := object.(*entry)
	return e, err
}

// list returns the objects that match, ordered by name, in a namespace or with "" in all.
func (v *view) list(kind schema.GroupVersionKind, namespace string, matches func(*entry) bool) ([]*entry, error) {
	state := v.open(kind, namespace, matches)
	if state.err != nil {
		return nil, state.err
	}
	if namespace == "" {
		return filter(state.objects.List(), matches), nil
	}
	objects, err := state.objects.ByIndex(cache.NamespaceIndex, namespace)
	return filter(objects, matches), err
}

// made returns the objects in a namespace, or with "" in all, that were made for the trait.
func (v *view) made(kind schema.GroupVersionKind, namespace string) ([]*entry, error) {
	state := v.open(kind, namespace, nil) // They wake it as their owner.
	if state.err != nil {
		return nil, state.err
	}
	objects, err := state.objects.ByIndex(traitIndex, v.trait.String())
	return filter(objects, func(e *entry) bool { return namespace == "" || e.Namespace == namespace }), err
}

func filter(objects []any, matches func(*entry) bool) (entries []*entry) {
	for _, object := range objects {
		if e := object.(*entry); matches(e) {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return entries
}
