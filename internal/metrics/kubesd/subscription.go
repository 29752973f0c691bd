package kubesd

import (
	"context"
	"slices"

	"github.com/prometheus/prometheus/discovery/targetgroup"
	"k8s.io/apimachinery/pkg/util/sets"
)

// subscription is one running discoverer. The hub only notes which of its groups changed;
// they are built when they can be sent, so changes coalesce while its reader is slow.
type subscription struct {
	*config
	ctx     context.Context
	deliver func([]*targetgroup.Group)
	views   []*view
	matched map[ref]*entry
	pending sets.Set[ref]
	// sent are the groups that the reader knows to have targets.
	sent    sets.Set[ref]
	started bool
	// woken means that there may be an update, and taken that it is in the couriers' queue or with one.
	woken, taken bool
}

func (s *subscription) nextUpdate() (groups []*targetgroup.Group, ok bool) {
	first := !s.started
	changed := s.takePending()
	slices.SortFunc(changed, ref.compare)
	for _, r := range changed {
		if group := s.updateFor(r); group != nil {
			groups = append(groups, group)
		}
	}
	return groups, len(groups) > 0 || first && s.started
}

func (s *subscription) takePending() []ref {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if !s.started && slices.ContainsFunc(s.views, func(v *view) bool { return !v.settled }) {
		return nil
	}
	changed := s.pending.UnsortedList()
	s.started, s.pending = true, nil
	return changed
}

// updateFor locks for one group at a time, so that a job with many does not hold up the others.
func (s *subscription) updateFor(r ref) *targetgroup.Group {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if e := s.matched[r]; e != nil {
		if group := s.hub.group(e, s.withNodes); len(group.Targets) > 0 {
			s.sent.Insert(r)
			return group
		}
	}
	if !s.sent.Has(r) {
		return nil
	}
	s.sent.Delete(r)
	return &targetgroup.Group{Source: r.source(s.role)}
}

func (s *subscription) attach(e *entry) {
	if e.subscribers == nil {
		e.subscribers = sets.Set[*subscription]{}
	}
	e.subscribers.Insert(s)
	s.matched[e.ref] = e
	s.mark(e.ref)
}

func (s *subscription) detach(e *entry) {
	e.subscribers.Delete(s)
	delete(s.matched, e.ref)
	if s.sent.Has(e.ref) {
		s.mark(e.ref)
	} else {
		s.pending.Delete(e.ref)
	}
}

func (s *subscription) mark(r ref) {
	if s.pending == nil {
		s.pending = sets.Set[ref]{}
	}
	s.pending.Insert(r)
	s.wake()
}

// signal wakes one goroutine without waiting for it.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
