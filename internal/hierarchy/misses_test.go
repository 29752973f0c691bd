package hierarchy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
)

func TestMissNamesTheSelector(t *testing.T) {
	all, picked := &metav1.LabelSelector{}, &metav1.LabelSelector{MatchLabels: map[string]string{"pick": "yes"}}
	monitor := hierarchy.Selected{Kind: "PodMonitor", Monitor: &hierarchy.Monitor{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "app"}}}
	far := &v1alpha1.MetricsInstance{ObjectMeta: metav1.ObjectMeta{Namespace: "away", Name: "far"}}
	const closest = "MetricsInstance home/near comes closest: spec.podMonitor"
	for want, spec := range map[string]v1alpha1.MetricsInstanceSpec{
		"": {PodMonitorSelector: all, PodMonitorNamespaceSelector: all},
		closest + "Selector is unset, which selects nothing; {} selects all":                                    {ServiceMonitorNamespaceSelector: all},
		closest + "Selector wants the labels pick=yes":                                                          {PodMonitorSelector: picked, PodMonitorNamespaceSelector: all},
		closest + "NamespaceSelector is unset, which selects only the instance's own namespace; {} selects all": {PodMonitorSelector: all},
		closest + "NamespaceSelector wants a namespace with the labels pick=yes":                                {PodMonitorSelector: all, PodMonitorNamespaceSelector: picked},
	} {
		near := &v1alpha1.MetricsInstance{ObjectMeta: metav1.ObjectMeta{Namespace: "home", Name: "near"}, Spec: spec}
		objects := hierarchy.Objects{Instances: []v1alpha1.Selectable{far, near}, NamespaceLabels: map[string]labels.Set{"team": {}}}
		assert.Equal(t, want, objects.AllInstances().Miss(monitor))
	}
	assert.Empty(t, hierarchy.Objects{}.AllInstances().Miss(monitor))
}
