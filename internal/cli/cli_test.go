package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/prometheus/prometheus/discovery/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"gleaner.dev/gleaner/internal/cli"
	"gleaner.dev/gleaner/internal/testenv"
)

func check(input string, args ...string) (int, string) {
	var output strings.Builder
	if len(args) == 0 {
		args = []string{"-f", "-"}
	}
	code := cli.Run(context.Background(), append([]string{"check"}, args...), strings.NewReader(input), &output, &output)
	return code, output.String()
}

const monitor = `apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: app
spec:
  selector: {}
  endpoints:
    - port: web
`

const scrapeConfig = `apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata:
  name: app
spec:
`

const podLogs = `apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata:
  name: app
spec:
  selector: {}
  pipelineStages:
    - cri: {}
`

func ours(kind, spec string) string {
	return "---\n{apiVersion: monitoring.grafana.com/v1alpha1, kind: " + kind + ", metadata: {name: a}, spec: {" + spec + "}}\n"
}

func TestExamplesAreValid(t *testing.T) {
	code, output := check("", "-f", testenv.Path(t, "examples"))
	assert.Zero(t, code, output)
	assert.NotContains(t, output, "objects: 0")
}

func TestFindings(t *testing.T) {
	const secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {other: x}}\n"
	const token = "      bearerTokenSecret: {name: s, key: k}\n"
	const authority = "      tlsConfig: {ca: {secret: {name: s, key: k}}}\n"
	const encrypted = "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: 'ENC[AES256_GCM,data:eA==,type:str]'}"
	const tenant = `---
{apiVersion: monitoring.grafana.com/v1alpha1, kind: GrafanaAgent, metadata: {name: a, namespace: home}, spec: {metrics: {instanceSelector: {}}}}
---
{apiVersion: monitoring.grafana.com/v1alpha1, kind: MetricsInstance, metadata: {name: i, namespace: home},
 spec: {serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {}}}`
	for _, test := range []struct {
		input string
		code  int
		want  string
	}{
		{monitor, 0, "objects: 1, errors: 0, notes: 0"},
		{monitor + "      honorLabels: yes\n      path:\n", 0, "errors: 0"},
		{monitor + "      intervall: 5s\n", 1, "-:9: error: ServiceMonitor default/app: spec.endpoints[0].intervall: is not a field"},
		{monitor + "      port: other\n", 1, "spec.endpoints[0].port: is given twice"},
		{monitor + "      interval: 5\n", 1, "-:9: error: ServiceMonitor default/app: spec.endpoints[0].interval"},
		{monitor + "      interval: 5s\n      scrapeTimeout: 6s\n", 1, "-:10: error: ServiceMonitor default/app: spec.endpoints[0].scrapeTimeout"},
		{monitor + token, 0, "Secret default/s is not in the input"},
		{monitor + token + secret, 1, `has no key "k"`},
		{monitor + token + "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, type: kubernetes.io/service-account-token}", 0, "errors: 0, notes: 1"},
		{monitor + authority + encrypted + "}", 1, "spec.endpoints[0].tlsConfig"},
		{monitor + authority + encrypted + ", sops: {version: 3.9.0}}", 0, "errors: 0, notes: 1"},
		{monitor + "      bearerTokenFile: /token\n", 0, "errors: 0"},
		{monitor + "      bearerTokenFile: /token\n" + tenant, 1, "spec.trustedNamespaces"},
		{monitor + "  scrapeClass: mesh\n", 0, "errors: 0"},
		{monitor + "  scrapeClass: mesh\n" + tenant, 0, "spec.scrapeClass has no effect unless"},
		{scrapeConfig + "  dnsSDConfigs: [{names: [a]}]\n", 0, "objects: 1, errors: 0, notes: 0"},
		{scrapeConfig + "  dnsSDConfigs: [{names: [a], type: A}]\n", 1, "-:6: error: ScrapeConfig default/app: spec.dnsSDConfigs[0]: a port is required"},
		{strings.Replace(scrapeConfig, "v1alpha1", "v1", 1), 1, "apiVersion: must be monitoring.coreos.com/v1alpha1"},
		{podLogs, 0, "objects: 1, errors: 0, notes: 0"},
		{podLogs + "    - json: {}\n", 1, "-:9: error: PodLogs default/app: spec.pipelineStages[1].json"},
		{ours("LogsInstance", "clients: [{url: loki}]"), 1, "spec.clients[0].url"},
		{ours("GrafanaAgent", "logs: {instanceSelector: {}, pod: {volumeMounts: [{name: absent, mountPath: /a}]}}"), 1, `there is no volume "absent"`},
		{ours("Integration", "name: node_exporter, type: {allNodes: true}"), 0, "errors: 0"},
		{ours("Integration", "name: memcached, config: {memcached_host: a}"), 1, "spec.config.memcached_host"},
		{ours("Integration", "name: memcached, config: {timeout: '${T}'}") +
			ours("GrafanaAgent", "integrations: {selector: {}}, containers: [{name: grafana-agent, envFrom: [{secretRef: {name: s}}]}]"), 0, "spec.config was not checked"},
		{ours("Integration", "name: own, exporter: {image: i, port: 8080}"), 1, "spec.exporter.port"},
		{ours("Integration", "name: agent, config: {autoscrape: {enable: true, metrics_instance: a/b}}") + ours("GrafanaAgent", "integrations: {selector: {}}"), 0, "does not run a MetricsInstance a/b"},
		{ours("Integration", "name: eventhandler, type: {}, config: {logs_instance: x}"), 1, "spec.config.logs_instance"},
		{ours("Integration", "name: eventhandler, type: {}, config: {logs_instance: a/b}, volumeMounts: [{name: v, mountPath: /v}]"), 1, "spec.volumeMounts[0].name"},
		{ours("Integration", "name: eventhandler, type: {}, config: {logs_instance: a/b}") + ours("GrafanaAgent", "integrations: {selector: {}}"), 0, "does not run a LogsInstance a/b"},
		{monitor + "apiVersion: v1\nkind: Service\n", 1, "-:10: error: Service default/app: kind: is given twice: put a line with ---"},
		{"{apiVersion: v1, kind: List, Items: []}", 1, "items: must be a list"},
		{"{apiVersion: monitoring.coreos.com/v1, kind: ProbeList, items: {kind: Probe}}", 1, "items: must be a list"},
		{"{apiVersion: v1, kind: List, items: null}", 0, "errors: 0"},
		{strings.NewReplacer("apiV", "ApiV", "kind", "Kind").Replace(monitor), 0, "this has no kind"},
		{strings.Replace(monitor, "/v1", "/v1/x", 1), 1, "apiVersion: must be monitoring.coreos.com/v1"},
		{strings.Replace(monitor, "name: app", "name: app\n  namespace: 2024", 1), 1, "metadata.namespace: must be text"},
		{monitor + "      proxyUrl: u:canary@proxy:3128\n", 1, `spec.endpoints[0].proxyUrl: Invalid value: "redacted@proxy:3128"`},
		{monitor + "      path: *canary\n", 1, "-:9: error: this is not YAML or JSON: a value that starts with * names no anchor"},
		{monitor + strings.Replace(tenant, "NamespaceSelector: {}", "NamespaceSelector: {matchLabels: {a: b}}", 1), 0, "default/app: no GrafanaAgent in the input runs it"},
		{monitor + "\t- x", 1, "line 9 is indented with a tab"},
		{"", 0, "-: note: it holds no object"},
		{strings.Replace(monitor, "name: app", `name: "\e[2J"`, 1), 1, `default/\x1b[2J: metadata.name`},
		{strings.Replace(monitor, "/v1", "/v2", 1), 1, "apiVersion: must be monitoring.coreos.com/v1"},
		{"{apiVersion: monitoring.grafana.com/v1alpha1, kind: MetricInstance}", 1, "no such kind"},
		{"{apiVersion: monitoring.grafana.com/v1alpha1, kind: GrafanaAgent, metadata: {name: a}, spec: {metrics: {remoteWrite: [{url: x}]}}}", 1, "remoteWrite[0].url"},
		{"{apiVersion: apps/v1, kind: Deployment, nonsense: 1}\n---\nreplicas: 1", 0, "objects: 0"},
		{`{"apiVersion": "v1", "kind": "List", "items": [{},` + "\n" + `{"apiVersion": "monitoring.coreos.com/v1", "kind": "Probe", "metadata": {"name": "p"}, "spec": {}}]}`, 1, "-:2: error: Probe"},
	} {
		code, output := check(test.input)
		assert.Equal(t, test.code, code, output)
		assert.Contains(t, output, test.want)
		assert.NotContains(t, output, "canary")
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	input := "# comment\n---\n" + monitor + "      scheme: ftp\n---\n"
	_, want := check(input)
	require.Contains(t, want, "-:11: error")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(input)
	require.NoError(t, err)
	for _, variant := range []string{"\uFEFF" + input, strings.ReplaceAll(input, "\n", "\r\n"), utf16} {
		_, got := check(variant)
		assert.Equal(t, want, got)
	}
}

func TestPaths(t *testing.T) {
	folder := t.TempDir()
	code, output := check("", "-f", folder)
	assert.Equal(t, 2, code, output)

	require.NoError(t, os.MkdirAll(filepath.Join(folder, "deep"), 0o750))
	for name, text := range map[string]string{"deep/a.YML": monitor, "notes.txt": "{", "._b.yaml": "{", "b.yaml": monitor} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	for _, args := range [][]string{{"-f", folder}, {"-f", filepath.Join(folder, "b.yaml"), filepath.Join(folder, "deep")}} {
		code, output = check("", args...)
		assert.Zero(t, code)
		assert.Contains(t, output, "objects: 2,")
	}
	linked := t.TempDir()
	for name, to := range map[string]string{"there": folder, "loop": linked, ".#lock.yaml": "nowhere"} {
		require.NoError(t, os.Symlink(to, filepath.Join(linked, name)))
	}
	_, output = check("", "-f", linked)
	assert.Contains(t, output, "objects: 2, errors: 0")
	code, _ = check("", "-f", filepath.Join(folder, "absent.yaml"))
	assert.Equal(t, 2, code)
}

func FuzzCheck(f *testing.F) {
	f.Add(monitor)
	f.Add("kind: List\nitems: [&a {kind: Probe}, *a]")
	f.Fuzz(func(t *testing.T, input string) {
		code, output := check(input)
		require.Equal(t, code == 0, strings.Contains(output[strings.LastIndex(output, "objects: "):], "errors: 0"), output)
	})
}
