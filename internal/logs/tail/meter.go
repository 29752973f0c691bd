package tail

import (
	"time"

	"gleaner.dev/gleaner/internal/collectorapi"
)

// rateWindow is the least time that a rate covers, once the target is that old. The most is twice that.
const rateWindow = time.Minute

// meter counts what has been read of a target.
type meter struct {
	lines, bytes int64
	// older and newer are the counts at the starts of the last two windows.
	older, newer meterMark
}

type meterMark struct {
	at           time.Time
	lines, bytes int64
}

func newMeter(now time.Time) meter {
	return meter{older: meterMark{at: now}, newer: meterMark{at: now}}
}

func (m *meter) roll(now time.Time) {
	if now.Sub(m.newer.at) >= rateWindow {
		m.older, m.newer = m.newer, meterMark{now, m.lines, m.bytes}
	}
}

func (m *meter) volume(now time.Time) collectorapi.LogVolume {
	seconds := max(now.Sub(m.older.at).Seconds(), 1)
	return collectorapi.LogVolume{
		Lines: m.lines, LinesPerSecond: float64(m.lines-m.older.lines) / seconds,
		Bytes: m.bytes, BytesPerSecond: float64(m.bytes-m.older.bytes) / seconds,
	}
}

// count adds to the totals of the log's job and target.
func (l *log) count(lines, bytes int64) {
	l.job.counts.Lines += lines
	l.job.counts.Bytes += bytes
	if t := l.target; t != nil {
		t.meter.lines, t.meter.bytes = t.meter.lines+lines, t.meter.bytes+bytes
	}
}
