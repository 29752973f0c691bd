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

// promtailHasRun reports whether the file was written after it was first asked for.
func (o *offsets) promtailHasRun(positions string) bool {
	info, err := os.Stat(positions)
	return err == nil && info.ModTime().After(o.imports[positions])
}

// chooseHandBacks picks the jobs whose positions exist, and are not in use.
func (t *Tailer) chooseHandBacks() {
	o := t.offsets
	for key, j := range t.jobs {
		if path := j.PromtailPositions; t.options.HandBack && o.handedBack[key] != path && exists(path) && !o.promtailHasRun(path) {
			o.handedBack[key], o.jobsChanged = path, true
		}
	}
}

// handBack is for offsets that have been stored. A file that several jobs read gets the lowest.
func (t *Tailer) handBack() {
	files := map[string]map[string]int64{}
	for key, positions := range t.offsets.handedBack {
		if t.jobs[key] == nil {
			continue
		}
		if files[positions] == nil {
			files[positions] = map[string]int64{}
		}
		for path, l := range t.jobs[key].logs {
			if live := l.live(); live != nil && l.target != nil {
				if other, seen := files[positions][path]; !seen || live.Offset < other {
					files[positions][path] = live.Offset
				}
			}
		}
	}
	for positions, offsets := range files {
		if t.offsets.promtailHasRun(positions) {
			continue
		}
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
	o, newer := t.offsets, map[string]bool{}
	for key, positions := range o.handedBack {
		if o.promtailHasRun(positions) {
			newer[positions] = true
			delete(t.jobs, key)
		}
		if t.jobs[key] == nil {
			delete(o.handedBack, key)
		}
	}
	for positions := range newer {
		delete(o.imports, positions)
		o.changed, o.jobsChanged = true, true
	}
}
