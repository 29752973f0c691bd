package kubelet

import (
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"gleaner.dev/gleaner/internal/testenv"
	"gleaner.dev/gleaner/internal/workload"
)

const (
	patience = 2 * time.Minute
	tick     = 20 * time.Millisecond
)

// The rights that docs/reference/kubelet.md lists.
var (
	nodeRule     = rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"nodes"}, Verbs: []string{"list", "watch"}}
	serviceRules = []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"services"}, Verbs: []string{"create"}},
		{APIGroups: []string{""}, Resources: []string{"services"}, ResourceNames: []string{"kubelet"}, Verbs: []string{"get", "list", "watch", "update"}},
		{APIGroups: []string{"discovery.k8s.io"}, Resources: []string{"endpointslices"}, Verbs: []string{"get", "list", "watch", "create", "update", "delete"}},
		{APIGroups: []string{""}, Resources: []string{"events"}, Verbs: []string{"create", "patch"}},
	}
	endpointsRules = []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"endpoints"}, Verbs: []string{"create"}},
		{APIGroups: []string{""}, Resources: []string{"endpoints"}, ResourceNames: []string{"kubelet"}, Verbs: []string{"get", "list", "watch", "update", "delete"}},
	}
)

// site is one test's share of a server: a namespace, and the Nodes labelled with its name.
type site struct {
	client.Client
	t      testing.TB
	server *testenv.Server
	name   string
}

func newSite(t testing.TB, server *testenv.Server, name string) *site {
	admin, err := client.New(quiet(server.Config), client.Options{})
	require.NoError(t, err)
	s := &site{Client: admin, t: t, server: server, name: name}
	s.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	s.allow("operator", true, nodeRule)
	s.allow("operator", false, slices.Concat(serviceRules, endpointsRules)...)
	return s
}

func quiet(c *rest.Config) *rest.Config {
	c = rest.CopyConfig(c)
	c.QPS, c.WarningHandler = -1, rest.NoWarnings{}
	return c
}

func (s *site) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.name, Name: name}
}

func (s *site) create(objects ...client.Object) {
	s.t.Helper()
	var group errgroup.Group
	group.SetLimit(32)
	for _, object := range objects {
		group.Go(func() error { return s.Create(s.t.Context(), object) })
	}
	require.NoError(s.t, group.Wait())
}

func (s *site) allow(account string, clusterWide bool, rules ...rbacv1.PolicyRule) {
	meta := s.meta(s.name + "-" + account + "-" + rules[0].Resources[0])
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: s.name, Name: account}}
	if clusterWide {
		s.create(&rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules},
			&rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: meta.Name}})
		return
	}
	s.create(&rbacv1.Role{ObjectMeta: meta, Rules: rules},
		&rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name}})
}

func (s *site) node(name string, addresses ...string) *corev1.Node {
	node := newNode(s.name+"-"+name, addresses...)
	node.Labels = map[string]string{"site": s.name}
	return node
}

func (s *site) readdress(node *corev1.Node, addresses ...string) {
	s.t.Helper()
	node.Status.Addresses = newNode("", addresses...).Status.Addresses
	require.NoError(s.t, s.Status().Update(s.t.Context(), node))
}

func (s *site) until(check func(*assert.CollectT)) {
	s.t.Helper()
	require.EventuallyWithT(s.t, check, patience, tick)
}

// get fills in the object named kubelet.
func (s *site) get(t require.TestingT, object client.Object) {
	require.NoError(t, s.Get(s.t.Context(), client.ObjectKey{Namespace: s.name, Name: "kubelet"}, object))
}

func (s *site) slices(t require.TestingT) []discoveryv1.EndpointSlice {
	var list discoveryv1.EndpointSliceList
	require.NoError(t, s.List(s.t.Context(), &list, client.InNamespace(s.name),
		client.MatchingLabels{discoveryv1.LabelServiceName: "kubelet", discoveryv1.LabelManagedBy: workload.KubeletSliceManager}))
	return list.Items
}

func (s *site) sliceIPs(t require.TestingT) (ips []string) {
	for _, slice := range s.slices(t) {
		for _, endpoint := range slice.Endpoints {
			ips = append(ips, endpoint.Addresses...)
		}
	}
	return slices.Sorted(slices.Values(ips))
}

func (s *site) endpointsIPs(t require.TestingT) (ips []string) {
	var object endpoints
	s.get(t, &object)
	for _, subset := range object.Subsets {
		for _, address := range subset.Addresses {
			ips = append(ips, address.IP)
		}
	}
	return slices.Sorted(slices.Values(ips))
}

// awaitIPs waits until both kinds list exactly these addresses.
func (s *site) awaitIPs(ips ...string) {
	s.t.Helper()
	ips = slices.Sorted(slices.Values(ips))
	s.until(func(c *assert.CollectT) {
		require.True(c, slices.Equal(ips, s.endpointsIPs(c)), "the Endpoints differ")
		require.True(c, slices.Equal(ips, s.sliceIPs(c)), "the slices differ")
	})
}

func (s *site) awaitEvent(reason, text string) {
	s.t.Helper()
	s.until(func(c *assert.CollectT) {
		var events corev1.EventList
		require.NoError(c, s.List(s.t.Context(), &events, client.InNamespace(s.name),
			client.MatchingFields{"reason": reason, "involvedObject.kind": "Service", "involvedObject.name": "kubelet"}))
		require.Len(c, events.Items, 1)
		assert.Contains(c, events.Items[0].Message, text)
	})
}

// operator runs the controller, and records what it logs and what it sends to the API server.
type operator struct {
	site    *site
	account string
	lock    resourcelock.Interface
	stop    func()
	// labels are its -labels. Nil means team=platform.
	labels map[string]string
	// sliceWatch delays the news of slices while it is locked.
	sliceWatch sync.RWMutex

	mu           sync.Mutex
	writes, logs []string
}

func (s *site) start(args ...string) *operator {
	return (&operator{site: s, account: "operator"}).start(args...)
}

func (o *operator) start(args ...string) *operator {
	s := o.site
	options := mustParse(s.t, append([]string{"-kubelet-service=" + s.name + "/kubelet", "-kubelet-selector=site=" + s.name}, args...)...)
	if options.Labels = o.labels; o.labels == nil {
		options.Labels = map[string]string{"team": "platform"}
	}
	rest := quiet(s.server.As(s.name, o.account))
	rest.Wrap(func(next http.RoundTripper) http.RoundTripper { return spy{o, next} })
	mgr, err := manager.New(rest, manager.Options{
		Logger: funcr.New(func(_, line string) { o.record(&o.logs, line) }, funcr.Options{}),
		// The controller must not depend on this cache.
		Cache:                               cache.Options{DefaultNamespaces: map[string]cache.Config{"elsewhere": {}}},
		Metrics:                             metricsserver.Options{BindAddress: "0"},
		Controller:                          config.Controller{SkipNameValidation: new(true)},
		LeaderElection:                      o.lock != nil,
		LeaderElectionResourceLockInterface: o.lock,
		RetryPeriod:                         new(100 * time.Millisecond),
	})
	require.NoError(s.t, err)
	require.NoError(s.t, Add(mgr, options))

	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(s.t, mgr.Start(ctx)) })
	o.stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(o.stop)
	return o
}

func (o *operator) record(list *[]string, line string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	*list = append(*list, line)
}

// takeWrites returns the writes since the last call, such as "PUT endpoints", whether or not they succeeded.
func (o *operator) takeWrites() (writes []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	writes, o.writes = o.writes, nil
	return writes
}

func (o *operator) logged(text string) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(o.logs), func(line string) bool { return !strings.Contains(line, text) })
}

func (o *operator) awaitLog(text string, times int) {
	o.site.t.Helper()
	o.site.until(func(c *assert.CollectT) { assert.Len(c, o.logged(text), times) })
}

type spy struct {
	operator *operator
	next     http.RoundTripper
}

func (s spy) RoundTrip(r *http.Request) (*http.Response, error) {
	resource := path.Base(r.URL.Path)
	if r.Method != http.MethodGet {
		if r.Method != http.MethodPost {
			resource = path.Base(path.Dir(r.URL.Path))
		}
		s.operator.record(&s.operator.writes, r.Method+" "+resource)
	}
	response, err := s.next.RoundTrip(r)
	if err == nil && resource == "endpointslices" && r.URL.Query().Has("watch") {
		response.Body = gatedBody{response.Body, &s.operator.sliceWatch}
	}
	return response, err
}

type gatedBody struct {
	io.ReadCloser
	gate *sync.RWMutex
}

func (b gatedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.gate.RLock()
	defer b.gate.RUnlock()
	return n, err
}
