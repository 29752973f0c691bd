package agent

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/translate"
)

var (
	readyGauge      = agentGauge("ready", "1 if the agent's Ready condition is true.")
	monitorsGauge   = agentGauge("monitors", "Monitors that the agent runs.")
	rejectedGauge   = agentGauge("rejected_objects", "Objects that the agent selects and that were rejected.")
	lastGoodGauge   = agentGauge("last_good_objects", "Rejected objects of which an earlier version still runs.")
	unselectedGauge = agentGauge("unselected_monitors", "Monitors within the agent's reach that no instance selects.")
	planBytesGauge  = agentGauge("plan_bytes", "Size of the agent's plan as stored.")
)

func agentGauge(name, help string) *prometheus.GaugeVec {
	return promauto.With(metrics.Registry).NewGaugeVec(
		prometheus.GaugeOpts{Namespace: "gleaner", Subsystem: "agent", Name: name, Help: help}, []string{"agent_namespace", "agent"})
}

func (p *pass) measure(status *v1alpha1.GrafanaAgentStatus) {
	ready, planBytes := 0, 0
	if meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady) {
		ready = 1
	}
	if p.published != nil {
		for _, secret := range p.published.Secrets() {
			planBytes += len(secret.Sealed)
		}
	}
	if p.result != nil {
		lastGoodGauge.WithLabelValues(p.agent.Namespace, p.agent.Name).Set(float64(countLastGood(p.result.Instances)))
	}
	for gauge, value := range map[*prometheus.GaugeVec]int{
		readyGauge: ready, monitorsGauge: int(status.Monitors), rejectedGauge: int(status.RejectedCount), planBytesGauge: planBytes,
		unselectedGauge: int(status.UnselectedCount),
	} {
		gauge.WithLabelValues(p.agent.Namespace, p.agent.Name).Set(float64(value))
	}
}

func countLastGood(instances []translate.InstanceResult) int {
	running := map[types.UID]bool{}
	for _, instance := range instances {
		for _, rejection := range instance.Rejected {
			if rejection.LastGoodRunning {
				running[rejection.UID] = true
			}
		}
	}
	return len(running)
}

func forgetMeasures(agent types.NamespacedName) {
	for _, gauge := range []*prometheus.GaugeVec{readyGauge, monitorsGauge, rejectedGauge, lastGoodGauge, unselectedGauge, planBytesGauge} {
		gauge.DeleteLabelValues(agent.Namespace, agent.Name)
	}
}
