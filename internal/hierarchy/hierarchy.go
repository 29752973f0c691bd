// Package hierarchy decides which instances an agent selects, and which monitors they select.
package hierarchy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// Objects is all that an agent could select. Nothing in it is modified.
type Objects struct {
	Instances []*v1alpha1.MetricsInstance
	// Monitors holds the monitors of each kind.
	Monitors map[string][]*Monitor
	// NamespaceLabels holds the labels of each namespace.
	NamespaceLabels map[string]labels.Set
}

// Tree is an agent with what it selects.
type Tree struct {
	Agent *v1alpha1.GrafanaAgent
	// Instances are ordered by namespace and name.
	Instances []Instance
}

// Instance is a MetricsInstance with what it selects.
type Instance struct {
	*v1alpha1.MetricsInstance
	Monitors []Selected
	// Err is set, and Monitors empty, when the instance's selectors are invalid or unreadable.
	Err error
}

// Selected is a monitor with its kind.
type Selected struct {
	Kind string
	*Monitor
}

// Resolve applies the selectors of an agent and its instances. It fails only on the agent's own.
func Resolve(agent *v1alpha1.GrafanaAgent, objects Objects) (*Tree, error) {
	if fault := agent.Spec.Undecodable; fault != "" {
		return nil, errors.New(fault)
	}
	metrics := agent.Spec.Metrics
	selects, err := objects.matcher(agent.Namespace, selectors{"spec.metrics.instance", metrics.InstanceSelector, metrics.InstanceNamespaceSelector})
	if err != nil {
		return nil, err
	}
	tree := &Tree{Agent: agent}
	for _, instance := range objects.Instances {
		if selects(instance) {
			monitors, err := objects.monitorsOf(instance)
			tree.Instances = append(tree.Instances, Instance{MetricsInstance: instance, Monitors: monitors, Err: err})
		}
	}
	slices.SortFunc(tree.Instances, func(a, b Instance) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return tree, nil
}

// Selects reports whether any of the instance's selectors for the kind is set.
func Selects(instance *v1alpha1.MetricsInstance, kind string) bool {
	monitorKind, _ := KindNamed(kind)
	return monitorKind.selectors(&instance.Spec).objects != nil
}

// CheckSelectors returns the fault in an instance's selectors, if they have one.
func CheckSelectors(instance *v1alpha1.MetricsInstance) error {
	_, err := Objects{}.monitorsOf(instance)
	return err
}

func (o Objects) monitorsOf(instance *v1alpha1.MetricsInstance) ([]Selected, error) {
	if fault := instance.Spec.Undecodable; fault != "" {
		return nil, errors.New(fault)
	}
	var selected []Selected
	for _, kind := range MonitorKinds {
		selects, err := o.matcher(instance.Namespace, kind.selectors(&instance.Spec))
		if err != nil {
			return nil, err
		}
		for _, monitor := range o.Monitors[kind.Name] {
			if selects(monitor) {
				selected = append(selected, Selected{Kind: kind.Name, Monitor: monitor})
			}
		}
	}
	return selected, nil
}

// selectors are the fields <field>Selector and <field>NamespaceSelector.
type selectors struct {
	field               string
	objects, namespaces *metav1.LabelSelector
}

// matcher selects nothing without an object selector, and only at home without a namespace selector.
func (o Objects) matcher(home string, s selectors) (func(metav1.Object) bool, error) {
	objects, err := metav1.LabelSelectorAsSelector(s.objects)
	if err != nil {
		return nil, fmt.Errorf("%sSelector: %w", s.field, err)
	}
	namespaces, err := metav1.LabelSelectorAsSelector(s.namespaces)
	if err != nil {
		return nil, fmt.Errorf("%sNamespaceSelector: %w", s.field, err)
	}
	return func(object metav1.Object) bool {
		if !objects.Matches(labels.Set(object.GetLabels())) {
			return false
		}
		if s.namespaces == nil {
			return object.GetNamespace() == home
		}
		// A namespace not yet seen must not pass for one without labels, which NotIn would select.
		namespaceLabels, known := o.NamespaceLabels[object.GetNamespace()]
		return namespaces.Empty() || known && namespaces.Matches(namespaceLabels)
	}, nil
}
