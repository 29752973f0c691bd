package kubesd

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestHub(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	for name, test := range map[string]func(*testing.T, cluster, string){
		"follows-selector":     testFollowsSelector,
		"slow-subscriber":      testSlowSubscriber,
		"shares-watches":       testSharesWatches,
		"forbidden-namespace":  testForbiddenNamespace,
		"many-namespaces":      testManyNamespaces,
		"forbidden-nodes":      testForbiddenNodes,
		"changing-rights":      testChangingRights,
		"monitor-per-workload": testMonitorPerWorkload,
		"paged-list":           testPagedList,
		"outage":               testOutage,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.create(t, namespace(name))
			test(t, c, name)
		})
	}
}

func podsIn(namespaces ...string) Query { return Query{Role: RolePod, Namespaces: namespaces} }

// awaitProblems takes each problem as resource@namespace.
func awaitProblems(t *testing.T, h *Hub, want ...string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		var got []string
		for _, p := range h.Problems() {
			got = append(got, p.Resource+"@"+p.Namespace)
		}
		assert.ElementsMatch(c, want, got)
	})
}

// timesEmptied counts the groups that took targets away.
func (j *job) timesEmptied() (n int) {
	for _, update := range j.history() {
		for _, g := range update {
			if len(g.Targets) == 0 {
				n++
			}
		}
	}
	return n
}

// link is a way to the API server that counts watches and can be cut.
type link struct {
	next           http.RoundTripper
	dialer         *connrotation.Dialer
	down           atomic.Bool
	requests, open atomic.Int64
}

func linkTo(config *rest.Config) (*link, *rest.Config) {
	l := &link{}
	l.dialer = connrotation.NewDialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		if l.down.Load() {
			return nil, syscall.ECONNREFUSED
		}
		return (&net.Dialer{}).DialContext(ctx, network, address)
	})
	config = rest.CopyConfig(config)
	config.Dial = l.dialer.DialContext
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { l.next = next; return l })
	return l, config
}

func (l *link) RoundTrip(r *http.Request) (*http.Response, error) {
	l.requests.Add(1)
	response, err := l.next.RoundTrip(r)
	if err == nil && r.URL.Query().Has("watch") {
		l.open.Add(1)
		context.AfterFunc(r.Context(), func() { l.open.Add(-1) })
	}
	return response, err
}

func (l *link) cut() {
	l.down.Store(true)
	l.dialer.CloseAll()
}

func testFollowsSelector(t *testing.T, c cluster, ns string) {
	q := podsIn(ns)
	q.Selector.MatchLabels = map[string]string{"app": "a"}
	j := ask(t, hubFor(t, c.Config), q)
	j.await(t)
	assert.Equal(t, [][]*targetgroup.Group{nil}, j.history(), "the first update comes even if empty")

	a, b := readyPod(named(ns, "a", "app", "a"), "10.1.0.1"), readyPod(named(ns, "b", "app", "b"), "10.1.0.2")
	c.create(t, a, b)
	j.await(t, "10.1.0.1:80")

	before := len(j.history())
	c.patch(t, a, `{"spec":{"activeDeadlineSeconds":1000}}`)
	c.patch(t, b, `{"metadata":{"labels":{"app":"a"}}}`)
	j.await(t, "10.1.0.1:80", "10.1.0.2:80")
	updates := j.history()[before:]
	require.Len(t, updates, 1, "a field that gives no label sends nothing")
	assert.Len(t, updates[0], 1, "only the changed group is sent")

	c.patch(t, a, `{"metadata":{"labels":{"app":"c"}}}`)
	j.await(t, "10.1.0.2:80")
	require.NoError(t, c.admin.Delete(t.Context(), b, client.GracePeriodSeconds(0)))
	j.await(t)
}

func testSlowSubscriber(t *testing.T, c cluster, ns string) {
	p := readyPod(named(ns, "a"), "10.1.0.1")
	c.create(t, p)
	hub := hubFor(t, c.Config)
	slow := make(chan []*targetgroup.Group)
	go discoverer(t, hub, podsIn(ns)).Run(t.Context(), slow)
	require.Len(t, <-slow, 1)

	quick := ask(t, hub, podsIn(ns))
	for i := range 10 {
		c.patch(t, p, fmt.Sprintf(`{"metadata":{"labels":{"n":"%d"}}}`, i))
		eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, []string{fmt.Sprint(i)}, quick.values(prefix+"pod_label_n"))
		})
	}
	if (<-slow)[0].Labels[prefix+"pod_label_n"] != "9" { // It was built before the reader stalled.
		assert.EqualValues(t, "9", (<-slow)[0].Labels[prefix+"pod_label_n"])
	}
}

func testSharesWatches(t *testing.T, c cluster, ns string) {
	c.create(t, readyPod(named(ns, "a"), "10.1.0.1"))
	link, config := linkTo(c.Config)
	hub := hubFor(t, config)
	config1, err := hub.Config(podsIn(ns))
	require.NoError(t, err)
	assert.Equal(t, "kubesd", config1.Name())
	assert.Zero(t, link.requests.Load())

	old := ask(t, hub, podsIn(ns))
	old.await(t, "10.1.0.1:80")
	c.create(t, readyPod(named(ns, "b"), "10.1.0.2")) // Seeing it shows that the watch is open.
	old.await(t, "10.1.0.1:80", "10.1.0.2:80")
	requests := link.requests.Load()
	old.stop()
	hub.plan(t.Context())

	one, other := ask(t, hub, podsIn(ns)), ask(t, hub, podsIn(ns))
	one.await(t, "10.1.0.1:80", "10.1.0.2:80")
	other.await(t, "10.1.0.1:80", "10.1.0.2:80")
	assert.Equal(t, requests, link.requests.Load(), "new jobs use the watch that lingered")
	assert.Same(t, old.current()["pod/"+ns+"/a"], other.current()["pod/"+ns+"/a"])
	assert.Positive(t, link.open.Load())

	hub.mu.Lock()
	hub.linger = time.Millisecond
	hub.mu.Unlock()
	one.stop()
	other.stop()
	eventually(t, func(c *assert.CollectT) {
		hub.mu.Lock()
		defer hub.mu.Unlock()
		assert.Zero(c, len(hub.feeds)+len(hub.views))
		assert.Zero(c, link.open.Load())
	})
}

// Splitting one monitor into one for each workload adds no request, and no target to relabel.
func testMonitorPerWorkload(t *testing.T, c cluster, ns string) {
	var addresses []string
	for i := range 156 {
		c.create(t, readyPod(named(ns, fmt.Sprint("p", i), "app", fmt.Sprint(i)), testIP(i)))
		addresses = append(addresses, testIP(i)+":80")
	}
	link, config := linkTo(c.Config)
	hub := hubFor(t, config)
	all := ask(t, hub, podsIn(ns))
	all.await(t, addresses...)
	c.create(t, readyPod(named(ns, "last"), "10.1.0.1")) // Seeing it shows that the watch is open.
	all.await(t, append(addresses, "10.1.0.1:80")...)
	requests := link.requests.Load()

	var jobs []*job
	for i := range addresses {
		query := podsIn(ns)
		query.Selector.MatchLabels = map[string]string{"app": fmt.Sprint(i)}
		jobs = append(jobs, ask(t, hub, query))
	}
	for i, j := range jobs {
		j.await(t, addresses[i])
		assert.Len(t, slices.Concat(j.history()...), 1, "a job is sent its own pod, once")
	}
	assert.Equal(t, requests, link.requests.Load())
}

// smallPages makes an API server refuse to stream lists, and answer two objects at a time.
type smallPages struct {
	next      http.RoundTripper
	continued atomic.Int64
}

func (p *smallPages) RoundTrip(r *http.Request) (*http.Response, error) {
	query := r.URL.Query()
	switch {
	case query.Has("sendInitialEvents"):
		query.Del("resourceVersionMatch") // That makes the request invalid.
	case query.Has("limit"):
		query.Set("limit", "2")
	}
	if query.Has("continue") {
		p.continued.Add(1)
	}
	r = r.Clone(r.Context())
	r.URL.RawQuery = query.Encode()
	return p.next.RoundTrip(r)
}

func testPagedList(t *testing.T, c cluster, ns string) {
	var addresses []string
	for i := range 5 {
		c.create(t, readyPod(named(ns, fmt.Sprint("p", i)), testIP(i)))
		addresses = append(addresses, testIP(i)+":80")
	}
	pages, config := &smallPages{}, rest.CopyConfig(c.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { pages.next = next; return pages })
	j := ask(t, hubFor(t, config), podsIn(ns))
	j.await(t, addresses...)
	assert.GreaterOrEqual(t, pages.continued.Load(), int64(2))
	assert.Len(t, j.history()[0], len(addresses), "the first update waits for the last page")

	c.create(t, readyPod(named(ns, "later"), "10.1.0.1"))
	j.await(t, append(addresses, "10.1.0.1:80")...)
}

func testForbiddenNamespace(t *testing.T, c cluster, ns string) {
	closed := ns + "-closed"
	c.create(t, namespace(closed),
		webService(named(ns, "web")), webEndpoints(named(ns, "web"), "10.1.0.1"),
		webService(named(closed, "web")), webEndpoints(named(closed, "web"), "10.1.0.2"))
	c.grant(t, ns, ns, reading("services", "pods", "endpoints"))
	c.grant(t, ns, closed, reading("services", "pods"))
	hub := hubFor(t, c.As("default", ns))

	j := ask(t, hub, Query{Role: RoleEndpoints, Namespaces: []string{ns, closed}})
	j.await(t, "10.1.0.1:80")
	awaitProblems(t, hub, "endpoints@"+closed, "endpointslices@"+closed)
	assert.Contains(t, hub.Problems()[0].Cause, "grant the collector's ServiceAccount list and watch on endpoints")

	c.grant(t, ns, closed, reading("endpoints"))
	j.await(t, "10.1.0.1:80", "10.1.0.2:80")
	awaitProblems(t, hub)

	everywhere := ask(t, hub, Query{Role: RoleEndpoints})
	everywhere.await(t)
	awaitProblems(t, hub, "services@", "pods@", "endpoints@", "endpointslices@")
	everywhere.stop()
	awaitProblems(t, hub)
	assert.Zero(t, j.timesEmptied())
}

func testManyNamespaces(t *testing.T, c cluster, ns string) {
	var names, addresses []string
	for i := range fewNamespaces + 1 {
		name := fmt.Sprint(ns, i)
		c.create(t, namespace(name), readyPod(named(name, "a"), testIP(i)))
		c.grant(t, ns, name, reading("pods"))
		names, addresses = append(names, name), append(addresses, testIP(i)+":80")
	}
	hub := hubFor(t, c.As("default", ns))
	j := ask(t, hub, podsIn(names...))
	j.await(t, addresses...)
	awaitProblems(t, hub)

	c.grant(t, ns, "", reading("pods"))
	eventually(t, func(c *assert.CollectT) {
		hub.mu.Lock()
		defer hub.mu.Unlock()
		assert.Equal(c, 1, len(hub.feeds), "one watch replaces those of the namespaces")
	})
	c.create(t, readyPod(named(names[0], "b"), "10.1.0.1"))
	j.await(t, append(addresses, "10.1.0.1:80")...)
	assert.Zero(t, j.timesEmptied())
}

func testForbiddenNodes(t *testing.T, c cluster, ns string) {
	c.create(t, &corev1.Node{ObjectMeta: named("", "node-1", "zone", "a")}, readyPod(named(ns, "a"), "10.1.0.1"))
	c.grant(t, ns, ns, reading("pods"))
	hub := hubFor(t, c.As("default", ns))
	j := ask(t, hub, Query{Role: RolePod, Namespaces: []string{ns}, AttachNodeMetadata: true})
	j.await(t, "10.1.0.1:80")
	awaitProblems(t, hub, "nodes@")

	c.grant(t, ns, "", reading("nodes"))
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, []string{"a"}, j.values(prefix+"node_label_zone")) })
}

func testChangingRights(t *testing.T, c cluster, ns string) {
	cut := webEndpoints(named(ns, "web", endpointsManagerLabel, endpointsController), "10.1.0.1")
	cut.Annotations = map[string]string{corev1.EndpointsOverCapacity: "truncated"}
	c.create(t, webService(named(ns, "web")), cut,
		webSlice(ns, "web", "web-1", sliceController, podEndpoint(ns, "a", "10.1.0.1"), podEndpoint(ns, "b", "10.1.0.2")))
	c.grant(t, ns, ns, reading("services", "pods", "endpoints"))
	link, config := linkTo(c.As("default", ns))
	hub := hubFor(t, config)
	j := ask(t, hub, Query{Role: RoleEndpoints, Namespaces: []string{ns}})
	j.await(t, "10.1.0.1:80")
	awaitProblems(t, hub, "endpoints@"+ns)
	assert.Contains(t, hub.Problems()[0].Cause, "cut the Endpoints of web")

	binding := c.grant(t, ns, ns, reading("endpointslices"))
	j.await(t, "10.1.0.1:80", "10.1.0.2:80")
	awaitProblems(t, hub)

	// An open watch outlives the right to it.
	require.NoError(t, c.admin.Delete(t.Context(), binding))
	eventually(t, func(collect *assert.CollectT) {
		_, err := hub.client.DiscoveryV1().EndpointSlices(ns).List(t.Context(), metav1.ListOptions{})
		assert.True(collect, isRefusal(err))
	})
	link.dialer.CloseAll()
	j.await(t, "10.1.0.1:80")
	assert.Zero(t, j.timesEmptied())
}

func testOutage(t *testing.T, c cluster, ns string) {
	doomed := readyPod(named(ns, "b"), "10.1.0.2")
	c.create(t, readyPod(named(ns, "a"), "10.1.0.1"), doomed)
	link, config := linkTo(c.Config)
	hub := hubFor(t, config)
	j := ask(t, hub, podsIn(ns))
	j.await(t, "10.1.0.1:80", "10.1.0.2:80")

	link.cut()
	require.NoError(t, c.admin.Delete(t.Context(), doomed, client.GracePeriodSeconds(0)))
	c.create(t, readyPod(named(ns, "c"), "10.1.0.3"))
	unlisted := ask(t, hub, Query{Role: RoleIngress, Namespaces: []string{ns}})
	awaitProblems(t, hub, "pods@"+ns, "ingresses@"+ns)
	assert.Len(t, j.history(), 1, "an outage sends nothing")
	assert.Empty(t, unlisted.history(), "not knowing is not the same as no targets")
	ask(t, hub, podsIn(ns)).await(t, "10.1.0.1:80", "10.1.0.2:80")

	link.down.Store(false)
	j.await(t, "10.1.0.1:80", "10.1.0.3:80")
	unlisted.await(t)
	awaitProblems(t, hub)
	assert.Equal(t, 1, j.timesEmptied())
}
