package kubesd

import (
	"slices"
	"weak"

	"github.com/prometheus/prometheus/discovery/targetgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"gleaner.dev/gleaner/internal/kubemeta"
)

// entry is an object that subscriptions can select: a Service, Pod or Ingress.
type entry struct {
	ref
	view        *view
	labels      kubemeta.Pairs
	subscribers sets.Set[*subscription]

	// The groups are weak so that jobs share one while any of them holds it, and no longer.
	plain, withNodes weak.Pointer[targetgroup.Group]
	// reads are the pods and nodes that were looked up to build the groups.
	reads []ref
}

// index maps each key to a set, and holds no empty one.
type index[K, V comparable] map[K]sets.Set[V]

func (x index[K, V]) add(key K, value V) {
	if x[key] == nil {
		x[key] = sets.Set[V]{}
	}
	x[key].Insert(value)
}

func (x index[K, V]) remove(key K, value V) {
	if x[key].Delete(value).Len() == 0 {
		delete(x, key)
	}
}

// router matches entries with subscriptions. Both are indexed by term, so a new
// one of either is compared only with the few of the other that it may match.
type router struct {
	entries       map[ref]*entry
	entriesByTerm index[term, *entry]
	// anchors are the terms under which each subscription is indexed.
	anchors           map[*subscription][]term
	subscribersByTerm index[term, *subscription]
	// readers are the entries to rebuild when a pod or a node changes. A node's ref has no namespace.
	readers map[ref][]*entry
}

func newRouter() router {
	return router{
		entries:           map[ref]*entry{},
		entriesByTerm:     index[term, *entry]{},
		anchors:           map[*subscription][]term{},
		subscribersByTerm: index[term, *subscription]{},
		readers:           map[ref][]*entry{},
	}
}

func (r *router) addSubscriber(s *subscription) {
	anchor := r.rarestTerms(s.selector)
	r.anchors[s] = anchor
	for _, t := range anchor {
		r.subscribersByTerm.add(t, s)
	}
	r.eachMatch(s.selector, anchor, s.attach)
}

// eachMatch visits the entries that the selector picks among those that have one of its terms.
func (r *router) eachMatch(s kubemeta.Selector, terms []term, visit func(*entry)) {
	for _, t := range terms {
		for e := range r.entriesByTerm[t] {
			if s.Matches(e.labels) {
				visit(e)
			}
		}
	}
}

func (r *router) removeSubscriber(s *subscription) {
	for _, t := range r.anchors[s] {
		r.subscribersByTerm.remove(t, s)
	}
	delete(r.anchors, s)
}

// rarestTerms picks the requirement to index a selector by. Counting subscribers too
// avoids a label that all monitors share, even before any object is known.
func (r *router) rarestTerms(s kubemeta.Selector) []term {
	best, lowest := []term{{}}, -1
	for _, requirement := range s {
		terms, cost := termsFor(requirement), 0
		if terms[0] == (term{}) {
			continue
		}
		for _, t := range terms {
			cost += len(r.entriesByTerm[t]) + len(r.subscribersByTerm[t])
		}
		if lowest < 0 || cost < lowest {
			best, lowest = terms, cost
		}
	}
	return best
}

// addEntry indexes the entry and hands it to the subscriptions that select it.
func (r *router) addEntry(e *entry) {
	r.entries[e.ref] = e
	for _, t := range termsOf(e.labels) {
		r.entriesByTerm.add(t, e)
		for s := range r.subscribersByTerm[t] {
			if s.selector.Matches(e.labels) {
				s.attach(e)
			}
		}
	}
}

func (r *router) removeEntry(e *entry) {
	delete(r.entries, e.ref)
	for _, t := range termsOf(e.labels) {
		r.entriesByTerm.remove(t, e)
	}
	for s := range e.subscribers {
		s.detach(e)
	}
	r.forgetGroups(e)
}

// touch has the entry's group rebuilt and sent again.
func (r *router) touch(e *entry) {
	r.forgetGroups(e)
	for s := range e.subscribers {
		s.mark(e.ref)
	}
}

func (r *router) touchReaders(of ref) {
	for _, e := range slices.Clone(r.readers[of]) {
		r.touch(e)
	}
}

func (r *router) noteRead(e *entry, of ref) {
	if !slices.Contains(r.readers[of], e) {
		r.readers[of] = append(r.readers[of], e)
		e.reads = append(e.reads, of)
	}
}

func (r *router) forgetGroups(e *entry) {
	for _, of := range e.reads {
		r.readers[of] = slices.DeleteFunc(r.readers[of], func(reader *entry) bool { return reader == e })
		if len(r.readers[of]) == 0 {
			delete(r.readers, of)
		}
	}
	e.reads = nil
	e.plain, e.withNodes = weak.Pointer[targetgroup.Group]{}, weak.Pointer[targetgroup.Group]{}
}
