package tail

import (
	"cmp"
	"slices"
	"time"

	"gleaner.dev/gleaner/internal/collectorapi"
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

// The parts of a Status, which the shipper serves as they are.
type (
	// JobStatus is the state of a job.
	JobStatus = collectorapi.LogFiles
	// Counts are a job's totals since the process started.
	Counts = collectorapi.LogCounts
	// TargetStatus is the state of a target.
	TargetStatus = collectorapi.LogTarget
	// FileStatus is the state of one path.
	FileStatus = collectorapi.LogFile
)

// Status is empty once Run has returned.
func (t *Tailer) Status() (status Status) {
	t.do(func(now time.Time) {
		_, status.HeldBytes = t.heldFiles(now)
		status.OpenFiles = t.files.open
		for _, j := range t.jobs {
			if j.configured {
				status.Jobs = append(status.Jobs, j.status(now))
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

func (j *job) status(now time.Time) JobStatus {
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
			Read: t.meter.volume(now),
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
