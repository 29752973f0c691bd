// Package check judges manifests without a cluster, with the code that the operator runs.
package check

import (
	"context"
	"runtime"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/manifest"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// Options stand for the operator's flags.
type Options struct {
	Translate translate.Options
	Workload  workload.Options
}

// Report is all that was found.
type Report struct {
	// Objects counts those of Gleaner's kinds.
	Objects  int               `json:"objects"`
	Errors   int               `json:"errors"`
	Notes    int               `json:"notes"`
	Findings manifest.Findings `json:"findings"`

	// Agents are those of the input, and StandIns those made up for the objects that none selects.
	Agents   []*Agent `json:"-"`
	StandIns []*Agent `json:"-"`
}

// Run judges each object under the agents that select it, or else under a stand-in.
func Run(cluster *manifest.Cluster, options Options) *Report {
	c := &checker{cluster: cluster, options: options, findings: slices.Clone(cluster.Findings), judged: map[types.UID]bool{}}
	report := &Report{Objects: cluster.Ours, Agents: c.agents(cluster.Agents)}
	c.agents(cluster.Replaced.Agents)
	report.StandIns = c.unselected(cluster.Objects, false)
	c.noteUnselected(report.StandIns)
	c.unselected(cluster.Replaced.Objects, true)
	c.traits()

	report.Findings = c.findings.Sorted()
	report.Errors = len(report.Findings.Errors())
	report.Notes = len(report.Findings) - report.Errors
	return report
}

type checker struct {
	cluster  *manifest.Cluster
	options  Options
	findings manifest.Findings
	judged   map[types.UID]bool
}

func (c *checker) newAgent(agent *v1alpha1.GrafanaAgent) *Agent {
	return &Agent{GrafanaAgent: agent, Results: map[hierarchy.Side]*translate.Result{}, cluster: c.cluster, options: c.options}
}

// judge runs on all cores, as agents share nothing.
func (c *checker) judge(agents []*Agent, by func(*Agent)) []*Agent {
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), len(agents), func(i int) { by(agents[i]) })
	for _, agent := range agents {
		c.findings = append(c.findings, agent.findings...)
		for _, tree := range agent.Trees {
			for _, instance := range tree.Instances {
				c.judged[instance.GetUID()] = true
				for _, monitor := range instance.Monitors {
					c.judged[monitor.UID] = true
				}
			}
		}
	}
	return agents
}

func (c *checker) agents(from []*v1alpha1.GrafanaAgent) (agents []*Agent) {
	for _, agent := range from {
		agents = append(agents, c.newAgent(agent))
	}
	return c.judge(agents, (*Agent).judge)
}

// unselected gives the monitors of a namespace one stand-in, unless they may have the same name.
func (c *checker) unselected(objects hierarchy.Objects, namesRepeat bool) (standIns []*Agent) {
	for _, instance := range objects.Instances {
		if !c.judged[instance.GetUID()] {
			standIns = append(standIns, c.standIn(hierarchy.Instance{Selectable: instance, Err: hierarchy.CheckSelectors(instance)}))
		}
	}
	for _, side := range hierarchy.Sides {
		parents := map[string]*hierarchy.Instance{}
		for _, kind := range side.MonitorKinds() {
			for _, monitor := range objects.Monitors[kind.Name] {
				if c.judged[monitor.UID] {
					continue
				}
				if parents[monitor.Namespace] == nil || namesRepeat {
					parent := side.NewInstance()
					parent.SetNamespace(monitor.Namespace)
					standIn := c.standIn(hierarchy.Instance{Selectable: parent})
					standIns, parents[monitor.Namespace] = append(standIns, standIn), &standIn.Trees[0].Instances[0]
				}
				parent := parents[monitor.Namespace]
				parent.Monitors = append(parent.Monitors, hierarchy.Selected{Kind: kind.Name, Monitor: monitor})
			}
		}
	}
	return c.judge(standIns, func(a *Agent) { a.translate(a.Trees[0]) })
}

// noteUnselected is silent if the input has no agent, as a team's manifests seldom do.
func (c *checker) noteUnselected(standIns []*Agent) {
	note := func(uid types.UID) {
		if o := c.cluster.Origin(uid); o != nil && len(c.cluster.Agents) > 0 {
			c.findings.Add(manifest.Note, o, "no GrafanaAgent in the input runs it, so it is checked as trusted; a selector of Namespaces by label needs those in the input")
		}
	}
	for _, standIn := range standIns {
		instance := standIn.Trees[0].Instances[0]
		note(instance.GetUID())
		for _, monitor := range instance.Monitors {
			note(monitor.UID)
		}
	}
}

// standIn is the most lenient agent, so that only an object's own mistakes show.
func (c *checker) standIn(instance hierarchy.Instance) *Agent {
	const somewhere = "http://example.invalid"
	agent := c.newAgent(&v1alpha1.GrafanaAgent{ObjectMeta: metav1.ObjectMeta{Namespace: instance.GetNamespace()}})
	agent.Spec.Metrics = v1alpha1.MetricsSpec{ScrapeInterval: "1y", RemoteWrite: []v1alpha1.RemoteWrite{{URL: somewhere}}}
	agent.Spec.Logs.Clients = []v1alpha1.LogsClient{{URL: somewhere}}
	agent.Trees = []*hierarchy.Tree{{Side: hierarchy.SideOf(instance.Selectable), Agent: agent.GrafanaAgent, Instances: []hierarchy.Instance{instance}}}
	return agent
}

// traits applies what their schema does not. The rest depends on the cluster's pods and Services.
func (c *checker) traits() {
	for _, o := range c.cluster.OfKind(oam.GroupVersion.WithKind(oam.MetricsTraitKind).GroupKind()) {
		var trait oam.MetricsTrait
		err := o.Decode(&trait)
		switch ref := trait.Spec.WorkloadRef; {
		case err != nil || !ptr.Deref(trait.Spec.ScrapeService.Enabled, true):
		case ref.Name == "" || ref.Kind == "" || ref.APIVersion == "":
			c.findings.Add(manifest.Note, o, "spec.workloadRef is not complete: nothing is scraped until an OAM runtime fills it in")
		default:
			err = hierarchy.CheckWorkloadKind(ref)
		}
		if err != nil {
			c.findings.Add(manifest.Error, o, err.Error())
		}
	}
}
