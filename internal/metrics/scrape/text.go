package scrape

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	"github.com/prometheus/prometheus/model/value"
)

const openMetricsEnd = "# EOF\n"

// readText reads either text format a buffer at a time, so that a body is never all in memory.
func (r *reading) readText(body io.Reader) error {
	filled := 0
	for previewed := false; ; {
		if !previewed && r.hasGrownMuch() {
			var err error
			if body, _, err = r.share.preview(body, maxLines-r.lines()); err != nil {
				return err
			}
			previewed = true
		}
		if filled == len(r.input) {
			if filled >= maxLineBytes {
				return fmt.Errorf("the response has a line of more than %d bytes", maxLineBytes)
			}
			r.input = slices.Grow(r.input, filled)[:2*filled]
		}
		n, atEnd, err := fill(body, r.input[filled:])
		if err != nil {
			return err
		}
		filled += n
		r.bodyBytes += int64(n)
		if atEnd {
			return r.finishText(r.input[:filled])
		}
		whole := bytes.LastIndexByte(r.input[:filled], '\n') + 1
		used, err := r.scan(r.input[:whole], false)
		if err != nil {
			return err
		}
		if err := r.checkSize(); err != nil {
			return err
		}
		filled = copy(r.input, r.input[used:filled])
	}
}

// fill is io.ReadFull, except that it tells the end of a body from a body that was cut short.
func fill(body io.Reader, buf []byte) (filled int, atEnd bool, err error) {
	for filled < len(buf) && err == nil {
		var n int
		n, err = body.Read(buf[filled:])
		filled += n
	}
	if errors.Is(err, io.EOF) {
		return filled, true, nil
	}
	return filled, false, err
}

func (r *reading) finishText(rest []byte) error {
	if len(rest) > 0 && rest[len(rest)-1] != '\n' {
		rest = append(rest, '\n')
	}
	if _, err := r.scan(rest, true); err != nil {
		return err
	}
	if r.format == formatOpenMetrics && !r.ended && r.bodyBytes > 0 {
		return errors.New("the OpenMetrics response does not end with # EOF")
	}
	return nil
}

// scan takes whole lines and returns how many bytes it has used.
func (r *reading) scan(b []byte, atEnd bool) (int, error) {
	used := 0
	for used < len(b) && !r.ended {
		n := r.takeExpected(b[used:])
		if n == 0 {
			n = r.takeKnown(b[used:])
		}
		if n == 0 {
			var err error
			if n, err = r.parseLine(b[used:], atEnd); n == 0 || err != nil {
				return used, err
			}
		}
		used += n
	}
	if used < len(b) && r.format == formatOpenMetrics {
		return used, errors.New("the OpenMetrics response goes on after # EOF")
	}
	return len(b), nil
}

// takeExpected is the hot path: the line is the one that came next in the last scrape.
// Like takeKnown, it returns the length of the line, or 0 if it cannot take it.
func (r *reading) takeExpected(b []byte) int {
	if r.next >= len(r.expected) {
		return 0
	}
	e := r.expected[r.next]
	n := int(e.textLen)
	if len(b) <= n || r.keyOf(e.isMetadata(), b[:n]) != e.key {
		return 0
	}
	switch {
	case e.isMetadata() && b[n] == '\n':
		r.addMetadata(e)
	case !e.isMetadata() && b[n] == ' ':
		number, timestamp, length := r.plainValue(b[n+1:])
		if length == 0 {
			return 0
		}
		r.addSample(e, number, timestamp)
		n += length
	default:
		return 0
	}
	r.next, r.misses = r.next+1, 0
	return n + 1
}

// takeKnown guesses where the series' text ends. A wrong guess finds no entry, which is harmless.
func (r *reading) takeKnown(b []byte) int {
	line := b[:bytes.IndexByte(b, '\n')]
	if len(line) == 0 {
		return 0
	}
	if line[0] == '#' {
		e := r.lookUp(true, line)
		if e == nil {
			return 0
		}
		r.addMetadata(e)
		return len(line) + 1
	}
	n := bytes.LastIndexByte(line, '}') + 1
	if n == 0 {
		n = bytes.IndexByte(line, ' ')
	}
	if n <= 0 || b[n] != ' ' {
		return 0
	}
	number, timestamp, length := r.plainValue(b[n+1:])
	if length == 0 {
		return 0
	}
	e := r.lookUp(false, line[:n])
	if e == nil {
		return 0
	}
	r.addSample(e, number, timestamp)
	return n + 1 + length
}

// plainValue reads a value, perhaps a timestamp, and the newline. For anything else, the length is 0.
func (r *reading) plainValue(b []byte) (number float64, timestamp int64, length int) {
	number, n := plainFloat(b)
	switch {
	case n == 0:
		return 0, 0, 0
	case b[n] == '\n':
		return number, noTimestamp, n + 1
	}
	rest := b[n+1:]
	at, m := plainFloat(rest)
	if m == 0 || rest[m] != '\n' || !(at >= 0 && at < 1e15) {
		return 0, 0, 0
	}
	if r.format == formatOpenMetrics {
		at *= 1000
	} else if _, digits := leadingDigits(rest); digits != m {
		return 0, 0, 0
	}
	return number, int64(at), n + m + 2
}

// leadingDigits reads up to 15 digits, all of which a float holds exactly. b ends with a newline.
func leadingDigits(b []byte) (number uint64, n int) {
	for ; n < 15 && b[n]-'0' <= 9; n++ {
		number = number*10 + uint64(b[n]-'0')
	}
	return number, n
}

// plainFloat reads a number that ends at a space or newline, and returns its length or 0.
func plainFloat(b []byte) (float64, int) {
	whole, n := leadingDigits(b)
	if b[n] == '\n' || b[n] == ' ' {
		return float64(whole), n
	}
	for ; b[n] != '\n' && b[n] != ' '; n++ {
		// Go's hexadecimal floats and digit separators are not part of the formats.
		if b[n] == '_' || b[n]|0x20 == 'p' {
			return 0, 0
		}
	}
	number, err := strconv.ParseFloat(string(b[:n]), 64)
	if err != nil {
		return 0, 0
	}
	if math.IsNaN(number) {
		number = math.Float64frombits(value.NormalNaN)
	}
	return number, n
}

// parseLine gives the first line to Prometheus's parser. As that parser has not seen a TYPE line,
// it leaves le and quantile as they are. The length is 0 if the line goes on past b.
func (r *reading) parseLine(b []byte, atEnd bool) (int, error) {
	line := b[:bytes.IndexByte(b, '\n')+1]
	p, found, err := r.parse(line)
	if err != nil && !errors.Is(err, io.EOF) {
		switch end := quotedLineEnd(b); {
		case end == 0 && !atEnd:
			return 0, nil
		case end > len(line):
			line = b[:end]
			p, found, err = r.parse(line)
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		// In the text format this is a blank line, unless the parser stopped at a zero byte.
		r.ended = r.format == formatOpenMetrics || bytes.IndexByte(line, 0) >= 0
		r.skippedLines++
		err = nil
	case err != nil:
	case found == textparse.EntrySeries:
		text, timestamp, number := p.Series()
		if err = r.takeSample(p, text, timestamp, number, nil); err == nil && r.format == formatOpenMetrics {
			// This parser reports stray spaces at the end of a line only on its next step.
			if _, err = p.Next(); errors.Is(err, io.EOF) {
				err = nil
			}
		}
	default:
		r.takeMetadata(p, found, line[:len(line)-1])
	}
	return len(line), err
}

func (r *reading) parse(line []byte) (textparse.Parser, textparse.Entry, error) {
	var p textparse.Parser
	if r.format == formatOpenMetrics {
		if string(line) != openMetricsEnd {
			r.line = append(append(r.line[:0], line...), openMetricsEnd...)
			line = r.line
		}
		p = textparse.NewOpenMetricsParser(line, labels.NewSymbolTable())
	} else {
		p = textparse.NewPromParser(line, labels.NewSymbolTable(), false)
	}
	found, err := p.Next()
	return p, found, err
}

// quotedLineEnd returns the length of the first line when newlines may stand between quotes, as the
// parser allows. It is 0 if the line does not end in b.
func quotedLineEnd(b []byte) int {
	quoted := false
	isComment := bytes.HasPrefix(bytes.TrimLeft(b, " \t"), []byte("#"))
	for i := 0; i < len(b); i++ {
		switch {
		case b[i] == '\\' && quoted:
			i++
		case b[i] == '"' && quoted && isComment:
			// Only the family's name is quoted. The help text that follows is free.
			return i + bytes.IndexByte(b[i:], '\n') + 1
		case b[i] == '"':
			quoted = !quoted
		case b[i] == '\n' && !quoted:
			return i + 1
		}
	}
	return 0
}
