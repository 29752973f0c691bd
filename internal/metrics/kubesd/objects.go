package kubesd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ref names an object.
type ref struct{ namespace, name string }

func (r ref) compare(other ref) int {
	return cmp.Or(cmp.Compare(r.namespace, other.namespace), cmp.Compare(r.name, other.name))
}

func (r ref) source(role Role) string {
	return string(role) + "/" + r.namespace + "/" + r.name
}

// object is a Kubernetes object cut down to what ends up in labels, so that
// an update which leaves it equal, such as a heartbeat, goes no further.
type object interface{ meta() *metadata }

// metadata is common to all objects, and all there is of a Node.
type metadata struct {
	ref
	labels, annotations pairs
}

func (m *metadata) meta() *metadata { return m }

type service struct {
	metadata
	// family is the primary one, the only one that Kubernetes puts in Endpoints.
	family discoveryv1.AddressType
}

type pod struct {
	metadata
	uid, ip, hostIP, node          string
	phase, ready                   string
	controllerKind, controllerName string
	containers                     []container
}

type container struct {
	name, image, id string
	init            bool
	ports           []port
}

type port struct {
	name, protocol string
	number         int32
}

type ingress struct {
	metadata
	class  string
	routes []route
}

type route struct{ scheme, host, path string }

// trim accepts its own results too, since a streamed list passes through it twice.
func trim(item any) object {
	switch item := item.(type) {
	case *listed:
		return item.trimmed
	case object:
		return item
	case *corev1.Node:
		return new(trimMetadata(&item.ObjectMeta))
	case *corev1.Service:
		s := &service{metadata: trimMetadata(&item.ObjectMeta), family: discoveryv1.AddressTypeIPv4}
		if len(item.Spec.IPFamilies) > 0 {
			s.family = discoveryv1.AddressType(item.Spec.IPFamilies[0])
		}
		return s
	case *corev1.Pod:
		return trimPod(item)
	case *networkingv1.Ingress:
		return trimIngress(item)
	case *discoveryv1.EndpointSlice:
		return trimSlice(item)
	case *endpoints:
		return trimEndpoints(item)
	}
	panic(fmt.Sprintf("no feed watches %T", item))
}

func trimMetadata(m *metav1.ObjectMeta) metadata {
	return metadata{ref: ref{m.Namespace, m.Name}, labels: pairsOf(m.Labels), annotations: pairsOf(m.Annotations)}
}

func trimPod(source *corev1.Pod) *pod {
	p := &pod{
		metadata: trimMetadata(&source.ObjectMeta),
		uid:      string(source.UID),
		ip:       source.Status.PodIP,
		hostIP:   source.Status.HostIP,
		node:     source.Spec.NodeName,
		phase:    string(source.Status.Phase),
		ready:    "unknown",
		containers: slices.Concat(
			trimContainers(source.Spec.Containers, source.Status.ContainerStatuses, false),
			trimContainers(source.Spec.InitContainers, source.Status.InitContainerStatuses, true)),
	}
	if i := slices.IndexFunc(source.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady }); i >= 0 {
		p.ready = strings.ToLower(string(source.Status.Conditions[i].Status))
	}
	if owner := metav1.GetControllerOfNoCopy(source); owner != nil {
		p.controllerKind, p.controllerName = owner.Kind, owner.Name
	}
	return p
}

func trimContainers(specs []corev1.Container, statuses []corev1.ContainerStatus, init bool) []container {
	containers := make([]container, len(specs))
	for i := range specs {
		c := container{name: specs[i].Name, image: specs[i].Image, init: init}
		for j := range statuses {
			if statuses[j].Name == c.name {
				c.id = statuses[j].ContainerID
			}
		}
		for _, p := range specs[i].Ports {
			c.ports = append(c.ports, port{name: p.Name, protocol: string(p.Protocol), number: p.ContainerPort})
		}
		containers[i] = c
	}
	return containers
}

func trimIngress(source *networkingv1.Ingress) *ingress {
	result := &ingress{metadata: trimMetadata(&source.ObjectMeta), class: valueOf(source.Spec.IngressClassName)}
	for _, rule := range source.Spec.Rules {
		scheme := "http"
		if hasCertificate(source.Spec.TLS, rule.Host) {
			scheme = "https"
		}
		paths := []networkingv1.HTTPIngressPath{{}}
		if rule.HTTP != nil {
			paths = rule.HTTP.Paths
		}
		for _, path := range paths {
			result.routes = append(result.routes, route{scheme: scheme, host: rule.Host, path: cmp.Or(path.Path, "/")})
		}
	}
	return result
}

// hasCertificate matches the host by name, or by a wildcard for its first label.
func hasCertificate(certificates []networkingv1.IngressTLS, host string) bool {
	wildcard := "*"
	if _, domain, ok := strings.Cut(host, "."); ok {
		wildcard += "." + domain
	}
	return slices.ContainsFunc(certificates, func(tls networkingv1.IngressTLS) bool {
		return slices.Contains(tls.Hosts, host) || slices.Contains(tls.Hosts, wildcard)
	})
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
