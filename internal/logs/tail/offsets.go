package tail

import (
	"time"

	"gleaner.dev/gleaner/internal/logs/statefile"
)

// offsetsFormat is the version of the stored offsets.
const offsetsFormat = 1

// stored is the content of the offsets file.
type stored struct {
	Jobs []storedJob
	// Imports has, for each file of Promtail's positions, when it was first asked for.
	Imports map[string]time.Time
}

type storedJob struct {
	Key    Key
	Record jobRecord
	Logs   []*logRecord
}

type jobRecord struct {
	// Started is the job's first start. Files that were rotated before Since are not its to read.
	Started, Since time.Time
}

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

// offsets is the state of the offsets file.
type offsets struct {
	imports map[string]time.Time
	loaded  time.Time
	changed bool
	// writing yields the result of the commit under way, if there is one.
	writing chan error
	err     error
}

func (t *Tailer) loadOffsets(now time.Time) error {
	content := stored{Imports: map[string]time.Time{}}
	if err := statefile.Read(t.options.OffsetsPath, offsetsFormat, &content, t.options.Logger); err != nil {
		return err
	}
	t.offsets = &offsets{imports: content.Imports, loaded: now}
	for _, saved := range content.Jobs {
		j := t.jobFor(saved.Key)
		j.jobRecord = saved.Record
		for _, record := range saved.Logs {
			j.logs[record.Path] = &log{logRecord: *record, job: j, lastSeen: now}
		}
		j.sync(now)
	}
	return nil
}

// commit starts to store the offsets as they are now. Reading goes on meanwhile.
func (t *Tailer) commit() {
	o := t.offsets
	if o.writing != nil && len(o.writing) == 0 {
		return
	}
	t.awaitCommit()
	if !o.changed {
		return
	}
	t.options.Flush()
	encoded, err := t.encodeOffsets()
	done := make(chan error, 1)
	o.changed, o.writing = false, done
	go func() {
		if err == nil {
			err = t.options.Sync()
		}
		if err == nil {
			err = statefile.Write(t.options.OffsetsPath, encoded)
		}
		done <- err
	}()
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
	o.writing, o.err, o.changed = nil, err, o.changed || err != nil
}

func (t *Tailer) commitLast() error {
	t.awaitCommit()
	t.commit()
	t.awaitCommit()
	return t.offsets.err
}

func (t *Tailer) encodeOffsets() ([]byte, error) {
	content := stored{Imports: t.offsets.imports}
	for key, j := range t.jobs {
		saved := storedJob{Key: key, Record: j.jobRecord}
		for _, l := range j.logs {
			if l.run != nil {
				l.Held = l.run.Snapshot(l.Held[:0])
			}
			if !l.unseen {
				saved.Logs = append(saved.Logs, &l.logRecord)
			}
		}
		content.Jobs = append(content.Jobs, saved)
	}

	return statefile.Encode(offsetsFormat, content)
}
