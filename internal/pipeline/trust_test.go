package pipeline

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/grafana/regexp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func templateOf(text string) string {
	return fmt.Sprintf("[template: {source: a, template: '%s'}]", text)
}

func TestWhatOnlyTrustedPipelinesMayDo(t *testing.T) {
	refused := []string{
		`[tenant: {value: blue}]`, `[tenant: {label: namespace}]`, `[labels: {__tenant_id__: a}]`, `[staticLabels: {__tenant_id__: a}]`,
		nestedIn(2, `- tenant: {source: a}`),
		`[metrics: {sent_bytes_total: {type: counter, action: inc, prefix: promtail_}}]`,
		`[regex: {expression: '(?P<a>` + strings.Repeat(`\w{1000}`, 11) + `)'}]`,
		`[json: {expressions: {a: '` + strings.Repeat("[@,@]|", 6) + `@'}}]`,
		`[json: {expressions: {a: 'join(b, c)'}}]`,
		`[json: {expressions: {a: "join('' || b, c)"}}]`,
	}
	for _, text := range []string{
		`{{env "HOME"}}`, `{{"$HOME" | expandenv}}`, `{{getHostByName "localhost"}}`, `{{genPrivateKey "rsa"}}`, `{{bcrypt "a"}}`,
		`{{repeat 9 "a"}}`, `{{until 9}}`, `{{untilStep 1 9 1}}`, `{{seq 9}}`, `{{randBytes 9}}`, `{{set . "a" .}}`,
		`{{if 1}}{{else}}{{with (print (env "A")).b}}{{end}}{{end}}`, `{{define "t"}}{{env "A"}}{{end}}{{.a}}`,
		`{{define "t"}}{{template "t"}}{{end}}{{template "t"}}`, `{{block "t" .}}a{{end}}`,
		`{{regexMatch .Entry "a"}}`, `{{now.Format .Entry}}`, `{{$t := now}}{{.Entry | $t.Format}}`,
	} {
		refused = append(refused, templateOf(text))
	}
	for _, stages := range refused {
		_, err := compileText(stages, Options{})
		require.ErrorContains(t, err, "an untrusted pipeline", stages)
		_, err = compileText(stages, trusted)
		require.NoError(t, err, stages)
	}
	t.Setenv("GLEANER_TEST_ZONE", "north")
	assert.Equal(t, "north", extractedBy(t, templateOf(`{{env "GLEANER_TEST_ZONE"}}`), trusted, "")["a"])
	assert.Equal(t, "x,y", extractedBy(t, `[json: {expressions: {a: "join(',', [b, c])"}}]`, Options{}, `{"b":"x","c":"y"}`)["a"])
}

func TestOthersLogsMakeNoMetrics(t *testing.T) {
	for _, stages := range []string{countLines, nestedIn(2, `- metrics: {m: {type: counter, action: inc}}`)} {
		_, err := compileText(stages, Options{ForeignLogs: true})
		require.ErrorContains(t, err, "cannot make metrics of other namespaces' logs")
		_, err = compileText(stages, Options{ForeignLogs: true, Trusted: true})
		require.NoError(t, err)
	}
}

func TestListedFunctionsExist(t *testing.T) {
	assert.Subset(t, sortedKeys(allFunctions()), untrustedFunctions)
	assert.Subset(t, untrustedFunctions, sortedKeys(forecasts))
}

func TestCostlyLinesAreDroppedAndCounted(t *testing.T) {
	costly := []string{
		"[" + strings.Repeat("pack: {labels: []}, ", 40) + "]",
		`[replace: {expression: '(.)', replace: '` + strings.Repeat("x", 1000) + `'}]`,
		`[replace: {expression: '` + strings.Repeat("()", 500) + `'}]`,
	}
	for _, text := range []string{
		`{{range 9999999999}}{{end}}`, `{{range 9999}}{{range 9999}}{{continue}}{{end}}{{end}}`,
		`{{range 9999}}{{$.Entry}}{{end}}`,
		`{{$a := "ab"}}{{range 99}}{{$a = print $a $a}}{{end}}`,
		`{{$a := list 1}}{{range 99}}{{$a = list $a $a}}{{end}}{{$a}}`,
		`{{printf "%999999d%999999d%999999d%999999d" 1 2 3 4}}`, `{{printf "%*d" 999999 1}}`,
		`{{printf "%9999v" (splitList "" .Entry)}}`,
		`{{indent 9999999999 "a"}}`, `{{replace "" .Entry .Entry}}`, `{{join .Entry (splitList "" .Entry)}}`,
		`{{regexReplaceAll "" .Entry .Entry}}`,
	} {
		costly = append(costly, templateOf(text))
	}
	for _, stages := range costly {
		s := newSource(t, stages, Options{}).push(strings.Repeat("a", 10_000))
		assert.Zero(t, len(s.results), stages)
		assert.Contains(t, scrape(t, s.metrics), `reason="pipeline_budget"} 1`, stages)
	}
}

func TestClockEndsWhatTheBudgetMisses(t *testing.T) {
	s := newSource(t, `[]`, Options{})
	s.budget = budgetFor("")
	for range 2 * untimedCalls {
		s.timeCall()
	}
	s.timedSince = s.timedSince.Add(-2 * maxRunTime)
	s.timeCall()
	assert.True(t, s.budget.spent())

	quadratic, text := regexp.MustCompile(`a*b|a`), strings.Repeat("a", 300)
	_, inTime := findAllWithin(0, quadratic, text, 1000)
	assert.False(t, inTime)
	for _, limit := range []int{1, 64, 256, 1000} {
		matches, _ := findAllWithin(time.Hour, quadratic, text, limit)
		assert.Equal(t, quadratic.FindAllStringSubmatchIndex(text, limit), matches)
	}
}

func TestOrdinaryWorkOnTheLongestLineFitsTheBudget(t *testing.T) {
	s := newSource(t, `
- json: {expressions: {msg: "", first: "[msg][0]"}}
- template: {source: msg, template: '{{regexReplaceAll "o+" .Value "0" | lower | trim | printf "%s %s" .pod}}'}
- output: {source: msg}
- replace: {expression: 'id=(\d+)', replace: '{{Hash "salt" .Value | trunc 8}}'}
- pack: {labels: [pod]}`, trusted)
	untrusted := newSource(t, templateOf(`{{regexReplaceAll "o+" .Entry "0" | lower | trim | replace "a" "bb" | printf "%-9s %s" .pod}}`), Options{})
	line := `{"msg":"` + strings.Repeat("a request took too long for id=12345 ", MaxLineBytes/38) + `"}`
	// The clock stands still in here, so the machine's speed has no say.
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, 1, len(s.push(line).results))
		assert.Equal(t, 1, len(untrusted.push(line).results))
	})
}

func TestEnforcedLabelsHold(t *testing.T) {
	options := Options{EnforcedLabels: pairs{"namespace": "red", TenantLabel: "own"}}
	const forge = `template: {source: namespace, template: blue}, `
	for _, stages := range []string{
		`labelDrop: [namespace]`, `labelAllow: [pod]`, `staticLabels: {namespace: blue}`, forge + `labels: {namespace: ""}`,
		forge + `structuredMetadata: {namespace: ""}`, `structuredMetadata: {other: namespace}`, forge + `pack: {labels: [namespace]}`,
		`tenant: {value: blue}`,
	} {
		s := newSource(t, "["+stages+`, metrics: {m: {type: counter, action: inc, matchAll: true}}]`, options).push("x")
		got := s.results[0]
		assert.Equal(t, podLabels, got.labels, stages)
		assert.Equal(t, "own", got.tenant, stages)
		assert.NotContains(t, got.metadata, "namespace", stages)
		assert.NotContains(t, got.line, "blue", stages)
		assert.Contains(t, scrape(t, s.metrics), `promtail_custom_m{logs_config="m/logs",namespace="red",pod="web"} 1`, stages)
	}
}

func TestTenantsAreConfined(t *testing.T) {
	const fromLine = `[regex: {expression: '(?P<t>.*)'}, tenant: {source: t}]`
	confined := Options{Tenants: []string{"red"}}
	_, err := compileText(`[tenant: {value: blue}]`, confined)
	require.ErrorContains(t, err, `cannot choose tenant "blue": use one of red`)

	s := newSource(t, fromLine, confined).push("red", "blue", "red|blue")
	assert.Equal(t, []string{"red", "", ""}, []string{s.results[0].tenant, s.results[1].tenant, s.results[2].tenant})
	assert.Contains(t, scrape(t, s.metrics), `{limit="tenant",pipeline="job"} 2`)
	assert.Equal(t, "blue", newSource(t, fromLine, Options{AnyTenant: true}).push("blue").results[0].tenant)

	relabelled := pairs{TenantLabel: "blue"}
	assert.Empty(t, sourceOf(s.job, relabelled).push("").results[0].tenant)
	assert.Equal(t, "blue", sourceOf(newSource(t, `[]`, trusted).job, relabelled).push("").results[0].tenant)
}
