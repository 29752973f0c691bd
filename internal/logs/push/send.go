package push

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/delivery"
)

const (
	// throttlesToSplit is how many 429s in a row suggest that a request is larger than the store's burst.
	throttlesToSplit = 3
	// passesToGrow is how many requests pass before one of twice the size is tried again.
	passesToGrow = 32
	// The budget for finding the refused lines within a stream, in splits.
	lineSplitRate, lineSplitBurst = 5, 100
)

var errBlocked = errors.New("the store answered 260: its administrator has blocked ingestion")

// deliver returns once each line is stored, set aside or counted as dropped. It fails only when ctx ends.
// With searching, the store is known to judge requests by their content.
func (l *lane) deliver(ctx context.Context, r request, searching bool) error {
	if r.lines == 0 {
		return nil
	}
	if r.lines > 1 && r.size > l.maxSize() {
		return l.divide(ctx, r, held, nil, searching)
	}
	v, status, err := l.send(ctx, r, searching)
	if status == nil {
		return err
	}
	return l.divide(ctx, r, v, status, searching || v == refused)
}

// divide delivers the halves of a request that cannot pass whole, or disposes of one that has none worth trying.
func (l *lane) divide(ctx context.Context, r request, v verdict, status *delivery.StatusError, searching bool) error {
	parts, err := r.open()
	switch {
	case err != nil || len(parts) == 0:
		l.dropDamaged(r.lines, errUnreadable)
		return nil
	case v == judged:
		l.settle(r, parts, status)
		return nil
	case v == streamLimit && len(parts) == 1, v == throttled && r.lines == 1:
		l.sidetrack(r, parts[0], v, status)
		return nil
	case v == tooLarge && r.lines == 1:
		l.refuse(r.lines, reasonLineTooLong, status)
		return nil
	case v == refused && len(parts) == 1 && (r.lines == 1 || !l.splits.Allow()):
		l.refuse(r.lines, reasonRefused, status)
		return nil
	case v == tooLarge, v == throttled:
		// One long line is no reason to send the rest in tiny requests.
		if longest(parts) < r.size/2 {
			l.sizeLimit, l.passes = r.size*3/4, 0
		}
	}
	for _, half := range r.halves(parts) {
		if err := l.deliver(ctx, half, searching); err != nil {
			return err
		}
	}
	return nil
}

func longest(parts []part) (size int) {
	for _, p := range parts {
		for _, entry := range p.entries {
			size = max(size, len(entry))
		}
	}
	return size
}

func (l *lane) maxSize() int {
	if size := l.client().BatchSize; l.sizeLimit == 0 || size < l.sizeLimit {
		return size
	}
	return l.sizeLimit
}

// send tries until the request is dealt with, or an answer calls for dividing it, or ctx ends.
func (l *lane) send(ctx context.Context, r request, searching bool) (verdict, *delivery.StatusError, error) {
	var backoff delivery.Backoff
	var throttledSince time.Time
	for throttles := 0; ctx.Err() == nil; {
		c, began := l.client(), time.Now()
		code, err := c.post(ctx, r.tenant, r.body)
		status := delivery.StatusOf(err)
		v := verdictOf(status)
		if v == streamLimit && l.isSide() && !hasSeveralStreams(r) {
			v = throttled // There is nowhere else for it to wait.
		}
		switch {
		case err == nil && code == statusBlocked:
			l.refuse(r.lines, reasonBlocked, errBlocked)
			return v, nil, nil
		case err == nil:
			l.accepted(r.lines, len(r.body))
			return v, nil, nil
		case ctx.Err() != nil:
			continue
		case v == judged, v == tooLarge && r.lines > 1, v == streamLimit,
			(v == refused || v == tooLarge) && (searching || !refusesAnything(ctx, c, r, status)):
			return v, status, nil
		case v != throttled:
			throttles = 0
		case throttles == 0:
			throttles, throttledSince = 1, time.Now()
		default:
			throttles++
		}
		if !l.backOff(ctx, c, backoff.Next(c.MinBackoff, c.MaxBackoff), began, err) {
			backoff = 0
		} else if throttles >= throttlesToSplit && l.mayExceedBurst(r, status, throttledSince) {
			return v, status, nil
		}
	}
	return held, nil, ctx.Err()
}

func hasSeveralStreams(r request) bool {
	parts, _ := r.open() // What cannot be read cannot be divided.
	return len(parts) > 1
}

// mayExceedBurst reports whether a request that keeps meeting 429 could be one that never passes.
// Dividing one costs little, but setting a line aside takes Loki's word and some patience.
func (l *lane) mayExceedBurst(r request, status *delivery.StatusError, since time.Time) bool {
	return r.size > surelyWithinBurst(status) &&
		(r.lines > 1 || !l.isSide() && rateLimit.MatchString(ownWords(status.Body)) && time.Since(since) >= l.destination.manager.limits.patience)
}

// refusesAnything tells a wrong address or tenant from a judgement of the lines: an empty request gets
// the very same answer. If it gets none, or the store is in trouble, nothing is known and the lines are held too.
func refusesAnything(ctx context.Context, c *client, r request, status *delivery.StatusError) bool {
	_, err := c.post(ctx, r.tenant, r.piece().body)
	return status.Repeats(err) || err != nil && !delivery.StatusOf(err).RefusesData()
}

// settle accounts for a request of which Loki has stored all but what it names. To send any of it
// again would gain nothing, and could store lines twice.
func (l *lane) settle(r request, parts []part, status *delivery.StatusError) {
	sizes := make(map[string]int, len(parts))
	for _, p := range parts {
		sizes[p.labels] = len(p.entries)
	}
	left := r.lines
	for _, o := range objections(status.Body) {
		if o.labels != "" {
			o.lines = max(sizes[toASCII(o.labels)], 1)
		}
		o.lines = min(o.lines, left)
		left -= o.lines
		l.refuse(o.lines, o.reason, status)
	}
	l.accepted(left, len(r.body))
}

// toASCII escapes the labels that Loki quotes as labelText does.
func toASCII(labels string) string {
	var text strings.Builder
	for _, r := range labels {
		if r < 0x80 {
			text.WriteRune(r)
		} else {
			text.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return text.String()
}

func (l *lane) accepted(lines, bytes int) {
	c := l.client()
	c.metrics.sent.Add(float64(lines))
	c.metrics.sentBytes.Add(float64(bytes))
	l.answered()
	if l.passes++; l.passes >= passesToGrow {
		if l.sizeLimit, l.passes = 2*l.sizeLimit, 0; l.sizeLimit >= c.BatchSize {
			l.sizeLimit = 0
		}
	}
}

func (l *lane) refuse(lines int, reason string, cause error) {
	cause = l.explain(cause)
	l.drop(lines, reason)
	l.answered()
	l.client().refusal.Store(new(time.Now().UTC().Format(time.RFC3339) + " " + cause.Error()))
	l.destination.warn("The store refused some lines, which are dropped", cause)
}

// explain names the tenant, and lets go of an answer's long body.
func (l *lane) explain(err error) error {
	if tenant := *l.named.Load(); tenant != "" {
		return fmt.Errorf("tenant %s: %s", tenant, err.Error())
	}
	return errors.New(err.Error())
}
