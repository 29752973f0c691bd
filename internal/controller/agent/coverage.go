package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
)

// maxNodesNamed is how many of the nodes without a log collector a message names.
const maxNodesNamed = 5

// coverage remembers the condition NodesCovered, which takes a look at every node and pod.
type coverage struct {
	// of names the versions of the DaemonSet and of the set of nodes.
	of        string
	condition metav1.Condition
}

// onNodeChange passes over updates: one that matters changes a DaemonSet's status.
func (r *reconciler) onNodeChange() handler.EventHandler {
	changed := func(q queue) {
		r.nodeEpoch.Add(1)
		enqueue(q, r.everyAgent())
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, _ event.CreateEvent, q queue) { changed(q) },
		DeleteFunc: func(_ context.Context, _ event.DeleteEvent, q queue) { changed(q) },
	}
}

func (p *pass) nodesCovered(ctx context.Context, daemonSet fleet) metav1.Condition {
	if p.options.UnderRoles {
		return metav1.Condition{
			Type: v1alpha1.ConditionNodesCovered, Status: metav1.ConditionUnknown, Reason: "NotChecked",
			Message: fmt.Sprintf("%d nodes are given a log collector, and an operator under Roles cannot see whether there are more", daemonSet.wanted),
		}
	}
	now := fmt.Sprint(daemonSet.GetResourceVersion(), " ", p.nodeEpoch.Load())
	if p.coverage.of == now {
		return p.coverage.condition
	}

	var nodes metav1.PartialObjectMetadataList
	nodes.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NodeList"))
	_ = p.client.List(ctx, &nodes, client.UnsafeDisableDeepCopy) // The cache has been filled.
	p.coverage = coverage{of: now, condition: kube.True(v1alpha1.ConditionNodesCovered, "NodesCovered", "every node is given a log collector")}
	if missing := len(nodes.Items) - int(daemonSet.wanted); missing > 0 {
		pods := p.podsOf(ctx, daemonSet)
		if len(pods) != int(daemonSet.present) {
			p.coverage.of = "" // The cache of pods has yet to catch up.
		}
		p.coverage.condition = kube.False(v1alpha1.ConditionNodesCovered, "NodesLeftOut", fmt.Sprintf(
			"%d of %d nodes are given no log collector: set tolerations, nodeSelector or affinity in spec.logs.pod. Without a pod are: %s",
			missing, len(nodes.Items), strings.Join(kube.FirstLines(nodesWithout(pods, nodes.Items), maxNodesNamed), ", ")))
	}
	return p.coverage.condition
}

func nodesWithout(pods []corev1.Pod, nodes []metav1.PartialObjectMetadata) (names []string) {
	taken := sets.New[string]()
	for i := range pods {
		taken.Insert(pods[i].Spec.NodeName)
	}
	for i := range nodes {
		if !taken.Has(nodes[i].Name) {
			names = append(names, nodes[i].Name)
		}
	}
	slices.Sort(names)
	return names
}
