package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// RemoteCluster makes services of another cluster reachable through the gateway.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Server,type=string,JSONPath=`.status.server`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name must be at most 63 characters"
type RemoteCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RemoteClusterSpec `json:"spec"`
	// +optional
	Status RemoteClusterStatus `json:"status,omitzero"`
}

// RemoteClusterList is a list of RemoteClusters.
//
// +kubebuilder:object:root=true
type RemoteClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RemoteCluster `json:"items"`
}

// RemoteClusterSpec says how to reach a cluster, and what of it.
//
// +kubebuilder:validation:XValidation:rule="has(self.displayName) == has(oldSelf.displayName) && (!has(self.displayName) || self.displayName == oldSelf.displayName)",message="displayName cannot change, as dashboards refer to the UIDs that come from it: create the object anew",fieldPath=".displayName"
type RemoteClusterSpec struct {
	// Kubeconfig is used by the operator alone, to give the gateway its access.
	Kubeconfig KubeconfigReference `json:"kubeconfig"`
	// Services are those to reach. Default: Prometheus and Alertmanager in namespace monitoring.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:default={{name:prometheus,kind:Prometheus,namespace:monitoring,port:web},{name:alertmanager,kind:Alertmanager,namespace:monitoring,port:web}}
	Services []Service `json:"services,omitempty"`
	// Allow switches on calls that are not reads.
	// +optional
	Allow Allow `json:"allow,omitzero"`
	// AccountNamespace holds the gateway's ServiceAccount there. Default: the first service's.
	AccountNamespace Label `json:"accountNamespace,omitempty"`
	// Token says how long the gateway's tokens last.
	// +optional
	// +kubebuilder:default={}
	Token TokenPolicy `json:"token,omitzero"`
	// DisplayName starts the names of the data sources in Grafana. Default: the object's name.
	// It may hold no character that YAML forbids.
	// +kubebuilder:validation:MaxLength=120
	// +kubebuilder:validation:Pattern=`^[^\p{Cc}\x{FEFF}\x{FFFE}\x{FFFF} ]+( +[^\p{Cc}\x{FEFF}\x{FFFE}\x{FFFF} ]+)*$`
	DisplayName string `json:"displayName,omitempty"`
}

// Label is a name of lower-case letters, digits and hyphens.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
type Label string

// KubeconfigReference points into a Secret in the RemoteCluster's own namespace.
type KubeconfigReference struct {
	// Name is the Secret's.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// Key holds the kubeconfig.
	// +kubebuilder:default=kubeconfig
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key,omitempty"`
	// Context is the one to use. Default: the current one, or else the only one.
	// +kubebuilder:validation:MaxLength=253
	Context string `json:"context,omitempty"`
}

// ServiceKind says which calls pass, how health is asked for, and what Grafana gets.
//
// +kubebuilder:validation:Enum=Prometheus;Alertmanager;Grafana;Other
type ServiceKind string

// The kinds of service.
const (
	Prometheus   ServiceKind = "Prometheus"
	Alertmanager ServiceKind = "Alertmanager"
	Grafana      ServiceKind = "Grafana"
	Other        ServiceKind = "Other"
)

// Service is a Service of the remote cluster.
//
// +kubebuilder:validation:XValidation:rule="self.kind != 'Other' || has(self.healthPath)",message="kind Other needs a healthPath, such as /ready",fieldPath=".healthPath"
type Service struct {
	// Name is the service's part of the gateway's URLs.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string      `json:"name"`
	Kind ServiceKind `json:"kind"`
	// Namespace is the Service's.
	// +kubebuilder:default=monitoring
	Namespace Label `json:"namespace,omitempty"`
	// Service is the Service's name. Default: the same as name.
	Service Label `json:"service,omitempty"`
	// Port is the name or number of one of the Service's ports.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || int(self) > 0 && int(self) < 65536",message="must be a port's name, or a number from 1 to 65535"
	Port intstr.IntOrString `json:"port"`
	// HTTPS is for a service that serves TLS.
	HTTPS bool `json:"https,omitempty"`
	// PathPrefix is the program's route prefix, such as /prometheus. Callers leave it out.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:Pattern=`^(/\.*[-\w~:@][-\w~:@.]*)*$`
	PathPrefix string `json:"pathPrefix,omitempty"`
	// HealthPath must answer a GET with 2xx. Default: where the kind tells its version.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:Pattern=`^(/\.*[-\w~:@][-\w~:@.]*)*/?$`
	HealthPath string `json:"healthPath,omitempty"`
	// ReadPaths pass GET and HEAD, beside those of the kind.
	// +kubebuilder:validation:MaxItems=64
	ReadPaths []PathPattern `json:"readPaths,omitempty"`
	// QueryPaths are readPaths that pass POST too.
	// +kubebuilder:validation:MaxItems=64
	QueryPaths []PathPattern `json:"queryPaths,omitempty"`
}

// PathPattern is a path in which * is any one segment, and at the end all that is below.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=200
// +kubebuilder:validation:Pattern=`^(/\.*[-\w~:@][-\w~:@.]*|/\*)*/?$`
type PathPattern string

// Allow switches on calls that are not reads, for each of the cluster's services.
type Allow struct {
	// Silences may be created and expired.
	Silences bool `json:"silences,omitempty"`
	// Write sends samples or alerts, or changes dashboards.
	Write bool `json:"write,omitempty"`
	// Admin deletes series, takes snapshots, reloads and quits.
	Admin bool `json:"admin,omitempty"`
}

// TokenPolicy says how long a token lasts and when it is replaced.
type TokenPolicy struct {
	// Lifetime is asked of the remote API server, which may grant less.
	// +optional
	// +kubebuilder:default="1h"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('10m') && duration(self) <= duration('24h')",message="must be from 10m to 24h"
	Lifetime metav1.Duration `json:"lifetime,omitzero"`
	// RenewAfter is the age at which a token is replaced, or half its lifetime if that is less.
	// +optional
	// +kubebuilder:default="20m"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be at least 1s"
	RenewAfter metav1.Duration `json:"renewAfter,omitzero"`
}
