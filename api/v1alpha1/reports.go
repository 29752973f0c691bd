package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Selectable is an object that agents select, and report on in its status.
//
// +kubebuilder:object:generate=false
type Selectable interface {
	metav1.Object
	runtime.Object
	Reports() *Reports
}

// Reports sums up what each agent made of an object.
type Reports struct {
	Status `json:",inline"`
	// One report from each agent that selects the object.
	// +listType=map
	// +listMapKey=namespace
	// +listMapKey=name
	Agents []AgentReport `json:"agents,omitempty"`
}

// AgentReport is what one agent made of an object.
type AgentReport struct {
	// The agent's namespace.
	Namespace string `json:"namespace"`
	// The agent's name.
	Name      string `json:"name"`
	Status    `json:",inline"`
	Selection `json:",inline"`
	// For a PodLogs, the LogsInstances that select it, as namespace/name.
	// +listType=atomic
	Instances []string `json:"instances,omitempty"`
}

// Reports returns the status.
func (i *MetricsInstance) Reports() *Reports { return &i.Status }

// Reports returns the status.
func (i *LogsInstance) Reports() *Reports { return &i.Status }

// Reports returns the status.
func (i *Integration) Reports() *Reports { return &i.Status }
