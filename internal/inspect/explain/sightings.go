package explain

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
)

// ScrapeConfigs and additionalScrapeConfigs pick their targets by rules and addresses, and the latter are in a
// Secret. So only the collectors can tell whether one takes a Service or Pod.

// scrapeConfigJobs is what the names of all ScrapeConfigs' jobs start with.
const scrapeConfigJobs = "scrapeConfig"

// sightedChains has one for each such job that has a target of the focus.
func (q *inquiry) sightedChains() []Chain {
	instances := q.instances(hierarchy.Metrics)
	if !instances.Whole() {
		q.noteUnsearched()
	}
	return each(instances.Items, func(instance v1alpha1.Selectable) []Chain {
		spec, jobs := &instance.(*v1alpha1.MetricsInstance).Spec, scrapeConfigJobs
		if spec.AdditionalScrapeConfigs != nil {
			jobs = "" // Theirs may have any name.
		} else if spec.ScrapeConfigSelector == nil {
			return nil
		}
		return each(routesOf(instance), func(r route) []Chain { return q.sightedThrough(r, q.search(r, jobs)) })
	})
}

func (q *inquiry) noteUnsearched() {
	q.note("not all ScrapeConfigs and additionalScrapeConfigs were searched: that takes a list of the MetricsInstances, and an answer from their collectors")
}

// search returns the focus's targets in the jobs of a route's agent, with the dropped ones.
func (q *inquiry) search(r route, jobs string) []collectorapi.Target {
	return once(q, r.agent.key()+" "+jobs, func() []collectorapi.Target {
		byPlace := collectorapi.Query{Job: jobs, Health: collectorapi.Healths}
		q.focus.narrow(&byPlace)
		queries := []collectorapi.Query{byPlace}
		host := q.focus.host()
		if host != "" {
			queries = append(queries, collectorapi.Query{Job: jobs, Text: host})
		}
		fleet := q.podsOf(r)
		if fleet.hidden {
			q.noteUnsearched()
		}
		return each(queries, func(query collectorapi.Query) (found []collectorapi.Target) {
			for _, answer := range collectors.AskShares[collectorapi.Search](q.ctx, q.collectors, fleet.pods, collectorapi.SearchPath, query.Values()) {
				if answer.Page == nil {
					q.noteUnsearched()
					continue
				}
				found = append(found, answer.Page.Targets...)
			}
			return slices.DeleteFunc(found, func(t collectorapi.Target) bool { return query.Text != "" && !isAt(t.URL, host) })
		})
	})
}

// host is the focus's part of a target's URL. A pod has none if its address is the node's, or may be another pod's by now.
func (f *focus) host() string {
	switch {
	case f.pod == nil:
		return f.Name + "." + f.Namespace
	case f.pod.Spec.HostNetwork || f.pod.Status.Phase != corev1.PodRunning:
		return ""
	}
	return f.pod.Status.PodIP
}

func isAt(address, host string) bool {
	target, err := url.Parse(address)
	return err == nil && (target.Hostname() == host || strings.HasPrefix(target.Hostname()+".", host+".svc."))
}

func (q *inquiry) sightedThrough(r route, targets []collectorapi.Target) []Chain {
	// active has each job's targets by URL, as both queries may find one.
	active, dropped := map[string]map[string]collectorapi.Target{}, map[string]string{}
	for _, t := range targets {
		kind := collectorapi.MonitorOf(t.Job).Kind
		switch {
		case !r.isInstance(t.Instance), kind != "" && kind != cluster.ScrapeConfigs.Name, strings.HasPrefix(t.Job, annotationJobs):
		case t.Health == collectorapi.Dropped:
			dropped[t.Job] = t.Error
		case active[t.Job] == nil:
			active[t.Job] = map[string]collectorapi.Target{t.URL: t}
		default:
			active[t.Job][t.URL] = t
		}
	}
	for name, cause := range dropped {
		if title, _ := ownerOf(r, name); active[name] == nil {
			q.note("%s discovers it, but %s", title, cause)
		}
	}
	return each(slices.Sorted(maps.Keys(active)), func(name string) []Chain {
		title, owner := ownerOf(r, name)
		start := holds(StepMonitor, "%s has %s of it", title, count(len(active[name]), "target")).about(owner)
		return []Chain{q.chain(title, []Link{start}, func(w *walk) { w.sighted(r, name, active[name]) })}
	})
}

func ownerOf(r route, jobName string) (title string, owner Object) {
	if owner = Object(collectorapi.MonitorOf(jobName)); owner.Kind != "" {
		return owner.String(), owner
	}
	return "Job " + jobName + " in the additionalScrapeConfigs of " + r.instance.String(), r.instance
}

// sighted follows some targets of a job, by URL, to the store.
func (w *walk) sighted(r route, name string, targets map[string]collectorapi.Target) {
	own := &job{JobDiagnosis: collectorapi.JobDiagnosis{Targets: len(targets)}}
	for _, address := range slices.Sorted(maps.Keys(targets)) {
		switch t := targets[address]; t.Health {
		case collectorapi.Up:
			own.Up++
		case collectorapi.Down:
			own.Down, own.Failing = own.Down+1, append(own.Failing, collectorapi.TargetFault{URL: t.URL, Pod: t.Pod, Error: t.Error})
		}
	}
	switch {
	case own.Down > 0:
		w.add(scrapeFault(own))
		return
	case own.Up == 0:
		w.add(pending(StepScrape, "no target has been scraped yet").fix("ask again after one scrape interval"))
		return
	}
	w.add(holds(StepScrape, "%d of %d up", own.Up, own.Targets))
	ask := diagnose(url.Values{"job": {name}, "instance": {r.instance.key()}})
	ask.revision, ask.step, ask.topic = nil, StepStore, "the store"
	shards, failure := ask.of(w, r, w.podsOf(r).pods)
	if shards == nil {
		w.add(failure)
		return
	}
	for _, j := range mergeJobs(shards, nil) {
		own.Refused = append(own.Refused, slices.DeleteFunc(j.Refused, func(fault collectorapi.TargetFault) bool { return targets[fault.URL].URL == "" })...)
	}
	w.store(r, destinationsOf(shards), refusalsOf(own.Refused))
}
