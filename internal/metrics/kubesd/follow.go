package kubesd

import (
	"context"

	"github.com/prometheus/prometheus/discovery/targetgroup"
)

// maxCouriers is enough that a few jobs with very many targets do not hold up the rest, and few
// enough that the targets of thousands are never all built at once.
const maxCouriers = 16

// couriers take updates to subscriptions, in turn. The hub's lock guards them.
type couriers struct {
	running int
	queue   []*subscription
}

// Follow calls deliver with one update at a time until ctx ends, when one may be under way. The
// first is the whole set, and comes once every namespace is either listed or forbidden.
// Follow returns at once, and between updates costs no goroutine.
func (c *config) Follow(ctx context.Context, deliver func([]*targetgroup.Group)) {
	s := c.hub.subscribe(ctx, c, deliver)
	context.AfterFunc(ctx, func() { c.hub.unsubscribe(s) })
}

// Run implements discovery.Discoverer. A slow reader keeps one of the hub's few goroutines.
func (c *config) Run(ctx context.Context, up chan<- []*targetgroup.Group) {
	s := c.hub.subscribe(ctx, c, func(groups []*targetgroup.Group) {
		select {
		case up <- groups:
		case <-ctx.Done():
		}
	})
	<-ctx.Done()
	c.hub.unsubscribe(s)
}

// wake has a courier look for an update, after the one that it may be delivering.
func (s *subscription) wake() {
	if s.woken = true; s.taken {
		return
	}
	c := &s.hub.couriers
	s.taken, c.queue = true, append(c.queue, s)
	if c.running < maxCouriers {
		c.running++
		go s.hub.carry()
	}
}

func (h *Hub) carry() {
	for s := h.nextInTurn(nil); s != nil; s = h.nextInTurn(s) {
		if groups, ok := s.nextUpdate(); ok && s.ctx.Err() == nil {
			s.deliver(groups)
		}
	}
}

// nextInTurn returns nil when the courier is to end.
func (h *Hub) nextInTurn(served *subscription) *subscription {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := &h.couriers
	if served != nil {
		if served.taken = served.woken; served.woken {
			c.queue = append(c.queue, served)
		}
	}
	if len(c.queue) == 0 {
		c.running--
		return nil
	}
	s := c.queue[0]
	s.woken, c.queue[0] = false, nil
	c.queue = c.queue[1:]
	return s
}
