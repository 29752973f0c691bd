package tail

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"gleaner.dev/gleaner/internal/pipeline"
)

// rememberTime is how long the offsets of a log that is gone are kept, in case a job asks for its rotated files.
const rememberTime = 10 * time.Minute

// job outlives its place in the Config for as long as it has offsets.
type job struct {
	Job
	// since is as in storedJobs.
	since  time.Time
	tailer *Tailer
	// configured is false for a job that is only remembered.
	configured bool
	targets    map[targetKey]*target
	logs       map[string]*log
	// missing are the paths of remembered logs that no search would find.
	missing []string
	// strays are generations that their log could not find. They may have been renamed to another's path.
	strays   []*generation
	imported map[string]int64
	lastSync time.Time
	counts   Counts
	// ready are the logs that wait for a turn.
	ready []*log
	// queued is set while the job waits for its turn or has it, and buffer while it has it.
	queued bool
	buffer []byte
}

type targetKey struct{ name, path, exclude string }

// target is a Target with the results of the last search for its files.
type target struct {
	*Target
	job *job
	// folders are those in which a change calls for a new search.
	folders sets.Set[string]
	stale   bool
	err     error
	// pipeline is the job's as of when it last had the target, and removed is set once it no longer has.
	pipeline *pipeline.Job
	removed  bool
	meter    meter
}

func (t *Tailer) jobFor(key Key) *job {
	if t.jobs[key] == nil {
		t.jobs[key] = &job{Job: Job{Key: key}, tailer: t, targets: map[targetKey]*target{}, logs: map[string]*log{}}
	}
	return t.jobs[key]
}

func (t *Tailer) configure(config Config, now time.Time) {
	wanted := sets.Set[Key]{}
	for _, want := range config.Jobs {
		wanted.Insert(want.Key)
		t.jobFor(want.Key).configure(want, now)
	}
	for key, j := range t.jobs {
		if j.configured && !wanted.Has(key) {
			j.retire()
		}
	}
	t.early.configure(config.KnownPods, now)
	t.scan(now)
	if t.offsets.jobsChanged {
		t.commit()
	}
}

func (j *job) configure(want Job, now time.Time) {
	j.Job, j.configured = want, true
	if j.since.IsZero() {
		j.begin(now)
	}
	before := j.targets
	j.targets = make(map[targetKey]*target, len(want.Targets))
	for _, wanted := range want.Targets {
		key := targetKey{wanted.Name, wanted.Path, wanted.Exclude}
		if j.targets[key] != nil {
			continue
		}
		found := cmp.Or(before[key], &target{job: j, meter: newMeter(now)})
		if found.Target != wanted {
			found.Target, found.stale = wanted, true
		}
		j.targets[key], found.pipeline = found, j.Pipeline
		delete(before, key)
	}
	remove(before)
	for _, l := range j.logs {
		// The target may now allow what it refused.
		l.stale = l.stale || l.err != nil && l.target.stale
	}
}

func remove(targets map[targetKey]*target) {
	for _, gone := range targets {
		gone.removed = true
	}
	clear(targets)
}

func (j *job) retire() {
	remove(j.targets)
	j.Job, j.configured = Job{Key: j.Key, Team: j.Team}, false
}

// scan searches for the files of the targets that call for it, and opens what is new.
func (t *Tailer) scan(now time.Time) {
	for _, j := range t.jobs {
		var stale []*target
		for _, candidate := range j.targets {
			if candidate.stale {
				stale = append(stale, candidate)
			}
		}
		// A file that several targets match goes to the same one after each restart.
		slices.SortFunc(stale, func(a, b *target) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path)) })
		for _, searched := range stale {
			searched.claim(searched.search())
		}
	}
	t.eachLog(func(l *log) {
		if l.stale && !l.busy {
			l.resync(now)
			l.parkIfCrowded()
			t.enqueue(l)
		}
	})
	t.early.release(now)
}

// claim starts on the paths that no other target of the job has.
func (t *target) claim(paths []string) {
	j, found := t.job, sets.New(paths...)
	for _, path := range paths {
		if base, _ := splitRotated(path); base != "" && (found.Has(base) || j.logs[base] != nil) {
			continue // It is read as a generation of that log.
		}
		l := j.logs[path]
		if l == nil {
			l = &log{logRecord: logRecord{Path: path}, job: j, unseen: true}
			j.logs[path] = l
		}
		if l.target == nil || l.target.removed {
			l.target, l.stale = t, true
		}
	}
}

func (j *job) keepHouse(now time.Time) {
	for _, g := range j.strays {
		j.countLost(g)
	}
	j.strays = nil
	for _, t := range j.targets {
		t.meter.roll(now)
	}
	if now.Sub(j.lastSync) >= cmp.Or(j.SyncPeriod, DefaultSyncPeriod)-pollInterval {
		j.sync(now)
	}
}

func (j *job) countLost(g *generation) {
	j.counts.LostFiles++
	j.counts.LostBytes += g.unread()
	j.tailer.options.Logger.Warn("A log file was removed before it could be read to its end",
		"instance", j.Instance, "job", j.Name, "path", g.path, "knownUnreadBytes", g.unread())
}

// sync is the net under notifications.
func (j *job) sync(now time.Time) {
	j.lastSync, j.missing = now, nil
	for _, searched := range j.targets {
		searched.stale = true
	}
	for path, l := range j.logs {
		switch {
		case l.target != nil:
			l.stale = l.stale || l.err != nil || l.replaced()
		case exists(path):
			l.lastSeen = now
		case now.Sub(l.lastSeen) < rememberTime || len(rotatedBeside(l.Real)) > 0:
			j.missing = append(j.missing, path)
		default:
			j.forget(l)
		}
	}
	if !j.configured && len(j.logs) == 0 && now.Sub(j.tailer.offsets.loaded) > rememberTime {
		delete(j.tailer.jobs, j.Key)
		j.tailer.offsets.jobsChanged = true
	}
}

func (j *job) forget(l *log) {
	for _, g := range l.Generations {
		if g.path = l.Path; g.unread() > 0 {
			j.countLost(g)
		}
	}
	delete(j.logs, l.Path)
	j.tailer.offsets.changed = true
}

// noticeChanges acts on the names that were created, moved or removed in watched folders.
func (t *Tailer) noticeChanges(now time.Time) {
	changes := t.notify.take()
	t.early.notice(changes, now)
	for _, j := range t.jobs {
		for _, searched := range j.targets {
			searched.stale = searched.stale || changes.inAny(searched.folders)
		}
	}
	t.eachLog(func(l *log) { l.stale = l.stale || changes.near(l.Path) || changes.near(l.Real) })
	t.scan(now)
}

func (t *Tailer) watchedFolders() sets.Set[string] {
	folders := t.early.folders()
	for _, j := range t.jobs {
		for _, searched := range j.targets {
			maps.Copy(folders, searched.folders)
		}
	}
	t.eachLog(func(l *log) { folders.Insert(l.folder()) })
	return folders
}
