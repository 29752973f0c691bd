package kubesd

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/testenv"
)

func eventually(t testing.TB, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, time.Minute, 20*time.Millisecond)
}

// job keeps what a discoverer has sent, as a scrape job would.
type job struct {
	stop func()

	mu      sync.Mutex
	groups  map[string]*targetgroup.Group
	updates [][]*targetgroup.Group
}

func runJob(t testing.TB, d discovery.Discoverer) *job {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	j := &job{groups: map[string]*targetgroup.Group{}, stop: func() { cancel(); running.Wait() }}
	up := make(chan []*targetgroup.Group)
	running.Go(func() { d.Run(ctx, up) })
	running.Go(func() {
		for {
			select {
			case groups := <-up:
				j.apply(groups)
			case <-ctx.Done():
				return
			}
		}
	})
	t.Cleanup(j.stop)
	return j
}

func (j *job) apply(groups []*targetgroup.Group) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.updates = append(j.updates, groups)
	for _, g := range groups {
		if j.groups[g.Source] = g; len(g.Targets) == 0 {
			delete(j.groups, g.Source)
		}
	}
}

func (j *job) history() [][]*targetgroup.Group {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.updates)
}

func (j *job) current() map[string]*targetgroup.Group {
	j.mu.Lock()
	defer j.mu.Unlock()
	return maps.Clone(j.groups)
}

// values returns one label of every target, sorted.
func (j *job) values(name model.LabelName) []string {
	var values []string
	for _, g := range j.current() {
		for _, target := range g.Targets {
			values = append(values, string(g.Labels.Merge(target)[name]))
		}
	}
	slices.Sort(values)
	return values
}

// await waits for a first update and for exactly these addresses.
func (j *job) await(t testing.TB, addresses ...string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		assert.NotEmpty(c, j.history())
		assert.ElementsMatch(c, addresses, j.values(model.AddressLabel))
	})
}

func discoverer(t testing.TB, h *Hub, q Query) discovery.Discoverer {
	t.Helper()
	config, err := h.Config(q)
	require.NoError(t, err)
	d, err := config.NewDiscoverer(discovery.DiscovererOptions{})
	require.NoError(t, err)
	return d
}

func ask(t testing.TB, h *Hub, q Query) *job {
	t.Helper()
	return runJob(t, discoverer(t, h, q))
}

func hubFor(t testing.TB, config *rest.Config) *Hub {
	config = rest.CopyConfig(config)
	config.WarningHandler = rest.NoWarnings{}
	return NewHub(t.Context(), kubernetes.NewForConfigOrDie(config), slog.New(slog.DiscardHandler))
}

// cluster is an API server and its administrator.
type cluster struct {
	*testenv.Server
	admin client.Client
}

func startCluster(t testing.TB) cluster {
	server := testenv.Start(t)
	config := rest.CopyConfig(server.Config)
	config.WarningHandler = rest.NoWarnings{}
	admin, err := client.New(config, client.Options{})
	require.NoError(t, err)
	return cluster{server, admin}
}

func (c cluster) create(t testing.TB, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		pod, isPod := object.DeepCopyObject().(*corev1.Pod)
		require.NoError(t, c.admin.Create(t.Context(), object))
		if isPod {
			require.NoError(t, c.admin.Status().Update(t.Context(), pod))
		}
	}
}

func (c cluster) patch(t testing.TB, object client.Object, patch string) {
	t.Helper()
	require.NoError(t, c.admin.Patch(t.Context(), object, client.RawPatch("application/merge-patch+json", []byte(patch))))
}

// grant gives an account rules in one namespace, or in all, and returns the binding.
func (c cluster) grant(t testing.TB, account, namespace string, rules ...rbacv1.PolicyRule) client.Object {
	t.Helper()
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{GenerateName: account}, Rules: rules}
	c.create(t, role)
	to := []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: "default", Name: account}}
	roleRef := rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}
	var binding client.Object = &rbacv1.RoleBinding{ObjectMeta: named(namespace, role.Name), Subjects: to, RoleRef: roleRef}
	if namespace == "" {
		binding = &rbacv1.ClusterRoleBinding{ObjectMeta: named("", role.Name), Subjects: to, RoleRef: roleRef}
	}
	c.create(t, binding)
	return binding
}

func reading(resources ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: resources, Verbs: []string{"list", "watch"}}
}

// named takes labels as keys and values in turn.
func named(namespace, name string, labels ...string) metav1.ObjectMeta {
	m := metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{}}
	for label := range slices.Chunk(labels, 2) {
		m.Labels[label[0]] = label[1]
	}
	return m
}

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: named("", name)}
}

// readyPod serves port 80, named web.
func readyPod(meta metav1.ObjectMeta, ips ...string) *corev1.Pod {
	p := &corev1.Pod{
		ObjectMeta: meta,
		Spec: corev1.PodSpec{NodeName: "node-1", Containers: []corev1.Container{
			{Name: "app", Image: "app:1", Ports: []corev1.ContainerPort{{Name: "web", ContainerPort: 80}}},
		}},
		Status: corev1.PodStatus{
			Phase:             corev1.PodRunning,
			HostIP:            "192.0.2.1",
			Conditions:        []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			ContainerStatuses: []corev1.ContainerStatus{{Name: "app", ContainerID: "containerd://" + meta.Name}},
		},
	}
	for _, ip := range ips {
		p.Status.PodIP = ips[0]
		p.Status.PodIPs = append(p.Status.PodIPs, corev1.PodIP{IP: ip})
	}
	return p
}

func webService(meta metav1.ObjectMeta) *corev1.Service {
	return &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Name: "web", Port: 80}}}}
}

//nolint:staticcheck // See the endpoints type.
func webEndpoints(meta metav1.ObjectMeta, ips ...string) *endpoints {
	subset := corev1.EndpointSubset{Ports: []corev1.EndpointPort{{Name: "web", Port: 80}}}
	for _, ip := range ips {
		subset.Addresses = append(subset.Addresses, corev1.EndpointAddress{IP: ip})
	}
	return &endpoints{ObjectMeta: meta, Subsets: []corev1.EndpointSubset{subset}}
}
