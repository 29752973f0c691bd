package agent

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
)

const (
	// strayGrace lets a monitor be applied just before its instance without an Event.
	strayGrace = 3 * time.Second
	// maxStraysListed is low since another operator's monitors are strays too.
	maxStraysListed = 20
)

// strays follows the monitors that no instance selects.
type strays struct {
	inbox inbox
	// started is when the operator began to lead. It is set before any pass.
	started time.Time

	mu sync.Mutex
	// found is nil until the first look.
	found  map[hierarchy.Key]*stray
	sorted []*stray
}

type stray struct {
	v1alpha1.Unselected
	uid        types.UID
	generation int64
	// due is when it gets its Event. It is zero afterwards, and for one from before the operator's
	// start, so that a restart writes nothing.
	due time.Time
}

// currentStrays returns them in order, and those among them whose Event is due. It also says how
// long it is until the next is.
func (r *reconciler) currentStrays(ctx context.Context) (all []v1alpha1.Unselected, due []stray, next time.Duration, err error) {
	s := &r.strays
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := s.inbox.take()
	if changed.all = changed.all || s.found == nil; !changed.none() {
		if err := r.findStrays(ctx, changed); err != nil {
			s.inbox.add(changed)
			return nil, nil, 0, err
		}
	}
	now := time.Now()
	for _, one := range s.sorted {
		all = append(all, one.Unselected)
		switch {
		case one.due.IsZero():
		case one.due.After(now):
			next = max(next, one.due.Sub(now))
		default:
			due, one.due = append(due, *one), time.Time{}
		}
	}
	return all, due, next, nil
}

func (r *reconciler) findStrays(ctx context.Context, changed changes) error {
	s := &r.strays
	objects, err := r.parents(ctx)
	if err != nil {
		return err
	}
	monitors, err := r.strayCandidates(ctx, changed)
	if err != nil {
		return err
	}
	first := s.found == nil
	if first {
		s.found = map[hierarchy.Key]*stray{}
	}
	// One that no agent runs scrapes nothing, and its owner must not be able to silence these reports.
	objects.Instances = slices.DeleteFunc(objects.Instances, func(instance v1alpha1.Selectable) bool { return !isRun(instance) })
	instances, reorder := objects.AllInstances(), false
	for key, monitor := range monitors {
		before, reason := s.found[key], ""
		if monitor != nil {
			reason = instances.Miss(hierarchy.Selected{Kind: key.Kind, Monitor: monitor})
		}
		switch {
		case reason == "":
			delete(s.found, key)
			reorder = reorder || before != nil
		case before != nil && before.uid == monitor.UID:
			before.Message = kube.Shorten(reason)
		default:
			s.found[key], reorder = &stray{
				Unselected: v1alpha1.Unselected{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, Message: kube.Shorten(reason)},
				uid:        monitor.UID, generation: monitor.Generation,
			}, true
			if !first || monitor.CreationTimestamp.After(s.started.Add(-time.Second)) {
				s.found[key].due = time.Now().Add(strayGrace)
			}
		}
	}
	if reorder {
		s.sorted = slices.SortedFunc(maps.Values(s.found), func(a, b *stray) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
		})
	}
	return nil
}

func isRun(instance client.Object) bool {
	return len(instance.(v1alpha1.Selectable).Reports().Agents) > 0
}

// strayCandidates returns the monitors to look at, with nil for each that is gone.
func (r *reconciler) strayCandidates(ctx context.Context, changed changes) (map[hierarchy.Key]*hierarchy.Monitor, error) {
	if !changed.all {
		return r.monitors.get(ctx, changed.monitors)
	}
	candidates := map[hierarchy.Key]*hierarchy.Monitor{}
	for key := range r.strays.found {
		candidates[key] = nil
	}
	byKind, err := r.monitors.list(ctx, r.monitors.readable(hierarchy.MonitorKinds))
	for kind, monitors := range byKind {
		for _, monitor := range monitors {
			candidates[hierarchy.Selected{Kind: kind, Monitor: monitor}.Key()] = monitor
		}
	}
	return candidates, err
}

// reportStrays gives new strays their Event, and lists in status those that the agent may know of.
func (r *round) reportStrays(ctx context.Context, status *v1alpha1.GrafanaAgentStatus) error {
	p, logs := r.passes[hierarchy.Metrics], r.passes[hierarchy.Logs]
	all, due, next, err := p.currentStrays(ctx)
	if err != nil {
		return err
	}
	if next > 0 {
		p.lookAgainIn(next)
	}
	// When an instance goes, thousands may be due. Status has their number.
	for _, one := range due[:min(len(due), maxEventsPerPass)] {
		p.warnStray(ctx, one)
	}

	status.UnselectedCount, status.Unselected = 0, nil
	if len(all) == 0 {
		return nil
	}
	everywhere, err := p.consents(ctx, metav1.NamespaceAll)
	for _, one := range all {
		if everywhere || one.Namespace == p.agent.Namespace || p.consent[one.Namespace] || logs.consent[one.Namespace] {
			if status.UnselectedCount++; status.UnselectedCount <= maxStraysListed {
				status.Unselected = append(status.Unselected, one)
			}
		}
	}
	return err
}

func (p *pass) warnStray(ctx context.Context, one stray) {
	kind, _ := hierarchy.KindNamed(one.Kind)
	on := corev1.ObjectReference{APIVersion: kind.GVK().GroupVersion().String(), Kind: one.Kind, Namespace: one.Namespace, Name: one.Name, UID: one.uid}
	p.record(log.IntoContext(ctx, log.Log), on, one.generation, "NotSelected", "no "+kind.Side.InstanceKind()+" selects this, so Gleaner does not run it. "+one.Message)
}
