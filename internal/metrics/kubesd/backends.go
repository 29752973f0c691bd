package kubesd

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/kubemeta"
)

// How Kubernetes's controllers sign their objects.
const (
	endpointsManagerLabel = "endpoints.kubernetes.io/managed-by"
	endpointsController   = "endpoint-controller"
	sliceController       = "endpointslice-controller.k8s.io"
	mirrorController      = "endpointslicemirroring-controller.k8s.io"
)

//nolint:staticcheck // Deprecated, yet all that a Grafana Agent role may read.
type endpoints = corev1.Endpoints

// backends is an Endpoints object, or an EndpointSlice put in the same terms.
type backends struct {
	metadata
	service ref
	// manager and family are a slice's.
	manager string
	family  discoveryv1.AddressType
	subsets []subset
}

type subset struct {
	ports     []kubemeta.Port
	addresses []address
}

type address struct {
	ip, hostname, node string
	owner              owner
	ready              bool
}

// owner is an address's targetRef.
type owner struct {
	kind string
	ref
}

func ownerOf(target *corev1.ObjectReference) owner {
	if target == nil {
		return owner{}
	}
	return owner{target.Kind, ref{target.Namespace, target.Name}}
}

// backendsMetadata leaves out the time of the last change, on which the two kinds disagree.
func backendsMetadata(source *metav1.ObjectMeta) metadata {
	m := trimMetadata(source)
	m.annotations = slices.DeleteFunc(m.annotations, func(p kubemeta.Pair) bool { return p.Key == corev1.EndpointsLastChangeTriggerTime })
	if len(m.annotations) == 0 {
		m.annotations = nil
	}
	return m
}

func trimEndpoints(source *endpoints) *backends {
	b := &backends{metadata: backendsMetadata(&source.ObjectMeta), service: ref{source.Namespace, source.Name}}
	for _, from := range source.Subsets {
		var to subset
		for _, p := range from.Ports {
			to.ports = append(to.ports, kubemeta.Port{Name: p.Name, Protocol: string(p.Protocol), Number: p.Port})
		}
		for i, a := range slices.Concat(from.Addresses, from.NotReadyAddresses) {
			to.addresses = append(to.addresses, address{
				ip: a.IP, hostname: a.Hostname, node: valueOf(a.NodeName), owner: ownerOf(a.TargetRef), ready: i < len(from.Addresses),
			})
		}
		b.subsets = append(b.subsets, to)
	}
	return b
}

func trimSlice(source *discoveryv1.EndpointSlice) *backends {
	b := &backends{
		service: ref{source.Namespace, source.Labels[discoveryv1.LabelServiceName]},
		manager: source.Labels[discoveryv1.LabelManagedBy],
		family:  source.AddressType,
	}
	// Give it the labels that the Service's Endpoints have.
	meta := source.ObjectMeta
	meta.Labels = maps.Clone(meta.Labels)
	delete(meta.Labels, discoveryv1.LabelServiceName)
	delete(meta.Labels, discoveryv1.LabelManagedBy)
	if b.manager == sliceController {
		meta.Labels[endpointsManagerLabel] = endpointsController
	}
	b.metadata = backendsMetadata(&meta)
	if b.family != discoveryv1.AddressTypeIPv4 && b.family != discoveryv1.AddressTypeIPv6 {
		return b
	}

	to := subset{addresses: make([]address, 0, len(source.Endpoints))}
	for _, p := range source.Ports {
		if p.Port != nil {
			to.ports = append(to.ports, kubemeta.Port{Name: valueOf(p.Name), Protocol: string(valueOf(p.Protocol)), Number: *p.Port})
		}
	}
	for _, e := range source.Endpoints {
		ready := e.Conditions.Ready == nil || *e.Conditions.Ready
		// Endpoints hold a terminating pod only under publishNotReadyAddresses, which also makes it ready.
		if len(e.Addresses) == 0 || valueOf(e.Conditions.Terminating) && !ready {
			continue
		}
		to.addresses = append(to.addresses, address{
			ip: e.Addresses[0], hostname: valueOf(e.Hostname), node: valueOf(e.NodeName), owner: ownerOf(e.TargetRef), ready: ready,
		})
	}
	b.subsets = []subset{to}
	return b
}

// backendsOf returns what the Service's Endpoints hold, or would hold, and their metadata.
func (s sources) backendsOf(svc *service) ([]socket, *metadata) {
	original, _ := s.backends.get(svc.ref).(*backends)
	var parts []*backends
	if s.backends.resource == endpointSlices {
		original, _ = s.handWritten.get(svc.ref).(*backends)
		parts = relevantSlices(svc, s.backends.byService[svc.ref], original)
	} else if original != nil {
		parts = []*backends{original}
	}
	if len(parts) == 0 {
		return nil, nil
	}
	return socketsOf(parts), cmp.Or(original, parts[0]).meta()
}

// relevantSlices returns the parts that count, those of the primary family first.
// The original Endpoints, if known, take the place of their mirror, which may be partial.
func relevantSlices(svc *service, all []*backends, original *backends) []*backends {
	mirrored := slices.ContainsFunc(all, func(b *backends) bool { return b.manager == mirrorController })
	parts := slices.DeleteFunc(slices.Clone(all), func(b *backends) bool {
		// The controller's slices linger after a Service has lost its selector and is mirrored.
		return b.manager == sliceController && (mirrored || b.family != svc.family) ||
			b.manager == mirrorController && original != nil
	})
	secondary := func(b *backends) int {
		if b.family == svc.family {
			return 0
		}
		return 1
	}
	slices.SortFunc(parts, func(a, b *backends) int {
		return cmp.Or(cmp.Compare(secondary(a), secondary(b)), cmp.Compare(a.name, b.name))
	})
	if original != nil && (mirrored || len(all) == 0) {
		parts = append(parts, original)
	}
	return parts
}

// socket is one port of one address.
type socket struct {
	*address
	port kubemeta.Port
}

// socketsOf lists each socket once, though a pod may be in two slices while
// it moves between them, or in a slice of each family.
func socketsOf(parts []*backends) []socket {
	type identity struct {
		ip    string
		owner owner
		port  kubemeta.Port
	}
	if len(parts) == 1 {
		return slices.Collect(parts[0].sockets)
	}
	var sockets []socket
	position := map[identity]int{}
	families := map[owner]discoveryv1.AddressType{}
	for _, part := range parts {
		for s := range part.sockets {
			if s.owner.name != "" && part.family != "" && part.manager != mirrorController {
				if families[s.owner] = cmp.Or(families[s.owner], part.family); families[s.owner] != part.family {
					continue
				}
			}
			id := identity{s.ip, s.owner, s.port}
			if i, seen := position[id]; !seen {
				position[id] = len(sockets)
				sockets = append(sockets, s)
			} else if s.ready {
				sockets[i] = s
			}
		}
	}
	return sockets
}

func (b *backends) sockets(yield func(socket) bool) {
	for _, s := range b.subsets {
		for i := range s.addresses {
			for _, p := range s.ports {
				if !yield(socket{&s.addresses[i], p}) {
					return
				}
			}
		}
	}
}
