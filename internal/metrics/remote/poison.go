package remote

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

var errNoSamples = errors.New("a request without samples proves nothing")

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
	// spotChecks is how many of a scrape's series must fail alone for all of it to count as poison.
	spotChecks = 16
)

// evidence is what a stream has learnt of its receiver.
type evidence struct {
	// small and large are copies of requests that were accepted, and last is the later of them.
	small, large request
	last         *request
	mostPoints   int
	convicted    time.Time
	// lenient is whether that conviction had to make do with a small witness.
	lenient bool
}

func (e *evidence) add(r *request) {
	points := r.total().Points()
	e.mostPoints = max(e.mostPoints, points)
	e.last = &e.small
	if 2*points > e.mostPoints {
		e.last = &e.large
	}
	r.copyTo(e.last)
}

// accepted returns copies of the large request and the last one. Either may be empty.
func (s *stream) accepted() (large, last *request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	large, last = new(request), new(request)
	s.evidence.large.copyTo(large)
	if s.evidence.last != nil {
		s.evidence.last.copyTo(last)
	}
	return large, last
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
	patience := s.destination.limits.patience
	s.mu.Lock()
	recent := time.Since(s.evidence.convicted) < convictionMemory*patience
	lenient := doubt.trials >= strictTrials || (recent && s.evidence.lenient)
	s.mu.Unlock()
	if doubt.since.IsZero() {
		doubt.since = time.Now()
	}
	candidates := []*request{doubt.witness}
	switch {
	case doubt.rounds == trialRounds:
		s.setConvicted(time.Now(), lenient)
		return true
	case doubt.rounds > 0:
	case recent || time.Since(doubt.since) >= patience:
		candidates = s.witnesses(r, lenient)
	default:
		return false
	}
	if i := slices.IndexFunc(candidates, func(w *request) bool { return s.probe(ctx, w) == nil }); i >= 0 {
		doubt.witness = candidates[i]
		doubt.rounds++
		return false
	}
	s.setConvicted(time.Time{}, false)
	*doubt = suspicion{since: time.Now(), trials: doubt.trials + 1}
	return false
}

func (s *stream) setConvicted(at time.Time, lenient bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.evidence.convicted, s.evidence.lenient = at, lenient
}

// probe sends samples that are, or will be, delivered in their own right, so they are not counted.
func (s *stream) probe(ctx context.Context, r *request) error {
	c, err := s.awaitTurn(ctx)
	if err != nil {
		return err
	}
	if r.total().Points() == 0 {
		return errNoSamples
	}
	p, err := r.encode(c, s.destination.catalog)
	if err != nil || p.counts.Points() == 0 {
		return errNoSamples
	}
	if _, err = c.post(ctx, p, 0); err != nil {
		if status, ok := errors.AsType[*delivery.StatusError](err); ok && status.RetryAfter > 0 {
			s.failed(c, r.tenant.explain(err))
		}
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.evidence.add(r)
	return nil
}

// allPoison reports whether series picked at random from one scrape each fail alone, with the receiver up.
func (s *stream) allPoison(ctx context.Context, r *request) bool {
	parts, err := r.open()
	if err != nil || parts[0].Scrape == 0 || parts[0].Points() <= spotChecks {
		return false
	}
	var all []wire.Series
	for series := range parts[0].Series() {
		all = append(all, series)
	}
	rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	for _, series := range all[:min(len(all), spotChecks)] {
		one := parts[0].Empty()
		one.AppendSeries(series)
		if status := delivery.StatusOf(s.probe(ctx, r.piece(one))); !status.MayBePoison() {
			return false
		}
	}
	_, last := s.accepted()
	return s.probe(ctx, last) == nil
}

// witnesses lists requests that were accepted before, and then pieces of the suspect.
func (s *stream) witnesses(suspect *request, lenient bool) []*request {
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
	if !lenient {
		// Halves are not exact, hence the slack.
		least = suspect.total().Points() / (2 * witnessFraction)
	}
	large, last := s.accepted()
	return slices.DeleteFunc(append([]*request{large, last}, pieces...), func(w *request) bool { return w.total().Points() < least })
}
