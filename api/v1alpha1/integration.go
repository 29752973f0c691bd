package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Integration is an exporter that an agent runs.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=integrations,singular=integration,categories=agent-operator
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Integration,type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Integration struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   IntegrationSpec `json:"spec,omitempty"`
	Status Reports         `json:"status,omitempty,omitzero"`
}

// IntegrationList is a list of Integration objects.
//
// +kubebuilder:object:root=true
type IntegrationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Integration `json:"items"`
}

// IntegrationSpec is the desired state of an Integration.
type IntegrationSpec struct {
	// Which integration to run, such as node_exporter.
	Name string `json:"name"`
	// Where it runs.
	Type IntegrationType `json:"type"`
	// The integration's own settings.
	// +kubebuilder:validation:Type=object
	Config apiextensionsv1.JSON `json:"config"`
	// Keys to mount under /etc/grafana-agent/integrations/secrets.
	Secrets []corev1.SecretKeySelector `json:"secrets,omitempty"`
	// Keys to mount under /etc/grafana-agent/integrations/configMaps.
	ConfigMaps []corev1.ConfigMapKeySelector `json:"configMaps,omitempty"`
	// Extra volumes for its pods.
	Volumes []corev1.Volume `json:"volumes,omitempty"`
	// Mounts of those volumes.
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	// Undecodable says why the stored spec could not be read, in which case all else is empty.
	Undecodable string `json:"-"`
}

// IntegrationType says where an integration runs.
type IntegrationType struct {
	// Runs it on every node.
	AllNodes bool `json:"allNodes,omitempty"`
	// Allows only one integration of this name in an agent.
	Unique bool `json:"unique,omitempty"`
}

// IntegrationsSpec selects an agent's Integrations.
type IntegrationsSpec struct {
	// Selects Integrations. Unset selects none, {} all.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// Where to select them. Unset is the agent's namespace, {} all.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
	// Settings of the integrations' pods alone, in place of those for all pods.
	Pod *PodSettings `json:"pod,omitempty"`
}
