package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The conditions of a RemoteCluster.
const (
	// ConditionReady holds when Connected and Healthy do.
	ConditionReady = "Ready"
	// ConditionConnected holds when the access there is in place and the gateway has its token.
	ConditionConnected = "Connected"
	// ConditionHealthy holds when every service answers through the gateway.
	ConditionHealthy = "Healthy"
	// ConditionProvisioned holds when the data sources are in Grafana's ConfigMap.
	ConditionProvisioned = "Provisioned"
)

// RemoteClusterStatus is what the operator last found.
type RemoteClusterStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Server is the API server to which the gateway sends requests.
	Server string `json:"server,omitempty"`
	// Services holds the result of a request to each, through the gateway.
	// +listType=map
	// +listMapKey=name
	Services []ServiceStatus `json:"services,omitempty"`
	// Token describes the gateway's present token.
	Token *TokenStatus `json:"token,omitempty"`
	// Objects are those that the operator has made in remote clusters, and must remove.
	Objects []RemoteObject `json:"objects,omitempty"`
}

// Link is a part of the path to a service.
type Link string

// The links, from the caller to the service.
const (
	LinkGateway   Link = "Gateway"
	LinkAPIServer Link = "APIServer"
	LinkAccess    Link = "Access"
	LinkService   Link = "Service"
)

// ServiceStatus is the result of a request through the whole path.
type ServiceStatus struct {
	Name string `json:"name"`
	// URL is where the gateway serves it.
	URL     string `json:"url"`
	Healthy bool   `json:"healthy"`
	// FailedLink is Gateway, APIServer, Access or Service.
	FailedLink Link   `json:"failedLink,omitempty"`
	Message    string `json:"message,omitempty"`
	Version    string `json:"version,omitempty"`
	// Latency is that of the request at observedAt.
	Latency *metav1.Duration `json:"latency,omitempty"`
	// ObservedAt is when this result was recorded. Later ones that are much alike are not.
	ObservedAt metav1.Time `json:"observedAt"`
}

// TokenStatus describes a token. The times are by the operator's clock.
type TokenStatus struct {
	IssuedAt  metav1.Time `json:"issuedAt"`
	ExpiresAt metav1.Time `json:"expiresAt"`
	// AccountUID is that of the ServiceAccount, with which the token ends.
	AccountUID types.UID `json:"accountUID"`
}

// RemoteObject is an object in a remote cluster.
type RemoteObject struct {
	// +kubebuilder:validation:Enum=ServiceAccount;Role;RoleBinding
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Server    string `json:"server"`
	// UID is set once it is known to exist.
	UID types.UID `json:"uid,omitempty"`
	// Kubeconfig is the last one that led to it.
	Kubeconfig KubeconfigReference `json:"kubeconfig"`
	// RetiredAt is when the spec ceased to need it.
	RetiredAt *metav1.Time `json:"retiredAt,omitempty"`
}
