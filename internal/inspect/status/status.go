package status

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
)

// Build reads the cluster and asks the collectors. What the user may not see, and collectors that do not answer,
// are part of the report. It fails only if the API server does, or has no GrafanaAgent CRD.
func Build(ctx context.Context, c *cluster.Client, pods *collectors.Client, options Options) (*Report, error) {
	v, err := read(ctx, c, pods, options)
	if err != nil {
		return nil, err
	}
	var all, shown []*agentView
	for i := range v.agents {
		a := newAgentView(v, &v.agents[i], options.Namespace)
		if all = append(all, a); a.concerned() {
			shown = append(shown, a)
		}
	}
	ask(ctx, pods, shown, options.AllShippers)

	report := &Report{Namespace: options.Namespace, State: OK, Agents: []Agent{}, Gaps: slices.Sorted(slices.Values(v.gaps))}
	for _, a := range shown {
		agent := a.describe()
		report.Agents, report.State = append(report.Agents, agent), Worst(report.State, agent.Worst)
		report.Gaps = append(report.Gaps, a.gaps()...)
	}
	slices.SortFunc(report.Agents, func(a, b Agent) int { return compareRefs(a.Ref, b.Ref) })
	report.Unselected, report.RemoteClusters = v.unselected(all, options.Namespace), v.remoteClusters()
	for _, object := range report.Unselected {
		report.State = Worst(report.State, object.State)
	}
	for _, remote := range report.RemoteClusters {
		report.State = Worst(report.State, remote.State)
	}
	if len(report.Gaps) > 0 {
		report.State = Worst(report.State, Unknown)
	}
	return report, ctx.Err()
}

// ask gets the summaries of all agents' pods together, which bounds the requests in flight.
func ask(ctx context.Context, client *collectors.Client, agents []*agentView, all bool) {
	var pods []collectors.Pod
	for _, a := range agents {
		pods = append(pods, worthAsking(a.pods, all)...)
	}
	answers := map[collectors.Pod]summary{}
	for _, answer := range collectors.Ask[collectorapi.Summary](ctx, client, pods, collectorapi.SummaryPath, nil) {
		answers[answer.Pod] = answer
	}
	for _, a := range agents {
		a.answers = answers
	}
}

// worthAsking takes all of the shards' pods, and so many of each other workload's.
func worthAsking(pods []collectors.Pod, all bool) []collectors.Pod {
	suspicion := func(p collectors.Pod) int {
		if !p.Ready {
			return 2
		}
		return min(p.Restarts, 1)
	}
	pods = slices.SortedStableFunc(slices.Values(pods), func(a, b collectors.Pod) int { return suspicion(b) - suspicion(a) })
	taken := map[string]int{}
	return slices.DeleteFunc(pods, func(p collectors.Pod) bool {
		if all || p.Role == collectors.Metrics || p.Stopped != "" { // One that does not run costs no request.
			return false
		}
		taken[p.Workload]++
		return taken[p.Workload] > MaxShippers
	})
}

func (v *view) unselected(agents []*agentView, namespace string) []Object {
	objects := []Object{}
	add := func(ref collectorapi.Ref, why func() string) {
		if cmp.Or(namespace, ref.Namespace) != ref.Namespace || slices.ContainsFunc(agents, func(a *agentView) bool { return a.selected[ref] }) {
			return
		}
		verdict := Verdict{Unknown, "nothing that you may read selects it"}
		if !v.parentsHidden {
			verdict = Verdict{Warning, why()}
		}
		objects = append(objects, Object{Ref: ref, Verdict: verdict})
	}
	for _, instance := range v.Instances {
		add(refOf(hierarchy.SideOf(instance).InstanceKind(), instance), func() string {
			if _, miss := v.ClosestAgent(v.agents, instance); miss != nil {
				return miss.String()
			}
			return "no GrafanaAgent selects it"
		})
	}
	instances := sync.OnceValue(v.AllInstances)
	for _, kind := range hierarchy.MonitorKinds {
		for _, monitor := range v.Monitors[kind.Name] {
			add(refOf(kind.Name, monitor), func() string {
				return cmp.Or(instances().Miss(hierarchy.Selected{Kind: kind.Name, Monitor: monitor}),
					"no "+kind.Side.InstanceKind()+" of any agent selects it")
			})
		}
	}
	slices.SortFunc(objects, func(a, b Object) int { return compareRefs(a.Ref, b.Ref) })
	return objects
}

func (v *view) remoteClusters() []RemoteCluster {
	remotes := []RemoteCluster{}
	for i := range v.remotes {
		from := &v.remotes[i]
		remotes = append(remotes, RemoteCluster{
			Ref: refOf(cluster.RemoteClusters.Name, from), Verdict: readiness(from.Status.Conditions, from.Generation),
			Server: from.Status.Server, Conditions: from.Status.Conditions, Services: from.Status.Services,
		})
	}
	slices.SortFunc(remotes, func(a, b RemoteCluster) int { return compareRefs(a.Ref, b.Ref) })
	return remotes
}

type named interface {
	GetNamespace() string
	GetName() string
}

func refOf(kind string, object named) collectorapi.Ref {
	return collectorapi.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

func compareRefs(a, b collectorapi.Ref) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
