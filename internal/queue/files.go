package queue

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	segmentSuffix = ".v1"
	cursorName    = "cursor"
	abandonedName = "abandoned"
	cursorSize    = 24
)

// file is a segment's storage.
type file interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Sync() error
}

// memoryFile stands in for a segment while the disk takes no writes.
type memoryFile struct{ data []byte }

func (m *memoryFile) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(m.data).ReadAt(p, offset)
}

func (m *memoryFile) WriteAt(p []byte, offset int64) (int, error) {
	m.data = append(m.data[:offset], p...)
	return len(p), nil
}

func (*memoryFile) Close() error { return nil }
func (*memoryFile) Sync() error  { return nil }

func segmentPath(dir string, id uint64) string {
	return filepath.Join(dir, fmt.Sprintf("%016x%s", id, segmentSuffix))
}

// MakeDir creates a directory and its parents. They are writable by their group whatever the umask,
// because the next pod may run under another UID.
func MakeDir(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o770); err != nil {
		return err
	}
	return shareWithGroup(path, 0o070)
}

// openShared opens a file for writing, creating it writable by its group.
func openShared(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o660)
	if err == nil {
		// Some volumes have fixed modes, and another user's file cannot be changed. Both still work.
		_ = shareWithGroup(path, 0o060)
	}
	return f, err
}

// shareWithGroup adds permissions and keeps the set-group-ID bit.
func shareWithGroup(path string, permissions fs.FileMode) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode()&permissions == permissions {
		return err
	}
	return os.Chmod(path, info.Mode()|permissions)
}

func syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// writeCursor overwrites in place, which needs no free space. A torn write fails the checksum.
// It is not synced: one that a power cut sets back costs only a second delivery.
func writeCursor(dir string, at position) error {
	b := binary.LittleEndian.AppendUint64([]byte(magic), at.segment)
	b = binary.LittleEndian.AppendUint64(b, uint64(at.offset))
	b = binary.LittleEndian.AppendUint32(b, crc32.Checksum(b, castagnoli))
	f, err := openShared(filepath.Join(dir, cursorName))
	if err != nil {
		return err
	}
	_, err = f.WriteAt(b, 0)
	return errors.Join(err, f.Close())
}

// readCursor returns the very start if the cursor is absent or damaged: sending twice beats losing.
func readCursor(dir string) position {
	b, err := os.ReadFile(filepath.Join(dir, cursorName))
	if err != nil || len(b) < cursorSize || string(b[:4]) != magic ||
		binary.LittleEndian.Uint32(b[20:]) != crc32.Checksum(b[:20], castagnoli) {
		return position{}
	}
	return position{segment: binary.LittleEndian.Uint64(b[4:]), offset: int64(binary.LittleEndian.Uint64(b[12:]))}
}
