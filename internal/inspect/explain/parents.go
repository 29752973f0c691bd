package explain

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/exporter"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/workload"
)

// noJob is a name that picks no job, for a page that is wanted for its destinations.
const noJob = "/"

// instanceChains has one for each agent that runs the instance, which goes on with the given steps.
func (q *inquiry) instanceChains(title string, instance v1alpha1.Selectable, start []Link, steps func(*walk, route)) []Chain {
	routes := routesOf(instance)
	if len(routes) == 0 {
		return []Chain{chainOf(title, append(start, q.unrun(instance))...)}
	}
	return each(routes, func(r route) []Chain {
		title := title
		if len(routes) > 1 {
			title = strings.TrimSpace(title + " through " + r.agent.String())
		}
		return []Chain{q.chain(title, start, func(w *walk) {
			if w.agent(r) {
				steps(w, r)
			}
		})}
	})
}

func (q *inquiry) metricsInstanceChains(instance *v1alpha1.MetricsInstance) []Chain {
	return q.instanceChains("", instance, nil, (*walk).instance)
}

func (q *inquiry) logsInstanceChains(instance *v1alpha1.LogsInstance) []Chain {
	return q.instanceChains("", instance, nil, (*walk).instance)
}

// instance leaves its monitors' faults to them.
func (w *walk) instance(r route) {
	w.noteReport(r)
	if !w.instanceAccepted(r) {
		return
	}
	if ready := r.failing(v1alpha1.ConditionReady); ready != nil && ready.Reason == "MissingRBAC" {
		w.add(reported(StepPermission, ready.Message, "grant what the message names"))
		return
	}
	fleet := w.podsOf(r)
	switch {
	case fleet.hidden:
		if w.hiddenFleet(r) {
			w.add(unasked(r, StepStore, "the store"))
		}
	case r.side == hierarchy.Logs:
		if w.podsRun(r, fleet.pods) {
			ask := shipping(noJob)
			ask.step, ask.topic = StepStore, "the store"
			w.logStore(r, ask, w.readyPods(fleet.pods), r.isInstance)
		}
	case w.shardsRun(r, fleet.pods):
		shards, failure := diagnose(url.Values{"job": {noJob}, "instance": {r.instance.key()}}).of(w, r, fleet.pods)
		if shards == nil {
			w.add(failure)
			return
		}
		w.planned(r)
		w.store(r, destinationsOf(shards), recentRefusals(destinationsOf(shards)))
	}
}

func (w *walk) noteReport(r route) {
	for _, note := range r.report.Notes {
		w.note("%s", note)
	}
	for _, rejection := range r.report.Rejected {
		if rejection.Kind != r.instance.Kind {
			w.note("%s %s/%s is rejected: %s", rejection.Kind, rejection.Namespace, rejection.Name, rejection.Message)
		}
	}
}

// podsRun goes by the operator, which forgives a DaemonSet a few pods.
func (w *walk) podsRun(r route, pods []collectors.Pod) bool {
	idle := slices.DeleteFunc(slices.Clone(pods), runs)
	if reason, _ := r.unavailable(); reason != "" || len(idle) == len(pods) {
		return w.add(stopped(r, "its pods are not all running and ready", idle))
	}
	return w.add(holds(StepCollector, "%s running", count(len(pods)-len(idle), "pod")))
}

// readyPods are those to ask once podsRun has forgiven the rest. A large cluster always has a dead node, whose pod
// seems to run and never answers.
func (w *walk) readyPods(pods []collectors.Pod) []collectors.Pod {
	ready := slices.DeleteFunc(slices.Clone(pods), func(pod collectors.Pod) bool { return !pod.Ready })
	if len(ready) == 0 {
		return pods
	}
	if unready := len(pods) - len(ready); unready > 0 {
		w.note("not ready, and so not asked: %s; gleaner status lists them", count(unready, "collector"))
	}
	return ready
}

func (w *walk) logStore(r route, ask question[collectorapi.Shipper], pods []collectors.Pod, picks func(instance string) bool) {
	pages, failure := ask.of(w, r, pods)
	if pages == nil {
		w.add(failure)
		return
	}
	var destinations []collectorapi.Destination
	for _, answer := range slices.Concat(pages...) {
		if problems := answer.Page.Problems; len(problems) > 0 && r.instance.Kind == v1alpha1.IntegrationKind {
			w.add(reported(StepPermission, problems[0], "check that the pod may list and watch Events"))
			return
		}
		destinations = append(destinations, clientsOf(answer.Page, picks)...)
	}
	if ask.revision != nil {
		w.planned(r)
	}
	r.side = hierarchy.Logs
	w.store(r, destinations, recentRefusals(destinations))
}

func (q *inquiry) integrationChains(integration *v1alpha1.Integration) []Chain {
	return q.instanceChains("", integration, nil, func(w *walk, r route) { w.integration(r, integration) })
}

// heldReasons are those for which the operator does not run a valid Integration, with their fixes.
var heldReasons = map[string]string{
	"NoMetricsInstance":        "name a MetricsInstance that the agent runs in spec.config.autoscrape.metrics_instance",
	"NoLogsInstance":           "name a LogsInstance that the agent runs in spec.config.logs_instance",
	"UntrustedMetricsInstance": "send to another instance",
	"UntrustedLogsInstance":    "send to another instance",
	"Duplicate":                "delete one of the two",
	"AddressNotAllowed":        "use an address in its own namespace, or have the administrator trust the namespace",
	"TooManyIntegrations":      "delete another of the namespace's Integrations",
	"OldWorkloadRuns":          "wait for the old workload to be replaced",
	"Rejected":                 "correct the Integration",
}

func (w *walk) integration(r route, integration *v1alpha1.Integration) {
	w.noteReport(r)
	ready := r.failing(v1alpha1.ConditionReady)
	switch {
	case ready != nil && heldReasons[ready.Reason] != "":
		w.add(reported(StepAccepted, ready.Message, heldReasons[ready.Reason]))
		return
	case !w.instanceAccepted(r):
		return
	case ready != nil && ready.Reason == "MissingRBAC":
		w.add(reported(StepPermission, ready.Message, "grant what the message names"))
		return
	}
	fleet := w.podsOf(r)
	name := workload.IntegrationName(&v1alpha1.GrafanaAgent{ObjectMeta: metav1.ObjectMeta{Name: r.agent.Name}}, integration)
	pods := slices.DeleteFunc(slices.Clone(fleet.pods), func(pod collectors.Pod) bool { return pod.Workload != name })
	switch {
	case fleet.hidden:
		if w.hiddenFleet(r) {
			w.add(unasked(r, StepScrape, scrapeTopic))
		}
	case !w.podsRun(r, pods):
	case integration.Spec.Name == exporter.EventHandler && integration.Spec.Exporter == nil:
		ask := shipping(noJob)
		ask.revision, ask.step, ask.topic = nil, StepStore, "the Events or the store"
		w.logStore(r, ask, pods, func(string) bool { return true })
	default:
		w.exporter(r, w.readyPods(pods))
	}
}

func (w *walk) exporter(r route, pods []collectors.Pod) {
	ask := diagnose(url.Values{"instance": {collectorapi.AnyInstance}})
	ask.revision = nil
	nodes, failure := ask.of(w, r, pods)
	if nodes == nil {
		w.add(failure)
		return
	}
	switch jobs, problems := mergeJobs(nodes, nil), nodes[0][0].Page.Problems; {
	case len(problems) > 0:
		w.add(reported(StepPlan, "the collector cannot run it as written: "+problems[0], "correct what the message names"))
	case len(jobs) == 0:
		w.add(holds(StepScrape, "autoscrape is off: the exporter only serves its metrics"))
	default:
		w.targets(&source{Object: r.instance}, r, jobs, destinationsOf(nodes))
	}
}

// agentChains has the agent's own conditions, and then a chain for each instance that it runs.
func (q *inquiry) agentChains(agent *v1alpha1.GrafanaAgent) []Chain {
	for _, note := range agent.Status.Notes {
		q.note("%s", note)
	}
	if covered := failing(agent.Status.Conditions, v1alpha1.ConditionNodesCovered); covered != nil {
		q.note("%s", covered.Message)
	}
	if n := int(agent.Status.UnselectedCount); n > 0 {
		q.note("no instance selects %s: gleaner status lists them", count(n, "monitor"))
	}
	own := []Chain{chainOf("", agentLink(q.subject, agent))}
	if own[0].State != OK {
		return own
	}
	return append(own, each([]hierarchy.Side{hierarchy.Metrics, hierarchy.Logs}, func(side hierarchy.Side) (chains []Chain) {
		instances := q.instances(side)
		if !instances.Whole() && side.IsAskedFor(agent) {
			chains = []Chain{chainOf(side.InstanceKind()+"s", hidden(StepInstance, "those in other namespaces", instances.Gaps[0]))}
		}
		var routes []route
		for _, instance := range instances.Items {
			routes = append(routes, slices.DeleteFunc(routesOf(instance), func(r route) bool { return r.agent != q.subject })...)
		}
		return append(each(routes, func(r route) []Chain {
			return []Chain{q.chain(r.instance.String(), nil, func(w *walk) { w.instance(r) })}
		}), chains...)
	})...)
}

func agentLink(self Object, agent *v1alpha1.GrafanaAgent) Link {
	ready := meta.FindStatusCondition(agent.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil || agent.Status.ObservedGeneration < agent.Generation:
		return pending(StepAgent, "the operator has not acted on this version of it").fix(operatorFix)
	case ready.Status == metav1.ConditionTrue:
		return holds(StepAgent, "it is ready")
	case standstillFixes[ready.Reason] != "":
		return standstill(self, ready)
	case ready.Reason == "Rejected":
		return reported(StepAccepted, ready.Message, "correct that object")
	case ready.Reason == "MissingRBAC":
		return reported(StepPermission, ready.Message, "grant what the message names")
	case strings.HasPrefix(ready.Reason, "No") && strings.Contains(ready.Reason, "Instance"):
		return reported(StepInstance, ready.Message, "make the agent's selectors and an instance's labels match")
	}
	return stopped(route{agent: self, report: &v1alpha1.AgentReport{Status: agent.Status.Status}}, "its pods are not all running and ready", nil)
}

// traitChains goes on through the trait's ServiceMonitor.
func (q *inquiry) traitChains(trait *oam.MetricsTrait) []Chain {
	ready := meta.FindStatusCondition(trait.Status.Conditions, oam.ConditionReady)
	switch {
	case ready == nil || trait.Status.ObservedGeneration < trait.Generation:
		return []Chain{chainOf("", pending(StepTrait, "the operator has not acted on this version of it").
			fix("ask again in a moment; if this stays, set metricsTraits.enabled in the chart"))}
	case ready.Reason == "Disabled":
		return []Chain{chainOf("", broken(StepTrait, "it is disabled").fix("set spec.scrapeService.enabled to true"))}
	case ready.Reason == "NotSelected":
		return []Chain{chainOf("", broken(StepInstance, "%s", ready.Message).fix("add the labels that the instance wants to spec.monitorLabels"))}
	case ready.Status != metav1.ConditionTrue && ready.Reason != "NoAgent":
		return []Chain{chainOf("", reported(StepTrait, ready.Message, "correct what the message names"))}
	}
	made := Object{cluster.ServiceMonitors.Name, cmp.Or(trait.Status.ServiceMonitorNamespace, trait.Namespace), string(trait.Status.ServiceMonitorName)}
	start := holds(StepTrait, "it has %s, for port %s of Service %s", made, trait.Status.Port.String(), trait.Status.ServiceName).about(made)
	switch m, gap := get[monitor](q, made); {
	case m != nil:
		return q.monitorChains(m.source(made.Kind), []Link{start})
	case ready.Status != metav1.ConditionTrue:
		return []Chain{chainOf("", start, reported(StepAgent, ready.Message, "have an agent select that instance"))}
	case gap != nil:
		return []Chain{chainOf("", start, hidden(StepMonitor, "what becomes of that monitor", *gap))}
	}
	return []Chain{chainOf("", pending(StepTrait, "its %s is gone", made).fix(operatorFix))}
}
