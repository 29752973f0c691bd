package remotecluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
)

// A latency in status is replaced only once it is this old, and has doubled or halved by at least this much.
const (
	latencyAge   = 10 * time.Minute
	latencyNoise = 20 * time.Millisecond
)

const clusterLabel = "remote_cluster"

var (
	serviceUp = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "gleaner_remote_service_up",
		Help: "Whether the last request to a remote service, through the gateway, succeeded.",
	}, []string{clusterLabel, "remote_service"})
	serviceLatency = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "gleaner_remote_service_latency_seconds",
		Help: "How long that request took, if it succeeded.",
	}, []string{clusterLabel, "remote_service"})
	tokenExpiry = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "gleaner_remote_token_expiry_timestamp_seconds",
		Help: "When the gateway's token for a remote cluster ends.",
	}, []string{clusterLabel})
)

func (p *pass) exportMetrics(results []v1alpha1.ServiceStatus) {
	if p.cluster.Status.ObservedGeneration != p.cluster.Generation {
		forgetMetrics(p.key)
	}
	cluster := p.key.String()
	for _, result := range results {
		if result.Healthy {
			serviceUp.WithLabelValues(cluster, result.Name).Set(1)
			serviceLatency.WithLabelValues(cluster, result.Name).Set(result.Latency.Seconds())
		} else {
			serviceUp.WithLabelValues(cluster, result.Name).Set(0)
			serviceLatency.DeleteLabelValues(cluster, result.Name)
		}
	}
	if token := p.cluster.Status.Token; token != nil {
		tokenExpiry.WithLabelValues(cluster).Set(float64(token.ExpiresAt.Unix()))
	}
}

func forgetMetrics(key types.NamespacedName) {
	for _, gauges := range []*prometheus.GaugeVec{serviceUp, serviceLatency, tokenExpiry} {
		gauges.DeletePartialMatch(prometheus.Labels{clusterLabel: key.String()})
	}
}

// withoutNoise keeps each recorded result that a new one adds nothing to, so that probes cause no writes.
func withoutNoise(results, recorded []v1alpha1.ServiceStatus) []v1alpha1.ServiceStatus {
	merged := slices.Clone(results)
	for i, now := range merged {
		if j := slices.IndexFunc(recorded, func(before v1alpha1.ServiceStatus) bool { return isAlike(before, now) }); j >= 0 {
			merged[i] = recorded[j]
		}
	}
	return merged
}

func isAlike(before, now v1alpha1.ServiceStatus) bool {
	if before.Latency != nil && now.Latency != nil && now.ObservedAt.Sub(before.ObservedAt.Time) >= latencyAge {
		low, high := min(before.Latency.Duration, now.Latency.Duration), max(before.Latency.Duration, now.Latency.Duration)
		if high-low >= max(low, latencyNoise) {
			return false
		}
	}
	before.Latency, before.ObservedAt = now.Latency, now.ObservedAt
	return before == now
}

func (p *pass) report(ctx context.Context, connection, health error) error {
	status := &p.cluster.Status
	connected := conditionOf(connection, kube.True(v1alpha1.ConditionConnected, "Connected", "The gateway has a token that allows these services."))
	healthy := conditionOf(health, kube.True(v1alpha1.ConditionHealthy, "Healthy", "Every service answers through the gateway."))
	ready := kube.Summary(kube.True(v1alpha1.ConditionReady, "Ready", healthy.Message), connected, healthy)
	before := meta.FindStatusCondition(p.stored.Status.Conditions, v1alpha1.ConditionConnected)

	status.ObservedGeneration = p.cluster.Generation
	kube.SetConditions(&status.Conditions, p.cluster.Generation, ready, connected, healthy)
	if !p.grafana.enabled() {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionProvisioned)
	} else if provisioned, known := p.grafana.outcomeOf(p.cluster); known {
		kube.SetConditions(&status.Conditions, p.cluster.Generation, provisioned)
	}
	// The Event comes first: saying it twice adds nothing, but an interrupted pass would lose it.
	if connected.Status == metav1.ConditionFalse && (before == nil || before.Reason != connected.Reason) {
		p.warn(ctx, connected.Reason, connected.Message)
	}
	return p.saveStatus(ctx)
}

func (p *pass) saveStatus(ctx context.Context) error {
	if equality.Semantic.DeepEqual(p.stored.Status, p.cluster.Status) {
		return nil
	}
	if err := p.home.Status().Patch(ctx, p.cluster, client.MergeFromWithOptions(p.stored, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("write the status: %w", err)
	}
	p.stored = p.cluster.DeepCopy()
	return nil
}

// warn holds nothing up: a namespace that is being deleted takes no Events.
func (p *pass) warn(ctx context.Context, reason, message string) {
	on := corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.RemoteClusterKind,
		Namespace: p.key.Namespace, Name: p.key.Name, UID: p.cluster.UID,
	}
	if err := kube.Warn(ctx, p.home, on, p.cluster.Generation, reason, message); err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Info("Cannot record an Event", "reason", reason, "cause", err.Error())
	}
}
