package pipeline

import (
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// packedLine is the member in which Loki's unpack parser expects the line.
const packedLine = "_entry"

func (c *compiler) output(at *field.Path, s *v1alpha1.OutputStage) action {
	source := c.requiredSource(at, s.Source)
	return func(_ *Run, e *entry) Outcome {
		if text, ok := e.read(source); ok {
			e.line = text
		}
		return Passed
	}
}

func (c *compiler) pack(at *field.Path, s *v1alpha1.PackStage) action {
	if i := slices.Index(s.Labels, packedLine); i >= 0 {
		c.fail(at.Child("labels").Index(i), "%s is where the line goes: pack the value under another name", packedLine)
	}
	names := slices.Compact(slices.Sorted(slices.Values(s.Labels)))
	var rules []labelRule
	for _, name := range names {
		rules = append(rules, labelRule{removal(name), c.slot(name)})
	}
	enforced, restamp := c.options.EnforcedLabels, s.IngestTimestamp == nil || *s.IngestTimestamp
	return func(r *Run, e *entry) Outcome {
		start := len(r.scratch)
		r.scratch = append(r.scratch, '{')
		for i, rule := range rules {
			text, ok := e.read(rule.slot)
			if !ok || !r.budget.charge(len(text)) {
				continue
			}
			// Unpacking turns members into labels.
			if value, fixed := enforced[names[i]]; fixed {
				text = value
			}
			r.scratch = append(appendMember(r.scratch, names[i], text), ',')
			r.edit(e, rule.edit, "")
		}
		r.scratch = append(appendMember(r.scratch, packedLine, e.line), '}')
		e.line = r.made(start)
		if restamp {
			e.time = r.readTime()
		}
		return Passed
	}
}

func appendMember(to []byte, name, text string) []byte {
	return gjson.AppendJSONString(append(gjson.AppendJSONString(to, name), ':'), text)
}
