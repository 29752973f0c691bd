// Package tail reads log files into pipelines, through rotation and restarts.
//
// A log is one path as one job reads it. Its generations are the files that have had that path, each with
// an offset of its own. One lock guards all of it, and is let go while a pipeline has a chunk of lines. So a line
// costs no lock or hand-over, and a slow pipeline holds up only its own team.
package tail

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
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
	// finishTime bounds the reading at a stop.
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
	// Sync returns once all that was flushed is safe on disk.
	Sync func() error
	// PodLogs is the kubelet's folder of pod logs.
	PodLogs string
	// Private is a folder, without symbolic links in its path, in which no job may read.
	Private string
	// HandBack brings the jobs' PromtailPositions up to date at a stop.
	HandBack bool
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
	// Emit and Flush go with Pipeline, and are called by one goroutine at a time.
	Emit func(*pipeline.Entry)
	// Flush hands on what was emitted. If there is no room for more of the same, it returns a
	// function that tells whether that is still so.
	Flush func() (full func() bool)
	// Team names the jobs that share a goroutine. Those of a team with a name, which is a tenant, share a cap on
	// what their pipelines hold too.
	Team string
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
	// Ended is set for one that has stopped, and so will not finish a partial record.
	Ended bool
}

// Tailer reads the logs of a set of jobs.
type Tailer struct {
	options Options
	notify  *notifier

	mu      sync.Mutex
	stopped bool
	jobs    map[Key]*job
	// teams are those that have something to do.
	teams map[string]*team
	// holding is the size of what each team's pipelines hold.
	holding map[string]int
	offsets *offsets
	files   files
	early   early
}

// New reads the stored offsets. Run must follow, and releases what New has taken.
func New(options Options) (*Tailer, error) {
	options.MaxOpenFiles = cmp.Or(options.MaxOpenFiles, DefaultMaxOpenFiles)
	options.MaxHeldBytes = cmp.Or(options.MaxHeldBytes, DefaultMaxHeldBytes)
	t := &Tailer{
		options: options, jobs: map[Key]*job{}, teams: map[string]*team{}, holding: map[string]int{},
		files: files{private: options.Private, limit: options.MaxOpenFiles},
	}
	t.early = early{tailer: t, held: map[string]*earlyFile{}}
	if err := t.loadOffsets(time.Now()); err != nil {
		return nil, err
	}
	t.notify = newNotifier(options.Logger)
	return t, nil
}

// Set puts a Config in force for every chunk of lines that is read from now on.
func (t *Tailer) Set(config Config) {
	t.do(func(now time.Time) { t.configure(config, now) })
}

// Reads reports whether lines of the instance may still be emitted. A job that is removed first emits what it holds.
func (t *Tailer) Reads(instance string) (reads bool) {
	t.do(func(time.Time) {
		t.eachLog(func(l *log) { reads = reads || l.job.Instance == instance })
	})
	return reads
}

// do runs work under the lock, unless Run has returned.
func (t *Tailer) do(work func(now time.Time)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.stopped {
		work(time.Now())
	}
}

// Run reads until ctx ends. It then reads on briefly to the end of each file, and stores the offsets.
func (t *Tailer) Run(ctx context.Context) error {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for polls := 0; ; {
		select {
		case <-ctx.Done():
			return t.stop()
		case <-t.notify.raised:
			t.do(t.noticeChanges)
		case <-poll.C:
			if polls++; polls%int(commitInterval/pollInterval) == 0 {
				t.do(t.keepHouse)
			}
			t.do(func(time.Time) { t.eachLog(t.enqueue) })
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

func (t *Tailer) keepHouse(now time.Time) {
	for _, j := range t.jobs {
		j.keepHouse(now)
	}
	clear(t.holding)
	t.eachLog(func(l *log) { t.holding[l.job.Team] += len(l.Held) })
	t.scan(now)
	t.boundHeldFiles(now)
	t.notify.keepOnly(now, t.watchedFolders)
	t.commit()
}

func (t *Tailer) stop() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	t.noticeChanges(now)
	t.eachLog(func(l *log) {
		l.stopping = true
		t.enqueue(l)
	})
	t.awaitTeams(finishTime)
	t.stopped = true
	t.awaitTeams(commitInterval) // Each ends with the chunk that it has.
	err := t.commitLast()
	t.eachLog(func(l *log) {
		if !l.busy {
			l.closeFiles()
		}
	})
	t.early.configure(nil, now)
	t.notify.close()
	return err
}
