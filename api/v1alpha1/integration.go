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
	// Which integration to run, such as node_exporter. Beside exporter it is any name, and gives the job label.
	Name string `json:"name"`
	// Where it runs.
	// +optional
	Type IntegrationType `json:"type"`
	// The integration's own settings.
	// +kubebuilder:validation:Type=object
	// +optional
	Config apiextensionsv1.JSON `json:"config,omitzero"`
	// Runs an exporter that Gleaner does not know by name. Config then takes only autoscrape, instance and extra_labels.
	Exporter *Exporter `json:"exporter,omitempty"`
	// Replaces the image of a known exporter. It is used as written, with no mirror.
	Image string `json:"image,omitempty"`
	// Requests and limits of the exporter's container, or of the collector's where there is no other.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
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

// Exporter is any program that serves metrics over HTTP.
type Exporter struct {
	// Its image.
	// +kubebuilder:validation:MinLength=1
	Image string `json:"image"`
	// Replaces the image's entrypoint.
	// +listType=atomic
	Command []string `json:"command,omitempty"`
	// Its arguments, in which $(NAME) is a variable of env. They should make it listen on 127.0.0.1 alone.
	// +listType=atomic
	Args []string `json:"args,omitempty"`
	// Its environment.
	// +listType=map
	// +listMapKey=name
	Env []ExporterVariable `json:"env,omitempty"`
	// The port on which it answers at 127.0.0.1. The collector beside it has 8080.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`
	// The path of its metrics, which may have a query. Default: /metrics.
	Path string `json:"path,omitempty"`
	// Gives it the grafana-agent container's env, and the cloud identity of the agent's ServiceAccount.
	CloudIdentity bool `json:"cloudIdentity,omitempty"`
}

// ExporterVariable is a variable of an exporter's environment.
type ExporterVariable struct {
	// The variable's name.
	Name string `json:"name"`
	// Its value, which shows in the pod's spec.
	Value string `json:"value,omitempty"`
	// Where its value is, in place of value.
	ValueFrom *ExporterVariableSource `json:"valueFrom,omitempty"`
}

// ExporterVariableSource is a key of a Secret or ConfigMap in the Integration's namespace.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type ExporterVariableSource struct {
	// A key of a Secret.
	SecretKeyRef *corev1.SecretKeySelector `json:"secretKeyRef,omitempty"`
	// A key of a ConfigMap.
	ConfigMapKeyRef *corev1.ConfigMapKeySelector `json:"configMapKeyRef,omitempty"`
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
