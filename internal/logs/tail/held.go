package tail

import (
	"cmp"
	"slices"
	"time"
)

// drainTime is how long a deleted file of any size may stay open, so that a large one with little left is finished.
const drainTime = 5 * time.Second

// heldFile is a deleted file whose space we keep in use.
type heldFile struct {
	size  int64
	since time.Time
	// only is 0 if its content is in another file too, else 1.
	only  int
	close func()
}

// heldFiles also brings each generation's size up to date, as a log that is paused does not.
func (t *Tailer) heldFiles(now time.Time) (held []heldFile, bytes int64) {
	hold := func(f *file, since time.Time, copied bool, closeFile func()) {
		only := 1
		if copied {
			only = 0
		}
		held, bytes = append(held, heldFile{f.stat.Size, since, only, closeFile}), bytes+f.stat.Size
	}
	t.eachLog(func(l *log) {
		for _, g := range l.Generations {
			if g.file != nil && g.refresh(now) == nil && g.file.deleted() {
				// The next look finds its compressed form, or counts it as lost.
				hold(g.file, g.deleted, g.copied, func() {
					if !l.busy {
						g.close()
						g.Live, g.Inode, l.stale = false, 0, true
					}
				})
			}
		}
	})
	for path, f := range t.early.held {
		if f.refresh() == nil && f.deleted() {
			hold(f.file, f.since, false, func() { t.early.letGo(path) })
		}
	}
	return held, bytes
}

// boundHeldFiles first closes those that lose nothing by it, and then the largest, so that the pod which has
// filled the allowance is the one to pay.
func (t *Tailer) boundHeldFiles(now time.Time) {
	held, bytes := t.heldFiles(now)
	slices.SortFunc(held, func(a, b heldFile) int {
		return cmp.Or(a.only-b.only, cmp.Compare(b.size, a.size), a.since.Compare(b.since))
	})
	count := len(held)
	for _, f := range held {
		if (bytes > t.options.MaxHeldBytes || count > t.files.limit) && now.Sub(f.since) >= drainTime {
			f.close()
		}
		bytes, count = bytes-f.size, count-1
	}
}
