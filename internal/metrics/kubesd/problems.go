package kubesd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Problem is a resource that some job needs and that cannot be watched, or not in full.
type Problem struct {
	// Resource is its name in RBAC rules, such as "pods".
	Resource string `json:"resource"`
	// Namespace is empty for a watch of the whole cluster.
	Namespace string `json:"namespace"`
	Cause     string `json:"cause"`
}

func (p Problem) String() string {
	return fmt.Sprintf("cannot watch %s in %s: %s", p.Resource, cmp.Or(p.Namespace, "all namespaces"), p.Cause)
}

// Problems returns the current problems, sorted, at most one for each resource and
// namespace. A refused watch is none while another stands in for it.
func (h *Hub) Problems() []Problem {
	h.mu.Lock()
	defer h.mu.Unlock()
	problems := slices.AppendSeq(h.truncations(), maps.Values(h.problems))
	where := func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Resource, b.Resource))
	}
	slices.SortFunc(problems, func(a, b Problem) int { return cmp.Or(where(a, b), cmp.Compare(a.Cause, b.Cause)) })
	return slices.CompactFunc(problems, func(a, b Problem) bool { return where(a, b) == 0 })
}

// truncations finds the selected Services whose Endpoints Kubernetes has cut short.
func (h *Hub) truncations() []Problem {
	cut := index[string, string]{}
	for _, v := range h.views {
		if v.backends == nil || v.backends.resource != allEndpoints {
			continue
		}
		for r, e := range v.entries {
			if o := v.backends.get(r); o != nil && len(e.subscribers) > 0 {
				if state, _ := o.meta().annotations.Lookup(corev1.EndpointsOverCapacity); state == "truncated" {
					cut.add(r.namespace, r.name)
				}
			}
		}
	}
	var problems []Problem
	for namespace, names := range cut {
		problems = append(problems, Problem{allEndpoints.name, namespace, fmt.Sprintf(
			"Kubernetes cut the Endpoints of %s at 1,000 addresses: grant list and watch on endpointslices wherever endpoints has them",
			strings.Join(sets.List(names), ", "))})
	}
	return problems
}

func describe(failing sets.Set[*feed]) map[feedKey]Problem {
	problems := map[feedKey]Problem{}
	for f := range failing {
		cause := f.err.Error()
		if isRefusal(f.err) {
			cause += ": grant the collector's ServiceAccount list and watch on " + f.resource.name
		}
		problems[f.feedKey] = Problem{f.resource.name, f.namespace, cause}
	}
	return problems
}

func (h *Hub) logProblems(before, after map[feedKey]Problem) {
	for key, p := range after {
		if _, known := before[key]; !known {
			h.logger.Warn("Cannot watch for targets", "resource", p.Resource, "namespace", p.Namespace, "cause", p.Cause)
		}
	}
	for key, p := range before {
		if _, remains := after[key]; !remains {
			h.logger.Info("A discovery problem has ended", "resource", p.Resource, "namespace", p.Namespace)
		}
	}
}
