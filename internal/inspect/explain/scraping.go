package explain

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

const scrapeTopic = "the relabelling, the scrapes or the store"

// job is one job as all shards and replicas see it.
type job struct {
	collectorapi.JobDiagnosis
	// written is its translation here. It is nil for annotations and Integrations.
	written *metricsplan.Job
	// asked is a pod that has it.
	asked collectors.Pod
}

func diagnose(query url.Values) question[collectorapi.Diagnosis] {
	return question[collectorapi.Diagnosis]{
		path: collectorapi.JobsPath, query: query, step: StepScrape, topic: scrapeTopic,
		revision: func(page *collectorapi.Diagnosis) string { return page.PlanRevision },
	}
}

// scraping follows a source's jobs from the collectors to the store.
func (w *walk) scraping(s *source, r route, written []metricsplan.Job) {
	if s.monitor != nil && len(written) == 0 {
		w.add(broken(StepTargets, "%s lists no endpoint, so nothing is scraped", s.Object).fix("add one that names the port"))
		return
	}
	fleet := w.podsOf(r)
	if fleet.hidden {
		if w.hiddenFleet(r) {
			w.surmise(s, r, written, unasked(r, StepScrape, scrapeTopic))
		}
		return
	}
	if !w.shardsRun(r, fleet.pods) {
		return
	}
	query := url.Values{"job": {s.job}, "instance": {r.instance.key()}}
	if w.focus != nil {
		query.Set("object", w.focus.Kind+"/"+w.focus.key())
	}
	shards, failure := diagnose(query).of(w, r, fleet.pods)
	switch {
	case failure.State == Unknown:
		w.surmise(s, r, written, failure)
	case shards == nil:
		w.add(failure)
	default:
		jobs := mergeJobs(shards, written)
		if w.unplanned(s, r, shards[0][0].Page.Problems, len(jobs) > 0) {
			return
		}
		w.settle()
		w.planned(r)
		w.targets(s, r, jobs, destinationsOf(shards))
	}
}

// settle clears the doubt about a monitor's acceptance, once the collectors are seen to have it.
func (w *walk) settle() {
	for i, link := range w.links {
		if link.Step == StepAccepted && link.State == Unknown {
			w.links[i] = holds(StepAccepted, "the spec has no mistake, and no Event says that it is rejected")
		}
	}
}

func destinationsOf(shards [][]collectors.Answer[collectorapi.Diagnosis]) (all []collectorapi.Destination) {
	for _, answer := range slices.Concat(shards...) {
		all = append(all, answer.Page.Destinations...)
	}
	return all
}

// mergeJobs adds up the shards, and takes each from the replica that sees most going wrong.
func mergeJobs(shards [][]collectors.Answer[collectorapi.Diagnosis], written []metricsplan.Job) []*job {
	merged := map[string]*job{}
	for _, replicas := range shards {
		worst := map[string]job{}
		for _, replica := range replicas {
			for _, seen := range replica.Page.Jobs {
				old, known := worst[seen.Name]
				if !known || cmp.Or(seen.Down-old.Down, len(seen.Refused)-len(old.Refused), seen.Up-old.Up) > 0 {
					worst[seen.Name] = job{JobDiagnosis: seen, asked: replica.Pod}
				}
			}
		}
		for name, seen := range worst {
			if merged[name] == nil {
				merged[name] = &seen
			} else {
				merged[name].addShard(seen.JobDiagnosis)
			}
		}
	}
	for i := range written {
		if found := merged[written[i].Name]; found != nil {
			found.written = &written[i]
		}
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b *job) int {
		return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	})
}

func (j *job) addShard(other collectorapi.JobDiagnosis) {
	j.Targets, j.Up, j.Down = j.Targets+other.Targets, j.Up+other.Up, j.Down+other.Down
	j.Scraped, j.Kept = j.Scraped+other.Scraped, j.Kept+other.Kept
	j.Failing, j.Refused = append(j.Failing, other.Failing...), append(j.Refused, other.Refused...)
	if weight(other.Cause) > weight(j.Cause) {
		j.Cause = other.Cause
	}
}

// weight lets one shard's fault outweigh another's health, and that a third's having nothing to say.
func weight(cause *collectorapi.Cause) int {
	switch {
	case cause == nil:
		return 2
	case cause.Step == collectorapi.StepShard:
		return 0
	case cause.Step == collectorapi.StepPending:
		return 1
	}
	return 3
}

// order is that of the steps after the plan.
var order = []Step{StepPlan, StepPermission, StepSelector, StepEndpoints, StepPort, StepRelabeling, StepTargets, StepLimit, StepScrape}

func after(step, other Step) bool { return slices.Index(order, step) > slices.Index(order, other) }

// targets stops at the jobs' first fault.
func (w *walk) targets(s *source, r route, jobs []*job, destinations []collectorapi.Destination) {
	var total job
	var faults []Link
	for _, j := range jobs {
		total.addShard(j.JobDiagnosis)
		total.Selected = max(total.Selected, j.Selected)
		if fault := w.faultOf(s, r, j); fault.State != OK {
			faults = append(faults, inEndpoint(fault, s, j.Name, len(jobs)))
		}
	}
	fault := w.firstFault(faults, total.Targets > 0)
	if (fault == nil || after(fault.Step, StepSelector)) && total.Selected > 0 && w.focus == nil && jobs[0].written != nil && jobs[0].written.Discovery != nil {
		w.add(holds(StepSelector, "selects %s", count(total.Selected, kindOfRole[jobs[0].written.Discovery.Role].Name)))
	}
	if fault == nil || after(fault.Step, StepTargets) {
		w.add(holds(StepTargets, "%s after relabelling", count(total.Targets, "target")))
	}
	if fault != nil {
		w.add(*fault)
		return
	}
	w.add(holds(StepScrape, "%d of %d up, with %s", total.Up, total.Targets, count(total.Kept, "sample")))
	w.store(r, destinations, refusalsOf(total.Refused))
}

// firstFault prefers a broken link to a pending one. A Service or Pod need not suit each endpoint of a monitor.
func (w *walk) firstFault(faults []Link, anyTarget bool) *Link {
	if w.focus != nil {
		unsuited := func(fault Link) bool { return after(fault.Step, StepPermission) && after(StepTargets, fault.Step) }
		if anyTarget {
			faults = slices.DeleteFunc(faults, unsuited)
		}
		slices.SortStableFunc(faults, func(a, b Link) int { return slices.Index(order, b.Step) - slices.Index(order, a.Step) })
	}
	if len(faults) == 0 {
		return nil
	}
	return &faults[max(0, slices.IndexFunc(faults, func(fault Link) bool { return fault.State == Broken }))]
}

// endpointField is where a job's settings are.
func endpointField(s *source, jobName string) string {
	index := jobName[strings.LastIndex(jobName, "/")+1:]
	switch s.Kind {
	case cluster.ServiceMonitors.Name:
		return "spec.endpoints[" + index + "]"
	case cluster.PodMonitors.Name:
		return "spec.podMetricsEndpoints[" + index + "]"
	}
	return "spec"
}

// inEndpoint names the endpoint at fault, among several.
func inEndpoint(fault Link, s *source, jobName string, jobs int) Link {
	if field := endpointField(s, jobName); jobs > 1 && field != "spec" && after(fault.Step, StepEndpoints) && !strings.Contains(fault.Message, field) {
		fault.Message = field + ": " + fault.Message
	}
	return fault
}

// faultOf returns a link that holds if the job has none.
func (w *walk) faultOf(s *source, r route, j *job) Link {
	switch {
	case j.Cause != nil && j.Cause.Step != collectorapi.StepScrape && (j.Down == 0 || weight(j.Cause) == 3):
		return w.causeLink(s, r, j)
	case j.Down > 0:
		return scrapeFault(j)
	case j.Scraped == 0:
		return broken(StepScrape, "the scrapes succeed, and the answers have no samples").fix("check that the path is that of the application's metrics")
	case j.Kept == 0:
		return broken(StepScrape, "metric relabelling drops all %s", count(j.Scraped, "sample")).fix("correct the metricRelabelings: a keep rule drops all that it does not match")
	}
	return Link{State: OK}
}

func (w *walk) causeLink(s *source, r route, j *job) Link {
	switch cause := j.Cause; cause.Step {
	case collectorapi.StepStart:
		return reported(StepPlan, cause.Message, "correct that setting, or mount the file with the agent's spec.volumes")
	case collectorapi.StepWatch:
		return w.watchFault(r, cause.Watches)
	case collectorapi.StepSelector, collectorapi.StepEndpoints:
		return w.undiscovered(s, j)
	case collectorapi.StepPort:
		return noPort(s, j.Name, cause)
	case collectorapi.StepRelabeling:
		return w.dropped(j)
	case collectorapi.StepTarget:
		return reported(StepTargets, cause.Message, "correct the relabelings that set the address")
	case collectorapi.StepTargetLimit:
		return reported(StepLimit, cause.Message, "").fix("raise targetLimit, or the agent's enforcedTargetLimit, or select fewer targets")
	case collectorapi.StepDiscovery:
		return broken(StepTargets, "discovery finds no target").
			fix("check its settings; kubectl -n %s logs %s -c %s says if it fails", j.asked.Namespace, j.asked.Name, workload.ContainerName)
	case collectorapi.StepShard:
		return pending(StepTargets, "the targets are moving between shards")
	}
	if j.Targets > 0 {
		return pending(StepScrape, "%s", j.Cause.Message).fix("ask again after one scrape interval")
	}
	return pending(StepTargets, "%s", j.Cause.Message)
}

func (w *walk) watchFault(r route, watches []collectorapi.WatchProblem) Link {
	var places []string
	for _, watch := range watches {
		if !strings.Contains(watch.Cause, "grant") {
			return broken(StepPermission, "the collectors cannot watch %s: %s", watch.Resource, watch.Cause).fix("check that they can reach the API server")
		}
		places = append(places, watch.Resource+" in "+cmp.Or(watch.Namespace, "all namespaces"))
	}
	return broken(StepPermission, "the collectors may not watch %s", strings.Join(places, ", ")).fix("grant %s list and watch on those", w.account(r))
}

func (w *walk) account(r route) string {
	if agent, _ := w.agentOf(r); agent != nil {
		return "ServiceAccount " + agent.Namespace + "/" + workload.ServiceAccount(agent.Spec.ServiceAccountName)
	}
	return "the ServiceAccount of " + r.agent.String()
}

// permitted goes by the operator's word on these namespaces, where the collectors cannot be asked.
func (w *walk) permitted(r route, namespaces []string) bool {
	condition := r.failing(v1alpha1.ConditionPermitted)
	for _, namespace := range namespaces {
		if condition != nil && strings.Contains(condition.Message+";", placeOf(namespace)+";") {
			return w.add(reported(StepPermission, condition.Message, "grant what the message names"))
		}
	}
	return true
}

// placeOf is how the operator's message ends a namespace's part.
func placeOf(namespace string) string {
	return translate.DescribeGrants([]translate.Grant{{Namespace: namespace}})
}

func noPort(s *source, jobName string, cause *collectorapi.Cause) Link {
	link, field := broken(StepPort, "%s", cause.Message), endpointField(s, jobName)
	switch {
	case len(cause.Ports) == 0:
		return link.fix("declare the port in the container's ports")
	case slices.Equal(cause.Ports, []string{""}):
		return link.fix("give the port the name that %s asks for", field)
	}
	return link.fix("name one of those in %s, or add the port that it asks for", field)
}

// dropped adds the rule as it is written, and what it read of one target.
func (w *walk) dropped(j *job) Link {
	rule := j.Cause.Rule
	link := broken(StepRelabeling, "%s", j.Cause.Message).fix("correct or remove %s", cmp.Or(rule, "the rule"))
	if w.focus != nil {
		link.Message = strings.Replace(link.Message, "every target that reaches it", "the targets of this "+w.focus.Kind, 1)
	}
	if j.written != nil && rule != "" {
		for _, written := range j.written.TargetRules {
			if written.From == rule && written.Regex != "" {
				link = link.with(fmt.Sprintf("its regex is %q, which must match the whole value", written.Regex))
			}
		}
	}
	query := collectorapi.Query{Job: j.Name, Health: []collectorapi.Health{collectorapi.Dropped}, Discovered: true, Limit: 100}
	w.focus.narrow(&query)
	found := collectors.Ask[collectorapi.Search](w.ctx, w.collectors, []collectors.Pod{j.asked}, collectorapi.SearchPath, query.Values())[0].Page
	if found == nil {
		return link
	}
	if i := slices.IndexFunc(found.Targets, func(t collectorapi.Target) bool { return t.Rule == rule }); i >= 0 {
		return link.with(discoveredValues(&found.Targets[i])...)
	}
	return link
}

func discoveredValues(target *collectorapi.Target) (lines []string) {
	for _, label := range target.RuleLabels {
		if value, present := target.Discovered[label]; present {
			lines = append(lines, fmt.Sprintf("%s was discovered with %s=%q", target.URL, label, value))
		} else if strings.HasPrefix(label, "__meta_") {
			lines = append(lines, fmt.Sprintf("%s was discovered without %s", target.URL, label))
		}
	}
	return lines
}
