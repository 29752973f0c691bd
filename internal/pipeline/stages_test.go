package pipeline

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExtraction(t *testing.T) {
	for name, c := range map[string]struct {
		stages, line string
		want         pairs
	}{
		"cri": {`[cri: {}]`, record("stderr", "F", "a b"),
			pairs{"time": "2026-06-15T11:59:58.123456789Z", "stream": "stderr", "flags": "F", "content": "a b"}},
		"docker": {`[docker: {}]`, `{"log":"a\n","stream":"stdout","time":"x"}`,
			pairs{"output": "a\n", "stream": "stdout", "timestamp": "x"}},
		"json scalars": {`[json: {expressions: {s: "", n: "", f: "", e: "", b: "", z: "", gone: ""}}]`,
			`{"s":"\u00e9\t","n":-12,"f":1.50,"e":1e3,"b":true,"z":null}`, pairs{"s": "é\t", "n": "-12", "f": "1.5", "e": "1000", "b": "true"}},
		"json numbers are floats": {`[json: {expressions: {id: ""}}]`, `{"id":9007199254740993}`, pairs{"id": "9007199254740992"}},
		"json containers": {`[json: {expressions: {o: "", l: ""}}]`, `{"o":{"b":1, "a":"<"},"l":[1, 2.0]}`,
			pairs{"o": `{"a":"\u003c","b":1}`, "l": "[1,2]"}},
		"json paths": {`[json: {expressions: {a: req.user.id, b: '"log.level"', c: req.user.id.x}}]`,
			`{"req":{"user":{"id":7}},"log.level":"warn"}`, pairs{"a": "7", "b": "warn"}},
		"json queries": {`[json: {expressions: {a: "tags[-1]", b: "length(tags)", c: "none || tags[0]", d: "abs(tags)"}}]`,
			`{"tags":["x","y"]}`, pairs{"a": "y", "b": "2", "c": "x"}},
		"json that makes the library panic": {`[json: {expressions: {a: "contains(l, l[0])", b: "l[0].k"}}]`, `{"l":[{"k":1}]}`, pairs{"b": "1"}},
		"json in json":                      {`[json: {expressions: {in: ""}}, json: {source: in, expressions: {k: ""}}]`, `{"in":"{\"k\":1}"}`, pairs{"in": `{"k":1}`, "k": "1"}},
		"json cut short":                    {`[json: {expressions: {a: ""}}]`, `{"a":1,"b":`, pairs{}},
		"json list":                         {`[json: {expressions: {a: "[0]"}}]`, `[1]`, pairs{}},
		"json nested too deep":              {`[json: {expressions: {a: ""}}]`, `{"a":1,"b":` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + "}", pairs{}},
		"json that is not UTF-8":            {`[json: {expressions: {a: ""}}]`, "{\"a\":\"\xff\\n\"}", pairs{"a": "\xff\n"}},
		"logfmt": {`[logfmt: {mapping: {level: "", text: msg, again: msg, bare: "", gone: ""}}]`, `level=info msg="a \"b\"" bare`,
			pairs{"level": "info", "text": `a "b"`, "again": `a "b"`, "bare": ""}},
		"logfmt up to a fault":      {`[logfmt: {mapping: {a: "", c: ""}}]`, `a=1 b="open c=3`, pairs{"a": "1"}},
		"logfmt on a long line":     {`[logfmt: {mapping: {b: ""}}]`, "a=" + strings.Repeat("x", 100_000) + " b=2", pairs{"b": "2"}},
		"regex":                     {`[regex: {expression: '(?P<n>\d+)(?P<unit>ms)?( )'}]`, "in 12 or 13ms ", pairs{"n": "12", "unit": ""}},
		"regex on a label":          {`[regex: {source: pod, expression: '^(?P<first>.)'}]`, "x", pairs{"first": "w"}},
		"regex on a missing key":    {`[regex: {source: gone, expression: '(?P<all>.*)'}]`, "x", pairs{}},
		"replace names new text":    {`[replace: {expression: '(?P<all>(?P<in>a)b)', replace: '<{{.Value}}>'}]`, "ab", pairs{"all": "<ab>", "in": "<a>"}},
		"replace writes its source": {`[replace: {source: pod, expression: '(e)', replace: E}]`, "e", pairs{"pod": "wEb"}},
		"template":                  {`[template: {source: pod, template: '{{ToUpper .Value}} {{.namespace}} {{.Entry}} {{.gone}}'}]`, "x", pairs{"pod": "WEB red x <no value>"}},
		"template that is empty":    {`[template: {source: a, template: x}, template: {source: a, template: '{{if false}}y{{end}}'}]`, "x", pairs{}},
		"template that fails":       {`[template: {source: a, template: x}, template: {source: a, template: 'y{{fail "no"}}'}]`, "x", pairs{"a": "x"}},
		"template over all keys":    {`[template: {source: a, template: '{{range $k, $v := .}}{{$k}}={{$v}} {{end}}'}]`, "x", pairs{"a": "Entry=x namespace=red pod=web "}},
		"match extracts labels": {`[staticLabels: {a: "1"}, match: {selector: '{a="1"}', stages: '[template: {source: b, template: "{{.a}}"}]'}]`,
			"x", pairs{"a": "1", "b": "1"}},
		"labels alone do not": {`[staticLabels: {a: "1"}]`, "x", pairs{}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, extractedBy(t, c.stages, Options{}, c.line)) })
	}
}

func TestTemplateFunctions(t *testing.T) {
	for template, want := range map[string]string{
		`{{ Hash "a" "bc" }}`:     "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532",
		`{{ Sha2Hash "ab" "c" }}`: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
		`{{ Replace "aaa" "a" "b" 2 }}{{ Trim "-x-" "-" }}{{ TrimSuffix "y.go" ".go" }}`:       "bbaxy",
		`{{ regexReplaceAll "(a+)" "baa" "<$1>" }}{{ regexReplaceAllLiteral "a" "a" "$1" }}`:   "b<aa>$1",
		`{{ .gone | default "none" | upper }}`:                                                 "NONE",
		`{{ printf "%-5s|%03d|%.1f" .pod (atoi "7") (divf 3 2) }}`:                             "web  |007|1.5",
		`{{ range splitList "," "a,b" }}{{ . | b64enc }}{{ else }}none{{ end }}`:               "YQ==Yg==",
		`{{ (toDate "2006-01-02" "2026-03-04").Format "Jan 2" }}`:                              "Mar 4",
		`{{ (fromJson .Entry).a.b }} {{ get . "pod" }} {{ mustRegexFind "[0-9]+" .Entry }}`:    "12 web 12",
		`{{ if regexMatch "^w" .pod }}{{ list 1 2 | join "+" }}{{ end }}{{ html "<" }}{{ 1 }}`: "1+2&lt;1",
	} {
		stages := fmt.Sprintf("[template: {source: out, template: '%s'}]", template)
		for _, options := range []Options{{}, trusted} {
			assert.Equal(t, want, extractedBy(t, stages, options, `{"a":{"b":12}}`)["out"], template)
		}
	}
}

func TestLines(t *testing.T) {
	const level = `regex: {expression: 'level=(?P<level>\w+)'}, `
	for name, c := range map[string]struct {
		stages   string
		in, want []string
	}{
		"no stages":             {`[]`, []string{"a", "", "\xff"}, []string{"a", "", "\xff"}},
		"cri":                   {`[cri: {}]`, []string{record("stdout", "F", " a\r"), record("stdout", "F", ""), "other"}, []string{" a\r", "", "other"}},
		"cri and docker":        {`[cri: {}, docker: {}]`, []string{record("stdout", "F", "a"), `{"log":"b\n"}`}, []string{"a", "b\n"}},
		"output":                {`[json: {expressions: {msg: ""}}, output: {source: msg}]`, []string{`{"msg":"a"}`, `{}`, `{"msg":""}`}, []string{"a", "{}", ""}},
		"replace":               {`[replace: {expression: 'pw=(\S+)', replace: '***'}]`, []string{"pw=a x pw=b", "x"}, []string{"pw=*** x pw=***", "x"}},
		"replace by nothing":    {`[replace: {expression: '(\d)-(\d)|(z)'}]`, []string{"a1-2bz"}, []string{"a-b"}},
		"replace without group": {`[replace: {expression: '\d', replace: x}]`, []string{"a1"}, []string{"a1"}},
		"replace by template":   {`[replace: {expression: '((a)b)', replace: '{{upper .Value}}{{.pod}}'}]`, []string{"-ab-ab"}, []string{"-ABweb-ABweb"}},
		"pack":                  {`[pack: {labels: [pod, gone, namespace, pod]}]`, []string{"\"a\" <\xff"}, []string{`{"namespace":"red","pod":"web","_entry":"\"a\" \u003c` + "\ufffd\"}"}},
		"drop by expression":    {`[drop: {expression: bug}]`, []string{"debug", "info"}, []string{"info"}},
		"drop by key":           {`[` + level + `drop: {source: level}]`, []string{"level=a", "b"}, []string{"b"}},
		"drop by null key":      {`[json: {expressions: {a: ""}}, drop: {source: a}]`, []string{"{}", "b"}, []string{"b"}},
		"drop by value":         {`[` + level + `drop: {source: level, value: a}]`, []string{"level=a", "level=ab"}, []string{"level=ab"}},
		"drop by key's text":    {`[` + level + `drop: {source: level, expression: 'b|^$'}]`, []string{"level=ab", "b"}, []string{"b"}},
		"drop by length":        {`[drop: {longerThan: 1kb}]`, []string{strings.Repeat("a", 1024), strings.Repeat("a", 1025)}, []string{strings.Repeat("a", 1024)}},
		"drop needs all":        {`[drop: {longerThan: 2, expression: a}]`, []string{"aaa", "bbb", "a"}, []string{"bbb", "a"}},
		"drop by age":           {`[cri: {}, drop: {olderThan: 1s}]`, []string{record("stdout", "F", "old"), "new"}, []string{"new"}},
		"match drops": {`[match: {action: drop, selector: '{pod=~"w.b", gone="", namespace!="x", pod!~"w"} |= "a" != "b" |~ "\\d" !~ "0"'}]`,
			[]string{"a1", "ab1", "a", "a0", "1"}, []string{"ab1", "a", "a0", "1"}},
		"match goes on after its stages": {`
- match:
    selector: '{pod="web"} |= "a"'
    stages: |
      - match:
          selector: '{pod="web"} |= "b"'
          stages: '[replace: {expression: (x), replace: 1}]'
      - replace: {expression: (y), replace: 2}
- replace: {expression: (z), replace: 3}`, []string{"abxyz", "axyz", "bxyz"}, []string{"ab123", "ax23", "bxy3"}},
		"limit drops":          {`[limit: {rate: 1, burst: 2, drop: true}]`, []string{"a", "b", "c"}, []string{"a", "b"}},
		"multiline":            {`[multiline: {firstLine: '^\['}]`, []string{"x", "y", "[a", " b", "", "[c"}, []string{"x", "y", "[a\n b\n", "[c"}},
		"multiline's maxLines": {`[multiline: {firstLine: '^a', maxLines: 2}]`, []string{"a", "1", "2", "3", "4"}, []string{"a\n1", "2\n3", "4"}},
		"bytes that are not UTF-8": {`[cri: {}, multiline: {firstLine: '^a'}, regex: {expression: '(?s)(?P<all>.*)'}, logfmt: {mapping: {a: ""}},
  template: {source: all, template: '{{.Value}}'}, output: {source: all}, replace: {expression: (a), replace: b}]`,
			[]string{record("stdout", "P", "a\xc3"), record("stdout", "F", "\xff\x00"), record("stdout", "F", "\xfe")}, []string{"b\xc3\xff\x00\n\xfe"}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, newSource(t, c.stages, Options{}).push(c.in...).flush().lines())
		})
	}
}

func TestStreams(t *testing.T) {
	const extract = `json: {expressions: {a: "", b: ""}}, `
	with := func(more pairs) pairs {
		maps.Copy(more, podLabels)
		return more
	}
	for name, c := range map[string]struct {
		stages, line     string
		labels, metadata pairs
		tenant           string
	}{
		"cri":                   {stages: `cri: {}`, line: record("stderr", "F", "x"), labels: with(pairs{"stream": "stderr"})},
		"docker":                {stages: `docker: {}`, line: `{"stream":"stdout"}`, labels: with(pairs{"stream": "stdout"})},
		"labels":                {stages: extract + `labels: {a: "", c: a, b: "", pod: b}`, line: `{"a":1}`, labels: with(pairs{"a": "1", "c": "1"})},
		"an empty label":        {stages: extract + `labels: {pod: a}`, line: `{"a":""}`, labels: pairs{"namespace": "red"}},
		"a label not in UTF-8":  {stages: extract + `labels: {a: ""}`, line: "{\"a\":\"x\xffy\"}", labels: with(pairs{"a": "x\ufffdy"})},
		"a long label":          {stages: extract + `labels: {a: ""}`, line: `{"a":"x` + strings.Repeat("é", 2000) + `"}`, labels: with(pairs{"a": "x" + strings.Repeat("é", 1023)})},
		"staticLabels":          {stages: `staticLabels: {a: b, pod: "", __x: y}`, labels: with(pairs{"a": "b"})},
		"labelDrop":             {stages: `labelDrop: [pod, gone]`, labels: pairs{"namespace": "red"}},
		"labelAllow":            {stages: `tenant: {value: t}, labelAllow: [pod, gone]`, labels: pairs{"pod": "web"}},
		"pack":                  {stages: `pack: {labels: [pod]}`, labels: pairs{"namespace": "red"}},
		"tenant by value":       {stages: `tenant: {value: t}`, labels: podLabels, tenant: "t"},
		"tenant by label":       {stages: `tenant: {label: namespace}`, labels: podLabels, tenant: "red"},
		"tenant by key":         {stages: extract + `tenant: {source: a}, tenant: {source: b}`, line: `{"a":7}`, labels: podLabels, tenant: "7"},
		"tenant that is no ID":  {stages: extract + `tenant: {source: a}`, line: `{"a":"x\ny"}`, labels: podLabels, tenant: "x\ny"},
		"structuredMetadata":    {stages: extract + `structuredMetadata: {id: a, b: "", pod: ""}`, line: "{\"a\":\"\xff\"}", labels: pairs{"namespace": "red"}, metadata: pairs{"id": "\ufffd", "pod": "web"}},
		"metadata is set twice": {stages: `structuredMetadata: {a: pod}, structuredMetadata: {a: namespace}`, labels: pairs{}, metadata: pairs{"a": "red"}},
	} {
		t.Run(name, func(t *testing.T) {
			// The second line takes the remembered way.
			results := newSource(t, "["+c.stages+"]", trusted).push(c.line, c.line).results
			require.Len(t, results, 2)
			for _, got := range results {
				assert.Equal(t, c.labels, got.labels)
				assert.True(t, maps.Equal(c.metadata, got.metadata), got.metadata)
				assert.Equal(t, c.tenant, got.tenant)
			}
		})
	}
}

func TestTimestamp(t *testing.T) {
	const unchanged = "2026-06-15T12:00:00Z"
	for _, c := range [][3]string{
		{`format: RFC3339`, "2025-01-02T03:04:05.5+01:00", "2025-01-02T02:04:05.5Z"},
		{`format: RFC1123Z`, "Thu, 02 Jan 2025 03:04:05 -0200", "2025-01-02T05:04:05Z"},
		{`format: ANSIC, location: Asia/Tokyo`, "Thu Jan  2 03:04:05 2025", "2025-01-02T03:04:05Z"},
		{`format: "2006-01-02 15:04", location: Asia/Tokyo`, "2025-01-02 09:00", "2025-01-02T00:00:00Z"},
		{`format: "Jan _2 15:04:05"`, "Mar  4 05:06:07", "2026-03-04T05:06:07Z"},
		{`format: Unix`, "1700000000", "2023-11-14T22:13:20Z"},
		{`format: Unix`, "1700000000.0250000009", "2023-11-14T22:13:20.025Z"},
		{`format: UnixMs`, "1700000000001", "2023-11-14T22:13:20.001Z"},
		{`format: UnixUs`, "1700000000000001", "2023-11-14T22:13:20.000001Z"},
		{`format: UnixNs`, "1700000000000000001", "2023-11-14T22:13:20.000000001Z"},
		{`format: RFC3339, fallbackFormats: [RFC822, Unix]`, "1700000000", "2023-11-14T22:13:20Z"},
		{`format: UnixMs`, "1700000000.5", unchanged},
		{`format: Unix`, "1700000000.5x", unchanged},
		{`format: Unix`, "1700000000001", unchanged},
		{`format: RFC3339`, "0001-01-01T00:00:00Z", unchanged},
	} {
		s := newSource(t, `[regex: {expression: '(?P<t>.*)'}, timestamp: {source: t, `+c[0]+`}]`, Options{}).push(c[1])
		assert.Equal(t, c[2], s.results[0].time.Format(time.RFC3339Nano), c)
	}
}

func TestYearIsCorrectedAroundNewYear(t *testing.T) {
	s := newSource(t, `[regex: {expression: '(?P<t>.*)'}, timestamp: {source: t, format: "Jan 2 15:04"}]`, Options{})
	s.Push([]byte("Dec 31 23:59"), time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))
	s.Push([]byte("Jan 1 00:00"), time.Date(2026, 12, 31, 23, 59, 0, 0, time.UTC))
	assert.Equal(t, []int{2026, 2027}, []int{s.results[0].time.Year(), s.results[1].time.Year()})
}

func TestTimesOfLinesWithoutOne(t *testing.T) {
	const stamped = `[logfmt: {mapping: {t: "", s: ""}}, labels: {s: ""}, timestamp: {source: t, format: Unix`
	in, five := []string{"t=x", "t=5", "t=x", "none", "s=other"}, time.Unix(5, 0).UTC()
	for stages, want := range map[string][]time.Time{
		stamped + `}]`:                                             {noon, five, five.Add(1), five.Add(2), noon.Add(4)},
		stamped + `, actionOnFailure: skip}]`:                      {noon, five, noon.Add(2), noon.Add(3), noon.Add(4)},
		stamped + `}, pack: {labels: []}]`:                         {noon.Add(1), noon.Add(3), noon.Add(5), noon.Add(7), noon.Add(9)},
		stamped + `}, pack: {labels: [], ingestTimestamp: false}]`: {noon, five, five.Add(1), five.Add(2), noon.Add(4)},
	} {
		var got []time.Time
		for _, r := range newSource(t, stages, Options{}).push(in...).results {
			got = append(got, r.time)
		}
		assert.Equal(t, want, got, stages)
	}
}

func TestLimitPausesOnlyItsOwnJob(t *testing.T) {
	const stages = `[limit: {rate: 10, burst: 1}]`
	one := newSource(t, stages, Options{})
	sibling, stranger := sourceOf(one.job, podLabels), sourceOf(startJob(t, one.metrics, "other", stages, Options{}), podLabels)
	assert.Zero(t, one.Push(nil, noon))
	assert.Equal(t, 100*time.Millisecond, one.Push(nil, noon))
	assert.Equal(t, 200*time.Millisecond, sibling.Push(nil, noon.Add(-time.Second)), "a late clock earns nothing")
	assert.Equal(t, 300*time.Millisecond, one.Push(nil, noon))
	assert.Zero(t, stranger.Push(nil, noon))
	assert.Zero(t, one.Push(nil, noon.Add(time.Second)))
	assert.Len(t, one.results, 4)
}

func TestStreamsKeepTheirIdentityWithinABound(t *testing.T) {
	job := startJob(t, NewMetrics(), "job", `[logfmt: {mapping: {id: ""}}, labels: {id: ""}]`, Options{})
	var last *Stream
	run := job.NewRun(podLabels, func(e *Entry) { last = e.Stream })
	streamOf := func(id int) *Stream {
		run.Push(fmt.Appendf(nil, "id=%d", id), noon)
		require.Equal(t, Label{"id", fmt.Sprint(id)}, last.Labels[0])
		return last
	}
	for id := range 100 {
		assert.Same(t, streamOf(id), streamOf(id))
	}
	for id := range 10_000 {
		streamOf(id)
		require.Less(t, len(run.interned.sets), maxInternBytes/setOverhead)
	}
	assert.Same(t, streamOf(1), streamOf(1))
	assert.Contains(t, scrape(t, job.registry), `limit="streams"`)
}

func TestTraceShowsEachStage(t *testing.T) {
	s := newSource(t, `
- labelDrop: [pod]
- match: {selector: '{pod="web"}', stages: '[cri: {}]'}
- match: {selector: '{pod=""}', stages: '[drop: {expression: x}]'}`, Options{})
	var got []string
	s.Trace(func(e Effect) { got = append(got, fmt.Sprint(e.Path, " ", e.Stage, " ", e.Outcome, " ", e.Labels)) })
	s.push("x")
	assert.Equal(t, []string{
		"pipelineStages[0] labelDrop passed map[namespace:red]",
		"pipelineStages[1] match unmatched map[namespace:red]",
		"pipelineStages[2] match passed map[namespace:red]",
		"pipelineStages[2].match.stages[0] drop dropped map[namespace:red]",
	}, got)
}
