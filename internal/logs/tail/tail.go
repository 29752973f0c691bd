// Package tail reads log files into pipelines, through rotation and restarts.
//
// A log is one path as one job reads it. Its generations are the files that have had that path, each with
// an offset of its own. One goroutine gives the logs turns, so a line costs no lock or hand-over.
package tail

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"gleaner.dev/gleaner/internal/pipeline"
)

const (
	// pollInterval is how often files are looked at for new lines. Being woken for each write costs far more.
	pollInterval = 200 * time.Millisecond
	// sliceTime is about the longest that one job, or one log, reads before the next does.
	sliceTime = 5 * time.Millisecond
	// commitInterval bounds what a crash makes us read again.
	commitInterval = time.Second
	// finishTime bounds the reading of a log that is no longer wanted, and of all logs at a stop.
	finishTime = 5 * time.Second
)

// The defaults of Options and Config.
const (
	DefaultMaxOpenFiles = 4096
	DefaultMaxHeldBytes = 512 << 20
	DefaultSyncPeriod   = 10 * time.Second
)

// Options are fixed for a Tailer's life.
type Options struct {
	// StatePath is the folder in which progress is stored.
	StatePath string
	// Flush hands on what the pipelines have emitted. If there is no room for more of the same, it returns a
	// function that tells whether that is still so.
	Flush func() (full func() bool)
	// Sync is called on another goroutine, and returns once all that was flushed is safe on disk.
	Sync func() error
	// PodLogs is the kubelet's folder of pod logs.
	PodLogs string
	// Private is a folder, without symbolic links in its path, in which no job may read.
	Private string
	// MaxOpenFiles is the number past which a log's files are open only during its turn.
	MaxOpenFiles int
	// MaxHeldBytes bounds the deleted files that are kept open to be read.
	MaxHeldBytes int64
	Logger       *slog.Logger
}

// Config says what to read.
type Config struct {
	Jobs []Job
	// KnownPods names the folders in PodLogs whose pods the jobs have had the chance to select. New files in
	// the others are held open in case they do. It is nil if no job reads pods' logs.
	KnownPods sets.Set[string]
}

// Key names a job, and with it the job's offsets.
type Key struct{ Instance, Name string }

// Job is a set of targets that share a pipeline.
type Job struct {
	Key
	// Pipeline, when it changes, takes over what the earlier one held.
	Pipeline *pipeline.Job
	Emit     func(*pipeline.Entry)
	// SyncPeriod is the time between searches for files that no notification announced.
	SyncPeriod time.Duration
	// PromtailPositions is a file from which a job that is new starts, if it exists.
	PromtailPositions string
	Targets           []*Target
}

// Target is a set of files that share labels. It is never changed, but replaced.
type Target struct {
	// Name, with Path and Exclude, tells the target from the job's others.
	Name string
	// Path and Exclude are patterns in which ** stands for any number of folders.
	Path, Exclude string
	Labels        map[string]string
	// Confine is nil for a target that may read any file.
	Confine *Confinement
	// Expected is set for a container that is running, and so must have a file.
	Expected bool
}

// Tailer reads the logs of a set of jobs.
type Tailer struct {
	options Options
	calls   chan func(time.Time)
	stopped chan struct{}

	// The rest belongs to Run's goroutine.
	jobs    map[Key]*job
	offsets *offsets
	files   files
	notify  *notifier
	early   early
	// ready are the jobs that have logs waiting for a turn.
	ready  []*job
	buffer []byte
}

// New reads the stored offsets.
func New(options Options) (*Tailer, error) {
	options.MaxOpenFiles = cmp.Or(options.MaxOpenFiles, DefaultMaxOpenFiles)
	options.MaxHeldBytes = cmp.Or(options.MaxHeldBytes, DefaultMaxHeldBytes)
	t := &Tailer{
		options: options, calls: make(chan func(time.Time)), stopped: make(chan struct{}),
		jobs: map[Key]*job{}, files: files{private: options.Private, limit: options.MaxOpenFiles},
		buffer: make([]byte, markBytes+MaxLineBytes+1),
	}
	t.early = early{tailer: t, held: map[string]*earlyFile{}}
	if err := t.loadOffsets(time.Now()); err != nil {
		return nil, err
	}
	return t, nil
}

// Set returns once the Config is in force. A job that it leaves out has by then emitted its last line.
func (t *Tailer) Set(config Config) {
	t.do(func(now time.Time) { t.configure(config, now) })
}

// do runs work on Run's goroutine, unless that has ended.
func (t *Tailer) do(work func(now time.Time)) {
	done := make(chan struct{})
	select {
	case t.calls <- func(now time.Time) { work(now); close(done) }:
		<-done
	case <-t.stopped:
	}
}

// Run reads until ctx ends. It then reads on briefly to the end of each file, and stores the offsets.
func (t *Tailer) Run(ctx context.Context) error {
	defer close(t.stopped)
	t.notify = newNotifier(t.options.Logger)
	defer t.notify.close()
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	always := make(chan struct{})
	close(always)
	for polls := 0; ; {
		var busy <-chan struct{}
		if len(t.ready) > 0 {
			busy = always
		}
		select {
		case <-ctx.Done():
			return t.stop()
		case call := <-t.calls:
			call(time.Now())
		case <-t.notify.raised:
			t.noticeChanges(time.Now())
		case <-poll.C:
			now := time.Now()
			if polls++; polls%int(commitInterval/pollInterval) == 0 {
				t.keepHouse(now)
			}
			t.eachLog(t.enqueue)
		case <-busy:
			t.giveTurn()
		}
	}
}

// eachLog visits the logs that are being read.
func (t *Tailer) eachLog(visit func(*log)) {
	for _, j := range t.jobs {
		for _, l := range j.logs {
			if l.target != nil {
				visit(l)
			}
		}
	}
}

func (t *Tailer) enqueue(l *log) {
	if l.queued {
		return
	}
	j := l.job
	l.queued, j.ready = true, append(j.ready, l)
	if !j.queued {
		j.queued, t.ready = true, append(t.ready, j)
	}
}

// giveTurn lets the next job's logs read for a slice of time. Jobs take turns as well as their logs, so that
// a costly pipeline on many pods does not hold up the other jobs.
func (t *Tailer) giveTurn() {
	j := t.ready[0]
	t.ready = t.ready[1:]
	began := time.Now()
	for now := began; len(j.ready) > 0 && now.Sub(began) < sliceTime; now = time.Now() {
		l := j.ready[0]
		l.queued, j.ready = false, j.ready[1:]
		if l.target == nil {
			continue
		}
		if l.turn(now) {
			t.enqueue(l)
		}
		if full := t.options.Flush(); full != nil {
			l.full = full
		}
	}
	if j.queued = len(j.ready) > 0; j.queued {
		t.ready = append(t.ready, j)
	}
}

func (t *Tailer) keepHouse(now time.Time) {
	for _, j := range t.jobs {
		j.keepHouse(now)
	}
	t.scan(now)
	t.boundHeldFiles(now)
	t.notify.keepOnly(now, t.watchedFolders)
	t.commit()
}

func (t *Tailer) stop() error {
	now := time.Now()
	t.noticeChanges(now)
	t.eachLog(func(l *log) {
		l.stopping = true
		t.enqueue(l)
	})
	for len(t.ready) > 0 && time.Since(now) < finishTime {
		t.giveTurn()
	}
	err := t.commitLast()
	t.eachLog((*log).closeFiles)
	t.early.configure(nil, now)
	return err
}
