package tail

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/sys/unix"
)

// markBytes is how much of a file a mark covers.
const markBytes = 1024

// mark recognises some bytes of a file.
type mark struct {
	Length int
	Hash   uint64
}

func markOf(content []byte) mark {
	if len(content) == 0 {
		return mark{}
	}
	return mark{len(content), xxhash.Sum64(content)}
}

// starts reports whether content begins with the marked bytes.
func (m mark) starts(content []byte) bool {
	return len(content) >= m.Length && markOf(content[:m.Length]) == m
}

var (
	errNotRegular = errors.New("it is not a regular file")
	errPrivate    = errors.New("the collector's own storage is never read")
)

// files opens log files, and counts them.
type files struct {
	private     string
	open, limit int
}

func (o *files) crowded() bool { return o.open > o.limit }

// file is an open log file. Offsets into a compressed one count the bytes that it stands for.
type file struct {
	owner  *files
	handle *os.File
	// real is the path by which it was opened, without symbolic links.
	real string
	stat unix.Stat_t
	// unpacked is nil unless the file is compressed.
	unpacked *unpacker
}

// openLog checks where a path leads before opening it, since opening a device may have effects, and again
// after, since a link may have changed in between.
func (o *files) openLog(path string, confine *Confinement, compressed bool) (*file, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if err := o.check(resolved, confine); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(resolved); err == nil && !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	handle, err := os.OpenFile(resolved, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	f := o.wrap(handle, resolved)
	if err = errors.Join(o.check(pathOf(handle), confine), f.refresh()); err != nil {
		f.close()
		return nil, err
	}
	if compressed {
		f.unpacked = &unpacker{packed: handle}
	}
	return f, nil
}

func (o *files) check(resolved string, confine *Confinement) error {
	if !confine.allows(resolved) {
		return errOutside
	}
	if o.private != "" && within(o.private, resolved) {
		return errPrivate
	}
	return nil
}

func (o *files) wrap(handle *os.File, resolved string) *file {
	o.open++
	return &file{owner: o, handle: handle, real: resolved}
}

// duplicate returns a file that is closed apart from f.
func (f *file) duplicate() (*file, error) {
	descriptor, err := unix.FcntlInt(f.handle.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	twin := f.owner.wrap(os.NewFile(uintptr(descriptor), f.real), f.real)
	twin.stat = f.stat
	return twin, nil
}

func (f *file) close() {
	f.owner.open--
	_ = f.handle.Close() // It was only read.
}

func (f *file) refresh() error { return unix.Fstat(int(f.handle.Fd()), &f.stat) }

func (f *file) deleted() bool { return f.stat.Nlink == 0 }

// size is that of the content, as of the last refresh. A gzip file ends with it, modulo 4 GiB.
func (f *file) size() int64 {
	if f.unpacked == nil {
		return f.stat.Size
	}
	var trailer [4]byte
	_, _ = f.handle.ReadAt(trailer[:], f.stat.Size-4) // A damaged file fails when it is read.
	return int64(binary.LittleEndian.Uint32(trailer[:]))
}

// readAt fills as much of buffer as the file has.
func (f *file) readAt(buffer []byte, offset int64) ([]byte, error) {
	var source io.ReaderAt = f.handle
	if f.unpacked != nil {
		source = f.unpacked
	}
	n, err := source.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffer[:n], err
}

// head is empty if the file cannot be read.
func (f *file) head() []byte {
	head, _ := f.readAt(make([]byte, markBytes), 0)
	return head
}

// before returns the bytes that a mark at the offset covers, or nil if the file is shorter.
func (f *file) before(offset int64) []byte {
	length := min(offset, markBytes)
	if content, _ := f.readAt(make([]byte, length), offset-length); int64(len(content)) == length {
		return content
	}
	return nil
}

// unpacker reads a gzip file at offsets that seldom go back further than the last read.
type unpacker struct {
	packed *os.File
	reader *gzip.Reader
	// window is what has been unpacked from start on.
	window []byte
	start  int64
}

func (u *unpacker) ReadAt(buffer []byte, offset int64) (int, error) {
	if u.reader == nil || offset < u.start {
		reader, err := gzip.NewReader(io.NewSectionReader(u.packed, 0, math.MaxInt64))
		if err != nil {
			return 0, err
		}
		u.reader, u.window, u.start = reader, nil, 0
	}
	kept := min(offset-u.start, int64(len(u.window)))
	skipped, err := io.CopyN(io.Discard, u.reader, offset-u.start-kept)
	u.window, u.start = u.window[:copy(u.window, u.window[kept:])], u.start+kept+skipped
	n := copy(buffer, u.window)
	for n < len(buffer) && err == nil {
		var more int
		more, err = u.reader.Read(buffer[n:])
		u.window = append(u.window, buffer[n:n+more]...)
		n += more
	}
	return n, err
}

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) }
