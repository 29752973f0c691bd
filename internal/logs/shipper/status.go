package shipper

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/logs/tail"
)

// The page at /api/v1/targets, and its parts.
type (
	// Page is all that the shipper is doing.
	Page = collectorapi.Shipper
	// JobStatus is the state of a job.
	JobStatus = collectorapi.LogJob
	// Dropped is a container or static entry that gives no target.
	Dropped = collectorapi.LogDropped
)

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
		Version: collectorapi.Version, Node: s.options.Node, PlanRevision: s.config.Revision, OpenFiles: files.OpenFiles, HeldBytes: files.HeldBytes,
		Problems:  append([]string{}, slices.Concat(s.config.Problems, s.failures, s.pods.Problems(), files.Problems)...),
		Instances: []collectorapi.LogInstance{}, Jobs: []JobStatus{},
	}
	for _, instance := range s.config.Instances {
		page.Instances = append(page.Instances, collectorapi.LogInstance{ID: instance.ID, Clients: s.push.Status(instance.ID)})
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
	status := JobStatus{LogFiles: files, Pods: len(j.byPod), Dropped: slices.Clone(j.static.dropped)}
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

// ServeTargets answers with the Page. The parameter job, which may be repeated, picks its jobs by name.
func (s *Shipper) ServeTargets(w http.ResponseWriter, r *http.Request) {
	page := s.Page()
	if wanted := r.URL.Query()["job"]; len(wanted) > 0 {
		page.Jobs = slices.DeleteFunc(page.Jobs, func(j JobStatus) bool { return !slices.Contains(wanted, j.Name) })
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(page) // It fails only if the caller has left.
}
