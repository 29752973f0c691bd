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

// translateAll judges each object under the agents that select it, or else under a stand-in.
func (c *checker) translateAll() {
	judged := map[types.UID]bool{}
	for _, agent := range c.agents {
		m := c.manifests[agent.UID]
		if metrics, err := workload.BuildMetrics(agent, workload.Options{Image: workload.DefaultImage}); err != nil {
			c.report.fail(m, err.Error())
		} else {
			c.report.note(m, metrics.Notes...)
		}
		tree, err := hierarchy.Resolve(agent, c.objects)
		if err == nil {
			err = c.translate(tree, judged)
		}
		if err != nil {
			c.report.fail(m, err.Error())
		}
	}

	for _, instance := range c.objects.Instances {
		if !judged[instance.UID] {
			c.translateAlone(instance.Namespace, hierarchy.Instance{MetricsInstance: instance, Err: hierarchy.CheckSelectors(instance)}, judged)
		}
	}
	for kind, monitors := range c.objects.Monitors {
		for _, monitor := range monitors {
			if !judged[monitor.UID] {
				parent := &v1alpha1.MetricsInstance{ObjectMeta: metav1.ObjectMeta{Namespace: monitor.Namespace}}
				c.translateAlone(monitor.Namespace, hierarchy.Instance{MetricsInstance: parent, Monitors: []hierarchy.Selected{{Kind: kind, Monitor: monitor}}}, judged)
			}
		}
	}
}

// translateAlone assumes the most lenient agent, so that only an object's own mistakes show.
func (c *checker) translateAlone(namespace string, instance hierarchy.Instance, judged map[types.UID]bool) {
	agent := &v1alpha1.GrafanaAgent{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}
	agent.Spec.Metrics = v1alpha1.MetricsSpec{ScrapeInterval: "1y", RemoteWrite: []v1alpha1.RemoteWrite{{URL: "http://example.invalid"}}}
	_ = c.translate(&hierarchy.Tree{Agent: agent, Instances: []hierarchy.Instance{instance}}, judged) // That agent is valid.
}

func (c *checker) translate(tree *hierarchy.Tree, judged map[types.UID]bool) error {
	result, err := (&translate.Compiler{Options: c.options.Translate}).Compile(tree, c)
	if err != nil {
		return err
	}
	c.noteOn(tree.Agent.UID, result.Notes...)
	for i, instance := range result.Instances {
		judged[instance.Instance.UID] = true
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
func (*checker) Published() *plan.Edition { return plan.Empty("", plan.Key{}) }
