package hierarchy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
)

func TestSelectors(t *testing.T) {
	all := &metav1.LabelSelector{}
	picked := &metav1.LabelSelector{MatchLabels: map[string]string{"pick": "yes"}}
	notPicked := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "pick", Operator: "NotIn", Values: []string{"yes"}}}}
	candidates := []metav1.ObjectMeta{
		{Namespace: "away", Name: "plain"},
		{Namespace: "home", Name: "picked", Labels: picked.MatchLabels},
		{Namespace: "home", Name: "plain"},
		{Namespace: "unseen", Name: "plain"},
	}
	for name, test := range map[string]struct {
		objects, namespaces *metav1.LabelSelector
		want                []string
	}{
		"unset selects nothing":          {nil, all, nil},
		"empty selects all at home":      {all, nil, []string{"home/picked", "home/plain"}},
		"by label":                       {picked, all, []string{"home/picked"}},
		"every namespace":                {all, all, []string{"away/plain", "home/picked", "home/plain", "unseen/plain"}},
		"home is not implied":            {all, picked, []string{"away/plain"}},
		"an unseen namespace is no miss": {all, notPicked, []string{"home/picked", "home/plain"}},
	} {
		t.Run(name, func(t *testing.T) {
			objects := hierarchy.Objects{
				NamespaceLabels: map[string]labels.Set{"home": {}, "away": picked.MatchLabels},
				Monitors:        map[string][]*hierarchy.Monitor{},
			}
			for _, meta := range candidates {
				objects.Instances = append(objects.Instances, &v1alpha1.MetricsInstance{ObjectMeta: meta})
				for _, kind := range hierarchy.MonitorKinds {
					objects.Monitors[kind.Name] = append(objects.Monitors[kind.Name], &hierarchy.Monitor{ObjectMeta: meta})
				}
			}
			agent := &v1alpha1.GrafanaAgent{ObjectMeta: metav1.ObjectMeta{Namespace: "home"}}
			agent.Spec.Metrics = v1alpha1.MetricsSpec{InstanceSelector: test.objects, InstanceNamespaceSelector: test.namespaces}
			tree, err := hierarchy.Metrics.Resolve(agent, objects)
			require.NoError(t, err)
			var instances []string
			for _, instance := range tree.Instances {
				instances = append(instances, instance.GetNamespace()+"/"+instance.GetName())
			}
			assert.Equal(t, test.want, instances)

			// Monitors are selected from the instance's namespace, wherever the agent is.
			agent.Namespace, agent.Spec.Metrics = "away", v1alpha1.MetricsSpec{InstanceSelector: picked, InstanceNamespaceSelector: all}
			for kind, spec := range map[string]v1alpha1.MetricsInstanceSpec{
				"ServiceMonitor": {ServiceMonitorSelector: test.objects, ServiceMonitorNamespaceSelector: test.namespaces},
				"PodMonitor":     {PodMonitorSelector: test.objects, PodMonitorNamespaceSelector: test.namespaces},
				"Probe":          {ProbeSelector: test.objects, ProbeNamespaceSelector: test.namespaces},
			} {
				objects.Instances[1].(*v1alpha1.MetricsInstance).Spec = spec
				tree, err := hierarchy.Metrics.Resolve(agent, objects)
				require.NoError(t, err)
				var monitors []string
				for _, monitor := range tree.Instances[0].Monitors {
					assert.Equal(t, kind, monitor.Kind)
					monitors = append(monitors, monitor.Namespace+"/"+monitor.Name)
				}
				assert.Equal(t, test.want, monitors, kind)
			}
		})
	}
}
