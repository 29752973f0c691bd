// Package hierarchy decides which instances an agent selects, and which monitors they select.
package hierarchy

import (
	"cmp"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// Objects is all that an agent could select. Nothing in it is modified.
type Objects struct {
	// Instances may be of any side.
	Instances []v1alpha1.Selectable
	// Monitors holds the monitors of each kind.
	Monitors map[string][]*Monitor
	// NamespaceLabels holds the labels of each namespace.
	NamespaceLabels map[string]labels.Set
}

// Tree is an agent with what it selects on one side.
type Tree struct {
	Side  Side
	Agent *v1alpha1.GrafanaAgent
	// Instances are ordered by namespace and name.
	Instances []Instance
}

// Instance is a MetricsInstance, LogsInstance or Integration with what it selects.
type Instance struct {
	v1alpha1.Selectable
	Monitors []Selected
	// Err is set, and Monitors empty, when the instance's selectors are invalid or unreadable.
	Err error

	matchers map[string]matcher // By kind.
}

// Selected is a monitor with its kind.
type Selected struct {
	Kind string
	*Monitor
}

// Key names a monitor.
type Key struct {
	Kind, Namespace, Name string
}

// Key returns the monitor's.
func (s Selected) Key() Key { return Key{Kind: s.Kind, Namespace: s.Namespace, Name: s.Name} }

// Resolve applies the selectors of an agent and its instances. It fails only on the agent's own.
func (s Side) Resolve(agent *v1alpha1.GrafanaAgent, objects Objects) (*Tree, error) {
	if fault := agent.Spec.Undecodable; fault != "" {
		return nil, errors.New(fault)
	}
	selects, err := objects.matcher(agent.Namespace, s.selectors(&agent.Spec))
	if err != nil {
		return nil, err
	}
	tree := &Tree{Side: s, Agent: agent}
	for _, instance := range objects.sortedInstances() {
		if SideOf(instance) == s && selects.matches(instance) {
			tree.Instances = append(tree.Instances, objects.instance(instance))
		}
	}
	tree.Select(objects.Monitors)
	return tree, nil
}

func (o Objects) sortedInstances() []v1alpha1.Selectable {
	return slices.SortedFunc(slices.Values(o.Instances), func(a, b v1alpha1.Selectable) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
}

func (o Objects) instance(from v1alpha1.Selectable) Instance {
	if fault := undecodable(from); fault != "" {
		return Instance{Selectable: from, Err: errors.New(fault)}
	}
	matchers := map[string]matcher{}
	for _, kind := range SideOf(from).MonitorKinds() {
		var err error
		if matchers[kind.Name], err = o.matcher(from.GetNamespace(), kind.selectors(from)); err != nil {
			return Instance{Selectable: from, Err: err}
		}
	}
	return Instance{Selectable: from, matchers: matchers}
}

// Select gives each instance its monitors from among these.
func (t *Tree) Select(monitors map[string][]*Monitor) {
	for i := range t.Instances {
		instance := &t.Instances[i]
		instance.Monitors = nil
		for _, kind := range t.Side.MonitorKinds() {
			for _, monitor := range monitors[kind.Name] {
				if candidate := (Selected{Kind: kind.Name, Monitor: monitor}); instance.Selects(candidate) {
					instance.Monitors = append(instance.Monitors, candidate)
				}
			}
		}
	}
}

// Selects reports whether any instance selects the monitor. It may be called while Select runs.
func (t *Tree) Selects(monitor Selected) bool {
	for i := range t.Instances {
		if t.Instances[i].Selects(monitor) {
			return true
		}
	}
	return false
}

// ReadsNamespaceLabels reports whether a namespace's labels can change which monitors are selected.
func (t *Tree) ReadsNamespaceLabels() bool {
	for i := range t.Instances {
		for _, m := range t.Instances[i].matchers {
			if m.namespaces != nil && !m.namespaces.Empty() {
				return true
			}
		}
	}
	return false
}

// Selects reports whether the monitor matches the instance's selectors.
func (i *Instance) Selects(monitor Selected) bool {
	m, valid := i.matchers[monitor.Kind]
	return valid && m.matches(monitor)
}

// Selects reports whether any of the instance's selectors for the kind is set.
func Selects(instance v1alpha1.Selectable, kind string) bool {
	monitorKind, _ := KindNamed(kind)
	return monitorKind.selectors(instance).objects != nil
}

// CheckSelectors returns the fault in an instance's selectors, if they have one.
func CheckSelectors(instance v1alpha1.Selectable) error {
	return Objects{}.instance(instance).Err
}
