//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/golang/snappy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"gleaner.dev/gleaner/internal/inspect/explain"
)

const (
	// explainHostile would retitle a terminal, clear it, forge a line and reverse what follows.
	explainHostile = "\x1b]0;owned\a\x1b[2J\r\nforged\u202e"
	explainCanary  = "explain-canary-value"
)

var explainProgram = filepath.Join("dist", runtime.GOARCH, "gleaner")

// explainWorld is one running agent, with two shards and a log shipper, and all of testdata/explain*.yaml.
type explainWorld struct{ home, guest string }

func newExplainWorld(t *testing.T) explainWorld {
	m := newTeam(t, "explain")
	edit(t, m.namespace, func() { m.namespace.Labels[podSecurityLabel], m.namespace.Labels["explain"] = "privileged", m.name })
	guest := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: m.name + "-guest", Labels: map[string]string{"explain": m.name}}}
	create(t, guest)
	t.Cleanup(func() { require.NoError(t, cluster.Delete(context.Background(), guest)) })
	consent := m.binding.DeepCopy()
	consent.Namespace = guest.Name
	own := &metav1.LabelSelector{MatchLabels: map[string]string{"agent": "main"}}
	m.agent.Spec.Metrics.InstanceSelector, m.agent.Spec.Logs.InstanceSelector, m.agent.Spec.Integrations.Selector = own, own, own
	m.agent.Spec.Metrics.Shards = new(int32(2))

	server := serve(t, explainServer)
	service, endpoints := serviceFor(m.name, "server", server)
	create(t, append(endpoints, service, m.binding, consent)...)
	eventually(t, "pods can be created", func(c *assert.CollectT) { get(c, &corev1.ServiceAccount{ObjectMeta: named(m.name, "default")}) })
	fill := []string{
		"HOME", m.name, "SERVER", server.Listener.Addr().String(), "NODE", nodeIP, "CANARY", explainCanary,
		`"HOSTILE"`, strconv.QuoteToASCII(explainHostile),
	}
	applyTemplate(t, m.name, "explain.yaml", fill...)
	applyTemplate(t, guest.Name, "explain-guest.yaml", fill...)
	create(t, m.agent)
	for namespace, user := range map[string]string{m.name: "viewer", guest.Name: "tenant"} {
		create(t, &rbacv1.Role{ObjectMeta: named(namespace, user), Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"pods", "services", "events", "secrets", "namespaces"}, Verbs: []string{"get", "list"}},
			{APIGroups: []string{"monitoring.coreos.com", "monitoring.grafana.com"}, Resources: []string{"*"}, Verbs: []string{"get", "list"}},
		}}, &rbacv1.RoleBinding{
			ObjectMeta: named(namespace, user), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: user},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
		})
	}
	return explainWorld{m.name, guest.Name}
}

// explainServer is the targets and the stores.
func explainServer(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	body, _ := io.ReadAll(r.Body)
	switch r.URL.Path {
	case "/metrics":
		fmt.Fprint(w, "first 1\nsecond 2\n")
	case "/poison":
		fmt.Fprint(w, "first 1\npoison 2\n")
	case "/hostile":
		fmt.Fprint(w, "first 1\n"+explainHostile+" 2\n")
	case "/locked":
		w.WriteHeader(http.StatusUnauthorized)
	case "/store/picky":
		if series, _ := snappy.Decode(nil, body); bytes.Contains(series, []byte("poison")) {
			http.Error(w, "the series poison is over a limit", http.StatusBadRequest)
		}
	case "/store":
	default:
		http.NotFound(w, r)
	}
}

// explainRun returns what the program wrote, and its exit code.
func explainRun(t require.TestingT, program string, args ...string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr = &out, &errs
	_ = command.Run() // The exit code says it all.
	require.NotNil(t, command.ProcessState, "%s does not start", program)
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

func explainResult(t require.TestingT, args ...string) (result explain.Result, code int) {
	stdout, stderr, code := explainRun(t, explainProgram, append([]string{"explain", "--output=json"}, args...)...)
	require.NoError(t, json.Unmarshal([]byte(stdout), &result), stderr)
	return result, code
}

// explainThrough returns the flags for an API server whose answers pass through a function.
func explainThrough(t *testing.T, pass func(path string, body []byte) []byte) []string {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("GLEANER_LAB")+"/kubeconfig")
	require.NoError(t, err)
	address, err := url.Parse(config.Host)
	require.NoError(t, err)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(address)
		r.Out.Header.Del("Accept-Encoding")
	}}
	proxy.Transport, err = rest.TransportFor(config)
	require.NoError(t, err)
	proxy.ModifyResponse = func(response *http.Response) error {
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		response.Header.Del("Content-Length")
		response.Body = io.NopCloser(bytes.NewReader(pass(response.Request.URL.Path, body)))
		return err
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return []string{"--server", server.URL}
}
