package hierarchy

import (
	"encoding/json"
	"slices"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Monitor is a ServiceMonitor, PodMonitor or Probe. Its spec stays undecoded until it is
// translated: the CRDs are often someone else's, and one object that does not fit our types
// must not fail the list that holds all the others.
type Monitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec json.RawMessage `json:"spec,omitempty"`
}

func (m *Monitor) deepCopy() Monitor {
	return Monitor{TypeMeta: m.TypeMeta, ObjectMeta: *m.DeepCopy(), Spec: slices.Clone(m.Spec)}
}

// MonitorKind is one of the kinds of Monitor, as a client sees it.
type MonitorKind struct {
	Name string
	// NewObject and NewList return empty values of the kind's Go types.
	NewObject func() MonitorObject
	NewList   func() MonitorList
}

// MonitorObject is a Monitor of one kind.
type MonitorObject interface {
	metav1.Object
	runtime.Object
}

// MonitorList is a list of Monitors of one kind.
type MonitorList interface {
	metav1.ListInterface
	runtime.Object
	Monitors() []*Monitor
}

// MonitorKinds lists every kind of Monitor.
var MonitorKinds = []MonitorKind{
	kindOf[promv1.ServiceMonitor](promv1.ServiceMonitorsKind),
	kindOf[promv1.PodMonitor](promv1.PodMonitorsKind),
	kindOf[promv1.Probe](promv1.ProbesKind),
}

// AddMonitorsToScheme registers the Monitor kinds, in place of prometheus-operator's own types.
func AddMonitorsToScheme(scheme *runtime.Scheme) error {
	for _, kind := range MonitorKinds {
		scheme.AddKnownTypeWithName(promv1.SchemeGroupVersion.WithKind(kind.Name), kind.NewObject())
		scheme.AddKnownTypeWithName(promv1.SchemeGroupVersion.WithKind(kind.Name+"List"), kind.NewList())
	}
	metav1.AddToGroupVersion(scheme, promv1.SchemeGroupVersion)
	return nil
}

func kindOf[Kind any](name string) MonitorKind {
	return MonitorKind{
		Name:      name,
		NewObject: func() MonitorObject { return &typed[Kind]{} },
		NewList:   func() MonitorList { return &typedList[Kind]{} },
	}
}

// typed gives each kind the Go type of its own that a scheme needs.
type typed[Kind any] struct {
	Monitor `json:",inline"`
}

func (t *typed[Kind]) DeepCopyObject() runtime.Object { return &typed[Kind]{t.deepCopy()} }

type typedList[Kind any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []typed[Kind] `json:"items"`
}

func (l *typedList[Kind]) DeepCopyObject() runtime.Object {
	out := &typedList[Kind]{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, typed[Kind]{l.Items[i].deepCopy()})
	}
	return out
}

func (l *typedList[Kind]) Monitors() []*Monitor {
	monitors := make([]*Monitor, len(l.Items))
	for i := range l.Items {
		monitors[i] = &l.Items[i].Monitor
	}
	return monitors
}
