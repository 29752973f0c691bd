package pipeline

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

func nestedIn(depth int, stages string) string {
	for range depth {
		stages = "- match:\n    selector: '{a=\"b\"}'\n    stages: |\n      " + strings.ReplaceAll(stages, "\n", "\n      ")
	}
	return stages
}

func TestFaultsNameTheirField(t *testing.T) {
	const counter = `metrics: {m: {type: counter, action: inc, `
	for stage, want := range map[string]string{
		`{cri: {}, json: {}}`:                         "[0]: sets both cri and json",
		`json: {}`:                                    "[0].json.expressions: is required",
		`json: {expressions: {user-id: ""}}`:          "[0].json.expressions[user-id]: is not JMESPath",
		`logfmt: {}`:                                  "[0].logfmt.mapping: is required",
		`regex: {}`:                                   "[0].regex.expression: is required",
		`replace: {expression: "(?=a)"}`:              "[0].replace.expression: error parsing regexp",
		`replace: {expression: (a), replace: "{{"}`:   "[0].replace.replace: is not a Go template",
		`template: {template: a}`:                     "[0].template.source: is required",
		`template: {source: a, template: "{{nope}}"}`: "[0].template.template: calls nope, which is not a function",
		`template: {source: a, template: '{{regexMatch "(" .a}}'}`: "[0].template.template: error parsing regexp",
		`labels: {a.b: ""}`:                                           `[0].labels[a.b]: "a.b" is not a label name`,
		`staticLabels: {1a: b}`:                                       "[0].staticLabels[1a]: ",
		`structuredMetadata: {a-b: ""}`:                               "[0].structuredMetadata[a-b]: ",
		`output: {}`:                                                  "[0].output.source: is required",
		`pack: {labels: [_entry]}`:                                    "[0].pack.labels[0]: _entry is where the line goes",
		`tenant: {label: a, value: b}`:                                "[0].tenant: must set exactly one",
		`tenant: {value: "a b"}`:                                      "[0].tenant: is not a tenant ID",
		`tenant: {value: "a\nb"}`:                                     "[0].tenant: is not a tenant ID",
		`timestamp: {source: a}`:                                      "[0].timestamp.format: is required",
		`timestamp: {source: a, format: Unix, location: Mars}`:        "[0].timestamp.location: ",
		`timestamp: {source: a, format: Unix, actionOnFailure: drop}`: "[0].timestamp.actionOnFailure: ",
		`drop: {}`:         "[0].drop: has no condition",
		`drop: {value: a}`: "[0].drop.value: needs a source",
		`drop: {source: a, value: a, expression: a}`:                      "[0].drop: sets both",
		`drop: {expression: "("}`:                                         "[0].drop.expression: ",
		`drop: {longerThan: 1.5kb}`:                                       "[0].drop.longerThan: ",
		`drop: {olderThan: 1d}`:                                           "[0].drop.olderThan: ",
		`limit: {rate: 1}`:                                                "[0].limit.burst: ",
		`multiline: {firstLine: a, maxWaitTime: 0s}`:                      "[0].multiline.maxWaitTime: ",
		`multiline: {firstLine: a, maxLines: -1}`:                         "[0].multiline.maxLines: ",
		`match: {selector: '{a=b}', action: drop}`:                        "[0].match.selector: expected a text in backquotes, or in double quotes with its backslashes doubled, at character 4",
		`match: {selector: '{a="b"} | json', action: drop}`:               "[0].match.selector: expected one of != !~ |= |~ at character 9",
		`match: {selector: '{a="b"}'}`:                                    "[0].match.stages: is required",
		`match: {selector: '{a="b"}', action: skip}`:                      "[0].match.action: ",
		`match: {selector: '{a="b"}', action: drop, stages: '[cri: {}]'}`: "[0].match.stages: would never run",
		`metrics: {m: {type: summary}}`:                                   "[0].metrics[m].type: ",
		`metrics: {m-1: {type: gauge, action: set}}`:                      "[0].metrics[m-1]: ",
		`metrics: {m: {type: counter, action: set}}`:                      "[0].metrics[m].action: ",
		`metrics: {m: {type: histogram, buckets: [2, 1]}}`:                "[0].metrics[m].buckets[1]: ",
		counter + `maxIdleDuration: 1ms}}`:                                "[0].metrics[m].maxIdleDuration: ",
		counter + `matchAll: true, value: a}}`:                            "[0].metrics[m]: sets both",
		counter + `countEntryBytes: true}}`:                               "[0].metrics[m].countEntryBytes: ",
		counter + `}}, metrics: {m: {type: histogram}}`:                   "[1].metrics[m].type: promtail_custom_m has another type",
		strings.Repeat("cri: {}, ", maxStages+1):                          ": makes the pipeline longer than 256 stages",
	} {
		_, err := compileText("["+stage+"]", trusted)
		assert.ErrorContains(t, err, "pipelineStages"+want, stage)
	}
}

func TestNestedStagesAreStrict(t *testing.T) {
	laughs := "- labelDrop: &a [" + strings.Repeat("aaaaaaaaaa,", 1000) + "]\n" + strings.Repeat("- labelDrop: *a\n", 100)
	for stages, want := range map[string]string{
		"- json: {}":                          "[0].json.expressions: is required",
		"- cri: {}\n- regex: {expresion: a}":  "[1].regex.expresion: is unknown: check its indentation, or use one of [expression, source]",
		"- multiline: {max_lines: 1}":         "[0].multiline.max_lines: is Promtail's spelling: write maxLines",
		"- limit: {rate: fast}":               "[0].limit.rate: must be a whole number",
		"- limit: {drop: 7}":                  "[0].limit.drop: must be true or false",
		"- output: {source: a, source: b}":    `[0].output: line 1: mapping key "source" already defined`,
		"- output: {source: a, Source: b}":    "[0].output.source: is given twice",
		"- cri":                               "[0]: must be a mapping",
		"cri: {}":                             ": must be a list",
		"- match: {stages: [cri: {}]}":        "[0].match.stages: must be one text",
		"- cri: {":                            ": is not YAML",
		"- cri: {}\n---\n- drop: {source: a}": ": holds several YAML documents",
		nestedIn(1, "- drop: {olderThan: x}"): "[0].match.stages[0].drop.olderThan: ",
		nestedIn(maxNesting, "- cri: {}"):     strings.Repeat("[0].match.stages", maxNesting-1) + "[0].match: is nested in 8",
		laughs:                                "[23].labelDrop[",
	} {
		match := &v1alpha1.MatchStage{Selector: `{a="b"}`, Stages: stages}
		_, err := Compile([]v1alpha1.PipelineStage{{Match: match}}, field.NewPath("spec", "pipelineStages"), trusted)
		assert.ErrorContains(t, err, "spec.pipelineStages[0].match.stages"+want)
	}
	_, err := compileText(nestedIn(maxNesting, "- labeldrop: [a]\n- multiline: {firstline: a}"), trusted)
	assert.NoError(t, err, "case does not matter")
}

func TestOversizedPipelineIsRefused(t *testing.T) {
	_, err := Compile([]v1alpha1.PipelineStage{{LabelDrop: []string{strings.Repeat("a", maxConfigBytes)}}}, nil, trusted)
	require.ErrorContains(t, err, "the most is 262144")
	labels := pairs{}
	for i := range maxKeys + 1 {
		labels[fmt.Sprint("l", i)] = ""
	}
	_, err = Compile([]v1alpha1.PipelineStage{{Labels: labels}}, nil, trusted)
	assert.ErrorContains(t, err, "the most is 1024")
}

func TestNotes(t *testing.T) {
	for stage, want := range map[string]string{
		`cri: `:                    "[0] has no effect",
		`regex: {expression: (a)}`: "[0].regex.expression has no effect",
		`replace: {expression: a}`: "[0].replace.expression has no effect",
		`staticLabels: {a: ""}`:    "[0].staticLabels[a] has no effect",
		`labels: {__a: b}`:         "[0].labels[__a] is seen by later stages only",
		`labels: {team: ""}`:       "[0].labels[team] has no effect on the stream",
		`timestamp: {source: a, format: RFC3339, location: UTC}`:                  "[0].timestamp.location has no effect",
		`timestamp: {source: a, format: iso8601}`:                                 "[0].timestamp.format has neither",
		`match: {selector: '{a="b"}', action: drop, pipelineName: a}`:             "[0].match.pipelineName has no effect",
		`match: {selector: '{a="b"}', stages: '[cri: {}]', dropCounterReason: a}`: "[0].match.dropCounterReason has no effect",
		`metrics: {m: {type: gauge, action: set, buckets: [1]}}`:                  "[0].metrics[m].buckets has no effect",
		`metrics: {m: {type: counter, action: add, matchAll: true}}`:              "[0].metrics[m] has no effect",
	} {
		p, err := compileText("- "+stage, Options{EnforcedLabels: pairs{"team": "red"}})
		require.NoError(t, err, stage)
		require.Len(t, p.Notes(), 1, stage)
		assert.Contains(t, p.Notes()[0], "pipelineStages"+want)
	}
}

func TestEveryStageOfTheAPIIsCompiled(t *testing.T) {
	for f := range reflect.TypeFor[v1alpha1.PipelineStage]().Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		settings := map[reflect.Kind]string{reflect.Pointer: "{}", reflect.Slice: "[a]", reflect.Map: "{a: }"}[f.Type.Kind()]
		stages, err := parseStages("- " + name + ": " + settings)
		require.NoError(t, err)
		kinds := new(compiler).kindsIn(&stages[0])
		require.Len(t, kinds, 1, name)
		assert.Equal(t, name, kinds[0].name)
	}
}

const promtailStages = `
- cri:
- multiline: {firstline: ^a, max_wait_time: 1s, max_lines: 9}
- static_labels: &fixed {port: 80}
- static_labels: {<<: *fixed, on: yes}
- labels: {level: }
- labeldrop: [pod]
- structured_metadata: {id: }
- timestamp: {source: t, format: 2006-01-02, fallback_formats: [Unix], action_on_failure: skip}
- drop: {source: [level], value: "", drop_counter_reason: blank}
- limit: {rate: 10.0, burst: 5, drop: yes}
- metrics:
    took: {type: Histogram, max_idle_duration: 1m, config: {buckets: [0.5, 1]}}
- match:
    selector: '{a="b"}'
    stages:
      - docker:
      - match: {selector: '{c="d"}', stages: [drop: {source: code, value: 500}, staticLabels: {a: "null"}]}`

func TestFromPromtail(t *testing.T) {
	got, err := FromPromtail([]byte(promtailStages), nil)
	require.NoError(t, err)
	_, err = Compile(got, nil, Options{})
	require.NoError(t, err)

	last := len(got) - 1
	assert.Equal(t, []v1alpha1.PipelineStage{
		{CRI: &v1alpha1.FormatStage{}},
		{Multiline: &v1alpha1.MultilineStage{FirstLine: "^a", MaxWaitTime: "1s", MaxLines: 9}},
		{StaticLabels: pairs{"port": "80"}},
		{StaticLabels: pairs{"port": "80", "on": "yes"}},
		{Labels: pairs{"level": ""}},
		{LabelDrop: []string{"pod"}},
		{StructuredMetadata: pairs{"id": ""}},
		{Timestamp: &v1alpha1.TimestampStage{Source: "t", Format: "2006-01-02", FallbackFormats: []string{"Unix"}, ActionOnFailure: "skip"}},
		{Drop: &v1alpha1.DropStage{Source: "level", Expression: "^$", DropCounterReason: "blank"}},
		{Limit: &v1alpha1.LimitStage{Rate: 10, Burst: 5, Drop: true}},
		{Metrics: map[string]v1alpha1.MetricsStage{"took": {Type: "Histogram", MaxIdleDuration: "1m", Buckets: []string{"0.5", "1"}}}},
	}, got[:last])
	outer, err := parseStages(got[last].Match.Stages)
	require.NoError(t, err)
	assert.NotNil(t, outer[0].Docker)
	inner, err := parseStages(outer[1].Match.Stages)
	require.NoError(t, err)
	assert.Equal(t, []v1alpha1.PipelineStage{{Drop: &v1alpha1.DropStage{Source: "code", Value: "500"}}, {StaticLabels: pairs{"a": "null"}}}, inner)
}

func TestFromPromtailRefusesByName(t *testing.T) {
	for stage, want := range map[string]string{
		`geoip: {db: x}`:                        "[0].geoip: is not supported",
		`decolorize: `:                          "[0].decolorize: is not supported",
		`cri: {max_partial_lines: 5}`:           "[0].cri.max_partial_lines: is not supported",
		`json: {drop_malformed: true}`:          "[0].json.drop_malformed: is not supported",
		`limit: {by_label_name: a}`:             "[0].limit.by_label_name: is not supported",
		`limit: {rate: 0.5}`:                    "[0].limit.rate: must be a whole number",
		`drop: {source: [a, b]}`:                "[0].drop.source: is not supported with several keys",
		`metrics: {m: {config: {value: ""}}}`:   "[0].metrics[m].config.value: is not supported when empty",
		`match: {stages: [sampling: {}]}`:       "[0].match.stages[0].sampling: is not supported",
		`match: &loop {stages: [match: *loop]}`: "[0].match.stages[0].match.stages[0]",
	} {
		_, err := FromPromtail([]byte("- "+stage), nil)
		assert.ErrorContains(t, err, "pipeline_stages"+want)
	}
}
