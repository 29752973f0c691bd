package conformance

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

// echo exposes one series, whose labels describe the request.
func echo(w http.ResponseWriter, r *http.Request) {
	_, _ = fmt.Fprintf(w, "echo{auth=%q,extra=%q,proxy_auth=%q,host=%q,path=%q,proto=%q,agent=%q,timeout=%q%s} 1\n",
		r.Header.Get("Authorization"), strings.Join(r.Header.Values("X-Extra"), " "), r.Header.Get("Proxy-Authorization"),
		r.Host, r.RequestURI, r.Proto, r.UserAgent(), r.Header.Get("X-Prometheus-Scrape-Timeout-Seconds"), describeTLS(r.TLS))
}

func basic(credentials string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))
}

func label(name, value string) string { return fmt.Sprintf("%s=%q", name, value) }

func TestCredentials(t *testing.T) {
	address := metricstest.Exporter(t, echo)
	// The file named secret holds "one" and then "two".
	for fields, want := range map[string][]string{
		"basic_auth: {username: u, password: p}":                  {label("auth", basic("u:p"))},
		"basic_auth: {username: u, password_file: secret}":        {label("auth", basic("u:one")), label("auth", basic("u:two"))},
		"basic_auth: {username_file: secret}":                     {label("auth", basic("one:")), label("auth", basic("two:"))},
		"bearer_token: t":                                         {`auth="Bearer t"`},
		"bearer_token_file: secret":                               {`auth="Bearer one"`, `auth="Bearer two"`},
		"authorization: {credentials: t}":                         {`auth="Bearer t"`},
		"authorization: {type: Token, credentials_file: secret}":  {`auth="Token one"`, `auth="Token two"`},
		"http_headers: {X-Extra: {values: [a, b], secrets: [c]}}": {`extra="a b c"`},
		"http_headers: {X-Extra: {values: [a], files: [secret]}}": {`extra="a one"`, `extra="a two"`},
		"honor_labels: false":                                     {`agent="Gleaner/`},
	} {
		t.Run(fields, func(t *testing.T) {
			t.Parallel()
			a := newAgent(t)
			a.write("secret", "one\n")
			a.scrape(address, fields)
			a.sees(want[0])
			a.write("secret", "two\n")
			a.sees(want[len(want)-1])
		})
	}
}

func TestAMissingCredentialsFileFailsScrapesUntilItAppears(t *testing.T) {
	t.Parallel()
	a := newAgent(t)
	a.scrape(metricstest.Exporter(t, echo), "bearer_token_file: late")
	a.fails("late")
	require.Empty(t, a.Samples("echo"))
	a.write("late", "t")
	a.sees(`auth="Bearer t"`)
}

func TestOAuth2(t *testing.T) {
	t.Parallel()
	var issued atomic.Int32
	authority := newAuthority(t)
	tokens := serveTLS(t, authority.serverConfig(t), func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"token_type":"Bearer","expires_in":3600,"access_token":"%s/%s/%s/%s/%s/%d"}`,
			id, secret, r.FormValue("grant_type"), r.FormValue("scope"), r.FormValue("audience"), issued.Add(1))
	})
	a := newAgent(t)
	a.write("secret", "one")
	a.write("ca.pem", authority.cert)
	a.scrape(metricstest.Exporter(t, echo), "oauth2: {client_id: id, client_secret_file: secret, scopes: [a, b], "+
		"endpoint_params: {audience: c}, tls_config: {ca_file: ca.pem}, token_url: 'https://"+tokens+"'}")
	a.Await(t, 2, `auth="Bearer id/one/client_credentials/a b/c/1"`)
	a.write("secret", "two")
	a.sees(`auth="Bearer id/two/client_credentials/a b/c/`)
}

func TestRedirects(t *testing.T) {
	elsewhere := strings.Replace(metricstest.Exporter(t, echo), "127.0.0.1", "localhost", 1)
	address := metricstest.Exporter(t, func(w http.ResponseWriter, r *http.Request) {
		if to := map[string]string{"/near": "/moved?a=b", "/far": "http://" + elsewhere + "/far", "/loop": "/loop"}[r.URL.Path]; to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		echo(w, r)
	})
	eachJob(t, address, nil, map[string]func(*agent){
		"metrics_path: /near, bearer_token: t":         sees(`path="/moved?a=b"`, `auth="Bearer t"`, `timeout="0.5"`),
		"metrics_path: /near, follow_redirects: false": fails("302"),
		"metrics_path: /loop":                          fails("redirects"),
		"metrics_path: /far, bearer_token: t": func(a *agent) {
			sample := a.Await(a.t, 1, label("host", elsewhere))[0]
			require.Empty(a.t, sample.Labels.Get("auth"), "credentials stay with their host")
		},
	})
}

func sees(fragments ...string) func(*agent) { return func(a *agent) { a.sees(fragments...) } }

func fails(cause string) func(*agent) {
	return func(a *agent) {
		a.fails(cause)
		require.Empty(a.t, a.Samples("echo"))
	}
}

// eachJob runs a check against a collector of its own for each job, given by its fields.
func eachJob(t *testing.T, address string, files map[string]string, checks map[string]func(*agent)) {
	for fields, check := range checks {
		t.Run(fmt.Sprintf("%.70s", fields), func(t *testing.T) {
			a := newAgent(t)
			for name, content := range files {
				a.write(name, content)
			}
			a.scrape(address, fields)
			check(a)
		})
	}
}

func TestProxies(t *testing.T) {
	DisableDNS(t)
	authority := newAuthority(t)
	secure := serveTLS(t, authority.serverConfig(t), echo)
	proxy := metricstest.Exporter(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodConnect:
			echo(w, r)
		case r.Header.Get("X-Pass") != "word" || r.Host != serverName+":443":
			w.WriteHeader(http.StatusForbidden)
		default:
			tunnel(t, w, secure)
		}
	})
	t.Setenv("HTTP_PROXY", "http://"+proxy)
	t.Setenv("NO_PROXY", "other.test")
	via, proxied := "proxy_url: 'http://"+proxy+"'", `path="http://`+serverName+`/metrics"`
	const https, direct = ", scheme: https, tls_config: {ca_file: ca.pem}", "lookup " + serverName
	eachJob(t, serverName, map[string]string{"ca.pem": authority.cert}, map[string]func(*agent){
		via:                                     sees(proxied),
		"proxy_url: 'http://u:p@" + proxy + "'": sees(proxied, label("proxy_auth", basic("u:p"))),
		via + ", no_proxy: other.test":          sees(proxied),
		via + ", no_proxy: 'other.test,.test'":  fails(direct),
		"proxy_from_environment: true":          sees(proxied),
		"proxy_from_environment: false":         fails(direct),
		via + https:                             fails("Forbidden"),
		via + https + ", proxy_connect_header: {X-Pass: [word]}": sees(`path="/metrics"`, label("sni", serverName)),
	})
}

func tunnel(t *testing.T, w http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	if !assert.NoError(t, err) {
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if !assert.NoError(t, err) {
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, server)
	}()
	_, _ = io.Copy(server, client)
}

// Hand-written exporters frame their responses in every way that HTTP allows.
func TestResponseFraming(t *testing.T) {
	const ok, sized = "HTTP/1.1 200 OK\r\n", "Content-Length: 4\r\n\r\nm 1\n"
	for name, c := range map[string]struct {
		response string
		// requests is how many the server answers on one connection before it hangs up.
		requests int
	}{
		"HTTP/1.0 until close":   {"HTTP/1.0 200 OK\r\n\r\nm 1\n", 1},
		"HTTP/1.1 until close":   {ok + "\r\nm 1\n", 1},
		"bare newlines":          {"HTTP/1.1 200\ncontent-length:4\n\nm 1\n", 99},
		"chunks and a trailer":   {ok + "Transfer-Encoding: Chunked\r\n\r\n1;x=y\r\nm\r\n3\r\n 1\n\r\n0\r\nX-Sum: 1\r\n\r\n", 99},
		"informational first":    {"HTTP/1.1 103 Early Hints\r\nLink: </>\r\n\r\n" + ok + sized, 99},
		"long and folded header": {ok + "X-Long: " + strings.Repeat("x", 70_000) + "\r\n y\r\n" + sized, 99},
		"announced close":        {ok + "Connection: close\r\n" + sized, 1},
		"idle connection closed": {ok + sized, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newAgent(t)
			a.scrape(serveRaw(t, c.response, c.requests), "")
			a.Await(t, 3, `__name__="m"`)
			// A busy machine may make a scrape time out, but nothing else may fail.
			for _, target := range a.collector.Status().ActiveTargets {
				require.Regexp(t, "^$|scrape_timeout", target.LastError)
			}
		})
	}
}

func serveRaw(t *testing.T, response string, requests int) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				reader := bufio.NewReader(conn)
				for range requests {
					if _, err := http.ReadRequest(reader); err != nil {
						return
					}
					_, _ = io.WriteString(conn, response)
				}
			}()
		}
	}()
	return listener.Addr().String()
}

func TestAConnectionIsReused(t *testing.T) {
	t.Parallel()
	a := newAgent(t)
	a.scrape(metricstest.Exporter(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "m{from=%q} 1\n", r.RemoteAddr)
	}), "")
	metricstest.WaitFor(t, "two scrapes come from one port", func() bool {
		samples := a.Samples("from=")
		n := len(samples)
		return n >= 2 && !samples[n-1].Stale() && samples[n-1].Labels.Get("from") == samples[n-2].Labels.Get("from")
	})
}
