package kubelet

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/event"
)

// member is a Node and the one address at which its kubelet is listed.
type member struct {
	name string
	uid  types.UID
	ip   netip.Addr
}

func (m member) reference() *corev1.ObjectReference {
	return &corev1.ObjectReference{Kind: "Node", Name: m.name, UID: m.uid}
}

// trimNode keeps only what chooseMembers reads.
func trimNode(object any) (any, error) {
	node, ok := object.(*corev1.Node)
	if !ok {
		return object, nil
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:              node.Name,
			UID:               node.UID,
			ResourceVersion:   node.ResourceVersion,
			CreationTimestamp: node.CreationTimestamp,
		},
		Status: corev1.NodeStatus{
			Addresses:  node.Status.Addresses,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: readiness(node)}},
		},
	}, nil
}

// nodeChanged lets through every update but a heartbeat.
func nodeChanged(e event.UpdateEvent) bool {
	before, wasNode := e.ObjectOld.(*corev1.Node)
	after, isNode := e.ObjectNew.(*corev1.Node)
	return !wasNode || !isNode || before.UID != after.UID || readiness(before) != readiness(after) ||
		!slices.Equal(before.Status.Addresses, after.Status.Addresses)
}

func readiness(node *corev1.Node) corev1.ConditionStatus {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition.Status
		}
	}
	return corev1.ConditionUnknown
}

// chooseMembers returns the members sorted by name, and why each other Node was skipped.
func (o *Options) chooseMembers(nodes []corev1.Node) (members []member, skipped map[string]string) {
	skipped = map[string]string{}
	claims := make(map[netip.Addr][]*corev1.Node, len(nodes))
	for i := range nodes {
		node := &nodes[i]
		if ip, ok := o.address(node); ok {
			claims[ip] = append(claims[ip], node)
		} else {
			skipped[node.Name] = "status.addresses has no usable InternalIP or ExternalIP of family " + o.family
		}
	}
	for ip, claimants := range claims {
		slices.SortFunc(claimants, byClaim)
		owner := claimants[0]
		members = append(members, member{name: owner.Name, uid: owner.UID, ip: ip})
		for _, other := range claimants[1:] {
			skipped[other.Name] = fmt.Sprintf("its address %s is listed for Node %s", ip, owner.Name)
		}
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.name, b.name) })
	return members, skipped
}

// byClaim puts first the Node likeliest to be at a shared address: one whose kubelet
// still reports, then the newest, since clouds hand a dead machine's address to the next.
func byClaim(a, b *corev1.Node) int {
	silence := func(node *corev1.Node) int {
		if readiness(node) == corev1.ConditionUnknown {
			return 1
		}
		return 0
	}
	return cmp.Or(
		cmp.Compare(silence(a), silence(b)),
		b.CreationTimestamp.Compare(a.CreationTimestamp.Time),
		cmp.Compare(a.Name, b.Name),
	)
}

func (o *Options) address(node *corev1.Node) (netip.Addr, bool) {
	order := []corev1.NodeAddressType{corev1.NodeInternalIP, corev1.NodeExternalIP}
	if o.priority == priorityExternal {
		slices.Reverse(order)
	}
	for _, wanted := range order {
		for _, address := range node.Status.Addresses {
			if address.Type != wanted {
				continue
			}
			// The API server refuses a whole object for one loopback, link-local or zoned address.
			ip, err := netip.ParseAddr(address.Address)
			if ip = ip.Unmap(); err != nil || !ip.IsGlobalUnicast() || ip.Zone() != "" {
				continue
			}
			if o.family == familyAny || ip.Is4() == (o.family == familyIPv4) {
				return ip, true
			}
		}
	}
	return netip.Addr{}, false
}
