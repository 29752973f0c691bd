package hierarchy

import (
	"encoding/json"
	"slices"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	promv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// Monitor is a ServiceMonitor, PodMonitor, Probe, ScrapeConfig or PodLogs. Its spec stays undecoded
// until it is translated: the CRDs are often someone else's, and one object that does not fit our types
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
	Side Side
	// NewObject and NewList return empty values of the kind's Go types.
	NewObject func() MonitorObject
	NewList   func() MonitorList

	version   schema.GroupVersion
	selectors func(v1alpha1.Selectable) selectors
}

// GVK returns the kind with its group and version.
func (k MonitorKind) GVK() schema.GroupVersionKind { return k.version.WithKind(k.Name) }

// Selectors returns an instance's selectors for the kind, which are the fields <field>Selector
// and <field>NamespaceSelector.
func (k MonitorKind) Selectors(instance v1alpha1.Selectable) (field string, objects, namespaces *metav1.LabelSelector) {
	s := k.selectors(instance)
	return s.field, s.objects, s.namespaces
}

// HasStatus reports whether the kind is Gleaner's own, whose objects it reports on.
func (k MonitorKind) HasStatus() bool { return k.version == v1alpha1.GroupVersion }

// KindNamed returns the one of MonitorKinds that has the name.
func KindNamed(name string) (MonitorKind, bool) {
	i := slices.IndexFunc(MonitorKinds, func(kind MonitorKind) bool { return kind.Name == name })
	if i < 0 {
		return MonitorKind{}, false
	}
	return MonitorKinds[i], true
}

// MonitorObject is a Monitor of one kind.
type MonitorObject interface {
	v1alpha1.Selectable
	AsMonitor() *Monitor
}

// AsMonitor returns the part that every kind has.
func (m *Monitor) AsMonitor() *Monitor { return m }

// MonitorList is a list of Monitors of one kind.
type MonitorList interface {
	metav1.ListInterface
	runtime.Object
	Monitors() []*Monitor
}

// MonitorKinds lists every kind of Monitor.
var MonitorKinds = []MonitorKind{
	kindOf[promv1.ServiceMonitor](promv1.SchemeGroupVersion, promv1.ServiceMonitorsKind, func(i *v1alpha1.MetricsInstance) selectors {
		return selectors{"spec.serviceMonitor", i.Spec.ServiceMonitorSelector, i.Spec.ServiceMonitorNamespaceSelector}
	}),
	kindOf[promv1.PodMonitor](promv1.SchemeGroupVersion, promv1.PodMonitorsKind, func(i *v1alpha1.MetricsInstance) selectors {
		return selectors{"spec.podMonitor", i.Spec.PodMonitorSelector, i.Spec.PodMonitorNamespaceSelector}
	}),
	kindOf[promv1.Probe](promv1.SchemeGroupVersion, promv1.ProbesKind, func(i *v1alpha1.MetricsInstance) selectors {
		return selectors{"spec.probe", i.Spec.ProbeSelector, i.Spec.ProbeNamespaceSelector}
	}),
	kindOf[promv1alpha1.ScrapeConfig](promv1alpha1.SchemeGroupVersion, promv1alpha1.ScrapeConfigsKind, func(i *v1alpha1.MetricsInstance) selectors {
		return selectors{"spec.scrapeConfig", i.Spec.ScrapeConfigSelector, i.Spec.ScrapeConfigNamespaceSelector}
	}),
	kindOf[v1alpha1.PodLogs](v1alpha1.GroupVersion, v1alpha1.PodLogsKind, func(i *v1alpha1.LogsInstance) selectors {
		return selectors{"spec.podLogs", i.Spec.PodLogsSelector, i.Spec.PodLogsNamespaceSelector}
	}),
}

// AddToScheme registers agents, instances and monitors, the last in place of their APIs' own types.
func AddToScheme(scheme *runtime.Scheme) error {
	for _, kind := range MonitorKinds {
		scheme.AddKnownTypeWithName(kind.GVK(), kind.NewObject())
		scheme.AddKnownTypeWithName(kind.version.WithKind(kind.Name+"List"), kind.NewList())
		metav1.AddToGroupVersion(scheme, kind.version)
	}
	return v1alpha1.AddAllButPodLogsToScheme(scheme)
}

func kindOf[Kind any, Parent v1alpha1.Selectable](version schema.GroupVersion, name string, of func(Parent) selectors) MonitorKind {
	return MonitorKind{
		Name: name, Side: SideOf(*new(Parent)), version: version,
		selectors: func(instance v1alpha1.Selectable) selectors { return of(instance.(Parent)) },
		NewObject: func() MonitorObject { return &typed[Kind]{} },
		NewList:   func() MonitorList { return &typedList[Kind]{} },
	}
}

// typed gives each kind the Go type of its own that a scheme needs.
type typed[Kind any] struct {
	Monitor `json:",inline"`
	Status  status `json:"status,omitzero"`
}

func (t *typed[Kind]) Reports() *v1alpha1.Reports { return &t.Status.Reports }

func (t *typed[Kind]) DeepCopyObject() runtime.Object {
	return &typed[Kind]{t.deepCopy(), status{*t.Status.DeepCopy()}}
}

// status is empty for the kinds that are not ours.
type status struct{ v1alpha1.Reports }

// UnmarshalJSON passes over what does not fit, as another's status must not fail the list either.
func (s *status) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &s.Reports) != nil {
		*s = status{}
	}
	return nil
}

type typedList[Kind any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []typed[Kind] `json:"items"`
}

func (l *typedList[Kind]) DeepCopyObject() runtime.Object {
	out := &typedList[Kind]{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].DeepCopyObject().(*typed[Kind]))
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
