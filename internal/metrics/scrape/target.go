package scrape

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/prometheus/model/labels"
)

// The series that describe each scrape. Those from reportTimeout on need extra_scrape_metrics.
const (
	reportUp = iota
	reportDuration
	reportScraped
	reportKept
	reportAdded
	reportTimeout
	reportSampleLimit
	reportBodySize
	reportCount
)

var reportNames = [reportCount]string{
	"up", "scrape_duration_seconds", "scrape_samples_scraped", "scrape_samples_post_metric_relabeling",
	"scrape_series_added", "scrape_timeout_seconds", "scrape_sample_limit", "scrape_body_size_bytes",
}

// target is one scraped endpoint. It lives on through changes to its job.
type target struct {
	pool *Pool
	// id hashes the labels. Targets with the same id may write the same series.
	id       uint64
	endpoint atomic.Pointer[endpoint]
	outcome  atomic.Pointer[outcome]
	// ctx ends when the target is removed.
	ctx    context.Context
	cancel context.CancelFunc
	// claims counts the discovered groups that list the target. The pool's lock guards it.
	claims int
	// ours says on which sides of a hand-over the pool has counted it. The same lock guards it.
	ours [2]bool
	slot scheduleSlot

	// mu is held through a scrape, and guards the rest.
	mu    sync.Mutex
	table *table
	slots *slots
	// known are the entries of the last scrape that succeeded, which the table keeps for us.
	known   []*entry
	history history
}

// outcome is how the last scrape went.
type outcome struct {
	start    time.Time
	duration time.Duration
	samples  int
	kept     int
	err      error
	// entries and reports are the history's, which never change. They are here for those who must not wait for a scrape.
	entries, reports []*entry
}

// scrape runs one scrape and sends its samples with the given time.
func (t *target) scrape(at time.Time, answered func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() != nil {
		return
	}
	e, to := t.endpoint.Load(), t.pool.group.outputs.Load()
	t.useTable(e, to.routing)
	// The buffers are taken late, as many scrapes may be waiting for an answer at once.
	begin := sync.OnceValue(func() *reading {
		answered()
		return newReading(e.settings, t.table)
	})

	start := time.Now()
	err := t.pool.targetLimitError(at)
	if err == nil {
		err = t.fetch(t.ctx, e, begin)
	}
	r := begin()
	defer r.release()
	if err != nil && t.ctx.Err() != nil {
		t.table.sweep(r.rows)
		return // We cut the scrape short ourselves, which says nothing of the target.
	}
	result := &outcome{start: start, duration: time.Since(start), samples: r.total, kept: r.kept, err: err}
	t.commit(r, e, to, at, result)
	t.pool.observe(e, t.outcome.Swap(result), result)
}

// useTable moves the target to the table for its present rules.
func (t *target) useTable(e *endpoint, routing *routing) {
	old := t.table
	if old != nil && old.routing.fingerprint == routing.fingerprint && old.rules.fingerprint == e.settings.rules.fingerprint {
		return
	}
	t.releaseTable()
	t.table = t.pool.group.acquireTable(e.labels, e.settings.rules, routing)
	if old == nil || !labels.Equal(old.routing.external, routing.external) {
		// The series now have other names, so there is nothing to mark as stale.
		t.slots, t.history = new(newSlots(routing.slotLabels(e.labels))), history{time: t.history.time}
	}
}

func (t *target) releaseTable() {
	if t.table != nil {
		t.table.swap(t.known, nil)
		t.pool.group.releaseTable(t.table)
		t.table, t.known = nil, nil
	}
}

// commit sends a scrape's samples, or none of them if it failed, with its reports and stale markers.
func (t *target) commit(r *reading, e *endpoint, to *outputs, at time.Time, result *outcome) {
	current := history{slots: t.slots, time: max(at.UnixMilli(), t.history.time+1)}
	added := 0
	switch {
	case result.err != nil:
		t.table.sweep(r.rows)
		r.forgetRows()
	case r.bodyBytes > 0:
		added = t.remember(r.rows)
		current.entries = t.known
	}
	current.reports = r.addReports(e, result, added)
	result.entries, result.reports = current.entries, current.reports
	sameRows := sameSlice(current.entries, t.history.entries) && sameSlice(current.reports, t.history.reports)
	t.pool.group.engine.metrics.countRejections(t.advance(r, current, sameRows))
	if result.err == nil {
		t.history.keepNewExemplars(r)
	}
	r.emit(to, t.id, &t.history)
}

// advance moves the history on. What has gone stale since another table made it gets today's write rules.
func (t *target) advance(r *reading, current history, sameRows bool) rejections {
	otherTable := len(t.history.reports) > 0 && t.history.reports[0] != t.table.reports[0]
	rejected := t.history.advance(r, current, sameRows)
	if otherTable {
		for i, gone := range r.stale {
			r.stale[i] = t.table.adopt(&r.workspace, gone, t.slots)
		}
	}
	return rejected
}

func sameSlice(a, b []*entry) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

// remember makes the rows the known entries, and returns how many series are new. The slice stays
// the same one if they have not changed.
func (t *target) remember(rows []row) (added int) {
	if slices.EqualFunc(rows, t.known, func(r row, e *entry) bool { return r.entry == e }) {
		return 0
	}
	entries := make([]*entry, len(rows))
	for i, r := range rows {
		entries[i] = r.entry
	}
	added = t.table.swap(t.known, entries)
	t.known = entries
	return added
}

func (r *reading) addReports(e *endpoint, result *outcome, added int) []*entry {
	values := [reportCount]float64{
		reportDuration:    result.duration.Seconds(),
		reportScraped:     float64(r.total),
		reportKept:        float64(r.kept),
		reportAdded:       float64(added),
		reportTimeout:     e.timeout.Seconds(),
		reportSampleLimit: float64(e.settings.sampleLimit),
		reportBodySize:    float64(r.bodyBytes),
	}
	if result.err == nil {
		values[reportUp] = 1
	} else if errors.Is(result.err, errBodySizeLimit) {
		values[reportBodySize] = -1
	}
	reports := r.table.reports[:reportTimeout]
	if e.settings.config.ExtraScrapeMetricsEnabled() {
		reports = r.table.reports[:]
	}
	for i, report := range reports {
		r.rows = append(r.rows, row{report, values[i], noTimestamp})
	}
	return reports
}

// finish frees a target that is removed or has moved, after marking its series as stale if asked to.
func (t *target) finish(at time.Time, markStale bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	to := t.pool.group.outputs.Load()
	if markStale && t.table != nil {
		e := t.endpoint.Load()
		t.useTable(e, to.routing)
		r := newReading(e.settings, t.table)
		t.advance(r, history{slots: t.slots, time: max(at.UnixMilli(), t.history.time+1)}, false)
		r.emit(to, t.id, &t.history)
		r.release()
	}
	t.releaseTable()
	t.history = history{}
}

// maxErrorLength bounds how much of a response a parser's error can repeat.
const maxErrorLength = 300

func describe(err error) string {
	if err == nil {
		return ""
	}
	return fmt.Sprintf("%.*s", maxErrorLength, err)
}
