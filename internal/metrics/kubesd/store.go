package kubesd

import (
	"iter"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"
)

var _ cache.TransformingStore = (*feed)(nil)

// get returns nil if there is no such object, or no feed.
func (f *feed) get(r ref) object {
	if f == nil {
		return nil
	}
	return f.objects[r.namespace][r.name]
}

// in yields the objects of a namespace, or of all.
func (f *feed) in(namespace string) iter.Seq2[ref, object] {
	return func(yield func(ref, object) bool) {
		if f == nil {
			return
		}
		scope := f.objects
		if namespace != "" {
			scope = map[string]map[string]object{namespace: f.objects[namespace]}
		}
		for _, byName := range scope {
			for _, o := range byName {
				if !yield(o.meta().ref, o) {
					return
				}
			}
		}
	}
}

// Transformer trims a streamed list as it arrives, so that it is never held whole.
func (*feed) Transformer() cache.TransformFunc {
	return func(item any) (any, error) { return trim(item), nil }
}

// Add implements cache.ReflectorStore.
func (f *feed) Add(item any) error { return f.Update(item) }

// Update implements cache.ReflectorStore.
func (f *feed) Update(item any) error {
	o := trim(item)
	f.hub.mu.Lock()
	defer f.hub.mu.Unlock()
	f.put(o)
	return nil
}

// Delete implements cache.ReflectorStore.
func (f *feed) Delete(item any) error {
	r := trim(item).meta().ref
	f.hub.mu.Lock()
	defer f.hub.mu.Unlock()
	f.remove(r)
	return nil
}

// Replace implements cache.ReflectorStore. Only what differs from the last list reaches a job.
func (f *feed) Replace(items []any, _ string) error {
	objects := make([]object, len(items))
	present := make(sets.Set[ref], len(items))
	for i, item := range items {
		objects[i] = trim(item)
		present.Insert(objects[i].meta().ref)
	}

	f.hub.mu.Lock()
	defer f.hub.mu.Unlock()
	for r := range f.in("") {
		if !present.Has(r) {
			f.remove(r)
		}
	}
	for _, o := range objects {
		f.put(o)
	}
	f.listed = true
	if f.streaming {
		f.setError(nil)
	}
	f.hub.replan.raise()
	return nil
}

// Resync implements cache.ReflectorStore.
func (*feed) Resync() error { return nil }

func (f *feed) put(o object) {
	r := o.meta().ref
	old := f.get(r)
	if reflect.DeepEqual(old, o) {
		return
	}
	if f.objects[r.namespace] == nil {
		f.objects[r.namespace] = map[string]object{}
	}
	f.objects[r.namespace][r.name] = o
	f.unindex(old)
	if slice, ok := o.(*backends); ok && f.resource == endpointSlices {
		f.byService[slice.service] = append(f.byService[slice.service], slice)
	}
	if f.listed {
		f.hub.objectChanged(f, o)
	}
}

func (f *feed) remove(r ref) {
	old := f.get(r)
	if old == nil {
		return
	}
	delete(f.objects[r.namespace], r.name)
	if len(f.objects[r.namespace]) == 0 {
		delete(f.objects, r.namespace)
	}
	f.unindex(old)
	f.hub.objectChanged(f, old)
}

// unindex takes a slice from its Service, which the slice's next version may not share.
func (f *feed) unindex(o object) {
	slice, ok := o.(*backends)
	if !ok || f.resource != endpointSlices {
		return
	}
	f.byService[slice.service] = slices.DeleteFunc(f.byService[slice.service], func(b *backends) bool { return b == slice })
	if len(f.byService[slice.service]) == 0 {
		delete(f.byService, slice.service)
	}
	f.hub.objectChanged(f, slice)
}
