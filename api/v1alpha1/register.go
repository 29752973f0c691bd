// Package v1alpha1 holds the monitoring.grafana.com/v1alpha1 API: every field of the Grafana Agent
// Operator's resources, plus status.
//
// The schemas are as permissive as that operator's were, so that a manifest which it stored can
// always be stored again. The operator judges the values and reports in status.
//
// +groupName=monitoring.grafana.com
// +kubebuilder:object:generate=true
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "monitoring.grafana.com", Version: "v1alpha1"}

// Kinds that other code refers to by name.
const (
	GrafanaAgentKind    = "GrafanaAgent"
	MetricsInstanceKind = "MetricsInstance"
	LogsInstanceKind    = "LogsInstance"
	PodLogsKind         = "PodLogs"
	IntegrationKind     = "Integration"
)

// AddToScheme registers the kinds of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &PodLogs{}, &PodLogsList{})
	return AddAllButPodLogsToScheme(scheme)
}

// AddAllButPodLogsToScheme is for clients that read PodLogs into a type of their own.
func AddAllButPodLogsToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&GrafanaAgent{}, &GrafanaAgentList{},
		&MetricsInstance{}, &MetricsInstanceList{},
		&LogsInstance{}, &LogsInstanceList{},
		&Integration{}, &IntegrationList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
