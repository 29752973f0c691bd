package push

import (
	"context"
	"time"

	"gleaner.dev/gleaner/internal/delivery"
)

// recheckInterval is the longest backoff of a lane that is losing lines.
const recheckInterval = 5 * time.Second

// trouble is a run of failed attempts.
type trouble struct {
	// since is when the first began, and known the latest time at which the store is known to have been down.
	since, known time.Time
	err          error
	// wake ends the backoff, but not a Retry-After.
	wake context.CancelFunc
}

// backOff notes an attempt that failed, and waits. It reports whether the client is still in use.
func (l *lane) backOff(ctx context.Context, c *client, wait time.Duration, began time.Time, err error) bool {
	var asked time.Duration
	if status := delivery.StatusOf(err); status != nil {
		asked = max(status.RetryAfter, 0)
	}
	asleep, wake := context.WithCancel(ctx)
	defer wake()
	now := &trouble{since: began, known: began.Add(asked), err: l.explain(err), wake: wake}
	if earlier := l.trouble.Load(); earlier != nil {
		now.since = earlier.since
	}
	l.trouble.Store(now)
	l.client().metrics.retries.WithLabelValues(l.tenantLabel()).Inc()
	l.destination.warn("Cannot deliver, so lines wait in the queue", now.err)
	c.Sleep(ctx, asked)
	c.Sleep(asleep, wait-asked)
	return ctx.Err() == nil && c.Life().Err() == nil
}

// answered ends any trouble. A short one was no outage that a store which is down could have shared.
func (l *lane) answered() {
	if t := l.trouble.Load(); t != nil && time.Since(t.since) >= l.destination.manager.limits.patience/2 {
		l.recovered.Store(time.Now().UnixNano())
	}
	l.trouble.Store(nil)
}

// well is false of a lane that has not failed only because others leave it no memory to try with.
func (l *lane) well() bool { return l.trouble.Load() == nil && !l.destination.memory.usedUp() }

// staysDown reports whether the store has failed for long, and again since another's came back. A lane
// that is asleep cannot know that, so it is woken to find out.
func (l *lane) staysDown(otherRecovered time.Time) bool {
	t, patience := l.trouble.Load(), l.destination.manager.limits.patience
	if t == nil || time.Since(t.since) < patience {
		return false
	}
	confirmed := t.known.Sub(t.since) >= patience && t.known.After(otherRecovered)
	// Each second of a backoff costs lines from now on.
	if !confirmed || time.Since(t.known) >= recheckInterval {
		t.wake()
	}
	return confirmed
}
