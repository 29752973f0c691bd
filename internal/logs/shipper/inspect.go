package shipper

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/dial"
)

// maxProblems bounds those in a summary. A node can have one for each of its files.
const maxProblems = 20

// Summary leaves out the jobs that select nothing on this node, as most of a large cluster's do.
func (s *Shipper) Summary() collectorapi.Summary {
	page := s.Page()
	reading := &collectorapi.Reading{}
	summary := collectorapi.Summary{PlanRevision: page.PlanRevision, Problems: page.Problems[:min(len(page.Problems), maxProblems)], Reading: reading}
	for _, job := range page.Jobs {
		sum := totalsOf(job.LogFiles)
		reading.Files, reading.UnreadBytes = reading.Files+int(sum.files), reading.UnreadBytes+sum.unread
		reading.Lines, reading.Bytes, reading.LostFiles = reading.Lines+sum.Lines, reading.Bytes+sum.Bytes, reading.LostFiles+sum.LostFiles
		described := collectorapi.JobSummary{Instance: job.Instance, Name: job.Name}
		for target := range targetsOf(job) {
			if described.Count(target.Health); target.Health == collectorapi.Down {
				described.TargetError = cmp.Or(described.TargetError, target.Error)
			}
		}
		if described.Counts != (collectorapi.Counts{}) {
			summary.Jobs = append(summary.Jobs, described)
		}
	}
	for _, instance := range page.Instances {
		for _, client := range instance.Clients {
			summary.Destinations = append(summary.Destinations, collectorapi.Destination{
				Instance: instance.ID, URL: client.URL, Pending: client.PendingLines, PendingBytes: client.PendingBytes,
				WaitingSeconds: collectorapi.SecondsSince(client.WaitingSince), LastError: client.LastError, LastRefusal: client.LastRefusal,
			})
		}
	}
	return summary
}

// Search offers each container and static entry.
func (s *Shipper) Search(_ context.Context, finder *collectorapi.Finder) {
	for _, job := range s.Page().Jobs {
		var targets []*collectorapi.Target
		for target := range targetsOf(job) {
			targets = append(targets, target)
		}
		slices.SortStableFunc(targets, (*collectorapi.Target).Compare)
		for _, target := range targets {
			finder.Offer(target, nil)
		}
	}
}

// Usage sums up what has been read of the targets that match, by job and pod.
func (s *Shipper) Usage(_ context.Context, filter *collectorapi.Filter) (usage collectorapi.Usage) {
	for _, job := range s.Page().Jobs {
		start := len(usage.Pods)
		for target, read := range targetsOf(job) {
			if target.Health == collectorapi.Dropped || filter.Metric != "" || !filter.Match(target) {
				continue
			}
			// Targets come by name, so those of a pod are together.
			if last := len(usage.Pods) - 1; last < start || usage.Pods[last].Namespace != target.Namespace || usage.Pods[last].Pod != target.Pod {
				usage.Pods = append(usage.Pods, collectorapi.PodUsage{Instance: job.Instance, Job: job.Name, Namespace: target.Namespace, Pod: target.Pod})
			}
			usage.Pods[len(usage.Pods)-1].Add(read)
		}
	}
	return usage
}

// targetsOf yields a job's targets in the form that scraped ones have, with what has been read of each.
func targetsOf(job JobStatus) iter.Seq2[*collectorapi.Target, collectorapi.LogVolume] {
	placed := func(name string) *collectorapi.Target {
		target := &collectorapi.Target{Instance: job.Instance, Job: job.Name, URL: name}
		if parts := strings.Split(name, "/"); len(parts) == 3 {
			target.Namespace, target.Pod, target.Container = parts[0], parts[1], parts[2]
		}
		return target
	}
	return func(yield func(*collectorapi.Target, collectorapi.LogVolume) bool) {
		for _, from := range job.Targets {
			target := placed(from.Name)
			target.URL, target.Labels = from.Path, make(map[string]string, len(from.Labels))
			for name, value := range from.Labels {
				target.Labels[name] = dial.RedactText(value)
			}
			target.Health, target.Error = healthOf(from)
			if !yield(target, from.Read) {
				return
			}
		}
		for _, from := range job.Dropped {
			target := placed(from.Name)
			target.Health, target.Error = collectorapi.Dropped, from.Cause
			if !yield(target, collectorapi.LogVolume{}) {
				return
			}
		}
	}
}

func healthOf(target collectorapi.LogTarget) (collectorapi.Health, string) {
	failure := target.Error
	for _, file := range target.Files {
		failure = cmp.Or(failure, file.Error)
	}
	switch {
	case failure != "":
		return collectorapi.Down, failure
	case target.Tailed():
		return collectorapi.Up, ""
	}
	return collectorapi.Unknown, ""
}
