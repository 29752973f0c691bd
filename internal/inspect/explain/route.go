package explain

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
)

const operatorFix = "ask again in a moment; if this stays, check that the operator runs, and read its log"

// route is an instance under one agent. It is zero if the user may not know of either.
type route struct {
	side            hierarchy.Side
	instance, agent Object
	// selectable and report, the agent's on it, are nil if the instance is hidden.
	selectable v1alpha1.Selectable
	report     *v1alpha1.AgentReport
}

func (r route) known() bool { return r.agent.Name != "" }

// failing returns the condition of the agent's report, if that does not hold.
func (r route) failing(conditionType string) *metav1.Condition {
	if r.report == nil {
		return nil
	}
	return failing(r.report.Conditions, conditionType)
}

func failing(conditions []metav1.Condition, conditionType string) *metav1.Condition {
	if condition := meta.FindStatusCondition(conditions, conditionType); condition != nil && condition.Status != metav1.ConditionTrue {
		return condition
	}
	return nil
}

func routesOf(instance v1alpha1.Selectable) (routes []route) {
	side, reports := hierarchy.SideOf(instance), instance.Reports().Agents
	for i, report := range reports {
		routes = append(routes, route{
			side: side, instance: objectOf(side.InstanceKind(), instance), selectable: instance,
			agent: Object{v1alpha1.GrafanaAgentKind, report.Namespace, report.Name}, report: &reports[i],
		})
	}
	return routes
}

// selection finds the routes of a monitor. Without any, its links say why.
func (q *inquiry) selection(s *source) (routes []route, links []Link) {
	visible := q.instances(s.side)
	objects, namespaceGap := q.hierarchyFor(s.Namespace)
	objects.Instances = visible.Items
	all := objects.AllInstances()
	var idle []v1alpha1.Selectable
	for i := range all {
		if all[i].Selects(s.selected()) {
			found := routesOf(all[i].Selectable)
			if routes = append(routes, found...); len(found) == 0 {
				idle = append(idle, all[i].Selectable)
			}
		}
	}
	routes = append(routes, s.reportedRoutes(routes)...)
	var gaps []cluster.Gap
	if !visible.Whole() {
		gaps = append(gaps, visible.Gaps[0])
	}
	if namespaceGap != nil && slices.ContainsFunc(visible.Items, s.readsNamespaceLabels) {
		gaps = append(gaps, *namespaceGap)
	}

	switch {
	case len(routes) > 0:
		for _, instance := range idle {
			q.note("%s also selects %s, but no GrafanaAgent runs that instance", objectOf(s.side.InstanceKind(), instance), s.Object)
		}
		return routes, nil
	case len(idle) > 0:
		instance := objectOf(s.side.InstanceKind(), idle[0])
		return nil, []Link{holds(StepInstance, "%s selects %s", instance, q.call(s.Object)).about(instance), q.unrun(idle[0])}
	case len(gaps) > 0:
		return nil, []Link{q.unseenSelection(s, all, gaps)}
	}
	return nil, []Link{s.unselected(all)}
}

// call is "it" for the subject.
func (q *inquiry) call(object Object) string {
	if object == q.subject {
		return "it"
	}
	return object.String()
}

func (s *source) readsNamespaceLabels(instance v1alpha1.Selectable) bool {
	kind, _ := hierarchy.KindNamed(s.Kind)
	_, _, namespaces := kind.Selectors(instance)
	return namespaces.Size() > 0
}

// reportedRoutes are those that only the status of a PodLogs tells of.
func (s *source) reportedRoutes(seen []route) (routes []route) {
	for _, report := range s.monitor.reports().Agents {
		for _, instance := range report.Instances {
			namespace, name, _ := strings.Cut(instance, "/")
			r := route{side: s.side, instance: Object{s.side.InstanceKind(), namespace, name}, agent: Object{v1alpha1.GrafanaAgentKind, report.Namespace, report.Name}}
			if !slices.ContainsFunc(seen, func(other route) bool { return other.instance == r.instance && other.agent == r.agent }) {
				routes = append(routes, r)
			}
		}
	}
	return routes
}

// unselected names an instance that runs if there is one, as the operator does.
func (s *source) unselected(all hierarchy.Instances) Link {
	running := slices.DeleteFunc(slices.Clone(all), func(i hierarchy.Instance) bool { return len(i.Reports().Agents) == 0 })
	for _, among := range []hierarchy.Instances{running, all} {
		if miss := among.Closest(s.selected()); miss != nil {
			return missed(StepInstance, s.side.InstanceKind(), s.Object, miss)
		}
	}
	return broken(StepInstance, "the cluster has no %s", s.side.InstanceKind()).fix("create one that selects %s", s.Object)
}

// unseenSelection goes by what the operator has told the monitor's owner.
func (q *inquiry) unseenSelection(s *source, visible hierarchy.Instances, gaps []cluster.Gap) Link {
	const reason, fix = "NotSelected", "give it the labels that an instance wants, or have that instance's owner widen the selector"
	link := hidden(StepInstance, "whether a "+s.side.InstanceKind()+" selects "+q.call(s.Object), gaps...)
	if ready := failing(s.monitor.reports().Conditions, v1alpha1.ConditionReady); ready != nil && ready.Reason == reason {
		link = broken(StepInstance, "%s", ready.Message).fix(fix)
	}
	// The Event proves nothing: it stays when an instance comes later and selects the monitor.
	if event := q.currentWarning(s.monitor, reason); event != nil {
		link = link.with(event.Message, fromEvent(event))
	} else if len(visible) > 0 {
		link = link.with("none that you can see does").with(s.unselected(visible).Details...)
	}
	return link
}

// unrun says why no agent reports on an instance.
func (q *inquiry) unrun(instance v1alpha1.Selectable) Link {
	self := objectOf(hierarchy.SideOf(instance).InstanceKind(), instance)
	agents := list[v1alpha1.GrafanaAgent](q, cluster.Agents, cluster.Query{})
	objects, namespaceGap := q.hierarchyFor(self.Namespace)
	agent, miss := objects.ClosestAgent(agents.Items, instance)
	switch {
	case agent != nil:
		return silentAgent(agent, self)
	case miss != nil && (!miss.OfNamespace || namespaceGap == nil):
		return missed(StepAgent, v1alpha1.GrafanaAgentKind, self, miss)
	case miss == nil && agents.Whole():
		return broken(StepAgent, "the cluster has no GrafanaAgent").fix("create one that selects %s", self)
	}
	selector, namespaceSelector := hierarchy.SideOf(instance).SelectorFields()
	return broken(StepAgent, "no GrafanaAgent runs %s", self).about(self).
		fix("have an agent match it with %s and %s, and let its ServiceAccount list pods in %s", selector, namespaceSelector, self.Namespace)
}

// silentAgent is for an agent that matches an instance, and has not reported on it.
func silentAgent(agent *v1alpha1.GrafanaAgent, instance Object) Link {
	self := objectOf(v1alpha1.GrafanaAgentKind, agent)
	for _, rejection := range agent.Status.Rejected {
		if (Object{rejection.Kind, rejection.Namespace, rejection.Name}) == instance {
			return reported(StepAgent, self.String()+" rejects "+instance.String()+": "+rejection.Message, "correct the instance").about(self)
		}
	}
	if condition := failing(agent.Status.Conditions, v1alpha1.ConditionReconciled); condition != nil {
		return standstill(self, condition)
	}
	return pending(StepAgent, "%s selects %s, but the operator has not reported on that", self, instance).about(self).fix(operatorFix)
}

// standstillFixes has the reasons for which an agent's changes stop taking effect.
var standstillFixes = map[string]string{
	"InvalidSpec":     "correct the agent's spec",
	"ApplyFailed":     "remove what makes the API server refuse; the operator tries again by itself",
	"AnotherOperator": "give the two operators different -agent-selector flags, or stop one",
	"Checking":        "ask again in a moment",
	"OldOperatorRuns": "stop the Grafana Agent Operator",
	"TakeoverBlocked": "mend or accept each loss in the agent's status.notes",
	"Paused":          "unset spec.paused in the agent",
}

func standstill(agent Object, condition *metav1.Condition) Link {
	return reported(StepAgent, agent.String()+" takes no changes: "+condition.Message, standstillFixes[condition.Reason]).about(agent)
}

// agentOf returns neither if the agent is gone.
func (q *inquiry) agentOf(r route) (*v1alpha1.GrafanaAgent, *cluster.Gap) {
	type answer struct {
		agent *v1alpha1.GrafanaAgent
		gap   *cluster.Gap
	}
	if !r.known() {
		return nil, nil
	}
	read := once(q, r.agent.key(), func() (a answer) {
		a.agent, a.gap = get[v1alpha1.GrafanaAgent](q, r.agent)
		return a
	})
	return read.agent, read.gap
}

func (w *walk) agent(r route) bool {
	go w.podsOf(r)
	agent, gap := w.agentOf(r)
	ready := r.failing(v1alpha1.ConditionReady)
	switch {
	case agent == nil && gap == nil:
		return w.add(broken(StepAgent, "%s, which ran %s, is gone", r.agent, r.instance).fix("create it again, or have another agent select the instance"))
	case ready != nil && standstillFixes[ready.Reason] != "":
		return w.add(standstill(r.agent, ready))
	case agent != nil && agent.Status.ObservedGeneration < agent.Generation:
		return w.add(pending(StepAgent, "the operator has not acted on the last edit of %s", r.agent).about(r.agent).fix(operatorFix))
	case r.report != nil && r.report.ObservedGeneration < r.selectable.GetGeneration():
		return w.add(pending(StepAgent, "the operator has not acted on the last edit of %s", r.instance).about(r.instance).fix(operatorFix))
	case r.instance == w.subject:
		return w.add(holds(StepAgent, "%s runs it", r.agent).about(r.agent))
	}
	return w.add(holds(StepAgent, "%s runs that instance", r.agent).about(r.agent))
}
