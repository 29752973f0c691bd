package kubelet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// endpointsBudget is etcd's default request limit, 1.5 MiB, less room for metadata.
const endpointsBudget = 1536<<10 - 32<<10

// labelsAnnotation lists the keys that came from -labels, which nothing else tells from others' after a restart.
const labelsAnnotation = "gleaner.dev/label-keys"

var errForeignService = errors.New("delete it or give -kubelet-service another name")

func (o *Options) objectMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: o.service.Namespace, Name: o.service.Name}
}

// ownLabels are those that every object gets.
func (o *Options) ownLabels() labels.Set {
	return labels.Merge(labels.Set{
		"k8s-app":                      "kubelet",
		"app.kubernetes.io/name":       "kubelet",
		"app.kubernetes.io/managed-by": "grafana-agent-operator",
	}, o.Labels)
}

// label sets our labels and removes those that -labels no longer has. It keeps others', which
// monitors may select on. The maps are replaced, as they may be the cache's.
func (o *Options) label(meta *metav1.ObjectMeta) {
	others := maps.Clone(meta.Labels)
	for key := range strings.SplitSeq(meta.Annotations[labelsAnnotation], ",") {
		delete(others, key)
	}
	meta.Labels, meta.Annotations = labels.Merge(others, o.ownLabels()), maps.Clone(meta.Annotations)
	delete(meta.Annotations, labelsAnnotation)
	if len(o.Labels) > 0 {
		metav1.SetMetaDataAnnotation(meta, labelsAnnotation, strings.Join(slices.Sorted(maps.Keys(o.Labels)), ","))
	}
}

// shapeService makes a new or existing Service the kubelet's, unless it is plainly an application's.
func (o *Options) shapeService(service *corev1.Service) error {
	switch {
	case service.UID != "" && service.Spec.ClusterIP != corev1.ClusterIPNone:
		return fmt.Errorf("it exists and is not headless: %w", errForeignService)
	case len(service.Spec.Selector) > 0 && service.Labels["k8s-app"] != o.ownLabels()["k8s-app"]:
		return fmt.Errorf("it exists and selects pods: %w", errForeignService)
	}
	o.label(&service.ObjectMeta)
	service.Spec.ClusterIP = corev1.ClusterIPNone
	service.Spec.Selector = nil
	service.Spec.Ports = slices.Clone(o.ports)
	return nil
}

// shapeEndpoints lists every member as ready: a NotReady Node's kubelet is the one worth scraping.
func (o *Options) shapeEndpoints(object *endpoints, members []member) {
	o.label(&object.ObjectMeta)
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
