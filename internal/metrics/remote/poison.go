package remote

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

// A request that always meets a server error would hold its targets back for ever, and yet in an
// outage nothing may be dropped. What tells the two apart is a witness: real samples that the receiver
// takes between two failures of the suspect. An empty request would prove nothing, as a front end
// answers it while its storage is down.
const (
	// trialRounds is how many times in a row a witness must pass and the suspect then fail.
	trialRounds = 3
	// A witness has about this fraction of the suspect's samples or more, so that an outage of some of a
	// receiver's shards hits it too. After strictTrials trials without one, any size will do.
	witnessFraction = 8
	strictTrials    = 15
	// For this many times the patience after a conviction, trials start at once: a bad series
	// comes back with every scrape.
	convictionMemory = 10
)

// evidence is what a stream has learnt of its receiver.
type evidence struct {
	// last and large are requests that were accepted.
	last, large *request
	mostPoints  int
	convicted   time.Time
}

func (e *evidence) add(r *request, points int) {
	e.last, e.mostPoints = r, max(e.mostPoints, points)
	if 2*points > e.mostPoints {
		e.large = r
	}
}

// suspicion follows one request through an unbroken run of server errors.
type suspicion struct {
	since   time.Time
	trials  int
	rounds  int
	witness *request
}

// convicts is called after each server error, and reports whether the request is their cause.
func (s *stream) convicts(ctx context.Context, r *request, doubt *suspicion) bool {
	s.mu.Lock()
	known := s.evidence
	s.mu.Unlock()
	if doubt.since.IsZero() {
		doubt.since = time.Now()
	}
	patience := s.destination.limits.patience
	if doubt.rounds == 0 && time.Since(doubt.since) < patience && time.Since(known.convicted) > convictionMemory*patience {
		return false
	}
	if doubt.rounds == trialRounds {
		s.setConvicted(time.Now())
		return true
	}
	candidates := []*request{doubt.witness}
	if doubt.rounds == 0 {
		candidates = witnesses(r, known, doubt.trials < strictTrials)
	}
	if i := slices.IndexFunc(candidates, func(w *request) bool { return s.passes(ctx, w) }); i >= 0 {
		doubt.witness = candidates[i]
		doubt.rounds++
		return false
	}
	s.setConvicted(time.Time{})
	*doubt = suspicion{since: time.Now(), trials: doubt.trials + 1}
	return false
}

func (s *stream) setConvicted(at time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.evidence.convicted = at
}

// passes sends a witness. Its samples are, or will be, delivered in their own right, so they are not counted.
func (s *stream) passes(ctx context.Context, witness *request) bool {
	c, err := s.awaitTurn(ctx)
	if err != nil {
		return false
	}
	p, err := witness.encode(c, s.destination.catalog)
	if err != nil || p.counts.Points() == 0 {
		return false
	}
	_, err = c.post(ctx, p, 0)
	if status, ok := errors.AsType[*statusError](err); ok && status.retryAfter > 0 {
		s.failed(c, witness.tenant.explain(err))
	}
	return err == nil
}

// witnesses lists requests that were accepted before, and then pieces of the suspect.
func witnesses(suspect *request, known evidence, strict bool) []*request {
	pieces := []*request{suspect}
	for n := 1; n < witnessFraction; n *= 2 {
		var smaller []*request
		for _, piece := range pieces {
			if halves := piece.halves(); halves != nil {
				smaller = append(smaller, halves...)
			} else if piece != suspect {
				smaller = append(smaller, piece)
			}
		}
		pieces = smaller
	}
	if slices.Contains(slices.Collect(maps.Values(suspect.scrapes())), 0) {
		pieces = pieces[:min(len(pieces), 1)] // A later piece would overtake samples of its own series.
	} else if parts, err := suspect.open(); err == nil && len(parts) > 1 {
		pieces = append(pieces, suspect.piece(parts[rand.N(len(parts))]))
	}
	least := 0
	if strict {
		// Halves are not exact, hence the slack.
		least = suspect.total().Points() / (2 * witnessFraction)
	}
	return slices.DeleteFunc(slices.Compact(append([]*request{known.large, known.last}, pieces...)),
		func(w *request) bool { return w == nil || w.total().Points() < least })
}
