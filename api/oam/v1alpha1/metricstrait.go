package v1alpha1

import (
	"encoding/json"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Condition types. Each is True when all is well.
const (
	// ConditionSynced says that the Service and the monitor are as the spec asks.
	ConditionSynced = "Synced"
	// ConditionReady also says that there are pods, and that a MetricsInstance takes the monitor.
	ConditionReady = "Ready"
)

// MetricsTrait has a workload's pods scraped.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=oam
// +kubebuilder:printcolumn:name=Workload,type=string,JSONPath=`.spec.workloadRef.name`
// +kubebuilder:printcolumn:name=Port,type=string,JSONPath=`.status.port`
// +kubebuilder:printcolumn:name=Service,type=string,JSONPath=`.status.serviceName`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type MetricsTrait struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   MetricsTraitSpec   `json:"spec"`
	Status MetricsTraitStatus `json:"status,omitzero"`
}

// MetricsTraitList is a list of MetricsTraits.
//
// +kubebuilder:object:root=true
type MetricsTraitList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MetricsTrait `json:"items"`
}

// MetricsTraitSpec says what to scrape, and how.
type MetricsTraitSpec struct {
	// The workload, in the trait's namespace. An OAM runtime fills it in.
	// +optional
	WorkloadRef WorkloadReference `json:"workloadRef,omitzero"`
	// Where the pods serve their metrics. {} takes every default.
	ScrapeService ScrapeService `json:"scrapeService"`
	// Further labels for the ServiceMonitor, such as those that a MetricsInstance selects.
	// +kubebuilder:validation:XValidation:rule=`self.all(k, !k.startsWith('gleaner.dev/') && !(k in ['k8s-app', 'controller']))`,message="k8s-app, controller and gleaner.dev/* are the operator's: leave them out"
	MonitorLabels Labels `json:"monitorLabels,omitempty"`
}

// WorkloadReference names an object that has pods.
type WorkloadReference struct {
	// Such as apps/v1.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^(([a-z0-9][-a-z0-9.]*/)?[a-z0-9][-a-z0-9]*)?$`
	APIVersion string `json:"apiVersion"`
	// Such as Deployment.
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
	// The workload's name.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Not compared, so that the trait follows a workload that is made anew.
	UID types.UID `json:"uid,omitempty"`
}

// ScrapeService describes the pods' metrics endpoint.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.basicAuth) || !has(self.authorization)`,message="basicAuth and authorization exclude each other: keep one"
// +kubebuilder:validation:XValidation:rule=`!has(self.tlsConfig) || self.scheme == 'https'`,message="tlsConfig has no effect over http: set scheme to https"
// +kubebuilder:validation:XValidation:rule=`!has(self.interval) || !has(self.scrapeTimeout) || duration(self.scrapeTimeout) <= duration(self.interval)`,message="scrapeTimeout is longer than interval: shorten it"
type ScrapeService struct {
	// The pods' port, by number or name. Default: one with "metrics" in its name, else the first.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=15
	// +kubebuilder:validation:XValidation:rule=`type(self) == int ? self >= 0 && self <= 65535 : self.matches('^([0-9]+-?)*[a-z](-?[a-z0-9])*$')`,message="must be a number up to 65535, without quotes, or the name of a container's port"
	// +optional
	Port intstr.IntOrString `json:"port,omitzero"`
	// The pods' labels. Default: the workload's selector.
	Selector Labels `json:"selector,omitempty"`
	// The format of the metrics.
	// +kubebuilder:validation:Enum=prometheus
	// +kubebuilder:default=prometheus
	Format string `json:"format,omitempty"`
	// The protocol.
	// +kubebuilder:validation:Enum=http;https
	// +kubebuilder:default=http
	Scheme string `json:"scheme,omitempty"`
	// The path of the metrics.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:default=/metrics
	Path string `json:"path,omitempty"`
	// With false, the trait removes what it made.
	// +kubebuilder:default=true
	Enabled *bool `json:"enabled,omitempty"`

	// The time between scrapes. Default: the agent's.
	Interval Duration `json:"interval,omitempty"`
	// The time that a scrape may take. Default: the agent's.
	ScrapeTimeout Duration `json:"scrapeTimeout,omitempty"`
	// A scrape with more samples than this fails.
	// +kubebuilder:validation:Minimum=0
	SampleLimit *int64 `json:"sampleLimit,omitempty"`
	// Settings for https.
	TLSConfig *promv1.SafeTLSConfig `json:"tlsConfig,omitempty"`
	// A user and password, from Secrets in the trait's namespace.
	BasicAuth *promv1.BasicAuth `json:"basicAuth,omitempty"`
	// An Authorization header, from a Secret in the trait's namespace.
	Authorization *promv1.SafeAuthorization `json:"authorization,omitempty"`
}

// Duration is a time such as 30s or 1m30s.
//
// +kubebuilder:validation:MinLength=2
// +kubebuilder:validation:MaxLength=20
// +kubebuilder:validation:Pattern=`^([0-9]{1,4}h)?([0-9]{1,5}m)?([0-9]{1,6}s)?$`
type Duration string

// Labels are Kubernetes labels.
//
// +kubebuilder:validation:MaxProperties=64
// +kubebuilder:validation:XValidation:rule=`self.all(k, k.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))`,message="each key must be a label's name, such as app or example.com/team"
type Labels map[string]LabelValue

// LabelValue is the value of a Kubernetes label.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$`
type LabelValue string

// Set returns them as plain text.
func (l Labels) Set() map[string]string {
	set := make(map[string]string, len(l))
	for name, value := range l {
		set[name] = string(value)
	}
	return set
}

// MetricsTraitStatus says what was resolved and, if nothing will be scraped, why.
type MetricsTraitStatus struct {
	// The generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Synced and Ready.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// The port in effect.
	// +optional
	Port intstr.IntOrString `json:"port,omitzero"`
	// The labels that every scraped pod has.
	SelectorLabels map[string]string `json:"selectorLabels,omitempty"`
	// The Service through which the pods are found.
	ServiceName string `json:"serviceName,omitempty"`
	// Whether that Service is someone else's, which the trait never changes.
	ServiceReused bool `json:"serviceReused,omitempty"`
	// The ServiceMonitor's name.
	ServiceMonitorName MonitorName `json:"serviceMonitorName,omitempty"`
	// The ServiceMonitor's namespace.
	ServiceMonitorNamespace string `json:"serviceMonitorNamespace,omitempty"`
}

// MonitorName is the name of a ServiceMonitor.
type MonitorName string

// UnmarshalJSON takes the first of a list, which is what KubeVela's early versions stored.
func (n *MonitorName) UnmarshalJSON(data []byte) error {
	var names []string
	if json.Unmarshal(data, &names) != nil {
		return json.Unmarshal(data, (*string)(n))
	}
	if len(names) > 0 {
		*n = MonitorName(names[0])
	}
	return nil
}
