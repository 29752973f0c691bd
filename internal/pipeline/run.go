package pipeline

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/prometheus/common/model"
)

// Run is the state of one source. It is for one goroutine at a time, and starts none.
type Run struct {
	job   *Job
	steps []step
	emit  func(*Entry)
	trace *tracer

	base     *labelSet
	interned interner
	blocks   []*block
	criClock secondCache

	now        time.Time
	lastRead   int64
	pause      time.Duration
	budget     budget
	timedSince time.Time
	// scratch holds the texts that stages make for the current line.
	scratch []byte
	entry   entry
	result  Entry
}

// NewRun starts a source that has the given labels. Results go to emit, which must not call the Run.
func (j *Job) NewRun(labels map[string]string, emit func(*Entry)) *Run {
	r := &Run{job: j, steps: j.steps, emit: emit, entry: entry{values: make([]value, len(j.keys))}}
	r.SetLabels(labels)
	return r
}

// SetLabels changes the labels of later lines. Of those that start with "__" only TenantLabel counts.
func (r *Run) SetLabels(labels map[string]string) {
	r.base = r.internMap(labels, func(name string) bool { return name == TenantLabel || !isInternal(name) })
}

func isInternal(name string) bool { return strings.HasPrefix(name, model.ReservedLabelPrefix) }

// Push takes a line without its newline, which it does not change or keep. It returns how long a limit
// stage wants the source to pause. Lines pushed sooner pass, and lengthen the pause.
func (r *Run) Push(line []byte, now time.Time) time.Duration {
	r.now, r.pause = now, 0
	e := &r.entry
	e.line, e.time, e.metadata = view(line), r.readTime(), e.metadata[:0]
	e.labels, e.origin = r.base, r.base
	clear(e.values)
	e.extractLabels()
	if r.trace != nil {
		e.journey = r.trace.begin()
	}
	r.process(0, e)
	if len(r.blocks) > 0 {
		r.boundBlocks()
	}
	r.resetScratch()
	return r.pause
}

// readTime gives each line its own time, as Loki keeps only one of equal lines that share theirs.
func (r *Run) readTime() int64 {
	now := r.now.UnixNano()
	if now <= r.lastRead && r.lastRead-now < int64(time.Second) {
		now = r.lastRead + 1
	}
	r.lastRead = now
	return now
}

// process takes an entry through the steps from the given one on.
func (r *Run) process(next int, e *entry) {
	r.budget = budgetFor(e.line)
	for next < len(r.steps) {
		s := &r.steps[next]
		outcome := s.run(r, e)
		if r.budget.spent() {
			r.job.overBudget.Inc()
			outcome = Dropped
			if r.trace != nil {
				r.trace.reason = overBudget
			}
		}
		if r.trace != nil {
			r.report(s, e, outcome)
		}
		switch outcome {
		case Passed:
			next++
		case Unmatched:
			next = s.end
		default:
			return
		}
	}
	if e.labels.stream == nil {
		e.labels.stream = r.job.streamOf(e.labels)
	}
	out := &r.result
	out.Stream, out.Time, out.Metadata = e.labels.stream, e.time, e.metadata
	out.Line = unsafe.Slice(unsafe.StringData(e.line), len(e.line))
	r.emit(out)
}

func (r *Run) drop(reason int) Outcome {
	r.job.drops[reason].Inc()
	if r.trace != nil {
		r.trace.reason = r.job.reasons[reason]
	}
	return Dropped
}

// made returns what has been appended to the scratch buffer since it had the given length.
func (r *Run) made(start int) string {
	r.budget.chargeText(len(r.scratch) - start)
	return view(r.scratch[start:])
}

func (r *Run) resetScratch() { r.scratch = emptied(r.scratch) }

func emptied(buffer []byte) []byte {
	if cap(buffer) > keptBufferBytes {
		return nil
	}
	return buffer[:0]
}

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// validText makes a text valid UTF-8 of at most the given size.
func validText(text string, size int) string {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, string(utf8.RuneError))
	}
	if len(text) <= size {
		return text
	}
	for !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// entry is a line on its way through the stages.
type entry struct {
	line   string
	time   int64
	labels *labelSet
	// values are the extracted keys, by slot. Keys that have no slot are the labels of origin.
	values   []value
	origin   *labelSet
	metadata []Label
	// journey is nil unless the Run is traced.
	journey *Journey
}

type valueKind uint8

const (
	absent valueKind = iota
	null
	text
	// boolean reads as a text, except that metrics take it for 0 or 1.
	boolean
)

type value struct {
	text string
	kind valueKind
}

// theLine stands for the line where a slot is expected.
const theLine = -1

// read returns a slot's text, if it has one.
func (e *entry) read(slot int) (string, bool) {
	if slot == theLine {
		return e.line, true
	}
	v := &e.values[slot]
	return v.text, v.kind >= text
}

func (e *entry) write(slot int, s string) {
	if slot == theLine {
		e.line = s
	} else {
		e.values[slot] = value{s, text}
	}
}

// extractLabels copies the labels over the extracted keys of their names.
func (e *entry) extractLabels() {
	for _, label := range e.labels.slotted {
		e.values[label.slot] = value{label.value, text}
	}
}

// copyFrom shares the other's strings, but not its slices.
func (e *entry) copyFrom(other *entry) {
	values, metadata := e.values[:0], e.metadata[:0]
	values, metadata = append(values, other.values...), append(metadata, other.metadata...)
	*e = *other
	e.values, e.metadata = values, metadata
}

func (e *entry) setMetadata(name, value string) {
	if at := slices.IndexFunc(e.metadata, func(l Label) bool { return l.Name == name }); at >= 0 {
		e.metadata[at].Value = value
	} else {
		e.metadata = append(e.metadata, Label{name, value})
	}
}

// eachExtracted visits all extracted keys that have a text.
func (p *Pipeline) eachExtracted(e *entry, visit func(key, text string)) {
	for _, label := range e.origin.labels {
		if _, slotted := p.slots[label.Name]; !slotted {
			visit(label.Name, label.Value)
		}
	}
	for slot, key := range p.keys {
		if text, ok := e.read(slot); ok {
			visit(key, text)
		}
	}
}
