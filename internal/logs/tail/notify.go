package tail

import (
	"errors"
	"io/fs"
	"iter"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// maxChanges bounds the names that are remembered between two looks.
const maxChanges = 10_000

// changes are the names that have been created, moved or removed, by folder.
type changes struct {
	names map[string]sets.Set[string]
	count int
	// overflowed means that anything may have changed.
	overflowed bool
}

func (c changes) inAny(folders sets.Set[string]) bool {
	for folder := range folders {
		if c.names[folder] != nil {
			return true
		}
	}
	return c.overflowed
}

// near reports a change to the path or to one of its rotated files.
func (c changes) near(path string) bool {
	folder, base := filepath.Split(path)
	for name := range c.names[filepath.Clean(folder)] {
		if strings.HasPrefix(name, base) {
			return true
		}
	}
	return c.overflowed
}

// notifier tells of changes to folders, and not of writes to the files in them.
type notifier struct {
	raised chan struct{}
	logger *slog.Logger
	// kernel is nil if notifications cannot be had. Periodic searches then find everything, later.
	kernel *kernelWatcher
	err    error
	pruned time.Time

	mu sync.Mutex
	// watches has the paths of each watch. A folder has several if symbolic links lead to it.
	watches map[int][]string
	pending changes
}

func newNotifier(logger *slog.Logger) *notifier {
	n := &notifier{raised: make(chan struct{}, 1), logger: logger, watches: map[int][]string{}}
	var err error
	if n.kernel, err = newKernelWatcher(n); err != nil {
		n.fail(err)
	}
	return n
}

func (n *notifier) fail(err error) {
	if n.err == nil {
		n.logger.Warn("Cannot watch folders, so new files are found only once each sync period: raise the node's fs.inotify limits", "err", err)
	}
	n.err = err
}

// watch reports false if there is no such folder.
func (n *notifier) watch(folder string) bool {
	if n.kernel == nil {
		return true
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	switch id, err := n.kernel.add(folder); {
	case isAbsent(err), errors.Is(err, syscall.ENOTDIR):
		return false
	case errors.Is(err, fs.ErrPermission): // The search reports it.
	case err != nil:
		n.fail(err)
	case !slices.Contains(n.watches[id], folder):
		n.watches[id] = append(n.watches[id], folder)
	}
	return true
}

func (n *notifier) folders() iter.Seq[string] {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Values(slices.Concat(slices.Collect(maps.Values(n.watches))...))
}

// keepOnly now and then ends the watches that nothing needs.
func (n *notifier) keepOnly(now time.Time, needed func() sets.Set[string]) {
	if now.Sub(n.pruned) < time.Minute {
		return
	}
	n.pruned = now
	folders := needed()
	n.mu.Lock()
	defer n.mu.Unlock()
	for id, paths := range n.watches {
		if !folders.HasAny(paths...) {
			n.kernel.remove(id)
			delete(n.watches, id)
		}
	}
}

// event is what the kernel has said of one watch.
type event struct {
	id   int
	name string
	// ended means that the folder is gone; overflowed, that events have been dropped.
	ended, overflowed bool
}

func (n *notifier) record(e event) {
	n.mu.Lock()
	defer n.mu.Unlock()
	c := &n.pending
	if c.count++; e.overflowed || c.count > maxChanges {
		c.overflowed = true
	} else {
		if c.names == nil {
			c.names = map[string]sets.Set[string]{}
		}
		for _, folder := range n.watches[e.id] {
			if c.names[folder] == nil {
				c.names[folder] = sets.Set[string]{}
			}
			c.names[folder].Insert(e.name)
		}
	}
	if e.ended {
		delete(n.watches, e.id)
	}
	select {
	case n.raised <- struct{}{}:
	default:
	}
}

func (n *notifier) take() changes {
	n.mu.Lock()
	defer n.mu.Unlock()
	taken := n.pending
	n.pending = changes{}
	return taken
}

func (n *notifier) close() {
	if n.kernel != nil {
		n.kernel.close()
	}
}
