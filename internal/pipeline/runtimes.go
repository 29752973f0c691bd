package pipeline

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

func (c *compiler) docker(at *field.Path, _ *v1alpha1.FormatStage) action {
	parts := []action{
		c.json(at, &v1alpha1.JSONStage{Expressions: map[string]string{"output": "log", "stream": "stream", "timestamp": "time"}}),
		labelsFrom([]labelRule{{&labelEdit{name: "stream"}, c.slot("stream")}}),
		c.timestamp(at, &v1alpha1.TimestampStage{Source: "timestamp", Format: "RFC3339Nano"}),
		c.output(at, &v1alpha1.OutputStage{Source: "output"}),
	}
	return func(r *Run, e *entry) Outcome {
		e.extractLabels()
		for _, part := range parts {
			part(r, e)
		}
		return Passed
	}
}

func (c *compiler) cri(*field.Path, *v1alpha1.FormatStage) action {
	timeSlot, streamSlot, flagsSlot, contentSlot := c.slot("time"), c.slot("stream"), c.slot("flags"), c.slot("content")
	setStream := &labelEdit{name: "stream"}
	step := c.holds(holder{finish: func(e *entry) { e.write(contentSlot, e.line) }})
	return func(r *Run, e *entry) Outcome {
		if step > 0 {
			e.extractLabels()
		}
		stamp, nanos, timed := r.criClock.read(e.line)
		stream, flags, content, ok := splitCRI(e.line[len(stamp):])
		if !ok || stamp == "" {
			return Passed
		}
		e.line = content
		if timed {
			e.time = nanos
		}
		e.values[timeSlot], e.values[streamSlot], e.values[flagsSlot] = value{stamp, text}, value{stream, text}, value{flags, text}
		r.edit(e, setStream, stream)

		// Parts go by stream alone, so that a change of labels splits no line.
		b, partial := r.findBlock(step, stream), isPartial(flags)
		if !partial && b == nil {
			e.values[contentSlot] = value{content, text}
			return Passed
		}
		if b == nil {
			b = r.newBlock(step, stream)
		}
		r.add(b, "", e, limitLine)
		r.setHead(b, e)
		if !partial {
			r.removeBlock(b)
			r.release(b)
		}
		return Held
	}
}

// splitCRI reads what follows a record's time.
func splitCRI(rest string) (stream, flags, content string, ok bool) {
	const width = len(" stdout ")
	if len(rest) < width+2 {
		return "", "", "", false
	}
	switch rest[:width] {
	case " stdout ":
		stream = "stdout"
	case " stderr ":
		stream = "stderr"
	default:
		return "", "", "", false
	}
	rest = rest[width:]
	if rest[:2] == "F " {
		return stream, "F", rest[2:], true
	}
	flags = firstWord(rest)
	content, ok = strings.CutPrefix(rest[len(flags):], " ")
	return stream, flags, content, ok && flags != ""
}

// isPartial reads the first of a record's tags. The format allows more, joined by colons.
func isPartial(flags string) bool { return flags == "P" || strings.HasPrefix(flags, "P:") }

func firstWord(s string) string {
	if end := strings.IndexAny(s, " \t\n\f\r"); end >= 0 {
		return s[:end]
	}
	return s
}

const secondsWidth = len("2006-01-02T15:04:05")

// secondCache remembers the second of the last record, which is usually that of the next.
type secondCache struct {
	prefix [secondsWidth]byte
	// zone ends with a space. It is empty until a time has been parsed.
	zone  string
	nanos int64
}

// read returns a line's first word, and its value if that is an RFC 3339 time.
func (c *secondCache) read(line string) (stamp string, nanos int64, ok bool) {
	if c.zone != "" && len(line) > secondsWidth && line[:secondsWidth] == string(c.prefix[:]) {
		fraction, width := readFraction(line[secondsWidth:])
		if end := secondsWidth + width; strings.HasPrefix(line[end:], c.zone) {
			return line[:end+len(c.zone)-1], c.nanos + fraction, true
		}
	}
	stamp = firstWord(line)
	if nanos, ok = nanosOf(time.Parse(time.RFC3339Nano, stamp)); ok {
		c.remember(stamp, nanos)
	}
	return stamp, nanos, ok
}

func (c *secondCache) remember(stamp string, nanos int64) {
	fraction, width := readFraction(stamp[secondsWidth:])
	// Go also takes spellings that no runtime writes, such as an hour of one digit.
	zone := stamp[secondsWidth+width:]
	if stamp[secondsWidth-3] != ':' || strings.IndexAny(zone, "Z+-") != 0 {
		return
	}
	if zone != strings.TrimSuffix(c.zone, " ") {
		c.zone = zone + " "
	}
	copy(c.prefix[:], stamp)
	c.nanos = nanos - fraction
}

var digitScale = [...]int64{1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1}

// readFraction reads a point and up to nine digits as nanoseconds, if the text starts with them.
func readFraction(s string) (nanos int64, width int) {
	if len(s) < 2 || s[0] != '.' || s[1]-'0' > 9 {
		return 0, 0
	}
	for width = 1; width < min(len(s), len(digitScale)) && s[width]-'0' <= 9; width++ {
		nanos = nanos*10 + int64(s[width]-'0')
	}
	return nanos * digitScale[width-1], width
}
