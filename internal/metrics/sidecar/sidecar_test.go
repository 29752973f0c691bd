package sidecar

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// beside starts an exporter that answers with what it was asked, and returns a way to ask its sidecar.
func beside(t *testing.T, exporter metricsplan.Exporter) (*Sidecar, func(target string) (int, string)) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/broken" {
			http.Error(w, "cannot log in with hunter2", http.StatusInternalServerError)
			return
		}
		if r.URL.Path == "/series" {
			_, _ = io.WriteString(w, "# TYPE go_threads gauge\ngo_threads 9\n# TYPE lag gauge\nlag{group=\"a\"} 3\n# TYPE lag_sum gauge\nlag_sum 4\n")
			return
		}
		_, _ = fmt.Fprint(w, r.URL, " ", r.Header.Get("Accept"), r.Header.Get("X-Target"))
	}))
	t.Cleanup(server.Close)
	exporter.Name, exporter.Port = "probe", int32(server.Listener.Addr().(*net.TCPAddr).Port)
	s, mux := New(slog.New(slog.DiscardHandler)), http.NewServeMux()
	s.AddRoutes(mux)
	s.Apply(t.Context(), &exporter)
	return s, func(target string) (int, string) {
		answer, request := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil)
		request.Header.Set("Accept", "text/plain")
		request.Header.Set("X-Target", "elsewhere")
		mux.ServeHTTP(answer, request)
		return answer.Code, answer.Body.String()
	}
}

const discoveryPage = "/agent/api/v1/metrics/integrations/sd"

func TestACallerOnlyPicksAmongTheTargets(t *testing.T) {
	labels := map[string]string{"job": "j", metricsplan.InstanceMetaLabel: "tcp(db:1)/"}
	_, get := beside(t, metricsplan.Exporter{Served: true, Targets: []metricsplan.ExporterTarget{
		{Path: "/probe", Params: url.Values{"target": {"u:hunter2@a"}, "module": {""}}, Labels: labels},
		{Path: "/probe", Params: url.Values{"target": {"b"}, "module": {"m"}}, Labels: labels},
		{Path: "/broken", Params: url.Values{"target": {"c"}}},
	}})
	for target, want := range map[string]string{
		"/integrations/probe/metrics?target=u:hunter2@a":   "/probe?module=&target=u%3Ahunter2%40a text/plain",
		"/integrations/probe/metrics?target=b&module=m":    "/probe?module=m&target=b text/plain",
		"/integrations/probe/tcp(db:1)/metrics?index=1":    "/probe?module=m&target=b text/plain",
		"/integrations/probe/metrics":                      "",
		"/integrations/probe/metrics?target=b":             "",
		"/integrations/probe/metrics?index=1&target=other": "",
		"/integrations/probe/metrics?index=3":              "",
		"/integrations/probe/config?index=1":               "",
		"/integrations/other/metrics?index=1":              "",
	} {
		code, body := get(target)
		if want == "" {
			assert.Equal(t, http.StatusNotFound, code, target)
		} else {
			assert.Equal(t, want, body)
		}
	}

	code, body := get("/integrations/probe/metrics?index=2")
	assert.Equal(t, http.StatusBadGateway, code)
	assert.Equal(t, "The exporter gave no metrics: it answered with status 500\n", body)

	_, body = get(discoveryPage + "?integrations=a,probe&instance=tcp(db:1)/")
	const group = `{"targets": ["example.com"], "labels": {"job": "j", "__meta_agent_integration_instance": "tcp(db:1)/",
		"__metrics_path__": "/integrations/probe/metrics", "__param_index": "%d"}}`
	assert.JSONEq(t, fmt.Sprintf("["+group+","+group+"]", 0, 1), body)
	_, body = get(discoveryPage + "?integrations=other")
	assert.JSONEq(t, "[]", body)
}

func TestServedSeriesHaveTheirOldNames(t *testing.T) {
	_, get := beside(t, metricsplan.Exporter{
		Served: true, Drop: "go_.+", Renames: map[string]string{"lag": "uncommitted"},
		Targets: []metricsplan.ExporterTarget{{Path: "/series"}, {Path: "/garbled", Params: url.Values{"password": {"hunter2"}}}},
	})
	_, body := get("/integrations/probe/metrics?index=0")
	assert.ElementsMatch(t, []string{"# TYPE uncommitted gauge", `uncommitted{group="a"} 3`, "# TYPE lag_sum gauge", "lag_sum 4"}, strings.Split(strings.TrimSpace(body), "\n"))
	code, body := get("/integrations/probe/metrics?index=1")
	assert.Equal(t, http.StatusBadGateway, code)
	assert.Equal(t, "The exporter gave no metrics: its page cannot be read\n", body)
}

func TestOnlyWhatIsServedShows(t *testing.T) {
	for served, want := range map[bool]int{true: http.StatusOK, false: http.StatusNotFound} {
		_, get := beside(t, metricsplan.Exporter{Served: served, Targets: []metricsplan.ExporterTarget{{Path: "/metrics"}}})
		code, _ := get("/integrations/probe/metrics")
		assert.Equal(t, want, code)
		_, body := get(discoveryPage)
		assert.Equal(t, served, strings.Contains(body, "targets"))
	}
}

func TestReadinessFollowsTheExporter(t *testing.T) {
	s, _ := beside(t, metricsplan.Exporter{})
	assert.Empty(t, s.NotReady(t.Context()))
	s.Apply(t.Context(), &metricsplan.Exporter{Port: 0}) // Nothing can listen there.
	assert.Contains(t, s.NotReady(t.Context()), "does not listen")
	s.Apply(t.Context(), nil)
	assert.Empty(t, s.NotReady(t.Context()))
}

func TestARelayDialsThroughTheGuard(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	byName := strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	ask := func(s *Sidecar) string {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close()
		go s.accept(t.Context(), listener, byName)
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
		require.NoError(t, err)
		defer conn.Close()
		_, _ = io.WriteString(conn, "GET / HTTP/1.0\r\n\r\n") // A refusal may come first.
		answer, _ := io.ReadAll(conn)
		return string(answer)
	}

	guarded := New(slog.New(slog.DiscardHandler))
	_, err := guarded.dial(t.Context(), byName)
	require.ErrorIs(t, err, dial.ErrForbidden)
	assert.Empty(t, ask(guarded))
	assert.Zero(t, requests.Load())

	open := New(slog.New(slog.DiscardHandler))
	open.dial = func(ctx context.Context, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	assert.Contains(t, ask(open), "200 OK")
}
