package pipeline

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// holder describes a stage that keeps lines back.
type holder struct {
	// wait is how long a block may be idle. Zero is for ever.
	wait time.Duration
	// finish, if set, amends an entry that has been joined.
	finish func(*entry)
}

// holds marks the stage being compiled, and returns its index.
func (c *compiler) holds(h holder) int {
	index := len(c.steps) - 1
	c.steps[index].holder = &h
	return index
}

// block is the lines, or parts of a line, that one stage holds for one stream.
type block struct {
	step int
	key  string
	// head gives the joined entry all but its line. Its strings are in headText.
	head     entry
	headText []byte
	text     []byte
	lines    int
	touched  time.Time
	// joined is the entry that later stages work on, as head may be needed again.
	joined entry
	// inputs are those of the lines held, if the Run is traced.
	inputs []int
}

func (r *Run) findBlock(step int, key string) *block {
	for _, b := range r.blocks {
		if b.step == step && b.key == key {
			return b
		}
	}
	return nil
}

func (r *Run) newBlock(step int, key string) *block {
	b := &block{step: step, key: key, touched: r.now}
	r.blocks = append(r.blocks, b)
	return b
}

func (r *Run) removeBlock(b *block) {
	r.blocks = slices.DeleteFunc(r.blocks, func(other *block) bool { return other == b })
}

func (r *Run) setHead(b *block, e *entry) {
	b.head.copyFrom(e)
	b.head.line, b.headText = "", emptied(b.headText)
	keep := func(s *string) {
		if r.budget.charge(len(*s)) {
			start := len(b.headText)
			b.headText = append(b.headText, *s...)
			*s = view(b.headText[start:])
		} else {
			*s = ""
		}
	}
	for i := range b.head.values {
		keep(&b.head.values[i].text)
	}
	for i := range b.head.metadata {
		keep(&b.head.metadata[i].Value)
	}
}

// add appends the entry's line. If that would make the block too long, it first releases what it has.
func (r *Run) add(b *block, joint string, e *entry, limit string) {
	if r.budget.spent() {
		return
	}
	if b.lines > 0 && len(b.text)+len(joint)+len(e.line) > MaxLineBytes {
		r.job.ranInto(limit)
		r.release(b)
	}
	if b.lines > 0 {
		b.text = append(b.text, joint...)
	}
	b.text = append(b.text, e.line...)
	b.lines++
	if e.journey != nil {
		b.inputs = append(b.inputs, e.journey.Inputs...)
	}
	b.touched = r.now
}

// release sends a block's lines, if it has any, through the later stages.
func (r *Run) release(b *block) {
	if b.lines == 0 {
		return
	}
	s, e := &r.steps[b.step], &b.joined
	e.copyFrom(&b.head)
	e.line = view(b.text)
	if s.holder.finish != nil {
		s.holder.finish(e)
	}
	if r.trace != nil {
		e.journey, b.inputs = &Journey{Inputs: b.inputs, Joined: true}, nil
		r.report(s, e, Passed)
	}
	interrupted := r.budget
	r.process(b.step+1, e)
	r.budget = interrupted
	// An idle block must not keep large texts alive.
	e.line = ""
	clear(e.values)
	b.text, b.lines = emptied(b.text), 0
}

// boundBlocks ends the blocks that have been idle longest, while there is too much.
func (r *Run) boundBlocks() {
	for {
		bytes := 0
		for _, b := range r.blocks {
			bytes += cap(b.text) + cap(b.headText)
		}
		if len(r.blocks) <= maxBlocks && bytes <= maxHeldBytes {
			return
		}
		oldest := slices.MinFunc(r.blocks, func(a, b *block) int { return a.touched.Compare(b.touched) })
		if oldest.lines > 0 {
			r.job.ranInto(limitHeld)
		}
		r.removeBlock(oldest)
		r.release(oldest)
		r.resetScratch()
	}
}

func (r *Run) deadlineOf(b *block) time.Time {
	if wait := r.steps[b.step].holder.wait; wait > 0 && b.lines > 0 {
		return b.touched.Add(wait)
	}
	return time.Time{}
}

// Deadline returns when Tick next has work, or the zero time.
func (r *Run) Deadline() time.Time {
	var first time.Time
	for _, b := range r.blocks {
		if at := r.deadlineOf(b); !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}

// Tick emits the multiline blocks that have been idle too long. It is for a source that has nothing
// to read: a pause or a backlog says nothing of where a block ends.
func (r *Run) Tick(now time.Time) {
	r.releaseAll(now, func(b *block) bool {
		at := r.deadlineOf(b)
		return !at.IsZero() && !at.After(now)
	})
}

// Flush emits all that is held, after which the Run is as new.
func (r *Run) Flush(now time.Time) {
	r.releaseAll(now, func(b *block) bool { return b.lines > 0 })
	r.blocks = nil
}

// releaseAll goes in the order of the stages, as what one releases may join a block of a later one.
func (r *Run) releaseAll(now time.Time, due func(*block) bool) {
	r.now = now
	for {
		var next *block
		for _, b := range r.blocks {
			if due(b) && (next == nil || cmp.Or(cmp.Compare(b.step, next.step), cmp.Compare(b.head.time, next.head.time)) < 0) {
				next = b
			}
		}
		if next == nil {
			return
		}
		r.release(next)
		r.resetScratch()
	}
}

func (c *compiler) multiline(at *field.Path, s *v1alpha1.MultilineStage) action {
	isFirstLine := searcher(c.requiredRegexp(at.Child("firstLine"), s.FirstLine))
	maxLines := cmp.Or(s.MaxLines, 128)
	if maxLines < 0 {
		c.fail(at.Child("maxLines"), "must not be negative")
	}
	wait := c.duration(at.Child("maxWaitTime"), s.MaxWaitTime, 3*time.Second)
	if wait == 0 {
		c.fail(at.Child("maxWaitTime"), "must be more than zero, or no line could wait for the next")
	}
	step := c.holds(holder{wait: wait})
	return func(r *Run, e *entry) Outcome {
		b := r.findBlock(step, e.labels.key)
		if isFirstLine(e.line) {
			if b == nil {
				b = r.newBlock(step, e.labels.key)
			}
			r.release(b)
			r.setHead(b, e)
		} else if b == nil {
			return Passed
		}
		r.add(b, "\n", e, limitBlock)
		if b.lines >= maxLines {
			r.release(b)
		}
		return Held
	}
}
