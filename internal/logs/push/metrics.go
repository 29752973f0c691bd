package push

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"gleaner.dev/gleaner/internal/queue"
)

// The reasons for a drop, besides those of the queue. The first two are Promtail's.
const (
	reasonRefused        = "ingester_error"
	reasonLineTooLong    = "line_too_long"
	reasonBlocked        = "ingestion_blocked"
	reasonInvalidTenant  = "invalid_tenant"
	reasonTooManyTenants = "too_many_tenants"
	reasonNoClient       = "no_client"
	reasonNotQueued      = "not_queued"
)

var (
	hostLabels = []string{"logs_config", "host"}

	pendingDesc = prometheus.NewDesc("gleaner_logs_pending_entries", "Lines in the queue, on disk or in flight.", hostLabels, nil)
	delayDesc   = prometheus.NewDesc("gleaner_logs_pending_age_seconds", "How long the oldest of them has been queued.", hostLabels, nil)
	queuesDesc  = prometheus.NewDesc("gleaner_logs_queues", "Queues, about one for each tenant.", hostLabels, nil)
	fullDesc    = prometheus.NewDesc("gleaner_logs_full_queues", "Queues that have used up their share of the cap.", hostLabels, nil)
)

// metrics have Promtail's names, so that alerts written for it or for Grafana Agent still work.
type metrics struct {
	encodedBytes, sentBytes, sent, dropped, retries *prometheus.CounterVec
	duration                                        *prometheus.HistogramVec
	// inUse is guarded by the roster's lock.
	inUse map[[2]string]*hostMetrics
}

// hostMetrics are shared by an instance's clients on one host.
type hostMetrics struct {
	all    *metrics
	labels [2]string
	users  int

	encodedBytes, sentBytes, sent prometheus.Counter
	dropped, retries              *prometheus.CounterVec
	duration                      prometheus.ObserverVec
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	factory := promauto.With(registerer)
	counter := func(name, help string, more ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, slices.Concat(hostLabels, more))
	}
	return &metrics{
		encodedBytes: counter("promtail_encoded_bytes_total", "Compressed bytes that were made into requests."),
		sentBytes:    counter("promtail_sent_bytes_total", "Compressed bytes of the requests that the store took."),
		sent:         counter("promtail_sent_entries_total", "Lines that the store took."),
		dropped:      counter("promtail_dropped_entries_total", "Lines that were lost, by reason.", "tenant", "reason"),
		retries:      counter("promtail_batch_retries_total", "Requests that failed and are tried again.", "tenant"),
		duration: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "promtail_request_duration_seconds", Help: "Time that a request took.",
		}, slices.Concat(hostLabels, []string{"status_code"})),
		inUse: map[[2]string]*hostMetrics{},
	}
}

func (h *hostMetrics) match() prometheus.Labels {
	return prometheus.Labels{hostLabels[0]: h.labels[0], hostLabels[1]: h.labels[1]}
}

func (m *metrics) acquire(instanceID string, c Client) *hostMetrics {
	key := [2]string{instanceID, c.URL.Host}
	h := m.inUse[key]
	if h == nil {
		h = &hostMetrics{all: m, labels: key}
		match := h.match()
		h.encodedBytes, h.sentBytes, h.sent = m.encodedBytes.With(match), m.sentBytes.With(match), m.sent.With(match)
		h.dropped, h.retries, h.duration = m.dropped.MustCurryWith(match), m.retries.MustCurryWith(match), m.duration.MustCurryWith(match)
		m.inUse[key] = h
	}
	// An alert on the increase of a counter misses the step that creates it.
	h.retries.WithLabelValues(c.TenantID)
	for _, reason := range []string{reasonRefused, reasonLineTooLong, string(queue.ReasonCap)} {
		h.dropped.WithLabelValues(c.TenantID, reason)
	}
	h.users++
	return h
}

func (m *metrics) release(h *hostMetrics) {
	if h.users--; h.users > 0 {
		return
	}
	delete(m.inUse, h.labels)
	for _, vector := range []*prometheus.MetricVec{
		m.encodedBytes.MetricVec, m.sentBytes.MetricVec, m.sent.MetricVec, m.dropped.MetricVec, m.retries.MetricVec, m.duration.MetricVec,
	} {
		vector.DeletePartialMatch(h.match())
	}
}

// forget keeps tenants that come and go from piling up.
func (h *hostMetrics) forget(tenant string) {
	match := h.match()
	match["tenant"] = tenant
	h.all.dropped.DeletePartialMatch(match)
	h.all.retries.DeletePartialMatch(match)
}

// backlogCollector asks the destinations at the time of a scrape.
type backlogCollector struct{ manager *Manager }

func (backlogCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{pendingDesc, delayDesc, queuesDesc, fullDesc} {
		out <- desc
	}
}

func (c backlogCollector) Collect(out chan<- prometheus.Metric) {
	type figures struct{ pending, delay, queues, full float64 }
	byHost := map[[2]string]figures{}
	c.manager.roster.Lock()
	for d := range c.manager.roster.All() {
		labels, now := d.client.Load().metrics.labels, d.status()
		f := byHost[labels]
		if !now.WaitingSince.IsZero() {
			f.delay = max(f.delay, time.Since(now.WaitingSince).Seconds())
		}
		byHost[labels] = figures{f.pending + float64(now.PendingLines), f.delay, f.queues + float64(now.Queues), f.full + float64(now.FullQueues)}
	}
	c.manager.roster.Unlock()
	for labels, f := range byHost {
		for desc, value := range map[*prometheus.Desc]float64{pendingDesc: f.pending, delayDesc: f.delay, queuesDesc: f.queues, fullDesc: f.full} {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels[:]...)
		}
	}
}
