package collector

import (
	"context"
	"slices"
	"time"

	"gleaner.dev/gleaner/internal/metrics/remote"
)

const (
	// checkInterval is longer than samples wait to be queued, so that each check sees all that the last one did.
	checkInterval = 250 * time.Millisecond
	// laggingAfter is how long samples may have waited in a collector that is fit to give up targets.
	laggingAfter = 2 * time.Second
)

// patience bounds the waits of readiness.
type patience struct {
	// stuck is for what may never end: a silent discoverer, or a store that is down.
	stuck time.Duration
	// tenants is for a discovery server that a tenant chose, which must not slow every start by much.
	tenants time.Duration
	// catchingUp is for a backlog that is being delivered.
	catchingUp time.Duration
}

var defaultPatience = patience{stuck: time.Minute, tenants: 10 * time.Second, catchingUp: 10 * time.Minute}

// Why a collector is not ready.
const (
	causeNoConfig    = "Waiting for a configuration."
	causeDiscovering = "Discovering targets."
	causeScraping    = "Scraping each target for the first time."
	causeDelivering  = "Delivering the first samples."
	causeBacklog     = "Holding up a hand-over until the queued samples are delivered."
)

// NotReady says why the collector is not ready, or is empty if it is.
func (c *Collector) NotReady() string { return *c.notReady.Load() }

// Ready reports whether the collector has scraped its targets and delivered their samples, so that
// another replica may stop. After that it is false only to hold up a hand-over.
func (c *Collector) Ready() bool { return c.NotReady() == "" }

// Drained gives Config.Receipt once there is nothing left to scrape or to deliver.
func (c *Collector) Drained() <-chan string { return c.drained }

// observer follows a collector through its start, hand-overs and its removal.
type observer struct {
	*Collector
	configured, scraped time.Time
	started             bool
	// proposed is when the present proposal was first seen, and held when an outage last held it up.
	proposed, held time.Time
	// removed is when the collector was first seen to be past the count, with no target left.
	removed time.Time
	// worked is set once the collector had anything to do, and idle while it has not.
	worked, idle bool
}

func (c *Collector) observe(ctx context.Context) {
	o := &observer{Collector: c}
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		desired := c.desired.Load()
		if desired == nil {
			continue
		}
		now := time.Now()
		if o.configured.IsZero() {
			o.configured = now
		}
		cause := o.starting(now)
		if holding := o.preparing(desired, now); cause == "" {
			cause = holding
		}
		c.notReady.Store(&cause)
		o.checkDrained(desired.Receipt, now)
	}
}

func (o *observer) starting(now time.Time) string {
	if o.started {
		return ""
	}
	waited := now.Sub(o.configured)
	if o.scraped.IsZero() {
		if cause := o.unscraped(waited); cause != "" && waited < o.patience.stuck {
			return cause
		}
		o.scraped = now.Add(checkInterval) // By then the samples are queued.
	}
	if !now.After(o.scraped) || slices.ContainsFunc(o.remote.Backlogs(), func(b remote.Backlog) bool {
		return b.Since.Before(o.scraped) && (waited < o.patience.stuck || waited < o.patience.catchingUp && !b.Failing && !b.Untrusted)
	}) {
		return causeDelivering
	}
	o.started = true
	return ""
}

// unscraped says what keeps some target from having been scraped.
func (c *Collector) unscraped(waited time.Duration) (cause string) {
	c.eachJob(func(j *job) {
		switch {
		case j.discovery == nil, j.discovery.tenantsOwn && waited >= c.patience.tenants:
		case !j.discovery.complete():
			cause = causeDiscovering
		case cause == "" && !j.pool.Scraped():
			cause = causeScraping
		}
	})
	return cause
}

// preparing holds up a proposed hand-over while samples are queued: the new owner's would overtake
// them, and the store would refuse them as out of order. Only an outage of a trusted destination
// holds it for good, since more shards may be the cure for a collector that is merely behind.
func (o *observer) preparing(desired *Config, now time.Time) string {
	if desired.NextShards == 0 || !desired.HandOverAt.IsZero() {
		o.proposed = time.Time{}
		return ""
	}
	if o.proposed.IsZero() {
		o.proposed, o.held = now, now
	}
	lagging := slices.DeleteFunc(o.remote.Backlogs(), func(b remote.Backlog) bool { return !b.Failing && now.Sub(b.Since) < laggingAfter })
	if slices.ContainsFunc(lagging, func(b remote.Backlog) bool { return b.Failing && !b.Untrusted && !b.Refused }) {
		o.held = now
	}
	switch {
	case len(lagging) > 0 && now.Sub(o.held) < o.patience.catchingUp:
		return causeBacklog
	case now.Sub(o.proposed) < o.patience.stuck && o.unscraped(now.Sub(o.proposed)) == causeDiscovering:
		return causeDiscovering
	default:
		return ""
	}
}

func (o *observer) checkDrained(receipt string, now time.Time) {
	wasIdle := o.idle
	o.idle = receipt != "" && !o.hasTargets() && !o.owesSamples(now)
	if receipt == "" {
		o.removed = time.Time{}
	}
	o.worked = o.worked || !o.idle
	// The receipt ends the process. One that started with nothing to do has most likely given it
	// already, and should not end again and again while no operator is there to delete it.
	if o.idle && wasIdle && (o.worked || now.Sub(o.configured) >= o.patience.stuck) {
		select {
		case o.drained <- receipt:
		default:
		}
	}
}

// owesSamples waits only so long for destinations that tenants chose, or one could keep every
// removed shard running.
func (o *observer) owesSamples(now time.Time) bool {
	if o.removed.IsZero() {
		o.removed = now
	}
	backlogs := o.remote.Backlogs()
	if now.Sub(o.removed) < o.patience.catchingUp || slices.ContainsFunc(backlogs, func(b remote.Backlog) bool { return !b.Untrusted }) {
		return len(backlogs) > 0
	}
	if len(backlogs) > 0 && !o.idle {
		o.logger.Warn("This removed shard gives up on samples that tenants' own stores have not taken", "queues", len(backlogs))
	}
	return false
}
