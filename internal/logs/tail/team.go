package tail

import (
	"runtime"
	"sync"
	"time"

	"gleaner.dev/gleaner/internal/pipeline"
)

// maxTeamHolding bounds the partial records and blocks of one tenant, which are stored with the offsets every second.
const maxTeamHolding = 8 << 20

// team is a goroutine, for as long as its jobs have something to read. One match of a regular expression can take
// many seconds and cannot be interrupted, so tenants must not wait for each other's.
type team struct {
	// ready are the jobs that have logs waiting for a turn.
	ready []*job
}

type readBuffer [markBytes + MaxLineBytes + 1]byte

var readBuffers = sync.Pool{New: func() any { return new(readBuffer) }}

func (t *Tailer) enqueue(l *log) {
	if l.queued {
		return
	}
	j := l.job
	l.queued, j.ready = true, append(j.ready, l)
	if !j.queued {
		t.enqueueJob(j)
	}
}

func (t *Tailer) enqueueJob(j *job) {
	own := t.teams[j.Team]
	if own == nil {
		own = &team{}
		t.teams[j.Team] = own
		go t.work(j.Team, own)
	}
	j.queued, own.ready = true, append(own.ready, j)
}

func (t *Tailer) work(name string, own *team) {
	buffer, _ := readBuffers.Get().(*readBuffer)
	defer readBuffers.Put(buffer)
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(own.ready) > 0 && !t.stopped {
		j := own.ready[0]
		own.ready, j.buffer = own.ready[1:], buffer[:]
		j.takeTurn()
		if j.queued, j.buffer = false, nil; len(j.ready) > 0 {
			t.enqueueJob(j)
		}
		// A turn may have called no pipeline, as in a long run of zeros, and so never have let go.
		t.mu.Unlock()
		runtime.Gosched()
		t.mu.Lock()
	}
	delete(t.teams, name)
}

// takeTurn lets the job's logs read for a slice of time. Jobs take turns as well as their logs, so that
// a costly pipeline on many pods does not hold up the team's other jobs.
func (j *job) takeTurn() {
	began := time.Now()
	for now := began; len(j.ready) > 0 && now.Sub(began) < sliceTime && !j.tailer.stopped; now = time.Now() {
		l := j.ready[0]
		l.queued, j.ready = false, j.ready[1:]
		if l.target != nil && l.turn(now) {
			j.tailer.enqueue(l)
		}
	}
}

// awaitTeams lets go of the lock until no team has anything to do, or the time is up.
func (t *Tailer) awaitTeams(limit time.Duration) {
	for end := time.Now().Add(limit); len(t.teams) > 0 && time.Now().Before(end); {
		t.mu.Unlock()
		time.Sleep(sliceTime)
		t.mu.Lock()
	}
}

// process runs the log's pipeline without the lock. What that has emitted is then flushed, and what it holds is
// in Held, so the caller moves the offset before it lets go of the lock again.
func (l *log) process(work func(*pipeline.Run)) {
	t := l.job.tailer
	l.busy = true
	t.mu.Unlock()
	work(l.run.Run)
	full, held := l.run.flush(), l.run.Snapshot(l.run.spare[:0])
	t.mu.Lock()
	t.holding[l.job.Team] += len(held) - len(l.Held)
	l.busy, l.run.spare, l.Held, t.offsets.changed = false, l.Held, held, true
	if full != nil {
		l.run.full = full
	}
}

func (l *log) flush(now time.Time) { l.process(func(r *pipeline.Run) { r.Flush(now) }) }

// run is a log's place in a pipeline. Only the log's turn touches it.
type run struct {
	*pipeline.Run
	// of and labelled are what it was made from.
	of       *pipeline.Job
	labelled *Target
	flush    func() func() bool
	spare    []byte

	// full, if set, tells whether the queue for its lines has no room. They then wait in the files.
	full        func() bool
	pausedUntil time.Time
	// fed is when it was last given a line.
	fed time.Time
}

func (r *run) waiting(now time.Time) bool {
	if r.full != nil && !r.full() {
		r.full = nil
	}
	return r.full != nil || now.Before(r.pausedUntil)
}

// prepare brings the run up to date with the job and target. It reports whether it has let go of the lock.
func (l *log) prepare(now time.Time) (processed bool) {
	j, target := l.job, l.target.Target
	if l.run != nil && l.run.of == j.Pipeline {
		if l.run.labelled != target {
			l.run.labelled = target
			l.run.SetLabels(l.labels())
		}
		return false
	}
	l.run = &run{Run: j.Pipeline.NewRun(l.labels(), j.Emit), of: j.Pipeline, labelled: target, flush: j.Flush, fed: now}
	if len(l.Held) == 0 {
		return false
	}
	var err error
	l.process(func(r *pipeline.Run) { err = r.Restore(l.Held, now) })
	if err != nil {
		j.tailer.options.Logger.Error("Cannot restore an unfinished line or block", "job", j.Name, "path", l.Path, "err", err)
	}
	return true
}
