package tail

import (
	"errors"
	"os"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"gleaner.dev/gleaner/internal/logs/statefile"
)

// A Grafana Agent that comes back to this node would send again all that was written since it left.
// So each stop brings its positions up to date, and keeps their time of modification. If that has
// moved by the next start, it has been back, and its positions are newer than our offsets.

// handBack is a file of Promtail's positions, as of a stop.
type handBack struct {
	Path     string
	Modified time.Time
}

func (h handBack) promtailHasRun() bool {
	info, err := os.Stat(h.Path)
	return err == nil && !info.ModTime().Equal(h.Modified)
}

// chooseHandBacks picks the jobs whose positions exist, and have not been written since the start.
func (t *Tailer) chooseHandBacks() {
	o := t.offsets
	for key, j := range t.jobs {
		if !t.options.HandBack || j.PromtailPositions == "" {
			continue
		}
		delete(o.handedBack, key)
		if info, err := os.Stat(j.PromtailPositions); err == nil {
			if o.jobsChanged = true; !info.ModTime().After(o.loaded) {
				o.handedBack[key] = handBack{j.PromtailPositions, info.ModTime()}
			}
		}
	}
}

// writePositions is for offsets that have been stored. A file that several jobs read gets the lowest.
func (t *Tailer) writePositions() {
	files := map[string]map[string]int64{}
	for key, j := range t.jobs {
		to, chosen := t.offsets.handedBack[key]
		if !chosen || !j.configured {
			continue
		}
		if files[to.Path] == nil {
			files[to.Path] = map[string]int64{}
		}
		for path, l := range j.logs {
			if live := l.live(); live != nil && l.target != nil {
				if other, seen := files[to.Path][path]; !seen || live.Offset < other {
					files[to.Path][path] = live.Offset
				}
			}
		}
	}
	for positions, offsets := range files {
		if err := updatePositions(positions, offsets); err != nil && !isAbsent(err) {
			t.options.Logger.Warn("Cannot update Promtail's positions; a Grafana Agent would send lines again", "path", positions, "err", err)
		}
	}
}

func updatePositions(path string, offsets map[string]int64) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	before, _ := readPositions(path) // What cannot be read is of no use to Promtail either.
	file := positionsFile{Positions: map[string]string{}}
	for logPath, offset := range before {
		if exists(logPath) {
			file.Positions[logPath] = strconv.FormatInt(offset, 10)
		}
	}
	for logPath, offset := range offsets {
		file.Positions[logPath] = strconv.FormatInt(offset, 10)
	}
	content, err := yaml.Marshal(file)
	if err == nil {
		err = statefile.Write(path, content)
	}
	return errors.Join(err, os.Chtimes(path, time.Time{}, info.ModTime()))
}

// takeBack forgets the jobs that Promtail has carried on with, so that they are new once more.
func (t *Tailer) takeBack() {
	o := t.offsets
	for key, to := range o.handedBack {
		if to.promtailHasRun() {
			delete(t.jobs, key)
			delete(o.imports, to.Path)
			o.changed, o.jobsChanged = true, true
		}
		if t.jobs[key] == nil {
			delete(o.handedBack, key)
		}
	}
}
