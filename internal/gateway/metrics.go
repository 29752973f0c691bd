package gateway

import (
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"
)

var (
	inFlightDesc = prometheus.NewDesc("gleaner_gateway_requests_in_flight", "Requests that have not ended.", []string{"remote", "route"}, nil)
	expiryDesc   = prometheus.NewDesc("gleaner_gateway_token_expiry_timestamp_seconds", "When the token for a cluster expires.", []string{"remote"}, nil)
	clustersDesc = prometheus.NewDesc("gleaner_gateway_clusters", "Clusters to which there is a route.", nil, nil)
	unusableDesc = prometheus.NewDesc("gleaner_gateway_unusable_units", "Parts of the plan that could not be read.", nil, nil)
)

// meter counts one service's requests. It belongs to the route, so its series go when that does.
// The labels are not named cluster and service, which most scrapers set themselves.
type meter struct {
	inFlight           atomic.Int64
	requests, failures *prometheus.CounterVec
	bytes              prometheus.Counter
	duration           prometheus.Histogram
	warning            rate.Sometimes
}

func newMeter(cluster, service string) *meter {
	labels := prometheus.Labels{"remote": cluster, "route": service}
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}
	}
	return &meter{
		requests: prometheus.NewCounterVec(counter("gleaner_gateway_requests_total", "Requests, by the status of the answer."), []string{"code"}),
		failures: prometheus.NewCounterVec(counter("gleaner_gateway_failures_total", "Requests that got no whole answer from the service, by the link that failed."), []string{"link"}),
		bytes:    prometheus.NewCounter(counter("gleaner_gateway_response_bytes_total", "Bytes of the services' answers.")),
		duration: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "gleaner_gateway_request_duration_seconds", Help: "Time to the end of an answer.", ConstLabels: labels,
			Buckets: []float64{0.01, 0.05, 0.25, 1, 5, 30, 120},
		}),
		warning: rate.Sometimes{Interval: time.Minute},
	}
}

func (m *meter) count(ended outcome, took time.Duration) {
	m.requests.WithLabelValues(strconv.Itoa(ended.code)).Inc()
	m.bytes.Add(float64(ended.bytes))
	m.duration.Observe(took.Seconds())
	if ended.failure != nil {
		m.failures.WithLabelValues(string(ended.failure.link)).Inc()
	}
}

func (m *meter) collect(metrics chan<- prometheus.Metric) {
	for _, c := range []prometheus.Collector{m.requests, m.failures, m.bytes, m.duration} {
		c.Collect(metrics)
	}
}

// collector describes nothing, since its series follow the plan.
type collector struct{ gateway *Gateway }

func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	c.gateway.unrouted.collect(metrics)
	current := c.gateway.routes.Load()
	if current == nil {
		return
	}
	gauge(clustersDesc, int64(len(current.clusters)))
	gauge(unusableDesc, int64(len(current.unusable)))
	for name, cluster := range current.clusters {
		if !cluster.Expires.IsZero() {
			gauge(expiryDesc, cluster.Expires.Unix(), name)
		}
		for _, s := range cluster.services {
			s.meter.collect(metrics)
			gauge(inFlightDesc, s.meter.inFlight.Load(), name, s.Name)
		}
	}
}
