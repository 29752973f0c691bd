package gateway

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"

	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

// holding sends a query's first byte, and the rest once released. It echoes any other request.
func holding(release <-chan struct{}, rest []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/v1/query" {
			_, _ = io.WriteString(w, r.Header.Get("Authorization"))
			return
		}
		_, _ = w.Write([]byte("{"))
		_ = http.NewResponseController(w).Flush()
		select {
		case <-release:
			_, _ = w.Write(rest)
		case <-r.Context().Done():
		}
	}
}

// hold returns the body of a query whose first byte has come.
func (h *harness) hold(root string) io.Reader {
	answer := h.open(call{path: root + "/api/v1/query"})
	h.t.Cleanup(func() { answer.Body.Close() })
	require.Equal(h.t, http.StatusOK, answer.StatusCode)
	_, err := io.ReadFull(answer.Body, make([]byte, 1))
	require.NoError(h.t, err)
	return answer.Body
}

func TestAnAnswerStreamsAcrossANewTokenAndARemoval(t *testing.T) {
	t.Parallel()
	release, rest := make(chan struct{}), make([]byte, 5*relayBytes+7)
	_, _ = rand.NewChaCha8([32]byte{}).Read(rest)
	r := newRemote(t, holding(release, rest))
	h := start(t, DefaultOptions(), east(r.route))
	body := h.hold(root)

	r.route.Token = "renewed"
	h.Apply(unitsOf(t, east(r.route), callerToken))
	assert.Equal(t, "Bearer renewed", h.get(root+"/metrics").body)
	assert.EqualValues(t, 1, r.connections.Load())
	assert.Equal(t, 1, testutil.CollectAndCount(collector{h.Gateway}, "gleaner_gateway_requests_in_flight"))

	h.Apply(unitsOf(t, nil, callerToken))
	close(release)
	got, err := io.ReadAll(body)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(rest, got))
	assert.Equal(t, gatewayplan.LinkRoute, h.get(root+"/metrics").link)
	assert.Zero(t, testutil.CollectAndCount(collector{h.Gateway}, "gleaner_gateway_requests_in_flight"))
}

func TestAnAnswerThatBreaksOffIsNotTakenForWhole(t *testing.T) {
	t.Parallel()
	r := newRemote(t, holding(nil, nil))
	body := start(t, DefaultOptions(), east(r.route)).hold(root)
	r.server.CloseClientConnections()
	_, err := io.ReadAll(body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestAnUnusableUnitHarmsNothing(t *testing.T) {
	t.Parallel()
	good := newRemote(t, echo).route
	h := start(t, DefaultOptions(), east(good))
	good.Server = "http://" + strings.TrimPrefix(good.Server, "https://")
	units := unitsOf(t, map[string]gatewayplan.Cluster{"east": good, "west": good})
	units[gatewayplan.CallersUnit] = []byte(`{"newer": true}`)
	h.Apply(units)
	assert.Equal(t, http.StatusOK, h.get(root+"/metrics").code)
	assert.Contains(t, h.get("/clusters/ops/west/prometheus/metrics").body, "cannot use the route")
	_, err := h.registry.Gather()
	assert.NoError(t, err)
}

func TestAStuckClusterStarvesNoOther(t *testing.T) {
	t.Parallel()
	options := DefaultOptions()
	options.MaxServiceRequests, options.MaxRequests = reservedRequests+1, reservedRequests+1
	stuck := newRemote(t, holding(nil, nil)).route
	clusters := map[string]gatewayplan.Cluster{"east": stuck, "west": stuck}
	h := start(t, options, clusters)
	for range options.MaxServiceRequests {
		h.hold(root)
	}
	assert.Equal(t, gatewayplan.LinkGateway, h.get(root+"/metrics").link)
	for range reservedRequests {
		h.hold("/clusters/ops/west/prometheus")
	}
	assert.Equal(t, gatewayplan.LinkGateway, h.get("/clusters/ops/west/prometheus/metrics").link)

	options.MaxRequests = 1000
	h = start(t, options, clusters)
	for range options.MaxServiceRequests {
		h.hold(root)
	}
	assert.Equal(t, gatewayplan.LinkGateway, h.get(root+"/metrics").link, "a service's own limit holds while there is room in all")
}

func TestACallerThatReadsNothingHoldsUpNoOtherAndFreesItsPlace(t *testing.T) {
	t.Parallel()
	released := make(chan struct{})
	close(released)
	r := newRemote(t, holding(released, make([]byte, 32<<20))) // More than the windows and sockets hold.
	h := start(t, DefaultOptions(), east(r.route))
	idle := h.open(call{path: root + "/api/v1/query"})
	defer idle.Body.Close()
	assert.Equal(t, 1+32<<20, len(h.get(root+"/api/v1/query").body)) //nolint:testifylint // Len would print the answer.
	assert.EqualValues(t, 1, r.connections.Load())
	idle.Body.Close()
	assert.Eventually(t, func() bool { return h.inFlight.Load() == 0 }, patience, 10*time.Millisecond)
}

func TestCompressionIsLeftToTheCallerAndTheService(t *testing.T) {
	t.Parallel()
	h := start(t, DefaultOptions(), east(newRemote(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Encoding", r.Header.Get("Content-Encoding"))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, r.Header.Get("Accept-Encoding"))
	}).route))
	for _, encoding := range []string{"gzip", "snappy"} {
		got := h.do(call{
			method: http.MethodPost, path: root + "/api/v1/read", body: strings.NewReader("packed"),
			header: http.Header{"Accept-Encoding": {encoding}, "Content-Encoding": {encoding}},
		})
		assert.Equal(t, encoding, got.header.Get("Content-Encoding"))
		assert.Equal(t, encoding, got.body)
	}
}

func TestASilentServiceTimesOut(t *testing.T) {
	t.Parallel()
	options := DefaultOptions()
	options.StallTimeout = 100 * time.Millisecond
	r := newRemote(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	assert.Equal(t, http.StatusGatewayTimeout, start(t, options, east(r.route)).get(root+"/metrics").code)
}

// swallowing drops what is written while it is told to, as a network that has lost a connection does.
type swallowing struct {
	to   io.Writer
	lost *atomic.Bool
}

func (s swallowing) Write(data []byte) (int, error) {
	if s.lost.Load() {
		return len(data), nil
	}
	return s.to.Write(data)
}

func TestADeadConnectionThroughAProxyIsNoticed(t *testing.T) {
	t.Parallel()
	r := newRemote(t, echo)
	var lost atomic.Bool
	tunnel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		far, err := net.Dial("tcp", r.server.Listener.Addr().String())
		if err != nil {
			return
		}
		defer far.Close()
		if near, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer near.Close()
			_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(swallowing{near, &lost}, far) }()
			_, _ = io.Copy(far, near)
		}
	}))
	t.Cleanup(tunnel.Close)
	r.route.ProxyURL, r.route.ServerName = tunnel.URL, "example.com"
	options := DefaultOptions()
	options.PingAfter = 500 * time.Millisecond
	h := start(t, options, east(r.route))
	answers := func() bool { return h.get(root+"/metrics").code == http.StatusOK }
	require.Eventually(t, answers, patience, 10*time.Millisecond)

	lost.Store(true)
	got := h.get(root + "/metrics")
	assert.Equal(t, http.StatusBadGateway, got.code, "the ping, not the stall timer, must end it")
	assert.Equal(t, gatewayplan.LinkAPIServer, got.link)
	lost.Store(false)
	require.Eventually(t, answers, patience, 10*time.Millisecond)
}

func TestFailuresNameTheLinkAndNoCredential(t *testing.T) {
	t.Parallel()
	r := newRemote(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "parse error", http.StatusBadRequest) })
	refusing := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(refusing.Close)
	misnamed, proxied := r.route, r.route
	misnamed.ServerName, proxied.ProxyURL = "other.invalid", "http://user:private@"+refusing.Listener.Addr().String()
	h := start(t, DefaultOptions(), map[string]gatewayplan.Cluster{"east": r.route, "misnamed": misnamed, "proxied": proxied})
	for name, want := range map[string]string{"misnamed": "certificate", "proxied": "the proxy"} {
		got := h.get("/clusters/ops/" + name + "/prometheus/api/v1/query?query=private")
		assert.Equal(t, gatewayplan.LinkAPIServer, got.link)
		assert.Contains(t, got.body, want)
		assert.NotContains(t, got.body, "private")
	}
	own := h.get(root + "/api/v1/query")
	assert.Equal(t, reply{code: http.StatusBadRequest, header: own.header, body: "parse error\n"}, own)
}

func TestShutdownFinishesWhatIsInFlightOverTLS(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	h := start(t, DefaultOptions(), east(newRemote(t, holding(release, []byte("}"))).route))
	callers, web := httptest.NewUnstartedServer(nil).Listener, httptest.NewUnstartedServer(nil).Listener
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	file, roots := filepath.Join(t.TempDir(), "pair"), x509.NewCertPool()
	roots.AppendCertsFromPEM(issue(t, file, "127.0.0.1"))
	h.server.Client().Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	ended := make(chan error)
	go func() {
		ended <- (&Server{Gateway: h.Gateway, Metrics: h.registry, CertFile: file, KeyFile: file, ShutdownTimeout: patience}).Run(ctx, callers, web)
	}()
	h.server.URL = "https://" + callers.Addr().String()
	body := h.hold(root)

	h.server.URL = "http://" + web.Addr().String()
	assert.Equal(t, http.StatusOK, h.get("/-/ready").code)
	stop()
	assert.Equal(t, http.StatusServiceUnavailable, h.get("/-/ready").code)
	require.Eventually(t, func() bool { return callers.(*net.TCPListener).SetDeadline(time.Time{}) != nil }, patience, 10*time.Millisecond, "the listener must close while the answer is held")
	close(release)
	rest, err := io.ReadAll(body)
	require.NoError(t, err)
	assert.Equal(t, "}", string(rest))
	assert.NoError(t, <-ended)
}

func TestTheCertificateIsReloaded(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "pair")
	issue(t, file, "first")
	config, err := reloadingTLS(file, file, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	serves := func(host string) bool {
		pair, err := config.GetCertificate(nil)
		return err == nil && pair.Leaf.VerifyHostname(host) == nil
	}
	require.NoError(t, os.WriteFile(file, []byte("half written"), 0o600))
	assert.True(t, serves("first"))
	issue(t, file, "second")
	assert.Eventually(t, func() bool { return serves("second") }, patience, 50*time.Millisecond)
}

// issue writes a certificate and its key to one file, and returns the certificate.
func issue(t *testing.T, file, host string) []byte {
	certificate, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, append(certificate, key...), 0o600))
	return certificate
}
