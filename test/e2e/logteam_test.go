//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/hack/logsql"
)

// logStore is the quick start's VictoriaLogs.
func logStore(t require.TestingT) *url.URL {
	service := get(t, &corev1.Service{ObjectMeta: named("logging", "log-store")})
	return &url.URL{Scheme: "http", Host: net.JoinHostPort(service.Spec.ClusterIP, "9428")}
}

func queryLogs(t require.TestingT, logsQL string) []logsql.Row {
	rows, err := logsql.Query(context.Background(), logStore(t).String(), logsQL)
	require.NoError(t, err)
	return rows
}

// awaitLines waits until the query has results.
func awaitLines(t testing.TB, logsQL string) (rows []logsql.Row) {
	t.Helper()
	eventually(t, "the store has "+logsQL, func(c *assert.CollectT) {
		rows = queryLogs(c, logsQL)
		require.NotEmpty(c, rows)
	})
	return rows
}

// logTeam is a team whose agent runs logs alone, behind a store that can be taken down.
type logTeam struct {
	*team
	logs *v1alpha1.LogsInstance
	down atomic.Bool
	// refused counts the pushes that came while it was.
	refused atomic.Int32
}

func newLogTeam(t testing.TB, prefix string) *logTeam {
	t.Helper()
	m := &logTeam{team: newTeam(t, prefix)}
	proxy := httputil.NewSingleHostReverseProxy(logStore(t))
	gate := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if m.down.Load() {
			m.refused.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		proxy.ServeHTTP(w, r)
	})
	everything := &metav1.LabelSelector{}
	m.binding.RoleRef.Name = "gleaner-log-collector"
	m.agent.Spec.Metrics, m.agent.Spec.Logs.InstanceSelector, m.agent.Spec.Integrations.Selector = v1alpha1.MetricsSpec{}, everything, everything
	m.logs = &v1alpha1.LogsInstance{ObjectMeta: named(m.name, "logs"), Spec: v1alpha1.LogsInstanceSpec{
		PodLogsSelector: everything,
		Clients:         []v1alpha1.LogsClient{{URL: gate.URL + "/insert/loki/api/v1/push", BackoffConfig: &v1alpha1.LogsBackoff{MaxPeriod: "1s"}}},
	}}
	return m
}

func (m *logTeam) allowHostPaths() {
	edit(m.t, m.namespace, func() { m.namespace.Labels[podSecurityLabel] = "privileged" })
}

// start creates the agent with the objects, and waits until it is ready.
func (m *logTeam) start(objects ...client.Object) {
	m.t.Helper()
	m.allowHostPaths()
	create(m.t, append(objects, m.binding, m.logs, m.agent)...)
	m.awaitReady()
}

// podLogs selects the pods whose app label is its name.
func (m *logTeam) podLogs(name string) *v1alpha1.PodLogs {
	return &v1alpha1.PodLogs{ObjectMeta: named(m.name, name), Spec: v1alpha1.PodLogsSpec{
		Selector:       metav1.LabelSelector{MatchLabels: map[string]string{"app": name}},
		PipelineStages: []v1alpha1.PipelineStage{{CRI: &v1alpha1.FormatStage{}}},
	}}
}

func linesContainer(name string, args ...string) corev1.Container {
	return corev1.Container{Name: name, Image: "localhost/lines:lab", Args: args}
}

// writer is a pod of the app "app" that writes numbered lines, once.
func (m *logTeam) writer(name string, args ...string) *corev1.Pod {
	return &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: m.name, Name: name, Labels: map[string]string{"app": "app"}},
		Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever, AutomountServiceAccountToken: new(false),
			Containers: []corev1.Container{linesContainer("main", args...)},
		},
	}
}

func (m *logTeam) collector(side string) (pod corev1.Pod) {
	m.t.Helper()
	eventually(m.t, "one pod runs "+side, func(c *assert.CollectT) {
		pod = only(c, pods(c, m.name, client.MatchingLabels{"operator.agent.grafana.com/type": side}))
	})
	return pod
}

// stream selects a container's lines, as this team's agent labels them.
func (m *logTeam) stream(pod, container string) string {
	return fmt.Sprintf(`{cluster="%s/agent", namespace=%[1]q, pod=%q, container=%q}`, m.name, pod, container)
}

// requireEveryLine waits for the lines from 1 to count, each whole. It returns how many came more than once.
func (m *logTeam) requireEveryLine(stream string, count, padding int) (repeats int) {
	m.t.Helper()
	awaitLines(m.t, fmt.Sprintf(`%s "line %d "`, stream, count))
	eventually(m.t, "the store has every line of "+stream, func(c *assert.CollectT) {
		rows, seen := queryLogs(c, stream+" | fields _msg"), map[int]bool{}
		for _, row := range rows {
			number, rest, _ := strings.Cut(strings.TrimPrefix(row["_msg"], "line "), " ")
			n, err := strconv.Atoi(number)
			require.True(c, err == nil && n >= 1 && n <= count && rest == strings.Repeat("x", padding)+".", "a line is not as written: %.60q", row["_msg"])
			seen[n] = true
		}
		require.Zero(c, count-len(seen), "lines are missing")
		repeats = len(rows) - count
	})
	return repeats
}
