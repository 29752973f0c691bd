package pipeline

import (
	"errors"
	"sync"
	"text/template"
	"text/template/parse"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

var errOverBudget = errors.New("the line's budget is spent")

func (c *compiler) templateStage(at *field.Path, s *v1alpha1.TemplateStage) action {
	slot, t := c.requiredSource(at, s.Source), c.template(at.Child("template"), s.Template)
	return func(r *Run, e *entry) Outcome {
		rendering := t.begin(r, e)
		defer rendering.end()
		if current, ok := e.read(slot); ok {
			rendering.set("Value", current)
		}
		rendering.set("Entry", e.line)
		start := len(r.scratch)
		if !rendering.execute() {
			return Passed
		}
		if output := r.made(start); output != "" {
			e.write(slot, output)
		} else {
			e.values[slot] = value{}
		}
		return Passed
	}
}

// textTemplate is a Go template that any number of runs may use at once.
type textTemplate struct {
	// constant is the output of a template that has no actions, and so no executors.
	constant  string
	executors *sync.Pool
	// slots are the keys that it names. With wholeData it may read any.
	slots     map[string]int
	wholeData bool
}

// executor is a copy of a template whose functions and output are tied to one run at a time.
type executor struct {
	template *template.Template
	data     map[string]any
	run      *Run
}

// Write charges for output as it comes, so that an endless one ends.
func (x *executor) Write(output []byte) (int, error) {
	if !x.run.budget.chargeText(len(output)) {
		return 0, errOverBudget
	}
	x.run.scratch = append(x.run.scratch, output...)
	return len(output), nil
}

// template returns nil after a fault.
func (c *compiler) template(at *field.Path, source string) *textTemplate {
	const name = "template"
	parser, trees := parse.New(name), map[string]*parse.Tree{}
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(source, "", "", trees); err != nil {
		c.fail(at, "is not a Go template: %v", err)
		return nil
	}
	t := &textTemplate{slots: map[string]int{}}
	if nodes := trees[name].Root.Nodes; len(nodes) == 0 {
		return t
	} else if constant, ok := nodes[0].(*parse.TextNode); ok && len(nodes) == 1 {
		t.constant = string(constant.Text)
		return t
	}
	survey := newSurvey(c, at, t)
	for _, name := range sortedKeys(trees) {
		survey.walk(trees[name].Root)
	}
	// The pool must not keep the compiler alive.
	functions, constants, guarded := survey.functions, survey.patterns, !c.options.Trusted
	t.executors = &sync.Pool{New: func() any {
		x := &executor{data: map[string]any{}}
		x.template = template.New(name).Funcs(x.bind(functions, constants, guarded))
		for name, tree := range trees {
			_, _ = x.template.AddParseTree(name, tree) // It has no way to fail.
		}
		return x
	}}
	return t
}

// rendering is a template's use on one entry. Its output is appended to the run's scratch buffer.
type rendering struct {
	*textTemplate
	run *Run
	x   *executor
}

func (t *textTemplate) begin(r *Run, e *entry) rendering {
	if t.executors == nil {
		return rendering{t, r, nil}
	}
	x := t.executors.Get().(*executor)
	x.run = r
	if t.wholeData {
		r.job.eachExtracted(e, func(key, text string) { x.data[key] = text })
	}
	for key, slot := range t.slots {
		if text, ok := e.read(slot); ok {
			x.data[key] = text
		}
	}
	return rendering{t, r, x}
}

func (g rendering) set(key, text string) {
	if g.x != nil {
		g.x.data[key] = text
	}
}

func (g rendering) execute() bool {
	if g.x == nil {
		g.run.scratch = append(g.run.scratch, g.constant...)
		return g.run.budget.charge(len(g.constant))
	}
	if g.run.timeCall(); g.run.budget.spent() {
		return false
	}
	return g.x.template.Execute(g.x, g.x.data) == nil
}

// render executes with the given .Value.
func (g rendering) render(text string) bool {
	g.set("Value", text)
	return g.execute()
}

func (g rendering) end() {
	if g.x != nil {
		clear(g.x.data)
		g.x.run = nil
		g.executors.Put(g.x)
	}
}
