package tail

import (
	"cmp"
	"slices"
	"time"
)

// Status is what a Tailer is doing.
type Status struct {
	Jobs      []JobStatus `json:"jobs"`
	OpenFiles int         `json:"openFiles"`
	// HeldBytes is the size of the deleted files that are still open.
	HeldBytes int64 `json:"heldBytes"`
	// Problems are those that belong to no one file.
	Problems []string `json:"-"`
}

// JobStatus is the state of a job.
type JobStatus struct {
	Instance string         `json:"instance"`
	Name     string         `json:"name"`
	Counts   Counts         `json:"counts"`
	Targets  []TargetStatus `json:"targets,omitempty"`
}

// Counts are a job's totals since the process started.
type Counts struct {
	Lines int64 `json:"lines"`
	Bytes int64 `json:"bytes"`
	// CutLines counts the cuts made at MaxLineBytes.
	CutLines    int64 `json:"cutLines"`
	Truncations int64 `json:"truncations"`
	// LostFiles could not be read to their end. LostBytes is what they are known to have had left.
	LostFiles int64 `json:"lostFiles"`
	LostBytes int64 `json:"lostBytes"`
	// Parkings counts the times that a log's files were closed for MaxOpenFiles.
	Parkings int64 `json:"parkings"`
	// EarlyFlushes counts the times that partial records and blocks were emitted for a tenant's cap on them.
	EarlyFlushes int64 `json:"earlyFlushes"`
	// Imports counts the offsets taken from Promtail.
	Imports int64 `json:"imports"`
}

// TargetStatus is the state of a target.
type TargetStatus struct {
	Name     string            `json:"name"`
	Path     string            `json:"path"`
	Exclude  string            `json:"exclude,omitempty"`
	Labels   map[string]string `json:"labels"`
	Expected bool              `json:"expected"`
	Error    string            `json:"error,omitempty"`
	Files    []FileStatus      `json:"files,omitempty"`
}

// Tailed reports whether any of the target's files is being read.
func (t TargetStatus) Tailed() bool {
	return slices.ContainsFunc(t.Files, func(f FileStatus) bool { return f.Generations > 0 && f.Error == "" })
}

// FileStatus is the state of one path.
type FileStatus struct {
	Path string `json:"path"`
	// Offset is that in the file which now has the path.
	Offset int64 `json:"offset"`
	// Generations counts that file and the rotated or deleted ones that are still read. UnreadBytes covers them all.
	Generations int    `json:"generations"`
	UnreadBytes int64  `json:"unreadBytes"`
	Error       string `json:"error,omitempty"`
}

// Status is empty once Run has returned.
func (t *Tailer) Status() (status Status) {
	t.do(func(now time.Time) {
		_, status.HeldBytes = t.heldFiles(now)
		status.OpenFiles = t.files.open
		for _, j := range t.jobs {
			if j.configured {
				status.Jobs = append(status.Jobs, j.status())
			}
		}
		if err := t.offsets.err; err != nil {
			status.Problems = append(status.Problems, "cannot store the offsets: "+err.Error())
		}
		if err := t.notify.err; err != nil {
			status.Problems = append(status.Problems, "cannot watch folders: "+err.Error()+": raise the node's fs.inotify limits")
		}
	})
	slices.SortFunc(status.Jobs, func(a, b JobStatus) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Name, b.Name))
	})
	return status
}

func (j *job) status() JobStatus {
	files := map[*target][]FileStatus{}
	for _, l := range j.logs {
		if l.target != nil {
			files[l.target] = append(files[l.target], l.status())
		}
	}
	status := JobStatus{Instance: j.Instance, Name: j.Name, Counts: j.counts}
	for _, t := range j.targets {
		slices.SortFunc(files[t], func(a, b FileStatus) int { return cmp.Compare(a.Path, b.Path) })
		status.Targets = append(status.Targets, TargetStatus{
			Name: t.Name, Path: t.Path, Exclude: t.Exclude, Labels: t.Labels, Expected: t.Expected, Error: textOf(t.err), Files: files[t],
		})
	}
	slices.SortFunc(status.Targets, func(a, b TargetStatus) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path)) })
	return status
}

func (l *log) status() FileStatus {
	status := FileStatus{Path: l.Path, Generations: len(l.Generations), Error: textOf(l.err)}
	for _, g := range l.Generations {
		status.UnreadBytes += g.unread()
	}
	if live := l.live(); live != nil {
		status.Offset = live.Offset
	}
	return status
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
