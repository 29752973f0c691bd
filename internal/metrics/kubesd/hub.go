// Package kubesd discovers Kubernetes targets for many jobs on one set of watches.
//
// A feed is one watch and the trimmed objects it has delivered. A view is one role in one
// namespace, or in all: it reads from whichever feeds RBAC allows, and routes objects to the
// subscriptions that select them. One lock guards them all, and is never held across I/O.
package kubesd

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/prometheus/discovery/targetgroup"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"

	"gleaner.dev/gleaner/internal/kubemeta"
)

// defaultLinger is how long watches outlive their last job, in case another replaces it.
const defaultLinger = time.Minute

// Hub shares watches between the discoverers made from its configs.
type Hub struct {
	client kubernetes.Interface
	logger *slog.Logger
	linger time.Duration
	replan signal

	mu       sync.Mutex
	feeds    map[feedKey]*feed
	views    map[viewKey]*view
	problems map[feedKey]Problem
	names    kubemeta.NameCache
	couriers couriers
}

// NewHub returns a hub that works until ctx ends. It watches nothing until a discoverer runs.
// The client should not limit its own rate, since namespaced Roles take a list per namespace.
func NewHub(ctx context.Context, client kubernetes.Interface, logger *slog.Logger) *Hub {
	h := &Hub{
		client: client,
		logger: logger,
		linger: defaultLinger,
		replan: newSignal(),
		feeds:  map[feedKey]*feed{},
		views:  map[viewKey]*view{},
		names:  kubemeta.NameCache{},
	}
	go func() {
		for {
			select {
			case <-h.replan:
				h.plan(ctx)
			case <-ctx.Done():
				return
			}
		}
	}()
	return h
}

func (h *Hub) subscribe(ctx context.Context, c *config, deliver func([]*targetgroup.Group)) *subscription {
	s := &subscription{config: c, ctx: ctx, deliver: deliver, matched: map[ref]*entry{}, sent: sets.Set[ref]{}}
	h.mu.Lock()
	defer h.mu.Unlock()
	s.wake() // Even no targets are news.
	for _, namespace := range c.namespaces {
		h.join(s, viewKey{c.role, namespace})
	}
	if c.withNodes {
		h.join(s, nodeView)
	}
	return s
}

func (h *Hub) join(s *subscription, key viewKey) {
	v := h.views[key]
	if v == nil {
		v = &view{viewKey: key, router: newRouter(), expiry: time.AfterFunc(h.linger, h.replan.raise)}
		h.views[key] = v
		h.replan.raise()
	} else if v.idle() {
		h.replan.raise() // Its problems count again.
	}
	v.addSubscriber(s)
	s.views = append(s.views, v)
}

func (h *Hub) unsubscribe(s *subscription) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range s.matched {
		e.subscribers.Delete(s)
	}
	s.matched = nil // It may still be in the couriers' queue.
	for _, v := range s.views {
		v.removeSubscriber(s)
		if v.idle() {
			v.idleSince = time.Now()
			v.expiry.Reset(h.linger)
			h.replan.raise()
		}
	}
}

// objectChanged passes on a feed's news of an object that came, went or differs.
func (h *Hub) objectChanged(f *feed, o object) {
	if f.resource == nodes {
		for _, v := range h.views {
			v.touchReaders(o.meta().ref)
		}
		return
	}
	for _, role := range targetRoles {
		for _, namespace := range []string{o.meta().namespace, ""} {
			if v := h.views[viewKey{role, namespace}]; v != nil {
				v.objectChanged(f, o)
			}
		}
	}
}
