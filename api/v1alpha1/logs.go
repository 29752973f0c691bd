package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LogsInstance selects PodLogs and says where their lines go.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=logsinstances,singular=logsinstance,categories=agent-operator
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Agent,type=string,JSONPath=`.status.agents[0].name`
// +kubebuilder:printcolumn:name=PodLogs,type=integer,JSONPath=`.status.agents[0].monitors`
// +kubebuilder:printcolumn:name=Rejected,type=integer,JSONPath=`.status.agents[0].rejectedCount`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type LogsInstance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   LogsInstanceSpec `json:"spec,omitempty"`
	Status Reports          `json:"status,omitempty,omitzero"`
}

// LogsInstanceList is a list of LogsInstance objects.
//
// +kubebuilder:object:root=true
type LogsInstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []LogsInstance `json:"items"`
}

// LogsInstanceSpec is the desired state of a LogsInstance.
type LogsInstanceSpec struct {
	// Selects PodLogs. Unset selects none, {} all.
	PodLogsSelector *metav1.LabelSelector `json:"podLogsSelector,omitempty"`
	// Where to select them. Unset is the instance's namespace, {} all.
	PodLogsNamespaceSelector *metav1.LabelSelector `json:"podLogsNamespaceSelector,omitempty"`
	// Destinations, in place of the agent's.
	Clients []LogsClient `json:"clients,omitempty"`
	// A YAML list of Promtail scrape configurations to run as well.
	AdditionalScrapeConfigs *corev1.SecretKeySelector `json:"additionalScrapeConfigs,omitempty"`
	// How log files are found.
	TargetConfig *LogsTargetConfig `json:"targetConfig,omitempty"`

	// Undecodable says why the stored spec could not be read, in which case all else is empty.
	Undecodable string `json:"-"`
}

// LogsTargetConfig says how log files are found.
type LogsTargetConfig struct {
	// The time between searches for new files.
	SyncPeriod string `json:"syncPeriod,omitempty"`
}

// LogsSpec holds the settings that all LogsInstances of an agent share.
type LogsSpec struct {
	// Selects LogsInstances. Unset selects none, {} all.
	InstanceSelector *metav1.LabelSelector `json:"instanceSelector,omitempty"`
	// Where to select them. Unset is the agent's namespace, {} all.
	InstanceNamespaceSelector *metav1.LabelSelector `json:"instanceNamespaceSelector,omitempty"`
	// Destinations for instances that name none.
	Clients []LogsClient `json:"clients,omitempty"`
	// The label that holds the agent's namespace/name. Default: cluster. Empty removes it.
	LogsExternalLabelName *string `json:"logsExternalLabelName,omitempty"`
	// Confines each PodLogs to its own namespace.
	IgnoreNamespaceSelectors bool `json:"ignoreNamespaceSelectors,omitempty"`
	// A label set on every stream to the namespace of its PodLogs.
	EnforcedNamespaceLabel string `json:"enforcedNamespaceLabel,omitempty"`
	// Settings of the log collectors' pods alone, in place of those for all pods.
	Pod *PodSettings `json:"pod,omitempty"`
}

// LogsClient is a destination for log lines.
type LogsClient struct {
	// The store's push endpoint.
	URL string `json:"url"`
	// The tenant of lines that name none.
	TenantID string `json:"tenantId,omitempty"`
	// Labels added to every stream that lacks them.
	ExternalLabels map[string]string `json:"externalLabels,omitempty"`
	// The longest that a line waits for its batch.
	BatchWait string `json:"batchWait,omitempty"`
	// The most bytes in a batch.
	BatchSize int `json:"batchSize,omitempty"`
	// The time limit of a request.
	Timeout string `json:"timeout,omitempty"`
	// Retries.
	BackoffConfig *LogsBackoff `json:"backoffConfig,omitempty"`
	Connection    `json:",inline"`
}

// LogsBackoff says how failed pushes are retried.
type LogsBackoff struct {
	// The first wait.
	MinPeriod string `json:"minPeriod,omitempty"`
	// The longest wait.
	MaxPeriod string `json:"maxPeriod,omitempty"`
	// Has no effect: a push is retried for as long as its lines are kept.
	MaxRetries int `json:"maxRetries,omitempty"`
}
