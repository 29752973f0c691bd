package nodelabel

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/internal/cloud"
)

const (
	listTimeout = 5 * time.Minute
	getTimeout  = 30 * time.Second
)

// pace holds the controller's times.
type pace struct {
	resync time.Duration
	// firstRetry doubles with each failure, up to resync.
	firstRetry time.Duration
	// passGap gathers a burst of changes into one pass.
	passGap time.Duration
	// Calls outside the regular listings come from a budget, which gains one each refill.
	refill time.Duration
	budget int
}

// defaultPace lets Nodes cause 600 calls an hour, a sixth of the lowest hourly limit, Hetzner's.
var defaultPace = pace{resync: 5 * time.Minute, firstRetry: 2 * time.Second, passGap: 250 * time.Millisecond, refill: 6 * time.Second, budget: 40}

// quickRefill is for the clouds that allow ten calls a second or more, where the slow one would only hold new Nodes up.
const quickRefill = time.Second

func (p pace) at(provider string) pace {
	if provider == cloud.AWS || provider == cloud.GCE || provider == cloud.Azure {
		p.refill = min(p.refill, quickRefill)
	}
	return p
}

func (p pace) backOff(failures int) time.Duration {
	return min(p.resync, p.firstRetry<<min(failures-1, 20))
}

// directory decides when to ask the provider, and gives the answers to the claims.
type directory struct {
	options *Options
	open    cloud.Opener
	// wake asks for a pass.
	wake func()

	provider cloud.Provider
	local    bool
	changed  atomic.Bool
	calls    atomic.Int64
	budget   *rate.Limiter

	listAt time.Time
	// listCost and getCost are the calls that the last listing and the last single answer took.
	listCost, getCost int
	failures          int
	// halted stops single look-ups until the next try at a listing. A cloud's listing can fail for one
	// zone or group, so it takes a failed look-up too.
	halted bool
	// byName has the IDs of the live instances in the last listing.
	byName map[string]string
}

func newDirectory(o *Options, open cloud.Opener, wake func()) *directory {
	o.pace = o.pace.at(o.source.Provider)
	return &directory{options: o, open: open, wake: wake, getCost: 1, budget: rate.NewLimiter(rate.Every(o.pace.refill), o.pace.budget)}
}

// connect makes the provider if there is none yet. Bad credentials thus stop nothing else in the operator.
func (d *directory) connect(ctx context.Context) {
	if d.provider != nil || time.Now().Before(d.listAt) {
		return
	}
	config := d.options.source
	config.HTTP = cloud.NewHTTPClient(http.DefaultTransport, func() { d.calls.Add(1); cloudCalls.Inc() })
	provider, err := d.open(ctx, config)
	if err != nil {
		d.fail(ctx, err)
		return
	}
	d.provider = provider
	if local, ok := provider.(cloud.Local); ok {
		d.local = true
		go local.Watch(ctx, func() { d.changed.Store(true); d.wake() })
	}
}

// refresh makes the calls that are due.
func (d *directory) refresh(ctx context.Context, claims []*claim) {
	if d.provider == nil {
		return
	}
	now := time.Now()
	var due []*claim
	for _, c := range claims {
		if c.id == "" && c.malformed == nil {
			c.id, c.malformed = d.provider.ID(c.node.Name, c.node.Spec.ProviderID)
		}
		if c.wantsAnswer() && !now.Before(c.askAt) {
			due = append(due, c)
		}
	}
	// Instances that a listing lacks get only half of the budget, which keeps the rest for new Nodes.
	reserve := d.options.pace.budget / 2
	switch {
	case d.changed.Swap(false) || !now.Before(d.listAt):
		d.getEach(ctx, d.list(ctx, claims), reserve)
	case d.halted || len(due) == 0 || !d.affords(0):
	case len(due)*d.getCost > d.listCost && d.failures == 0 && !d.local:
		missing := d.list(ctx, claims)
		d.spend(d.listCost)
		d.getEach(ctx, missing, reserve)
	default:
		d.getEach(ctx, due, 0)
	}
}

// nextRefresh gives the time at which refresh will have something to do.
func (d *directory) nextRefresh(claims []*claim) time.Time {
	next := d.listAt
	if d.halted {
		return next
	}
	funded := time.Now().Add(time.Duration((1 - d.budget.Tokens()) * float64(d.options.pace.refill)))
	for _, c := range claims {
		if c.wantsAnswer() {
			next = earlier(next, later(c.askAt, funded))
		}
	}
	return next
}

// list returns the claims whose instances the listing lacks. Those keep their last answer, as a
// listing can lag, skip an entry between pages or leave out a zone.
func (d *directory) list(ctx context.Context, claims []*claim) (missing []*claim) {
	limited, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	before := d.calls.Load()
	instances, err := d.provider.List(limited)
	d.listCost = d.costSince(before)
	if err != nil {
		d.fail(ctx, err)
		return nil
	}
	now := time.Now()
	d.failures, d.halted, d.listAt, d.byName = 0, false, now.Add(d.options.pace.resync), map[string]string{}
	lastListing.SetToCurrentTime()

	byID := make(map[string]cloud.Instance, len(instances))
	for _, instance := range instances {
		byID[instance.ID] = instance
		for _, name := range instance.Names {
			if instance.State == cloud.Alive {
				d.byName[name] = instance.ID
			}
		}
	}
	for _, c := range claims {
		if c.id == "" {
			continue
		}
		if !c.wantsAnswer() && !c.verdict.doubt {
			c.asks = 0
		}
		c.asked(now, d.options.pace)
		if instance, listed := byID[c.id]; listed {
			c.accept(&instance, d.options.allow)
		} else {
			c.answered, missing = true, append(missing, c)
		}
	}
	return missing
}

// getEach asks for instances one by one while the budget is above reserve. Those that have waited
// longest go first, and among those never asked for, the newest Nodes.
func (d *directory) getEach(ctx context.Context, claims []*claim, reserve int) {
	slices.SortFunc(claims, func(a, b *claim) int {
		return cmp.Or(a.singleAt.Compare(b.singleAt), b.node.CreationTimestamp.Compare(a.node.CreationTimestamp.Time))
	})
	for _, c := range claims {
		if !d.affords(reserve) || !d.get(ctx, c) {
			return
		}
	}
}

func (d *directory) get(ctx context.Context, c *claim) (ok bool) {
	limited, cancel := context.WithTimeout(ctx, getTimeout)
	defer cancel()
	before := d.calls.Load()
	instance, err := d.provider.Get(limited, c.id)
	cost := d.costSince(before)
	d.spend(cost)
	c.singleAt = time.Now()
	c.asked(c.singleAt, d.options.pace)
	switch {
	case err == nil:
		d.getCost = cost
		c.accept(&instance, d.options.allow)
	case errors.Is(err, cloud.ErrNotFound):
		c.accept(nil, nil)
	default:
		c.failed, d.halted = true, d.failures > 0
		d.complain(ctx, err, "Cannot look up a Node's instance; its labels stay as they are", "node", c.node.Name)
	}
	return !c.failed
}

// fail puts off the next listing. A local provider that cannot list has no single answers worth having.
func (d *directory) fail(ctx context.Context, err error) {
	d.failures++
	d.halted = d.provider == nil || d.local
	wait := d.options.pace.backOff(d.failures)
	d.listAt = time.Now().Add(wait)
	d.complain(ctx, err, "Cannot list the instances; labels stay as they are", "retry_in", wait)
}

func (d *directory) complain(ctx context.Context, err error, message string, details ...any) {
	if ctx.Err() == nil {
		lookupFailures.Inc()
		log.FromContext(ctx).Error(err, message, append(details, "provider", d.options.source.Provider)...)
	}
}

func (d *directory) costSince(before int64) int { return max(1, int(d.calls.Load()-before)) }

func (d *directory) affords(reserve int) bool {
	return d.local || d.budget.Tokens() >= float64(reserve+1)
}

// spend may run the budget into debt, since a cost is known only afterwards.
func (d *directory) spend(calls int) {
	for ; calls > 0 && !d.local; calls-- {
		d.budget.Reserve()
	}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
