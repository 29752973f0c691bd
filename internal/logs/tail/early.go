package tail

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// earlyTime is how long a file waits for its pod to become known.
const earlyTime = 2 * time.Minute

// early opens pods' log files as they appear. A pod may be gone, files and all, before the API server has told of it.
type early struct {
	tailer *Tailer
	// known is nil while no job reads pods' logs.
	known sets.Set[string]
	held  map[string]*earlyFile
}

type earlyFile struct {
	*file
	pod   string
	since time.Time
}

func (e *early) configure(known sets.Set[string], now time.Time) {
	starting := e.known == nil && known != nil
	e.known = known
	if starting {
		e.catch(e.tailer.options.PodLogs, now)
	}
	if known == nil {
		for path := range e.held {
			e.letGo(path)
		}
	}
}

// place returns the path's steps from the folder of all pods: a pod's folder, a container's and a file.
func (e *early) place(path string) (steps []string, inside bool) {
	root := e.tailer.options.PodLogs
	if !within(root, path) {
		return nil, path == root
	}
	return strings.Split(path[len(root)+1:], "/"), true
}

func (e *early) notice(changed changes, now time.Time) {
	if e.known == nil {
		return
	}
	if changed.overflowed {
		e.catch(e.tailer.options.PodLogs, now)
	}
	for folder, names := range changed.names {
		for name := range names {
			e.catch(filepath.Join(folder, name), now)
		}
	}
}

// catch watches a folder and all below it, or holds a file.
func (e *early) catch(path string, now time.Time) {
	const fileDepth = 3
	t := e.tailer
	switch steps, inside := e.place(path); {
	case inside && len(steps) < fileDepth:
		t.notify.watch(path)
		entries, _ := os.ReadDir(path) // A target that needs the folder reports its error.
		for _, entry := range entries {
			e.catch(filepath.Join(path, entry.Name()), now)
		}
	case len(steps) == fileDepth && strings.HasSuffix(path, ".log") && e.held[path] == nil && t.files.open < t.files.limit/2:
		if f, err := t.files.openLog(path, nil, false); err == nil {
			e.held[path] = &earlyFile{file: f, pod: steps[0], since: now}
		}
	}
}

// release follows a search, in which the jobs took the files that they want.
func (e *early) release(now time.Time) {
	for path, f := range e.held {
		if now.Sub(f.since) > earlyTime || e.known.Has(f.pod) && !e.awaited(path) {
			e.letGo(path)
		}
	}
}

// awaited is for a file of Docker's, which a confined job may read only once the pod's status names the container.
func (e *early) awaited(path string) bool {
	for _, j := range e.tailer.jobs {
		if l := j.logs[path]; l != nil && errors.Is(l.err, errOutside) {
			return true
		}
	}
	return false
}

func (e *early) letGo(path string) {
	e.held[path].close()
	delete(e.held, path)
}

func (e *early) folders() sets.Set[string] {
	folders := sets.Set[string]{}
	if e.known != nil {
		for folder := range e.tailer.notify.folders() {
			if _, inside := e.place(folder); inside {
				folders.Insert(folder)
			}
		}
	}
	return folders
}

// takeEarlyFile starts a new log on the file that was first seen at its path.
func (l *log) takeEarlyFile() {
	held := l.job.tailer.early.held[l.Path]
	if held == nil || !l.unseen || len(l.Generations) > 0 || !l.target.Confine.allows(held.real) {
		return
	}
	if f, err := held.duplicate(); err == nil {
		l.Real, l.Generations = f.real, []*generation{newGeneration(f, f.head())}
	}
}
