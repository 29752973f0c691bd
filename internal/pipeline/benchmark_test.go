package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The lines are about 200 bytes each.
const (
	jsonLine = `{"ts":"2026-06-15T11:59:58.123Z","level":"info","msg":"request served to a client of the shop",` +
		`"http":{"method":"GET","path":"/api/v1/items/42","status":200},"took":0.0123,"trace":"4bf92f3577b34da6"}`
	textLine = `ts=2026-06-15T11:59:58.123Z level=info msg="request served to a client of the shop, after a look in the cache" ` +
		`method=GET path=/api/v1/items/42 status=200 took=12ms trace=4bf92f3577b34da6 user=someone`
)

var benchmarks = []struct {
	name, stages string
	lines        []string
	// lean pipelines must not allocate.
	lean bool
}{
	{"none", `[]`, []string{textLine}, true},
	{"cri", `[cri: {}]`, []string{record("stdout", "F", textLine), record("stderr", "F", textLine)}, true},
	{"cri+json+labels", `[cri: {}, json: {expressions: {level: "", status: http.status}}, labels: {level: "", status: ""}]`,
		[]string{record("stdout", "F", jsonLine), record("stdout", "F", strings.Replace(jsonLine, "info", "warn", 1))}, true},
	{"cri/parts", `[cri: {}]`, []string{record("stdout", "P", strings.Repeat("x", 16<<10)), record("stdout", "F", textLine)}, false},
	{"docker", `[docker: {}]`, []string{fmt.Sprintf(`{"log":%q,"stream":"stdout","time":"2026-06-15T11:59:58.123456789Z"}`, textLine+"\n")}, false},
	{"json", `[json: {expressions: {level: "", msg: ""}}]`, []string{jsonLine}, true},
	{"json/object", `[json: {expressions: {http: ""}}]`, []string{jsonLine}, false},
	{"json/query", `[json: {expressions: {level: "severity || level"}}]`, []string{jsonLine}, false},
	{"logfmt", `[logfmt: {mapping: {level: "", status: ""}}]`, []string{textLine}, false},
	{"regex", `[regex: {expression: '^ts=(?P<ts>\S+) level=(?P<level>\w+) (?P<rest>.*)$'}]`, []string{textLine}, false},
	{"replace", `[replace: {expression: 'user=(\S+)', replace: '***'}]`, []string{textLine}, false},
	{"replace/template", `[replace: {expression: 'user=(\S+)', replace: '{{Sha2Hash "salt" .Value}}'}]`, []string{textLine}, false},
	{"template", `[template: {source: pod, template: '{{.namespace}}/{{ToUpper .Value}}'}]`, []string{textLine}, false},
	{"timestamp", `[template: {source: t, template: "2026-06-15T11:59:58.123Z"}, timestamp: {source: t, format: RFC3339}]`, []string{textLine}, true},
	{"labels", `[labels: {name: pod}]`, []string{textLine}, true},
	{"staticLabels", `[staticLabels: {team: red}]`, []string{textLine}, true},
	{"labelAllow", `[labelAllow: [pod]]`, []string{textLine}, true},
	{"labelDrop", `[labelDrop: [pod]]`, []string{textLine}, true},
	{"structuredMetadata", `[structuredMetadata: {pod: ""}]`, []string{textLine}, true},
	{"tenant", `[tenant: {label: namespace}]`, []string{textLine}, true},
	{"output", `[output: {source: pod}]`, []string{textLine}, true},
	{"pack", `[pack: {labels: [pod]}]`, []string{textLine}, false},
	{"drop", `[drop: {expression: '.*healthz.*'}]`, []string{textLine}, false},
	{"match", `[match: {selector: '{pod=~"w.+"} |= "healthz"', action: drop}]`, []string{textLine}, true},
	{"limit", `[limit: {rate: 1000, burst: 1000}]`, []string{textLine}, false},
	{"multiline", `[multiline: {firstLine: '^ts=\d{4}'}]`, append([]string{textLine}, slices.Repeat([]string{" " + textLine}, 3)...), false},
	{"metrics", countLines, []string{textLine}, true},
}

// feeder returns a function that pushes the next of the lines.
func feeder(t testing.TB, stages string, lines []string) func() {
	job := startJob(t, NewMetrics(), "job", stages, Options{AnyTenant: true})
	labels := pairs{"namespace": "red", "pod": "web", "container": "app", "job": "red/web", "filename": "/var/log/pods/red_web_1/app/0.log"}
	emitted := 0
	run := job.NewRun(labels, func(*Entry) { emitted++ })
	t.Cleanup(func() {
		run.Flush(noon)
		assert.NotZero(t, emitted)
	})
	var buffers [][]byte
	for _, line := range lines {
		buffers = append(buffers, []byte(line))
	}
	next := 0
	return func() {
		run.Push(buffers[next], noon)
		if next++; next == len(buffers) {
			next = 0
		}
	}
}

func TestUsualLinesDoNotAllocate(t *testing.T) {
	for _, c := range benchmarks {
		if c.lean {
			assert.Zero(t, testing.AllocsPerRun(100, feeder(t, c.stages, c.lines)), c.name)
		}
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkStage(b *testing.B) {
	for _, c := range benchmarks {
		b.Run(c.name, func(b *testing.B) {
			push := feeder(b, c.stages, c.lines)
			b.ReportAllocs()
			before := cpuTime(b)
			for b.Loop() {
				push()
			}
			b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N), "cpu-ns/line")
		})
	}
}
