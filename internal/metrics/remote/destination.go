package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/prompb"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/metrics/wire"
	"gleaner.dev/gleaner/internal/queue"
)

const (
	// linger is how long a block waits for the other scrapes that woke with its first.
	linger = 100 * time.Millisecond
	// maxParts bounds the requests that it takes to find the refused scrapes of one block.
	maxParts = 256
)

// limits are the same for all destinations.
type limits struct {
	tenants int
	// idle is the least time for which a tenant's empty queue is kept.
	idle time.Duration
	// patience is how long a request meets server errors before it is suspected of causing them.
	patience time.Duration
}

var defaultLimits = limits{tenants: delivery.MaxTenants, idle: 5 * time.Minute, patience: time.Minute}

// Destination queues samples for one receiver and delivers them, in a stream for each tenant.
type Destination struct {
	store   *queue.Store
	logger  *slog.Logger
	limits  limits
	metrics *metrics
	catalog *catalog
	client  atomic.Pointer[client]
	classic classicConverter
	// main takes the series that are not routed to a tenant.
	main     *stream
	ctx      context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup
	warnings delivery.Throttle
	// newestQueued and newestSent are timestamps.
	newestQueued, newestSent atomic.Int64

	// filling guards the rest, and the blocks that the streams are putting together.
	filling sync.Mutex
	// name changes only under the manager's lock too.
	name delivery.Name
	// streams is keyed by the hash of the tenant, which is all that a restart knows at first.
	streams    map[string]*stream
	byTenant   map[string]*stream
	flushTimer *time.Timer
	flushDue   bool
	closed     bool
}

func (m *Manager) startDestination(instanceID string, name delivery.Name, c *client) *Destination {
	d := &Destination{
		store: m.store, logger: m.logger.With("instance", instanceID), limits: m.limits, metrics: m.metrics, name: name,
		catalog: newCatalog(func() []prompb.MetricMetadata { return m.metadata(instanceID) }),
		streams: map[string]*stream{}, byTenant: map[string]*stream{},
	}
	d.ctx, d.stop = context.WithCancel(context.Background())
	d.client.Store(c)
	d.filling.Lock()
	defer d.filling.Unlock()
	d.flushTimer = time.AfterFunc(time.Hour, d.flush)
	d.main = d.startStream("")
	for _, key := range name.Keys(m.store) {
		d.startStream(key)
	}
	d.running.Go(d.sendMetadata)
	return d
}

// Config returns the present configuration.
func (d *Destination) Config() *config.RemoteWriteConfig { return d.client.Load().config }

// TakesHistograms reports whether Append has a use for native histograms.
func (d *Destination) TakesHistograms() bool {
	c := d.client.Load()
	return c.sendsHistograms() || c.config.ConvertNHCBToClassic
}

func (d *Destination) allStreams() []*stream {
	d.filling.Lock()
	defer d.filling.Unlock()
	return slices.Collect(maps.Values(d.streams))
}

func (d *Destination) setClient(c *client) {
	old := d.client.Swap(c)
	for _, s := range d.allStreams() {
		s.forgetReceiver()
	}
	old.Close()
	d.metrics.release(old.metrics)
}

// Rename implements delivery.Sender.
func (d *Destination) Rename(name delivery.Name) error {
	d.filling.Lock()
	defer d.filling.Unlock()
	err := d.name.MoveQueues(d.store, name)
	if err == nil {
		d.name = name
	}
	return err
}

// Stop implements delivery.Sender.
func (d *Destination) Stop() {
	d.filling.Lock()
	d.closed = true
	d.filling.Unlock()
	d.flush()
	d.stop()
	d.running.Wait()
	for _, s := range d.allStreams() {
		s.queue.OnLoss(nil)
	}
	c := d.client.Load()
	c.Close()
	if left := d.progress().pending; left > 0 {
		d.logger.Warn("Stopped before the queue was empty; the rest stays on disk", "url", displayURL(c.config), "samples", left)
	}
	d.metrics.release(c.metrics)
}

// Append adds a part to the next block. It never waits for the receiver.
func (d *Destination) Append(p wire.Part) {
	c := d.client.Load()
	c.countIn(p.Counts)
	raise(&d.newestQueued, p.Newest)
	if limit := time.Duration(c.config.QueueConfig.SampleAgeLimit); limit > 0 {
		oldest := time.Now().Add(-limit).UnixMilli()
		p = c.without(p, reasonTooOld, func(s wire.Series) bool { return s.Timestamp() < oldest })
	}
	if c.config.ConvertNHCBToClassic {
		p = d.classic.convert(c, p)
	}
	if c.isV2() && c.config.MetadataConfig.Send {
		d.catalog.learn(p)
	}
	d.filling.Lock()
	defer d.filling.Unlock()
	switch {
	case d.closed || len(p.Data) == 0: // A scrape may outlast the removal of its destination.
	case c.routing.Label == "":
		d.fill(c, d.main, p)
	default:
		d.route(c, p)
	}
}

func raise(highest *atomic.Int64, to int64) {
	for old := highest.Load(); to > old && !highest.CompareAndSwap(old, to); {
		old = highest.Load()
	}
}

func (d *Destination) fill(c *client, s *stream, p wire.Part) {
	maxSamples := c.config.QueueConfig.MaxSamplesPerSend
	if p.Points() > maxSamples {
		if first, second, ok := p.Halve(); ok {
			d.fill(c, s, first)
			d.fill(c, s, second)
			return
		}
	}
	if s.counts.Points()+p.Points() > maxSamples || s.size+len(p.Data) > wire.FullBytes {
		s.flush()
	}
	s.add(p, c.routing.header())
	switch {
	case s.counts.Points() >= maxSamples || len(s.parts) == maxParts:
		s.flush()
	// Tenants share the timer, so one's new block must not put off the others'.
	case !d.flushDue || (len(d.streams) == 1 && s.size == len(p.Data)):
		d.flushDue = true
		d.flushTimer.Reset(min(linger, time.Duration(c.config.QueueConfig.BatchSendDeadline)))
	}
}

// Skipped counts what write rules dropped, and native histograms that the receiver is not to get.
func (d *Destination) Skipped(byRules, histograms wire.Counts) {
	c := d.client.Load()
	c.countIn(byRules)
	c.metrics.drop(byRules, reasonRelabeled)
	c.metrics.drop(histograms, reasonHistogramsOff)
}

func (d *Destination) flush() {
	d.filling.Lock()
	defer d.filling.Unlock()
	d.flushTimer.Stop()
	d.flushDue = false
	for _, s := range d.streams {
		s.flush()
	}
}

// Drain waits until everything that has been appended is delivered or dropped.
func (d *Destination) Drain(ctx context.Context) error {
	d.flush()
	for _, s := range d.allStreams() {
		if err := s.queue.WaitEmpty(ctx); err != nil && !errors.Is(err, queue.ErrClosed) {
			return err
		}
	}
	return nil
}

// progress is the state of all streams together.
type progress struct {
	pending, tenants, failing int
	// newestSent is that of the failing stream that is furthest behind, so that the others do not hide its lag.
	newestSent int64
	err        error
}

func (d *Destination) progress() progress {
	streams := d.allStreams()
	total := progress{tenants: len(streams) - 1, newestSent: d.newestSent.Load()}
	for _, s := range streams {
		total.pending += s.queue.Pending()
		s.mu.Lock()
		if s.lastErr != nil {
			if total.failing++; total.err == nil || s.newestSent < total.newestSent {
				total.err, total.newestSent = s.lastErr, s.newestSent
			}
		}
		s.mu.Unlock()
	}
	if total.failing > 1 {
		total.err = fmt.Errorf("%w (and %d more tenants fail)", total.err, total.failing-1)
	}
	return total
}

// warn logs at most every ten seconds, as every lane meets the same trouble.
func (d *Destination) warn(message string, err error) {
	if d.warnings.Allow() {
		d.logger.Warn(message, "url", displayURL(d.Config()), "err", err)
	}
}
