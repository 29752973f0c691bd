package remotecluster

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	firstRetry = 250 * time.Millisecond
	// gathering lets a burst of events cost one step, and paces a contest with another writer.
	gathering = 200 * time.Millisecond
	// stepTimeout ends a step that the home API server leaves hanging.
	stepTimeout = time.Minute
)

// errDone ends a loop.
var errDone = errors.New("nothing is left to do")

// loop repeats a step on events, after failures and as time passes.
type loop struct{ events chan struct{} }

func newLoop() loop { return loop{events: make(chan struct{}, 1)} }

func (l loop) wake() {
	select {
	case l.events <- struct{}{}:
	default:
	}
}

func (l loop) awake() bool { return len(l.events) > 0 }

// repeat runs step, which returns the longest that the next may wait. A lasting failure is logged once.
func (l loop) repeat(ctx context.Context, failure string, step func(context.Context) (time.Duration, error)) {
	retry, logged := firstRetry, ""
	for {
		pause, err := step(ctx)
		switch {
		case ctx.Err() != nil || errors.Is(err, errDone):
			return
		case err == nil:
			retry, logged = firstRetry, ""
		default:
			if text := steady(err.Error()); text != logged && !apierrors.IsConflict(err) {
				logged = text
				log.FromContext(ctx).Error(errors.New(text), failure)
			}
			pause, retry = min(pause, wait.Jitter(retry, 0.2)), min(2*retry, time.Hour)
		}
		select {
		case <-ctx.Done():
			return
		case <-l.events:
			retry = firstRetry
		case <-time.After(pause):
		}
	}
}

// keep runs a step that concerns the home cluster alone.
func (c *controller) keep(ctx context.Context, what string, l loop, step func(context.Context) error) {
	c.running.Go(func() {
		l.repeat(ctx, "Cannot keep "+what+"; retrying", func(ctx context.Context) (time.Duration, error) {
			ctx, cancel := context.WithTimeout(ctx, stepTimeout)
			defer cancel()
			err := step(ctx)
			select {
			case <-ctx.Done():
			case <-time.After(gathering):
			}
			return c.options.interval, err
		})
	})
}
