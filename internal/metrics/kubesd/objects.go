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

	"gleaner.dev/gleaner/internal/kubemeta"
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
	labels, annotations kubemeta.Pairs
}

func (m *metadata) meta() *metadata { return m }

// labelCount is how many labels the metadata gives a target, for sizing a map once.
func (m *metadata) labelCount() int { return 2 * (len(m.labels) + len(m.annotations)) }

type service struct {
	metadata
	// family is the primary one, the only one that Kubernetes puts in Endpoints.
	family discoveryv1.AddressType
}

type pod struct {
	metadata
	kubemeta.Pod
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
		return &pod{metadata: trimMetadata(&item.ObjectMeta), Pod: kubemeta.TrimPod(item)}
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
	return metadata{ref: ref{m.Namespace, m.Name}, labels: kubemeta.PairsOf(m.Labels), annotations: kubemeta.PairsOf(m.Annotations)}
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
