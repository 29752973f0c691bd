package remote

import (
	"errors"
	"net/http/httptrace"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/utils/lru"

	"gleaner.dev/gleaner/internal/metrics/wire"
	"gleaner.dev/gleaner/internal/queue"
)

// fewLanes is what a stream has until its receiver has taken a request. It bounds the memory and the
// retries of an outage.
const fewLanes = 4

var fillBuffers = sync.Pool{New: func() any { return new([]byte) }}

// stream is the queue and the lanes of one tenant of a destination.
type stream struct {
	destination  *Destination
	queue        *queue.Queue
	poisonSplits *rate.Limiter
	// routed is set unless this is the default tenant.
	routed bool
	// flying counts blocks in lanes, and searchLanes the further requests of those that were refused.
	flying, searchLanes atomic.Int32
	// accepting is whether the last request was taken.
	accepting atomic.Bool

	// The destination's filling lock guards these.
	tenantID, header string
	parts            []storedPart
	data             *[]byte
	size             int
	counts           wire.Counts
	used             bool
	// names are the metrics that have been routed here since metadata was last sent.
	names map[string]bool

	mu          sync.Mutex
	lastErr     error
	pausedUntil time.Time
	newestSent  int64
	evidence    evidence
	// budgets has a targetBudget for each target that was refused lately.
	budgets *lru.Cache
}

// startStream needs the filling lock.
func (d *Destination) startStream(key string) *stream {
	s := &stream{
		destination: d, queue: d.store.Queue(d.name.Queue(key)), names: map[string]bool{}, routed: key != "",
		budgets:      lru.New(rememberedBudgets),
		poisonSplits: rate.NewLimiter(seriesSplitRate, seriesSplitBurst),
		newestSent:   d.newestSent.Load(),
	}
	s.queue.OnLoss(func(items int, reason queue.Reason) {
		s.client().metrics.drop(wire.Counts{Samples: items}, string(reason))
	})
	d.streams[key] = s
	d.running.Go(s.dispatch)
	if key != "" {
		d.running.Go(func() { d.retireWhenIdle(s, key) })
	}
	return s
}

func (s *stream) client() *client { return s.destination.client.Load() }

// add puts a part in the block that is being filled.
func (s *stream) add(p wire.Part, header string) {
	if s.data == nil {
		s.data = fillBuffers.Get().(*[]byte)
	}
	*s.data = append((*s.data)[:s.size], p.Data...)
	s.size, s.header, s.used = len(*s.data), header, true
	s.counts.Add(p.Counts)
	if n := len(s.parts); n == 0 || s.parts[n-1].Target != p.Target || s.parts[n-1].Scrape != p.Scrape {
		s.parts = append(s.parts, storedPart{Part: p.Empty()})
	}
	last := &s.parts[len(s.parts)-1]
	last.Add(p.Counts)
	last.Newest, last.size = max(last.Newest, p.Newest), last.size+len(p.Data)
}

// flush queues the block that is being filled.
func (s *stream) flush() {
	if len(s.parts) == 0 {
		return
	}
	if err := s.queue.Append(encodeMeta(tenant{s.tenantID, s.header}, s.parts), *s.data, s.counts.Points()); err != nil {
		s.client().metrics.drop(s.counts, reasonNotQueued)
		s.destination.warn("Cannot queue samples", err)
	}
	fillBuffers.Put(s.data)
	s.parts, s.data, s.size, s.counts = s.parts[:0], nil, 0, wire.Counts{}
}

// flight is a block in a lane.
type flight struct {
	block   *queue.Block
	request *request
	scrapes map[uint64]uint64
	done    chan struct{}
}

// shareSeries reports whether two requests, given by their scrapes, may hold samples of one series.
func shareSeries(one, other map[uint64]uint64) bool {
	for target, scrape := range one {
		if theirs, both := other[target]; both && (scrape == 0 || scrape != theirs) {
			return true
		}
	}
	return false
}

func (f *flight) isDone() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// dispatch gives each block a lane of its own. A block waits only for the earlier ones that share a
// series with it, so even one large target is sent in parallel, and in order.
func (s *stream) dispatch() {
	d := s.destination
	var flights []*flight
	landed := make(chan struct{}, 1)
	inherited := s.queue.Unacked()
	for d.ctx.Err() == nil {
		flights = slices.DeleteFunc(flights, (*flight).isDone)
		if !s.hasLane(len(flights)) {
			select {
			case <-landed:
			case <-s.client().Life().Done():
			case <-d.ctx.Done():
			}
			continue
		}
		f, err := s.nextFlight(&inherited)
		if errors.Is(err, queue.ErrClosed) {
			return
		}
		if f == nil {
			continue
		}
		earlier := slices.DeleteFunc(slices.Clone(flights), func(other *flight) bool { return other.isDone() || !shareSeries(f.scrapes, other.scrapes) })
		flights = append(flights, f)
		s.flying.Add(1)
		d.running.Go(func() {
			s.fly(f, earlier)
			s.flying.Add(-1)
			close(f.done)
			select {
			case landed <- struct{}{}:
			default:
			}
		})
	}
}

// hasLane reports whether one more block may fly. Beyond a few lanes each, the busy tenants share max_shards.
func (s *stream) hasLane(inUse int) bool {
	most := s.client().config.QueueConfig.MaxShards
	switch {
	case inUse < min(fewLanes, most):
		return true
	case inUse >= most || !s.accepting.Load():
		return false
	}
	busy := 1
	for _, other := range s.destination.allStreams() {
		if other != s && other.accepting.Load() && other.flying.Load() >= fewLanes {
			busy++
		}
	}
	return inUse < most/busy
}

// nextFlight returns nil if it has to be called again.
func (s *stream) nextFlight(inherited *[]*queue.Block) (*flight, error) {
	d := s.destination
	var block *queue.Block
	var err error
	if len(*inherited) > 0 {
		block, *inherited = (*inherited)[0], (*inherited)[1:]
	} else if block, err = s.queue.Next(d.ctx); err != nil {
		if d.ctx.Err() == nil && !errors.Is(err, queue.ErrClosed) {
			d.warn("Cannot read the queue", err)
			s.client().Sleep(d.ctx, time.Second)
		}
		return nil, err
	}
	to, parts, err := decodeMeta(block.Meta)
	if err != nil {
		s.dropDamaged(wire.Counts{Samples: block.Items}, err)
		s.queue.Ack(block)
		return nil, err
	}
	r := &request{tenant: to, parts: parts, stored: block.Body, queued: block.Time}
	return &flight{block: block, request: r, scrapes: r.scrapes(), done: make(chan struct{})}, nil
}

func (s *stream) dropDamaged(counts wire.Counts, err error) {
	s.destination.warn("Dropped queued samples", err)
	s.client().metrics.drop(counts, string(queue.ReasonDamaged))
}

func (s *stream) fly(f *flight, earlier []*flight) {
	for _, other := range earlier {
		<-other.done
	}
	// net/http may still be writing a request after its answer has come.
	var writing atomic.Int32
	ctx := httptrace.WithClientTrace(s.destination.ctx, &httptrace.ClientTrace{
		GotConn:      func(httptrace.GotConnInfo) { writing.Add(1) },
		WroteRequest: func(httptrace.WroteRequestInfo) { writing.Add(-1) },
	})
	if s.deliver(ctx, f.request, search{}) != nil {
		return
	}
	s.queue.Ack(f.block)
	if writing.Load() == 0 {
		f.block.Recycle()
	}
}

// forgetReceiver drops what was learnt under an earlier configuration.
func (s *stream) forgetReceiver() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pausedUntil, s.lastErr, s.evidence = time.Time{}, nil, evidence{}
}

func (s *stream) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastErr
}
