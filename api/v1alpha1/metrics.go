package v1alpha1

import (
	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MetricsSpec holds the settings that all MetricsInstances of an agent share.
type MetricsSpec struct {
	// Selects MetricsInstances. Unset selects none, {} all.
	InstanceSelector *metav1.LabelSelector `json:"instanceSelector,omitempty"`
	// Where to select them. Unset is the agent's namespace, {} all.
	InstanceNamespaceSelector *metav1.LabelSelector `json:"instanceNamespaceSelector,omitempty"`
	// Destinations for instances that name none.
	RemoteWrite []RemoteWrite `json:"remoteWrite,omitempty"`
	// Pods in each shard. Each scrapes all of the shard's targets. Default: 1.
	Replicas *int32 `json:"replicas,omitempty"`
	// StatefulSets to spread the targets over. Default: 1.
	// +kubebuilder:default=1
	Shards *int32 `json:"shards,omitempty"`
	// Settings of the metrics collectors' pods alone, in place of those for all pods.
	Pod *PodSettings `json:"pod,omitempty"`
	// The default time between scrapes. Default: 1m.
	ScrapeInterval string `json:"scrapeInterval,omitempty"`
	// The default time limit of a scrape. Default: 10s, or the interval if shorter.
	ScrapeTimeout string `json:"scrapeTimeout,omitempty"`
	// Labels added to every series that lacks them.
	ExternalLabels map[string]string `json:"externalLabels,omitempty"`
	// The label that holds the agent's namespace/name. Default: cluster. Empty removes it.
	MetricsExternalLabelName *string `json:"metricsExternalLabelName,omitempty"`
	// The label that holds replica-N. Default: __replica__. Empty removes it.
	ReplicaExternalLabelName *string `json:"replicaExternalLabelName,omitempty"`
	// A label that tells shards apart, for stores that deduplicate replicas. Default: none.
	ShardExternalLabelName string `json:"shardExternalLabelName,omitempty"`
	// Writes le and quantile values as Prometheus 3 does, "1" as "1.0". Default: as exposed.
	NormalizeBounds bool `json:"normalizeBounds,omitempty"`
	// Whether ServiceMonitors may name the collector's files.
	ArbitraryFSAccessThroughSMs FileAccess `json:"arbitraryFSAccessThroughSMs,omitempty,omitzero"`
	// Forces honorLabels off in every monitor.
	OverrideHonorLabels bool `json:"overrideHonorLabels,omitempty"`
	// Forces honorTimestamps off in every monitor.
	OverrideHonorTimestamps bool `json:"overrideHonorTimestamps,omitempty"`
	// Confines each monitor's discovery to its own namespace.
	IgnoreNamespaceSelectors bool `json:"ignoreNamespaceSelectors,omitempty"`
	// A label set on every series to the namespace of its monitor, after all other rules.
	EnforcedNamespaceLabel string `json:"enforcedNamespaceLabel,omitempty"`
	// Monitors that enforcedNamespaceLabel leaves alone, such as that of kube-state-metrics.
	// +listType=atomic
	ExcludedFromEnforcement []MonitorReference `json:"excludedFromEnforcement,omitempty"`
	// The highest sampleLimit that a job gets. 0 is no limit.
	EnforcedSampleLimit *int64 `json:"enforcedSampleLimit,omitempty"`
	// The highest targetLimit that a job gets. 0 is no limit.
	EnforcedTargetLimit *int64 `json:"enforcedTargetLimit,omitempty"`
	// The highest labelLimit that a job gets. 0 is no limit.
	EnforcedLabelLimit *int64 `json:"enforcedLabelLimit,omitempty"`
	// The highest labelNameLengthLimit that a job gets. 0 is no limit.
	EnforcedLabelNameLengthLimit *int64 `json:"enforcedLabelNameLengthLimit,omitempty"`
	// The highest labelValueLengthLimit that a job gets. 0 is no limit.
	EnforcedLabelValueLengthLimit *int64 `json:"enforcedLabelValueLengthLimit,omitempty"`
	// The highest keepDroppedTargets that a job gets. 0 is no limit.
	EnforcedKeepDroppedTargets *int64 `json:"enforcedKeepDroppedTargets,omitempty"`
	// The highest bodySizeLimit that a job gets, such as 100MB. 0 is no limit.
	EnforcedBodySizeLimit promv1.ByteSize `json:"enforcedBodySizeLimit,omitempty"`
	// Sets of defaults and rules that monitors take by name.
	// +listType=map
	// +listMapKey=name
	ScrapeClasses []promv1.ScrapeClass `json:"scrapeClasses,omitempty"`
	// Lets tenants who choose where their samples go scrape beyond their own namespace's pods.
	AllowTenantAddresses bool `json:"allowTenantAddresses,omitempty"`
}

// FileAccess says whether monitors may name the collector's files.
type FileAccess struct {
	// Rejects every ServiceMonitor that names a file, trusted ones too.
	Deny bool `json:"deny,omitempty"`
}

// MonitorReference names monitors in one namespace.
type MonitorReference struct {
	// The monitors' namespace.
	// +kubebuilder:validation:MinLength=1
	Namespace string `json:"namespace"`
	// Their kind. MetricsInstance stands for its additionalScrapeConfigs. Default: any.
	// +kubebuilder:validation:Enum=ServiceMonitor;PodMonitor;Probe;ScrapeConfig;MetricsInstance;Integration
	Kind string `json:"kind,omitempty"`
	// Their name. Default: any.
	Name string `json:"name,omitempty"`
}

// Connection says how to reach and authenticate to a store.
type Connection struct {
	// A user name and password.
	BasicAuth *promv1.BasicAuth `json:"basicAuth,omitempty"`
	// OAuth2 client credentials.
	OAuth2 *promv1.OAuth2 `json:"oauth2,omitempty"`
	// A bearer token.
	BearerToken string `json:"bearerToken,omitempty"`
	// A file of the collector that holds a bearer token.
	BearerTokenFile string `json:"bearerTokenFile,omitempty"`
	// TLS settings.
	TLSConfig *promv1.TLSConfig `json:"tlsConfig,omitempty"`
	// A proxy to send through.
	ProxyURL string `json:"proxyUrl,omitempty"`
}

// RemoteWrite is a destination for samples.
type RemoteWrite struct {
	// The store's remote-write endpoint.
	URL string `json:"url"`
	// Names the destination in the collector's own metrics. Unique within its list.
	Name string `json:"name,omitempty"`
	// The time limit of a request. Default: 30s.
	RemoteTimeout string `json:"remoteTimeout,omitempty"`
	// Extra request headers.
	Headers map[string]string `json:"headers,omitempty"`
	// The remote-write protocol's version. Default: V1.0.
	// +kubebuilder:validation:Enum=V1.0;V2.0
	MessageVersion string `json:"messageVersion,omitempty"`
	// Sends each series to the tenant that one of its labels names. {} routes by namespace.
	TenantRouting *TenantRouting `json:"tenantRouting,omitempty"`
	// Rules applied to each series before it is sent here.
	WriteRelabelConfigs []promv1.RelabelConfig `json:"writeRelabelConfigs,omitempty"`
	Connection          `json:",inline"`
	// AWS request signing.
	SigV4 *SigV4 `json:"sigv4,omitempty"`
	// Batching and retries.
	QueueConfig *QueueConfig `json:"queueConfig,omitempty"`
	// Whether metric metadata is sent. Unset sends it, {} does not.
	MetadataConfig *MetadataConfig `json:"metadataConfig,omitempty"`
}

// TenantRouting spreads a destination's series over the store's tenants.
type TenantRouting struct {
	// The label whose value is the tenant. Default: namespace.
	// +kubebuilder:validation:Pattern=`^[a-zA-Z_][a-zA-Z0-9_]*$`
	Label string `json:"label,omitempty"`
	// The header that names the tenant. Default: X-Scope-OrgID.
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9_-]+$`
	Header string `json:"header,omitempty"`
}

// SigV4 configures AWS Signature Version 4.
type SigV4 struct {
	// The AWS region.
	Region string `json:"region,omitempty"`
	// The access key ID. Default: the collector's own AWS identity.
	AccessKey *corev1.SecretKeySelector `json:"accessKey,omitempty"`
	// The secret access key.
	SecretKey *corev1.SecretKeySelector `json:"secretKey,omitempty"`
	// A profile in the collector's AWS configuration files.
	Profile string `json:"profile,omitempty"`
	// A role to assume.
	RoleARN string `json:"roleARN,omitempty"`
}

// QueueConfig tunes delivery to one destination.
type QueueConfig struct {
	// The most requests in flight.
	MaxShards int `json:"maxShards,omitempty"`
	// The most samples in a request.
	MaxSamplesPerSend int `json:"maxSamplesPerSend,omitempty"`
	// The longest that a sample waits for its batch.
	BatchSendDeadline string `json:"batchSendDeadline,omitempty"`
	// The first wait after a failed request.
	MinBackoff string `json:"minBackoff,omitempty"`
	// The longest wait after a failed request.
	MaxBackoff string `json:"maxBackoff,omitempty"`
	// No effect: the queue is on disk.
	Capacity int `json:"capacity,omitempty"`
	// No effect: requests are made as data needs them.
	MinShards int `json:"minShards,omitempty"`
	// No effect: a request is retried for as long as its data is kept.
	MaxRetries int `json:"maxRetries,omitempty"`
	// Always in force: status 429 is retried.
	RetryOnRateLimit *bool `json:"retryOnRateLimit,omitempty"`
}

// MetadataConfig controls the sending of metric types and help texts.
type MetadataConfig struct {
	// Sends metadata.
	Send bool `json:"send,omitempty"`
	// How often. Default: 1m.
	SendInterval string `json:"sendInterval,omitempty"`
}
