// Package scrape fetches targets and encodes their samples for remote write.
//
// It is a cache in front of Prometheus's parser and relabel rules. A line that has been seen before
// costs one comparison, one float and a copy of its encoded labels.
//
// An Engine keeps time for any number of Groups. A Group is a set of outputs, fed by Pools, and a
// Pool is the targets of one job.
package scrape

import (
	"container/heap"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/prometheus/client_golang/prometheus"
)

const (
	// tick is the grid that scrapes fall on. Waking and sending together halves their cost.
	tick = 250 * time.Millisecond
)

// Engine decides when each target is scraped.
type Engine struct {
	logger  *slog.Logger
	metrics *metrics
	wake    chan struct{}
	first   *firstScrapes
	room    *room
	// ctx is the parent of every scrape. It ends when Run does.
	ctx    context.Context
	cancel context.CancelFunc

	mu      sync.Mutex
	waiting schedule
}

// scheduleSlot is a target's place in time. The engine's lock guards it.
type scheduleSlot struct {
	due time.Time
	// index is the position in the schedule, or -1 during a scrape and after removal.
	index int
	// fresh marks a scrape that is off the target's phase.
	fresh bool
	// ended keeps the target from being scheduled again.
	ended bool
}

// NewEngine returns an engine whose targets wait until Run. The registerer may be nil.
func NewEngine(logger *slog.Logger, registerer prometheus.Registerer) *Engine {
	ctx, cancel := context.WithCancel(context.Background())
	return &Engine{
		logger: logger, metrics: newMetrics(registerer), ctx: ctx, cancel: cancel,
		wake: make(chan struct{}, 1), first: newFirstScrapes(), room: newRoom(),
	}
}

// Run scrapes until ctx ends, and returns once no scrape is running.
func (e *Engine) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	defer e.cancel()
	running.Go(func() { e.admit(&running) })
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		case <-e.wake:
		}
		timer.Reset(e.startDue(&running))
	}
}

// startDue returns how long it is until the next scrape.
func (e *Engine) startDue(running *sync.WaitGroup) time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(e.waiting) > 0 {
		if wait := time.Until(e.waiting[0].slot.due); wait > 0 {
			return wait
		}
		t := heap.Pop(&e.waiting).(*target)
		if slot := t.slot; slot.fresh {
			e.first.waiting = append(e.first.waiting, t)
			raise(e.first.arrived)
		} else {
			running.Go(func() { e.runScrape(t, slot, func() {}) })
		}
	}
	return time.Hour
}

func (e *Engine) runScrape(t *target, slot scheduleSlot, answered func()) {
	if !t.owns(slot.due) {
		t.yield(slot.due)
		// Counting from when it was due, so that a late wake-up cannot skip a scrape that is ours.
		e.add(t, t.endpoint.Load().nextOnPhase(slot.due), false)
		return
	}
	at := slot.sampleTime(time.Now(), t.endpoint.Load().interval)
	t.scrape(at, answered)
	current := t.endpoint.Load()
	e.add(t, nextScrape(at, current.interval, xxhash.Sum64String(current.key), slot.fresh), false)
}

// sampleTime leaves out a short delay, as evenly spaced samples take less room in the store. It compares
// wall readings, since the monotonic ones do not show that the clock was set or the machine paused.
func (s scheduleSlot) sampleTime(now time.Time, interval time.Duration) time.Time {
	if !s.fresh && now.Round(0).Sub(s.due.Round(0)).Abs() <= min(interval/100, tick/2) {
		return s.due
	}
	return now
}

// nextScrape returns the first time after last that is on the target's phase. If a first scrape fell
// just before that, it returns one half way to the time after, so that no gap is tiny or too long.
func nextScrape(last time.Time, interval time.Duration, hash uint64, fresh bool) time.Time {
	phase := time.Duration(hash % uint64(interval)).Truncate(tick)
	wait := interval - (time.Duration(last.UnixNano())-phase)%interval
	if fresh && wait < interval/2 {
		wait = (wait + interval) / 2
	}
	return last.Add(wait)
}

// add schedules a target that is not scheduled.
func (e *Engine) add(t *target, due time.Time, fresh bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !t.slot.ended {
		t.slot.due, t.slot.fresh = due, fresh
		heap.Push(&e.waiting, t)
		e.wakeIfFirst(t)
	}
}

// hurry has a target scraped now, unless it is being scraped.
func (e *Engine) hurry(t *target) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if t.slot.index >= 0 {
		t.slot.due, t.slot.fresh = time.Now(), true
		heap.Fix(&e.waiting, t.slot.index)
		e.wakeIfFirst(t)
	}
}

func (e *Engine) wakeIfFirst(t *target) {
	if t.slot.index == 0 {
		raise(e.wake)
	}
}

func raise(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// remove ends a target's scrapes, but for one that is running.
func (e *Engine) remove(t *target) {
	e.mu.Lock()
	defer e.mu.Unlock()
	t.slot.ended = true
	if t.slot.index >= 0 {
		heap.Remove(&e.waiting, t.slot.index)
	}
}

// schedule is a heap of targets, soonest first.
type schedule []*target

func (s schedule) Len() int           { return len(s) }
func (s schedule) Less(i, j int) bool { return s[i].slot.due.Before(s[j].slot.due) }

func (s schedule) Swap(i, j int) {
	s[i], s[j] = s[j], s[i]
	s[i].slot.index, s[j].slot.index = i, j
}

func (s *schedule) Push(x any) {
	t := x.(*target)
	t.slot.index = len(*s)
	*s = append(*s, t)
}

func (s *schedule) Pop() any {
	last := len(*s) - 1
	t := (*s)[last]
	(*s)[last], *s = nil, (*s)[:last]
	t.slot.index = -1
	return t
}
