package v1alpha1

import (
	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodLogs selects pods whose logs are collected, and says how lines are processed.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=podlogs,singular=podlogs,categories=agent-operator
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Instance,type=string,JSONPath=`.status.agents[0].instances[0]`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type PodLogs struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   PodLogsSpec `json:"spec,omitempty"`
	Status Reports     `json:"status,omitempty,omitzero"`
}

// PodLogsList is a list of PodLogs objects.
//
// +kubebuilder:object:root=true
type PodLogsList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PodLogs `json:"items"`
}

// PodLogsSpec is the desired state of a PodLogs.
type PodLogsSpec struct {
	// Selects pods.
	Selector metav1.LabelSelector `json:"selector"`
	// Where to select them. Default: this object's namespace.
	NamespaceSelector promv1.NamespaceSelector `json:"namespaceSelector,omitempty,omitzero"`
	// A pod label whose value becomes the job label.
	JobLabel string `json:"jobLabel,omitempty"`
	// Pod labels to copy to the streams.
	PodTargetLabels []string `json:"podTargetLabels,omitempty"`
	// Rules applied to each container's labels.
	Relabelings []promv1.RelabelConfig `json:"relabelings,omitempty"`
	// Steps that each line passes through, in order.
	PipelineStages []PipelineStage `json:"pipelineStages,omitempty"`
}
