package queue

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// rewriteName is the file in which a segment is written anew, before it takes the segment's name.
const rewriteName = "rewrite"

// atRisk reports whether a crash could lose some of the segment, however often it is synced.
func (seg *segment) atRisk() bool { return (seg.inMemory || seg.syncFailed) && !seg.delivered() }

// rewriteStep puts sealed segments that are at risk on disk, if it takes writes again. Their receiver
// may be down for long, so their delivery cannot be waited for. A failure is left for Barrier to report.
func (q *Queue) rewriteStep(segments []*segment) func() error {
	s, dir := q.store, q.dir()
	return func() error {
		for _, seg := range segments {
			if err := q.rewrite(seg, dir); err != nil {
				s.mu.Lock()
				defer s.mu.Unlock()
				s.stats.WriteErrors++
				s.warn("Cannot write to the queue, so a crash would lose some of it", "queue", q.name, "err", err)
				break
			}
		}
		return nil
	}
}

// rewrite keeps the segment's ID and offsets, so that the cursor and the blocks in flight stay valid.
func (q *Queue) rewrite(seg *segment, dir string) error {
	s, path := q.store, filepath.Join(dir, rewriteName)
	s.mu.Lock()
	needed, inMemory, size := slices.Contains(q.segments, seg), seg.inMemory, seg.size
	var source io.ReaderAt = seg.file
	s.mu.Unlock()
	if !needed {
		return nil
	}
	if !inMemory {
		f, err := os.Open(segmentPath(dir, seg.id))
		if err != nil {
			return err
		}
		defer f.Close()
		source = f
	}
	defer os.Remove(path)
	if err := s.copyToDisk(path, source, size); err != nil {
		return err
	}
	if err := q.replaceFile(seg, path); err != nil {
		return err
	}
	if err := errors.Join(syncDir(dir), syncDir(s.dir)); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	seg.syncFailed = false
	return nil
}

func (s *Store) copyToDisk(path string, source io.ReaderAt, size int64) error {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	f, err := s.create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	buf := make([]byte, min(size, minSegmentBytes))
	for offset := int64(0); offset < size; offset += int64(len(buf)) {
		chunk := buf[:min(int64(len(buf)), size-offset)]
		n, _ := source.ReadAt(chunk, offset) // What cannot be read is skipped later, like any other damage.
		clear(chunk[n:])
		if _, err := f.WriteAt(chunk, offset); err != nil {
			return err
		}
	}
	return f.Sync()
}

// replaceFile makes a copy the segment's file, unless the segment has gone meanwhile.
func (q *Queue) replaceFile(seg *segment, path string) error {
	s := q.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(q.segments, seg) {
		return nil
	}
	if err := os.Rename(path, segmentPath(q.dir(), seg.id)); err != nil {
		return err
	}
	seg.closeFile()
	if seg.inMemory {
		s.memoryBytes, s.diskBytes = s.memoryBytes-seg.size, s.diskBytes+seg.size
	}
	// It is at risk until its name is synced too.
	seg.inMemory, seg.syncFailed, q.onDisk = false, true, true
	s.makeRoom(0)
	return nil
}

// loseMemory gives up all that the queue has in memory, even blocks that it has handed out.
func (q *Queue) loseMemory() {
	for _, seg := range slices.Clone(q.segments) {
		if !seg.inMemory {
			continue
		}
		items := seg.unreadItems
		q.unacked = slices.DeleteFunc(q.unacked, func(block *Block) bool {
			if block.at.segment == seg.id {
				items += block.Items
			}
			return block.at.segment == seg.id
		})
		q.lose(items, ReasonDiskFull)
		q.discard(seg)
	}
}
