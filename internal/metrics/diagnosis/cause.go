package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/discovery/targetgroup"

	api "gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/kubesd"
	"gleaner.dev/gleaner/internal/metrics/scrape"
)

// sendingTime is how long after a scrape its refusal may come.
const sendingTime = 30 * time.Second

// discovered is a job's targets, asked for again where that takes no request to anyone.
type discovered struct {
	groups   []*targetgroup.Group
	selected int
	problems []kubesd.Problem
	// none is the cause to give if there is no target.
	none *api.Cause
}

func rediscover(job collector.Job, only *object) (all discovered) {
	for _, source := range job.Scrape.ServiceDiscoveryConfigs {
		switch source := source.(type) {
		case discovery.StaticConfig:
			if only == nil {
				all.groups = append(all.groups, source...)
			}
		case kubesd.Inspector:
			found := source.Inspect()
			if only != nil {
				found = only.narrow(found)
			}
			all.groups, all.problems = append(all.groups, found.Groups...), append(all.problems, found.Problems...)
			all.selected, all.none = all.selected+len(found.Selected), cmp.Or(all.none, selectionCause(found))
		}
	}
	all.groups = slices.DeleteFunc(all.groups, func(group *targetgroup.Group) bool { return !hasTargets(group) })
	return all
}

func describe(metrics *collector.Collector, state collector.JobState, only *object) api.JobDiagnosis {
	found := rediscover(state.Job, only)
	if only != nil {
		state.Pool = state.StatusOf(found.groups)
	}
	job := api.JobDiagnosis{
		Instance: state.Instance, Name: state.Scrape.JobName, Selected: found.selected,
		Discovered: state.Pool.Discovered, Targets: len(state.Pool.Targets), Cause: causeOf(state, found),
	}
	since := time.Now().Add(-time.Duration(state.Scrape.ScrapeInterval) - sendingTime)
	for _, target := range state.Pool.Targets {
		switch api.Health(target.Health) {
		case api.Up:
			job.Up, job.Scraped, job.Kept = job.Up+1, job.Scraped+target.LastSamples, job.Kept+target.KeptSamples
			job.Refused = withFault(job.Refused, target, metrics.Refusal(state.Instance, target.ID, since))
		case api.Down:
			job.Down, job.Failing = job.Down+1, withFault(job.Failing, target, target.LastError)
		}
	}
	return job
}

func withFault(faults []api.TargetFault, target scrape.TargetStatus, cause string) []api.TargetFault {
	if cause == "" || len(faults) == api.MaxListed {
		return faults
	}
	return append(faults, api.TargetFault{URL: target.ScrapeURL, Pod: target.Labels.Get("pod"), Error: dial.RedactText(cause)})
}

func because(step api.Step, format string, args ...any) *api.Cause {
	return &api.Cause{Step: step, Message: dial.RedactText(fmt.Sprintf(format, args...))}
}

// causeOf starts with what is a fault even if it stops only some targets. It goes on from the last step, since
// a target that has reached it has passed the others.
func causeOf(state collector.JobState, found discovered) *api.Cause {
	switch pool := state.Pool; {
	case state.Err != nil:
		return because(api.StepStart, "the job cannot start: %v", state.Err)
	case len(found.problems) > 0:
		return watchCause(found.problems)
	case pool.OverLimit != nil && len(pool.Targets) > 0:
		return because(api.StepTargetLimit, "%v: raise the limit, or select fewer", pool.OverLimit)
	case pool.Err != nil:
		return because(api.StepTarget, "a discovered target is invalid: %v", pool.Err)
	case len(pool.Targets) > 0:
		return scrapeCause(pool.Targets)
	case pool.Others > 0:
		return because(api.StepShard, "every target belongs to another shard: ask its collector")
	case len(found.groups) > 0:
		return ruleCause(state.Job, found.groups)
	case pool.Dropped > 0:
		return because(api.StepRelabeling, "the job's relabel rules drop every target")
	}
	return cmp.Or(found.none, because(api.StepDiscovery, "discovery has found no target; the log says if it fails"))
}

func scrapeCause(targets []scrape.TargetStatus) *api.Cause {
	first := func(health api.Health) int {
		return slices.IndexFunc(targets, func(t scrape.TargetStatus) bool { return api.Health(t.Health) == health })
	}
	down := first(api.Down)
	switch {
	case first(api.Up) >= 0:
		return nil
	case down < 0:
		return because(api.StepPending, "no target has been scraped yet")
	}
	cause := because(api.StepScrape, "the scrape fails: %s", targets[down].LastError)
	cause.URL = targets[down].ScrapeURL
	return cause
}

func hasTargets(group *targetgroup.Group) bool { return group != nil && len(group.Targets) > 0 }

func watchCause(problems []kubesd.Problem) *api.Cause {
	cause := &api.Cause{Step: api.StepWatch, Message: problems[0].String()}
	for _, problem := range shortened(problems) {
		cause.Watches = append(cause.Watches, api.WatchProblem(problem))
	}
	return cause
}

var selectable = map[kubesd.Role]struct{ kind, lack string }{
	kubesd.RoleEndpoints: {"Service", "endpoints: check that its own selector matches running pods, and that it has a port"},
	kubesd.RolePod:       {"Pod", "an IP address yet"},
	kubesd.RoleIngress:   {"Ingress", "a rule"},
}

// selectionCause takes it that the findings have no target.
func selectionCause(found kubesd.Findings) *api.Cause {
	role := selectable[found.Role]
	switch {
	case found.Waiting:
		return because(api.StepPending, "the API server has yet to list the objects")
	case len(found.Selected) == 0:
		where := cmp.Or(strings.Join(shortened(found.Namespaces), ", "), "any namespace")
		return because(api.StepSelector, "no %s in %s has labels that match the selector", role.kind, where)
	}
	cause := because(api.StepEndpoints, "no selected %s, such as %s, has %s", role.kind, found.Selected[0], role.lack)
	cause.Objects = shortened(found.Selected)
	return cause
}

func shortened[T any](list []T) []T { return list[:min(len(list), api.MaxListed)] }
