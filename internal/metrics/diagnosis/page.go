// Package diagnosis says why a job has no healthy target.
//
// It keeps nothing. On request it follows a job through the steps from its watches to its scrapes,
// and names the first that nothing gets past.
package diagnosis

import (
	"encoding/json"
	"net/http"

	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/kubesd"
)

// Version is raised by a change to Page that a reader of the earlier one would misread.
const Version = 1

// Page is the answer at /api/v1/jobs. It holds no credentials.
type Page struct {
	Version int `json:"version"`
	// PlanRevision is that of the running plan, as in the agent's status. It is empty without a plan.
	PlanRevision string `json:"planRevision,omitempty"`
	Jobs         []Job  `json:"jobs"`
}

// Job is the state of one job on this collector.
type Job struct {
	Instance string `json:"instance"`
	Name     string `json:"name"`
	// Discovered counts targets before relabelling and sharding, Targets after, and Up those that answered.
	Discovered int `json:"discovered"`
	Targets    int `json:"targets"`
	Up         int `json:"up"`
	// Cause is nil if a target is up.
	Cause *Cause `json:"cause,omitempty"`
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

// Cause is the step at which a job fails. Its lists are cut at maxListed.
type Cause struct {
	Step    Step   `json:"step"`
	Message string `json:"message"`
	// Watches are those that fail, for StepWatch.
	Watches []kubesd.Problem `json:"watches,omitempty"`
	// Objects are the Services, Pods or Ingresses that have no address, for StepEndpoints.
	Objects []string `json:"objects,omitempty"`
	// Ports are those that there are, for StepPort. One without a name is "".
	Ports []string `json:"ports,omitempty"`
	// Rule is the field that holds the rule, for StepRelabeling.
	Rule string `json:"rule,omitempty"`
	// URL is that of a target that is down, for StepScrape.
	URL string `json:"url,omitempty"`
}

// Handler serves the Page. The parameter job picks the jobs with that name or, as for a monitor's, under it.
func Handler(metrics *collector.Collector, planRevision func() string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page := Page{Version: Version, PlanRevision: planRevision(), Jobs: []Job{}}
		for state := range metrics.Inspect(r.FormValue("job")) {
			if r.Context().Err() != nil {
				return
			}
			page.Jobs = append(page.Jobs, describe(state))
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(page) // Fails only if the client has gone.
	}
}
