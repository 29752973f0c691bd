package status

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/workload"
)

// agentView is an agent with all that is known of it.
type agentView struct {
	agent *v1alpha1.GrafanaAgent
	// namespace is the report's.
	namespace string
	instances []hierarchy.Instance
	selected  map[collectorapi.Ref]bool
	// err is the fault in the agent's own selectors.
	err        error
	pods       []collectors.Pod
	podsHidden bool
	answers    map[collectors.Pod]summary
}

func newAgentView(v *view, agent *v1alpha1.GrafanaAgent, namespace string) *agentView {
	a := &agentView{agent: agent, namespace: namespace, selected: map[collectorapi.Ref]bool{}, podsHidden: v.podsHidden(agent.Namespace)}
	for _, pod := range v.pods {
		if pod.Namespace == agent.Namespace && pod.Agent == agent.Name {
			a.pods = append(a.pods, pod)
		}
	}
	for _, side := range hierarchy.Sides {
		tree, err := side.Resolve(agent, v.Objects)
		if err != nil {
			a.err = err
			continue
		}
		a.instances = append(a.instances, tree.Instances...)
		for _, instance := range tree.Instances {
			a.selected[refOf(side.InstanceKind(), instance)] = true
			for _, monitor := range instance.Monitors {
				a.selected[refOf(monitor.Kind, monitor)] = true
			}
		}
	}
	return a
}

// covers reports whether objects of the namespace, and all below them, belong in the report.
func (a *agentView) covers(namespace string) bool {
	return a.namespace == "" || a.namespace == a.agent.Namespace || a.namespace == namespace
}

func (a *agentView) concerned() bool {
	for ref := range a.selected {
		if a.covers(ref.Namespace) {
			return true
		}
	}
	return a.covers(a.agent.Namespace)
}

func (a *agentView) gaps() []string {
	if a.podsHidden {
		return []string{fmt.Sprintf("you may not list pods in namespace %s, so the collectors of %s were not asked", a.agent.Namespace, a.agent.Name)}
	}
	return nil
}

func (a *agentView) describe() Agent {
	status := &a.agent.Status
	agent := Agent{
		Object:     Object{Ref: refOf(v1alpha1.GrafanaAgentKind, a.agent), Verdict: a.verdict()},
		Conditions: status.Conditions, Shards: int(status.Shards), Instances: []Instance{}, Collectors: []Collector{}, Shippers: []Collector{},
	}
	agent.Worst = agent.State
	shared := map[hierarchy.Side]*work{hierarchy.Metrics: a.workOf(collectors.Metrics, ""), hierarchy.Logs: a.workOf(collectors.Logs, "")}
	shownWorkloads := map[string]bool{"": true}
	for _, from := range a.instances {
		var instance Instance
		switch w := shared[hierarchy.SideOf(from.Selectable)]; {
		case w != nil:
			instance = a.instance(from, w)
		case a.covers(from.GetNamespace()):
			name := workload.IntegrationName(a.agent, from)
			instance, shownWorkloads[name] = a.integration(from, a.workOf(collectors.Integration, name)), true
		}
		if a.covers(from.GetNamespace()) || len(instance.Monitors) > 0 {
			instance.sumUp()
			agent.Instances, agent.Worst = append(agent.Instances, instance), Worst(agent.Worst, instance.Worst)
			agent.Targets.Add(instance.Targets)
		}
	}
	for _, pod := range a.pods {
		if a.covers(a.agent.Namespace) || shownWorkloads[pod.Workload] {
			agent.add(a.collector(pod))
		}
	}
	return agent
}

func (agent *Agent) add(c Collector) {
	if agent.Worst = Worst(agent.Worst, c.State); !c.Asked {
		agent.Worst = Worst(agent.Worst, Unknown)
	}
	if c.Role != collectors.Logs {
		agent.Collectors = append(agent.Collectors, c)
		return
	}
	if agent.Shippers = append(agent.Shippers, c); !c.Asked {
		agent.ShippersNotAsked++
	}
}

// verdict leaves out what concerns only other namespaces than the report's.
func (a *agentView) verdict() Verdict {
	status := &a.agent.Status
	verdict := readiness(status.Conditions, a.agent.Generation)
	// Otherwise the operator has said why. It says nothing new while it is down.
	if verdict.State == OK && !a.podsHidden {
		if missing := collectors.MissingShards(a.agent.Namespace+"/"+a.agent.Name, collectors.RunningShards(a.agent), a.pods); missing != "" {
			verdict = Verdict{Broken, missing}
		}
	}
	if a.err != nil {
		verdict = verdict.or(Verdict{Broken, a.err.Error()})
	}
	if !a.covers(a.agent.Namespace) {
		return verdict
	}
	if permitted := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionPermitted); permitted != nil && permitted.Status == metav1.ConditionFalse {
		verdict = verdict.or(Verdict{Broken, permitted.Message})
	}
	if listed := len(status.Rejected); int(status.RejectedCount) > listed {
		verdict = verdict.or(verdictf(Broken, "%d objects are rejected, of which its status lists %d", status.RejectedCount, listed))
	}
	return verdict
}

func (a *agentView) collector(pod collectors.Pod) Collector {
	answer, asked := a.answers[pod]
	answer.Pod = pod
	revision := ""
	switch status := &a.agent.Status; {
	case pod.Role == collectors.Metrics:
		revision = status.PlanRevision
	case pod.Role == collectors.Logs && status.Logs != nil:
		revision = status.Logs.PlanRevision
	}
	c := Collector{Pod: pod, Verdict: ofPod(answer, revision), Asked: asked}
	if answer.Failure != nil {
		c.Failure = answer.Failure.Reason
	}
	page := answer.Page
	if page == nil {
		return c
	}
	if c.State == Broken && !a.covers(a.agent.Namespace) {
		c.State = Warning // Its problems may well be another namespace's.
	}
	c.Build, c.PlanRevision, c.Problems, c.Reading = page.Build, page.PlanRevision, page.Problems, page.Reading
	for _, job := range page.Jobs {
		c.Targets.Add(job.Counts)
	}
	for _, d := range page.Destinations {
		c.Destinations = append(c.Destinations, Destination{d, ofDestination(d)})
	}
	return c
}

// own describes an instance or Integration by what the operator says, and returns the rejections at or below it.
func (a *agentView) own(from hierarchy.Instance) (Instance, map[collectorapi.Ref]v1alpha1.Rejection) {
	var report v1alpha1.AgentReport
	for _, candidate := range from.Reports().Agents {
		if candidate.Namespace == a.agent.Namespace && candidate.Name == a.agent.Name {
			report = candidate
		}
	}
	rejections := map[collectorapi.Ref]v1alpha1.Rejection{}
	for _, r := range slices.Backward(report.Rejected) {
		rejections[collectorapi.Ref{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}] = r
	}
	instance := Instance{Monitors: []Object{}}
	instance.Ref = refOf(hierarchy.SideOf(from.Selectable).InstanceKind(), from)
	instance.Verdict = readiness(report.Conditions, from.GetGeneration())
	if r, rejected := rejections[instance.Ref]; rejected {
		instance.Verdict, instance.Rejected = ofRejection(r), true
	} else if from.Err != nil {
		instance.Verdict = Verdict{Broken, from.Err.Error()}
	}
	return instance, rejections
}

func (a *agentView) instance(from hierarchy.Instance, w *work) Instance {
	instance, rejections := a.own(from)
	key := from.GetNamespace() + "/" + from.GetName()
	instance.Destinations = w.destinationsOf(key)

	// The operator and the collectors also know of monitors that the user may not list.
	monitors := map[collectorapi.Ref]bool{}
	for _, monitor := range from.Monitors {
		monitors[refOf(monitor.Kind, monitor)] = true
	}
	for ref := range w.jobs[key] {
		monitors[ref] = true
	}
	for ref := range rejections {
		monitors[ref] = ref != instance.Ref
	}
	for ref, isMonitor := range monitors {
		if !isMonitor || !a.covers(from.GetNamespace()) && !a.covers(ref.Namespace) {
			continue
		}
		jobs, runs := w.jobs[key][ref]
		if !runs {
			jobs = &collectorapi.JobSummary{}
		}
		monitor := Object{Ref: ref, Verdict: ofJobs(jobs, w.whole), Targets: jobs.Counts}
		if r, rejected := rejections[ref]; rejected {
			monitor.Verdict, monitor.Rejected = ofRejection(r), true
		} else if !runs && w.whole && ref.Kind != v1alpha1.PodLogsKind { // Shippers list no job that is idle.
			monitor.Message = "no collector has a job for it"
		}
		monitor.Namespace = cmp.Or(ref.Namespace, from.GetNamespace())
		instance.Monitors = append(instance.Monitors, monitor)
	}
	slices.SortFunc(instance.Monitors, func(a, b Object) int { return compareRefs(a.Ref, b.Ref) })
	return instance
}

// integration does not ask for targets: an eventhandler has none, nor an exporter that others scrape.
func (a *agentView) integration(from hierarchy.Instance, w *work) Instance {
	instance, _ := a.own(from)
	instance.Destinations = w.destinationsOf("")
	var sum collectorapi.JobSummary
	for _, jobs := range w.jobs {
		for _, job := range jobs {
			addJob(&sum, job)
		}
	}
	if instance.Targets = sum.Counts; sum.Active() > 0 || sum.Error != "" {
		instance.Verdict = instance.or(ofJobs(&sum, w.whole))
	}
	return instance
}

func (i *Instance) sumUp() {
	i.Worst = i.State
	for _, monitor := range i.Monitors {
		i.Worst = Worst(i.Worst, monitor.State)
		i.Targets.Add(monitor.Targets)
	}
	for _, d := range i.Destinations {
		i.Worst = Worst(i.Worst, d.State)
	}
}
