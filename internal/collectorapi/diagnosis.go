package collectorapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// JobsPath is where gleaner-metrics answers with a Diagnosis. The parameter job picks jobs as a Query's does,
// instance picks those of a namespace/name and adds its destinations, and object, as Pod/namespace/name or
// Service/namespace/name, leaves out all other targets.
const JobsPath = "/api/v1/jobs"

// AnyInstance is the value of the parameter instance that picks them all.
const AnyInstance = "*"

// MaxListed is where the lists of a JobDiagnosis are cut.
const MaxListed = 20

// Diagnosis says how far each job's targets get.
type Diagnosis struct {
	Version int `json:"version"`
	// PlanRevision is that of the running plan, as in the agent's status. It is empty without a plan.
	PlanRevision string         `json:"planRevision,omitempty"`
	Jobs         []JobDiagnosis `json:"jobs"`
	Destinations []Destination  `json:"destinations,omitempty"`
	// Problems are the parts of the plan that cannot run, and what cannot be watched.
	Problems []string `json:"problems,omitempty"`
}

// JobDiagnosis is the state of one job on one collector.
type JobDiagnosis struct {
	Instance string `json:"instance"`
	Name     string `json:"name"`
	// Selected counts the Services, Pods and Ingresses that match the job's selector.
	Selected int `json:"selected,omitempty"`
	// Discovered counts targets before relabelling and sharding, and Targets after. Of those, Up answered and Down did not.
	Discovered int `json:"discovered"`
	Targets    int `json:"targets"`
	Up         int `json:"up"`
	Down       int `json:"down,omitempty"`
	// Scraped counts the samples of the last scrapes, and Kept those that metric relabelling left.
	Scraped int `json:"scraped,omitempty"`
	Kept    int `json:"kept,omitempty"`
	// Cause is the first step that nothing gets past. If a target is up, it is nil unless a step before the scrape fails for others.
	Cause *Cause `json:"cause,omitempty"`
	// Failing are targets that are down, and Refused those of which a store has just refused samples.
	Failing []TargetFault `json:"failing,omitempty"`
	Refused []TargetFault `json:"refused,omitempty"`
}

// TargetFault is what went wrong for one target.
type TargetFault struct {
	URL string `json:"url"`
	// Pod is its label of that name.
	Pod   string `json:"pod,omitempty"`
	Error string `json:"error"`
}

// Step is a stage between a job's configuration and its samples.
type Step string

// The steps, in order.
const (
	StepStart       Step = "start"
	StepWatch       Step = "watch"
	StepDiscovery   Step = "discovery"
	StepSelector    Step = "selector"
	StepEndpoints   Step = "endpoints"
	StepPort        Step = "port"
	StepRelabeling  Step = "relabeling"
	StepTarget      Step = "target"
	StepShard       Step = "shard"
	StepTargetLimit Step = "targetLimit"
	StepScrape      Step = "scrape"
	// StepPending is no failure: the collector has yet to list, or to scrape.
	StepPending Step = "pending"
)

// Cause is the step at which a job fails.
type Cause struct {
	Step    Step   `json:"step"`
	Message string `json:"message"`
	// Watches are those that fail, for StepWatch.
	Watches []WatchProblem `json:"watches,omitempty"`
	// Objects are the Services, Pods or Ingresses that have no address, for StepEndpoints.
	Objects []string `json:"objects,omitempty"`
	// Ports are those that there are, for StepPort. One without a name is "".
	Ports []string `json:"ports,omitempty"`
	// Rule is the field that holds the rule, for StepRelabeling.
	Rule string `json:"rule,omitempty"`
	// URL is that of a target that is down, for StepScrape.
	URL string `json:"url,omitempty"`
}

// WatchProblem is a resource that cannot be watched.
type WatchProblem struct {
	// Resource is its name in RBAC rules, such as "pods".
	Resource string `json:"resource"`
	// Namespace is empty for a watch of the whole cluster.
	Namespace string `json:"namespace"`
	Cause     string `json:"cause"`
}

// The labels that a monitor's port, targetPort and portNumber are matched against.
const (
	ServicePortLabel   = "__meta_kubernetes_endpoint_port_name"
	ContainerPortLabel = "__meta_kubernetes_pod_container_port_name"
	PortNumberLabel    = "__meta_kubernetes_pod_container_port_number"
)

// IsPortLabel reports whether the label is one of those.
func IsPortLabel(label string) bool {
	return label == ServicePortLabel || label == ContainerPortLabel || label == PortNumberLabel
}

// NoPort is the Cause where no target has the wanted value in such a label.
func NoPort(label, wanted string, present map[string]bool) *Cause {
	ports := slices.Sorted(maps.Keys(present))
	ports = ports[:min(len(ports), MaxListed)]
	var shown []string
	for _, port := range ports {
		if port == "" {
			shown = append(shown, "one with no name")
		} else {
			shown = append(shown, strconv.Quote(port))
		}
	}
	whose := "container"
	if label == ServicePortLabel {
		whose = "Service"
	}
	message := fmt.Sprintf("no %s port is %q; there are: %s", whose, wanted, cmp.Or(strings.Join(shown, ", "), "none"))
	return &Cause{Step: StepPort, Message: message, Ports: ports}
}
