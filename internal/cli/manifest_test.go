package cli_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/deploy"
	"gleaner.dev/gleaner/internal/manifest"
)

const monitorAsJSON = `{"apiVersion": "monitoring.coreos.com/v1", "kind": "PodMonitor", "metadata": {"name": "%s"},
	"spec": {"selector": {}, "podMetricsEndpoints": [
		{"path": "\/\ud83d\ude00",
		 "scheme": "%s"}]}}
`

func TestCheckReadsEveryFormAndNamesTheLine(t *testing.T) {
	const bomb = "a: &a [x,x,x,x,x,x,x,x,x]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c [*b,*b,*b,*b,*b,*b,*b,*b]\nd: &d [*c,*c,*c,*c,*c,*c,*c,*c]\ne: [*d,*d,*d,*d]"
	labelled := func(labels string) string {
		return strings.Replace(monitor, "  name: app\n", "  name: app\n  labels:\n    a: b\n    "+labels+"\n", 1)
	}
	for input, want := range map[string]string{
		fmt.Sprintf(monitorAsJSON+monitorAsJSON, "a", "http", "b", "ftp"):                                                              "-:8: error: PodMonitor default/b: spec.podMetricsEndpoints[0].scheme",
		"\n[" + fmt.Sprintf(monitorAsJSON, "a", `http", "scheme": "http`) + "]":                                                        "-:5: error: PodMonitor default/a: spec.podMetricsEndpoints[0].scheme: is given twice",
		"apiVersion: monitoring.coreos.com/v1\nkind: ProbeList\nitems:\n- metadata: {name: p}":                                         "-:4: error: Probe default/p",
		monitor + "---\n: [\n---\n" + podLogs + "    - json: {}\n":                                                                     "errors: 2",
		monitor + "---\na: b\nc: d: e\n":                                                                                               "-:11: error: this is not YAML",
		monitor + "---\nname: {{ .Values.name }}\n":                                                                                    "-:10: error: this looks like a template",
		monitor + "---\n" + monitor:                                                                                                    "-:4: note: ServiceMonitor default/app: metadata.name: is used again at -:10",
		monitor + "    - &e {port: a, scheme: ftp}\n    - <<: *e\n      port: b\n":                                                     "-:9: error: ServiceMonitor default/app: spec.endpoints[2].scheme",
		monitor + "      interval: 1s\n      scrapeTimeout: 2s\n      params: {a: [b]}\n      bearerTokenSecret: {name: '', key: k}\n": "-:12: error: ServiceMonitor default/app: spec.endpoints[0].bearerTokenSecret.name",
		podLogs + "    - match:\n        selector: '{a=\"b\"}'\n        stages: |\n          - cri: {}\n          - json: {}\n":        "-:13: error: PodLogs default/app: spec.pipelineStages[1].match.stages[1].json",
		labelled("app.kubernetes.io/version: 1.2"):                                                                                     "-:7: error: ServiceMonitor default/app: metadata.labels.app.kubernetes.io/version: must be text",
		strings.Replace(monitor, "name: app", "generateName: app-", 1):                                                                 "errors: 0",
		strings.Replace(monitor, "ServiceMonitor", "Servicemonitor", 1):                                                                "-:2: error",
		"{apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule}":                                                                 "objects: 0, errors: 0",
		"{apiVersion: example.com/v1, kind: Probe}":                                                                                    "objects: 0, errors: 0",
		strings.Replace(monitor, "ServiceMonitor", "ServiceMoniter", 1):                                                                "-:2: error",
		"{\n  // why\n  \"a\": 1, \"b\": {\"c\": 2}\n}":                                                                                "line 2 is a comment",
		monitor + strings.Repeat("    - odd: 1\n", 150):                                                                                "and 50 more faults",
		"%YAML 1.1\n---\n" + monitor + "...\n":                                                                                         "objects: 1, errors: 0",
		bomb:                                                                                                                           "aliases make this document more than 20 times as large",
		"a: &a [*a]" + strings.Repeat(" ", 100):                                                                                        "an alias holds itself",
		strings.Repeat("[", 300) + strings.Repeat("]", 300):                                                                            "nested more than 200 deep",
		"a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "":                                                               "nested more than 200 deep",
	} {
		_, output := check(input)
		assert.Contains(t, output, want, input)
	}
}

func TestCheckGivesData(t *testing.T) {
	code, output := check(monitor+"      scheme: ftp\n", "-f", "-", "-o", "json")
	assert.Equal(t, 1, code)
	var report struct {
		Errors   int
		Findings manifest.Findings
	}
	require.NoError(t, json.Unmarshal([]byte(output), &report))
	require.Len(t, report.Findings, report.Errors)
	report.Findings[0].Message = ""
	assert.Equal(t, manifest.Finding{Severity: manifest.Error, File: "-", Line: 9, Kind: "ServiceMonitor", Namespace: "default", Name: "app"}, report.Findings[0])
}

func TestCheckKnowsEveryShippedKind(t *testing.T) {
	require.NoError(t, fs.WalkDir(deploy.CRDs, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := deploy.CRDs.ReadFile(path)
		require.NoError(t, err)
		var crd apiextensionsv1.CustomResourceDefinition
		require.NoError(t, yaml.Unmarshal(text, &crd))
		_, output := check(fmt.Sprintf("{apiVersion: %s/%s, kind: %s, metadata: {name: a}, odd: 1}", crd.Spec.Group, crd.Spec.Versions[0].Name, crd.Spec.Names.Kind))
		assert.Contains(t, output, "odd: is not a field")
		return nil
	}))
}

func TestManifestValuesAreKubectls(t *testing.T) {
	for _, value := range strings.Split(`yes|No|on|yEs|"yes"|y|~|Null|True|0x1F|0o17|017|08|1_000|+1|1e3|1.0|.5|1:30|2026-01-01|9223372036854775808|`+
		`!!str 1|!!binary YQ==|!vault a|{1: a, on: b, 1.5: c}|{<<: [{a: 1}, {a: 2, b: 2}], b: 3}|{a: 0, <<: {a: 1}}|[&x {a: b}, *x]|''`, "|") {
		text := "value: " + value
		objects, err := manifest.Load([]string{"-"}, strings.NewReader(text), "")
		require.NoError(t, err)
		require.Len(t, objects.All, 1, objects.Findings)
		want, err := yaml.YAMLToJSON([]byte(text))
		require.NoError(t, err)
		got, err := json.Marshal(objects.All[0].Object)
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got), text)
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, count := range []int{5000, 50_000} {
		var input strings.Builder
		for i := range count {
			input.WriteString("---\n" + strings.Replace(monitor, "name: app", fmt.Sprintf("name: app-%d\n  namespace: team-%d", i, i%100), 1))
			input.WriteString("      interval: 30s\n      metricRelabelings:\n        - {sourceLabels: [__name__], regex: go_.*, action: drop}\n")
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				code, output := check(input.String())
				require.Zero(b, code, output)
			}
		})
	}
}
