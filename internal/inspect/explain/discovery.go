package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// The collectors say at which step discovery ends. What follows finds out why, from the objects themselves,
// and stands in for the collectors where those cannot be asked.

// maxCompared bounds the search for the object that a selector was meant for.
const maxCompared = 1000

var kindOfRole = map[metricsplan.Role]cluster.Kind{
	metricsplan.RoleEndpoints: cluster.Services, metricsplan.RolePod: cluster.Pods, metricsplan.RoleIngress: cluster.Ingresses,
}

// selectedBy lists what a query selects. The gaps are set if there may be more.
func selectedBy[T any](q *inquiry, d *metricsplan.Discovery) (items []T, gaps []cluster.Gap) {
	// To the API server an empty value is not an absent label, so it is asked only for the others.
	narrowing, matches := labels.Set{}, matcher(d.Selector)
	for name, value := range d.Selector.MatchLabels {
		if value != "" {
			narrowing[name] = value
		}
	}
	for _, listing := range each(d.Scopes(), func(namespace string) []cluster.Listing[T] {
		return []cluster.Listing[T]{list[T](q, kindOfRole[d.Role], cluster.Query{Namespace: namespace, Labels: narrowing.String()})}
	}) {
		for i := range listing.Items {
			if matches(any(&listing.Items[i]).(metav1.Object).GetLabels()) {
				items = append(items, listing.Items[i])
			}
		}
		gaps = append(gaps, listing.Gaps[:min(len(listing.Gaps), 1)]...)
	}
	return items, gaps
}

// nearest returns the object whose labels come closest, or nil.
func nearest(candidates []cluster.Metadata, wants labels.Selector, name string) (*cluster.Metadata, shortfall) {
	var best *cluster.Metadata
	var least shortfall
	for i := range candidates {
		short := compare(wants, candidates[i].Labels)
		if best == nil || short.distanceBetween(name, candidates[i].Name) < least.distanceBetween(name, best.Name) {
			best, least = &candidates[i], short
		}
	}
	return best, least
}

// selectorMiss is the link for a query that selects nothing.
func (q *inquiry) selectorMiss(s *source, d *metricsplan.Discovery) Link {
	kind, wants := kindOfRole[d.Role], parsed(&d.Selector)
	link := broken(StepSelector, "no %s in %s matches the selector %s", kind.Name, cmp.Or(strings.Join(d.Namespaces, ", "), "any namespace"), cmp.Or(wants.String(), "{}")).
		fix("correct the selector, or create the %s", kind.Name)
	near := d.Namespaces[:min(len(d.Namespaces), maxDetails)]
	if len(near) == 0 {
		near = []string{s.Namespace}
	}
	closest, short := nearest(each(near, func(namespace string) []cluster.Metadata {
		return list[cluster.Metadata](q, kind, cluster.Query{Namespace: namespace, Limit: maxCompared}).Items
	}), wants, s.Name)
	if closest != nil && len(short.unmet) == 0 {
		return pending(StepSelector, "the collectors have yet to see %s", objectOf(kind.Name, closest))
	}
	if len(d.Namespaces) > 0 && (closest == nil || short.distanceBetween(s.Name, closest.Name) > namesake) {
		for _, other := range list[cluster.Metadata](q, kind, cluster.Query{Labels: wants.String(), Limit: 1}).Items {
			return link.with(objectOf(kind.Name, &other).String()+" matches, but is in another namespace").
				fix("add %s to the namespaceSelector's matchNames, or move the %s there; an agent with ignoreNamespaceSelectors needs the latter", other.Namespace, s.Kind)
		}
	}
	if closest == nil {
		return link
	}
	object := objectOf(kind.Name, closest)
	link = link.about(object).with("it " + short.describe("the closest, "+object.String()+","))
	if d.Role == metricsplan.RoleEndpoints {
		if service, _ := get[corev1.Service](q, object); service != nil && wants.Matches(labels.Set(service.Spec.Selector)) {
			link = link.with("those are the labels of its pods: a ServiceMonitor matches the Service's own")
		}
		return link.fix("correct the selector, or: %s", short.command(object))
	}
	return link.fix("correct the selector, or the labels of the %s", kind.Name)
}

// undiscovered says why the collectors find no object, or no address.
func (w *walk) undiscovered(s *source, j *job) Link {
	link := reported(Step(j.Cause.Step), j.Cause.Message, "check the selector, and that what it selects is running")
	switch {
	case w.focus != nil && j.Cause.Step == collectorapi.StepSelector:
		return broken(StepSelector, "the collectors do not count it among what %s selects", s.Object).
			fix("ask again in a moment; if this stays, the agent's ignoreNamespaceSelectors keeps the %s to its own namespace", s.Kind)
	case j.written == nil && w.focus == nil, j.written != nil && j.written.Discovery == nil:
		return link
	case j.Cause.Step == collectorapi.StepSelector:
		return w.selectorMiss(s, j.written.Discovery)
	}
	var d *metricsplan.Discovery
	if j.written != nil {
		d = j.written.Discovery
	}
	if found := w.survey(d); found.fault != nil {
		return *found.fault
	}
	if w.focus != nil {
		return pending(StepEndpoints, "the collectors know no address of it").
			fix("ask again in a moment; if this stays: kubectl -n %s get endpointslices", w.focus.Namespace)
	}
	return link
}

// survey is what a query finds among the objects that the user can read.
type survey struct {
	selected int
	gaps     []cluster.Gap
	// fault is set if none of the selected objects has an address.
	fault *Link
	// ports has the values of each of the labels that a port is matched against. It lacks a label whose values are hidden.
	ports map[string]map[string]bool
}

// survey keeps to the focus if there is one, and then needs no query.
func (q *inquiry) survey(d *metricsplan.Discovery) survey {
	var services []corev1.Service
	var pods []corev1.Pod
	var found survey
	switch {
	case q.focus != nil:
		services, pods = q.focus.within(d)
	case d.Role == metricsplan.RoleEndpoints:
		services, found.gaps = selectedBy[corev1.Service](q, d)
	case d.Role == metricsplan.RolePod:
		pods, found.gaps = selectedBy[corev1.Pod](q, d)
	default:
		var ingresses []cluster.Metadata
		ingresses, found.gaps = selectedBy[cluster.Metadata](q, d)
		found.selected = len(ingresses)
	}
	found.selected += len(services) + len(pods)
	found.ports = map[string]map[string]bool{}
	var faults []Link
	for i := range pods {
		found.addContainerPorts(&pods[i])
		faults = append(faults, podAddress(&pods[i]))
	}
	for i := range services {
		for _, port := range services[i].Spec.Ports {
			found.addPort(collectorapi.ServicePortLabel, port.Name)
		}
		// One Service with endpoints is enough, and each takes a request.
		if !slices.ContainsFunc(faults, func(l Link) bool { return l.State != Broken }) {
			faults = append(faults, q.serviceEndpoints(&services[i]))
		}
	}
	if len(faults) > 0 && !slices.ContainsFunc(faults, func(l Link) bool { return l.State != Broken }) {
		found.fault = &faults[0]
	}
	return found
}

func (s *survey) addPort(label, value string) {
	if s.ports[label] == nil {
		s.ports[label] = map[string]bool{}
	}
	s.ports[label][value] = true
}

func (s *survey) addContainerPorts(pod *corev1.Pod) {
	for _, label := range []string{collectorapi.ContainerPortLabel, collectorapi.PortNumberLabel} {
		if s.ports[label] == nil {
			s.ports[label] = map[string]bool{}
		}
	}
	for _, port := range containerPorts(pod) {
		s.addPort(collectorapi.ContainerPortLabel, port.Name)
		s.addPort(collectorapi.PortNumberLabel, strconv.Itoa(int(port.ContainerPort)))
	}
}

func containerPorts(pod *corev1.Pod) (ports []corev1.ContainerPort) {
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		ports = append(ports, container.Ports...)
	}
	return ports
}

// missingPort returns nil if the job asks for no port, or may find it.
func (s *survey) missingPort(written *metricsplan.Job) *collectorapi.Cause {
	for _, rule := range written.TargetRules {
		if rule.From == "" && rule.Action == "keep" && len(rule.Source) == 1 && s.ports[rule.Source[0]] != nil && !s.ports[rule.Source[0]][rule.Regex] {
			return collectorapi.NoPort(rule.Source[0], rule.Regex, s.ports[rule.Source[0]])
		}
	}
	return nil
}

// surmise checks what can be without the collectors, and ends with the given link if all that holds.
func (w *walk) surmise(s *source, r route, written []metricsplan.Job, last Link) {
	if len(written) == 0 || written[0].Discovery == nil {
		w.add(last)
		return
	}
	d := written[0].Discovery // A monitor's endpoints share it.
	if !w.permitted(r, d.Scopes()) {
		return
	}
	found := w.survey(d)
	switch {
	case len(found.gaps) > 0:
		w.add(hidden(StepSelector, "all that the selector matches", found.gaps...))
		w.add(last)
		return
	case found.selected == 0:
		w.add(w.selectorMiss(s, d))
		return
	case w.focus == nil:
		w.add(holds(StepSelector, "selects %s", count(found.selected, kindOfRole[d.Role].Name)))
	}
	if found.fault != nil {
		w.add(*found.fault)
		return
	}
	var faults []Link
	for i := range written {
		if cause := found.missingPort(&written[i]); cause != nil {
			faults = append(faults, inEndpoint(noPort(s, written[i].Name, cause), s, written[i].Name, len(written)))
		}
	}
	w.add(*cmp.Or(w.firstFault(faults, len(faults) < len(written)), &last))
}

// whyWaiting is what a pod's status says of its not running.
func whyWaiting(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status != corev1.ConditionTrue {
			return strings.TrimSuffix(condition.Reason+": "+condition.Message, ": ")
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil {
			return fmt.Sprintf("container %s: %s", container.Name, strings.TrimSuffix(waiting.Reason+": "+waiting.Message, ": "))
		}
	}
	return "its phase is " + string(pod.Status.Phase)
}

func notStarted(step Step, pod *corev1.Pod, lacks string) Link {
	self := objectOf(cluster.Pods.Name, pod)
	return broken(step, "%s %s", self, lacks).with(whyWaiting(pod)).about(self).fix("get the pod running: kubectl describe %s", self.Argument())
}

func podAddress(pod *corev1.Pod) Link {
	if pod.Status.PodIP == "" {
		return notStarted(StepEndpoints, pod, "has no IP address")
	}
	return Link{State: OK}
}
