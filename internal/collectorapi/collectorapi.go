// Package collectorapi holds the pages that collectors serve for inspection, for both ends.
//
// Anyone in the cluster can read these pages, so nothing in them may be a credential.
package collectorapi

import "strings"

// Version is raised by a change that a reader of the earlier pages would misread.
const Version = 1

// Port is where the operator's collectors listen.
const Port = 8080

// The pages. Both programs serve the first three.
const (
	// SummaryPath answers with a Summary.
	SummaryPath = "/api/v1/summary"
	// SearchPath answers a Query with a Search.
	SearchPath = "/api/v1/search"
	// UsagePath answers a Query with a Usage.
	UsagePath = "/api/v1/usage"
	// ShipperPath is where gleaner-logs answers with a Shipper.
	ShipperPath = "/api/v1/targets"
)

// Ref names a Kubernetes object.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (r Ref) String() string { return r.Kind + " " + r.Namespace + "/" + r.Name }

// Job is the name that a monitor's or PodLogs' jobs have, or start with.
func (r Ref) Job() string {
	if r.Kind == "" {
		return ""
	}
	return strings.ToLower(r.Kind[:1]) + r.Kind[1:] + "/" + r.Namespace + "/" + r.Name
}

var kindsOfJobs = map[string]string{
	"serviceMonitor": "ServiceMonitor", "podMonitor": "PodMonitor", "probe": "Probe", "scrapeConfig": "ScrapeConfig",
	"podLogs": "PodLogs", "integration": "Integration",
}

// MonitorOf returns the object that a job came from. It is zero for a job of additionalScrapeConfigs.
func MonitorOf(job string) Ref {
	prefix, rest, _ := strings.Cut(job, "/")
	namespace, rest, named := strings.Cut(rest, "/")
	name, _, _ := strings.Cut(rest, "/")
	if kind := kindsOfJobs[prefix]; kind != "" && named {
		return Ref{kind, namespace, name}
	}
	return Ref{}
}
