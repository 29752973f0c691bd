package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"gleaner.dev/gleaner/internal/inspect/cluster"
)

// serviceEndpoints is broken if the Service can have no endpoints, or none for the focus.
func (q *inquiry) serviceEndpoints(service *corev1.Service) Link {
	self := objectOf(cluster.Services.Name, service)
	link := broken(StepEndpoints, "%s has no endpoints", self).about(self)
	switch {
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		return link.with("it is of type ExternalName").fix("scrape %s with a ScrapeConfig's staticConfigs", service.Spec.ExternalName)
	case len(service.Spec.Selector) == 0:
		found := list[discoveryv1.EndpointSlice](q, cluster.EndpointSlices, cluster.Query{Namespace: self.Namespace, Labels: discoveryv1.LabelServiceName + "=" + self.Name})
		if !found.Whole() || slices.ContainsFunc(found.Items, func(s discoveryv1.EndpointSlice) bool { return len(s.Endpoints) > 0 }) {
			return Link{State: OK}
		}
		return link.with("it has no spec.selector, and no EndpointSlice with an address").fix("set the Service's spec.selector, or create its EndpointSlice")
	case len(service.Spec.Ports) == 0:
		return link.with("it has no port").fix("add the metrics port to the Service's spec.ports")
	case q.focus != nil && q.focus.pod != nil:
		link.Message = "it is not among the endpoints of " + self.String()
		return servedBy(link, service, []corev1.Pod{*q.focus.pod})
	}
	wants := labels.SelectorFromSet(service.Spec.Selector)
	pods := list[corev1.Pod](q, cluster.Pods, cluster.Query{Namespace: self.Namespace, Labels: wants.String()})
	switch {
	case !pods.Whole():
		return Link{State: Unknown}
	case len(pods.Items) > 0:
		return servedBy(link, service, pods.Items)
	}
	link = link.with("its spec.selector, " + wants.String() + ", matches no pod").fix("correct the Service's spec.selector, or start its pods")
	all := list[cluster.Metadata](q, cluster.Pods, cluster.Query{Namespace: self.Namespace, Limit: maxCompared})
	if closest, short := nearest(all.Items, wants, self.Name); closest != nil && len(short.unmet) > 0 {
		return link.with("it " + short.describe("the closest, pod "+closest.Name+","))
	}
	return link
}

// servedBy completes the link if none of the Service's pods is an endpoint. One that is not ready is scraped too.
func servedBy(link Link, service *corev1.Service, pods []corev1.Pod) Link {
	running := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		return pod.Status.PodIP == "" || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	})
	if len(running) == 0 {
		why := notStarted(StepEndpoints, &pods[0], "is not running")
		return link.with(why.Message+": "+why.Details[0]).fix("%s", why.Fix)
	}
	for _, port := range service.Spec.Ports {
		for i := range running {
			if port.TargetPort.Type == intstr.Int ||
				slices.ContainsFunc(containerPorts(&running[i]), func(p corev1.ContainerPort) bool { return p.Name == port.TargetPort.StrVal }) {
				return Link{State: OK}
			}
		}
	}
	return link.with("no container has a port named " + service.Spec.Ports[0].TargetPort.StrVal + ", which is the Service's targetPort").
		fix("name the container's port so, or correct the targetPort")
}
