//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"gleaner.dev/gleaner/api/v1alpha1"
)

var (
	// A canary is found by its start, which URL encoding keeps and a shortened message still has.
	canary        = regexp.MustCompile(`(?i)c4nary[a-z]*`)
	base64Run     = regexp.MustCompile(`[A-Za-z0-9+/]{8,}`)
	percentEscape = regexp.MustCompile(`%[0-9A-F]{2}`)
)

// canariesIn finds those that are plain, URL-encoded or in base64.
func canariesIn(text string) []string {
	text = percentEscape.ReplaceAllStringFunc(text, func(escape string) string {
		character, _ := url.PathUnescape(escape)
		return character
	})
	found := canary.FindAllString(text, -1)
	for _, encoded := range base64Run.FindAllString(text, -1) {
		for offset := range 4 {
			decoded, _ := base64.RawStdEncoding.DecodeString(encoded[offset:]) // What precedes an error is decoded.
			found = append(found, canary.FindAllString(string(decoded), -1)...)
		}
	}
	return found
}

// echo plays careless targets, stores, proxies and token endpoints, which quote a request's
// credentials in their answer. The first part of the path says how.
type echo struct {
	received sync.Map
}

func (e *echo) answer(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm()
	_, password, _ := r.BasicAuth()
	parts := []string{password, r.URL.RawQuery, r.PostForm.Encode()}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		parts = append(parts, r.Header.Get(name))
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return len(canariesIn(part)) == 0 })
	quote := strings.Join(parts, " ")
	for _, value := range canariesIn(quote) {
		e.received.Store(value, true)
	}

	how, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch status, err := strconv.Atoi(how); {
	case err == nil:
		http.Error(w, quote, status)
	case how == "token":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "c4narySentAccessToken", "token_type": "Bearer"}`)
	case how == "type":
		w.Header().Set("Content-Type", quote)
		fmt.Fprintln(w, quote)
	case how == "redirect":
		http.Redirect(w, r, r.URL.RequestURI(), http.StatusTemporaryRedirect)
	default: // As a server of another protocol might.
		if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprintf(connection, "%s\r\n\r\n", quote)
			connection.Close()
		}
	}
}

func TestNoCredentialIsShown(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "credentials")
	echoes := &echo{}
	server, closed := serve(t, echoes.answer), nodeIP+":1"
	m.expose("echo", server)
	certificate, key, err := cert.GenerateSelfSignedCertKey("client", nil, nil)
	require.NoError(t, err)
	create(t, &corev1.Secret{ObjectMeta: named(m.name, "tls"), Data: map[string][]byte{"cert": certificate, "key": key}})
	manifests := applyTemplate(t, m.name, "credentials.yaml", "ECHO", server.Listener.Addr().String(), "CLOSED", closed)

	everything := &metav1.LabelSelector{}
	m.agent.Spec.LogLevel, m.agent.Spec.EnableConfigReadAPI, m.agent.Spec.Metrics.ScrapeInterval = "debug", true, "1s"
	m.instance.Spec.PodMonitorSelector, m.instance.Spec.ProbeSelector, m.instance.Spec.ScrapeConfigSelector = everything, everything, everything
	m.instance.Spec.AdditionalScrapeConfigs = new(secretKey("credentials", "jobs"))
	app := m.monitor("app")
	create(t, m.binding, m.agent, m.instance)
	m.awaitDelivery("app", app)

	// The search means something only once each credential has been used, or refused.
	eventually(t, "credentials are sent and bad objects rejected", func(c *assert.CollectT) {
		for _, value := range regexp.MustCompile(`c4narySent\w+`).FindAllString(manifests+" c4narySentAccessToken", -1) {
			_, received := echoes.received.Load(value)
			assert.True(c, received, value)
		}
		rejected := fmt.Sprint(get(c, m.agent.DeepCopy()).Status.Rejected)
		for _, name := range regexp.MustCompile(`metadata: {name: (bad[\w-]+)`).FindAllStringSubmatch(manifests, -1) {
			assert.Contains(c, rejected, " "+name[1]+" ")
		}
	})
	app.awaitScrapes(t, 3)

	keyLine := strings.Split(string(key), "\n")[2]
	for place, text := range m.everythingShown() {
		assert.NotContains(t, text, keyLine, place)
		assertNoCanary(t, place, text)
	}
}

func assertNoCanary(t *testing.T, place, text string) {
	leaks := map[string]string{}
	for line := range strings.Lines(strings.ReplaceAll(text, "},{", "\n")) {
		for _, value := range canariesIn(line) {
			leaks[value] = line
		}
	}
	for value, line := range leaks {
		t.Errorf("%s shows %s: %s", place, value, line)
	}
}

func TestNoCredentialOfLogsIsShown(t *testing.T) {
	t.Parallel()
	m, echoes := newLogTeam(t, "log-credentials"), &echo{}
	address := serve(t, echoes.answer).Listener.Addr().String()
	_, login := m.login("c4narySentPassword")
	m.agent.Spec.LogLevel, m.agent.Spec.EnableConfigReadAPI = "debug", true
	m.logs.Spec.Clients = []v1alpha1.LogsClient{
		{URL: "http://" + address + "/400?key=c4narySentQuery", Connection: v1alpha1.Connection{BasicAuth: login}},
		{URL: "http://" + address + "/401", Connection: v1alpha1.Connection{BearerToken: "c4narySentToken"}},
		{URL: "http://gleaner:c4narySentUser@" + address + "/garbage"},
	}
	m.start(m.podLogs("app"))
	create(t, m.writer("writer", "-count=100000", "-rate=10"))
	collector := m.collector("logs")
	eventually(t, "the credentials are sent and the answers shown", func(c *assert.CollectT) {
		for _, value := range []string{"c4narySentPassword", "c4narySentQuery", "c4narySentToken", "c4narySentUser"} {
			_, received := echoes.received.Load(value)
			assert.True(c, received, value)
		}
		assert.Contains(c, pageOf(c, collector, "8080", "/api/v1/targets"), "401")
	})

	assertNoCanary(t, "the collector's log", logsOf(t, collector))
	assertNoCanary(t, "an object", run(t, "kubectl", "get", "pods,daemonsets,events", "--namespace", m.name, "--output=json"))
	assertNoCanary(t, "a status", run(t, "kubectl", "get", "agent-operator", "--namespace", m.name, "--output=jsonpath={.items[*].status}"))
	for _, path := range []string{"/metrics", "/api/v1/targets", "/api/v1/problems", "/-/config", "/-/ready"} {
		assertNoCanary(t, "the collector's "+path, pageOf(t, collector, "8080", path))
	}
}

// everythingShown returns, by place, all that can be read of a team without reading its Secrets or specs.
func (m *team) everythingShown() map[string]string {
	t, collector, operator := m.t, m.pod(), only(m.t, operators(m.t))
	kubectlGet := func(kinds, output string) string {
		return run(t, "kubectl", "get", kinds, "--namespace", m.name, "--output", output)
	}
	shown := map[string]string{
		"the operator's log":     logsOf(t, operator),
		"the operator's metrics": pageOf(t, operator, "8080", "/metrics"),
		"the operator's health":  pageOf(t, operator, "8081", "/-/ready?verbose") + pageOf(t, operator, "8081", "/-/healthy?verbose"),
		"the collector's log":    logsOf(t, collector),
		"an Event":               kubectlGet("events", "json"),
		"a workload":             kubectlGet("pods,statefulsets,services,roles,rolebindings", "json"),
		"a status":               kubectlGet("grafanaagents,metricsinstances,servicemonitors,podmonitors,probes,scrapeconfigs", "jsonpath={.items[*].status}"),
		"a Secret of the plan":   run(t, "kubectl", "get", "secrets", "--namespace", m.name, "--output=json", "--selector=operator.agent.grafana.com/name"),
	}
	for _, path := range []string{"/metrics", "/api/v1/targets", "/api/v1/jobs", "/api/v1/problems", "/-/config", "/-/ready", "/-/healthy"} {
		shown["the collector's "+path] = pageOf(t, collector, "8080", path)
	}
	return shown
}
