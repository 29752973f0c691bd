package remotecluster

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// front is an address of the test's API server, which plays the remote cluster too. That server judges every
// token and Role. As no Service exists it dials nothing, and the front answers for the service.
type front struct {
	*httptest.Server
	api *httputil.ReverseProxy

	// intercept, if set, answers in place of the API server, and services in place of a healthy service.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	services  atomic.Pointer[http.HandlerFunc]

	mu     sync.Mutex
	writes []string
	// tokens are those of the requests that reached a service.
	tokens []string
}

func newFront(t *testing.T, server *rest.Config) *front {
	target, err := url.Parse(server.Host)
	require.NoError(t, err)
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(server))
	require.NoError(t, err)
	quiet := log.New(io.Discard, "", 0)
	f := &front{}
	f.api = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, ErrorLog: quiet}
	f.Server = httptest.NewUnstartedServer(f)
	f.EnableHTTP2, f.Config.ErrorLog = true, quiet
	f.StartTLS()
	t.Cleanup(func() {
		f.CloseClientConnections()
		f.Close()
	})
	return f
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if intercept := f.intercept.Load(); intercept != nil && (*intercept)(w, r) {
		return
	}
	if !strings.Contains(r.URL.Path, "/proxy/") {
		if r.Method != http.MethodGet {
			f.note(&f.writes, r.Method+" "+r.URL.Path)
		}
		f.api.ServeHTTP(w, r)
		return
	}
	// The API server answers without reading the body, which can break off a request that is still sending one.
	_, _ = io.Copy(io.Discard, r.Body)
	r.Body, r.ContentLength = http.NoBody, 0
	verdict := httptest.NewRecorder()
	if f.api.ServeHTTP(verdict, r); verdict.Code != http.StatusNotFound {
		w.WriteHeader(verdict.Code)
		_, _ = verdict.Body.WriteTo(w)
		return
	}
	f.note(&f.tokens, bearerOf(r))
	if services := f.services.Load(); services != nil {
		(*services)(w, r)
		return
	}
	healthyService(w, r)
}

func healthyService(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, map[string]string{
		"buildinfo": `{"data":{"version":"3.1.0"}}`, "status": `{"versionInfo":{"version":"0.28.0"}}`, "health": `{"version":"12.0.1"}`,
	}[path.Base(r.URL.Path)])
}

func bearerOf(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func (f *front) note(list *[]string, entry string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	*list = append(*list, entry)
}

func (f *front) read(list *[]string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return append([]string(nil), *list...)
}

func (f *front) lastToken() string {
	tokens := append([]string{""}, f.read(&f.tokens)...)
	return tokens[len(tokens)-1]
}

func (f *front) answerWith(intercept func(http.ResponseWriter, *http.Request) bool) {
	f.intercept.Store(&intercept)
}

// refuse answers as an API server does, and returns true for the sake of an intercept.
func refuse(w http.ResponseWriter, code int, reason metav1.StatusReason) bool {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","code":%d,"reason":%q}`, code, reason)
	return true
}

// fail answers as a load balancer with nothing behind it, whose page repeats the request's headers.
func (f *front) fail() {
	f.answerWith(func(w http.ResponseWriter, r *http.Request) bool {
		http.Error(w, fmt.Sprint(r.Header), http.StatusBadGateway)
		return true
	})
}

// hang never answers, and returns a count of those who wait.
func (f *front) hang() *atomic.Int32 {
	var waiting atomic.Int32
	f.answerWith(func(_ http.ResponseWriter, r *http.Request) bool {
		waiting.Add(1)
		<-r.Context().Done()
		return true
	})
	return &waiting
}

func (f *front) authority() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.Certificate().Raw})
}

func (f *front) kubeconfig(token string) string {
	return kubeconfigText("server: "+f.URL+", certificate-authority-data: "+base64.StdEncoding.EncodeToString(f.authority()), "token: "+token)
}

func kubeconfigText(cluster, user string) string {
	return `apiVersion: v1
kind: Config
current-context: main
contexts: [{name: main, context: {cluster: there, user: admin}}]
clusters: [{name: there, cluster: {` + cluster + `}}]
users: [{name: admin, user: {` + user + `}}]
`
}
