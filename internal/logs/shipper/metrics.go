package shipper

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"

	"gleaner.dev/gleaner/internal/logs/tail"
)

// metric is one figure of a T.
type metric[T any] struct {
	desc  *prometheus.Desc
	kind  prometheus.ValueType
	value func(*T) int64
}

func gauge(name, help string, value func(*Page) int64) metric[Page] {
	return metric[Page]{prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, value}
}

// totals sums up a job.
type totals struct {
	tail.Counts
	unread, files, expected, tailed int64
}

func ofJob(kind prometheus.ValueType, name, help string, value func(*totals) int64) metric[totals] {
	return metric[totals]{prometheus.NewDesc("gleaner_logs_"+name, help, []string{"logs_config", "scrape_job"}, nil), kind, value}
}

const (
	counted  = prometheus.CounterValue
	measured = prometheus.GaugeValue
)

var (
	processMetrics = []metric[Page]{
		gauge("gleaner_logs_open_files", "Log files that are open.", func(p *Page) int64 { return int64(p.OpenFiles) }),
		gauge("gleaner_logs_held_bytes", "Size of the deleted files that are still open.", func(p *Page) int64 { return p.HeldBytes }),
		gauge("gleaner_collector_problems", "What cannot run, be watched or be read, as listed at /api/v1/problems.",
			func(p *Page) int64 { return int64(len(p.Problems)) }),
	}
	jobMetrics = []metric[totals]{
		ofJob(counted, "read_lines_total", "Lines read from files.", func(t *totals) int64 { return t.Lines }),
		ofJob(counted, "read_bytes_total", "Bytes read from files.", func(t *totals) int64 { return t.Bytes }),
		ofJob(counted, "cut_lines_total", "Cuts made in lines that were too long.", func(t *totals) int64 { return t.CutLines }),
		ofJob(counted, "truncations_total", "Files that were truncated or overwritten.", func(t *totals) int64 { return t.Truncations }),
		ofJob(counted, "lost_files_total", "Files that were gone before their end was read.", func(t *totals) int64 { return t.LostFiles }),
		ofJob(counted, "lost_bytes_total", "Bytes that those files are known to have had left.", func(t *totals) int64 { return t.LostBytes }),
		ofJob(counted, "parked_files_total", "Times that a file was closed for the cap on open files.", func(t *totals) int64 { return t.Parkings }),
		ofJob(counted, "early_flushes_total", "Times that unfinished records and blocks were sent for a tenant's cap on them.", func(t *totals) int64 { return t.EarlyFlushes }),
		ofJob(counted, "imported_offsets_total", "Offsets taken from Promtail's positions.", func(t *totals) int64 { return t.Imports }),
		ofJob(measured, "unread_bytes", "Bytes that wait in files, rotated ones included.", func(t *totals) int64 { return t.unread }),
		ofJob(measured, "files", "Paths that are being read.", func(t *totals) int64 { return t.files }),
		ofJob(measured, "containers_expected", "Selected containers that are running.", func(t *totals) int64 { return t.expected }),
		ofJob(measured, "containers_tailed", "Those of them whose file is being read.", func(t *totals) int64 { return t.tailed }),
	}
)

// collector takes its figures from the Page, so that reading a line updates no metric.
type collector struct{ shipper *Shipper }

func (collector) Describe(descs chan<- *prometheus.Desc) {
	for _, m := range processMetrics {
		descs <- m.desc
	}
	for _, m := range jobMetrics {
		descs <- m.desc
	}
}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	page := c.shipper.Page()
	for _, m := range processMetrics {
		metrics <- prometheus.MustNewConstMetric(m.desc, m.kind, float64(m.value(&page)))
	}
	for _, j := range page.Jobs {
		if len(j.Targets) == 0 && j.Counts == (tail.Counts{}) {
			continue // Most jobs of a large cluster have no pod on this node.
		}
		sum := totalsOf(j.LogFiles)
		for _, m := range jobMetrics {
			if sample, err := prometheus.NewConstMetric(m.desc, m.kind, float64(m.value(&sum)), j.Instance, j.Name); err == nil {
				metrics <- sample
			}
		}
	}
}

func totalsOf(status tail.JobStatus) totals {
	sum := totals{Counts: status.Counts}
	expected, tailed := sets.Set[string]{}, sets.Set[string]{}
	for _, target := range status.Targets {
		for _, file := range target.Files {
			sum.unread += file.UnreadBytes
			sum.files++
		}
		if target.Expected {
			if expected.Insert(target.Name); target.Tailed() {
				tailed.Insert(target.Name)
			}
		}
	}
	sum.expected, sum.tailed = int64(len(expected)), int64(len(tailed))
	return sum
}
