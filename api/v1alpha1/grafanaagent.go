package v1alpha1

import (
	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Conditions of a GrafanaAgent alone. Collection goes on while they are False, so Ready leaves them out.
const (
	// ConditionScaled says that the targets are spread over spec.metrics.shards, and no other shard is left.
	ConditionScaled = "Scaled"
	// ConditionVolumesSized says that every claim has the size that spec.storage asks for.
	ConditionVolumesSized = "VolumesSized"
	// ConditionNodesCovered says that every node is given a log collector.
	ConditionNodesCovered = "NodesCovered"
	// ConditionTakenOver says that nothing of the Grafana Agent Operator's is left. An agent that
	// never had that operator does not have it.
	ConditionTakenOver = "TakenOver"
)

// HandOverAnnotation is set on a GrafanaAgent as the condition Scaled says. It moves the targets
// even while collectors have samples that they cannot deliver.
const HandOverAnnotation = "gleaner.dev/hand-over-to"

// AcceptLossAnnotation is set on a GrafanaAgent as the condition TakenOver says. It lists, with
// commas, what may stop being collected when the Grafana Agent's pods are replaced, or is "all".
const AcceptLossAnnotation = "gleaner.dev/accept-loss"

// GrafanaAgent is a set of collectors and the instances that they run.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=grafanaagents,singular=grafanaagent,categories=agent-operator
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.metrics.shards,statuspath=.status.shards,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Shards,type=integer,JSONPath=`.status.shards`
// +kubebuilder:printcolumn:name=Pods,type=integer,JSONPath=`.status.readyPods`
// +kubebuilder:printcolumn:name=Instances,type=integer,JSONPath=`.status.instances`
// +kubebuilder:printcolumn:name=Monitors,type=integer,JSONPath=`.status.monitors`
// +kubebuilder:printcolumn:name=PodLogs,type=integer,JSONPath=`.status.logs.podLogs`
// +kubebuilder:printcolumn:name=Rejected,type=integer,JSONPath=`.status.rejectedCount`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type GrafanaAgent struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   GrafanaAgentSpec   `json:"spec,omitempty"`
	Status GrafanaAgentStatus `json:"status,omitempty,omitzero"`
}

// GrafanaAgentList is a list of GrafanaAgent objects.
//
// +kubebuilder:object:root=true
type GrafanaAgentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []GrafanaAgent `json:"items"`
}

// GrafanaAgentSpec describes the collectors' pods and what they select.
type GrafanaAgentSpec struct {
	// Settings of the metrics collectors.
	Metrics MetricsSpec `json:"metrics,omitempty,omitzero"`
	// Settings of the log collectors.
	Logs LogsSpec `json:"logs,omitempty,omitzero"`
	// Which Integrations to run.
	Integrations IntegrationsSpec `json:"integrations,omitempty,omitzero"`
	// Namespaces, besides the agent's own, whose objects may use the collector's files, environment
	// and cloud identity.
	// +listType=set
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	TrustedNamespaces []string `json:"trustedNamespaces,omitempty"`
	// The Kubernetes API in which to discover targets. Default: this cluster's.
	APIServer *APIServer `json:"apiServer,omitempty"`
	// Leaves the generated objects as they are until unset.
	Paused bool `json:"paused,omitempty"`
	// The collectors' log level: debug, info (the default), warn or error.
	LogLevel string `json:"logLevel,omitempty"`
	// The collectors' log format: logfmt (the default) or json.
	LogFormat string `json:"logFormat,omitempty"`
	// Serves the running configuration, credentials masked, at /-/config.
	EnableConfigReadAPI bool `json:"enableConfigReadAPI,omitempty"`
	// Always in force: Gleaner reports no usage.
	DisableReporting bool `json:"disableReporting,omitempty"`
	// Always in force: Gleaner serves no support bundle.
	DisableSupportBundle bool `json:"disableSupportBundle,omitempty"`
	// A Gleaner image in place of the operator's. A Grafana Agent image is set aside.
	Image *string `json:"image,omitempty"`
	// A Grafana Agent version. Set aside.
	Version string `json:"version,omitempty"`
	// Set aside: there is no reloader.
	ConfigReloaderImage *string `json:"configReloaderImage,omitempty"`
	// Set aside: there is no reloader.
	ConfigReloaderVersion string `json:"configReloaderVersion,omitempty"`
	// Credentials for pulling the pods' images.
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	// Labels and annotations for the pods.
	PodMetadata *promv1.EmbeddedObjectMetadata `json:"podMetadata,omitempty"`
	// The name of port 8080 on the pods and the Service. Default: http-metrics.
	PortName string `json:"portName,omitempty"`
	// Requests and limits of the grafana-agent container.
	Resources corev1.ResourceRequirements `json:"resources,omitempty,omitzero"`
	// Extra containers. One named grafana-agent is a strategic merge patch to the collector.
	Containers []corev1.Container `json:"containers,omitempty"`
	// Containers that run before the collector.
	InitContainers []corev1.Container `json:"initContainers,omitempty"`
	// The volume that holds unsent data. Default: an emptyDir.
	Storage *promv1.StorageSpec `json:"storage,omitempty"`
	// Extra volumes for the pods.
	Volumes []corev1.Volume `json:"volumes,omitempty"`
	// Extra mounts for the grafana-agent container.
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`
	// Secrets to mount under /var/lib/grafana-agent/extra-secrets.
	Secrets []string `json:"secrets,omitempty"`
	// ConfigMaps to mount under /var/lib/grafana-agent/extra-configmaps.
	ConfigMaps []string `json:"configMaps,omitempty"`
	// The identity of the pods, which decides what they may discover and select.
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// Security settings of the pods.
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`
	// Labels that the pods' nodes must have.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Affinity of the pods.
	Affinity *corev1.Affinity `json:"affinity,omitempty"`
	// Taints that the pods tolerate.
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// How the pods spread over the cluster.
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
	// Priority class of the pods.
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// Runtime class of the pods.
	RuntimeClassName *string `json:"runtimeClassName,omitempty"`

	// Undecodable says why the stored spec could not be read, in which case all else is empty.
	Undecodable string `json:"-"`
}

// APIServer is the address of a Kubernetes API and how to authenticate to it.
type APIServer struct {
	// The server's URL.
	Host string `json:"host"`
	// A user name and password.
	BasicAuth *promv1.BasicAuth `json:"basicAuth,omitempty"`
	// An Authorization header.
	Authorization *promv1.Authorization `json:"authorization,omitempty"`
	// A bearer token.
	BearerToken string `json:"bearerToken,omitempty"`
	// A file of the collector that holds a bearer token.
	BearerTokenFile string `json:"bearerTokenFile,omitempty"`
	// TLS settings.
	TLSConfig *promv1.TLSConfig `json:"tlsConfig,omitempty"`
}

// GrafanaAgentStatus is what the operator last saw of a GrafanaAgent.
type GrafanaAgentStatus struct {
	Status    `json:",inline"`
	Selection `json:",inline"`
	Strays    `json:",inline"`
	// How many MetricsInstances run.
	// +optional
	Instances int32 `json:"instances"`
	// Over how many shards the targets are spread now.
	// +optional
	Shards int32 `json:"shards"`
	// Selects the first pod of each of those shards, for a HorizontalPodAutoscaler.
	Selector string `json:"selector,omitempty"`
	// How many pods of metrics collectors are ready.
	// +optional
	ReadyPods int32 `json:"readyPods"`
	// The edition of the configuration that was last published. Each collector shows the one that it runs.
	PlanRevision string `json:"planRevision,omitempty"`
	// The state of log collection. Absent while no LogsInstance is selected.
	Logs *LogsStatus `json:"logs,omitempty"`
	// How many Integrations run.
	Integrations int32 `json:"integrations,omitempty"`
}

// LogsStatus is the state of an agent's log collectors.
type LogsStatus struct {
	// How many LogsInstances run.
	Instances int32 `json:"instances"`
	// How many PodLogs run.
	PodLogs int32 `json:"podLogs"`
	// How many nodes should have a log collector.
	Nodes int32 `json:"nodes"`
	// How many of those have a ready one.
	ReadyPods int32 `json:"readyPods"`
	// The edition of the log collectors' configuration that was last published.
	PlanRevision string `json:"planRevision,omitempty"`
}
