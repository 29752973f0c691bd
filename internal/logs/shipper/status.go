package shipper

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"gleaner.dev/gleaner/internal/logs/push"
	"gleaner.dev/gleaner/internal/logs/tail"
)

// PageVersion is raised when a field of Page changes its meaning or goes away.
const PageVersion = 1

// Page is what /api/v1/targets answers.
type Page struct {
	Version      int    `json:"version"`
	Node         string `json:"node"`
	PlanRevision string `json:"planRevision,omitempty"`
	// Problems are those of the configuration, the watches, the storage, and each target and file.
	Problems  []string         `json:"problems"`
	Instances []InstanceStatus `json:"instances"`
	Jobs      []JobStatus      `json:"jobs"`
	OpenFiles int              `json:"openFiles"`
	// HeldBytes is the size of the deleted files that are still open.
	HeldBytes int64 `json:"heldBytes"`
}

// InstanceStatus is the state of an instance's clients. One that has none is idle.
type InstanceStatus struct {
	ID      string        `json:"id"`
	Clients []push.Status `json:"clients"`
}

// JobStatus is the state of a job.
type JobStatus struct {
	tail.JobStatus
	// Pods counts those of this node that the job selects.
	Pods    int       `json:"pods"`
	Dropped []Dropped `json:"dropped,omitempty"`
}

// NotReady returns "" or the cause. A store that is down is none: lines wait in the queue.
func (s *Shipper) NotReady() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !s.applied:
		return "Waiting for the configuration."
	case !s.pods.Settled():
		return "Listing this node's pods."
	}
	return ""
}

// Page describes the collector, with no credentials.
func (s *Shipper) Page() Page {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := s.tailer.Status()
	page := Page{
		Version: PageVersion, Node: s.options.Node, PlanRevision: s.config.Revision, OpenFiles: files.OpenFiles, HeldBytes: files.HeldBytes,
		Problems:  append([]string{}, slices.Concat(s.config.Problems, s.failures, s.pods.Problems(), files.Problems)...),
		Instances: []InstanceStatus{}, Jobs: []JobStatus{},
	}
	for _, instance := range s.config.Instances {
		page.Instances = append(page.Instances, InstanceStatus{ID: instance.ID, Clients: s.push.Status(instance.ID)})
	}
	for _, status := range files.Jobs {
		page.Jobs = append(page.Jobs, s.jobs[tail.Key{Instance: status.Instance, Name: status.Name}].describe(status))
		page.Problems = append(page.Problems, problemsOf(status)...)
	}
	for key, source := range s.events {
		if err := source.problem.Load(); err != nil && *err != nil {
			page.Problems = append(page.Problems, fmt.Sprintf("%s: %v", key.Name, *err))
		}
	}
	return page
}

func (j *job) describe(files tail.JobStatus) JobStatus {
	status := JobStatus{JobStatus: files, Pods: len(j.byPod), Dropped: slices.Clone(j.static.dropped)}
	for g := range maps.Values(j.byPod) {
		status.Dropped = append(status.Dropped, g.dropped...)
	}
	slices.SortFunc(status.Dropped, func(a, b Dropped) int { return cmp.Compare(a.Name, b.Name) })
	return status
}

func problemsOf(status tail.JobStatus) (problems []string) {
	for _, target := range status.Targets {
		if target.Error != "" {
			problems = append(problems, fmt.Sprintf("%s: %s: %s", status.Name, target.Name, target.Error))
		}
		for _, file := range target.Files {
			if file.Error != "" {
				problems = append(problems, fmt.Sprintf("%s: %s: %s", status.Name, file.Path, file.Error))
			}
		}
	}
	return problems
}

// ServeTargets answers with the Page.
func (s *Shipper) ServeTargets(w http.ResponseWriter, _ *http.Request) { serveJSON(w, s.Page()) }

// ServeProblems answers with the Page's problems alone.
func (s *Shipper) ServeProblems(w http.ResponseWriter, _ *http.Request) {
	serveJSON(w, s.Page().Problems)
}

func serveJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // It fails only if the caller has left.
}
