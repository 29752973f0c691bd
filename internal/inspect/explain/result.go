// Package explain follows an object's data from the selectors that take it to the store, and names
// the first link that is broken.
package explain

import "strings"

// Object names one in a cluster.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (o Object) String() string { return o.Kind + " " + o.Namespace + "/" + o.Name }

// Argument is the object as the explain command takes it.
func (o Object) Argument() string {
	return "-n " + o.Namespace + " " + strings.ToLower(o.Kind) + "/" + o.Name
}

// State is that of a link, or the worst of those in a chain or a result.
type State string

// The states, from best to worst.
const (
	OK State = "ok"
	// Unknown is what could not be checked, as for lack of a permission.
	Unknown State = "unknown"
	// Pending is what should mend by itself, such as a plan on its way.
	Pending State = "pending"
	Broken  State = "broken"
)

// Step is a link's place in a chain.
type Step string

// The steps, in order. No chain has them all.
const (
	StepTrait      Step = "trait"
	StepMonitor    Step = "monitor"
	StepInstance   Step = "instance"
	StepAgent      Step = "agent"
	StepAccepted   Step = "accepted"
	StepCollector  Step = "collector"
	StepPlan       Step = "plan"
	StepPermission Step = "permission"
	StepSelector   Step = "selector"
	StepEndpoints  Step = "endpoints"
	StepPort       Step = "port"
	StepRelabeling Step = "relabeling"
	StepTargets    Step = "targets"
	StepLimit      Step = "limit"
	StepScrape     Step = "scrape"
	StepFiles      Step = "files"
	StepStore      Step = "store"
)

// Result is the answer for one object. It holds no credential, and all its text is the cluster's: escape it.
type Result struct {
	Object Object `json:"object"`
	State  State  `json:"state"`
	// Summary says in a sentence what becomes of the object's data.
	Summary string `json:"summary"`
	// Chains has one for each way that the data takes: each monitor, instance and agent.
	Chains []Chain `json:"chains"`
	// Notes are no faults.
	Notes []string `json:"notes,omitempty"`
}

// Chain ends at the store, or at the first link that is broken or pending. It goes on past an unknown one where it can.
type Chain struct {
	// Title tells it from the result's other chains. It may be empty if there are none.
	Title string `json:"title,omitempty"`
	State State  `json:"state"`
	Links []Link `json:"links"`
}

// Link is one finding.
type Link struct {
	Step    Step   `json:"step"`
	State   State  `json:"state"`
	Message string `json:"message"`
	// Details are further lines, such as one for each target that is down.
	Details []string `json:"details,omitempty"`
	// Fix is set unless the link holds.
	Fix string `json:"fix,omitempty"`
	// Object is the one that the link is about, if that is another.
	Object *Object `json:"object,omitempty"`
}
