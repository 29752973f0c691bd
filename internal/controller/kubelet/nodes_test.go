package kubelet

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"
)

// newNode takes internal addresses, and external ones with the prefix "external:".
func newNode(name string, addresses ...string) *corev1.Node {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeHostName, Address: "host"}}
	for _, address := range addresses {
		kind := corev1.NodeInternalIP
		if rest, ok := strings.CutPrefix(address, "external:"); ok {
			kind, address = corev1.NodeExternalIP, rest
		}
		node.Status.Addresses = append(node.Status.Addresses, corev1.NodeAddress{Type: kind, Address: address})
	}
	return node
}

func TestAddress(t *testing.T) {
	const external, ipv4, ipv6 = "-kubelet-node-address-priority=external", "-kubelet-address-family=ipv4", "-kubelet-address-family=IPv6"
	for _, test := range []struct{ flag, addresses, want string }{
		{"", "external:192.0.2.1 10.0.0.1 10.0.0.2", "10.0.0.1"},
		{"", "external:192.0.2.1", "192.0.2.1"},
		{"", "FD00:0::1 10.0.0.1", "fd00::1"},
		{"", "::ffff:10.0.0.1", "10.0.0.1"},
		{"", "nonsense 127.0.0.1 169.254.0.1 fe80::1 0.0.0.0 224.0.0.1 fd00::1%eth0 10.0.0.1", "10.0.0.1"},
		{"", "", ""},
		{external, "10.0.0.1 external:192.0.2.1", "192.0.2.1"},
		{external, "10.0.0.1", "10.0.0.1"},
		{ipv4, "fd00::1 10.0.0.1", "10.0.0.1"},
		{ipv6, "10.0.0.1 external:2001:db8::1", "2001:db8::1"},
		{ipv6, "10.0.0.1", ""},
	} {
		o, got := mustParse(t, strings.Fields(test.flag)...), ""
		if ip, ok := o.address(newNode("n", strings.Fields(test.addresses)...)); ok {
			got = ip.String()
		}
		assert.Equal(t, test.want, got, test)
	}
}

func TestSharedAddressGoesToTheLiveNode(t *testing.T) {
	node := func(name, ip string, ready corev1.ConditionStatus, born int64) corev1.Node {
		n := newNode(name, ip)
		n.Status.Conditions[0].Status, n.CreationTimestamp = ready, metav1.Unix(born, 0)
		return *n
	}
	o := mustParse(t)
	members, skipped := o.chooseMembers([]corev1.Node{
		node("silent-alone", "10.0.0.3", corev1.ConditionUnknown, 1),
		node("silent", "10.0.0.1", corev1.ConditionUnknown, 2), node("not-ready", "10.0.0.1", corev1.ConditionFalse, 1),
		node("aged", "10.0.0.2", corev1.ConditionTrue, 1), node("new", "10.0.0.2", corev1.ConditionTrue, 2),
	})
	var names []string
	for _, m := range members {
		names = append(names, m.name)
	}
	assert.Equal(t, []string{"new", "not-ready", "silent-alone"}, names)
	assert.Equal(t, []string{"aged", "silent"}, slices.Sorted(maps.Keys(skipped)))
	assert.Equal(t, "its address 10.0.0.2 is listed for Node new", skipped["aged"])
}

func TestHeartbeatStartsNoPass(t *testing.T) {
	before, after := newNode("n", "10.0.0.1"), newNode("n", "10.0.0.1")
	after.Status.Conditions[0].LastHeartbeatTime = metav1.NewTime(time.Now())
	assert.False(t, nodeChanged(event.UpdateEvent{ObjectOld: before, ObjectNew: after}))
	after.Status.Conditions[0].Status = corev1.ConditionUnknown
	assert.True(t, nodeChanged(event.UpdateEvent{ObjectOld: before, ObjectNew: after}))
}
