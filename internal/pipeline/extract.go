package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-logfmt/logfmt"
	"github.com/grafana/regexp"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

func (c *compiler) logfmt(at *field.Path, s *v1alpha1.LogfmtStage) action {
	if len(s.Mapping) == 0 {
		c.fail(at.Child("mapping"), `is required: map each key to a logfmt field, as in {level: level}`)
	}
	source, slots := c.source(s.Source), map[string][]int{}
	for _, key := range sortedKeys(s.Mapping) {
		name := cmp.Or(s.Mapping[key], key)
		slots[name] = append(slots[name], c.slot(key))
	}
	return func(r *Run, e *entry) Outcome {
		record, ok := e.read(source)
		if !ok {
			return Passed
		}
		fields := logfmt.NewDecoderSize(strings.NewReader(record), len(record)+1)
		for fields.ScanRecord() {
			for fields.ScanKeyval() {
				if wanted := slots[string(fields.Key())]; wanted != nil {
					start := len(r.scratch)
					r.scratch = append(r.scratch, fields.Value()...)
					found := r.made(start)
					for _, slot := range wanted {
						e.write(slot, found)
					}
				}
			}
		}
		return Passed
	}
}

// namedGroup is a regular expression's group that becomes an extracted key.
type namedGroup struct{ group, slot int }

func (c *compiler) namedGroups(re *regexp.Regexp) []namedGroup {
	var named []namedGroup
	for group, name := range re.SubexpNames() {
		if name != "" {
			named = append(named, namedGroup{group, c.slot(name)})
		}
	}
	return named
}

func (c *compiler) regex(at *field.Path, s *v1alpha1.RegexStage) action {
	re := c.requiredRegexp(at.Child("expression"), s.Expression)
	if re == nil {
		return nil
	}
	source, named := c.source(s.Source), c.namedGroups(re)
	if len(named) == 0 {
		c.note(at.Child("expression"), "has no effect: only named groups, such as (?P<level>\\w+), are extracted")
	}
	return func(_ *Run, e *entry) Outcome {
		input, ok := e.read(source)
		if !ok {
			return Passed
		}
		if match := re.FindStringSubmatchIndex(input); match != nil {
			for _, n := range named {
				e.write(n.slot, input[max(match[2*n.group], 0):max(match[2*n.group+1], 0)])
			}
		}
		return Passed
	}
}

type replacer struct {
	re     *regexp.Regexp
	with   *textTemplate
	source int
	named  []namedGroup
}

func (c *compiler) replace(at *field.Path, s *v1alpha1.ReplaceStage) action {
	re, with := c.requiredRegexp(at.Child("expression"), s.Expression), c.template(at.Child("replace"), s.Replace)
	if re == nil {
		return nil
	}
	if re.NumSubexp() == 0 {
		c.note(at.Child("expression"), "has no effect: only groups are replaced, so put what is to go in parentheses")
	}
	return (&replacer{re, with, c.source(s.Source), c.namedGroups(re)}).run
}

func (p *replacer) run(r *Run, e *entry) Outcome {
	input, ok := e.read(p.source)
	if !ok {
		return Passed
	}
	matches := r.findAll(p.re, input)
	if matches == nil {
		return Passed
	}
	rendering := p.with.begin(r, e)
	defer rendering.end()
	output, ok := p.rewrite(r, rendering, input, matches)
	if !ok {
		return Passed
	}
	e.write(p.source, output)
	for _, n := range p.named {
		from, to := matches[0][2*n.group], matches[0][2*n.group+1]
		if start := len(r.scratch); from >= 0 && rendering.render(input[from:to]) {
			e.write(n.slot, r.made(start))
		}
	}
	return Passed
}

// rewrite replaces each group, but not one inside another that it has replaced.
func (p *replacer) rewrite(r *Run, with rendering, input string, matches [][]int) (string, bool) {
	start, done := len(r.scratch), 0
	for _, match := range matches {
		for group := range slices.Chunk(match[2:], 2) {
			if group[0] < done {
				continue
			}
			r.scratch = append(r.scratch, input[done:group[0]]...)
			if !with.render(input[group[0]:group[1]]) {
				return "", false
			}
			done = group[1]
		}
	}
	r.scratch = append(r.scratch, input[done:]...)
	return r.made(start), true
}
