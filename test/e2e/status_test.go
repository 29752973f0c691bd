//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/targets"
	"gleaner.dev/gleaner/internal/inspect/top"
)

// inspect runs a command of gleaner on the team's namespace.
func (m *team) inspect(args ...string) (code int, output string) {
	command := exec.Command("dist/"+runtime.GOARCH+"/gleaner", append(args, "--request-timeout=1m", "--namespace", m.name)...)
	text, err := command.CombinedOutput()
	if command.ProcessState == nil {
		return -1, err.Error()
	}
	return command.ProcessState.ExitCode(), string(text)
}

// inspected asks the team's own agent alone, as other tests break theirs.
func inspected[T any](c require.TestingT, m *team, args ...string) (result T) {
	code, output := m.inspect(append(args, "--output=json", "--agent", m.name+"/"+m.agent.Name)...)
	require.Zero(c, code, output)
	require.NoError(c, json.Unmarshal([]byte(output), &result), output)
	return result
}

// awaitStatus waits until gleaner status has a match for each pattern.
func (m *team) awaitStatus(args []string, patterns ...string) (code int) {
	m.t.Helper()
	var output string
	eventually(m.t, "status shows "+patterns[0], func(c *assert.CollectT) {
		code, output = m.inspect(append([]string{"status"}, args...)...)
		for _, pattern := range patterns {
			require.Regexp(c, pattern, output)
		}
	})
	m.t.Log("\n" + output)
	return code
}

func TestStatusTargetsAndTopOfTwoShards(t *testing.T) {
	t.Parallel()
	const servers, series = 6, 3 + 5
	m := newTeam(t, "status")
	var broken atomic.Bool
	gate := func(*http.Request) int {
		if broken.Load() {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	}
	var exporters []*httptest.Server
	for i := range servers {
		exporters = append(exporters, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if i == 0 {
				w.WriteHeader(gate(r))
			}
			fmt.Fprint(w, "orders{kind=\"a\"} 1\norders{kind=\"b\"} 1\nstock 1\nnoise 1\n")
		}))
	}
	web, shy := m.expose("web", exporters...), m.expose("shy", exporters[1])
	web.Spec.Endpoints[0].Interval = "2s"
	web.Spec.Endpoints[0].MetricRelabelConfigs = []promv1.RelabelConfig{{Action: "drop", SourceLabels: []promv1.LabelName{"__name__"}, Regex: "noise"}}
	shy.Spec.Endpoints[0].RelabelConfigs = []promv1.RelabelConfig{{Action: "drop", SourceLabels: []promv1.LabelName{"__meta_kubernetes_service_name"}, Regex: "shy"}}
	m.agent.Spec.Metrics.Shards, m.instance.Spec.RemoteWrite[0].URL = new(int32(2)), storeBehind(t, gate)
	create(t, web, shy)
	m.start()

	m.awaitStatus(nil, `GrafanaAgent `+m.name+`/agent +ok +6/6 +2 shards`, `ServiceMonitor \S+/web +ok +6/6`, `ServiceMonitor \S+/shy +warning`,
		`Pod agent-0 +ok .*shard 0`, `Pod agent-shard-1-0 +ok .*shard 1`)
	eventually(t, "top has the exposition's figures", func(c *assert.CollectT) {
		result := inspected[top.Result](c, m, "top")
		volume := collectorapi.Volume{Series: servers * series, SamplesPerSecond: servers * series / 2}
		require.Equal(c, []top.Row{{Name: m.name, Targets: servers, Volume: volume}}, result.Namespaces)
		require.Equal(c, []top.Row{{Kind: "ServiceMonitor", Namespace: m.name, Name: "web", Targets: servers, Volume: volume}}, result.Monitors)
		require.Equal(c, top.Row{Name: "orders", Volume: collectorapi.Volume{Series: 2 * servers, SamplesPerSecond: servers}}, result.Metrics[0])
	})
	awaitSamples(t, fmt.Sprintf(`count({cluster="%s/agent"}) == %d`, m.name, servers*series))
	eventually(t, "targets lists each once, with its labels", func(c *assert.CollectT) {
		result := inspected[targets.Result](c, m, "targets", "--dropped", "--discovered")
		require.Len(c, result.Targets, 1+servers)
		dropped, kept := result.Targets[0], result.Targets[1]
		require.Equal(c, "spec.endpoints[0].relabelings[0]", dropped.Rule)
		require.Equal(c, "shy", dropped.Discovered["__meta_kubernetes_service_name"])
		require.Equal(c, "web", kept.Discovered["__meta_kubernetes_service_label_app"])
		require.Equal(c, "web", kept.Labels["job"])
	})

	broken.Store(true)
	shy = get(t, shy)
	edit(t, shy, func() { shy.Spec.Endpoints[0].RelabelConfigs[0].Regex = "(" })
	stray := &promv1.PodMonitor{ObjectMeta: named(m.name, "stray"), Spec: promv1.PodMonitorSpec{Selector: metav1.LabelSelector{}}}
	create(t, stray)
	require.Equal(t, 1, m.awaitStatus(nil, `ServiceMonitor \S+/web +broken +5/6 .*503`, `→ \S+ +broken +[\d,]+ queued .*503`,
		`ServiceMonitor \S+/shy +broken +rejected`, `PodMonitor \S+/stray +warning .*podMonitorSelector`))
	eventually(t, "targets finds the one that is down", func(c *assert.CollectT) {
		down := only(c, inspected[targets.Result](c, m, "targets", "--health=down", "--service=web").Targets)
		require.Equal(c, exporters[0].URL+"/metrics", down.URL)
	})

	create(t, &rbacv1.Role{ObjectMeta: named(m.name, "reader"), Rules: []rbacv1.PolicyRule{{
		APIGroups: []string{"", "monitoring.grafana.com", "monitoring.coreos.com"}, Verbs: []string{"list"},
		Resources: []string{"pods", "grafanaagents", "metricsinstances", "servicemonitors"},
	}}}, &rbacv1.RoleBinding{
		ObjectMeta: named(m.name, "reader"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "reader"},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: m.name}},
	})
	m.awaitStatus([]string{"--as", m.name}, `Pod agent-0 +unknown .*get on pods/proxy`, `ServiceMonitor \S+/web +unknown`, `not seen: you may not list`)
}

func TestTopCountsAPodsLogLines(t *testing.T) {
	t.Parallel()
	m := newLogTeam(t, "top")
	m.start(m.podLogs("app"))
	create(t, m.writer("loud", "-count=30", "-padding=100", "-stay"))
	eventually(t, "top has the size of the pod's log", func(c *assert.CollectT) {
		read := only(c, inspected[top.Result](c, m.team, "top", "pods").Pods)
		require.Equal(c, "loud", read.Name)
		require.EqualValues(c, 30, read.Lines)
		files, err := filepath.Glob("/var/log/pods/" + m.name + "_loud_*/main/0.log")
		require.NoError(c, err)
		file, err := os.Stat(only(c, files))
		require.NoError(c, err)
		require.Equal(c, file.Size(), read.Bytes)
		require.Equal(c, "main", only(c, inspected[targets.Result](c, m.team, "targets", "--logs", "--health=up").Targets).Container)
	})
	m.awaitStatus(nil, `PodLogs \S+/app +ok +1/1`, `Pod agent-logs-\S+ +ok +1/1 +on node-0, 1 file`)
}
