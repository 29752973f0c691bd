package trait

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
)

var (
	traitKind     = oam.GroupVersion.WithKind(oam.MetricsTraitKind)
	monitorKind   = promv1.SchemeGroupVersion.WithKind(promv1.ServiceMonitorsKind)
	instanceKind  = v1alpha1.GroupVersion.WithKind(v1alpha1.MetricsInstanceKind)
	serviceKind   = corev1.SchemeGroupVersion.WithKind("Service")
	podKind       = corev1.SchemeGroupVersion.WithKind("Pod")
	namespaceKind = corev1.SchemeGroupVersion.WithKind("Namespace")
)

// entry is what is kept of an object. A change to anything else wakes no trait.
type entry struct {
	metav1.ObjectMeta
	// trait is the one that the object is, or was made for.
	trait types.NamespacedName
	// foundBy holds the labels under which it is indexed.
	foundBy map[string]string
	// value is of the kind's own type. With err set the object did not fit it, and fails alone.
	value any
	err   error
}

func (e *entry) isOwnedBy(owner types.UID) bool {
	return slices.ContainsFunc(e.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == owner })
}

// kindSource says how a kind is watched, and what is kept of it.
type kindSource struct {
	metadataOnly bool
	// label and fields, if set, select the objects.
	label, fields string
	fill          func(e *entry, from metav1.Object)
}

func sourceOf(kind schema.GroupVersionKind) kindSource {
	switch kind {
	case traitKind:
		return kindSource{fill: fillTrait}
	case monitorKind:
		return kindSource{metadataOnly: true, label: traitLabel, fill: fillGenerated}
	case serviceKind:
		return kindSource{fill: fillService}
	case instanceKind:
		return kindSource{fill: fillInstance}
	case podKind:
		// A pod that has ended is behind no Service.
		return kindSource{metadataOnly: true, fields: "status.phase!=Succeeded,status.phase!=Failed", fill: func(e *entry, _ metav1.Object) { e.foundBy = e.Labels }}
	case namespaceKind:
		return kindSource{metadataOnly: true, fill: func(*entry, metav1.Object) {}}
	default:
		return kindSource{fill: fillWorkload}
	}
}

func (s kindSource) transform(object any) (any, error) {
	from, ok := object.(metav1.Object)
	if _, trimmed := object.(*entry); trimmed || !ok {
		return object, nil
	}
	e := &entry{ObjectMeta: metav1.ObjectMeta{
		Namespace: from.GetNamespace(), Name: from.GetName(), UID: from.GetUID(), ResourceVersion: from.GetResourceVersion(),
		Labels: from.GetLabels(), OwnerReferences: from.GetOwnerReferences(), DeletionTimestamp: from.GetDeletionTimestamp(),
	}}
	s.fill(e, from)
	return e, nil
}

// decode reads a field of an object. One that is absent leaves into as it is.
func decode(from metav1.Object, into any, path ...string) error {
	field, _, _ := unstructured.NestedFieldNoCopy(from.(*unstructured.Unstructured).Object, path...)
	encoded, err := json.Marshal(field)
	if err == nil {
		err = json.Unmarshal(encoded, into)
	}
	if err != nil {
		return fmt.Errorf("%s: a value does not fit its field (%w): correct it", strings.Join(path, "."), err)
	}
	return nil
}

func fillTrait(e *entry, from metav1.Object) {
	trait := &oam.MetricsTrait{ObjectMeta: e.ObjectMeta}
	trait.Generation, trait.Finalizers = from.GetGeneration(), from.GetFinalizers()
	if decode(from, &trait.Status, "status") != nil {
		trait.Status = oam.MetricsTraitStatus{} // It is written anew.
	}
	e.err = decode(from, &trait.Spec, "spec")
	e.trait, e.value = types.NamespacedName{Namespace: e.Namespace, Name: e.Name}, trait
}

// fillGenerated keeps the version in the value, since any change may be one to undo.
func fillGenerated(e *entry, from metav1.Object) {
	e.trait, e.value = madeFor(from), e.ResourceVersion
}

// service is what decides whether a Service can be reused.
type service struct {
	Type     corev1.ServiceType   `json:"type"`
	Selector map[string]string    `json:"selector"`
	Ports    []corev1.ServicePort `json:"ports"`
}

func fillService(e *entry, from metav1.Object) {
	if fillGenerated(e, from); e.trait.Name == "" {
		spec := &service{}
		e.value, e.err = spec, decode(from, spec, "spec")
		e.foundBy = rarest(spec.Selector)
	}
}

// fillInstance keeps an instance's selectors for ServiceMonitors, and what its agents reject.
func fillInstance(e *entry, from metav1.Object) {
	var whole v1alpha1.MetricsInstance
	e.err = errors.Join(decode(from, &whole.Spec, "spec"), decode(from, &whole.Status, "status"))
	kept := &v1alpha1.MetricsInstance{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name}}
	kept.Spec.ServiceMonitorSelector, kept.Spec.ServiceMonitorNamespaceSelector = whole.Spec.ServiceMonitorSelector, whole.Spec.ServiceMonitorNamespaceSelector
	for _, report := range whole.Status.Agents {
		kept.Status.Agents = append(kept.Status.Agents, v1alpha1.AgentReport{
			Namespace: report.Namespace, Name: report.Name, Selection: v1alpha1.Selection{Rejected: report.Rejected, RejectedCount: report.RejectedCount},
		})
	}
	e.value = kept
}
