package trait

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
)

// readiness says whether a monitor that is in place will scrape anything.
func (p *pass) readiness(ctx context.Context, found *outcome) (metav1.Condition, error) {
	if len(found.pods) == 0 {
		return notReady(reasonNoPods, "no pod of the workload has the labels %s: start one, or set spec.scrapeService.selector",
			metav1.FormatLabelSelector(&found.selector)), nil
	}
	instances, err := p.instances(ctx, found.monitor.Namespace)
	if reason := reasonOf(err); reason != "" {
		return notReady(reason, "cannot tell whether the monitor is selected: %v", err), nil
	} else if err != nil {
		return metav1.Condition{}, err
	}
	monitor := hierarchy.Selected{Kind: monitorKind.Kind, Monitor: &hierarchy.Monitor{ObjectMeta: found.monitor.ObjectMeta}}
	var first *metav1.Condition
	for i := range instances {
		if instances[i].Selects(monitor) {
			verdict := verdictOf(instances[i].Selectable, found)
			if verdict.Status == metav1.ConditionTrue {
				return verdict, nil
			}
			if first == nil || first.Reason == reasonNoAgent && verdict.Reason != reasonNoAgent {
				first = &verdict
			}
		}
	}
	if first != nil {
		return *first, nil
	}
	return notReady(reasonNotSelected, "no MetricsInstance selects ServiceMonitor %s, whose labels spec.monitorLabels adds to. %s",
		client.ObjectKeyFromObject(found.monitor), cmp.Or(instances.Miss(monitor), "There is none")), nil
}

func notReady(reason, format string, args ...any) metav1.Condition {
	return kube.False(oam.ConditionReady, reason, fmt.Sprintf(format, args...))
}

// verdictOf reads what the agents of an instance that selects the monitor say of it. One that runs it is enough.
func verdictOf(instance v1alpha1.Selectable, found *outcome) metav1.Condition {
	name := client.ObjectKeyFromObject(instance)
	verdict := notReady(reasonNoAgent, "MetricsInstance %s selects the monitor, but no GrafanaAgent runs that instance: its status says why", name)
	for _, report := range instance.Reports().Agents {
		rejection := rejectionIn(report, instance, found)
		switch {
		case rejection != nil:
			verdict = notReady(reasonRejected, "GrafanaAgent %s/%s rejects %s %s/%s: %s",
				report.Namespace, report.Name, rejection.Kind, rejection.Namespace, rejection.Name, rejection.Message)
		case int(report.RejectedCount) > len(report.Rejected):
			return kube.True(oam.ConditionReady, reasonSelected,
				fmt.Sprintf("MetricsInstance %s selects the monitor, but rejects more monitors than it lists: see the monitor's Events", name))
		default:
			return kube.True(oam.ConditionReady, reasonSelected, fmt.Sprintf("MetricsInstance %s selects the monitor", name))
		}
	}
	return verdict
}

func rejectionIn(report v1alpha1.AgentReport, instance v1alpha1.Selectable, found *outcome) *v1alpha1.Rejection {
	monitor := hierarchy.Key{Kind: monitorKind.Kind, Namespace: found.monitor.Namespace, Name: found.monitor.Name}
	r, rejected := hierarchy.Obstacle(&report, instance, monitor, found.generation)
	switch {
	case !rejected:
		return nil
	case r.Part == hierarchy.ForeignSelection:
		r.Message = "it may select only in its own namespace"
	case r.Kind == instanceKind.Kind: // The message may tell of another namespace's objects.
		r.Message = "its status says why"
	}
	return &r
}

// instances returns every MetricsInstance, able to judge the monitors of one namespace.
func (p *pass) instances(ctx context.Context, namespace string) (hierarchy.Instances, error) {
	var objects hierarchy.Objects
	readsLabels := false
	for _, scope := range p.watches.scopes() {
		entries, err := p.view.all(instanceKind, scope, func(e *entry) bool { return e.err == nil })
		if err != nil && (scope == "" || reasonOf(err) == "") { // One closed namespace hides no other's.
			return nil, err
		}
		for _, e := range entries {
			instance := e.value.(*v1alpha1.MetricsInstance)
			objects.Instances = append(objects.Instances, instance)
			readsLabels = readsLabels || instance.Spec.ServiceMonitorNamespaceSelector.Size() > 0
		}
	}
	if readsLabels {
		set, err := p.labelsOf(ctx, namespace)
		if err != nil {
			return nil, err
		}
		objects.NamespaceLabels = map[string]labels.Set{namespace: set}
	}
	return objects.AllInstances(), nil
}

func (p *pass) labelsOf(ctx context.Context, name string) (labels.Set, error) {
	if !p.options.UnderRoles {
		namespace, err := p.view.get(namespaceKind, "", name)
		if namespace == nil {
			return nil, err
		}
		return namespace.Labels, nil
	}
	p.result.RequeueAfter = lastRetry
	if known, ok := p.namespaceLabels.Get(name); ok {
		return known.(labels.Set), nil
	}
	var namespace corev1.Namespace
	if err := p.live.Get(ctx, client.ObjectKey{Name: name}, &namespace); err != nil {
		return nil, unknownf(reasonUnreadable, "read namespace %s: %v", name, err)
	}
	p.namespaceLabels.Set(name, labels.Set(namespace.Labels), lastRetry/2)
	return namespace.Labels, nil
}
