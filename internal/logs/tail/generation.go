package tail

import (
	"bytes"
	"time"

	"golang.org/x/sys/unix"
)

// generation is one of the files that have had a log's path. Its exported fields are stored.
type generation struct {
	// Inode is 0 once the content has been truncated away, and can only be found in a copy.
	// The device is left out, as its number may change when a node restarts.
	Inode uint64
	// Head marks the first bytes, by which the content is known after a copy or compression, and told from
	// that of a later file with the same inode.
	Head mark
	// Seam marks the bytes before Offset. It is checked at each read, which shows a truncation even
	// if the file has since grown past the offset.
	Seam         mark
	Offset, Size int64
	// Live is set while the log's path leads to it.
	Live bool

	path string
	file *file
	// examined is the state in which the file was found to have no more whole lines.
	examined fileState
	// rotated is when it was found to be live no longer; active, that or when it last grew.
	rotated, active time.Time
	deleted         time.Time
	// copied is set if the last look found its content in another file too.
	copied bool
}

// fileState changes with every write.
type fileState struct {
	size     int64
	modified unix.Timespec
}

func stateOf(stat *unix.Stat_t) fileState { return fileState{stat.Size, stat.Mtim} }

func newGeneration(f *file, head []byte) *generation {
	g := &generation{Head: markOf(head)}
	g.use(f)
	return g
}

func (g *generation) use(f *file) {
	if g.Inode != f.stat.Ino {
		g.examined = fileState{}
	}
	g.file, g.path, g.Inode, g.Size = f, f.real, f.stat.Ino, f.size()
}

func (g *generation) close() {
	if g.file != nil {
		g.file.close()
		g.file, g.deleted = nil, time.Time{}
	}
}

func (g *generation) unread() int64 { return max(0, g.Size-g.Offset) }

func (g *generation) supersede(now time.Time) { g.Live, g.rotated, g.active = false, now, now }

func (g *generation) refresh(now time.Time) error {
	f := g.file
	if err := f.refresh(); err != nil {
		return err
	}
	if f.deleted() && g.deleted.IsZero() {
		g.deleted = now
	}
	if f.unpacked == nil && f.stat.Size > g.Size {
		g.Size, g.active = f.stat.Size, now
	}
	return nil
}

// chunk is a stretch of a file that starts with the seam.
type chunk struct {
	content []byte
	// seen is the length of the seam.
	seen int
	// last is set if it reaches the end of the file.
	last bool
}

func (c chunk) fresh() []byte { return c.content[min(c.seen, len(c.content)):] }

// load reads up to length bytes past the offset, and reports whether the file still has what was read before.
func (g *generation) load(buffer []byte, length int) (c chunk, intact bool, err error) {
	start := g.Offset - int64(g.Seam.Length)
	wanted := int64(g.Seam.Length + length)
	asked := wanted
	if g.file.unpacked == nil {
		asked = min(wanted, max(0, g.file.stat.Size-start)) // Saves the call that would find the end.
	}
	c.seen = g.Seam.Length
	c.content, err = g.file.readAt(buffer[:asked], start)
	c.last = err == nil && int64(len(c.content)) < wanted
	if !g.Seam.starts(c.content) || start == 0 && !g.Head.starts(c.content) {
		return c, false, err
	}
	if start == 0 {
		g.Head = markOf(c.content[:min(len(c.content), markBytes)])
	}
	if c.last {
		g.Size = start + int64(len(c.content))
	}
	return c, true, err
}

// seek does nothing if the file is shorter.
func (g *generation) seek(offset int64) {
	if seam := g.file.before(offset); seam != nil {
		g.Offset, g.Seam = offset, markOf(seam)
	}
}

// verify reports whether the open file still has what was read from it. It also extends the head, so
// that a file which has grown since is known in its compressed form.
func (g *generation) verify() bool {
	if g.file.unpacked != nil {
		return true
	}
	head := g.file.head()
	if !g.Head.starts(head) {
		return false
	}
	g.Head = markOf(head)
	return g.Seam.starts(g.file.before(g.Offset))
}

// allowForCrash is for a stored generation whose file has the same inode and beginning. If it is shorter, or has
// zeros where a line ended, the node went down before its end reached the disk. Nothing in it is new.
func (g *generation) allowForCrash() {
	if g.Head.Length < markBytes {
		return
	}
	if g.Size < g.Offset {
		g.seek(g.Size)
	} else if seam := g.file.before(g.Offset); bytes.HasSuffix(seam, []byte{0}) {
		g.Seam = markOf(seam)
	}
}
