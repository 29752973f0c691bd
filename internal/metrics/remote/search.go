package remote

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

// Each target has its own budget for finding the refused series of its scrapes. The count spares the
// receiver. The time spares the targets whose blocks wait for this one's.
const (
	seriesSplitRate, seriesSplitBurst = 5, 100
	searchTimeShare, searchTimeBurst  = 0.25, 5 * time.Second
	// rememberedBudgets bounds the memory. A target that is forgotten starts afresh.
	rememberedBudgets = 4096
)

type targetBudget struct {
	splits *rate.Limiter
	// millis has a token for each millisecond.
	millis *rate.Limiter
}

// search is the state of splitting one refused request.
type search struct {
	// forPoison makes one server error reason enough to split, but never to drop.
	forPoison bool
	// budget and deadline are set once the search is within one scrape.
	budget   *targetBudget
	deadline time.Time
}

// deliver sends a request, and if it is refused its halves, and so on down, so that only the refused
// part is lost. It fails only when ctx ends.
func (s *stream) deliver(ctx context.Context, r *request, within search) error {
	err := s.send(ctx, r, within.forPoison)
	refusal, refused := errors.AsType[*delivery.StatusError](err)
	if !refused {
		return err
	}
	if len(r.parts) == 1 && refusal.RefusesContent() && within.budget == nil {
		began := time.Now()
		within.budget = s.budgetOf(r.parts[0].Target)
		within.deadline = began.Add(time.Duration(within.budget.millis.TokensAt(began)) * time.Millisecond)
		defer func() {
			within.budget.millis.ReserveN(time.Now(), int(min(time.Since(began), searchTimeBurst).Milliseconds()))
		}()
	}

	halves := s.split(ctx, r, refusal, within)
	switch {
	case halves == nil && within.forPoison && refusal.MayBePoison():
		within.forPoison = false
		return s.deliver(ctx, r, within)
	case halves == nil:
		s.refuse(r, r.total().Counts, refusal)
		return nil
	}
	within.forPoison = within.forPoison || refusal.MayBePoison()
	return s.deliverBoth(ctx, halves[0], halves[1], within)
}

// deliverBoth sends the halves at once where their order is free, as a slow receiver would otherwise
// make a search take longer than a scrape interval.
func (s *stream) deliverBoth(ctx context.Context, first, second *request, within search) error {
	if !within.forPoison && !shareSeries(first.scrapes(), second.scrapes()) && s.takeSearchLane() {
		var firstErr error
		var lane sync.WaitGroup
		lane.Go(func() {
			defer s.searchLanes.Add(-1)
			firstErr = s.deliver(ctx, first, within)
		})
		err := s.deliver(ctx, second, within)
		lane.Wait()
		return errors.Join(firstErr, err)
	}
	if err := s.deliver(ctx, first, within); err != nil {
		return err
	}
	return s.deliver(ctx, second, within)
}

func (s *stream) takeSearchLane() bool {
	if int(s.searchLanes.Add(1)) < s.client().config.QueueConfig.MaxShards {
		return true
	}
	s.searchLanes.Add(-1)
	return false
}

// split returns nil for what is to be dropped whole. Scrapes are always told apart. Within a scrape,
// the search has a budget, which metadata is not worth.
func (s *stream) split(ctx context.Context, r *request, refusal *delivery.StatusError, within search) []*request {
	switch {
	case len(r.parts) > 1 || refusal.Code == http.StatusRequestEntityTooLarge:
	case r.total().Points() <= 1:
		return nil
	case refusal.RefusesContent():
		if time.Now().After(within.deadline) || !within.budget.splits.Allow() {
			return nil
		}
	case s.allPoison(ctx, r):
		return nil
	default:
		// Waiting, not giving up, bounds the loss if this is an outage of some shards after all.
		_ = s.poisonSplits.Wait(ctx) // If ctx has ended, the next attempt reports it.
	}
	return r.halves()
}

func (s *stream) budgetOf(target uint64) *targetBudget {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.budgets.Get(target); ok {
		return known.(*targetBudget)
	}
	budget := &targetBudget{
		splits: rate.NewLimiter(seriesSplitRate, seriesSplitBurst),
		millis: rate.NewLimiter(searchTimeShare*1000, int(searchTimeBurst.Milliseconds())),
	}
	s.budgets.Add(target, budget)
	return budget
}

// refusesAnything tells a wrong address, such as plain HTTP to a TLS port, from a judgement of the
// data: a receiver that has yet to accept a request gives an empty one the very same answer.
func (s *stream) refusesAnything(ctx context.Context, r *request, c *client, refusal *delivery.StatusError) bool {
	if c.hasAccepted.Load() {
		return false
	}
	p, err := r.piece(wire.Part{}).encode(c, s.destination.catalog)
	if err != nil {
		return false
	}
	_, err = c.post(ctx, p, 0)
	if err == nil {
		c.hasAccepted.Store(true)
	}
	return refusal.Repeats(err)
}
