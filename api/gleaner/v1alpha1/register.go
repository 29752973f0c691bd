// Package v1alpha1 holds the gleaner.dev/v1alpha1 API. Its defaults and validation are in the schema.
//
// +groupName=gleaner.dev
// +kubebuilder:object:generate=true
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "gleaner.dev", Version: "v1alpha1"}

// RemoteClusterKind is the name of its one kind.
const RemoteClusterKind = "RemoteCluster"

// AddToScheme registers the kinds of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &RemoteCluster{}, &RemoteClusterList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
