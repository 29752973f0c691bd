package v1alpha1

import (
	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
)

// Three more copies of the schemas of containers, volumes and the like would not fit in a CRD that
// `kubectl apply` can record. So those fields have none, and UnmarshalJSON checks them instead.

// PodSettings are those of one kind of workload. Each field that is set, even to {} or [], replaces
// the agent's field of that name.
type PodSettings struct {
	// Requests and limits of the grafana-agent container.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
	// Labels and annotations for the pods.
	PodMetadata *promv1.EmbeddedObjectMetadata `json:"podMetadata,omitempty"`
	// Credentials for pulling the pods' images.
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitzero"`
	// Extra containers. One named grafana-agent is a strategic merge patch to the collector.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Containers []corev1.Container `json:"containers,omitzero"`
	// Containers that run before the collector.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	InitContainers []corev1.Container `json:"initContainers,omitzero"`
	// Extra volumes for the pods.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Volumes []corev1.Volume `json:"volumes,omitzero"`
	// Extra mounts for the grafana-agent container.
	// +optional
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitzero"`
	// Secrets to mount under /var/lib/grafana-agent/extra-secrets.
	// +optional
	Secrets []string `json:"secrets,omitzero"`
	// ConfigMaps to mount under /var/lib/grafana-agent/extra-configmaps.
	// +optional
	ConfigMaps []string `json:"configMaps,omitzero"`
	// Security settings of the pods.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`
	// Labels that the pods' nodes must have.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitzero"`
	// Affinity of the pods.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Affinity *corev1.Affinity `json:"affinity,omitempty"`
	// Taints that the pods tolerate.
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitzero"`
	// How the pods spread over the cluster.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitzero"`
	// Priority class of the pods.
	PriorityClassName *string `json:"priorityClassName,omitempty"`
	// Runtime class of the pods.
	RuntimeClassName *string `json:"runtimeClassName,omitempty"`

	// Undecodable names a field that is misspelt or has the wrong type, in which case all else is empty.
	Undecodable string `json:"-"`
}
