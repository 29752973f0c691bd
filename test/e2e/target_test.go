//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// serve listens on the node's address, which pods can reach.
func serve(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(nodeIP, "0"))
	require.NoError(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return server
}

// serviceFor returns a Service, labelled app=name with a port "http", and an EndpointSlice for each server.
func serviceFor(namespace, name string, servers ...*httptest.Server) (*corev1.Service, []client.Object) {
	var ports []int32
	for _, server := range servers {
		ports = append(ports, int32(server.Listener.Addr().(*net.TCPAddr).Port))
	}
	return serviceAt(namespace, name, ports...)
}

// serviceAt is serviceFor for ports of the node.
func serviceAt(namespace, name string, ports ...int32) (*corev1.Service, []client.Object) {
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app": name}},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Ports: []corev1.ServicePort{{Name: "http", Port: 80}}},
	}
	var endpoints []client.Object
	for i, port := range ports {
		endpoints = append(endpoints, &discoveryv1.EndpointSlice{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: namespace, Name: fmt.Sprintf("%s-%d", name, i),
				Labels: map[string]string{discoveryv1.LabelServiceName: name},
			},
			AddressType: discoveryv1.AddressTypeIPv4,
			Endpoints:   []discoveryv1.Endpoint{{Addresses: []string{nodeIP}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)}}},
			Ports:       []discoveryv1.EndpointPort{{Name: new("http"), Port: &port}},
		})
	}
	return service, endpoints
}

// target exposes one metric, scrape_number, which counts from 1, and remembers who scraped it.
type target struct {
	mu       sync.Mutex
	scrapers []string
}

func (e *target) scrape(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	ip, _, _ := net.SplitHostPort(r.RemoteAddr)
	e.scrapers = append(e.scrapers, ip)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprintf(w, "scrape_number %d\n", len(e.scrapers))
}

// scrapes lists the client's address for each scrape so far.
func (e *target) scrapes() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.scrapers)
}

// awaitScrapes waits for that many more scrapes, and returns the last one's number.
func (e *target) awaitScrapes(t testing.TB, more int) int {
	t.Helper()
	last := len(e.scrapes()) + more
	eventually(t, "the target is scraped", func(c *assert.CollectT) {
		require.GreaterOrEqual(c, len(e.scrapes()), last)
	})
	return last
}
