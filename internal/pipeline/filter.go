package pipeline

import (
	"cmp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/grafana/regexp"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

type condition func(*Run, *entry) bool

func allHold(conditions []condition, r *Run, e *entry) bool {
	for _, holds := range conditions {
		if !holds(r, e) {
			return false
		}
	}
	return true
}

func (c *compiler) dropWhen(conditions []condition, reason string) action {
	counter := c.reason(reason)
	return func(r *Run, e *entry) Outcome {
		if allHold(conditions, r, e) {
			return r.drop(counter)
		}
		return Passed
	}
}

func (c *compiler) drop(at *field.Path, s *v1alpha1.DropStage) action {
	var conditions []condition
	if s.LongerThan != "" {
		size := c.size(at.Child("longerThan"), s.LongerThan)
		conditions = append(conditions, func(_ *Run, e *entry) bool { return len(e.line) > size })
	}
	if s.OlderThan != "" {
		age := c.duration(at.Child("olderThan"), s.OlderThan, 0)
		conditions = append(conditions, func(r *Run, e *entry) bool { return e.time < r.now.UnixNano()-int64(age) })
	}
	if s.Source != "" || s.Expression != "" || s.Value != "" {
		conditions = append(conditions, c.dropByText(at, s))
	}
	if len(conditions) == 0 {
		c.fail(at, "has no condition: set source, expression, olderThan or longerThan")
	}
	return c.dropWhen(conditions, cmp.Or(s.DropCounterReason, "drop_stage"))
}

func (c *compiler) dropByText(at *field.Path, s *v1alpha1.DropStage) condition {
	source := c.source(s.Source)
	matches := func(text string) bool { return text == s.Value }
	switch {
	case s.Value != "" && s.Expression != "":
		c.fail(at, "sets both value and expression: remove one")
	case s.Value != "" && s.Source == "":
		c.fail(at.Child("value"), "needs a source: name an extracted key, or use expression to test the line")
	case s.Expression != "":
		matches = searcher(c.regexp(at.Child("expression"), s.Expression))
	case s.Value == "":
		return func(_ *Run, e *entry) bool { return e.values[source].kind != absent }
	}
	return func(_ *Run, e *entry) bool {
		text, ok := e.read(source)
		return ok && matches(text)
	}
}

var sizePattern = regexp.MustCompile(`^(\d{1,9})\s*(?:b|bytes?|([kmg])(?:i?b?|(?:ilo|ega|iga)(?:bytes?)?))?$`)

// size reads bytes, in which kb and KiB both mean 1,024.
func (c *compiler) size(at *field.Path, text string) int {
	match := sizePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		c.fail(at, "%q is not a size: write a whole number, such as 500, 8kb or 1mb", text)
		return 0
	}
	count, _ := strconv.Atoi(match[1])
	return count << map[string]int{"k": 10, "m": 20, "g": 30}[match[2]]
}

func (c *compiler) match(at *field.Path, s *v1alpha1.MatchStage) action {
	conditions := c.selector(at.Child("selector"), s.Selector)
	if s.PipelineName != "" {
		c.note(at.Child("pipelineName"), "has no effect: it only names the stages for a reader")
	}
	before := len(c.texts)
	nested := c.reader.stages(at.Child("stages"), []byte(s.Stages))
	if len(c.texts) > before {
		return nil
	}
	switch {
	case s.Action == "drop" && len(nested) > 0:
		c.fail(at.Child("stages"), "would never run, as the action is drop: remove one of the two")
	case s.Action == "drop":
		return c.dropWhen(conditions, cmp.Or(s.DropCounterReason, "match_stage"))
	case s.Action != "" && s.Action != "keep":
		c.fail(at.Child("action"), "%q is unknown: use keep or drop", s.Action)
	case len(nested) == 0:
		c.fail(at.Child("stages"), "is required: give the stages for matching lines, or set action to drop")
	case c.depth == maxNesting:
		c.fail(at, nestedTooDeep, maxNesting)
	default:
		if s.DropCounterReason != "" {
			c.note(at.Child("dropCounterReason"), "has no effect: the action is keep")
		}
		c.depth++
		c.list(at.Child("stages"), nested)
		c.depth--
	}
	return func(r *Run, e *entry) Outcome {
		if !allHold(conditions, r, e) {
			return Unmatched
		}
		e.extractLabels()
		return Passed
	}
}

const nestedTooDeep = "is nested in %d other match stages, which is too deep: combine their selectors"

type rateLimit struct{ rate, burst int }

// bucket is one limit stage's allowance, for all the sources of a job.
type bucket struct {
	mu      sync.Mutex
	limiter *rate.Limiter
	latest  time.Time
}

func newBucket(limit rateLimit) *bucket {
	return &bucket{limiter: rate.NewLimiter(rate.Limit(limit.rate), limit.burst)}
}

// take reports whether a line is within the limit. With borrow it always is, after the wait returned.
func (b *bucket) take(now time.Time, borrow bool) (wait time.Duration, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Sources read the clock at different moments, and the limiter would grant the time between them twice.
	if now.After(b.latest) {
		b.latest = now
	}
	if borrow {
		return b.limiter.ReserveN(b.latest, 1).DelayFrom(b.latest), true
	}
	return 0, b.limiter.AllowN(b.latest, 1)
}

func (c *compiler) limit(at *field.Path, s *v1alpha1.LimitStage) action {
	if s.Rate <= 0 {
		c.fail(at.Child("rate"), "must be at least 1: give the lines allowed each second")
	}
	if s.Burst <= 0 {
		c.fail(at.Child("burst"), "must be at least 1: give the lines allowed at once")
	}
	index, counter := len(c.limits), 0
	c.limits = append(c.limits, rateLimit{s.Rate, s.Burst})
	if s.Drop {
		counter = c.reason("ratelimit_drop_stage")
	}
	return func(r *Run, _ *entry) Outcome {
		wait, ok := r.job.buckets[index].take(r.now, !s.Drop)
		if !ok {
			return r.drop(counter)
		}
		r.pause = max(r.pause, wait)
		return Passed
	}
}
