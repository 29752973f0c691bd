package kubesd

import (
	"slices"

	"gleaner.dev/gleaner/internal/kubemeta"
)

// term is something an object can be looked up by: a label, a label's key alone,
// or, as the zero term, nothing in particular.
type term struct {
	kubemeta.Pair
	anyValue bool
}

// termsFor returns terms of which an object must have one to meet the requirement.
func termsFor(r kubemeta.Requirement) []term {
	switch {
	case r.Negated || slices.Contains(r.Values, ""):
		return []term{{}}
	case r.Values == nil:
		return []term{{Pair: kubemeta.Pair{Key: r.Key}, anyValue: true}}
	}
	terms := make([]term, len(r.Values))
	for i, value := range r.Values {
		terms[i].Pair = kubemeta.Pair{Key: r.Key, Value: value}
	}
	return terms
}

// termsOf returns every term that an object with these labels has.
func termsOf(labels kubemeta.Pairs) []term {
	terms := make([]term, 1, 1+2*len(labels))
	for _, label := range labels {
		terms = append(terms, term{Pair: label}, term{Pair: kubemeta.Pair{Key: label.Key}, anyValue: true})
	}
	return terms
}
