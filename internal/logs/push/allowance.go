package push

import (
	"context"
	"sync"
	"sync/atomic"

	"gleaner.dev/gleaner/internal/queue"
)

// untrustedBytes is what the clients of an untrusted instance may have in flight together, before compression.
const untrustedBytes = 32 << 20

// allowance bounds what the lanes of one client have read from their queues and not yet delivered.
// Requests grow only within its first half, so that tenants that are stuck leave room for the others.
type allowance struct {
	// limit is zero for none. It can be passed by one block.
	limit, used atomic.Int64
	// reading makes one step of a check and a read.
	reading sync.Mutex
	// turn is held by the first of the lanes that wait, and freed tells it to look again.
	turn, freed chan struct{}
}

func newAllowance(limit int64) *allowance {
	a := &allowance{turn: make(chan struct{}, 1), freed: make(chan struct{}, 1)}
	a.limit.Store(limit)
	return a
}

func (a *allowance) setLimit(limit int64) {
	a.limit.Store(limit)
	a.signal()
}

func (a *allowance) signal() {
	select {
	case a.freed <- struct{}{}:
	default:
	}
}

func (a *allowance) halfUsed() bool {
	limit := a.limit.Load()
	return limit > 0 && a.used.Load() >= limit/2
}

func (a *allowance) usedUp() bool {
	limit := a.limit.Load()
	return limit > 0 && a.used.Load() >= limit
}

func (a *allowance) charge(block *queue.Block) {
	size, _ := plainSize(block)
	a.used.Add(int64(size))
}

func (a *allowance) release(block *queue.Block) {
	size, _ := plainSize(block)
	a.used.Add(-int64(size))
	a.signal()
}

// first reads the first block of a request once there is room. It returns nil if ctx ends, or there is no block.
func (a *allowance) first(ctx context.Context, q *queue.Queue) (*queue.Block, error) {
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return nil, nil
	}
	for a.usedUp() {
		select {
		case <-a.freed:
		case <-ctx.Done():
			return nil, nil
		}
	}
	return a.readUnless(a.usedUp, q)
}

// further reads another block for a request, if there is one and room for it.
func (a *allowance) further(q *queue.Queue) (*queue.Block, error) { return a.readUnless(a.halfUsed, q) }

func (a *allowance) readUnless(full func() bool, q *queue.Queue) (*queue.Block, error) {
	a.reading.Lock()
	defer a.reading.Unlock()
	if full() {
		return nil, nil
	}
	block, err := q.Poll()
	if block != nil {
		a.charge(block)
	}
	return block, err
}
