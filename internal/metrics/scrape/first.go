package scrape

import (
	"sync"
	"sync/atomic"
	"time"
)

// New targets are scraped a few at a time, so that a start takes little more memory than running does.
const (
	// A scrape that is slow to answer, or then to finish, carries on but gives up its place among
	// the busy ones, so that hanging targets do not hold back the rest.
	busyFirstScrapes = 32
	answerPatience   = 25 * time.Millisecond
	finishPatience   = 250 * time.Millisecond
	// On a starved CPU every scrape looks slow, so a second, more patient limit holds too.
	openFirstScrapes = 256
	openPatience     = time.Second
	// Places are given up for the targets' slowness, not for ours. While as many answers as there are
	// busy places wait for the CPU, each further scrape is put off for up to this long.
	parsePatience = 100 * time.Millisecond
)

// firstScrapes is the line of targets that are to be scraped at once, off their phase.
type firstScrapes struct {
	busy, open chan struct{}
	arrived    chan struct{}
	// parsing counts the first scrapes that have an answer, less the scrapes that wait for more of theirs.
	parsing atomic.Int32
	// waiting is guarded by the engine's lock.
	waiting []*target
}

func newFirstScrapes() *firstScrapes {
	return &firstScrapes{busy: make(chan struct{}, busyFirstScrapes), open: make(chan struct{}, openFirstScrapes), arrived: make(chan struct{}, 1)}
}

// takePlaces waits no longer than each limit's patience.
func (f *firstScrapes) takePlaces() {
	f.open <- struct{}{}
	f.busy <- struct{}{}
	for start := time.Now(); f.parsing.Load() >= busyFirstScrapes && time.Since(start) < parsePatience; {
		time.Sleep(parsePatience / 20)
	}
}

// admit starts the waiting scrapes as places come free, until the engine stops.
func (e *Engine) admit(running *sync.WaitGroup) {
	for e.ctx.Err() == nil {
		t := e.nextInLine()
		if t == nil {
			select {
			case <-e.first.arrived:
			case <-e.ctx.Done():
			}
			continue
		}
		e.first.takePlaces()
		running.Go(func() { e.runFirstScrape(t) })
	}
}

func (e *Engine) runFirstScrape(t *target) {
	_, leaveOpen := holdPlace(e.first.open, openPatience)
	defer leaveOpen()
	patience, leaveBusy := holdPlace(e.first.busy, answerPatience)
	defer leaveBusy()
	answered := false
	e.runScrape(t, scheduleSlot{due: time.Now(), fresh: true}, func() {
		patience.Reset(finishPatience)
		e.first.parsing.Add(1)
		answered = true
	})
	if answered {
		e.first.parsing.Add(-1)
	}
}

// nextInLine returns nil if no target waits.
func (e *Engine) nextInLine() *target {
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(e.first.waiting) > 0 {
		t := e.first.waiting[0]
		e.first.waiting[0], e.first.waiting = nil, e.first.waiting[1:]
		if !t.slot.ended {
			return t
		}
	}
	return nil
}

// holdPlace frees a place that has been taken, when the timer fires or leave is called.
func holdPlace(places <-chan struct{}, patience time.Duration) (timer *time.Timer, leave func()) {
	free := sync.OnceFunc(func() { <-places })
	timer = time.AfterFunc(patience, free)
	return timer, func() {
		timer.Stop()
		free()
	}
}
