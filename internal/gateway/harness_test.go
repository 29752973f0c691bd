package gateway

import (
	"cmp"
	"encoding/json"
	"encoding/pem"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/proxy"

	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

const (
	callerToken = "the-callers-first-token"
	root        = "/clusters/ops/east/prometheus"
	patience    = time.Minute
)

var promService = gatewayplan.Service{Name: "prometheus", Kind: gatewayplan.Prometheus, Namespace: "monitoring", Service: "prometheus", Port: "web"}

// remote is a service behind the handler that the API server's service proxy runs.
type remote struct {
	route       gatewayplan.Cluster
	server      *httptest.Server
	connections atomic.Int64
}

type responder struct{}

func (responder) Error(w http.ResponseWriter, _ *http.Request, _ error) {
	w.WriteHeader(http.StatusServiceUnavailable)
}

func newRemote(t *testing.T, service http.HandlerFunc) *remote {
	backend := httptest.NewServer(service)
	t.Cleanup(backend.Close)
	r := &remote{server: httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, path, _ := strings.Cut(r.URL.Path, "/proxy")
		location := &url.URL{Host: backend.Listener.Addr().String(), Path: utilnet.JoinPreservingTrailingSlash("", path)}
		proxy.NewUpgradeAwareHandler(location, backend.Client().Transport, true, false, responder{}).ServeHTTP(w, r)
	}))}
	r.server.EnableHTTP2 = true
	r.server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			r.connections.Add(1)
		}
	}
	r.server.StartTLS()
	t.Cleanup(r.server.Close)
	r.route = gatewayplan.Cluster{
		Server: r.server.URL, Token: "cluster-token", Services: []gatewayplan.Service{promService},
		CA: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.server.Certificate().Raw}),
	}
	return r
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = io.WriteString(w, r.Method+" "+r.URL.RequestURI()+" "+string(body))
}

type harness struct {
	*Gateway
	t        testing.TB
	registry *prometheus.Registry
	server   *httptest.Server
}

func start(t testing.TB, options Options, clusters map[string]gatewayplan.Cluster) *harness {
	h := &harness{t: t, registry: prometheus.NewRegistry()}
	h.Gateway = New(options, h.registry, slog.New(slog.DiscardHandler))
	h.Apply(unitsOf(t, clusters, callerToken))
	h.server = httptest.NewServer(h.Gateway)
	t.Cleanup(h.server.Close)
	return h
}

func east(route gatewayplan.Cluster) map[string]gatewayplan.Cluster {
	return map[string]gatewayplan.Cluster{"east": route}
}

func unitsOf(t testing.TB, clusters map[string]gatewayplan.Cluster, tokens ...string) plan.Units {
	encode := func(unit any) []byte {
		encoded, err := json.Marshal(unit)
		require.NoError(t, err)
		return encoded
	}
	var callers gatewayplan.Callers
	for _, token := range tokens {
		digest, err := gatewayplan.Digest([]byte(token))
		require.NoError(t, err)
		callers.Digests = append(callers.Digests, digest)
	}
	units := plan.Units{gatewayplan.CallersUnit: encode(callers)}
	for name, cluster := range clusters {
		units[gatewayplan.Ref{Namespace: "ops", Name: name}.Unit()] = encode(cluster)
	}
	return units
}

type call struct {
	method, path string
	header       http.Header
	body         io.Reader
}

// open follows no redirect, and returns once the header has come.
func (h *harness) open(c call) *http.Response {
	request, err := http.NewRequestWithContext(h.t.Context(), cmp.Or(c.method, http.MethodGet), h.server.URL+c.path, c.body)
	require.NoError(h.t, err)
	request.Header.Set("Authorization", "Bearer "+callerToken)
	for name, values := range c.header {
		request.Header[name] = values
	}
	answer, err := h.server.Client().Transport.RoundTrip(request)
	require.NoError(h.t, err)
	return answer
}

type reply struct {
	code   int
	link   gatewayplan.Link
	header http.Header
	body   string
}

func (h *harness) do(c call) reply {
	answer := h.open(c)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	require.NoError(h.t, err)
	return reply{answer.StatusCode, gatewayplan.Link(answer.Header.Get(gatewayplan.FailureHeader)), answer.Header, string(body)}
}

func (h *harness) get(path string) reply { return h.do(call{path: path}) }
