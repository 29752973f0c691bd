// Package kubemeta has what the discovery of metrics targets and of logs share: the meaning of a selector,
// and the __meta_kubernetes labels of a pod, which are those of Prometheus.
package kubemeta

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Pair is a label or an annotation.
type Pair struct{ Key, Value string }

// Pairs are sorted by key. They take a fraction of a map's memory.
type Pairs []Pair

// PairsOf returns nil for an empty map.
func PairsOf(m map[string]string) Pairs {
	if len(m) == 0 {
		return nil
	}
	p := make(Pairs, 0, len(m))
	for key, value := range m {
		p = append(p, Pair{key, value})
	}
	slices.SortFunc(p, func(a, b Pair) int { return cmp.Compare(a.Key, b.Key) })
	return p
}

// Lookup finds a key.
func (p Pairs) Lookup(key string) (value string, present bool) {
	i, present := slices.BinarySearchFunc(p, key, func(a Pair, key string) int { return cmp.Compare(a.Key, key) })
	if !present {
		return "", false
	}
	return p[i].Value, true
}

// Selector is a conjunction. Unlike Kubernetes's, it reads an absent label as
// the empty value and accepts any text, as the Grafana Agent Operator does.
type Selector []Requirement

// Requirement is a condition on one label.
type Requirement struct {
	Key string
	// Values is nil when only the label's presence matters.
	Values  []string
	Negated bool
}

// CompileSelector refuses an operator that it does not know.
func CompileSelector(source metav1.LabelSelector) (Selector, error) {
	var s Selector
	for _, label := range PairsOf(source.MatchLabels) {
		s = append(s, Requirement{Key: label.Key, Values: []string{label.Value}})
	}
	for i, expression := range source.MatchExpressions {
		r := Requirement{Key: expression.Key}
		switch expression.Operator {
		case metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn:
			r.Negated = expression.Operator == metav1.LabelSelectorOpNotIn
			r.Values = slices.Compact(slices.Sorted(slices.Values(expression.Values)))
			if len(r.Values) == 0 {
				r.Values = []string{""}
			}
		case metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist:
			r.Negated = expression.Operator == metav1.LabelSelectorOpDoesNotExist
		default:
			return nil, fmt.Errorf("selector.matchExpressions[%d].operator %q: use In, NotIn, Exists or DoesNotExist",
				i, expression.Operator)
		}
		s = append(s, r)
	}
	return s, nil
}

// Matches reports whether the labels meet every requirement.
func (s Selector) Matches(labels Pairs) bool {
	for _, r := range s {
		value, holds := labels.Lookup(r.Key)
		if r.Values != nil {
			_, holds = slices.BinarySearch(r.Values, value)
		}
		if holds == r.Negated {
			return false
		}
	}
	return true
}

// CheckNamespaces refuses a name that no namespace can have.
func CheckNamespaces(namespaces []string) error {
	for _, namespace := range namespaces {
		if faults := validation.IsDNS1123Label(namespace); len(faults) > 0 {
			return fmt.Errorf("namespace %q: %s", namespace, faults[0])
		}
	}
	return nil
}
