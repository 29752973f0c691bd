package queue

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Register exports the store's figures. The registerer may be nil.
func (s *Store) Register(registerer prometheus.Registerer) {
	factory := promauto.With(registerer)
	gauge := func(name, help string, value func(Stats) int64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value(s.Stats())) })
	}
	counter := func(name, help string, labels prometheus.Labels, value func(Stats) int64) {
		factory.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels},
			func() float64 { return float64(value(s.Stats())) })
	}
	gauge("gleaner_queue_bytes", "Size of all queues on disk.", func(now Stats) int64 { return now.Bytes })
	gauge("gleaner_queue_max_bytes", "Cap on all queues.", func(now Stats) int64 { return now.MaxBytes })
	counter("gleaner_queue_damaged_bytes_total", "Queued bytes that were skipped as unreadable.", nil,
		func(now Stats) int64 { return now.DamagedBytes })
	counter("gleaner_queue_write_errors_total", "Writes and syncs of the queues that failed.", nil,
		func(now Stats) int64 { return int64(now.WriteErrors) })
	for _, reason := range []Reason{ReasonCap, ReasonDiskFull, ReasonDamaged} {
		counter("gleaner_queue_lost_items_total", "Samples or lines lost from any queue, claimed or not.",
			prometheus.Labels{"reason": string(reason)}, func(now Stats) int64 { return int64(now.Lost[reason]) })
	}
}
