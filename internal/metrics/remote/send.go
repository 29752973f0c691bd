package remote

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/prometheus/prometheus/prompb"

	"gleaner.dev/gleaner/internal/metrics/wire"
	"gleaner.dev/gleaner/internal/queue"
)

// minBackoff keeps a min_backoff of zero from spinning.
const minBackoff = time.Millisecond

var errTooOld = errors.New("the data is older than its limit")

// flight is a block in a lane.
type flight struct {
	block *queue.Block
	parts []storedPart
	// scrapes has the scrape of each target in the block, or 0 if it may share series with any other.
	scrapes map[uint64]uint64
	done    chan struct{}
}

func newFlight(block *queue.Block) (*flight, error) {
	parts, err := decodeParts(block.Meta)
	f := &flight{block: block, parts: parts, scrapes: make(map[uint64]uint64, len(parts)), done: make(chan struct{})}
	for _, p := range parts {
		if scrape, seen := f.scrapes[p.Target]; seen && scrape != p.Scrape {
			p.Scrape = 0
		}
		f.scrapes[p.Target] = p.Scrape
	}
	return f, err
}

// sharesSeries reports whether the two blocks may hold samples of one series.
func (f *flight) sharesSeries(other *flight) bool {
	for target, scrape := range f.scrapes {
		if theirs, both := other.scrapes[target]; both && (scrape == 0 || scrape != theirs) {
			return true
		}
	}
	return false
}

// dispatch gives each block a lane of its own, up to max_shards. A block waits only for the earlier
// ones that share a series with it, so even one large target is sent in parallel, and in order.
func (d *Destination) dispatch(ctx context.Context) {
	var flights []*flight
	landed := make(chan struct{}, 1)
	inherited := d.queue.Unacked()
	for ctx.Err() == nil {
		flights = slices.DeleteFunc(flights, (*flight).isDone)
		if len(flights) >= d.Config().QueueConfig.MaxShards {
			select {
			case <-landed:
			case <-ctx.Done():
			}
			continue
		}
		f := d.nextFlight(ctx, &inherited)
		if f == nil {
			continue
		}
		earlier := slices.DeleteFunc(slices.Clone(flights), func(other *flight) bool { return other.isDone() || !f.sharesSeries(other) })
		flights = append(flights, f)
		d.running.Go(func() {
			d.fly(ctx, f, earlier)
			select {
			case landed <- struct{}{}:
			default:
			}
		})
	}
}

func (f *flight) isDone() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// nextFlight returns nil if it has to be called again.
func (d *Destination) nextFlight(ctx context.Context, inherited *[]*queue.Block) *flight {
	var block *queue.Block
	var err error
	if len(*inherited) > 0 {
		block, *inherited = (*inherited)[0], (*inherited)[1:]
	} else if block, err = d.queue.Next(ctx); err != nil {
		if ctx.Err() == nil {
			d.warn("Cannot read the queue", err)
			d.client.Load().sleep(ctx, time.Second)
		}
		return nil
	}
	f, err := newFlight(block)
	if err != nil {
		d.warn("Dropped queued samples", err)
		d.client.Load().metrics.drop(wire.Counts{Samples: block.Items}, string(queue.ReasonDamaged))
		d.queue.Ack(block)
		return nil
	}
	return f
}

func (d *Destination) fly(ctx context.Context, f *flight, earlier []*flight) {
	defer close(f.done)
	for _, other := range earlier {
		<-other.done
	}
	whole := wire.Part{}
	for _, p := range f.parts {
		whole = join(whole, p.Part)
	}
	err := d.send(ctx, f.block.Body, whole, f.block.Time)
	if refusal, ok := errors.AsType[*statusError](err); ok {
		err = d.splitBlock(ctx, f, whole, refusal)
	}
	if err == nil {
		d.queue.Ack(f.block)
	}
}

func join(a, b wire.Part) wire.Part {
	a.Add(b.Counts)
	a.Newest, a.Data = max(a.Newest, b.Newest), append(a.Data, b.Data...)
	return a
}

func (d *Destination) splitBlock(ctx context.Context, f *flight, whole wire.Part, refusal *statusError) error {
	data, err := f.block.Data()
	var parts []wire.Part
	if err == nil {
		parts, err = withData(f.parts, data)
	}
	if err != nil {
		d.refuse(whole, err)
		return nil
	}
	return d.split(ctx, parts, f.block.Time, refusal)
}

// split sends the halves of a refused request, and so on down, so that only the refused part is
// lost. Scrapes are always told apart. Within a scrape, a refusal of content is pursued on a budget.
func (d *Destination) split(ctx context.Context, parts []wire.Part, queued time.Time, refusal *statusError) error {
	if len(parts) == 1 {
		first, second, ok := parts[0].Halve()
		if !ok || (refusal.code != http.StatusRequestEntityTooLarge && !d.seriesSplits.Allow()) {
			d.refuse(parts[0], refusal)
			return nil
		}
		parts = []wire.Part{first, second}
	}
	for _, half := range [][]wire.Part{parts[:len(parts)/2], parts[len(parts)/2:]} {
		request := wire.Part{}
		for _, p := range half {
			request = join(request, p)
		}
		err := d.send(ctx, s2.EncodeSnappy(nil, request.Data), request, queued)
		if refusal, ok := errors.AsType[*statusError](err); ok {
			err = d.split(ctx, half, queued, refusal)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *Destination) refuse(p wire.Part, cause error) {
	c := d.client.Load()
	c.metrics.failed.add(p.Counts)
	d.warn("The receiver refused some data, which is dropped", cause)
	var request prompb.WriteRequest
	if c.config.FailedRequestLogging && d.logger.Enabled(context.Background(), slog.LevelDebug) && request.Unmarshal(p.Data) == nil {
		d.logger.Debug("Refused request", "url", displayURL(c.config), "request", request.String())
	}
}

// send tries until the request is delivered or too old, which both return nil. Otherwise it returns
// the receiver's refusal of the data, or ctx's error.
func (d *Destination) send(ctx context.Context, body []byte, content wire.Part, queued time.Time) error {
	var backoff time.Duration
	for attempt := 0; ; attempt++ {
		c, err := d.awaitTurn(ctx)
		if err != nil {
			return err
		}
		if c.maxAge > 0 && time.Since(queued) > c.maxAge {
			c.metrics.drop(content.Counts, reasonTooOld)
			d.warn("Dropped queued samples", errTooOld)
			return nil
		}
		start := time.Now()
		c.metrics.lanes.Inc()
		err = c.post(ctx, body, attempt)
		c.metrics.lanes.Dec()
		c.metrics.duration.Observe(time.Since(start).Seconds())
		status, _ := errors.AsType[*statusError](err)
		switch {
		case err == nil:
			d.delivered(c, content, len(body))
			return nil
		case status != nil && status.refusesData():
			return status
		case ctx.Err() != nil:
			return ctx.Err()
		}
		d.failed(c, err, status)
		c.metrics.retried.add(content.Counts)
		limits := c.config.QueueConfig
		backoff = max(min(2*backoff, time.Duration(limits.MaxBackoff)), time.Duration(limits.MinBackoff), minBackoff)
		// Jitter keeps the lanes, and other collectors, from returning all at once.
		c.sleep(ctx, max(backoff-rand.N(backoff/4), time.Duration(limits.MinBackoff)))
	}
}

// awaitTurn waits out a Retry-After, which holds for every lane, and returns the client to use.
func (d *Destination) awaitTurn(ctx context.Context) (*client, error) {
	for ctx.Err() == nil {
		c := d.client.Load()
		d.mu.Lock()
		wait := time.Until(d.pausedUntil)
		d.mu.Unlock()
		if wait <= 0 {
			return c, nil
		}
		c.sleep(ctx, wait)
	}
	return nil, ctx.Err()
}

func (d *Destination) delivered(c *client, content wire.Part, size int) {
	c.metrics.sent.add(content.Counts)
	c.metrics.bytes.Add(float64(size))
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastErr = nil
	d.newestSent = max(d.newestSent, content.Newest)
	c.metrics.newestSent.Set(float64(d.newestSent) / 1000)
}

func (d *Destination) failed(c *client, err error, status *statusError) {
	d.warn("Cannot deliver, so samples wait in the queue", err)
	d.mu.Lock()
	defer d.mu.Unlock()
	if c != d.client.Load() {
		return // That was the receiver of an earlier configuration.
	}
	d.lastErr = err
	if status != nil && time.Until(d.pausedUntil) < status.retryAfter {
		d.pausedUntil = time.Now().Add(status.retryAfter)
	}
}
