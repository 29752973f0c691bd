package agent

import (
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/translate"
)

// maxNamed bounds a list of changes that nobody takes. Past it, looking at everything is as quick.
const maxNamed = 1024

// changes is what has happened since someone last looked.
type changes struct {
	// all stands for any change at all.
	all bool
	// namespaces is set if any has come, gone or changed its labels.
	namespaces bool
	monitors   sets.Set[hierarchy.Key]
	sources    sets.Set[translate.Ref]
}

func (c changes) none() bool { return !c.all && len(c.monitors)+len(c.sources) == 0 }

// inbox carries changes from the watches to a pass.
type inbox struct {
	mu      sync.Mutex
	waiting changes
}

func (i *inbox) add(more changes) {
	i.mu.Lock()
	defer i.mu.Unlock()
	w := &i.waiting
	if w.all || more.all || len(w.monitors)+len(w.sources) > maxNamed {
		*w = changes{all: true}
		return
	}
	w.namespaces = w.namespaces || more.namespaces
	if w.monitors == nil {
		w.monitors, w.sources = sets.New[hierarchy.Key](), sets.New[translate.Ref]()
	}
	w.monitors.Insert(more.monitors.UnsortedList()...)
	w.sources.Insert(more.sources.UnsortedList()...)
}

func (i *inbox) take() changes {
	i.mu.Lock()
	defer i.mu.Unlock()
	taken := i.waiting
	i.waiting = changes{}
	return taken
}
