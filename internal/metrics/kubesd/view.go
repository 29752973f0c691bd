package kubesd

import (
	"slices"
	"time"
)

// viewKey names a view. The empty namespace stands for all.
type viewKey struct {
	role      Role
	namespace string
}

var nodeView = viewKey{role: roleNode}

// sources are the feeds that a view reads. The zero value yields no targets.
type sources struct {
	// selected holds what selectors apply to. The others serve the endpoints role alone.
	selected, pods, backends, handWritten *feed
}

// view is the objects of one role in one namespace, or in all.
type view struct {
	viewKey
	router
	sources
	// settled means that each feed the view needs has been listed or refused.
	settled bool
	// failing are the feeds whose errors cost the view objects, or their updates.
	failing   []*feed
	idleSince time.Time
	expiry    *time.Timer
}

func (v *view) idle() bool { return len(v.anchors) == 0 }

// settle starts reading from next. Changing feeds resends groups, but never empties one in passing.
func (v *view) settle(next sources) (changed bool) {
	if !v.settled {
		v.settled = true
		for s := range v.anchors {
			s.wake()
		}
	}
	if next == v.sources {
		return false
	}
	v.sources = next
	if v.role == roleNode {
		return true
	}
	for r := range v.entries {
		if v.selected.get(r) == nil {
			v.refresh(r)
		}
	}
	for r := range v.selected.in(v.namespace) {
		v.refresh(r)
	}
	return true
}

func (v *view) objectChanged(f *feed, o object) {
	switch f {
	case v.selected:
		v.refresh(o.meta().ref)
	case v.pods:
		v.touchReaders(o.meta().ref)
	case v.backends, v.handWritten:
		if b, ok := o.(*backends); ok && v.entries[b.service] != nil {
			v.touch(v.entries[b.service])
		}
	}
}

// refresh brings one entry in line with the selected object of that name.
func (v *view) refresh(r ref) {
	e, o := v.entries[r], v.selected.get(r)
	if e != nil && o != nil && slices.Equal(e.labels, o.meta().labels) {
		v.touch(e)
		return
	}
	if e != nil {
		v.removeEntry(e)
	}
	if o != nil {
		v.addEntry(&entry{ref: r, view: v, labels: o.meta().labels})
	}
}
