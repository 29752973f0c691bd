package v1alpha1

import (
	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MetricsInstance selects monitors and says where their samples go.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=metricsinstances,singular=metricsinstance,categories=agent-operator
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Agent,type=string,JSONPath=`.status.agents[0].name`
// +kubebuilder:printcolumn:name=Monitors,type=integer,JSONPath=`.status.agents[0].monitors`
// +kubebuilder:printcolumn:name=Rejected,type=integer,JSONPath=`.status.agents[0].rejectedCount`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type MetricsInstance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   MetricsInstanceSpec `json:"spec,omitempty"`
	Status Reports             `json:"status,omitempty,omitzero"`
}

// MetricsInstanceList is a list of MetricsInstance objects.
//
// +kubebuilder:object:root=true
type MetricsInstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MetricsInstance `json:"items"`
}

// MetricsInstanceSpec is the desired state of a MetricsInstance.
type MetricsInstanceSpec struct {
	// Selects ServiceMonitors. Unset selects none, {} all.
	ServiceMonitorSelector *metav1.LabelSelector `json:"serviceMonitorSelector,omitempty"`
	// Where to select them. Unset is the instance's namespace, {} all.
	ServiceMonitorNamespaceSelector *metav1.LabelSelector `json:"serviceMonitorNamespaceSelector,omitempty"`
	// Selects PodMonitors. Unset selects none, {} all.
	PodMonitorSelector *metav1.LabelSelector `json:"podMonitorSelector,omitempty"`
	// Where to select them. Unset is the instance's namespace, {} all.
	PodMonitorNamespaceSelector *metav1.LabelSelector `json:"podMonitorNamespaceSelector,omitempty"`
	// Selects Probes. Unset selects none, {} all.
	ProbeSelector *metav1.LabelSelector `json:"probeSelector,omitempty"`
	// Where to select them. Unset is the instance's namespace, {} all.
	ProbeNamespaceSelector *metav1.LabelSelector `json:"probeNamespaceSelector,omitempty"`
	// Selects ScrapeConfigs. Unset selects none, {} all.
	ScrapeConfigSelector *metav1.LabelSelector `json:"scrapeConfigSelector,omitempty"`
	// Where to select them. Unset is the instance's namespace, {} all.
	ScrapeConfigNamespaceSelector *metav1.LabelSelector `json:"scrapeConfigNamespaceSelector,omitempty"`
	// Scrapes what is annotated prometheus.io/scrape: "true". Unset scrapes nothing that way.
	AnnotationScraping *AnnotationScraping `json:"annotationScraping,omitempty"`
	// A YAML list of Prometheus scrape configurations to run as well.
	AdditionalScrapeConfigs *corev1.SecretKeySelector `json:"additionalScrapeConfigs,omitempty"`
	// Destinations, in place of the agent's.
	RemoteWrite []RemoteWrite `json:"remoteWrite,omitempty"`
	// Unsent samples older than this are dropped. Default: kept while there is room.
	MaxWALTime string `json:"maxWALTime,omitempty"`
	// How long a stopping collector goes on sending. Default: 1m.
	RemoteFlushDeadline string `json:"remoteFlushDeadline,omitempty"`
	// Marks every series stale when the collector stops.
	WriteStaleOnShutdown *bool `json:"writeStaleOnShutdown,omitempty"`
	// No effect: samples leave the disk once delivered.
	MinWALTime string `json:"minWALTime,omitempty"`
	// No effect: samples leave the disk once delivered.
	WALTruncateFrequency string `json:"walTruncateFrequency,omitempty"`

	// Undecodable says why the stored spec could not be read, in which case all else is empty.
	Undecodable string `json:"-"`
}

// AnnotationScraping finds targets by the prometheus.io annotations of pods and Services.
type AnnotationScraping struct {
	// Whether annotated pods are scraped. Default: true.
	Pods *bool `json:"pods,omitempty"`
	// Whether the endpoints of annotated Services are scraped. Default: true.
	Services *bool `json:"services,omitempty"`
	// Where to look. Default: the instance's namespace.
	NamespaceSelector promv1.NamespaceSelector `json:"namespaceSelector,omitempty,omitzero"`
	// Labels that the pods and Services must also have.
	Selector metav1.LabelSelector `json:"selector,omitempty,omitzero"`
	// The time between scrapes. Default: the agent's.
	Interval promv1.Duration `json:"interval,omitempty"`
	// The time limit of a scrape. Default: the agent's, or the interval if shorter.
	ScrapeTimeout promv1.Duration `json:"scrapeTimeout,omitempty"`
	// Lets a series keep its own value of a target label that is not enforced. Default: true.
	HonorLabels *bool `json:"honorLabels,omitempty"`
	// Accepts any certificate from targets whose scheme is https.
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`
	// The scrape class to take. Default: the agent's default class.
	ScrapeClass string `json:"scrapeClass,omitempty"`
	// Rules applied to each target.
	Relabelings []promv1.RelabelConfig `json:"relabelings,omitempty"`
	// Rules applied to each series.
	MetricRelabelings []promv1.RelabelConfig `json:"metricRelabelings,omitempty"`
}
