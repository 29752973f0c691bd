package kubesd

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// pair is a label or an annotation.
type pair struct{ key, value string }

// pairs are sorted by key. They take a fraction of a map's memory.
type pairs []pair

func pairsOf(m map[string]string) pairs {
	if len(m) == 0 {
		return nil
	}
	p := make(pairs, 0, len(m))
	for key, value := range m {
		p = append(p, pair{key, value})
	}
	slices.SortFunc(p, func(a, b pair) int { return cmp.Compare(a.key, b.key) })
	return p
}

func (p pairs) get(key string) (value string, present bool) {
	i, present := slices.BinarySearchFunc(p, key, func(a pair, key string) int { return cmp.Compare(a.key, key) })
	if !present {
		return "", false
	}
	return p[i].value, true
}

// selector is a conjunction. Unlike Kubernetes's, it reads an absent label as
// the empty value and accepts any text, as the Grafana Agent Operator does.
type selector []requirement

type requirement struct {
	key string
	// values is nil when only the label's presence matters.
	values  []string
	negated bool
}

func compileSelector(source metav1.LabelSelector) (selector, error) {
	var s selector
	for _, label := range pairsOf(source.MatchLabels) {
		s = append(s, requirement{key: label.key, values: []string{label.value}})
	}
	for i, expression := range source.MatchExpressions {
		r := requirement{key: expression.Key}
		switch expression.Operator {
		case metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn:
			r.negated = expression.Operator == metav1.LabelSelectorOpNotIn
			r.values = slices.Compact(slices.Sorted(slices.Values(expression.Values)))
			if len(r.values) == 0 {
				r.values = []string{""}
			}
		case metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist:
			r.negated = expression.Operator == metav1.LabelSelectorOpDoesNotExist
		default:
			return nil, fmt.Errorf("selector.matchExpressions[%d].operator %q: use In, NotIn, Exists or DoesNotExist",
				i, expression.Operator)
		}
		s = append(s, r)
	}
	return s, nil
}

func (s selector) matches(labels pairs) bool {
	for _, r := range s {
		value, holds := labels.get(r.key)
		if r.values != nil {
			_, holds = slices.BinarySearch(r.values, value)
		}
		if holds == r.negated {
			return false
		}
	}
	return true
}

// term is something an object can be looked up by: a label, a label's key alone,
// or, as the zero term, nothing in particular.
type term struct {
	pair
	anyValue bool
}

// terms returns terms of which an object must have one to meet the requirement.
func (r requirement) terms() []term {
	switch {
	case r.negated || slices.Contains(r.values, ""):
		return []term{{}}
	case r.values == nil:
		return []term{{pair: pair{key: r.key}, anyValue: true}}
	}
	terms := make([]term, len(r.values))
	for i, value := range r.values {
		terms[i].pair = pair{r.key, value}
	}
	return terms
}

// terms returns every term that an object with these labels has.
func (p pairs) terms() []term {
	terms := make([]term, 1, 1+2*len(p))
	for _, label := range p {
		terms = append(terms, term{pair: label}, term{pair: pair{key: label.key}, anyValue: true})
	}
	return terms
}
