package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	promv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	yamlv2 "go.yaml.in/yaml/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/cli"
	"gleaner.dev/gleaner/internal/cli/render"
	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/testenv"
)

func gleaner(t *testing.T, stdin string, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = cli.Run(t.Context(), args, strings.NewReader(stdin), &out, &errs)
	return code, out.String(), errs.String()
}

func rendered(t *testing.T, stdin string, args ...string) (result render.Result, all string) {
	code, stdout, stderr := gleaner(t, stdin, append([]string{"render", "-o", "json"}, args...)...)
	require.Less(t, code, 2, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &result))
	return result, stdout + stderr
}

func loaded(t *testing.T, text string) *config.Config {
	parsed, err := config.Load(text, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return parsed
}

// promtoolAccepts leaves out the kinds of discovery that Debian's promtool is built without.
// Prometheus's own library judges those.
func promtoolAccepts(t *testing.T, text string) {
	loaded(t, text)
	var file struct {
		Jobs []yamlv2.MapSlice `yaml:"scrape_configs"`
		Rest map[string]any    `yaml:",inline"`
	}
	require.NoError(t, yamlv2.Unmarshal([]byte(text), &file))
	for i := range file.Jobs {
		file.Jobs[i] = slices.DeleteFunc(file.Jobs[i], func(item yamlv2.MapItem) bool {
			kind, isDiscovery := strings.CutSuffix(fmt.Sprint(item.Key), "_sd_configs")
			return isDiscovery && !slices.Contains([]string{"dns", "file", "http"}, kind)
		})
	}
	encoded, err := yamlv2.Marshal(file)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "prometheus.yml")
	require.NoError(t, os.WriteFile(path, encoded, 0o600))
	output, err := exec.CommandContext(t.Context(), testenv.Path(t, ".tools/bin/promtool"), "check", "config", path).CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestPromtoolAcceptsEveryExample(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(testenv.Path(t, "examples/*.yaml"))
	require.NoError(t, err)
	jobs := 0
	for _, path := range append(files, testenv.Path(t, "examples/quickstart"), testenv.Path(t, "examples")) {
		result, _ := rendered(t, "", "-f", path)
		assert.Empty(t, result.Findings.Errors(), path)
		for _, c := range result.Configs {
			promtoolAccepts(t, c.YAML)
			jobs += len(loaded(t, c.YAML).ScrapeConfigs)
		}
	}
	assert.Greater(t, jobs, 10)
}

func secretOf(t *testing.T, data map[string][]byte) string {
	encoded, err := json.Marshal(corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: metav1.ObjectMeta{Name: "s"}, Data: data})
	require.NoError(t, err)
	return "\n---\n" + string(encoded) + "\n"
}

func TestRenderMasksEveryCredential(t *testing.T) {
	t.Parallel()
	data := newFieldsCluster(t).data
	data["a"] = []byte("CANARY")
	data["jobs"] = []byte(`
- job_name: extra
  bearer_token: CANARY
  params: {api_key: [CANARY], module: [kept]}
  static_configs: [{targets: [a], labels: {__param_token: CANARY}}]
  consul_sd_configs: [{server: c, token: CANARY, allow_stale: false}]
  relabel_configs: [{target_label: __param_key, replacement: CANARY}, {target_label: empty, replacement: ""}]`)
	manifests, err := os.ReadFile("testdata/credentials.yaml")
	require.NoError(t, err)
	input := string(manifests) + secretOf(t, data)

	result, all := rendered(t, input, "-f", "-")
	require.Empty(t, result.Findings.Errors())
	_, stdout, stderr := gleaner(t, input, "render", "-f", "-")
	for _, canary := range []string{"CANARY", "Q0FOQVJZ", "PRIVATE KEY", "LS0tLS1"} { // Also in base64.
		assert.NotContains(t, all+stdout+stderr, canary)
	}
	require.Len(t, result.Configs, 1)
	text := result.Configs[0].YAML
	promtoolAccepts(t, text)
	assert.Len(t, loaded(t, text).ScrapeConfigs, 9)
	for _, kept := range []string{
		"X-Scope-OrgID: team", "- kept", "allow_stale: false", `replacement: ""`, "price: $$5", "The token is in /var/run/token",
		"No equivalent: Gleaner sends each series", "No equivalent: Integration default/db", "all 2 shards", "variable STORE",
	} {
		assert.Contains(t, text, kept)
	}
	_, text, _ = gleaner(t, input, "render", "-f", "-", "-o", "prometheus", "--keep-files")
	assert.Contains(t, text, "credentials_file: /var/run/token")
	assert.Contains(t, text, "key_file: /tls/key")
}

// sharedSettings are alike for every kind of discovery, so one kind stands for all.
var sharedSettings = regexp.MustCompile(`SDConfigs\.(oauth2|tlsConfig|proxy|noProxy)`)

func TestPrometheusLoadsEveryFieldRendered(t *testing.T) {
	t.Parallel()
	var input strings.Builder
	count := 0
	add := func(version, kind string, spec reflect.Type, needs string) {
		for _, leaf := range leavesOf(t, spec) {
			if sharedSettings.MatchString(leaf.path) && !strings.HasPrefix(leaf.path, ".httpSDConfigs") {
				continue
			}
			fields := parse[map[string]any](t, "{"+needs+"}")
			for name, value := range leaf.specs[1].(map[string]any) {
				fields[name] = value
			}
			encoded, err := json.Marshal(fields)
			require.NoError(t, err)
			count++
			fmt.Fprintf(&input, "---\n{apiVersion: %s, kind: %s, metadata: {name: m%d}, spec: %s}\n", version, kind, count, encoded)
		}
	}
	add("monitoring.coreos.com/v1", promv1.ServiceMonitorsKind, reflect.TypeFor[promv1.ServiceMonitorSpec](), "selector: {}")
	add("monitoring.coreos.com/v1", promv1.PodMonitorsKind, reflect.TypeFor[promv1.PodMonitorSpec](), "selector: {}")
	add("monitoring.coreos.com/v1", promv1.ProbesKind, reflect.TypeFor[promv1.ProbeSpec](), "")
	add("monitoring.coreos.com/v1alpha1", promv1alpha1.ScrapeConfigsKind, reflect.TypeFor[promv1alpha1.ScrapeConfigSpec](), "")
	data := newFieldsCluster(t).data
	data["a"], data["b"] = []byte("cccccccc-0000-0000-0000-000000000000"), []byte("cccccccc-0000-0000-0000-000000000001")

	result, all := rendered(t, input.String()+secretOf(t, data), "-f", "-")
	require.Len(t, result.Configs, 1)
	jobs := loaded(t, result.Configs[0].YAML).ScrapeConfigs
	t.Logf("%d monitors, %d jobs", count, len(jobs))
	assert.Greater(t, len(jobs), count*3/4, "most values of the walk are valid")
	for line := range strings.Lines(strings.ReplaceAll(all, `\n`, "\n")) {
		assert.NotContains(t, line, "cccccccc")
		assert.NotContains(t, line, "PRIVATE KEY")
	}
}

func TestRenderedRulesSelectAsTheCollectorDoes(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		`{matchLabels: {a.io/b: x.y}}`, `{matchLabels: {a.io/b: ""}}`,
		`{matchExpressions: [{key: a.io/b, operator: In, values: [x.y, z]}]}`, `{matchExpressions: [{key: a.io/b, operator: NotIn, values: [x.y, z]}]}`,
		`{matchExpressions: [{key: a.io/b, operator: Exists}]}`, `{matchExpressions: [{key: a.io/b, operator: DoesNotExist}]}`,
	} {
		selector, err := kubemeta.CompileSelector(parse[metav1.LabelSelector](t, text))
		require.NoError(t, err)
		for kind, object := range map[string]string{"ServiceMonitor, spec: {endpoints": "service", "PodMonitor, spec: {podMetricsEndpoints": "pod"} {
			result, _ := rendered(t, "{apiVersion: monitoring.coreos.com/v1, metadata: {name: m}, kind: "+kind+": [{}], selector: "+text+"}}", "-f", "-")
			rules := loaded(t, result.Configs[0].YAML).ScrapeConfigs[0].RelabelConfigs
			for _, own := range []map[string]string{nil, {"a.io/b": ""}, {"a.io/b": "x.y"}, {"a.io/b": "xzy"}, {"a.io/b": "z"}} {
				discovered, target := kubemeta.LabelSet{}, labels.NewBuilder(labels.EmptyLabels())
				kubemeta.NameCache{}.SetMetadata(discovered, object, kubemeta.PairsOf(own), nil)
				for name, value := range discovered {
					target.Set(string(name), string(value))
				}
				assert.Equal(t, selector.Matches(kubemeta.PairsOf(own)), relabel.ProcessBuilder(target, rules...), "%s on %v", text, own)
			}
		}
	}
}

func TestRenderReportsWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	const monitor = "---\n{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: %s}, spec: {selector: {}, podMetricsEndpoints: [%s]}}\n"
	input := fmt.Sprintf(monitor+monitor, "good", `{path: "/\u202e\e"}`, "bad", "{interval: 1s, scrapeTimeout: 2s}")
	code, stdout, stderr := gleaner(t, input, "render", "-f", "-", "-o", "prometheus")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "-:4: error: PodMonitor default/bad")
	assert.False(t, strings.ContainsAny(stdout, "\u202e\x1b"), stdout)
	jobs := loaded(t, stdout).ScrapeConfigs
	require.Len(t, jobs, 1)
	assert.Equal(t, "/\u202e\x1b", jobs[0].MetricsPath)

	input += "---\n{apiVersion: " + v1alpha1.GroupVersion.String() + ", kind: GrafanaAgent, metadata: {name: a}, spec: {}}"
	_, _, stderr = gleaner(t, input, "render", "-f", "-")
	assert.Contains(t, stderr, "PodMonitor default/good: no GrafanaAgent in the input runs it")

	code, _, stderr = gleaner(t, "", "render", "-f", testenv.Path(t, "examples/quickstart"), "-o", "prometheus")
	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, "--instance monitoring/primary")
	code, stdout, _ = gleaner(t, "", "render", "-f", testenv.Path(t, "examples/quickstart"), "-o", "prometheus", "--instance", "monitoring/primary")
	assert.Zero(t, code)
	assert.NotEmpty(t, loaded(t, stdout).ScrapeConfigs)
}
