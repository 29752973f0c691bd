package kubelet

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/testenv"
)

// The cases run in turn, since they share the gauges.
func TestController(t *testing.T) {
	server := testenv.Start(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *site)
	}{
		{"follows-nodes", testFollowsNodes},
		{"takeover", testTakeover},
		{"drift", testDrift},
		{"new-flags", testNewFlags},
		{"fewer-labels", testFewerLabels},
		{"skipped-node", testSkippedNode},
		{"stale-cache", testStaleCache},
		{"endpoints-forbidden", testEndpointsForbidden},
		{"foreign-service", testForeignService},
		{"standby", testStandby},
		{"large", testLargeCluster},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, newSite(t, server, test.name)) })
	}
}

func (s *site) patch(object client.Object, patch string) {
	s.t.Helper()
	require.NoError(s.t, s.Patch(s.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func testFollowsNodes(t *testing.T, s *site) {
	s.start()
	s.awaitIPs()
	var service corev1.Service
	s.get(t, &service)
	assert.Equal(t, map[string]string{
		"k8s-app": "kubelet", "app.kubernetes.io/name": "kubelet", "app.kubernetes.io/managed-by": "grafana-agent-operator", "team": "platform",
	}, service.Labels)
	assert.Equal(t, corev1.ClusterIPNone, service.Spec.ClusterIP)
	assert.Equal(t, []corev1.ServicePort{tcpPort("https-metrics", 10250), tcpPort("http-metrics", 10255), tcpPort("cadvisor", 4194)}, service.Spec.Ports)

	dual, six := s.node("dual", "10.0.0.1", "fd00::1"), s.node("six", "fd00::2")
	s.create(dual, six, newNode("unselected", "10.0.0.9"))
	s.awaitIPs("10.0.0.1", "fd00::2")
	slice := s.slices(t)[0]
	assert.Equal(t, []discoveryv1.Endpoint{{
		Addresses: []string{"10.0.0.1"}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)}, NodeName: &dual.Name,
		TargetRef: &corev1.ObjectReference{Kind: "Node", Name: dual.Name, UID: dual.UID},
	}}, slice.Endpoints)
	assert.Equal(t, service.UID, slice.OwnerReferences[0].UID)

	s.patch(six, `{"metadata":{"labels":null}}`)
	s.awaitIPs("10.0.0.1")
	assert.Len(t, s.slices(t), 1, "an empty slice is deleted")
	require.NoError(t, s.Delete(t.Context(), dual))
	s.awaitIPs()
}

func testTakeover(t *testing.T, s *site) {
	o := mustParse(t)
	service := &corev1.Service{ObjectMeta: s.meta("kubelet"), Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Ports: o.ports}}
	service.Labels = map[string]string{"release": "monitoring"}
	o.label(&service.ObjectMeta)
	old := &endpoints{ObjectMeta: service.ObjectMeta, Subsets: []endpointSubset{{Addresses: []corev1.EndpointAddress{{IP: "10.0.0.9"}}}}}
	mirror := &discoveryv1.EndpointSlice{ObjectMeta: s.meta("kubelet-x7k2p"), AddressType: discoveryv1.AddressTypeIPv4,
		Endpoints: []discoveryv1.Endpoint{{Addresses: []string{"10.0.0.1"}}}}
	mirror.Labels = map[string]string{discoveryv1.LabelServiceName: "kubelet", discoveryv1.LabelManagedBy: "endpointslicemirroring-controller.k8s.io"}
	s.create(service.DeepCopy(), old.DeepCopy(), mirror, s.node("a", "10.0.0.1"))

	operator := s.start("-kubelet-ports=https-metrics=10250")
	s.awaitIPs("10.0.0.1")
	assert.Equal(t, []string{"PUT services", "POST endpointslices", "PUT endpoints"}, operator.takeWrites(), "the mirror is Kubernetes's to remove")
	s.get(t, service)
	assert.Equal(t, []corev1.ServicePort{tcpPort("https-metrics", 10250)}, service.Spec.Ports)
	assert.Equal(t, "monitoring", service.Labels["release"])
	s.get(t, old)
	assert.Equal(t, "true", old.Labels[discoveryv1.LabelSkipMirror])
}

func testDrift(t *testing.T, s *site) {
	s.create(s.node("a", "10.0.0.1"))
	s.start()
	s.awaitIPs("10.0.0.1")
	service, object, slice := &corev1.Service{ObjectMeta: s.meta("kubelet")}, &endpoints{ObjectMeta: s.meta("kubelet")}, &s.slices(t)[0]

	s.patch(object, `{"subsets":null}`)
	s.patch(slice, `{"endpoints":[{"addresses":["10.0.0.1"]},{"addresses":["10.0.0.1"]},{"addresses":["10.0.0.9"]}]}`)
	s.awaitIPs("10.0.0.1")
	for _, label := range []string{discoveryv1.LabelManagedBy, discoveryv1.LabelServiceName} {
		s.patch(slice, `{"metadata":{"labels":{"`+label+`":null}}}`)
		s.awaitIPs("10.0.0.1")
		assert.Equal(t, slice.UID, s.slices(t)[0].UID, "repaired in place after losing %s", label)
	}

	s.patch(service, `{"metadata":{"labels":{"team":null}},"spec":{"ports":[{"port":1}]}}`)
	s.until(func(c *assert.CollectT) {
		s.get(c, service)
		assert.Equal(c, "platform", service.Labels["team"])
		assert.Len(c, service.Spec.Ports, 3)
	})

	for _, doomed := range []client.Object{object, slice, service} {
		require.NoError(t, s.Delete(t.Context(), doomed))
		s.awaitIPs("10.0.0.1")
	}
	s.until(func(c *assert.CollectT) {
		s.get(c, service)
		assert.Equal(c, service.UID, s.slices(c)[0].OwnerReferences[0].UID)
	})
}

func testNewFlags(t *testing.T, s *site) {
	s.create(s.node("a", "10.0.0.1", "fd00::1"))
	operator := s.start()
	s.awaitIPs("10.0.0.1")
	operator.stop()

	operator = s.start("-kubelet-ports=secure=443", "-kubelet-endpoints=false")
	s.until(func(c *assert.CollectT) {
		assert.True(c, apierrors.IsNotFound(s.Get(t.Context(), client.ObjectKey{Namespace: s.name, Name: "kubelet"}, &endpoints{})))
	})
	assert.Equal(t, []discoveryv1.EndpointPort{{Name: new("secure"), Port: new(int32(443)), Protocol: new(corev1.ProtocolTCP)}}, s.slices(t)[0].Ports)
	operator.stop()

	operator = s.start("-kubelet-address-family=ipv6")
	s.awaitIPs("fd00::1")
	operator.stop()

	s.start("-kubelet-endpointslice=false")
	s.until(func(c *assert.CollectT) {
		var object endpoints
		s.get(c, &object)
		assert.NotContains(c, object.Labels, discoveryv1.LabelSkipMirror)
		assert.Empty(c, s.slices(c))
	})
}

func testFewerLabels(t *testing.T, s *site) {
	s.create(s.node("a", "10.0.0.1"))
	running := (&operator{site: s, account: "operator", labels: map[string]string{"team": "a", "tier": "", "k8s-app": "own"}}).start()
	s.awaitIPs("10.0.0.1")
	running.stop()
	objects := []client.Object{&corev1.Service{ObjectMeta: s.meta("kubelet")}, &endpoints{ObjectMeta: s.meta("kubelet")}, &s.slices(t)[0]}
	for _, object := range objects {
		s.patch(object, `{"metadata":{"labels":{"release":"theirs"},"annotations":{"note":"theirs"}}}`)
	}

	for _, step := range []struct{ labels, annotations map[string]string }{
		{map[string]string{"team": "b"}, map[string]string{"note": "theirs", labelsAnnotation: "team"}},
		{map[string]string{}, map[string]string{"note": "theirs"}},
	} {
		running = (&operator{site: s, account: "operator", labels: step.labels}).start()
		s.until(func(c *assert.CollectT) {
			for _, object := range objects {
				require.NoError(c, s.Get(t.Context(), client.ObjectKeyFromObject(object), object))
				assert.Equal(c, step.annotations, object.GetAnnotations())
				assert.Subset(c, object.GetLabels(), map[string]string{"release": "theirs", "k8s-app": "kubelet"})
				assert.Equal(c, step.labels["team"], object.GetLabels()["team"])
				assert.NotContains(c, object.GetLabels(), "tier")
			}
		})
		running.stop()
	}
}

func testSkippedNode(t *testing.T, s *site) {
	good, bare := s.node("good", "10.0.0.1"), s.node("bare", "127.0.0.1")
	s.create(good, bare)
	operator := s.start()
	s.awaitIPs("10.0.0.1")
	s.awaitEvent("NodeSkipped", "Node skipped-node-bare: status.addresses has no usable")
	assert.InDelta(t, 1, testutil.ToFloat64(skippedNodes), 0)
	operator.takeWrites()

	s.readdress(good, "10.0.0.2")
	s.awaitIPs("10.0.0.2")
	s.readdress(bare, "10.0.0.3")
	s.awaitIPs("10.0.0.2", "10.0.0.3")
	s.until(func(c *assert.CollectT) { assert.Zero(c, testutil.ToFloat64(skippedNodes)) })
	assert.Equal(t, []string{"PUT endpointslices", "PUT endpoints", "PUT endpointslices", "PUT endpoints"}, operator.takeWrites())
	assert.Len(t, operator.logged("Skipped a Node"), 1)
}

func testStaleCache(t *testing.T, s *site) {
	operator := s.start()
	s.awaitIPs()
	operator.takeWrites()
	operator.sliceWatch.Lock()
	defer operator.sliceWatch.Unlock()

	first := s.node("a", "10.0.0.1")
	s.create(first)
	s.awaitIPs("10.0.0.1")
	s.create(s.node("b", "10.0.0.2"))
	s.awaitIPs("10.0.0.1", "10.0.0.2")
	s.readdress(first, "10.0.0.3")
	s.awaitIPs("10.0.0.2", "10.0.0.3")
	assert.Equal(t, []string{
		"POST endpointslices", "PUT endpoints", "PUT endpointslices", "PUT endpoints", "PUT endpointslices", "PUT endpoints",
	}, operator.takeWrites())

	// The cache never hears of this Node's slice, which must go all the same.
	six := s.node("six", "fd00::1")
	s.create(six)
	s.awaitIPs("10.0.0.2", "10.0.0.3", "fd00::1")
	require.NoError(t, s.Delete(t.Context(), six))
	s.awaitIPs("10.0.0.2", "10.0.0.3")
}

func testEndpointsForbidden(_ *testing.T, s *site) {
	s.allow("limited", true, nodeRule)
	s.allow("limited", false, serviceRules...)
	node := s.node("a", "10.0.0.1")
	s.create(node)
	(&operator{site: s, account: "limited"}).start()
	s.awaitEvent("WriteFailed", `write Endpoints endpoints-forbidden/kubelet: endpoints "kubelet" is forbidden`)
	s.readdress(node, "10.0.0.2")
	s.until(func(c *assert.CollectT) { assert.Equal(c, []string{"10.0.0.2"}, s.sliceIPs(c)) })

	s.allow("limited", false, endpointsRules...)
	s.awaitIPs("10.0.0.2")
}

func testForeignService(t *testing.T, s *site) {
	service := &corev1.Service{ObjectMeta: s.meta("kubelet"), Spec: corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone, Selector: map[string]string{"app": "shop"}}}
	s.create(service, s.node("a", "10.0.0.1"))
	operator := s.start()
	s.awaitEvent("WriteFailed", "selects pods: delete it or give -kubelet-service another name")
	assert.Equal(t, []string{"POST events"}, operator.takeWrites())

	require.NoError(t, s.Delete(t.Context(), service))
	s.awaitIPs("10.0.0.1")

	o := mustParse(t)
	service.Spec = corev1.ServiceSpec{ClusterIP: "10.0.0.10"}
	assert.ErrorContains(t, o.shapeService(service), "is not headless")
}

// countedLock counts an operator's tries for the lease.
type countedLock struct {
	resourcelock.Interface
	tries atomic.Int64
}

func (l *countedLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	l.tries.Add(1)
	return l.Interface.Get(ctx)
}

func testStandby(t *testing.T, s *site) {
	lease := &coordinationv1.Lease{ObjectMeta: s.meta("leader"),
		Spec: coordinationv1.LeaseSpec{HolderIdentity: new("other"), LeaseDurationSeconds: new(int32(3600))}}
	s.create(lease, s.node("a", "10.0.0.1"))
	lock := &countedLock{Interface: &resourcelock.LeaseLock{
		LeaseMeta: s.meta("leader"), Client: kubernetes.NewForConfigOrDie(s.server.Config).CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: "standby"},
	}}
	operator := (&operator{site: s, account: "operator", lock: lock}).start()
	s.until(func(c *assert.CollectT) { assert.Greater(c, lock.tries.Load(), int64(5)) })
	assert.Empty(t, operator.takeWrites())

	require.NoError(t, s.Delete(t.Context(), lease))
	s.awaitIPs("10.0.0.1")
}
