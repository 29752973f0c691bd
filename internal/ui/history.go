package ui

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gleaner.dev/gleaner/internal/inspect/status"
)

const (
	historySpan = time.Hour
	// chartedQueues is as many lines as can be told apart.
	chartedQueues = 6
)

// history remembers each destination's backlog, as collectors know only the present one.
type history struct{ readings []reading }

type reading struct {
	at    time.Time
	bytes map[queue]int64
}

type queue struct {
	Agent    string `json:"agent"`
	Instance string `json:"instance"`
	Name     string `json:"name,omitempty"`
	URL      string `json:"url"`
}

// backlog is the chart of the queues that were fullest.
type backlog struct {
	// Times are Unix milliseconds.
	Times  []int64 `json:"times"`
	Series []line  `json:"series"`
	// Omitted counts the other queues.
	Omitted int `json:"omitted"`
}

type line struct {
	queue
	// Values has bytes for each time, or null where the queue was not read.
	Values []*int64 `json:"values"`
}

func (h *history) record(now time.Time, report *status.Report) {
	bytes := map[queue]int64{}
	for _, agent := range report.Agents {
		for _, instance := range agent.Instances {
			for _, d := range instance.Destinations {
				bytes[queue{agent.Namespace + "/" + agent.Name, instance.Namespace + "/" + instance.Name, d.Name, d.URL}] += d.PendingBytes
			}
		}
	}
	h.readings = slices.DeleteFunc(h.readings, func(r reading) bool { return now.Sub(r.at) > historySpan })
	h.readings = append(h.readings, reading{now, bytes})
}

func (h *history) chart() backlog {
	chart, peaks := backlog{Series: []line{}}, map[queue]int64{}
	for _, r := range h.readings {
		chart.Times = append(chart.Times, r.at.UnixMilli())
		for q, bytes := range r.bytes {
			peaks[q] = max(peaks[q], bytes)
		}
	}
	fullest := slices.SortedFunc(maps.Keys(peaks), func(a, b queue) int { return cmp.Or(cmp.Compare(peaks[b], peaks[a]), byName(a, b)) })
	chart.Omitted = max(0, len(fullest)-chartedQueues)
	// In the order of their names, lines keep their colours as they overtake each other.
	for _, q := range slices.SortedFunc(slices.Values(fullest[:len(fullest)-chart.Omitted]), byName) {
		values := make([]*int64, len(h.readings))
		for i, r := range h.readings {
			if bytes, read := r.bytes[q]; read {
				values[i] = &bytes
			}
		}
		chart.Series = append(chart.Series, line{q, values})
	}
	return chart
}

func byName(a, b queue) int {
	return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.URL, b.URL), cmp.Compare(a.Name, b.Name))
}
