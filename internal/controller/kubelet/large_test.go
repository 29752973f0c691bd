package kubelet

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/metrics/kubesd"
	"gleaner.dev/gleaner/internal/testenv"
)

const (
	largeCluster = 5000
	passLog      = "Updated the kubelet Service"
)

func (s *site) createLargeCluster(nameLength int) (nodes []*corev1.Node, ips []string) {
	var objects []client.Object
	for i := range largeCluster {
		ips = append(ips, fmt.Sprintf("10.100.%d.%d", 100+i/100, 100+i%100))
		nodes = append(nodes, s.node(fmt.Sprintf("%0*d", nameLength-len(s.name)-1, i), ips[i]))
		objects = append(objects, nodes[i])
	}
	s.create(objects...)
	return nodes, ips
}

// testLargeCluster gives Nodes the longest names allowed, which is the worst case for the Endpoints' size.
func testLargeCluster(t *testing.T, s *site) {
	nodes, ips := s.createLargeCluster(253)
	s.create(s.node("bare"))
	operator := s.start()
	operator.awaitLog(passLog, 1)
	s.awaitIPs(ips...)
	s.awaitEvent("NodeSkipped", "large-bare")
	assert.ElementsMatch(t,
		append(slices.Repeat([]string{"POST endpointslices"}, largeCluster/sliceCapacity), "POST services", "POST endpoints", "POST events"),
		operator.takeWrites())

	for _, source := range []string{"endpoints", "endpointslices"} {
		targets := s.discover(source)
		scraped := map[model.LabelValue]model.LabelValue{}
		for _, target := range targets {
			scraped[target[model.AddressLabel]] = target["__meta_kubernetes_node_name"]
		}
		assert.Equal(t, 3*largeCluster, len(targets), source)
		for i, node := range nodes {
			require.EqualValues(t, node.Name, scraped[model.LabelValue(ips[i]+":10250")], source)
		}
	}

	// Whatever a restart or a heartbeat wrote would show before the writes of the change that follows.
	operator.stop()
	operator = s.start()
	operator.awaitLog("Skipped a Node", 1)
	for _, node := range nodes[:10] {
		node.Status.Conditions[0].LastHeartbeatTime = metav1.Now()
		require.NoError(t, s.Status().Update(t.Context(), node))
	}
	for i, change := range []func(){
		func() { require.NoError(t, s.Delete(t.Context(), nodes[0])) },
		func() { s.readdress(nodes[largeCluster/2], "10.200.0.1") },
		func() { s.create(s.node("joined", "10.200.0.2")) },
	} {
		change()
		operator.awaitLog(passLog, i+1)
		assert.Equal(t, []string{"PUT endpointslices", "PUT endpoints"}, operator.takeWrites(), "change %d", i)
	}
	ips[largeCluster/2], ips[0] = "10.200.0.1", "10.200.0.2"
	s.awaitIPs(ips...)
}

// discover returns the targets that a collector finds when it may read only the one source.
func (s *site) discover(source string) []model.LabelSet {
	s.allow(source, true, rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{source, "services", "pods", "nodes"}, Verbs: nodeRule.Verbs})
	collector := kubernetes.NewForConfigOrDie(quiet(s.server.As(s.name, source)))
	s.until(func(c *assert.CollectT) {
		_, err := collector.CoreV1().Pods(s.name).List(s.t.Context(), metav1.ListOptions{})
		assert.NoError(c, err)
	})
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	config, err := kubesd.NewHub(ctx, collector, slog.New(slog.DiscardHandler)).Config(kubesd.Query{
		Role: kubesd.RoleEndpoints, Namespaces: []string{s.name}, AttachNodeMetadata: true,
		Selector: metav1.LabelSelector{MatchLabels: map[string]string{"app.kubernetes.io/name": "kubelet"}},
	})
	require.NoError(s.t, err)
	discoverer, err := config.NewDiscoverer(discovery.DiscovererOptions{})
	require.NoError(s.t, err)
	up := make(chan []*targetgroup.Group)
	go func() {
		discoverer.Run(ctx, up)
		close(up)
	}()
	groups := <-up
	require.Len(s.t, groups, 1)
	return groups[0].Targets
}

func TestMirrorOverflowIsReportedOnce(t *testing.T) {
	events := record.NewFakeRecorder(10)
	r, service := reporter{events: events}, &corev1.Service{ObjectMeta: metav1.ObjectMeta{UID: "1"}}
	for _, listed := range []int{mirrorLimit, mirrorLimit + 1, mirrorLimit + 2} {
		r.report(t.Context(), service, outcome{listed: listed, wrote: true, mirrored: true})
	}
	require.Len(t, events.Events, 1)
	assert.Contains(t, <-events.Events, "set -kubelet-endpointslice=true")
}

// BenchmarkLargeCluster times whole passes on a real API server, with names as long as a cloud's.
func BenchmarkLargeCluster(b *testing.B) {
	s := newSite(b, testenv.Start(b), "bench")
	nodes, _ := s.createLargeCluster(len("ip-10-100-100-100.eu-central-1.compute.internal"))

	b.Run("cold-start", func(b *testing.B) {
		for b.Loop() {
			operator := s.start()
			operator.awaitLog(passLog, 1)
			b.StopTimer()
			operator.stop()
			require.NoError(b, s.Delete(b.Context(), &corev1.Service{ObjectMeta: s.meta("kubelet")})) // And its Endpoints.
			require.NoError(b, s.DeleteAllOf(b.Context(), &discoveryv1.EndpointSlice{}, client.InNamespace(s.name)))
			b.StartTimer()
		}
	})
	moves := 0
	for _, flag := range []string{"-kubelet-endpoints=true", "-kubelet-endpoints=false"} {
		b.Run("one-node/"+strings.TrimPrefix(flag, "-kubelet-"), func(b *testing.B) {
			operator := s.start(flag)
			defer operator.stop()
			operator.awaitLog(passLog, 1)
			for passes := 2; b.Loop(); passes++ {
				moves++
				s.readdress(nodes[0], fmt.Sprint("10.200.0.", 1+moves%2))
				operator.awaitLog(passLog, passes)
			}
		})
	}
}
