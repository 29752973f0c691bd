package tail

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/pipeline"
)

// lastWordsTime is how long a container that has stopped is given to have its last record finished.
const lastWordsTime = 3 * time.Second

// idle is for a log that has nothing to read. Only then is anything emitted by time, so that a backlog splits no block.
func (l *log) idle(now time.Time) {
	deadline := l.run.Deadline()
	switch {
	case len(l.Generations) == 0 && l.err == nil:
		l.end(now)
	case !deadline.IsZero() && !now.Before(deadline):
		l.process(func(r *pipeline.Run) { r.Tick(now) })
	case len(l.Held) > 0 && now.Sub(l.run.fed) >= lastWordsTime && (l.target.Ended || l.restarted()):
		// A runtime writes a last line that has no newline as a partial record.
		l.flush(now)
	}
}

// restarted reports whether the log is a container's N.log, and the job has that of its next run.
func (l *log) restarted() bool {
	folder, name := filepath.Split(l.Path)
	count, err := strconv.Atoi(strings.TrimSuffix(name, ".log"))
	return err == nil && l.job.logs[folder+strconv.Itoa(count+1)+".log"] != nil
}

// end is for a log with no file left to read. Its rotated files stay known for as long as they exist.
func (l *log) end(now time.Time) {
	if exists(l.Path) {
		l.stale = true
		return
	}
	if l.leave(now) && len(rotatedBeside(l.Real)) == 0 {
		l.job.forget(l)
	}
}

// noteRemoval fixes how much is still to be read for a target that is gone: what was written while it was
// there, however long the queue or a limit makes that take.
func (l *log) noteRemoval(now time.Time) {
	if !l.target.removed || l.leaving == l.target {
		return
	}
	l.resync(now)
	l.leaving, l.owed = l.target, 0
	for _, g := range l.Generations {
		if g.file != nil && g.refresh(now) == nil {
			l.owed += g.unread()
		}
	}
}

// leave emits what the pipeline holds, and reports whether the log is still to be left after that. Its offsets
// are kept, so that if it is wanted again it goes on where it was.
func (l *log) leave(now time.Time) bool {
	if target := l.target; l.run != nil && len(l.Held) > 0 {
		l.stale = false
		l.flush(now)
		if l.target != target || l.stale {
			return false
		}
	}
	l.closeFiles()
	l.target, l.leaving, l.run, l.err, l.lastSeen = nil, nil, nil, nil, now
	if l.merged {
		l.job.forget(l)
	}
	return true
}
