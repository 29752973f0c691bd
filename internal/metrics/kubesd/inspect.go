package kubesd

import (
	"slices"

	"github.com/prometheus/prometheus/discovery/targetgroup"
)

// Inspector is implemented by the configurations that Hub.Config returns.
type Inspector interface {
	// Inspect looks at what the hub knows now. It opens no watch.
	Inspect() Findings
}

// Findings are how far a query gets.
type Findings struct {
	Role Role
	// Namespaces holds only the empty string if the query is for all.
	Namespaces []string
	// Problems are the failing watches of objects that the query selects or takes addresses from.
	Problems []Problem
	// Waiting means that some watch has been neither listed nor refused yet.
	Waiting bool
	// Selected are the objects that match the selector, as namespace/name, sorted.
	Selected []string
	// Groups are the targets of each. They are shared and must not be changed.
	Groups []*targetgroup.Group
}

// Inspect implements Inspector.
func (c *config) Inspect() Findings {
	found := Findings{Role: c.role, Namespaces: c.namespaces}
	selected := c.survey(&found)
	slices.SortFunc(selected, func(a, b *entry) int { return a.compare(b.ref) })
	for _, e := range selected {
		if group := c.groupIfCurrent(e); group != nil {
			found.Selected, found.Groups = append(found.Selected, e.namespace+"/"+e.name), append(found.Groups, group)
		}
	}
	return found
}

func (c *config) survey(found *Findings) (selected []*entry) {
	c.hub.mu.Lock()
	defer c.hub.mu.Unlock()
	if nodes := c.hub.views[nodeView]; c.withNodes && (nodes == nil || !nodes.settled) {
		found.Waiting = true
	}
	for _, namespace := range c.namespaces {
		v := c.hub.views[viewKey{c.role, namespace}]
		if v == nil {
			found.Waiting = true
			continue
		}
		found.Waiting = found.Waiting || !v.settled
		for _, f := range v.failing {
			if problem := c.hub.problems[f.feedKey]; !slices.Contains(found.Problems, problem) {
				found.Problems = append(found.Problems, problem)
			}
		}
		v.eachMatch(c.selector, v.rarestTerms(c.selector), func(e *entry) { selected = append(selected, e) })
	}
	return selected
}

// groupIfCurrent locks for one group at a time, so that an inspection does not hold up discovery.
func (c *config) groupIfCurrent(e *entry) *targetgroup.Group {
	c.hub.mu.Lock()
	defer c.hub.mu.Unlock()
	if e.view.entries[e.ref] != e || c.withNodes && c.hub.views[nodeView] == nil {
		return nil
	}
	return c.hub.group(e, c.withNodes)
}
