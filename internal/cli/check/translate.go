package check

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

var workloadOptions = workload.Options{Image: workload.DefaultImage}

// translateAll judges each object under the agents that select it, or else under a stand-in.
func (c *checker) translateAll() {
	judged := map[types.UID]bool{}
	for _, agent := range c.agents {
		c.translateAgent(agent, judged)
	}
	for _, instance := range c.objects.Instances {
		if !judged[instance.GetUID()] {
			c.translateAlone(hierarchy.Instance{Selectable: instance, Err: hierarchy.CheckSelectors(instance)}, judged)
		}
	}
	for _, kind := range hierarchy.MonitorKinds {
		for _, monitor := range c.objects.Monitors[kind.Name] {
			if !judged[monitor.UID] {
				parent := kind.Side.NewInstance()
				parent.SetNamespace(monitor.Namespace)
				c.translateAlone(hierarchy.Instance{Selectable: parent, Monitors: []hierarchy.Selected{{Kind: kind.Name, Monitor: monitor}}}, judged)
			}
		}
	}
}

func (c *checker) translateAgent(agent *v1alpha1.GrafanaAgent, judged map[types.UID]bool) {
	m := c.manifests[agent.UID]
	if !workload.IsForLogsAlone(agent) {
		if metrics, err := workload.BuildMetrics(agent, workloadOptions); err != nil {
			c.report.fail(m, err.Error())
		} else {
			c.report.note(m, metrics.Notes...)
		}
	}
	if hierarchy.Logs.IsAskedFor(agent) {
		if logs, err := workload.BuildLogs(agent, workloadOptions); err != nil {
			c.report.fail(m, err.Error())
		} else {
			c.report.note(m, logs.Notes...)
		}
	}
	c.units = map[hierarchy.Side]translate.Unpublished{}
	for _, side := range hierarchy.Sides {
		tree, err := side.Resolve(agent, c.objects)
		if err == nil {
			err = c.translate(tree, judged)
		}
		if err != nil {
			c.report.fail(m, err.Error())
		}
	}
}

// translateAlone assumes the most lenient agent, so that only an object's own mistakes show.
func (c *checker) translateAlone(instance hierarchy.Instance, judged map[types.UID]bool) {
	const somewhere = "http://example.invalid"
	agent := &v1alpha1.GrafanaAgent{ObjectMeta: metav1.ObjectMeta{Namespace: instance.GetNamespace()}}
	agent.Spec.Metrics = v1alpha1.MetricsSpec{ScrapeInterval: "1y", RemoteWrite: []v1alpha1.RemoteWrite{{URL: somewhere}}}
	agent.Spec.Logs.Clients = []v1alpha1.LogsClient{{URL: somewhere}}
	c.units = map[hierarchy.Side]translate.Unpublished{}
	_ = c.translate(&hierarchy.Tree{Side: hierarchy.SideOf(instance.Selectable), Agent: agent, Instances: []hierarchy.Instance{instance}}, judged) // That agent is valid.
}

// connect checks each Integration's pod, and the instance that it sends to. That may be outside the input.
func (c *checker) connect(agent *v1alpha1.GrafanaAgent, result *translate.Result) {
	plans := translate.Plans{Metrics: c.units[hierarchy.Metrics], Logs: c.units[hierarchy.Logs], Running: translate.Unpublished{}}
	for i, connection := range result.Connect(plans) {
		integration := result.Instances[i].Instance
		m := c.manifests[integration.GetUID()]
		switch {
		case connection.Pod == nil:
			continue
		case connection.Units == nil && !connection.Pending:
			c.report.fail(m, connection.Message)
		case connection.Units == nil && agent.UID != "":
			c.report.note(m, connection.Message)
		}
		c.report.note(m, connection.Notes...)
		if built, err := workload.BuildIntegration(agent, workloadOptions, integration, connection.Pod, plan.Key{}); err != nil {
			c.report.fail(m, err.Error())
		} else if agent.UID != "" || connection.Pod.Exporter == nil { // An exporter's notes depend on its agent.
			c.report.note(m, built.Notes...)
		}
	}
}

func (c *checker) translate(tree *hierarchy.Tree, judged map[types.UID]bool) error {
	result, err := (&translate.Compiler{Options: c.options.Translate}).Compile(tree, c)
	if err != nil {
		return err
	}
	if c.units[tree.Side] = translate.Unpublished(result.Units); tree.Side == hierarchy.Integrations {
		c.connect(tree.Agent, result)
	}
	c.noteOn(tree.Agent.UID, result.Notes...)
	for i, instance := range result.Instances {
		judged[instance.Instance.GetUID()] = true
		for _, monitor := range tree.Instances[i].Monitors {
			judged[monitor.UID] = true
		}
		for _, rejection := range instance.Rejected {
			c.report.fail(c.manifests[rejection.UID], rejection.Message)
		}
		for _, note := range instance.Notes {
			c.noteOn(note.UID, note.Text)
		}
	}
	return result.DestinationsErr
}

func (c *checker) noteOn(uid types.UID, texts ...string) {
	if m := c.manifests[uid]; m != nil {
		c.report.note(m, texts...)
	}
}

// Lookup takes what is outside the input on trust.
func (c *checker) Lookup(ref translate.Ref) translate.Source {
	if source, ok := c.sources[ref]; ok {
		return source
	}
	return translate.Source{Unknown: true}
}

// MaySelectFrom assumes that the cluster grants it.
func (*checker) MaySelectFrom(string) bool { return true }

// Published is empty, as nothing runs.
func (*checker) Published() translate.Published { return translate.Unpublished{} }
