package pipeline

import (
	"reflect"
	"time"
)

// MaxLineBytes is the size at which a joined line or a multiline block is ended, and the rest begins a
// new one. It is the longest line that Loki takes by default.
const MaxLineBytes = 256 << 10

// Limits that Compile holds.
const (
	maxStages  = 256
	maxNesting = 8
	maxKeys    = 1024
	maxMetrics = 128
	maxBuckets = 128
	// maxConfigBytes is for all of a pipeline's settings.
	maxConfigBytes = 256 << 10
	// maxRegexpSize is in instructions, for all of an untrusted pipeline's expressions.
	maxRegexpSize = 20_000
)

// Limits that a Run or a Job holds.
const (
	// maxLabelBytes is what Loki takes by default.
	maxLabelBytes  = 2048
	maxInternBytes = 512 << 10
	maxBlocks      = 64
	maxHeldBytes   = 4 << 20
	maxSeries      = 10_000
	// maxTextBytes is for any one text that a stage makes.
	maxTextBytes = 1 << 20
	// keptBufferBytes is the largest buffer that a Run keeps for the next line.
	keptBufferBytes = 32 << 10
)

// The values of the limit label, which says what a job ran into.
const (
	limitLine        = "line_bytes"
	limitBlock       = "block_bytes"
	limitHeld        = "held_blocks"
	limitStreams     = "streams"
	limitLabel       = "label_bytes"
	limitTenant      = "tenant"
	limitSeries      = "series"
	limitMetricClash = "metric_clash"
)

// overBudget is the reason for dropping a line that cost too much. It cannot be sent half done, as the
// stage that it did not finish may be the one that masks a secret.
const overBudget = "pipeline_budget"

const (
	baseBudget    = 1 << 20
	budgetPerByte = 128
	// itemCost is the least that a value or a call costs.
	itemCost = 16
	// The clock catches work that sizes do not show. It starts late, so that a stalled machine drops no
	// ordinary line.
	untimedCalls = 256
	maxRunTime   = time.Second
)

// budget is what the stages may still spend on one line, in bytes handled.
type budget struct {
	left  int
	calls int
}

func budgetFor(line string) budget { return budget{left: baseBudget + budgetPerByte*len(line)} }

func (b *budget) spent() bool { return b.left < 0 }

func (b *budget) exhaust() { b.left = -1 }

// charge reports whether there was enough.
func (b *budget) charge(bytes int) bool {
	b.left -= bytes
	return !b.spent()
}

// chargeText is charge for a text that a stage made.
func (b *budget) chargeText(bytes int) bool {
	if bytes > maxTextBytes {
		b.exhaust()
	}
	return b.charge(bytes)
}

// chargeValue charges for all that a value holds, and stops looking once the budget is spent.
func (b *budget) chargeValue(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Interface:
		return b.chargeValue(v.Elem())
	case reflect.String:
		b.chargeText(v.Len())
	case reflect.Slice:
		for i := 0; i < v.Len() && !b.spent(); i++ {
			b.chargeValue(v.Index(i))
		}
	case reflect.Map:
		for at := v.MapRange(); at.Next() && !b.spent(); {
			b.chargeValue(at.Key())
			b.chargeValue(at.Value())
		}
	}
	return b.charge(itemCost)
}

// timeCall counts an untrusted template's run, call or turn of a loop against the clock.
func (r *Run) timeCall() {
	if r.job.options.Trusted {
		return
	}
	r.budget.calls++
	if r.budget.calls == untimedCalls {
		r.timedSince = time.Now()
	} else if r.budget.calls > untimedCalls && time.Since(r.timedSince) > maxRunTime {
		r.budget.exhaust()
	}
}
