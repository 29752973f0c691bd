package scrape

import (
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// metrics keep Prometheus's names, so that alerts written for it or for Grafana Agent still work.
type metrics struct {
	targets, discovered   *prometheus.GaugeVec
	others                *prometheus.GaugeVec
	syncs, syncFailed     *prometheus.CounterVec
	intervals, syncLength *prometheus.SummaryVec

	poolsFailed, targetLimit           prometheus.Counter
	duplicate, outOfOrder, outOfBounds prometheus.Counter
	scrapes, failures                  prometheus.Counter
	limits                             map[error]prometheus.Counter
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	factory := promauto.With(registerer)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	byJob := []string{"instance_name", "scrape_job"}
	return &metrics{
		targets: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "prometheus_target_scrape_pool_targets", Help: "Targets of the job on this shard.",
		}, byJob),
		others: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "gleaner_scrape_pool_other_shards_targets", Help: "Targets of the job that are left to other shards.",
		}, byJob),
		discovered: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "prometheus_sd_discovered_targets", Help: "Targets of the job before relabelling and sharding.",
			ConstLabels: prometheus.Labels{"name": "scrape"},
		}, []string{"instance_name", "config"}),
		syncs: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "prometheus_target_scrape_pool_sync_total", Help: "Updates from the job's discovery.",
		}, byJob),
		// Quantiles would take too much memory with thousands of jobs.
		syncLength: factory.NewSummaryVec(prometheus.SummaryOpts{
			Name: "prometheus_target_sync_length_seconds", Help: "Time taken to apply an update from the job's discovery.",
		}, byJob),
		syncFailed: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "prometheus_target_sync_failed_total", Help: "Discovered targets that were invalid.",
		}, byJob),
		intervals: factory.NewSummaryVec(prometheus.SummaryOpts{
			Name: "prometheus_target_interval_length_seconds", Help: "Time between two scrapes of a target.",
			Objectives: map[float64]float64{0.01: 0.001, 0.05: 0.005, 0.5: 0.05, 0.9: 0.01, 0.99: 0.001},
		}, []string{"interval"}),
		scrapes:     counter("gleaner_scrapes_total", "Scrapes, failed or not."),
		failures:    counter("gleaner_scrapes_failed_total", "Scrapes that failed."),
		poolsFailed: counter("prometheus_target_scrape_pools_failed_total", "Attempts to start a job that failed."),
		targetLimit: counter("prometheus_target_scrape_pool_exceeded_target_limit_total", "Updates that left a job over its target_limit."),
		duplicate:   counter("prometheus_target_scrapes_sample_duplicate_timestamp_total", "Samples dropped because their series came twice in a scrape."),
		outOfOrder:  counter("prometheus_target_scrapes_sample_out_of_order_total", "Samples dropped as older than the last of their series."),
		outOfBounds: counter("prometheus_target_scrapes_sample_out_of_bounds_total", "Samples dropped as too far in the future."),
		limits: map[error]prometheus.Counter{
			errBodySizeLimit: counter("prometheus_target_scrapes_exceeded_body_size_limit_total", "Scrapes that failed on body_size_limit."),
			errSampleLimit:   counter("prometheus_target_scrapes_exceeded_sample_limit_total", "Scrapes that failed on sample_limit."),
			errLabelLimit:    counter("prometheus_target_scrape_pool_exceeded_label_limits_total", "Scrapes that failed on a label limit."),
			errBucketLimit:   counter("prometheus_target_scrapes_exceeded_native_histogram_bucket_limit_total", "Scrapes that failed on native_histogram_bucket_limit."),
		},
	}
}

func (m *metrics) countScrape(e *endpoint, previous, current *outcome) {
	m.scrapes.Inc()
	if previous != nil {
		m.intervals.WithLabelValues(e.interval.String()).Observe(current.start.Sub(previous.start).Seconds())
	}
	if current.err == nil {
		return
	}
	m.failures.Inc()
	for limit, counter := range m.limits {
		if errors.Is(current.err, limit) {
			counter.Inc()
		}
	}
}

func (m *metrics) countRejections(rejected rejections) {
	m.duplicate.Add(float64(rejected.duplicate))
	m.outOfOrder.Add(float64(rejected.outOfOrder))
	m.outOfBounds.Add(float64(rejected.outOfBounds))
}

func (m *metrics) countSync(group, job string, took time.Duration) {
	m.syncs.WithLabelValues(group, job).Inc()
	m.syncLength.WithLabelValues(group, job).Observe(took.Seconds())
}

func (m *metrics) forgetPool(group, job string) {
	m.discovered.DeleteLabelValues(group, job)
	m.syncs.DeleteLabelValues(group, job)
	m.syncLength.DeleteLabelValues(group, job)
	m.targets.DeleteLabelValues(group, job)
	m.others.DeleteLabelValues(group, job)
	m.syncFailed.DeleteLabelValues(group, job)
}
