package scrape

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"

	"gleaner.dev/gleaner/internal/dial"
)

var (
	errBodySizeLimit = errors.New("body_size_limit exceeded")
	gzipReaders      = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

// fetch makes the request and reads the response. It calls begin once the headers are in.
func (t *target) fetch(ctx context.Context, e *endpoint, begin func() *reading) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	clock := &waitClock{left: e.timeout, timer: time.AfterFunc(e.timeout, cancel), since: time.Now(), parsing: &t.pool.group.engine.first.parsing}
	defer clock.timer.Stop()
	err := t.request(ctx, e, clock, begin)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("scrape_timeout of %s passed: %w", e.timeout, context.DeadlineExceeded)
	}
	return dial.Cause(err)
}

func (t *target) request(ctx context.Context, e *endpoint, clock *waitClock, begin func() *reading) error {
	client, err := e.client()
	if err != nil {
		return err
	}
	request := &http.Request{Method: http.MethodGet, URL: e.url, Header: e.header(), Close: e.unixSocket != ""}
	response, err := client.Do(request.WithContext(ctx))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	clock.pause()
	r := begin()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("server returned HTTP status %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	clock.body = response.Body
	body := io.Reader(clock)
	if response.Header.Get("Content-Encoding") == "gzip" {
		unzipped := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(unzipped)
		if err := unzipped.Reset(body); err != nil {
			return fmt.Errorf("read the gzip header: %w", err)
		}
		body = unzipped
	}
	r.share = share{room: t.pool.group.engine.room, ctx: ctx}
	r.format = e.settings.formatOf(response.Header.Get("Content-Type"))
	r.expected, r.rows = t.known, slices.Grow(r.rows, len(t.known)+reportCount)
	limited := &limitedBody{body: body, limit: e.bodyLimit(r.format)}
	if err = r.read(limited, e.parserOptions); limited.failed {
		// As in Prometheus, a response that did not arrive whole counts for nothing.
		r.total, r.kept, r.bodyBytes = 0, 0, 0
	}
	if err != nil {
		return dial.SentFor(response, e.settings.config.HTTPClientConfig.ProxyURL.URL).HideQuotations(err)
	}
	return nil
}

// waitClock runs the scrape's time-out only while we wait for the target. Parsing happens between
// reads, and the first scrape of a large target must not time out on our own work.
type waitClock struct {
	body  io.Reader
	timer *time.Timer
	left  time.Duration
	since time.Time
	// parsing is the engine's count, which a wait for the target is no part of.
	parsing *atomic.Int32
}

func (c *waitClock) pause() {
	c.timer.Stop()
	c.left -= time.Since(c.since)
}

func (c *waitClock) Read(p []byte) (int, error) {
	c.since = time.Now()
	c.timer.Reset(c.left)
	defer c.pause()
	c.parsing.Add(-1)
	defer c.parsing.Add(1)
	return c.body.Read(p)
}

// limitedBody fails once the limit is reached.
type limitedBody struct {
	body        io.Reader
	read, limit int64
	failed      bool
}

func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	if b.read += int64(n); b.read >= b.limit {
		b.failed = true
		return 0, fmt.Errorf("%w: the response reached %d bytes", errBodySizeLimit, b.limit)
	}
	b.failed = err != nil && !errors.Is(err, io.EOF)
	return n, err
}
