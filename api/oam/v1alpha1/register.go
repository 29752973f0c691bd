// Package v1alpha1 holds the standard.oam.dev/v1alpha1 API: KubeVela's MetricsTrait, with further
// optional fields. Its defaults and validation are in the schema.
//
// +groupName=standard.oam.dev
// +kubebuilder:object:generate=true
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "standard.oam.dev", Version: "v1alpha1"}

// MetricsTraitKind is its one kind.
const MetricsTraitKind = "MetricsTrait"

// AddToScheme registers the kinds of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &MetricsTrait{}, &MetricsTraitList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
