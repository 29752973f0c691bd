package explain

import (
	"encoding/json"
	"fmt"
	"slices"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// maxFollowed bounds the monitors of one kind that are followed for a Service or Pod.
const maxFollowed = 20

// focus is the Service or Pod whose own targets are asked about.
type focus struct {
	Object
	// pod is nil for a Service.
	pod *corev1.Pod
	// services are the Service itself, or those that select the pod.
	services []corev1.Service
}

// within returns the part of the focus that a query selects, or without one the focus itself.
func (f *focus) within(d *metricsplan.Discovery) (services []corev1.Service, pods []corev1.Pod) {
	if f.pod != nil && (d == nil || d.Role == metricsplan.RolePod) {
		return nil, []corev1.Pod{*f.pod}
	}
	return slices.DeleteFunc(slices.Clone(f.services), func(s corev1.Service) bool { return d != nil && !matcher(d.Selector)(s.Labels) }), nil
}

// narrow does nothing without a focus.
func (f *focus) narrow(query *collectorapi.Query) {
	switch {
	case f == nil:
	case f.pod != nil:
		query.Namespace, query.Pod = f.Namespace, f.Name
	default:
		query.Namespace, query.Service = f.Namespace, f.Name
	}
}

// outline is as much of a monitor as says what it selects. Thousands may be read for one question.
type outline struct {
	Metadata struct {
		Namespace string            `json:"namespace"`
		Name      string            `json:"name"`
		Labels    map[string]string `json:"labels"`
	} `json:"metadata"`
	Spec reach `json:"spec"`
}

func (o *outline) GetNamespace() string { return o.Metadata.Namespace }

func (o *outline) GetName() string { return o.Metadata.Name }

type reach struct {
	Selector          metav1.LabelSelector     `json:"selector"`
	NamespaceSelector promv1.NamespaceSelector `json:"namespaceSelector"`
}

// UnmarshalJSON keeps one monitor that does not fit from failing the list. That one reaches nowhere.
func (r *reach) UnmarshalJSON(data []byte) error {
	type plain reach
	if json.Unmarshal(data, (*plain)(r)) != nil {
		*r = reach{NamespaceSelector: promv1.NamespaceSelector{MatchNames: []string{""}}}
	}
	return nil
}

func (r *reach) covers(home, namespace string) bool {
	where := r.NamespaceSelector
	return where.Any || slices.Contains(where.MatchNames, namespace) || len(where.MatchNames) == 0 && home == namespace
}

// search is the outcome of looking for the monitors of one kind that select some objects.
type search struct {
	chains []Chain
	gaps   []cluster.Gap
	// miss and fix tell of the monitor that comes closest, if none selects.
	miss, fix string
	distance  int
	closest   Object
}

// follow walks the chains of the monitors that select one of the candidates, which are of one kind.
func (q *inquiry) follow(kind cluster.Kind, candidateKind string, candidates []metav1.Object) (found search) {
	if len(candidates) == 0 {
		return found
	}
	monitors := list[outline](q, kind, cluster.Query{})
	if !monitors.Whole() {
		found.gaps = monitors.Gaps[:1]
	}
	var links []Link
	for i := range monitors.Items {
		m := &monitors.Items[i]
		home := m.Metadata.Namespace
		if behalf := m.Metadata.Labels[hierarchy.BehalfLabel]; behalf != "" && kind.Name == cluster.ServiceMonitors.Name {
			home = behalf
		}
		covers, matches := m.Spec.covers(home, q.subject.Namespace), matcher(m.Spec.Selector)
		for _, candidate := range candidates {
			selected := objectOf(candidateKind, candidate)
			if matched := matches(candidate.GetLabels()); matched && covers {
				links = append(links, q.selects(objectOf(kind.Name, m), selected))
				break
			} else if matched || covers {
				found.consider(objectOf(kind.Name, m), &m.Spec.Selector, covers, selected, candidate.GetLabels())
			}
		}
	}
	found.chains = each(links[:min(len(links), maxFollowed)], func(link Link) []Chain {
		if m, _ := get[monitor](q, *link.Object); m != nil {
			return q.monitorChains(m.source(kind.Name), []Link{link})
		}
		return []Chain{chainOf(link.Object.String(), hidden(StepMonitor, link.Object.String(), cluster.Gap{Verb: "get", Resource: kind.Resource.Resource, Namespace: link.Object.Namespace}))}
	})
	if more := len(links) - maxFollowed; more > 0 {
		found.chains = append(found.chains, chainOf("Other "+kind.Name+"s",
			holds(StepMonitor, "%d more select it, and were not followed", more).in(Unknown).fix("explain them by name, from %s on", links[maxFollowed].Object)))
	}
	return found
}

func (q *inquiry) selects(by, selected Object) Link {
	if selected == q.subject {
		return holds(StepMonitor, "%s selects it", by).about(by)
	}
	return holds(StepMonitor, "%s selects its %s", by, selected).about(by)
}

// elsewhere is the distance of a monitor whose selector matches, and which looks in other namespaces.
const elsewhere = 4

func (s *search) consider(monitor Object, selector *metav1.LabelSelector, covers bool, selected Object, has labels.Set) {
	short := compare(parsed(selector), has)
	distance := short.distanceBetween(monitor.Name, selected.Name)
	switch {
	case !covers && short.met == 0, covers && len(short.unmet) == 0: // It takes all of another namespace, or is invalid.
		return
	case !covers:
		distance += elsewhere
	}
	if s.miss != "" && distance >= s.distance {
		return
	}
	s.distance, s.closest = distance, monitor
	s.miss = fmt.Sprintf("%s comes closest: its selector %s", monitor, short.describe(selected.String()))
	s.fix = fmt.Sprintf("correct that selector or the %s's labels, or create a %s for it", selected.Kind, monitor.Kind)
	if !covers {
		s.miss = fmt.Sprintf("%s matches the labels of %s, but does not look in namespace %s", monitor, selected, selected.Namespace)
		s.fix = fmt.Sprintf("add %s to its spec.namespaceSelector.matchNames", selected.Namespace)
	}
}

// unselected is the link for a subject that the searches found nothing for.
func unselected(kinds, fix string, searches ...search) Link {
	link := broken(StepMonitor, "no %s selects it", kinds).fix("%s", fix)
	slices.SortStableFunc(searches, func(a, b search) int { return a.distance - b.distance })
	var gaps []cluster.Gap
	for _, s := range searches {
		if gaps = append(gaps, s.gaps...); s.miss == "" {
			continue
		}
		if link.Object == nil {
			link = link.about(s.closest).fix("%s", s.fix)
		}
		link = link.with(s.miss)
	}
	if len(gaps) > 0 {
		link.Message = "no " + kinds + " that you can see selects it"
		return link.in(Unknown).fix("%s; to see the others, %s", link.Fix, hidden(StepMonitor, "", gaps...).Fix)
	}
	return link
}

func (f *focus) serviceObjects() (objects []metav1.Object) {
	for i := range f.services {
		objects = append(objects, &f.services[i])
	}
	return objects
}

func (q *inquiry) serviceChains(service *corev1.Service) []Chain {
	q.focus = &focus{Object: q.subject, services: []corev1.Service{*service}}
	go q.instances(hierarchy.Metrics)
	found := q.follow(cluster.ServiceMonitors, cluster.Services.Name, q.focus.serviceObjects())
	if chains := q.metricsChains(found.chains, service); len(chains) > 0 {
		return chains
	}
	return []Chain{chainOf("", unselected("ServiceMonitor", "create a ServiceMonitor that matches its labels", found))}
}

// metricsChains adds to the monitors' chains those of all else that scrapes the subject. An annotation that has no
// effect is a fault only if nothing does.
func (q *inquiry) metricsChains(monitors []Chain, subject metav1.Object) []Chain {
	annotated, ignored := q.annotated(subject)
	if chains := slices.Concat(monitors, annotated); len(chains) > 0 {
		return chains
	}
	if sighted := q.sightedChains(); len(sighted) > 0 {
		return sighted
	}
	return ignored
}

func (q *inquiry) podChains(pod *corev1.Pod) []Chain {
	q.focus = &focus{Object: q.subject, pod: pod}
	go q.instances(hierarchy.Metrics)
	go q.instances(hierarchy.Logs)
	services := list[corev1.Service](q, cluster.Services, cluster.Query{Namespace: pod.Namespace})
	for _, service := range services.Items {
		if len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) {
			q.focus.services = append(q.focus.services, service)
		}
	}
	found := each([]cluster.Kind{cluster.PodMonitors, cluster.ServiceMonitors, cluster.PodLogs}, func(kind cluster.Kind) []search {
		if kind.Name == cluster.ServiceMonitors.Name {
			return []search{q.follow(kind, cluster.Services.Name, q.focus.serviceObjects())}
		}
		return []search{q.follow(kind, cluster.Pods.Name, []metav1.Object{pod})}
	})
	found[1].gaps = slices.Concat(found[1].gaps, services.Gaps)
	metrics, logs := q.metricsChains(slices.Concat(found[0].chains, found[1].chains), pod), found[2].chains
	noMetrics := unselected("PodMonitor or ServiceMonitor", "create a PodMonitor that matches its labels", found[0], found[1])
	if len(q.focus.services) == 0 && services.Whole() {
		noMetrics = noMetrics.with("no Service selects it, so no ServiceMonitor can")
	}
	noLogs := unselected("PodLogs", "create a PodLogs that matches its labels", found[2])

	// Many pods are meant to give only logs or only metrics.
	switch {
	case len(metrics) > 0 && len(logs) > 0:
	case len(metrics) > 0:
		q.noteUnused(noLogs, hierarchy.Logs)
	case len(logs) > 0 && len(containerPorts(pod)) == 0 && len(q.focus.services) == 0:
		q.noteUnused(noMetrics, hierarchy.Metrics)
	case len(logs) > 0 || len(q.instances(hierarchy.Logs).Items) == 0 && noLogs.Object == nil:
		metrics = []Chain{chainOf("Metrics", noMetrics)}
	default:
		metrics, logs = []Chain{chainOf("Metrics", noMetrics)}, []Chain{chainOf("Logs", noLogs)}
	}
	return slices.Concat(metrics, logs)
}

// noteUnused is silent in a cluster that does not collect that side at all.
func (q *inquiry) noteUnused(link Link, side hierarchy.Side) {
	switch {
	case link.Object != nil:
		q.note("%s; %s", link.Message, link.Details[0])
	case len(q.instances(side).Items) > 0:
		q.note("%s", link.Message)
	}
}
