// Package status joins the hierarchy, what the operator says of it and what the collectors do into one report.
package status

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	gleanerv1alpha1 "gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/collectors"
)

// State is how something stands.
type State string

// The states, from the best to the worst.
const (
	OK State = "ok"
	// Unknown is for what could not be asked, or has not been tried yet.
	Unknown State = "unknown"
	// Warning is for what may be meant, such as a monitor without targets.
	Warning State = "warning"
	// Broken means that data is being lost or held up, or that a spec is not being followed.
	Broken State = "broken"
)

// Verdict is a state with one line on why, which is empty if all is well.
type Verdict struct {
	State   State  `json:"state"`
	Message string `json:"message,omitempty"`
}

// Report is the state of all agents, or of what concerns one namespace.
type Report struct {
	// Namespace is empty for all.
	Namespace string `json:"namespace,omitempty"`
	// State is the worst of anything in the report.
	State  State   `json:"state"`
	Agents []Agent `json:"agents"`
	// Unselected are the instances, Integrations and monitors that reach no agent.
	Unselected     []Object        `json:"unselected"`
	RemoteClusters []RemoteCluster `json:"remoteClusters"`
	// Gaps say what could not be read, and so may be missing from the report.
	Gaps []string `json:"gaps,omitempty"`
}

// Object is a node of the hierarchy. Its Verdict is its own, whatever the state of those below it.
type Object struct {
	collectorapi.Ref
	Verdict
	// Rejected is set if the operator does not take the object as it stands.
	Rejected bool `json:"rejected,omitempty"`
	// Targets are those at or below the object, each counted once however many replicas have it.
	Targets collectorapi.Counts `json:"targets,omitzero"`
}

// Agent is a GrafanaAgent.
type Agent struct {
	Object
	// Worst is the worst state of the agent and all below it.
	Worst      State              `json:"worst"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Shards is the number that the agent runs.
	Shards int `json:"shards"`
	// Instances are its MetricsInstances, LogsInstances and Integrations, in that order.
	Instances []Instance `json:"instances"`
	// Collectors are the pods of its shards and Integrations, and Shippers those of its logs DaemonSet.
	Collectors []Collector `json:"collectors"`
	Shippers   []Collector `json:"shippers"`
	// ShippersNotAsked counts those that were left out to save time. The figures for logs lack theirs.
	ShippersNotAsked int `json:"shippersNotAsked,omitempty"`
}

// Instance is a MetricsInstance, a LogsInstance or an Integration.
type Instance struct {
	Object
	// Worst is the worst state of the instance and all below it.
	Worst State `json:"worst"`
	// Monitors are by kind, namespace and name. A job of additionalScrapeConfigs has the kind AdditionalJob.
	Monitors []Object `json:"monitors"`
	// Destinations sum up the queues of all pods, with the longest wait and one of their errors.
	Destinations []Destination `json:"destinations"`
}

// AdditionalJob stands as the kind of a job that came from no monitor.
const AdditionalJob = "Job"

// Destination is a remote write or a logs client.
type Destination struct {
	collectorapi.Destination
	Verdict
}

// Collector is a pod, with what it says of itself.
type Collector struct {
	collectors.Pod
	Verdict
	// Asked is false for a pod that was left out. Failure is why one that was asked did not answer.
	Asked        bool                `json:"asked"`
	Failure      collectors.Reason   `json:"failure,omitempty"`
	Build        string              `json:"build,omitempty"`
	PlanRevision string              `json:"planRevision,omitempty"`
	Targets      collectorapi.Counts `json:"targets,omitzero"`
	Problems     []string            `json:"problems,omitempty"`
	// Destinations are this pod's own queues.
	Destinations []Destination         `json:"destinations,omitempty"`
	Reading      *collectorapi.Reading `json:"reading,omitempty"`
}

// RemoteCluster is one, as its status describes it.
type RemoteCluster struct {
	collectorapi.Ref
	Verdict
	Server     string                          `json:"server,omitempty"`
	Conditions []metav1.Condition              `json:"conditions,omitempty"`
	Services   []gleanerv1alpha1.ServiceStatus `json:"services,omitempty"`
}

// Options say what to report on.
type Options struct {
	// Namespace, if set, confines the report to its objects, the agents above them and all below them.
	Namespace string
	// Fallback is a namespace to read from where the user may not read all, such as that of the context.
	Fallback string
	// AllShippers asks every pod of a DaemonSet, and not only MaxShippers of each.
	AllShippers bool
}

// MaxShippers is how many pods of a DaemonSet are asked, starting with those that are not ready or have restarted.
const MaxShippers = 100
