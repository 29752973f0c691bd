package tail

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// spareMarks is how many marks of rotated files that seem gone are kept, as a rename may hide one from a listing.
const spareMarks = 8

// survey is one look at the files under a log's names.
type survey struct {
	*log
	now time.Time
	// current is the generation that the path leads to, and head its first bytes.
	current *generation
	head    []byte
	rotated []rotatedFile
	// present are the marks in Done that rotated files still have.
	present []mark
	// ranks give the order of the generations that were found among the rotated files, from 1.
	ranks map[*generation]int
}

// resync brings the generations into line with the files on disk.
func (l *log) resync(now time.Time) {
	defer func() { l.stale, l.parked = false, false }()
	if l.merged {
		return
	}
	s := &survey{log: l, now: now, ranks: map[*generation]int{}}
	l.takeEarlyFile()
	l.takeRotatedLogs()
	for _, g := range l.Generations {
		// A log that waits for its queue reads nothing, and would not notice.
		if g.copied = false; g.file != nil && !g.verify() && g.Live {
			l.overwritten(g)
		}
	}
	// The path comes first: a file that is rotated meanwhile is then seen twice, and not missed.
	err := s.openPath()
	if isAbsent(err) {
		err = nil
	}
	if l.setError(err); err != nil {
		return
	}
	s.rotated = rotatedBeside(l.Real)
	for _, rotated := range s.rotated {
		s.openRotated(rotated)
	}
	s.conclude()
}

// takeRotatedLogs is for a pattern such as app.log*, which found app.log.1 while there was no app.log.
func (l *log) takeRotatedLogs() {
	if !l.unseen {
		return
	}
	for path, other := range l.job.logs {
		if !strings.HasPrefix(path, l.Path) {
			continue
		}
		if base, _ := splitRotated(path); base == l.Path {
			for _, g := range other.Generations {
				g.Live = false
			}
			l.Generations, l.Done = append(l.Generations, other.Generations...), append(l.Done, other.Done...)
			if other.Generations, other.merged, other.stale = nil, true, true; other.target == nil {
				l.job.forget(other)
			}
		}
	}
}

func (s *survey) openPath() error {
	f, err := s.job.tailer.files.openLog(s.Path, s.target.Confine, false)
	if err != nil {
		return err
	}
	s.Real, s.head = f.real, f.head()
	s.job.tailer.notify.watch(s.folder())
	if s.current = findFile(s.Generations, f, s.head); s.current == nil {
		s.current = s.adopt(f)
	}
	if s.current == nil {
		s.current = newGeneration(f, s.head)
		s.Generations = append(s.Generations, s.current)
		return nil
	}
	restored := s.current.path == "" // Only a stored generation has none yet.
	s.current.reopen(f)
	if restored {
		s.current.allowForCrash()
	}
	return nil
}

// findFile returns the generation that is the very file. An inode that we hold open cannot have been reused.
func findFile(generations []*generation, f *file, head []byte) *generation {
	for _, g := range generations {
		if g.Inode == f.stat.Ino && (g.file != nil && g.file.stat.Dev == f.stat.Dev || g.file == nil && g.Head.starts(head)) {
			return g
		}
	}
	return nil
}

func (g *generation) reopen(f *file) {
	if g.file == nil {
		g.use(f)
	} else {
		f.close()
	}
}

// adopt takes over a file that the job has been reading under another path, which it has since left.
func (s *survey) adopt(f *file) *generation {
	take := func(from *[]*generation, g *generation) *generation {
		*from = slices.DeleteFunc(*from, func(other *generation) bool { return other == g })
		s.Generations = append(s.Generations, g)
		return g
	}
	if g := findFile(s.job.strays, f, s.head); g != nil {
		return take(&s.job.strays, g)
	}
	for _, other := range s.job.logs {
		var stat unix.Stat_t
		if g := findFile(other.Generations, f, s.head); g != nil && (unix.Stat(other.Path, &stat) != nil || stat.Ino != g.Inode) {
			other.stale = true
			return take(&other.Generations, g)
		}
	}
	return nil
}

func (s *survey) openRotated(rotated rotatedFile) {
	open := s.job.tailer.files.openLog
	f, err := open(rotated.path, s.target.Confine, rotated.compressed)
	if isAbsent(err) && !rotated.compressed {
		f, err = open(rotated.path+".gz", s.target.Confine, true)
	}
	if err != nil {
		if !isAbsent(err) {
			s.setError(err)
		}
		return
	}
	head := f.head()
	known := findFile(s.Generations, f, head)
	if known == nil && slices.Contains(s.Done, markOf(head)) {
		s.present = append(s.present, markOf(head))
		f.close()
		return
	}
	switch known = cmp.Or(known, s.findContent(head)); {
	case known != nil:
		known.copied = known.copied || known.file != nil && known.Inode != f.stat.Ino
		known.reopen(f)
		s.rank(known)
	case bytes.HasPrefix(s.head, head):
		f.close() // It is empty, or a copy of the live file that is being made.
	case s.unseen && s.rotatedAt(rotated, f).Before(s.job.since):
		s.Done, s.present = append(s.Done, markOf(head)), append(s.present, markOf(head))
		f.close()
	default:
		g := newGeneration(f, head)
		s.Generations = append(s.Generations, g)
		s.rank(g)
	}
}

func (s *survey) rank(g *generation) {
	if s.ranks[g] == 0 {
		s.ranks[g] = len(s.ranks) + 1
	}
}

// sort leaves a generation that has no name any more behind the one that it followed.
func (s *survey) sort(generations []*generation) {
	last := 0
	for _, g := range generations {
		last = cmp.Or(s.ranks[g], last)
		s.ranks[g] = last
	}
	slices.SortStableFunc(generations, func(a, b *generation) int { return cmp.Compare(s.ranks[a], s.ranks[b]) })
}

// findContent returns the generation of which a file is a copy or the compressed form.
func (s *survey) findContent(head []byte) *generation {
	var found *generation
	for _, g := range s.Generations {
		if g.Head.Length > 0 && g.Head.starts(head) && (found == nil || g.file == nil) {
			found = g
		}
	}
	return found
}

func (s *survey) conclude() {
	var kept []*generation
	for _, g := range s.Generations {
		switch {
		case g == s.current:
		case g.file != nil:
			if g.Live || g.active.IsZero() {
				g.supersede(s.now)
			}
			kept = append(kept, g)
		case g.unread() > 0 || g.Live && g.Head.Length > 0 && s.current != nil:
			g.path = s.Path
			s.job.strays = append(s.job.strays, g)
		}
	}
	if s.sort(kept); s.current != nil {
		s.current.Live, kept = true, append(kept, s.current)
	}
	s.Generations = kept
	if s.unseen && len(kept) > 0 {
		s.importOffset()
		s.unseen = false
	}
	excess := len(s.Done) - len(s.present) - spareMarks
	s.Done = slices.DeleteFunc(s.Done, func(m mark) bool {
		if excess <= 0 || slices.Contains(s.present, m) {
			return false
		}
		excess--
		return true
	})
	s.job.tailer.offsets.changed = true
}
