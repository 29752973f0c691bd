package pipeline

import (
	"strings"
	"time"
)

// Effect is a line as one stage left it. It is the receiver's to keep.
type Effect struct {
	// Path is the stage's list entry, and Stage its kind, such as "json".
	Path, Stage string
	Outcome     Outcome
	Line        string
	Time        time.Time
	// Labels are those before enforcement. Extracted leaves out nulls.
	Labels, Extracted, Metadata map[string]string
}

// Trace has each stage report its effect on every later line. That is slow: it is for explaining a pipeline.
// A stage that joins lines reports Held for each that it takes, and Passed for what it lets go. The line
// that ends a block is reported after that block has gone through the later stages.
func (r *Run) Trace(report func(Effect)) { r.trace = report }

func (r *Run) effect(s *step, e *entry, outcome Outcome) Effect {
	extracted := map[string]string{}
	r.job.eachExtracted(e, func(key, text string) { extracted[key] = strings.Clone(text) })
	return Effect{
		Path: s.path, Stage: s.kind, Outcome: outcome,
		Line: strings.Clone(e.line), Time: time.Unix(0, e.time).UTC(),
		Labels: labelMap(e.labels.labels), Extracted: extracted, Metadata: labelMap(e.metadata),
	}
}

func labelMap(labels []Label) map[string]string {
	byName := make(map[string]string, len(labels))
	for _, label := range labels {
		byName[label.Name] = strings.Clone(label.Value)
	}
	return byName
}
