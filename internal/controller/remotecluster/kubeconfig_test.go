package remotecluster

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

const aServer = "server: https://api.example.com:6443"

var plainKubeconfig = kubeconfigText(aServer, "token: canary")

func TestKubeconfigsAsUsersSaveThem(t *testing.T) {
	asJSON, err := yaml.YAMLToJSON([]byte(plainKubeconfig))
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(string(asJSON))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain":                       plainKubeconfig,
		"by Notepad":                  "\ufeff" + strings.ReplaceAll(plainKubeconfig, "\n", "\r\n"),
		"JSON, by PowerShell":         wide,
		"no current context":          strings.Replace(plainKubeconfig, "current-context: main", "", 1),
		"no kind":                     strings.Replace(plainKubeconfig, "apiVersion: v1\nkind: Config", "", 1),
		"no scheme, a slash":          kubeconfigText("server: api.example.com:6443/", "token: canary"),
		"a token from a block":        kubeconfigText(aServer, `token: "canary\n"`),
		"beside a user that has exec": strings.Replace(plainKubeconfig, "users: [", "users: [{name: cloud, user: {exec: {command: aws}}}, ", 1),
	} {
		if k, err := parseKubeconfig([]byte(text), ""); assert.NoError(t, err, name) {
			assert.Equal(t, []string{"https://api.example.com:6443", "canary", ""}, []string{k.endpoint.Server, k.admin.BearerToken, k.endpoint.Token}, name)
		}
	}
}

func TestRefusedKubeconfigs(t *testing.T) {
	// A library that opened this file would complain that it is absent.
	absent := t.TempDir() + "/canary"
	user := func(fields string) string { return kubeconfigText(aServer, fields) }
	cluster := func(fields string) string { return kubeconfigText(fields, "token: canary") }
	for text, want := range map[string]string{
		user("exec: {command: " + absent + "}"):                         "exec would run",
		user("auth-provider: {name: oidc, config: {id-token: canary}}"): "auth-provider would",
		user("token: canary, tokenFile: " + absent):                     "tokenFile names a file",
		user("client-certificate: " + absent):                           "client-certificate names a file",
		user("client-key: " + absent):                                   "client-key names a file",
		cluster(aServer + ", certificate-authority: " + absent):         "certificate-authority names a file",
		cluster(aServer + ", certificate-authority-data: Y2FuYXJ5"):     "no PEM certificate",
		cluster(aServer + ", certificate-authority-data: DATA+OMITTED"): "--flatten",
		cluster(aServer + ", proxy-url: 'ftp://me:canary@proxy'"):       "proxy-url must be",
		cluster("server: http://api.example.com"):                       "must be https",
		cluster("server: 'https://me:canary@api.example.com'"):          "must be https",
		cluster(""):                       "must be https",
		user("token: REDACTED"):           "--flatten",
		user(`token: "canary\ncanary"`):   "line break",
		user("client-key-data: Y2FuYXJ5"): "give both",
		user("client-key-data: Y2FuYXJ5, client-certificate-data: Y2FuYXJ5"): "PEM",
		user(""):                            "no credential",
		user("client-key-data: canary!"):    "is not base64",
		user("token: [canary]"):             "does not decode",
		user("token: *canary"):              "does not decode",
		plainKubeconfig + "\tkey: canary\n": "see line 7",
		"":                                  "no context",
		base64.StdEncoding.EncodeToString([]byte(plainKubeconfig)):                                        "base64 twice",
		strings.Replace(plainKubeconfig, "current-context: main", "current-context: b", 1):                `one of ["main"]`,
		strings.Replace(plainKubeconfig, "users: [", "users: [{name: admin, user: {token: canary}}, ", 1): "does not decode",
	} {
		_, err := newRemote([]byte(text), "", time.Second)
		if assert.ErrorContains(t, err, want, text) {
			assert.NotContains(t, err.Error(), "canary")
		}
	}
}

func TestTheSpecChoosesTheContext(t *testing.T) {
	text := strings.NewReplacer(
		"contexts: [", "contexts: [{name: other, context: {cluster: there, user: other}}, ",
		"users: [", "users: [{name: other, user: {token: theirs}}, ").Replace(plainKubeconfig)
	k, err := parseKubeconfig([]byte(text), "other")
	require.NoError(t, err)
	assert.Equal(t, "theirs", k.admin.BearerToken)
}

func TestRequestsGoThroughProxyURL(t *testing.T) {
	asked := make(chan *http.Request, 1)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	proxyURL := strings.Replace(proxy.URL, "://", "://me:canary@", 1)
	r, err := newRemote([]byte(kubeconfigText("server: https://127.0.0.1:1, proxy-url: '"+proxyURL+"'", "token: secret")), "", patience)
	require.NoError(t, err)
	assert.Equal(t, proxyURL, r.endpoint.ProxyURL)

	failure := r.explain("", r.Get(t.Context(), client.ObjectKey{Namespace: "a", Name: "b"}, &corev1.ServiceAccount{}))
	assert.Equal(t, reasonUnreachable, failure.reason)
	assert.NotContains(t, failure.message, "canary")
	require.Len(t, asked, 1)
	request := <-asked
	assert.Equal(t, "CONNECT 127.0.0.1:1", request.Method+" "+request.Host)
	assert.NotEmpty(t, request.Header.Get("Proxy-Authorization"))
}

// Go reads the proxy's variables once, so they are set before any test runs. Loopback is exempt from them.
func TestMain(m *testing.M) {
	if err := os.Setenv("HTTPS_PROXY", "http://operator:canary@127.0.0.1:1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestTheOperatorsProxyIsNotLent(t *testing.T) {
	k, err := parseKubeconfig([]byte(plainKubeconfig), "")
	require.NoError(t, err)
	require.NotNil(t, k.admin.Proxy, "client-go would turn to the environment")
	proxy, err := k.admin.Proxy(httptest.NewRequest(http.MethodGet, k.admin.Host, nil))
	require.NoError(t, err)
	assert.Nil(t, proxy)
}

func TestAnOversizedAnswerIsNotRead(t *testing.T) {
	f := newFront(t, &rest.Config{})
	f.answerWith(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"kind":"ServiceAccount","apiVersion":"v1","filler":"%s"}`, strings.Repeat("x", maxAnswerBytes))
		return true
	})
	r, err := newRemote([]byte(f.kubeconfig("secret")), "", patience)
	require.NoError(t, err)
	err = r.Get(t.Context(), client.ObjectKey{Namespace: "a", Name: "b"}, &corev1.ServiceAccount{})
	require.Error(t, err)
	assert.ErrorContains(t, r.explain("", err), "more than 8 MiB")
}

func FuzzParseKubeconfig(f *testing.F) {
	f.Add(plainKubeconfig)
	f.Add(kubeconfigText(aServer+", proxy-url: socks5://proxy", "username: a, password: b, as: c"))
	f.Fuzz(func(t *testing.T, text string) {
		if k, err := parseKubeconfig([]byte(text), ""); err == nil {
			assert.Empty(t, k.admin.CAFile+k.admin.CertFile+k.admin.KeyFile+k.admin.BearerTokenFile+k.endpoint.Token)
			assert.True(t, k.admin.ExecProvider == nil && k.admin.AuthProvider == nil)
			assert.True(t, strings.HasPrefix(strings.ToLower(k.admin.Host), "https://"))
		}
	})
}
