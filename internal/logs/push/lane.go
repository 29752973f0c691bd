package push

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"gleaner.dev/gleaner/internal/queue"
)

// shareOfRoom is how many times the remaining room a queue may hold. So the first store to fail gets
// four fifths of the cap, the next four fifths of the rest, and some is always left.
const shareOfRoom = 4

// lane is the queue of one tenant of a client, and the goroutine that empties it, one request at a time.
type lane struct {
	destination *destination
	key         string
	queue       *queue.Queue
	// trouble is nil unless the last attempt failed.
	trouble atomic.Pointer[trouble]
	// recovered is when a long trouble last ended, in Unix nanoseconds.
	recovered atomic.Int64
	// named is the tenant, once a line or a block has told it.
	named atomic.Pointer[string]

	// The manager's filling lock guards these.
	tenant        string
	draft         *draft
	timer         *time.Timer
	used, retired bool
	// crowded is what full said during the hand-over numbered checked.
	crowded bool
	checked uint64
	// setAside has the hashes of the streams whose lines are in the side lane. Only the goroutine changes it.
	setAside map[uint64]struct{}

	// The rest is the goroutine's. held are blocks that it has taken from the queue but not yet into a request.
	held []*queue.Block
	// sizeLimit, if not zero, is the largest request that the store seems to take, and passes counts those since.
	sizeLimit, passes int
	splits            *rate.Limiter
}

func (l *lane) client() *client { return l.destination.client.Load() }

func (l *lane) isSide() bool { return strings.HasSuffix(l.key, sideSuffix) }

func (l *lane) tenantLabel() string { return cmp.Or(*l.named.Load(), l.client().TenantID) }

func (l *lane) drop(lines int, reason string) {
	l.client().metrics.dropped.WithLabelValues(l.tenantLabel(), reason).Add(float64(lines))
}

// full lets a queue whose store is not known to fail gather a request, however little room the others
// have left. That comes out of the reserve, and never takes more than half of what is left of it.
func (l *lane) full() bool {
	u := l.queue.Usage()
	return u.Held > shareOfRoom*u.Room && (l.trouble.Load() != nil || u.Held >= min(int64(l.client().BatchSize), u.Spare))
}

// trim keeps a queue that nothing waits for within its share, so that the cap takes nothing from others.
func (l *lane) trim() {
	for l.full() {
		if !l.queue.DropOldest() {
			return
		}
	}
}

func (l *lane) run() {
	ctx := l.destination.ctx
	for ctx.Err() == nil {
		blocks, tenant, err := l.gather()
		switch {
		case len(blocks) > 0:
			r := join(tenant, blocks)
			l.client().metrics.encodedBytes.Add(float64(len(r.body)))
			if l.deliver(ctx, l.withoutSetAside(r), false) != nil {
				return
			}
			for _, block := range blocks {
				l.ack(block)
			}
		case errors.Is(err, queue.ErrClosed):
			return
		case err != nil:
			l.destination.warn("Cannot read the queue", err)
			l.client().Sleep(ctx, time.Second)
		}
	}
}

// gather returns the blocks of the next request, once it is full or its first line has waited batchWait.
// It returns early if the client is replaced.
func (l *lane) gather() (blocks []*queue.Block, tenant string, err error) {
	c := l.client()
	wait, total := c.Life(), 0
	for limit := l.maxSize(); total < limit; {
		block, err := l.next(wait, len(blocks) > 0)
		if block == nil {
			return blocks, tenant, err
		}
		opened, owner, err := decodeMeta(block.Meta)
		if err != nil {
			l.dropDamaged(block.Items, err)
			l.ack(block)
			continue
		}
		size, _ := plainSize(block)
		switch {
		case len(blocks) == 0:
			tenant = owner
			l.named.Store(&owner)
			left := min(time.Until(opened.Add(c.BatchWait)), c.BatchWait) // The clock may have been set back.
			if c.draining {
				left = 0
			}
			var cancel context.CancelFunc
			wait, cancel = context.WithTimeout(wait, left)
			defer cancel()
		case total+size > limit:
			l.held = append([]*queue.Block{block}, l.held...)
			return blocks, tenant, nil
		}
		blocks, total = append(blocks, block), total+size
	}
	return blocks, tenant, nil
}

// next waits for a block until ctx ends. With topUp it then takes what there is, even in the draft.
func (l *lane) next(ctx context.Context, topUp bool) (block *queue.Block, err error) {
	if len(l.held) > 0 {
		block, l.held[0], l.held = l.held[0], nil, l.held[1:]
		return block, nil
	}
	memory := l.destination.memory
	if topUp && memory.halfUsed() {
		return nil, nil // To wait would keep others waiting.
	}
	if err = l.queue.WaitUnread(ctx); err != nil && ctx.Err() == nil {
		return nil, err
	}
	if !topUp {
		return memory.first(ctx, l.queue)
	}
	if block, err = memory.further(l.queue); block != nil || err != nil {
		return block, err
	}
	l.lockAndCut()
	return memory.further(l.queue)
}

func (l *lane) ack(block *queue.Block) {
	l.destination.memory.release(block)
	l.queue.Ack(block)
	block.Recycle()
}

func (l *lane) dropDamaged(lines int, err error) {
	l.drop(lines, string(queue.ReasonDamaged))
	l.destination.warn("Dropped queued lines", err)
}
