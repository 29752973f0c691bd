package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/prometheus/prompb"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

var (
	errTooOld        = errors.New("the data is older than its limit")
	errCustomBuckets = errors.New("remote write 1.0 cannot carry them; set protobuf_message to 2.0, or convert_nhcb_to_classic")
	errNotAllWritten = errors.New("it reports fewer samples written than were sent")
)

func (s *stream) refuse(r *request, lost wire.Counts, cause error) {
	c, d := s.client(), s.destination
	c.metrics.failed.add(lost)
	c.lastRefusal.Store(new(time.Now().UTC().Format(time.RFC3339) + " " + r.tenant.explain(cause).Error()))
	c.refusals.remember(r, lost, r.tenant.explain(cause).Error())
	d.warn("The receiver refused some data, which is dropped", r.tenant.explain(cause))
	if !c.config.FailedRequestLogging || !d.logger.Enabled(d.ctx, slog.LevelDebug) {
		return
	}
	parts, _ := r.open() // What cannot be read cannot be shown.
	for _, p := range parts {
		var content prompb.WriteRequest
		if content.Unmarshal(p.Data) == nil {
			d.logger.Debug("Refused request", "url", displayURL(c.config), "request", content.String())
		}
	}
}

func (t tenant) explain(err error) error {
	if t.id == "" {
		return err
	}
	return fmt.Errorf("tenant %s: %w", t.id, err)
}

// send tries until the request is delivered or too old, which both return nil. Otherwise it returns
// the receiver's refusal of the data, or ctx's error.
func (s *stream) send(ctx context.Context, r *request, searching bool) error {
	var backoff delivery.Backoff
	var doubt suspicion
	var p *payload
	for attempt := 0; ; attempt++ {
		c, err := s.awaitTurn(ctx)
		if err != nil {
			return err
		}
		if c.maxAge > 0 && time.Since(r.queued) > c.maxAge {
			c.metrics.drop(r.total().Counts, reasonTooOld)
			s.destination.warn("Dropped queued samples", errTooOld)
			return nil
		}
		if p == nil || p.client != c {
			if p, err = r.encode(c, s.destination.catalog); err != nil {
				s.dropDamaged(r.total().Counts, err)
				return nil
			}
			doubt = suspicion{}
		}
		err = s.try(ctx, r, p, attempt)
		status := delivery.StatusOf(err)
		switch {
		case err == nil:
			return nil
		case status.RefusesData() && !s.refusesAnything(ctx, r, c, status), status.MayBePoison() && (searching || s.convicts(ctx, r, &doubt)):
			return status
		case ctx.Err() != nil:
			return ctx.Err()
		case !status.MayBePoison():
			doubt = suspicion{}
		}
		c.metrics.retried.add(p.counts)
		if doubt.rounds > 0 {
			continue // The receiver has just taken another request.
		}
		s.failed(c, r.tenant.explain(err))
		limits := c.config.QueueConfig
		c.Sleep(ctx, backoff.Next(time.Duration(limits.MinBackoff), time.Duration(limits.MaxBackoff)))
	}
}

// awaitTurn waits out a Retry-After, which holds for every lane, and returns the client to use.
func (s *stream) awaitTurn(ctx context.Context) (*client, error) {
	for ctx.Err() == nil {
		c := s.client()
		s.mu.Lock()
		wait := time.Until(s.pausedUntil)
		s.mu.Unlock()
		if wait <= 0 {
			return c, nil
		}
		c.Sleep(ctx, wait)
	}
	return nil, ctx.Err()
}

// try makes one attempt, and accounts for the request if the receiver has dealt with it.
func (s *stream) try(ctx context.Context, r *request, p *payload, attempt int) error {
	metrics := p.client.metrics
	if p.counts != (wire.Counts{}) {
		written, err := p.client.post(ctx, p, attempt)
		// A 2.0 receiver that has written some of a request has judged every series, so a split gains nothing.
		if status := delivery.StatusOf(err); err != nil && (!status.RefusesContent() || !isPartial(written, p.counts)) {
			return err
		}
		p.client.hasAccepted.Store(true)
		lost := p.counts.Minus(written)
		switch {
		case lost.Points() == 0:
			metrics.failed.add(lost)
		case err == nil:
			s.refuse(r, lost, errNotAllWritten)
		default:
			s.refuse(r, lost, err)
		}
		metrics.accept(p.counts.Minus(lost), len(p.body))
		s.delivered(r, err == nil && p.counts.Points() > 0)
	}
	if p.customBuckets.Histograms > 0 {
		metrics.drop(p.customBuckets, reasonCustomBuckets)
		s.destination.warn("Dropped native histograms with custom buckets", errCustomBuckets)
	}
	return nil
}

func (s *stream) delivered(r *request, canWitness bool) {
	total := r.total()
	s.accepting.Store(true)
	raise(&s.destination.newestSent, total.Newest)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastErr, s.newestSent = nil, max(s.newestSent, total.Newest)
	if canWitness {
		s.evidence.add(r)
	}
}

func (s *stream) failed(c *client, err error) {
	s.destination.warn("Cannot deliver, so samples wait in the queue", err)
	s.mu.Lock()
	defer s.mu.Unlock()
	if c != s.client() {
		return // That was the receiver of an earlier configuration.
	}
	s.lastErr = err
	s.accepting.Store(false)
	if status, ok := errors.AsType[*delivery.StatusError](err); ok && time.Until(s.pausedUntil) < status.RetryAfter {
		s.pausedUntil = time.Now().Add(status.RetryAfter)
	}
}
