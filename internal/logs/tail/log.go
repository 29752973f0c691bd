package tail

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// settleTime is how long the next generation waits for the last writes to a file that has been rotated.
	settleTime = pollInterval / 2
	// lingerTime is how long such a file, or a deleted one, must be idle before it is closed.
	lingerTime = 2 * time.Second
	// abandonTime takes its place when nothing shows that the writer has moved on.
	abandonTime = 5 * time.Minute
)

// log is one path as one job reads it.
type log struct {
	logRecord
	job *job
	// target and run are nil while the log is only remembered.
	target *target
	run    *run
	err    error

	// unseen is set until the path has been looked at for the first time ever.
	unseen bool
	// stale is set when the files under the log's names may have changed.
	stale bool
	// parked is set when its files have been closed to make room.
	parked bool
	// stopping is set when there is no time to wait for late writes.
	stopping bool
	queued   bool
	// busy is set while its turn has let go of the lock. Nothing else may then open or close its files.
	busy bool

	// merged is set once the path has turned out to be a rotated file of another log, which has taken over.
	merged bool
	// leaving is its target once that is known to be removed, and owed what was unread then and still is.
	leaving *target
	owed    int64

	lastSeen time.Time
}

func (l *log) folder() string { return filepath.Dir(l.Real) }

func (l *log) labels() map[string]string {
	labels := make(map[string]string, len(l.target.Labels)+1)
	maps.Copy(labels, l.target.Labels)
	labels["filename"] = l.Path
	return labels
}

func (l *log) closeFiles() {
	for _, g := range l.Generations {
		g.close()
	}
}

// parkIfCrowded closes the files, unless one could not be opened again or would have to be unpacked again.
func (l *log) parkIfCrowded() {
	if !l.job.tailer.files.crowded() || l.parked || slices.ContainsFunc(l.Generations, func(g *generation) bool {
		return g.file != nil && (g.file.deleted() || g.file.unpacked != nil)
	}) {
		return
	}
	l.closeFiles()
	l.parked = true
	l.job.counts.Parkings++
}

func (l *log) live() *generation {
	if n := len(l.Generations); n > 0 && l.Generations[n-1].Live {
		return l.Generations[n-1]
	}
	return nil
}

// replaced reports whether the path no longer leads to the file that it did.
func (l *log) replaced() bool {
	var stat unix.Stat_t
	err, live := unix.Stat(l.Path, &stat), l.live()
	if live == nil {
		return true
	}
	return err != nil || stat.Ino != live.Inode
}

// idleWhileParked reports whether the log has nothing that is worth opening its files for.
func (l *log) idleWhileParked() bool {
	var stat unix.Stat_t
	live := l.live()
	return live != nil && len(l.Generations) == 1 && unix.Stat(l.Path, &stat) == nil &&
		stat.Ino == live.Inode && live.examined == stateOf(&stat)
}

// turn reads one chunk, and reports whether there is more to read at once.
func (l *log) turn(now time.Time) (more bool) {
	// A removed target's labels must have been made under the rules that now hold, if the job is there at all.
	if l.merged || l.target.removed && l.target.pipeline != l.job.Pipeline {
		return !l.leave(now)
	}
	if l.prepare(now) {
		return true
	}
	l.noteRemoval(now)
	caughtUp := false
	switch {
	case l.run.waiting(now):
	case l.parked && !l.stale && l.idleWhileParked():
		caughtUp = true
	default:
		if l.stale || l.parked {
			l.resync(now)
		}
		more, caughtUp = l.advance(now)
	}
	l.parkIfCrowded()
	switch team := l.job.Team; {
	case l.leaving == l.target && (caughtUp || l.owed <= 0 || l.err != nil):
		return !l.leave(now)
	case team != "" && len(l.Held) > 0 && l.job.tailer.holding[team] > maxTeamHolding:
		l.job.counts.EarlyFlushes++
		l.flush(now)
	case caughtUp:
		l.idle(now)
	}
	return more
}

// advance reads from the oldest generation that has something new.
func (l *log) advance(now time.Time) (more, caughtUp bool) {
	for i := 0; i < len(l.Generations); {
		g := l.Generations[i]
		if g.file == nil {
			return false, false // It could not be opened. The error is shown, and the next sync tries again.
		}
		switch l.read(g, now) {
		case partway:
			return true, false
		case halted:
			return false, false
		case overwritten:
			l.overwritten(g)
			return true, false
		case atEnd:
		}
		if l.stale { // Another log may have taken a generation while the lock was let go.
			return true, false
		}
		wait, done := l.finish(g, l.Generations[i+1:], now)
		switch {
		case l.stale:
			return true, false
		case wait:
			return false, false
		case done:
			l.drop(g)
		default:
			i++
		}
	}
	return false, true
}

// finish decides about a generation that has been read to its end: whether later ones are to wait for
// it, and whether it is done with.
func (l *log) finish(g *generation, later []*generation, now time.Time) (wait, done bool) {
	if g.Live {
		return false, false
	}
	idle := now.Sub(g.active)
	movedOn := g.file.deleted() || slices.ContainsFunc(later, func(next *generation) bool {
		return next.Size > 0 || next.file != nil && next.refresh(now) == nil && next.Size > 0
	})
	done = g.file.unpacked != nil || movedOn && (idle >= lingerTime || l.stopping && g.file.deleted()) ||
		len(later) == 0 && idle >= abandonTime
	if g.unread() > 0 && (done || movedOn && idle >= settleTime) {
		l.readRest(g, now)
	}
	return !done && !l.stopping && (now.Sub(g.rotated) < settleTime || movedOn && g.unread() > 0), done
}

// drop takes a generation off the log for good.
func (l *log) drop(g *generation) {
	g.close()
	l.Generations = slices.DeleteFunc(l.Generations, func(other *generation) bool { return other == g })
	l.Done = append(l.Done, g.Head)
	l.job.tailer.offsets.changed = true
}

// overwritten is for a generation whose file no longer holds what was read from it.
func (l *log) overwritten(g *generation) {
	if !g.Live {
		// A copy that ends before the point which the original had been read to.
		l.drop(g)
		return
	}
	g.close()
	g.Live, g.Inode, l.stale = false, 0, true
	l.job.counts.Truncations++
}
