package tail

import (
	"bytes"
	"time"
	"unicode/utf8"

	"gleaner.dev/gleaner/internal/pipeline"
)

const (
	// MaxLineBytes is the length at which a line is cut. The rest goes on as another line.
	MaxLineBytes = pipeline.MaxLineBytes
	// chunkBytes is what a log may read in one turn, unless a single line is longer.
	chunkBytes = 128 << 10
	// bytesPerLook spaces out the looks at the clock.
	bytesPerLook = 4 << 10
	// holeBytes is the run of zeros that is taken for a hole. Truncation leaves one if the writer keeps its offset.
	holeBytes = 512
)

// outcome is where a read has left a generation.
type outcome int

const (
	atEnd outcome = iota
	partway
	// halted by a limit stage or an error.
	halted
	overwritten
)

// read passes on the whole lines of one chunk.
func (l *log) read(g *generation, now time.Time) outcome {
	if err := g.refresh(now); err != nil {
		return l.fail(g, err)
	}
	if g.Live && g.file.deleted() {
		g.supersede(now)
		l.stale = true
	}
	state := stateOf(&g.file.stat)
	if state == g.examined {
		return atEnd
	}
	chunk, intact, err := g.load(l.job.buffer, chunkBytes)
	if err == nil && intact && !chunk.last && bytes.IndexByte(chunk.fresh(), '\n') < 0 {
		chunk, intact, err = g.load(l.job.buffer, MaxLineBytes+1)
	}
	switch {
	case err != nil && len(chunk.fresh()) == 0:
		return l.fail(g, err)
	case !intact:
		return overwritten
	}
	used, result := l.pushLines(chunk.fresh(), now)
	l.consume(g, chunk, used)
	switch {
	case result != atEnd:
		return result
	case err != nil && used == 0:
		return l.fail(g, err)
	case !chunk.last:
		return partway
	}
	g.examined, l.err = state, nil
	return atEnd
}

// fail gives up on a rotated file that cannot be read, so that it does not hold up the later ones.
func (l *log) fail(g *generation, err error) outcome {
	l.setError(err)
	if !g.Live {
		l.job.countLost(g)
		l.drop(g)
	}
	return halted
}

func (l *log) setError(err error) {
	if err != nil && (l.err == nil || l.err.Error() != err.Error()) {
		l.job.tailer.options.Logger.Warn("Cannot read a log file", "instance", l.job.Instance, "job", l.job.Name, "path", l.Path, "err", err)
	}
	l.err = err
}

// pushLines returns how many bytes it has used, and atEnd if no whole line is left.
func (l *log) pushLines(content []byte, now time.Time) (used int, result outcome) {
	lines := splitter{rest: skipHole(content)}
	if bytes.IndexByte(lines.rest, '\n') >= 0 || len(lines.rest) > MaxLineBytes {
		l.process(func(r *pipeline.Run) { result = lines.pushTo(r, now) })
		l.run.fed = now
	}
	l.run.pausedUntil = lines.pausedUntil
	l.count(lines.pushed, 0)
	l.job.counts.CutLines += lines.cut
	return len(content) - len(lines.rest), result
}

// splitter cuts a chunk into lines.
type splitter struct {
	rest        []byte
	pushed, cut int64
	pausedUntil time.Time
}

func (s *splitter) pushTo(r *pipeline.Run, now time.Time) outcome {
	for looked := len(s.rest); ; {
		end := bytes.IndexByte(s.rest, '\n')
		next := end + 1
		if end < 0 {
			if len(s.rest) <= MaxLineBytes {
				return atEnd
			}
			end = runeBoundary(s.rest, MaxLineBytes)
			next = end
			s.cut++
		}
		pause := r.Push(s.rest[:end], now)
		s.rest = s.rest[next:]
		s.pushed++
		// A limit carries its debt, so pauses that are shorter than a poll need not be kept.
		if pause > pollInterval {
			s.pausedUntil = now.Add(pause - pollInterval)
			return halted
		}
		if looked-len(s.rest) >= bytesPerLook {
			if looked = len(s.rest); time.Since(now) > sliceTime {
				return partway
			}
		}
	}
}

// skipHole leaves enough of a hole that goes on past the content for the next read to know it by.
func skipHole(content []byte) []byte {
	switch after := bytes.TrimLeft(content, "\x00"); {
	case len(content)-len(after) < holeBytes:
		return content
	case len(after) == 0:
		return content[len(content)-holeBytes:]
	default:
		return after
	}
}

// runeBoundary moves a cut back to the start of a character, if it falls inside one.
func runeBoundary(text []byte, at int) int {
	for back := range utf8.UTFMax {
		if utf8.RuneStart(text[at-back]) {
			return at - back
		}
	}
	return at
}

// readRest passes on a last line that has no newline and will get none.
func (l *log) readRest(g *generation, now time.Time) {
	chunk, intact, err := g.load(l.job.buffer, MaxLineBytes+1)
	if rest := chunk.fresh(); err == nil && intact && len(rest) > 0 && bytes.IndexByte(rest, '\n') < 0 {
		l.process(func(r *pipeline.Run) { r.Push(rest, now) })
		l.count(1, 0)
		l.consume(g, chunk, len(rest))
	}
}

func (l *log) consume(g *generation, from chunk, used int) {
	if used == 0 {
		return
	}
	end := from.seen + used
	g.Offset, g.Seam = g.Offset+int64(used), markOf(from.content[max(0, end-markBytes):end])
	l.count(0, int64(used))
	l.owed -= int64(used)
	l.job.tailer.offsets.changed = true
}
