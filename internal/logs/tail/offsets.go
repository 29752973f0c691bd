package tail

import (
	"errors"
	"path/filepath"
	"time"

	"gleaner.dev/gleaner/internal/logs/statefile"
)

const (
	// format is the version of both files.
	format                = 1
	jobsFile, offsetsFile = "jobs", "offsets"
)

// storedJobs is the content of the jobs file. It is apart from the offsets, which are written every second,
// as a large cluster has thousands of jobs with no pod on this node.
type storedJobs struct {
	// Since has each job's first start. Files that were rotated before it are not the job's to read.
	Since map[Key]time.Time
	// Imports has, for each file of Promtail's positions, when it was first asked for.
	Imports map[string]time.Time
	// HandedBack has, for each job whose offsets go into such a file at a stop, that file.
	HandedBack map[Key]handBack
}

// storedLogs is the content of the offsets file.
type storedLogs map[Key][]*logRecord

type logRecord struct {
	// Real is where Path last led.
	Path, Real string
	// Generations are those that may still have something to read, the oldest first.
	Generations []*generation
	// Done has the heads of the rotated files that have not.
	Done []mark
	// Held is what the pipeline had taken and not yet emitted.
	Held []byte
}

// offsets is the state of the two files.
type offsets struct {
	imports              map[string]time.Time
	handedBack           map[Key]handBack
	loaded               time.Time
	changed, jobsChanged bool
	// writing yields the result of the commit under way, if there is one.
	writing chan error
	err     error
}

func (t *Tailer) statePath(name string) string { return filepath.Join(t.options.StatePath, name) }

func (t *Tailer) loadOffsets(now time.Time) error {
	jobs, logs := storedJobs{Imports: map[string]time.Time{}, HandedBack: map[Key]handBack{}}, storedLogs{}
	err := errors.Join(
		statefile.Read(t.statePath(jobsFile), format, &jobs, t.options.Logger),
		statefile.Read(t.statePath(offsetsFile), format, &logs, t.options.Logger))
	if err != nil {
		return err
	}
	t.offsets = &offsets{imports: jobs.Imports, handedBack: jobs.HandedBack, loaded: now}
	for key, since := range jobs.Since {
		t.jobFor(key).since = since
	}
	for key, records := range logs {
		j := t.jobFor(key)
		for _, record := range records {
			j.logs[record.Path] = &log{logRecord: *record, job: j, lastSeen: now}
		}
		j.sync(now)
	}
	t.takeBack()
	return nil
}

// commit starts to store the offsets as they are now. Reading goes on meanwhile.
func (t *Tailer) commit() {
	o := t.offsets
	if o.writing != nil && len(o.writing) == 0 {
		return
	}
	t.awaitCommit()
	if !o.changed && !o.jobsChanged {
		return
	}
	jobs, jobsErr := t.encodeJobs()
	logs, logsErr := t.encodeLogs()
	done := make(chan error, 1)
	o.changed, o.jobsChanged, o.writing = false, false, done
	go func() {
		err := errors.Join(jobsErr, logsErr)
		if err == nil {
			err = t.store(jobs, logs)
		}
		done <- err
	}()
}

func (t *Tailer) store(jobs, logs []byte) error {
	if jobs != nil {
		if err := statefile.Write(t.statePath(jobsFile), jobs); err != nil {
			return err
		}
	}
	if err := t.options.Sync(); err != nil {
		return err
	}
	return statefile.Write(t.statePath(offsetsFile), logs)
}

func (t *Tailer) awaitCommit() {
	o := t.offsets
	if o.writing == nil {
		return
	}
	err := <-o.writing
	if err != nil && o.err == nil {
		t.options.Logger.Error("Cannot store the offsets; a restart would read lines again", "err", err)
	}
	o.writing, o.err, o.jobsChanged = nil, err, o.jobsChanged || err != nil
}

func (t *Tailer) commitLast() error {
	t.awaitCommit()
	t.chooseHandBacks()
	t.commit()
	if t.awaitCommit(); t.offsets.err == nil {
		t.writePositions()
	}
	return t.offsets.err
}

// encodeJobs returns nil if the file is up to date.
func (t *Tailer) encodeJobs() ([]byte, error) {
	if !t.offsets.jobsChanged {
		return nil, nil
	}
	content := storedJobs{Since: map[Key]time.Time{}, Imports: t.offsets.imports, HandedBack: t.offsets.handedBack}
	for key, j := range t.jobs {
		content.Since[key] = j.since
	}
	return statefile.Encode(format, content)
}

func (t *Tailer) encodeLogs() ([]byte, error) {
	content := storedLogs{}
	for key, j := range t.jobs {
		for _, l := range j.logs {
			if !l.unseen {
				content[key] = append(content[key], &l.logRecord)
			}
		}
	}
	return statefile.Encode(format, content)
}
