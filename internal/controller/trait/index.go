package trait

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

// slot is the objects of a namespace that have a term, such as a label or an owner. A pass reads
// slots and a change wakes their readers, so both cost by the slot's size and not the namespace's.
// An empty field stands for any.
type slot struct{ namespace, term string }

func (s slot) String() string { return s.namespace + " " + s.term }

func nameTerm(name string) string    { return "name " + name }
func ownerTerm(uid types.UID) string { return "owner " + string(uid) }

func labelTerms(labels map[string]string) (terms []string) {
	for key, value := range labels {
		terms = append(terms, key+"="+value)
	}
	return terms
}

// rarest returns the one of a selector's labels that the fewest other pods are likely to have.
func rarest(selector map[string]string) map[string]string {
	for _, key := range append([]string{"app.kubernetes.io/name", "app"}, slices.Sorted(maps.Keys(selector))...) {
		if value, ok := selector[key]; ok {
			return map[string]string{key: value}
		}
	}
	return nil
}

// slots returns those under which the object is indexed.
func (e *entry) slots() (slots []slot) {
	for _, term := range labelTerms(e.foundBy) {
		slots = append(slots, slot{e.Namespace, term})
	}
	for _, owner := range e.OwnerReferences {
		slots = append(slots, slot{e.Namespace, ownerTerm(owner.UID)})
	}
	return slots
}

const (
	slotIndex  = "slot"
	traitIndex = "trait"
)

var indexers = cache.Indexers{
	slotIndex: func(object any) (values []string, err error) {
		for _, at := range object.(*entry).slots() {
			values = append(values, at.String())
		}
		return values, nil
	},
	traitIndex: func(object any) ([]string, error) {
		if e := object.(*entry); e.trait.Name != "" {
			return []string{e.trait.String()}, nil
		}
		return nil, nil
	},
}
