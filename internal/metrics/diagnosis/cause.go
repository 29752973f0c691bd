package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/discovery/targetgroup"

	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/kubesd"
	"gleaner.dev/gleaner/internal/metrics/scrape"
)

const maxListed = 20

func describe(state collector.JobState) Job {
	job := Job{Instance: state.Instance, Name: state.Scrape.JobName, Discovered: state.Pool.Discovered, Targets: len(state.Pool.Targets)}
	for _, target := range state.Pool.Targets {
		if target.Health == "up" {
			job.Up++
		}
	}
	if job.Up == 0 {
		job.Cause = causeOf(state)
	}
	return job
}

func because(step Step, format string, args ...any) *Cause {
	return &Cause{Step: step, Message: dial.RedactText(fmt.Sprintf(format, args...))}
}

// causeOf starts from the last step, since a target that has reached it has passed the others.
func causeOf(state collector.JobState) *Cause {
	switch pool := state.Pool; {
	case state.Err != nil:
		return because(StepStart, "the job cannot start: %v", state.Err)
	case pool.OverLimit != nil:
		return because(StepTargetLimit, "%v: raise the limit, or select fewer", pool.OverLimit)
	case len(pool.Targets) > 0:
		return scrapeCause(pool.Targets)
	case pool.Err != nil:
		return because(StepTarget, "a discovered target is invalid: %v", pool.Err)
	case pool.Others > 0:
		return because(StepShard, "every target belongs to another shard: ask its collector")
	}
	return discoveryCause(state)
}

func scrapeCause(targets []scrape.TargetStatus) *Cause {
	down := slices.IndexFunc(targets, func(t scrape.TargetStatus) bool { return t.Health == "down" })
	if down < 0 {
		return because(StepPending, "no target has been scraped yet")
	}
	cause := because(StepScrape, "the scrape fails: %s", targets[down].LastError)
	cause.URL = targets[down].ScrapeURL
	return cause
}

// discoveryCause asks again for the job's targets, where that takes no request to anyone.
func discoveryCause(state collector.JobState) *Cause {
	var groups []*targetgroup.Group
	var first *Cause
	for _, source := range state.Scrape.ServiceDiscoveryConfigs {
		switch source := source.(type) {
		case discovery.StaticConfig:
			groups = append(groups, source...)
		case kubesd.Inspector:
			found := source.Inspect()
			if len(found.Problems) > 0 {
				return watchCause(found.Problems)
			}
			groups, first = append(groups, found.Groups...), cmp.Or(first, selectionCause(found))
		}
	}
	switch {
	case slices.ContainsFunc(groups, hasTargets):
		return ruleCause(state.Job, groups)
	case state.Pool.Dropped > 0:
		return because(StepRelabeling, "the job's relabel rules drop every target")
	}
	return cmp.Or(first, because(StepDiscovery, "discovery has found no target; the log says if it fails"))
}

func hasTargets(group *targetgroup.Group) bool { return group != nil && len(group.Targets) > 0 }

func watchCause(problems []kubesd.Problem) *Cause {
	return &Cause{Step: StepWatch, Message: problems[0].String(), Watches: shortened(problems)}
}

var selectable = map[kubesd.Role]struct{ kind, lack string }{
	kubesd.RoleEndpoints: {"Service", "endpoints: check that its own selector matches running pods, and that it has a port"},
	kubesd.RolePod:       {"Pod", "an IP address yet"},
	kubesd.RoleIngress:   {"Ingress", "a rule"},
}

// selectionCause takes it that the findings have no target.
func selectionCause(found kubesd.Findings) *Cause {
	role := selectable[found.Role]
	switch {
	case found.Waiting:
		return because(StepPending, "the API server has yet to list the objects")
	case len(found.Selected) == 0:
		where := cmp.Or(strings.Join(shortened(found.Namespaces), ", "), "any namespace")
		return because(StepSelector, "no %s in %s has labels that match the selector", role.kind, where)
	}
	cause := because(StepEndpoints, "no selected %s, such as %s, has %s", role.kind, found.Selected[0], role.lack)
	cause.Objects = shortened(found.Selected)
	return cause
}

func shortened[T any](list []T) []T { return list[:min(len(list), maxListed)] }
