package pipeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// Compile checks the stages at the given path, which may be nil. Its error names the fields at fault.
func Compile(stages []v1alpha1.PipelineStage, at *field.Path, options Options) (*Pipeline, error) {
	if at == nil {
		at = field.NewPath("pipelineStages")
	}
	c := &compiler{Pipeline: &Pipeline{options: options, slots: map[string]int{}}, lineage: xxhash.New()}
	c.reader = &yamlReader{faults: &c.faults, left: maxConfigBytes}
	for name := range options.EnforcedLabels {
		c.labelName(field.NewPath("enforcedLabels"), name)
	}
	if size := len(encode(stages)); size > maxConfigBytes {
		c.fail(at, "takes %d bytes, and the most is %d: shorten it", size, maxConfigBytes)
	} else {
		c.list(at, stages)
	}
	if len(c.keys) > maxKeys {
		c.fail(at, "names %d keys and labels, and the most is %d: remove some", len(c.keys), maxKeys)
	}
	if err := c.err(); err != nil {
		return nil, err
	}
	return c.Pipeline, nil
}

func encode(settings any) []byte {
	encoded, _ := json.Marshal(settings) // The API's types always can be.
	return encoded
}

// faults gathers mistakes, so that several are named at once.
type faults struct{ texts []string }

func (f *faults) fail(at *field.Path, format string, args ...any) {
	const longest = 500
	f.texts = append(f.texts, validText(fmt.Sprintf("%s: %s", at, fmt.Sprintf(format, args...)), longest))
}

func (f *faults) err() error {
	const named = 5
	if more := len(f.texts) - named; more > 0 {
		return fmt.Errorf("%s; and %d more", strings.Join(f.texts[:named], "; "), more)
	} else if len(f.texts) > 0 {
		return errors.New(strings.Join(f.texts, "; "))
	}
	return nil
}

type compiler struct {
	*Pipeline
	faults
	reader  *yamlReader
	lineage *xxhash.Digest
	// stages, depth and regexpSize count towards their limits.
	stages, depth, regexpSize int
}

func (c *compiler) list(at *field.Path, stages []v1alpha1.PipelineStage) {
	for i := range stages {
		if c.stages++; c.stages > maxStages {
			c.fail(at, "makes the pipeline longer than %d stages, nested ones included: split it over several jobs", maxStages)
			return
		}
		c.stage(at.Index(i), &stages[i])
	}
}

// stageKind is one of the fields of a list entry.
type stageKind struct {
	name    string
	set     bool
	compile func(*field.Path) action
}

func kindOf[T any](name string, set bool, settings T, compile func(*field.Path, T) action) stageKind {
	return stageKind{name, set, func(at *field.Path) action { return compile(at, settings) }}
}

func (c *compiler) kindsIn(s *v1alpha1.PipelineStage) []stageKind {
	return slices.DeleteFunc([]stageKind{
		kindOf("cri", s.CRI != nil, s.CRI, c.cri),
		kindOf("docker", s.Docker != nil, s.Docker, c.docker),
		kindOf("drop", s.Drop != nil, s.Drop, c.drop),
		kindOf("json", s.JSON != nil, s.JSON, c.json),
		kindOf("labelAllow", len(s.LabelAllow) > 0, s.LabelAllow, c.labelAllow),
		kindOf("labelDrop", len(s.LabelDrop) > 0, s.LabelDrop, c.labelDrop),
		kindOf("labels", len(s.Labels) > 0, s.Labels, c.labels),
		kindOf("limit", s.Limit != nil, s.Limit, c.limit),
		kindOf("logfmt", s.Logfmt != nil, s.Logfmt, c.logfmt),
		kindOf("match", s.Match != nil, s.Match, c.match),
		kindOf("metrics", len(s.Metrics) > 0, s.Metrics, c.metricsStage),
		kindOf("multiline", s.Multiline != nil, s.Multiline, c.multiline),
		kindOf("output", s.Output != nil, s.Output, c.output),
		kindOf("pack", s.Pack != nil, s.Pack, c.pack),
		kindOf("regex", s.Regex != nil, s.Regex, c.regex),
		kindOf("replace", s.Replace != nil, s.Replace, c.replace),
		kindOf("staticLabels", len(s.StaticLabels) > 0, s.StaticLabels, c.staticLabels),
		kindOf("structuredMetadata", len(s.StructuredMetadata) > 0, s.StructuredMetadata, c.structuredMetadata),
		kindOf("template", s.Template != nil, s.Template, c.templateStage),
		kindOf("tenant", s.Tenant != nil, s.Tenant, c.tenant),
		kindOf("timestamp", s.Timestamp != nil, s.Timestamp, c.timestamp),
	}, func(kind stageKind) bool { return !kind.set })
}

func (c *compiler) stage(at *field.Path, s *v1alpha1.PipelineStage) {
	kinds := c.kindsIn(s)
	if len(kinds) == 0 {
		c.note(at, "has no effect: it sets no stage (one without settings is written `cri: {}`)")
		return
	}
	if len(kinds) > 1 {
		c.fail(at, "sets both %s and %s, whose order is then unknown: give each its own list entry", kinds[0].name, kinds[1].name)
		return
	}
	if s.Match != nil {
		_, _ = c.lineage.Write(encode([]string{s.Match.Selector, s.Match.Action}))
	} else {
		_, _ = c.lineage.Write(encode(s))
	}
	kind, index := kinds[0], len(c.steps)
	c.steps = append(c.steps, step{path: at.String(), kind: kind.name, lineage: c.lineage.Sum64()})
	run := kind.compile(at.Child(kind.name))
	c.steps[index].run, c.steps[index].end = run, len(c.steps)
}

func (c *compiler) note(at *field.Path, text string) { c.notes = append(c.notes, at.String()+" "+text) }

// slot returns where an extracted key is kept.
func (c *compiler) slot(key string) int {
	slot, known := c.slots[key]
	if !known {
		slot = len(c.keys)
		c.slots[key], c.keys = slot, append(c.keys, key)
	}
	return slot
}

// source is the slot that a stage reads, or theLine.
func (c *compiler) source(key string) int {
	if key == "" {
		return theLine
	}
	return c.slot(key)
}

func (c *compiler) requiredSource(at *field.Path, key string) int {
	if key == "" {
		c.fail(at.Child("source"), "is required: name an extracted key")
	}
	return c.slot(key)
}

func (c *compiler) memo() int {
	c.memos++
	return c.memos - 1
}

// reason returns the index of a drop counter.
func (c *compiler) reason(name string) int {
	c.reasons = append(c.reasons, validText(name, maxLabelBytes))
	return len(c.reasons) - 1
}

func (c *compiler) labelName(at *field.Path, name string) {
	if !model.LegacyValidation.IsValidLabelName(name) {
		c.fail(at, "%q is not a label name: use letters, digits and _, and no digit first", name)
	}
}

func (c *compiler) duration(at *field.Path, text string, fallback time.Duration) time.Duration {
	if text == "" {
		return fallback
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		c.fail(at, "%q is not a duration: write one such as 3s, 5m or 24h", text)
		return fallback
	}
	return parsed
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
