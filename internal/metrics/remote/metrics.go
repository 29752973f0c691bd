package remote

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"gleaner.dev/gleaner/internal/metrics/wire"
	"gleaner.dev/gleaner/internal/queue"
)

// The reasons for a drop, besides those of the queue.
const (
	reasonRelabeled      = "dropped_series"
	reasonTooOld         = "too_old"
	reasonHistogramsOff  = "native_histograms_off"
	reasonNotQueued      = "not_queued"
	reasonCustomBuckets  = "nhcb_in_rw1_not_supported"
	reasonConversion     = "nhcb_to_classic_conversion_error"
	reasonInvalidTenant  = "invalid_tenant"
	reasonTooManyTenants = "too_many_tenants"
)

// The names are Prometheus's, so that alerts written for it or for Grafana Agent still work.
const prefix = "prometheus_remote_storage_"

var (
	destinationLabels = []string{"instance_name", "remote_name", "url"}
	// dataKinds is in the order of byKind.
	dataKinds = [...]string{"samples", "histograms", "exemplars", "metadata"}

	pendingDesc      = prometheus.NewDesc(prefix+"samples_pending", "Samples in the queue, on disk or in flight.", destinationLabels, nil)
	newestQueuedDesc = prometheus.NewDesc(prefix+"queue_highest_timestamp_seconds", "Highest timestamp that has been queued.", destinationLabels, nil)
	newestSentDesc   = prometheus.NewDesc(prefix+"queue_highest_sent_timestamp_seconds", "Highest timestamp that the receiver accepted.", destinationLabels, nil)
	tenantsDesc      = prometheus.NewDesc("gleaner_remote_tenants", "Tenants that have a queue.", destinationLabels, nil)
	newestInDesc     = prometheus.NewDesc(prefix+"highest_timestamp_in_seconds", "Highest timestamp queued for any destination.", destinationLabels[:1], nil)
)

func byKind(c wire.Counts) [len(dataKinds)]int {
	return [...]int{c.Samples, c.Histograms, c.Exemplars, c.Metadata}
}

type kindVectors [len(dataKinds)]*prometheus.CounterVec

type kindCounters [len(dataKinds)]prometheus.Counter

func (v *kindVectors) with(values []string) (counters kindCounters) {
	for i, vector := range v {
		counters[i] = vector.WithLabelValues(values...)
	}
	return counters
}

func (k *kindCounters) add(c wire.Counts) {
	for i, n := range byKind(c) {
		k[i].Add(float64(n))
	}
}

// metrics is guarded by the manager's lock.
type metrics struct {
	sent, failed, retried, dropped  kindVectors
	bytes, metadataBytes, samplesIn *prometheus.CounterVec
	duration                        *prometheus.HistogramVec
	lanes, maxLanes, maxSamples     *prometheus.GaugeVec

	all   []*prometheus.MetricVec
	inUse map[[3]string]*destinationMetrics
}

type destinationMetrics struct {
	labels [3]string
	users  int

	sent, failed, retried       kindCounters
	dropped                     *kindVectors
	bytes, metadataBytes        prometheus.Counter
	duration                    prometheus.Observer
	lanes, maxLanes, maxSamples prometheus.Gauge
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	m := &metrics{inUse: map[[3]string]*destinationMetrics{}}
	factory := promauto.With(registerer)
	counter := func(name, help string, more ...string) *prometheus.CounterVec {
		vector := factory.NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, slices.Concat(destinationLabels, more))
		m.all = append(m.all, vector.MetricVec)
		return vector
	}
	gauge := func(name, help string) *prometheus.GaugeVec {
		vector := factory.NewGaugeVec(prometheus.GaugeOpts{Name: prefix + name, Help: help}, destinationLabels)
		m.all = append(m.all, vector.MetricVec)
		return vector
	}
	for i, kind := range dataKinds {
		m.sent[i] = counter(kind+"_total", "Count of "+kind+" that the receiver accepted.")
		m.failed[i] = counter(kind+"_failed_total", "Count of "+kind+" that the receiver refused for good.")
		m.retried[i] = counter(kind+"_retried_total", "Count of "+kind+" in requests that failed and are tried again.")
		m.dropped[i] = counter(kind+"_dropped_total", "Count of "+kind+" that were never sent, by reason.", "reason")
	}
	m.bytes = counter("bytes_total", "Compressed bytes of samples that the receiver accepted.")
	m.metadataBytes = counter("metadata_bytes_total", "Compressed bytes of metadata requests that the receiver accepted.")
	m.samplesIn = factory.NewCounterVec(prometheus.CounterOpts{
		Name: prefix + "samples_in_total", Help: "Samples offered to the destinations, before write relabelling.",
	}, destinationLabels[:1])
	m.maxSamples = gauge("max_samples_per_send", "Most samples in a request.")
	m.lanes = gauge("shards", "Requests in flight.")
	m.maxLanes = gauge("shards_max", "Most requests that may be in flight.")
	m.duration = factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: prefix + "sent_batch_duration_seconds", Help: "Time that a request took.",
		Buckets: slices.Concat(prometheus.DefBuckets, []float64{25, 60, 120, 300}),
	}, destinationLabels)
	m.all = append(m.all, m.duration.MetricVec)
	return m
}

func (m *metrics) acquire(instance, name, url string) *destinationMetrics {
	key := [3]string{instance, name, url}
	d := m.inUse[key]
	if d == nil {
		values := key[:]
		d = &destinationMetrics{
			labels: key, dropped: &m.dropped,
			sent: m.sent.with(values), failed: m.failed.with(values), retried: m.retried.with(values),
			bytes:         m.bytes.WithLabelValues(values...),
			duration:      m.duration.WithLabelValues(values...),
			metadataBytes: m.metadataBytes.WithLabelValues(values...),
			maxSamples:    m.maxSamples.WithLabelValues(values...),
			lanes:         m.lanes.WithLabelValues(values...),
			maxLanes:      m.maxLanes.WithLabelValues(values...),
		}
		// An alert on the increase of a counter misses the step that creates it.
		for _, reason := range []string{
			reasonTooOld, reasonInvalidTenant, reasonTooManyTenants,
			string(queue.ReasonCap), string(queue.ReasonDiskFull), string(queue.ReasonDamaged),
		} {
			m.dropped[0].WithLabelValues(instance, name, url, reason)
		}
		m.inUse[key] = d
	}
	d.users++
	return d
}

func (m *metrics) release(d *destinationMetrics) {
	if d.users--; d.users > 0 {
		return
	}
	delete(m.inUse, d.labels)
	match := prometheus.Labels{}
	for i, name := range destinationLabels {
		match[name] = d.labels[i]
	}
	for _, vector := range m.all {
		vector.DeletePartialMatch(match)
	}
}

func (d *destinationMetrics) drop(c wire.Counts, reason string) {
	for i, n := range byKind(c) {
		if n > 0 {
			d.dropped[i].WithLabelValues(d.labels[0], d.labels[1], d.labels[2], reason).Add(float64(n))
		}
	}
}

func (d *destinationMetrics) accept(c wire.Counts, size int) {
	d.sent.add(c)
	if c.Metadata > 0 {
		d.metadataBytes.Add(float64(size))
	} else {
		d.bytes.Add(float64(size))
	}
}

// progressCollector asks the destinations at the time of a scrape.
type progressCollector struct{ manager *Manager }

func (progressCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{pendingDesc, newestQueuedDesc, newestSentDesc, tenantsDesc, newestInDesc} {
		out <- desc
	}
}

func (c progressCollector) Collect(out chan<- prometheus.Metric) {
	type figures struct{ pending, tenants, queued, sent int64 }
	// A destination that is draining may have the labels of its successor.
	byLabels, newestIn := map[[3]string]figures{}, map[string]int64{}
	c.manager.roster.Lock()
	for d := range c.manager.roster.All() {
		labels, now, queued := d.client.Load().metrics.labels, d.progress(), d.newestQueued.Load()
		f := byLabels[labels]
		byLabels[labels] = figures{f.pending + int64(now.pending), f.tenants + int64(now.tenants), max(f.queued, queued), max(f.sent, now.newestSent)}
		newestIn[labels[0]] = max(newestIn[labels[0]], queued)
	}
	c.manager.roster.Unlock()
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	for labels, f := range byLabels {
		gauge(pendingDesc, float64(f.pending), labels[:]...)
		gauge(tenantsDesc, float64(f.tenants), labels[:]...)
		gauge(newestQueuedDesc, float64(f.queued)/1000, labels[:]...)
		gauge(newestSentDesc, float64(f.sent)/1000, labels[:]...)
	}
	for instance, newest := range newestIn {
		gauge(newestInDesc, float64(newest)/1000, instance)
	}
}
