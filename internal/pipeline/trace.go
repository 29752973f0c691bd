package pipeline

import (
	"strings"
	"time"
)

// Journey is the way of one line through the stages. Lines that a stage joins go on as a new one.
type Journey struct {
	// Inputs numbers the lines that it is made of, from 1 for the first pushed since Trace.
	Inputs []int
	Joined bool
}

// Effect is a line as one stage left it. It is the receiver's to keep.
type Effect struct {
	Journey *Journey
	// Path is the stage's list entry, and Stage its kind, such as "json".
	Path, Stage string
	Outcome     Outcome
	// Reason is the one that a dropped line is counted under.
	Reason string
	Line   string
	Time   time.Time
	// Labels are those before enforcement. Extracted leaves out nulls.
	Labels, Extracted, Metadata map[string]string
}

// Trace has each stage report its effect on every later line. That is slow: it is for explaining a pipeline.
// A stage that joins lines reports Held for each that it takes, and Passed for what it lets go. The line
// that ends a block is reported after that block has gone through the later stages.
func (r *Run) Trace(report func(Effect)) { r.trace = &tracer{report: report} }

type tracer struct {
	report func(Effect)
	pushed int
	// reason is set from a drop until it is reported.
	reason string
}

func (t *tracer) begin() *Journey {
	t.pushed++
	return &Journey{Inputs: []int{t.pushed}}
}

func (r *Run) report(s *step, e *entry, outcome Outcome) {
	extracted := map[string]string{}
	r.job.eachExtracted(e, func(key, text string) { extracted[key] = strings.Clone(text) })
	r.trace.report(Effect{
		Journey: e.journey, Path: s.path, Stage: s.kind, Outcome: outcome, Reason: r.trace.reason,
		Line: strings.Clone(e.line), Time: time.Unix(0, e.time).UTC(),
		Labels: LabelMap(e.labels.labels), Extracted: extracted, Metadata: LabelMap(e.metadata),
	})
	r.trace.reason = ""
}

// LabelMap returns a copy that the caller may keep.
func LabelMap(labels []Label) map[string]string {
	byName := make(map[string]string, len(labels))
	for _, label := range labels {
		byName[label.Name] = strings.Clone(label.Value)
	}
	return byName
}
