package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Condition types. Each is True when all is well.
const (
	// ConditionReady sums up the others: data is being collected.
	ConditionReady = "Ready"
	// ConditionReconciled says that the spec is valid and the generated objects match it.
	ConditionReconciled = "Reconciled"
	// ConditionAvailable says that every pod is up to date and ready.
	ConditionAvailable = "Available"
	// ConditionPermitted says that the pods' ServiceAccount may discover all that the monitors name.
	ConditionPermitted = "Permitted"
	// ConditionAccepted says that no selected object was rejected.
	ConditionAccepted = "Accepted"
)

// Status is the part of status that every kind has.
type Status struct {
	// The generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// The state of the object, for kubectl wait.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Fields that were set aside or have no effect, and why.
	// +listType=atomic
	Notes []string `json:"notes,omitempty"`
}

// Selection counts the objects that a parent selects.
type Selection struct {
	// How many ServiceMonitors, PodMonitors, Probes and ScrapeConfigs run, or for logs how many PodLogs.
	// +optional
	Monitors int32 `json:"monitors"`
	// How many selected objects were rejected.
	// +optional
	RejectedCount int32 `json:"rejectedCount"`
	// The first 50 of them.
	// +listType=atomic
	Rejected []Rejection `json:"rejected,omitempty"`
}

// Strays are the monitors and PodLogs that no instance selects, in the namespaces that are open to an agent.
type Strays struct {
	// How many monitors and PodLogs no instance selects.
	UnselectedCount int32 `json:"unselectedCount,omitempty"`
	// The first 20 of them.
	// +listType=atomic
	Unselected []Unselected `json:"unselected,omitempty"`
}

// Unselected says why no instance selects a monitor or PodLogs.
type Unselected struct {
	// The monitor's kind.
	Kind string `json:"kind"`
	// The monitor's namespace.
	Namespace string `json:"namespace"`
	// The monitor's name.
	Name string `json:"name"`
	// The instance that comes closest, and its selector that does not match.
	Message string `json:"message"`
}

// Rejection says why a selected object was not taken as it stands.
type Rejection struct {
	// The object's kind.
	Kind string `json:"kind"`
	// The object's namespace.
	Namespace string `json:"namespace"`
	// The object's name.
	Name string `json:"name"`
	// The generation that was rejected.
	Generation int64 `json:"generation,omitempty"`
	// Set if only this part of the object was rejected.
	Part string `json:"part,omitempty"`
	// The field at fault and the remedy.
	Message string `json:"message"`
	// Whether an earlier version of the object still runs.
	LastGoodRunning bool `json:"lastGoodRunning,omitempty"`
}
