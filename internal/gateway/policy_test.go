package gateway

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

func TestCallersMustAuthenticate(t *testing.T) {
	t.Parallel()
	clusters := east(newRemote(t, echo).route)
	h := start(t, DefaultOptions(), clusters)
	with := func(authorization, path string) int {
		return h.do(call{path: path, header: http.Header{"Authorization": {authorization}}}).code
	}
	const ready, second = root + "/-/ready", "the-callers-second-token"
	for _, wrong := range []string{"", "Bearer", callerToken, "Bearer " + callerToken + "x", "Basic " + callerToken, "Bearer " + second} {
		assert.Equal(t, http.StatusUnauthorized, with(wrong, ready), wrong)
	}
	assert.Equal(t, http.StatusUnauthorized, with("", "/clusters/ops/absent/prometheus"), "a stranger must not learn which clusters exist")
	assert.Equal(t, http.StatusOK, with("Basic "+base64.StdEncoding.EncodeToString([]byte("any:"+callerToken)), ready))

	h.Apply(unitsOf(t, clusters, callerToken, second+"\n"))
	assert.Equal(t, http.StatusOK, with("bearer "+callerToken, ready))
	assert.Equal(t, http.StatusOK, with("Bearer "+second, ready))
	h.Apply(unitsOf(t, clusters))
	assert.Equal(t, http.StatusUnauthorized, with("Bearer "+second, ready))
}

func TestAllowLists(t *testing.T) {
	t.Parallel()
	switches := map[string]gatewayplan.Allow{"": {}, "silences": {Silences: true}, "write": {Write: true}, "admin": {Admin: true}}
	for kind, calls := range map[gatewayplan.Kind]map[string]string{
		gatewayplan.Prometheus: {
			"POST /api/v1/query_range": "", "POST /api/v1/read": "", "GET /api/v1/label/a.b/values": "", "HEAD /-/ready": "", "GET /federate": "",
			"POST /api/v1/write": "write", "PUT /api/v1/admin/tsdb/delete_series": "admin", "POST /-/quit": "admin", "GET /debug/pprof/heap": "admin",
			"GET /api/v1/admin/tsdb/delete_series": "never", "DELETE /api/v1/series": "never", "GET /api/v1/label/a/b/values": "never",
			"GET /api/v1/query/": "never", "GET /API/v1/query": "never", "get /api/v1/query": "never", "GET /": "never",
			"GET /api/v1/status/config": "never", "GET /api/v1/scrape_pools/config": "never",
		},
		gatewayplan.Alertmanager: {
			"GET /api/v2/alerts/groups": "", "GET /api/v2/silence/1": "", "POST /api/v2/silences": "silences", "DELETE /api/v2/silence/1": "silences",
			"POST /api/v2/alerts": "write", "POST /-/reload": "admin", "POST /api/v1/query": "never",
		},
		gatewayplan.Grafana: {
			"GET /api/health": "", "GET /api/dashboards/uid/a": "", "GET /api/annotations/1": "", "POST /api/ds/query": "write", "DELETE /api/folders/a": "write",
			"GET /api/admin/settings": "never", "GET /api/dashboards/uid/a/public-dashboards": "never", "GET /api/folders/a/permissions": "never",
			"DELETE /api/dashboards/uid/a/public-dashboards/b": "never",
		},
		gatewayplan.Other: {"GET /own/a/b": "", "POST /ask": "", "POST /own/a": "write", "GET /owner": "never", "PUT /else": "never"},
	} {
		for on, allow := range switches {
			spec := gatewayplan.Service{Kind: kind, Allow: allow}
			if kind == gatewayplan.Other {
				spec.ReadPaths, spec.QueryPaths = []string{"/own/*"}, []string{"/ask"}
			}
			s := &service{Service: spec, endpoints: spec.Endpoints()}
			for call, needs := range calls {
				method, path, _ := strings.Cut(call, " ")
				passes := s.check(method, path) == nil
				assert.Equal(t, needs == "" || needs == on, passes, "%s %s with %q on", kind, call, on)
				if passes {
					verb := map[string]string{"GET": "get", "HEAD": "get", "POST": "create", "PUT": "update", "DELETE": "delete"}[method]
					assert.Contains(t, spec.Verbs(), verb, "%s %s", kind, call)
				}
			}
		}
	}
	assert.Equal(t, []string{"get"}, gatewayplan.Service{Kind: gatewayplan.Alertmanager}.Verbs())
}

func TestAServicesOwnPathsOpenNothingThatNeedsASwitch(t *testing.T) {
	t.Parallel()
	for kind, calls := range map[gatewayplan.Kind][]string{
		gatewayplan.Prometheus:   {"POST /api/v1/admin/tsdb/delete_series", "POST /api/v1/write", "POST /-/quit", "GET /debug/pprof/", "GET /debug/pprof/heap"},
		gatewayplan.Alertmanager: {"POST /api/v2/silences", "POST /api/v2/alerts"},
		gatewayplan.Grafana:      {"POST /api/dashboards/db"},
	} {
		spec := gatewayplan.Service{Kind: kind, QueryPaths: []string{"/*"}}
		s := &service{Service: spec, endpoints: spec.Endpoints()}
		assert.Nil(t, s.check(http.MethodGet, "/api/v1/status/config"))
		for _, call := range calls {
			method, path, _ := strings.Cut(call, " ")
			assert.NotNil(t, s.check(method, path), "%s %s", kind, call)
		}
	}
}

var ambiguousSegments = []string{
	"..", ".", "", "%2e%2e", ".%2E", "%252e%252e", "a%2fb", "..%2f..", "a%5cb", "..;", "a%3bb", "a%3fb", "a%23b", "a%00", "a%0d%0a", "..%20", "%c0%ae", "%ef%bc%8f",
}

func TestAmbiguousPathsAreRefused(t *testing.T) {
	t.Parallel()
	h := start(t, DefaultOptions(), east(newRemote(t, echo).route))
	for _, segment := range ambiguousSegments {
		assert.Equal(t, http.StatusBadRequest, h.get(root+"/api/v1/label/"+segment+"/values").code, segment)
	}
	assert.Equal(t, "GET /api/v1/label/gr%C3%B6%C3%9Fe/values?a=%2F.. ", h.get(root+"/api/v1/%6cabel/größe/values?a=%2F..").body)
	for _, absent := range []string{"/", "/clusters/ops/east", "/clusters/ops/west/prometheus/metrics", "/clusters/ops/east/loki/metrics"} {
		assert.Equal(t, gatewayplan.LinkRoute, h.get(absent).link, absent)
	}
	assert.Equal(t, gatewayplan.LinkPolicy, h.do(call{path: root + "/metrics", header: http.Header{"Upgrade": {"websocket"}, "Connection": {"Upgrade"}}}).link)
}

// What passes must name the same place after any further decoding and cleaning.
func FuzzPath(f *testing.F) {
	for _, segment := range append(ambiguousSegments, "job", "a b/c/") {
		f.Add(root + "/api/v1/label/" + segment + "/values")
	}
	f.Add("/clusters/ops/east/")
	f.Add("/proxy/b?c")
	asked := &url.URL{Scheme: "https", Host: "api", Path: "/proxy/a"}
	s := &service{cluster: &cluster{server: &url.URL{}}, publicPath: root, proxyPath: "/proxy"}
	f.Fuzz(func(t *testing.T, uri string) {
		if location, ok := s.publicLocation(asked, uri); ok {
			to, err := url.Parse(location)
			require.NoError(t, err)
			require.Empty(t, to.Host)
			require.True(t, strings.HasPrefix(path.Clean(to.Path)+"/", root+"/"), location)
		}
		u, err := url.ParseRequestURI(uri)
		if err != nil || !isPlain(u) {
			return
		}
		target, ok := split(u.Path)
		if !ok {
			return
		}
		judged := strings.TrimSuffix("/proxy"+target.path, "/")
		require.Equal(t, strings.TrimSuffix(u.Path, "/"), strings.TrimSuffix("/"+target.cluster+"/"+target.service+target.path, "/"))
		seen := (&url.URL{Path: judged}).EscapedPath()
		for range 3 {
			again, err := url.Parse(strings.ReplaceAll(seen, `\`, "/"))
			require.NoError(t, err)
			seen, _, _ = strings.Cut(path.Clean(again.Path), ";")
			require.Equal(t, judged, seen)
		}
	})
}

func TestOnlyListedHeadersCross(t *testing.T) {
	t.Parallel()
	received := make(chan http.Header, 1)
	options := DefaultOptions()
	require.NoError(t, options.addHeader("x-scope-orgid"))
	require.Error(t, options.addHeader("impersonate-user"))
	h := start(t, options, east(newRemote(t, func(w http.ResponseWriter, r *http.Request) {
		received <- r.Header
		w.Header().Set("Set-Cookie", "a=b")
		w.Header().Set(gatewayplan.FailureHeader, "forged")
		w.Header().Set("Etag", "1")
	}).route))
	got := h.do(call{path: root + "/metrics", header: http.Header{
		"Cookie": {"private"}, "Impersonate-User": {"private"}, "Proxy-Authorization": {"private"}, "X-Http-Method-Override": {"private"},
		"X-Id-Token": {"private"}, "Accept": {"a/b"}, "X-Scope-Orgid": {"team"},
	}})
	header := <-received
	for name, values := range header {
		assert.NotContains(t, values, "private", name)
	}
	assert.Subset(t, header, http.Header{"Authorization": {"Bearer cluster-token"}, "Accept": {"a/b"}, "X-Scope-Orgid": {"team"}})
	assert.Empty(t, got.link)
	assert.Empty(t, got.header["Set-Cookie"])
	assert.Equal(t, "1", got.header.Get("Etag"))
}

func TestRedirectsAndPagesLeadNowhereElse(t *testing.T) {
	t.Parallel()
	r := newRemote(t, func(w http.ResponseWriter, r *http.Request) {
		if to := r.FormValue("to"); to != "" {
			w.Header().Set("Location", strings.ReplaceAll(to, "HOST", r.Host))
			w.WriteHeader(http.StatusFound)
		}
		_, _ = w.Write([]byte(`<html><a href="/next">`))
	})
	r.route.Services[0].PathPrefix = "/prefix"
	h := start(t, DefaultOptions(), east(r.route))
	for to, want := range map[string]string{
		"/prefix/a?b=c": root + "/a?b=c", "a": root + "/a", "http://HOST/prefix/a": root + "/a",
		"/prefixed": "", "../a": "", "/../../secrets": "", "//elsewhere.invalid/prefix": "", "/prefix/%252e%252e/a": "", "": "",
	} {
		got := h.get(root + "/metrics?to=" + url.QueryEscape(to))
		assert.Equal(t, want, got.header.Get("Location"), to)
		assert.Equal(t, want == "", got.link == gatewayplan.LinkService, to)
		assert.NotContains(t, got.body, "href", to)
	}
}

func TestRequestSizeIsLimited(t *testing.T) {
	t.Parallel()
	options := DefaultOptions()
	options.MaxRequestBytes = 2 * replayBytes
	h := start(t, options, east(newRemote(t, echo).route))
	post := func(size int, announced bool) reply {
		c := call{method: http.MethodPost, path: root + "/api/v1/query", body: strings.NewReader(strings.Repeat("q", size))}
		if !announced {
			c.body = struct{ *strings.Reader }{c.body.(*strings.Reader)}
		}
		return h.do(c)
	}
	for _, announced := range []bool{true, false} {
		assert.Equal(t, "POST /api/v1/query qqq", post(3, announced).body)
		assert.Equal(t, 2*replayBytes+1, strings.Count(post(2*replayBytes, announced).body, "q"))
		assert.Equal(t, http.StatusRequestEntityTooLarge, post(2*replayBytes+1, announced).code)
	}
}
