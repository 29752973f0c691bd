package status

import (
	"cmp"
	"slices"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/plan/commonplan"
)

type summary = collectors.Answer[collectorapi.Summary]

// work is what the pods of one workload do: the shards, the log shippers, or those of an Integration.
type work struct {
	// jobs sums up each monitor's, by the namespace/name of its instance.
	jobs         map[string]map[collectorapi.Ref]*collectorapi.JobSummary
	destinations []Destination
	// whole is set if the figures lack no shard or node.
	whole bool
}

// workOf counts targets from one pod of each share, and backlogs from all: each replica has its own queue.
func (a *agentView) workOf(role collectors.Role, workload string) *work {
	pods := slices.DeleteFunc(slices.Clone(a.pods), func(p collectors.Pod) bool { return p.Role != role || p.Workload != workload })
	w := &work{jobs: map[string]map[collectorapi.Ref]*collectorapi.JobSummary{}, whole: len(pods) > 0}
	answered := 0
	for _, share := range collectors.Shares(pods) {
		i := slices.IndexFunc(share, func(p collectors.Pod) bool { return a.answers[p].Page != nil })
		if w.whole = w.whole && i >= 0; i >= 0 {
			// Every shard drops the same targets, whereas each node drops its own.
			w.addJobs(a.answers[share[i]].Page.Jobs, role != collectors.Metrics || answered == 0)
			answered++
		}
	}
	if role == collectors.Metrics && answered < int(a.agent.Status.Shards) {
		w.whole = false
	}
	for _, pod := range pods {
		if page := a.answers[pod].Page; page != nil {
			w.addDestinations(page.Destinations)
		}
	}
	return w
}

func (w *work) addJobs(jobs []collectorapi.JobSummary, withDropped bool) {
	for _, job := range jobs {
		instance := commonplan.InstanceName(job.Instance)
		if w.jobs[instance] == nil {
			w.jobs[instance] = map[collectorapi.Ref]*collectorapi.JobSummary{}
		}
		owner := cmp.Or(collectorapi.MonitorOf(job.Name), collectorapi.Ref{Kind: AdditionalJob, Name: job.Name})
		if w.jobs[instance][owner] == nil {
			w.jobs[instance][owner] = &collectorapi.JobSummary{}
		}
		if !withDropped {
			job.Dropped = 0
		}
		addJob(w.jobs[instance][owner], &job)
	}
}

func addJob(sum, job *collectorapi.JobSummary) {
	sum.Add(job.Counts)
	sum.Error, sum.TargetError = cmp.Or(sum.Error, job.Error), cmp.Or(sum.TargetError, job.TargetError)
}

// addDestinations matches them by their place in their instance's list, as two may show the same URL.
func (w *work) addDestinations(ofPod []collectorapi.Destination) {
	matched := map[int]bool{}
	for _, d := range ofPod {
		i := 0
		for ; i < len(w.destinations); i++ {
			if known := w.destinations[i]; !matched[i] && known.Instance == d.Instance && known.Name == d.Name && known.URL == d.URL {
				break
			}
		}
		if matched[i] = true; i == len(w.destinations) {
			w.destinations = append(w.destinations, Destination{d, ofDestination(d)})
			continue
		}
		sum := &w.destinations[i]
		sum.Pending, sum.PendingBytes = sum.Pending+d.Pending, sum.PendingBytes+d.PendingBytes
		sum.WaitingSeconds = max(sum.WaitingSeconds, d.WaitingSeconds)
		sum.LastError, sum.LastRefusal = cmp.Or(sum.LastError, d.LastError), max(sum.LastRefusal, d.LastRefusal)
		sum.Verdict = ofDestination(sum.Destination)
	}
}

// destinationsOf takes an instance as namespace/name, or "" for any.
func (w *work) destinationsOf(instance string) []Destination {
	return slices.DeleteFunc(append([]Destination{}, w.destinations...), func(d Destination) bool {
		return instance != "" && commonplan.InstanceName(d.Instance) != instance
	})
}
