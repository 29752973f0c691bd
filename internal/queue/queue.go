package queue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// ErrClosed is returned once the queue has been removed or its store closed.
var ErrClosed = errors.New("the queue is closed")

var blockBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Queue is a log of blocks. They are handed out in order, and may be acknowledged in any order.
type Queue struct {
	store *Store

	// The store's lock guards the rest.
	name     string
	segments []*segment
	active   *segment
	nextID   uint64
	// unacked are the blocks that have been handed out, oldest first.
	unacked    []*Block
	stored     position
	onDisk     bool
	dirChanged bool
	removed    bool
	changed    chan struct{}
	onLoss     func(items int, reason Reason)
}

func (q *Queue) dir() string { return filepath.Join(q.store.dir, q.name) }

func (q *Queue) closed() bool { return q.removed || q.store.closed }

func (q *Queue) notify() {
	close(q.changed)
	q.changed = make(chan struct{})
}

// OnLoss sets a function to call when items are lost. It must not call the store or its queues.
// A queue without one counts as unclaimed, and is the first to lose data at the cap.
func (q *Queue) OnLoss(f func(items int, reason Reason)) {
	q.store.mu.Lock()
	defer q.store.mu.Unlock()
	q.onLoss = f
	q.store.countUnclaimed()
}

func (q *Queue) lose(items int, reason Reason) {
	if items <= 0 {
		return
	}
	q.store.stats.Lost[reason] += items
	q.store.warn("Dropped queued data", "queue", q.name, "items", items, "reason", reason)
	if q.onLoss != nil {
		q.onLoss(items, reason)
	}
}

// Append compresses data and stores it with meta as one block. It never waits for room: past the
// store's cap, the oldest data of any queue goes.
func (q *Queue) Append(meta, data []byte, items int) error {
	if size := len(meta) + len(data); size > MaxBlockBytes {
		return fmt.Errorf("a block of %d bytes is over the limit of %d", size, MaxBlockBytes)
	}
	buf := blockBuffers.Get().(*[]byte)
	defer blockBuffers.Put(buf)
	*buf = encodeBlock(*buf, meta, data, items, time.Now())

	q.store.mu.Lock()
	defer q.store.mu.Unlock()
	if q.closed() {
		return ErrClosed
	}
	q.write(*buf, items)
	q.notify()
	return nil
}

// Next waits for the oldest block that has not been handed out. Damaged blocks are skipped.
func (q *Queue) Next(ctx context.Context) (*Block, error) {
	var block *Block
	err := q.wait(ctx, func() (done bool, err error) {
		block, err = q.take()
		return block != nil, err
	})
	return block, err
}

// Poll is Next without the wait. It returns nil if there is no block.
func (q *Queue) Poll() (*Block, error) {
	var block *Block
	err := q.wait(context.Background(), func() (done bool, err error) {
		block, err = q.take()
		return true, err
	})
	return block, err
}

func (q *Queue) take() (*Block, error) {
	for {
		i := slices.IndexFunc(q.segments, func(seg *segment) bool { return seg.read < seg.size })
		if i < 0 {
			return nil, nil
		}
		seg := q.segments[i]
		block, err := q.readNext(seg)
		if err != nil {
			return nil, err
		}
		if block != nil {
			seg.unacked++
			q.unacked = append(q.unacked, block)
			// Delivered blocks take room until their whole segment goes, so a queue that keeps up has short ones.
			if seg == q.active && seg.read >= max(q.store.segmentBytes()/16, minSegmentBytes) {
				q.seal()
			}
			return block, nil
		}
		q.discardIfDone(seg)
		q.notify()
	}
}

// wait checks a condition under the lock, and again after each change.
func (q *Queue) wait(ctx context.Context, condition func() (bool, error)) error {
	for ctx.Err() == nil {
		q.store.mu.Lock()
		done, err := false, ErrClosed
		if !q.closed() {
			done, err = condition()
		}
		changed := q.changed
		q.store.mu.Unlock()
		if done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-changed:
		}
	}
	return ctx.Err()
}

// Ack marks a block as done with. The cursor moves once all older blocks are.
func (q *Queue) Ack(block *Block) {
	q.store.mu.Lock()
	defer q.store.mu.Unlock()
	i := slices.Index(q.unacked, block)
	if i < 0 || q.closed() {
		return
	}
	q.unacked = slices.Delete(q.unacked, i, i+1)
	if seg := q.segmentOf(block); seg != nil {
		seg.unacked--
		q.discardIfDone(seg)
	}
	if len(q.unacked) == 0 {
		q.notify()
	}
}

// segmentOf returns nil if the block's segment has been evicted.
func (q *Queue) segmentOf(block *Block) *segment {
	for _, seg := range q.segments {
		if seg.id == block.at.segment {
			return seg
		}
	}
	return nil
}

// Unacked returns the blocks that were handed out and not acknowledged, oldest first, for a reader
// that takes over from one that stopped.
func (q *Queue) Unacked() []*Block {
	q.store.mu.Lock()
	defer q.store.mu.Unlock()
	return slices.Clone(q.unacked)
}

func (q *Queue) cursor() position {
	if len(q.unacked) > 0 {
		return q.unacked[0].at
	}
	if len(q.segments) > 0 {
		return position{q.segments[0].id, q.segments[0].read}
	}
	return position{segment: q.nextID}
}

// Pending returns the number of items that have not been acknowledged.
func (q *Queue) Pending() int {
	q.store.mu.Lock()
	defer q.store.mu.Unlock()
	items := 0
	for _, seg := range q.segments {
		items += seg.unreadItems
	}
	for _, block := range q.unacked {
		items += block.Items
	}
	return items
}

func (q *Queue) empty() bool {
	return len(q.unacked) == 0 && !slices.ContainsFunc(q.segments, func(seg *segment) bool { return !seg.delivered() })
}

// WaitUnread waits until there is data that has not been handed out, and reads none of it.
func (q *Queue) WaitUnread(ctx context.Context) error {
	return q.wait(ctx, func() (bool, error) {
		return slices.ContainsFunc(q.segments, func(seg *segment) bool { return seg.read < seg.size }), nil
	})
}

// WaitEmpty waits until every block has been acknowledged.
func (q *Queue) WaitEmpty(ctx context.Context) error {
	return q.wait(ctx, func() (bool, error) { return q.empty(), nil })
}

// Rename gives the queue a name that no other has.
func (q *Queue) Rename(name string) error {
	s := q.store
	s.syncing.Lock()
	defer s.syncing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queues[name] != nil {
		return fmt.Errorf("queue %s: %w", name, os.ErrExist)
	}
	if q.onDisk {
		if err := os.Rename(q.dir(), filepath.Join(s.dir, name)); err != nil {
			return err
		}
		q.dirChanged = true
	}
	delete(s.queues, q.name)
	q.name, s.queues[name] = name, q
	return nil
}

// SetAbandoned records, across restarts, whether the queue's owner has given it up.
func (q *Queue) SetAbandoned(abandoned bool) error {
	q.store.mu.Lock()
	defer q.store.mu.Unlock()
	path := filepath.Join(q.dir(), abandonedName)
	if !abandoned {
		return os.RemoveAll(path)
	}
	f, err := openShared(path)
	if err != nil {
		return err
	}
	q.dirChanged = true
	return f.Close()
}

// Abandoned reports what SetAbandoned last recorded.
func (q *Queue) Abandoned() bool {
	q.store.mu.Lock()
	defer q.store.mu.Unlock()
	_, err := os.Stat(filepath.Join(q.dir(), abandonedName))
	return err == nil
}

// RemoveIfEmpty deletes the queue unless it holds data, and reports whether it did.
func (q *Queue) RemoveIfEmpty() bool {
	s := q.store
	s.syncing.Lock()
	defer s.syncing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if q.closed() || !q.empty() {
		return false
	}
	q.seal()
	if err := os.RemoveAll(q.dir()); err != nil {
		s.warn("Cannot delete an empty queue", "err", err)
		return false
	}
	q.removed = true
	delete(s.queues, q.name)
	q.notify()
	return true
}
