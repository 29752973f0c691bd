package remote

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/prompb"
	"golang.org/x/time/rate"

	"gleaner.dev/gleaner/internal/metrics/wire"
	"gleaner.dev/gleaner/internal/queue"
)

const (
	// linger is how long a block waits for the other scrapes that woke with its first.
	linger = 100 * time.Millisecond
	// maxParts bounds the requests that it takes to find the refused scrapes of one block.
	maxParts = 256
	// Looking for the refused series within one scrape may take this many splits a second.
	seriesSplitRate, seriesSplitBurst = 5, 100
)

// Destination queues samples for one receiver and delivers them.
type Destination struct {
	queue        *queue.Queue
	logger       *slog.Logger
	client       atomic.Pointer[client]
	seriesSplits *rate.Limiter
	stop         context.CancelFunc
	running      sync.WaitGroup
	// name and stopDraining belong to the manager.
	name         queueName
	stopDraining context.CancelFunc

	// filling guards the block that is being put together.
	filling    sync.Mutex
	meta, data []byte
	counts     wire.Counts
	parts      int
	newest     int64
	flushTimer *time.Timer

	mu          sync.Mutex
	lastErr     error
	pausedUntil time.Time
	newestSent  int64
	lastLog     time.Time
}

func startDestination(q *queue.Queue, c *client, metadata func() []prompb.MetricMetadata, logger *slog.Logger) *Destination {
	ctx, stop := context.WithCancel(context.Background())
	d := &Destination{queue: q, logger: logger, stop: stop, seriesSplits: rate.NewLimiter(seriesSplitRate, seriesSplitBurst)}
	d.client.Store(c)
	d.flushTimer = time.AfterFunc(time.Hour, d.flush)
	q.OnLoss(func(items int, reason queue.Reason) {
		d.client.Load().metrics.drop(wire.Counts{Samples: items}, string(reason))
	})
	d.running.Go(func() { d.dispatch(ctx) })
	d.running.Go(func() { d.sendMetadata(ctx, metadata) })
	return d
}

// Config returns the present configuration.
func (d *Destination) Config() *config.RemoteWriteConfig { return d.client.Load().config }

func (d *Destination) setClient(c *client) {
	d.mu.Lock()
	d.pausedUntil, d.lastErr = time.Time{}, nil
	d.mu.Unlock()
	d.client.Swap(c).close()
}

func (d *Destination) close() {
	d.flush()
	d.stop()
	d.running.Wait()
	d.queue.OnLoss(nil)
	d.client.Load().close()
}

// Append adds a part to the next block. It never waits for the receiver.
func (d *Destination) Append(p wire.Part) {
	c := d.client.Load()
	maxSamples := c.config.QueueConfig.MaxSamplesPerSend
	d.filling.Lock()
	defer d.filling.Unlock()
	if d.counts.Points()+p.Points() > maxSamples || len(d.data)+len(p.Data) > wire.FullBytes {
		d.flushLocked()
	}
	d.meta, d.data = appendPart(d.meta, p), append(d.data, p.Data...)
	d.counts.Add(p.Counts)
	d.parts++
	if p.Newest > d.newest {
		d.newest = p.Newest
		c.metrics.newestQueued.Set(float64(p.Newest) / 1000)
	}
	switch {
	case d.counts.Points() >= maxSamples || d.parts == maxParts:
		d.flushLocked()
	case d.parts == 1:
		d.flushTimer.Reset(min(linger, time.Duration(c.config.QueueConfig.BatchSendDeadline)))
	}
}

// Skipped counts what write rules dropped, and native histograms that the receiver is not to get.
func (d *Destination) Skipped(byRules, histograms wire.Counts) {
	metrics := d.client.Load().metrics
	metrics.drop(byRules, reasonRelabeled)
	metrics.drop(histograms, reasonHistogramsOff)
}

func (d *Destination) flush() {
	d.filling.Lock()
	defer d.filling.Unlock()
	d.flushLocked()
}

func (d *Destination) flushLocked() {
	d.flushTimer.Stop()
	if d.parts > 0 {
		d.enqueue(d.meta, d.data, d.counts)
		d.meta, d.data, d.counts, d.parts = d.meta[:0], d.data[:0], wire.Counts{}, 0
	}
}

func (d *Destination) enqueue(meta, data []byte, counts wire.Counts) {
	if err := d.queue.Append(meta, data, counts.Points()); err != nil {
		d.client.Load().metrics.drop(counts, reasonNotQueued)
		d.warn("Cannot queue samples", err)
	}
}

func (d *Destination) sendMetadata(ctx context.Context, metadata func() []prompb.MetricMetadata) {
	for last := time.Now(); ctx.Err() == nil; {
		c := d.client.Load()
		cfg := c.config.MetadataConfig
		interval := time.Duration(cmp.Or(cfg.SendInterval, config.DefaultMetadataConfig.SendInterval))
		if !c.sleep(ctx, interval-time.Since(last)) {
			continue
		}
		last = time.Now()
		// Metadata repeats, so it is not worth room in a backlog.
		if !cfg.Send || d.failure() != nil {
			continue
		}
		for batch := range slices.Chunk(metadata(), cmp.Or(max(cfg.MaxSamplesPerSend, 0), config.DefaultMetadataConfig.MaxSamplesPerSend)) {
			part := wire.Part{Counts: wire.Counts{Metadata: len(batch)}, Scrape: uint64(last.UnixMilli())}
			for i := range batch {
				part.Data = wire.AppendMetadata(part.Data, &batch[i])
			}
			d.enqueue(appendPart(nil, part), part.Data, part.Counts)
		}
	}
}

// sleep reports whether the whole time passed, with the client still in use.
func (c *client) sleep(ctx context.Context, duration time.Duration) bool {
	if duration <= 0 {
		return true
	}
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
	case <-c.replaced:
	}
	return false
}

func (d *Destination) failure() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.lastErr
}

// warn logs at most every ten seconds, as every lane meets the same trouble.
func (d *Destination) warn(message string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.lastLog) > 10*time.Second {
		d.lastLog = time.Now()
		d.logger.Warn(message, "url", displayURL(d.Config()), "err", err)
	}
}
