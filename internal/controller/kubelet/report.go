package kubelet

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

const (
	// mirrorLimit is how many addresses of one subset Kubernetes copies into slices by default.
	mirrorLimit   = 1000
	nodesPerEvent = 3
)

var (
	listedNodes = promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{
		Name: "gleaner_kubelet_listed_nodes",
		Help: "Selected Nodes that have an address for the kubelet Service.",
	})
	skippedNodes = promauto.With(metrics.Registry).NewGauge(prometheus.GaugeOpts{
		Name: "gleaner_kubelet_skipped_nodes",
		Help: "Selected Nodes left out of the kubelet Service for want of an address of their own.",
	})
)

// outcome is what one pass found and did.
type outcome struct {
	listed  int
	skipped map[string]string // The cause, by Node.
	wrote   bool
	// mirrored means that slices come only from Kubernetes's copy of the Endpoints.
	mirrored bool
	err      error
}

func (o outcome) overflowsMirror() bool {
	return o.mirrored && o.listed > mirrorLimit
}

// reporter tells of each fault when it begins, and not on later passes.
type reporter struct {
	events record.EventRecorder
	// last is the last pass that had a Service to put Events on.
	last   outcome
	passed bool
	logged map[string]string
}

func (r *reporter) report(ctx context.Context, service *corev1.Service, now outcome) {
	listedNodes.Set(float64(now.listed))
	skippedNodes.Set(float64(len(now.skipped)))
	logger := log.FromContext(ctx)

	// A first pass with nothing to do is a restart, and the last leader sent the Events.
	restart := !r.passed && !now.wrote && now.err == nil
	warn := func(reason, message string) {
		if !restart && service.UID != "" {
			r.events.Event(service, corev1.EventTypeWarning, reason, message)
		}
	}

	var fresh []string
	for _, node := range slices.Sorted(maps.Keys(now.skipped)) {
		cause := now.skipped[node]
		if cause != r.logged[node] {
			logger.Info("Skipped a Node", "node", node, "cause", cause)
		}
		if cause != r.last.skipped[node] {
			fresh = append(fresh, fmt.Sprintf("Node %s: %s", node, cause))
		}
	}
	r.logged = now.skipped
	if len(fresh) > nodesPerEvent {
		fresh = append(fresh[:nodesPerEvent], fmt.Sprintf("%d more in the operator's log", len(fresh)-nodesPerEvent))
	}
	if len(fresh) > 0 {
		warn("NodeSkipped", strings.Join(fresh, "; "))
	}

	if now.overflowsMirror() && !r.last.overflowsMirror() {
		message := fmt.Sprintf("Kubernetes mirrors only %d Nodes into EndpointSlices: set -kubelet-endpointslice=true", mirrorLimit)
		logger.Info(message)
		warn("TooManyNodesToMirror", message)
	}
	// A conflict passes with the retry.
	if now.err != nil && !apierrors.IsConflict(now.err) && (r.last.err == nil || r.last.err.Error() != now.err.Error()) {
		warn("WriteFailed", now.err.Error())
	}

	if service.UID != "" {
		r.last, r.passed = now, true
	}
}
