package queue

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// segment is one file of a queue. Only those being written or read are open.
type segment struct {
	id       uint64
	file     file
	inMemory bool
	// written is the time of the newest block.
	written time.Time
	size    int64
	// read is the offset of the first block that has not been handed out.
	read        int64
	unreadItems int
	unacked     int
	dirty       bool
	// syncFailed lasts until a rewrite, as a second sync reports success for pages that the first has lost.
	syncFailed bool
}

func (seg *segment) delivered() bool { return seg.read >= seg.size && seg.unacked == 0 }

func (seg *segment) closeFile() {
	if seg.file != nil {
		_ = seg.file.Close() // Sync has reported any failure to write.
		seg.file = nil
	}
}

var segmentName = regexp.MustCompile(`^([0-9a-f]{16})(\.v\d+)$`)

// load finds the segments of an earlier run. None is appended to again, so a torn tail stays a tail.
func (q *Queue) load() error {
	entries, err := os.ReadDir(q.dir())
	if err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(q.dir(), rewriteName)) // Only a crash leaves one.
	q.stored = readCursor(q.dir())
	q.nextID = q.stored.segment + 1
	q.onDisk = true
	for _, entry := range entries {
		match := segmentName.FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		if match[2] != segmentSuffix {
			return fmt.Errorf("%s was written by a newer version: run that version, or delete the file",
				filepath.Join(q.dir(), entry.Name()))
		}
		id, _ := strconv.ParseUint(match[1], 16, 64) // The pattern admits nothing else.
		if err := q.loadSegment(id); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) loadSegment(id uint64) error {
	f, err := os.Open(segmentPath(q.dir(), id))
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	seg := &segment{id: id, size: info.Size()}
	switch {
	case id < q.stored.segment:
		seg.read = seg.size
	case id == q.stored.segment:
		seg.read = q.stored.offset
	}
	for offset := seg.read; offset < seg.size; {
		h, at := findHeader(f, offset, seg.size)
		if h.time.After(seg.written) {
			seg.written = h.time
		}
		seg.unreadItems += h.items
		offset = at + h.size()
	}
	q.segments = append(q.segments, seg)
	q.nextID = max(q.nextID, id+1)
	q.store.diskBytes += seg.size
	if seg.delivered() {
		q.discard(seg)
	}
	return nil
}

// write stores a block on disk, making room if need be, or failing that in memory.
func (q *Queue) write(block []byte, items int) {
	s := q.store
	if q.active == nil || !q.active.inMemory {
		err := q.writeToDisk(block, items)
		// Some file systems free space late, and another writer may take it. So one block costs the
		// backlog only the segments that should have made room for it.
		enough := s.diskBytes - int64(len(block))
		for isFull(err) && s.diskBytes > enough && s.evict(false, ReasonDiskFull) {
			err = q.writeToDisk(block, items)
		}
		if err == nil {
			return
		}
		s.warn("Cannot write to the queue, so data waits in memory", "queue", q.name, "err", err)
		q.startSegment(&memoryFile{}, true)
	}
	s.memoryBytes += int64(len(block))
	_ = q.writeActive(block, items, memorySegmentBytes) // A memoryFile cannot fail.
	for s.memoryBytes > maxMemoryBytes {
		s.evict(true, ReasonDiskFull)
	}
}

func isFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func (q *Queue) writeToDisk(block []byte, items int) (err error) {
	s := q.store
	defer func() {
		if err != nil {
			s.stats.WriteErrors++
			q.seal()
		}
	}()
	s.makeRoom(int64(len(block)))
	if q.active == nil {
		if err := MakeDir(q.dir()); err != nil {
			return err
		}
		f, err := s.create(segmentPath(q.dir(), q.nextID))
		if err != nil {
			return err
		}
		q.onDisk, q.dirChanged = true, true
		q.startSegment(f, false)
	}
	if err := q.writeActive(block, items, s.segmentBytes()); err != nil {
		return err
	}
	s.diskBytes += int64(len(block))
	return nil
}

func (s *Store) makeRoom(bytes int64) {
	for s.diskBytes+bytes > s.maxBytes {
		if !s.evict(false, ReasonCap) {
			return
		}
	}
}

// segmentBytes is small, to keep the loss small when the oldest segment goes.
func (s *Store) segmentBytes() int64 { return min(s.maxBytes/32, maxSegmentBytes) }

func (q *Queue) startSegment(f file, inMemory bool) {
	q.active = &segment{id: q.nextID, file: f, inMemory: inMemory}
	q.segments = append(q.segments, q.active)
	q.nextID++
}

func (q *Queue) writeActive(block []byte, items int, segmentBytes int64) error {
	seg := q.active
	sealHeader(block, seg.size)
	if _, err := seg.file.WriteAt(block, seg.size); err != nil {
		return err
	}
	seg.size += int64(len(block))
	seg.unreadItems += items
	seg.dirty, seg.written = !seg.inMemory, time.Now()
	if seg.size >= segmentBytes {
		q.seal()
	}
	return nil
}

// seal ends appends to the active segment.
func (q *Queue) seal() {
	if seg := q.active; seg != nil {
		q.active = nil
		q.discardIfDone(seg)
	}
}

func (q *Queue) discardIfDone(seg *segment) {
	if seg != q.active && seg.delivered() {
		q.discard(seg)
	}
}

func (q *Queue) discard(seg *segment) {
	q.segments = slices.DeleteFunc(q.segments, func(other *segment) bool { return other == seg })
	if q.active == seg {
		q.active = nil
	}
	seg.closeFile()
	q.notify()
	if seg.inMemory {
		q.store.memoryBytes -= seg.size
		return
	}
	q.store.diskBytes -= seg.size
	if err := os.Remove(segmentPath(q.dir(), seg.id)); err != nil && !errors.Is(err, os.ErrNotExist) {
		q.store.warn("Cannot delete a segment", "err", err)
	}
}

// readNext returns the segment's next sound block, or nil at its end. An error may pass, as when
// the process is out of file descriptors.
func (q *Queue) readNext(seg *segment) (*Block, error) {
	if seg.file == nil {
		f, err := os.Open(segmentPath(q.dir(), seg.id))
		switch {
		case errors.Is(err, os.ErrNotExist):
			q.skipDamage(seg, seg.size, seg.unreadItems)
			return nil, nil
		case err != nil:
			return nil, err
		}
		seg.file = f
	}
	for seg.read < seg.size {
		h, at := findHeader(seg.file, seg.read, seg.size)
		q.skipDamage(seg, at, 0)
		if at == seg.size {
			break
		}
		block := readBlock(seg.file, h, position{seg.id, at})
		if block == nil {
			q.skipDamage(seg, at+h.size(), h.items)
			continue
		}
		seg.read = at + h.size()
		seg.unreadItems -= h.items
		if seg.read == seg.size {
			q.skipDamage(seg, seg.size, seg.unreadItems)
		}
		return block, nil
	}
	q.skipDamage(seg, seg.size, seg.unreadItems)
	return nil, nil
}

func (q *Queue) skipDamage(seg *segment, to int64, items int) {
	if skipped := to - seg.read; skipped > 0 {
		q.store.stats.DamagedBytes += skipped
		q.store.warn("Skipped damaged data in a queue", "queue", q.name, "bytes", skipped)
	}
	seg.read = to
	seg.unreadItems -= items
	q.lose(items, ReasonDamaged)
}

func (q *Queue) syncStep(seg *segment) func() error {
	f := seg.file
	return func() error {
		err := f.Sync()
		if err != nil {
			q.store.mu.Lock()
			defer q.store.mu.Unlock()
			if seg.syncFailed = true; seg == q.active {
				q.seal()
			}
		}
		return err
	}
}

// appendSyncSteps lists the slow calls that make the queue durable, to be run without the lock.
func (q *Queue) appendSyncSteps(steps []func() error) []func() error {
	if q.active != nil && q.active.inMemory {
		q.seal() // The next block tries the disk again.
	}
	var atRisk []*segment
	for i, seg := range q.segments {
		switch {
		case seg.atRisk():
			seg.dirty = false
			atRisk = append(atRisk, seg)
		case seg.dirty && !seg.delivered():
			seg.dirty = false
			steps = append(steps, q.syncStep(seg))
		case i > 0 && seg != q.active && !seg.inMemory:
			seg.closeFile()
		}
	}
	if len(atRisk) > 0 {
		steps = append(steps, q.rewriteStep(atRisk))
	}
	dir, parent := q.dir(), q.store.dir
	if at := q.cursor(); q.onDisk && at != q.stored {
		q.stored = at
		steps = append(steps, func() error {
			err := writeCursor(dir, at)
			if err != nil {
				q.store.mu.Lock()
				defer q.store.mu.Unlock()
				q.stored = position{} // The next sync tries again.
			}
			return err
		})
	}
	if q.dirChanged {
		q.dirChanged = false
		steps = append(steps, func() error { return errors.Join(syncDir(dir), syncDir(parent)) })
	}
	return steps
}
