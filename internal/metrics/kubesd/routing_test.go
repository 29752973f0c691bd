package kubesd

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
)

// offlineHub serves objects that no API server would accept, or too many to write to one.
func offlineHub(t testing.TB, objects ...runtime.Object) *Hub {
	return NewHub(t.Context(), fake.NewSimpleClientset(objects...), slog.New(slog.DiscardHandler))
}

// feedOf lets a test deliver events itself.
func (h *Hub) feedOf(r *resource) *feed {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.feeds[feedKey{resource: r}]
}

func webSlice(namespace, service, name, manager string, members ...discoveryv1.Endpoint) *discoveryv1.EndpointSlice {
	family := discoveryv1.AddressTypeIPv4
	if strings.Contains(members[0].Addresses[0], ":") {
		family = discoveryv1.AddressTypeIPv6
	}
	return &discoveryv1.EndpointSlice{
		ObjectMeta:  named(namespace, name, discoveryv1.LabelServiceName, service, discoveryv1.LabelManagedBy, manager),
		AddressType: family,
		Ports:       []discoveryv1.EndpointPort{{Name: new("web"), Port: new(int32(80)), Protocol: new(corev1.ProtocolTCP)}},
		Endpoints:   members,
	}
}

func podEndpoint(namespace, name, ip string) discoveryv1.Endpoint {
	return discoveryv1.Endpoint{Addresses: []string{ip}, TargetRef: &corev1.ObjectReference{Kind: "Pod", Namespace: namespace, Name: name}}
}

func TestSlicesGiveEachTargetOnce(t *testing.T) {
	a, b, a6, c6 := podEndpoint("ns", "a", "10.1.0.1"), podEndpoint("ns", "b", "10.1.0.2"), podEndpoint("ns", "a", "fd00::1"), podEndpoint("ns", "c", "fd00::3")
	unready := a
	unready.Conditions.Ready = new(false)
	byName := webSlice("ns", "web", "1", "mesh", podEndpoint("ns", "a", "a.example"))
	byName.AddressType = "FQDN"
	slice := func(name, manager string, members ...discoveryv1.Endpoint) runtime.Object {
		return webSlice("ns", "web", name, manager, members...)
	}
	for name, test := range map[string]struct {
		objects []runtime.Object
		want    []string
	}{
		"a pod in two slices": {
			[]runtime.Object{slice("1", sliceController, unready, b), slice("2", sliceController, a)}, []string{"10.1.0.1:80", "10.1.0.2:80"}},
		"pods on the host's network": {
			[]runtime.Object{slice("1", sliceController, a), slice("2", sliceController, podEndpoint("ns", "b", "10.1.0.1"))}, []string{"10.1.0.1:80", "10.1.0.1:80"}},
		"another controller's two families": {
			[]runtime.Object{slice("1", "mesh", a6, c6), slice("2", "mesh", a)}, []string{"10.1.0.1:80", "[fd00::3]:80"}},
		"a mirror beside an operator's slices": {
			[]runtime.Object{slice("1", mirrorController, a), slice("2", "operator", a, b)}, []string{"10.1.0.1:80", "10.1.0.2:80"}},
		"slices left from a removed selector": {
			[]runtime.Object{slice("1", sliceController, a), slice("2", mirrorController, b)}, []string{"10.1.0.2:80"}},
		"unmirrored Endpoints beside an operator's slices": {
			[]runtime.Object{webEndpoints(named("ns", "web"), "10.1.0.9"), slice("1", "operator", a)}, []string{"10.1.0.1:80"}},
		"host names": {[]runtime.Object{byName}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			j := ask(t, offlineHub(t, append(test.objects, webService(named("ns", "web")))...), Query{Role: RoleEndpoints})
			j.await(t, test.want...)
			assert.NotContains(t, j.values(prefix+"endpoint_ready"), "false")
		})
	}
}

func TestSliceThatChangesService(t *testing.T) {
	a := podEndpoint("ns", "a", "10.1.0.1")
	hub := offlineHub(t, webService(named("ns", "old")), webService(named("ns", "new")), webSlice("ns", "old", "1", "mesh", a))
	j := ask(t, hub, Query{Role: RoleEndpoints})
	j.await(t, "10.1.0.1:80")
	require.NoError(t, hub.feedOf(endpointSlices).Update(webSlice("ns", "new", "1", "mesh", a)))
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, []string{"new"}, j.values(prefix+"service_name")) })
}

func TestPodLabelsStayInTheirNamespace(t *testing.T) {
	j := ask(t, offlineHub(t, webService(named("red", "web")), readyPod(named("blue", "a", "team", "blue"), "10.1.0.1"),
		webSlice("red", "web", "1", "red", podEndpoint("blue", "a", "10.1.0.1"))), Query{Role: RoleEndpoints})
	j.await(t, "10.1.0.1:80")
	assert.Equal(t, []string{""}, j.values(prefix+"pod_label_team"))
}

func TestConfig(t *testing.T) {
	hub := offlineHub(t)
	for want, q := range map[string]Query{
		`role "node": use endpoints, pod or ingress`: {Role: "node"},
		`namespace ""`: podsIn("a", ""),
		`selector.matchExpressions[0].operator "Equals": use In`: {Role: RolePod, Selector: metav1.LabelSelector{
			MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "a", Operator: "Equals"}}}},
	} {
		_, err := hub.Config(q)
		assert.ErrorContains(t, err, want)
	}
	assert.True(t, reflect.DeepEqual(discoverer(t, hub, podsIn("a", "b")), discoverer(t, hub, podsIn("b", "a", "a"))))
}

var (
	someKeys       = []string{"app", "example.com/tier", "zone"}
	someValues     = []string{"", "a", "b", "a|b", ".*"}
	someNamespaces = []string{"red", "blue", "green"}
)

func pick[T any](r *rand.Rand, from []T, atMost int) (picked []T) {
	for range r.IntN(atMost + 1) {
		picked = append(picked, from[r.IntN(len(from))])
	}
	return picked
}

func randomLabels(r *rand.Rand, atMost int) map[string]string {
	labels := map[string]string{}
	for _, key := range pick(r, someKeys, atMost) {
		labels[key] = someValues[r.IntN(len(someValues))]
	}
	return labels
}

func randomQuery(r *rand.Rand) Query {
	q := podsIn(pick(r, someNamespaces, 2)...)
	q.Selector.MatchLabels = randomLabels(r, 2)
	for _, operator := range pick(r, []metav1.LabelSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist"}, 2) {
		q.Selector.MatchExpressions = append(q.Selector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: someKeys[r.IntN(len(someKeys))], Operator: operator, Values: pick(r, someValues, 3)})
	}
	return q
}

// keptByRules decides as the keep and drop rules made from a selector do, with their values quoted.
func keptByRules(q Query, p *corev1.Pod) bool {
	kept := len(q.Namespaces) == 0 || slices.Contains(q.Namespaces, p.Namespace)
	for key, value := range q.Selector.MatchLabels {
		kept = kept && p.Labels[key] == value
	}
	for _, e := range q.Selector.MatchExpressions {
		var quoted []string
		for _, value := range e.Values {
			quoted = append(quoted, regexp.QuoteMeta(value))
		}
		value, present := p.Labels[e.Key]
		matched := regexp.MustCompile("^(?:" + strings.Join(quoted, "|") + ")$").MatchString(value)
		kept = kept && map[metav1.LabelSelectorOperator]bool{"In": matched, "NotIn": !matched, "Exists": present, "DoesNotExist": !present}[e.Operator]
	}
	return kept
}

func TestIndexAgreesWithRelabelRules(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	hub := offlineHub(t)
	ask(t, hub, podsIn()).await(t)
	jobs, all, selected := map[*job]Query{}, map[int]*corev1.Pod{}, 0
	for range 10 {
		for range 8 {
			q := randomQuery(r)
			jobs[ask(t, hub, q)] = q
		}
		for range 30 {
			i := r.IntN(30)
			all[i] = readyPod(named(someNamespaces[i%len(someNamespaces)], fmt.Sprint(i)), testIP(i))
			all[i].Labels = randomLabels(r, 4)
			if r.IntN(4) > 0 {
				require.NoError(t, hub.feedOf(pods).Update(all[i]))
			} else {
				require.NoError(t, hub.feedOf(pods).Delete(all[i]))
				delete(all, i)
			}
		}
		for j, q := range jobs {
			var want []string
			for _, p := range all {
				if keptByRules(q, p) {
					want = append(want, p.Status.PodIP+":80")
				}
			}
			selected += len(want)
			j.await(t, want...)
		}
	}
	assert.Greater(t, selected, 1000)

	for j := range jobs {
		j.stop()
	}
	hub.mu.Lock()
	defer hub.mu.Unlock()
	everywhere := hub.views[viewKey{role: RolePod}]
	assert.Len(t, everywhere.subscribersByTerm, 1, "only the first job is left")
	assert.Len(t, everywhere.entriesByTerm[term{}], len(all))
}
