package tail

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/util/sets"
)

// The limits of a confined target's patterns keep matching quick, whoever wrote them.
const (
	maxPatternBytes = 1024
	maxAlternatives = 8
)

var (
	errPattern   = errors.New("__path__ or __path_exclude__ is not a valid pattern")
	errIntricate = errors.New("__path__ and __path_exclude__ may each have at most 1,024 bytes and 8 commas outside a trusted namespace")
	errOutside   = errors.New("the file is not a log of the pod: only an object in a trusted namespace may read other files")
)

// Confinement keeps a target to one pod's logs.
type Confinement struct {
	// Folder is the pod's, which has a folder for each container. No other is searched.
	Folder string
	// Real is that folder without symbolic links in its path.
	Real string
	// Linked are the files elsewhere that are its containers' logs. Their rotated files are allowed too.
	Linked []string
}

func (c *Confinement) allows(resolved string) bool {
	if c == nil || within(c.Real, resolved) || slices.Contains(c.Linked, resolved) {
		return true
	}
	base, _ := splitRotated(resolved)
	return slices.Contains(c.Linked, base)
}

func within(folder, path string) bool {
	return len(path) > len(folder) && path[len(folder)] == '/' && strings.HasPrefix(path, folder)
}

// search returns the paths that the target matches, including those of files that are gone but can still be read.
func (t *target) search() []string {
	t.stale, t.folders = false, sets.Set[string]{}
	if t.err = t.checkPatterns(); t.err != nil {
		return nil
	}
	pattern := t.Path
	if t.Confine != nil {
		pattern = t.Confine.Folder + "/*/*"
	}
	base, rest := doublestar.SplitPattern(pattern)
	if strings.HasPrefix(pattern, "{/") {
		// A list of whole paths. A search takes them without their first slash.
		base, rest = "/", strings.NewReplacer("{/", "{", ",/", ",").Replace(pattern)
	}
	paths, err := doublestar.Glob(watchedFS{t, base}, rest, doublestar.WithFilesOnly())
	if t.err == nil {
		t.err = err
	}
	for i, path := range paths {
		paths[i] = filepath.Join(base, path)
	}
	paths = slices.AppendSeq(append(paths, t.job.missing...), maps.Keys(t.job.tailer.early.held))
	paths = slices.DeleteFunc(paths, func(path string) bool { return !t.matches(path) })
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (t *target) checkPatterns() error {
	for _, pattern := range []string{t.Path, t.Exclude} {
		if t.Confine != nil && (len(pattern) > maxPatternBytes || strings.Count(pattern, ",") > maxAlternatives) {
			return errIntricate
		}
		if !doublestar.ValidatePattern(pattern) {
			return errPattern
		}
	}
	return nil
}

func (t *target) matches(path string) bool {
	return (t.Confine == nil || within(t.Confine.Folder, path)) &&
		doublestar.MatchUnvalidated(t.Path, path) && !doublestar.MatchUnvalidated(t.Exclude, path)
}

// watchedFS watches each folder before a search looks into it, so that no new file falls between the two.
type watchedFS struct {
	target *target
	base   string
}

func (w watchedFS) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (w watchedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	folder := filepath.Join(w.base, name)
	w.watch(folder)
	entries, err := os.ReadDir(folder)
	w.note(err)
	return entries, err
}

func (w watchedFS) Stat(name string) (fs.FileInfo, error) {
	path := filepath.Join(w.base, name)
	w.watch(filepath.Dir(path))
	info, err := os.Stat(path)
	w.note(err)
	return info, err
}

func (w watchedFS) note(err error) {
	if errors.Is(err, fs.ErrPermission) {
		w.target.err = err
	}
}

// watch falls back on the nearest folder that exists.
func (w watchedFS) watch(folder string) {
	if w.target.folders.Has(folder) {
		return
	}
	notify := w.target.job.tailer.notify
	if parent := filepath.Dir(folder); !notify.watch(folder) && parent != folder {
		w.watch(parent)
		if !notify.watch(folder) { // It may have been made before its parent was watched.
			return
		}
	}
	w.target.folders.Insert(folder)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
