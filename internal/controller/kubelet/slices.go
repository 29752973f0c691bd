package kubelet

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/workload"
)

const sliceCapacity = 250

// layout is the content that one EndpointSlice should have. An empty one is to be deleted.
type layout struct {
	name    string
	family  discoveryv1.AddressType
	members []member
	// existing is nil for a slice that is yet to be created.
	existing *discoveryv1.EndpointSlice
	// changed means that members were added or removed, so that the slice is written anyway.
	changed bool
}

// sliceChanges returns the slices that must be written or deleted. An address never moves
// between slices, so no order of writes, and no failure among them, lists it twice.
func (o *Options) sliceChanges(existing []discoveryv1.EndpointSlice, service *corev1.Service, members []member) []*layout {
	unplaced := make(map[netip.Addr]member, len(members))
	for _, m := range members {
		unplaced[m.ip] = m
	}
	taken := map[string]bool{}
	var layouts []*layout
	for i := range existing {
		taken[existing[i].Name] = true
		if o.manages(&existing[i]) {
			layouts = append(layouts, keepMembers(&existing[i], unplaced))
		}
	}
	for _, m := range members {
		if _, ok := unplaced[m.ip]; !ok {
			continue
		}
		home := findRoom(layouts, familyOf(m.ip))
		if home == nil {
			home = o.newLayout(familyOf(m.ip), taken)
			layouts = append(layouts, home)
		}
		home.members, home.changed = append(home.members, m), true
	}
	return slices.DeleteFunc(layouts, func(l *layout) bool {
		if l.changed || len(l.members) == 0 {
			return false
		}
		wanted := *l.existing
		o.shapeSlice(&wanted, service, l)
		return equality.Semantic.DeepEqual(&wanted, l.existing)
	})
}

// manages tells our slices, even one that lost its label, from mirrored ones and other operators'.
func (o *Options) manages(slice *discoveryv1.EndpointSlice) bool {
	return slice.Labels[discoveryv1.LabelManagedBy] == workload.KubeletSliceManager ||
		strings.HasPrefix(slice.Name, o.slicePrefix(slice.AddressType))
}

func (o *Options) slicePrefix(family discoveryv1.AddressType) string {
	return o.service.Name + "-" + strings.ToLower(string(family)) + "-"
}

// keepMembers takes from unplaced the members that the slice already holds.
func keepMembers(slice *discoveryv1.EndpointSlice, unplaced map[netip.Addr]member) *layout {
	kept := &layout{name: slice.Name, family: slice.AddressType, existing: slice}
	for _, endpoint := range slice.Endpoints {
		ip, _ := netip.ParseAddr(endpoint.Addresses[0]) // What does not parse is no member's.
		if m, ok := unplaced[ip]; ok {
			kept.members = append(kept.members, m)
			delete(unplaced, ip)
		}
	}
	kept.changed = len(kept.members) != len(slice.Endpoints)
	return kept
}

// findRoom prefers a slice that is written anyway, so that a Node's new address takes the old one's place.
func findRoom(layouts []*layout, family discoveryv1.AddressType) *layout {
	var found *layout
	for _, l := range layouts {
		if l.family != family || len(l.members) >= sliceCapacity {
			continue
		}
		if l.changed {
			return l
		}
		found = cmp.Or(found, l)
	}
	return found
}

func (o *Options) newLayout(family discoveryv1.AddressType, taken map[string]bool) *layout {
	for number := 0; ; number++ {
		if name := fmt.Sprintf("%s%d", o.slicePrefix(family), number); !taken[name] {
			taken[name] = true
			return &layout{name: name, family: family}
		}
	}
}

func familyOf(ip netip.Addr) discoveryv1.AddressType {
	if ip.Is4() {
		return discoveryv1.AddressTypeIPv4
	}
	return discoveryv1.AddressTypeIPv6
}

// shapeSlice replaces fields and never edits them in place, so it may be given a shallow copy.
func (o *Options) shapeSlice(slice *discoveryv1.EndpointSlice, service *corev1.Service, l *layout) {
	o.label(&slice.ObjectMeta)
	slice.Labels[discoveryv1.LabelServiceName] = service.Name
	slice.Labels[discoveryv1.LabelManagedBy] = workload.KubeletSliceManager
	slice.Labels[corev1.IsHeadlessService] = "" // kube-proxy then does not watch it.
	// Without blockOwnerDeletion, which would need a right to the Service's finalizers.
	slice.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: "v1", Kind: "Service", Name: service.Name, UID: service.UID, Controller: new(true)},
	}
	slice.AddressType = l.family
	slice.Ports, slice.Endpoints = nil, nil
	for _, port := range o.ports {
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &port.Port, Protocol: &port.Protocol})
	}
	for _, m := range l.members {
		slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{
			Addresses:  []string{m.ip.String()},
			Conditions: discoveryv1.EndpointConditions{Ready: new(true)},
			NodeName:   &m.name,
			TargetRef:  m.reference(),
		})
	}
}
