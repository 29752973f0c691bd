package hierarchy

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// Side is a part of an agent that is selected, translated and run apart from the others.
type Side int

// The sides of an agent. To the last, an Integration is an instance that selects nothing.
const (
	Metrics Side = iota
	Logs
	Integrations
)

// Sides lists them all. Integrations come last, as they send to the instances of the others.
var Sides = []Side{Metrics, Logs, Integrations}

// List is a list of objects of one kind.
type List interface {
	metav1.ListInterface
	runtime.Object
}

// InstanceKind is the kind that an agent selects on this side.
func (s Side) InstanceKind() string {
	return [...]string{v1alpha1.MetricsInstanceKind, v1alpha1.LogsInstanceKind, v1alpha1.IntegrationKind}[s]
}

// NewInstance returns an empty object of that kind.
func (s Side) NewInstance() v1alpha1.Selectable {
	return [...]v1alpha1.Selectable{&v1alpha1.MetricsInstance{}, &v1alpha1.LogsInstance{}, &v1alpha1.Integration{}}[s]
}

// NewInstanceList returns an empty list of that kind.
func (s Side) NewInstanceList() List {
	return [...]List{&v1alpha1.MetricsInstanceList{}, &v1alpha1.LogsInstanceList{}, &v1alpha1.IntegrationList{}}[s]
}

// PodSettings returns the side's own, or nil.
func (s Side) PodSettings(agent *v1alpha1.GrafanaAgentSpec) *v1alpha1.PodSettings {
	return [...]*v1alpha1.PodSettings{agent.Metrics.Pod, agent.Logs.Pod, agent.Integrations.Pod}[s]
}

// IsAskedFor reports whether the agent has a selector for this side.
func (s Side) IsAskedFor(agent *v1alpha1.GrafanaAgent) bool {
	return s.selectors(&agent.Spec).objects != nil
}

// SelectorFields names the agent's selectors for this side.
func (s Side) SelectorFields() (objects, namespaces string) {
	return s.selectors(&v1alpha1.GrafanaAgentSpec{}).fields()
}

func (s Side) selectors(agent *v1alpha1.GrafanaAgentSpec) selectors {
	return [...]selectors{
		{"spec.metrics.instance", agent.Metrics.InstanceSelector, agent.Metrics.InstanceNamespaceSelector},
		{"spec.logs.instance", agent.Logs.InstanceSelector, agent.Logs.InstanceNamespaceSelector},
		{"spec.integrations.", agent.Integrations.Selector, agent.Integrations.NamespaceSelector},
	}[s]
}

// MonitorKinds lists the kinds that the side's instances select.
func (s Side) MonitorKinds() []MonitorKind { return kindsBySide[s] }

var kindsBySide = func() map[Side][]MonitorKind {
	bySide := map[Side][]MonitorKind{}
	for _, kind := range MonitorKinds {
		bySide[kind.Side] = append(bySide[kind.Side], kind)
	}
	return bySide
}()

// SideOf returns the side that an instance is for.
func SideOf(instance v1alpha1.Selectable) Side {
	switch instance.(type) {
	case *v1alpha1.LogsInstance:
		return Logs
	case *v1alpha1.Integration:
		return Integrations
	default:
		return Metrics
	}
}

func undecodable(instance v1alpha1.Selectable) string {
	switch instance := instance.(type) {
	case *v1alpha1.LogsInstance:
		return instance.Spec.Undecodable
	case *v1alpha1.Integration:
		return instance.Spec.Undecodable
	default:
		return instance.(*v1alpha1.MetricsInstance).Spec.Undecodable
	}
}
