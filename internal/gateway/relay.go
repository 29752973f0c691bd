package gateway

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	relayBytes = 256 << 10
	// flushDelay is the longest that bytes wait for more. An answer comes in pieces of 32 KiB or less,
	// and passing on each alone takes three system calls.
	flushDelay = 5 * time.Millisecond
)

var relayBuffers = sync.Pool{New: func() any { return new([relayBytes]byte) }}

// relay copies an answer to the caller, and returns how much it sent.
func (e *exchange) relay(w http.ResponseWriter, body io.Reader) (int64, *failure) {
	b := &batcher{to: w, timeout: e.options.StallTimeout, buffer: relayBuffers.Get().(*[relayBytes]byte), armed: true}
	defer relayBuffers.Put(b.buffer)
	b.timer = time.AfterFunc(flushDelay, b.flush) // The header, too, must not wait for long.
	for {
		// Only this goroutine changes end, and flush reads nothing past it.
		n, err := body.Read(b.buffer[b.end:])
		e.stall.Stop() // The time that a caller takes is not the service's.
		taken := b.add(n, err != nil)
		switch {
		case !taken:
			return b.sent, callerLeft
		case errors.Is(err, io.EOF):
			return b.sent, nil
		case err != nil:
			return b.sent, e.blame(err)
		}
		e.stall.Reset(e.options.StallTimeout)
	}
}

// batcher writes when its buffer is full, or when bytes have waited for flushDelay.
type batcher struct {
	to      http.ResponseWriter
	timeout time.Duration
	timer   *time.Timer

	mu            sync.Mutex
	buffer        *[relayBytes]byte
	start, end    int
	sent          int64
	armed, closed bool
	err           error
}

// add takes the next n bytes of the buffer. After the last, or once it returns false, nothing more is written.
func (b *batcher) add(n int, last bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.end += n
	if last || b.end == len(b.buffer) {
		b.write()
		b.start, b.end = 0, 0
	}
	if b.closed = last || b.err != nil; b.closed {
		b.timer.Stop()
	} else if !b.armed {
		b.armed = true
		b.timer.Reset(flushDelay)
	}
	return b.err == nil
}

func (b *batcher) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.armed = false; b.closed {
		return
	}
	if b.write(); b.err == nil {
		b.err = http.NewResponseController(b.to).Flush()
	}
}

func (b *batcher) write() {
	if b.err != nil || b.start == b.end {
		return
	}
	// HTTP/2 ends a stream at its deadline even if no write is waiting, so that must outlast a service's stall.
	_ = http.NewResponseController(b.to).SetWriteDeadline(time.Now().Add(2 * b.timeout)) // Every writer of net/http has one.
	var n int
	n, b.err = b.to.Write(b.buffer[b.start:b.end])
	b.start, b.sent = b.end, b.sent+int64(n)
}
