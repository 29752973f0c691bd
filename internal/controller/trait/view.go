package trait

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

// view is the cluster as one pass of one trait reads it. The entries that it returns are ordered by
// name, and must not be modified.
type view struct {
	*watches
	trait    types.NamespacedName
	readings []*reading
}

// open notes the interest before anything is read, so that no change can slip in between.
func (v *view) open(kind schema.GroupVersionKind, at slot, concerns func(*entry) bool) (cache.Indexer, error) {
	key := watchKey{kind: kind}
	if len(v.options.Namespaces) > 0 {
		key.namespace = at.namespace
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.readers[key] == nil {
		v.readers[key] = map[slot]map[types.NamespacedName]*reading{}
	}
	if v.readers[key][at] == nil {
		v.readers[key][at] = map[types.NamespacedName]*reading{}
	}
	read := v.readers[key][at][v.trait]
	if !slices.Contains(v.readings, read) {
		read = &reading{key: key, slot: at}
		v.readers[key][at][v.trait], v.readings = read, append(v.readings, read)
	}
	read.concerns = append(read.concerns, concerns)
	state := v.ensure(key).state.Load()
	return state.objects, state.err
}

// supersedes reports whether this pass has read the same slot.
func (v *view) supersedes(earlier *reading) bool {
	return slices.ContainsFunc(v.readings, func(read *reading) bool { return read.key == earlier.key && read.slot == earlier.slot })
}

// release drops what an earlier pass read and this one did not.
func (v *view) release(earlier []*reading) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, read := range earlier {
		slots := v.readers[read.key]
		if slots[read.slot][v.trait] != read {
			continue
		}
		if delete(slots[read.slot], v.trait); len(slots[read.slot]) == 0 {
			delete(slots, read.slot)
		}
		if len(slots) == 0 && !slices.Contains(lastingKinds, read.key.kind) {
			v.running[read.key].stop()
			delete(v.running, read.key)
			delete(v.readers, read.key)
		}
	}
}

func anyEntry(*entry) bool { return true }

// get returns nil for an object that does not exist.
func (v *view) get(kind schema.GroupVersionKind, namespace, name string) (*entry, error) {
	objects, err := v.open(kind, slot{namespace, nameTerm(name)}, anyEntry)
	if err != nil {
		return nil, err
	}
	object, _, err := objects.GetByKey(cache.NewObjectName(namespace, name).String())
	e, _ := object.(*entry)
	return e, err
}

// find returns the objects that have any of the terms, and match.
func (v *view) find(kind schema.GroupVersionKind, namespace string, terms []string, matches func(*entry) bool) ([]*entry, error) {
	var found []any
	for _, term := range terms {
		objects, err := v.open(kind, slot{namespace, term}, matches)
		if err != nil {
			return nil, err
		}
		inSlot, err := objects.ByIndex(slotIndex, slot{namespace, term}.String())
		if err != nil {
			return nil, err
		}
		found = append(found, inSlot...)
	}
	return slices.Compact(filter(found, matches)), nil
}

// all returns the objects that match, in one of the scopes.
func (v *view) all(kind schema.GroupVersionKind, scope string, matches func(*entry) bool) ([]*entry, error) {
	objects, err := v.open(kind, slot{namespace: scope}, matches)
	if err != nil {
		return nil, err
	}
	return filter(objects.List(), matches), nil
}

// made returns the objects in a namespace, or with "" in all, that were made for the trait.
func (v *view) made(kind schema.GroupVersionKind, namespace string) ([]*entry, error) {
	objects, err := v.open(kind, slot{namespace, nameTerm(nameIn(namespace, v.trait))}, anyEntry)
	if err != nil {
		return nil, err
	}
	found, err := objects.ByIndex(traitIndex, v.trait.String())
	return filter(found, func(e *entry) bool { return namespace == "" || e.Namespace == namespace }), err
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
