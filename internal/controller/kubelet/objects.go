package kubelet

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// endpointsBudget is etcd's default request limit, 1.5 MiB, less room for metadata.
const endpointsBudget = 1536<<10 - 32<<10

var errForeignService = errors.New("delete it or give -kubelet-service another name")

func (o *Options) objectMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: o.service.Namespace, Name: o.service.Name}
}

// withLabels adds our labels to those that others have set, which monitors may select on.
func (o *Options) withLabels(existing map[string]string) map[string]string {
	builtIn := labels.Set{
		"k8s-app":                      "kubelet",
		"app.kubernetes.io/name":       "kubelet",
		"app.kubernetes.io/managed-by": "grafana-agent-operator",
	}
	return labels.Merge(existing, labels.Merge(builtIn, o.Labels))
}

// shapeService makes a new or existing Service the kubelet's, unless it is plainly an application's.
func (o *Options) shapeService(service *corev1.Service) error {
	wanted := o.withLabels(service.Labels)
	switch {
	case service.UID != "" && service.Spec.ClusterIP != corev1.ClusterIPNone:
		return fmt.Errorf("it exists and is not headless: %w", errForeignService)
	case len(service.Spec.Selector) > 0 && service.Labels["k8s-app"] != wanted["k8s-app"]:
		return fmt.Errorf("it exists and selects pods: %w", errForeignService)
	}
	service.Labels = wanted
	service.Spec.ClusterIP = corev1.ClusterIPNone
	service.Spec.Selector = nil
	service.Spec.Ports = slices.Clone(o.ports)
	return nil
}

// shapeEndpoints lists every member as ready: a NotReady Node's kubelet is the one worth scraping.
func (o *Options) shapeEndpoints(object *endpoints, members []member) {
	object.Labels = o.withLabels(object.Labels)
	if o.noSlices {
		// Mirroring is then the only source of slices.
		delete(object.Labels, discoveryv1.LabelSkipMirror)
	} else {
		object.Labels[discoveryv1.LabelSkipMirror] = "true"
	}
	if len(members) == 0 {
		object.Subsets = nil
		return
	}

	var subset endpointSubset
	for _, port := range o.ports {
		subset.Ports = append(subset.Ports, corev1.EndpointPort{Name: port.Name, Port: port.Port, Protocol: port.Protocol})
	}
	for _, m := range members {
		subset.Addresses = append(subset.Addresses,
			corev1.EndpointAddress{IP: m.ip.String(), NodeName: &m.name, TargetRef: m.reference()})
	}
	if subset.Size() > endpointsBudget {
		// This halves the size, and targetRef still names the Node.
		for i := range subset.Addresses {
			subset.Addresses[i].NodeName, subset.Addresses[i].TargetRef.UID = nil, ""
		}
	}
	object.Subsets = []endpointSubset{subset}
}

//nolint:staticcheck // Deprecated, yet all that a collector under a Grafana Agent role may read.
type (
	endpoints      = corev1.Endpoints
	endpointSubset = corev1.EndpointSubset
)
