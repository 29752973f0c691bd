package kubesd

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/discovery"
	promkube "github.com/prometheus/prometheus/discovery/kubernetes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// grafanaAgentRole is the ClusterRole that the Grafana Agent Operator's guide gives an agent.
var grafanaAgentRole = []rbacv1.PolicyRule{
	{APIGroups: []string{""}, Verbs: []string{"get", "list", "watch"},
		Resources: []string{"nodes", "nodes/proxy", "nodes/metrics", "services", "endpoints", "pods", "events"}},
	{APIGroups: []string{"networking.k8s.io"}, Verbs: []string{"get", "list", "watch"}, Resources: []string{"ingresses"}},
	{NonResourceURLs: []string{"/metrics", "/metrics/cadvisor"}, Verbs: []string{"get"}},
}

// TestSameTargetsAsPrometheus compares every label with Prometheus's own discoverers,
// on Endpoints and slices that Kubernetes's real controllers write.
func TestSameTargetsAsPrometheus(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(kubeconfig, c.KubeConfig, 0o600))
	c.runEndpointControllers(t, kubeconfig)
	c.grant(t, "agent", "", grafanaAgentRole...)
	c.grant(t, "slices-only", "", reading("services", "pods", "nodes", "endpointslices", "ingresses"))
	c.createShop(t)
	c.createUnmirrorable(t)

	type comparison struct {
		name  string
		query Query
		ours  *job
	}
	var comparisons []comparison
	hubs := map[string]*Hub{
		"every right": hubFor(t, c.Config), "Endpoints only": hubFor(t, c.As("default", "agent")), "slices only": hubFor(t, c.As("default", "slices-only")),
	}
	for name, hub := range hubs {
		queries := []Query{{Role: RoleIngress}, {Role: RolePod}, {Role: RolePod, AttachNodeMetadata: true},
			{Role: RoleEndpoints, Namespaces: []string{"shop"}},
			{Role: RoleEndpoints, Namespaces: []string{"shop"}, AttachNodeMetadata: true}}
		if name != "slices only" {
			queries = append(queries, Query{Role: RoleEndpoints})
		}
		for _, q := range queries {
			comparisons = append(comparisons, comparison{name, q, ask(t, hub, q)})
		}
	}
	// The counts show that the controllers have caught up, and that the two sides do not agree on nothing.
	compare := func(t *testing.T, shopTargets map[Role]int) {
		// Prometheus starts anew each time, since it misses changes to the labels of a Service's pods.
		references := map[string]*job{}
		for _, each := range comparisons {
			key := fmt.Sprint(each.query)
			if references[key] == nil {
				references[key] = runPrometheus(t, kubeconfig, each.query)
			}
			eventually(t, func(c *assert.CollectT) {
				inShop := slices.DeleteFunc(references[key].values(prefix+"namespace"), func(v string) bool { return v != "shop" })
				require.Len(c, inShop, shopTargets[each.query.Role], key)
				assert.Empty(c, cmp.Diff(references[key].targets(), each.ours.targets()), "%s: %s", each.name, key)
			})
		}
	}

	t.Run("at first", func(t *testing.T) {
		eventually(t, func(collect *assert.CollectT) {
			var dual, big discoveryv1.EndpointSliceList
			assert.NoError(collect, c.admin.List(t.Context(), &dual, client.MatchingLabels{discoveryv1.LabelServiceName: "dual"}))
			assert.NoError(collect, c.admin.List(t.Context(), &big, client.MatchingLabels{discoveryv1.LabelServiceName: "big"}))
			families := map[discoveryv1.AddressType]bool{}
			for _, slice := range dual.Items {
				families[slice.AddressType] = len(slice.Endpoints) > 0
			}
			assert.Equal(collect, map[discoveryv1.AddressType]bool{"IPv4": true, "IPv6": true}, families)
			require.Len(collect, big.Items, 1)
			assert.Len(collect, big.Items[0].Endpoints, 1000, "the mirror is partial")
		})
		// Services: web 4 pods x 4 ports, publishing the same, portless none, dual 2, manual 5.
		compare(t, map[Role]int{RoleEndpoints: 16 + 16 + 2 + 5, RolePod: 5*5 + 2, RoleIngress: 5})
	})
	t.Run("after changes", func(t *testing.T) {
		require.NoError(t, c.admin.Delete(t.Context(), &corev1.Pod{ObjectMeta: named("shop", "web-0")}), "stays terminating")
		require.NoError(t, c.admin.Delete(t.Context(), &corev1.Pod{ObjectMeta: named("shop", "dual-1")}, client.GracePeriodSeconds(0)))
		c.patch(t, &corev1.Pod{ObjectMeta: named("shop", "web-1")}, `{"metadata":{"labels":{"track":"canary"}}}`)
		c.patch(t, &corev1.Node{ObjectMeta: named("", "node-1")}, `{"metadata":{"labels":{"zone":"b"}}}`)
		c.patch(t, &corev1.Service{ObjectMeta: named("shop", "web")}, `{"metadata":{"labels":{"tier":"front"}}}`)
		c.patch(t, &endpoints{ObjectMeta: named("shop", "manual")}, `{"metadata":{"labels":{"edited":"yes"}}}`)
		c.patch(t, &networkingv1.Ingress{ObjectMeta: named("shop", "front")}, `{"spec":{"tls":null}}`)
		compare(t, map[Role]int{RoleEndpoints: 12 + 16 + 1 + 5, RolePod: 5*5 + 1, RoleIngress: 5})
	})
	for name, hub := range hubs {
		assert.Empty(t, hub.Problems(), name)
	}
}

// targets returns every label of every target, by source.
func (j *job) targets() map[string][]string {
	const changeTime = "_endpoints_kubernetes_io_last_change_trigger_time"
	all := map[string][]string{}
	for source, g := range j.current() {
		for _, target := range g.Targets {
			merged := g.Labels.Merge(target)
			delete(merged, prefix+"endpoints_annotation"+changeTime)
			delete(merged, prefix+"endpoints_annotationpresent"+changeTime)
			all[source] = append(all[source], merged.String())
		}
		slices.Sort(all[source])
	}
	return all
}

func runPrometheus(t *testing.T, kubeconfig string, q Query) *job {
	config := promkube.SDConfig{
		KubeConfig:         kubeconfig,
		Role:               promkube.Role(q.Role),
		NamespaceDiscovery: promkube.NamespaceDiscovery{Names: q.Namespaces},
		AttachMetadata:     promkube.AttachMetadataConfig{Node: q.AttachNodeMetadata},
	}
	d, err := config.NewDiscoverer(discovery.DiscovererOptions{
		Logger: slog.New(slog.DiscardHandler), Metrics: config.NewDiscovererMetrics(prometheus.NewRegistry(), nil),
	})
	require.NoError(t, err)
	return runJob(t, d)
}

func (c cluster) runEndpointControllers(t *testing.T, kubeconfig string) {
	program := filepath.Join(filepath.Dir(c.ControlPlane.APIServer.Path), "kube-controller-manager")
	if _, err := os.Stat(program); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs kube-controller-manager beside kube-apiserver")
	}
	manager := exec.CommandContext(t.Context(), program, "--kubeconfig", kubeconfig,
		"--secure-port=0", "--leader-elect=false", "--controller-start-interval=0", "--max-endpoints-per-slice=2",
		"--controllers=endpoints-controller,endpointslice-controller,endpointslice-mirroring-controller")
	require.NoError(t, manager.Start())
	t.Cleanup(func() { _ = manager.Wait() }) // It is killed with the test's context.
}

func (c cluster) createShop(t *testing.T) {
	node := &corev1.Node{ObjectMeta: named("", "node-1", "zone", "a", "kubernetes.io/os", "linux")}
	node.Annotations = map[string]string{"example.com/rack": "7"}
	c.create(t, namespace("shop"), node, shopIngress())

	for i := range 5 {
		p := readyPod(named("shop", fmt.Sprint("web-", i), "app", "web", "example.com/empty", ""), fmt.Sprint("10.1.0.", i+1))
		p.Annotations = map[string]string{"example.com/note": "a \"quoted\"\nline"}
		p.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "web", UID: "1", Controller: new(true)}}
		p.Spec.Hostname, p.Spec.Subdomain = p.Name, "publishing"
		p.Spec.InitContainers = []corev1.Container{{Name: "init", Image: "init:1", Ports: []corev1.ContainerPort{{ContainerPort: 15000}}}}
		p.Spec.Containers = append(p.Spec.Containers, corev1.Container{Name: "portless", Image: "side:1"},
			corev1.Container{Name: "proxy", Image: "proxy:1", Ports: []corev1.ContainerPort{
				{Name: "udp", ContainerPort: 80, Protocol: corev1.ProtocolUDP}, {Name: "admin", ContainerPort: 9901}}})
		switch i {
		case 2:
			p.Status.Conditions[0].Status = corev1.ConditionFalse
		case 3:
			p.Status.Conditions = nil
		case 4:
			p.Status.Phase = corev1.PodSucceeded
		}
		c.create(t, p)
	}
	c.create(t, readyPod(named("shop", "no-address", "app", "web")),
		readyPod(named("shop", "dual-0", "app", "dual"), "10.1.1.1", "fd00::1"),
		readyPod(named("shop", "dual-1", "app", "dual"), "10.1.1.2", "fd00::2"))

	web := webService(named("shop", "web", "app.kubernetes.io/name", "web"))
	web.Annotations = map[string]string{"prometheus.io/scrape": "true"}
	web.Spec.Selector = map[string]string{"app": "web"}
	web.Spec.Ports = append(web.Spec.Ports, corev1.ServicePort{Name: "undeclared", Port: 81, TargetPort: intstr.FromInt32(8181)})
	publishing, portless := web.DeepCopy(), web.DeepCopy()
	publishing.Name, publishing.Spec.ClusterIP, publishing.Spec.PublishNotReadyAddresses = "publishing", corev1.ClusterIPNone, true
	portless.Name, portless.Spec.ClusterIP, portless.Spec.Ports = "portless", corev1.ClusterIPNone, nil

	// A single-stack server lets a Service have both families only if it is born headless and without a selector.
	dual := webService(named("shop", "dual"))
	dual.Spec.ClusterIP, dual.Spec.IPFamilyPolicy = corev1.ClusterIPNone, new(corev1.IPFamilyPolicyPreferDualStack)
	dual.Spec.IPFamilies = []corev1.IPFamily{corev1.IPv6Protocol, corev1.IPv4Protocol}

	manual := webEndpoints(named("shop", "manual", "written", "by-hand"), "192.0.2.1", "2001:db8::1", "192.0.2.3", "192.0.2.4")
	manual.Annotations = map[string]string{"owner": "databases"}
	addresses := manual.Subsets[0].Addresses
	addresses[0].TargetRef = &corev1.ObjectReference{Kind: "Node", Name: "node-1"}
	addresses[1].Hostname = "six"
	addresses[2].TargetRef = &corev1.ObjectReference{Kind: "Pod", Namespace: "shop", Name: "gone"}
	manual.Subsets[0].NotReadyAddresses = []corev1.EndpointAddress{{IP: "192.0.2.5", NodeName: new("gone")}}

	c.create(t, web, publishing, portless, dual, webService(named("shop", "manual")), manual)
	c.patch(t, dual, `{"spec":{"selector":{"app":"dual"}}}`)
}

// createUnmirrorable writes Endpoints that no slices describe in full.
func (c cluster) createUnmirrorable(t *testing.T) {
	var ips []string
	for i := range 1010 {
		ips = append(ips, testIP(i))
	}
	c.create(t, webService(named("default", "big")), webEndpoints(named("default", "big"), ips...),
		webService(named("default", "skipped")), webEndpoints(named("default", "skipped", discoveryv1.LabelSkipMirror, "true"), "192.0.2.9"))
}

func testIP(i int) string { return fmt.Sprintf("10.9.%d.%d", i/250, i%250+1) }

func shopIngress() *networkingv1.Ingress {
	backend := networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: "web", Port: networkingv1.ServiceBackendPort{Number: 80}}}
	paths := networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{
		{Path: "/cart", PathType: new(networkingv1.PathTypePrefix), Backend: backend},
		{PathType: new(networkingv1.PathTypeImplementationSpecific), Backend: backend},
	}}}
	return &networkingv1.Ingress{ObjectMeta: named("shop", "front", "probe", "yes"), Spec: networkingv1.IngressSpec{
		IngressClassName: new("edge"),
		TLS:              []networkingv1.IngressTLS{{Hosts: []string{"*.shop.example"}}, {Hosts: []string{"shop.example"}}},
		Rules: []networkingv1.IngressRule{
			{Host: "www.shop.example", IngressRuleValue: paths}, {Host: "a.b.shop.example"}, {Host: "shop.example"}, {},
		},
	}}
}
