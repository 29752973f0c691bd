package nodelabel

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"gleaner.dev/gleaner/internal/kube"
)

// One mistake can concern every Node, so Events share an allowance. Those left over wait for a later pass.
const (
	eventBurst = 25
	eventEvery = 30 * time.Second
)

var (
	nodeStates = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "gleaner_node_labels_nodes",
		Help: "Nodes, by whether they are labelled or why they are not.",
	}, []string{"state"})
	nodeWrites = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
		Name: "gleaner_node_labels_writes_total",
		Help: "Changes made to Nodes' labels.",
	})
	cloudCalls = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
		Name: "gleaner_node_labels_cloud_calls_total",
		Help: "Requests sent to the cloud's API, with retries.",
	})
	lookupFailures = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
		Name: "gleaner_node_labels_lookup_failures_total",
		Help: "Listings, and look-ups of one instance, that failed.",
	})
	lastListing = promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{
		Name: "gleaner_node_labels_last_listing_timestamp_seconds",
		Help: "When the instances were last listed, or 0.",
	})
)

// reporter tells of each fault when it begins, and not on later passes.
type reporter struct {
	events    record.EventRecorder
	allowance *rate.Limiter
	counts    map[string]int
}

func newReporter(events record.EventRecorder) *reporter {
	return &reporter{events: events, allowance: rate.NewLimiter(rate.Every(eventEvery), eventBurst), counts: map[string]int{}}
}

func (r *reporter) report(ctx context.Context, claims []*claim) {
	for state := range r.counts {
		r.counts[state] = 0
	}
	for _, c := range claims {
		r.counts[c.verdict.state]++
		r.tell(ctx, c)
	}
	for state, count := range r.counts {
		nodeStates.WithLabelValues(state).Set(float64(count))
	}
}

func (r *reporter) tell(ctx context.Context, c *claim) {
	v := c.verdict
	if v.message == "" {
		c.logged, c.told = "", ""
		return
	}
	// The log has the cause of a failed look-up once, and needs no line for each Node.
	if v.message != c.logged && v.state != stateLookupFailed {
		log.FromContext(ctx).Info(v.message, "node", c.node.Name, "state", v.state)
	}
	c.logged = v.message
	if v.message != c.told && r.allowance.Allow() {
		kind := corev1.EventTypeWarning
		if v.state == stateWouldChange {
			kind = corev1.EventTypeNormal
		}
		on := &corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: c.node.Name, UID: c.node.UID}
		r.events.Event(on, kind, v.state, kube.Shorten(v.message))
		c.told = v.message
	}
}
