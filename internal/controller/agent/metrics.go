package agent

import (
	"maps"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/translate"
)

var (
	readyGauge      = agentGauge("ready", "1 if the agent's Ready condition is true.")
	monitorsGauge   = agentGauge("monitors", "Monitors that the agent runs.")
	podLogsGauge    = agentGauge("pod_logs", "PodLogs that the agent runs.")
	rejectedGauge   = agentGauge("rejected_objects", "Objects that the agent selects and that were rejected.")
	lastGoodGauge   = agentGauge("last_good_objects", "Rejected objects of which an earlier version still runs.")
	unselectedGauge = agentGauge("unselected_monitors", "Monitors within the agent's reach that no instance selects.")
	planBytesGauge  = agentGauge("plan_bytes", "Size of the agent's plans as stored.")
	planInfoGauge   = agentGauge("plan_info", "Has the revision of each plan that is published for the agent's collectors.", "revision")
)

func agentGauge(name, help string, more ...string) *prometheus.GaugeVec {
	return promauto.With(metrics.Registry).NewGaugeVec(
		prometheus.GaugeOpts{Namespace: "gleaner", Subsystem: "agent", Name: name, Help: help}, append([]string{"agent_namespace", "agent"}, more...))
}

func (r *round) measure(status *v1alpha1.GrafanaAgentStatus) {
	ready, planBytes := 0, 0
	if meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady) {
		ready = 1
	}
	forgetRevisions(r.agent.Namespace, r.agent.Name)
	for _, side := range r.sides {
		for _, edition := range append(slices.Collect(maps.Values(side.plans)), side.published) {
			if edition == nil {
				continue
			}
			if edition.Whole() {
				planInfoGauge.WithLabelValues(r.agent.Namespace, r.agent.Name, edition.Revision()).Set(1)
			}
			for _, secret := range edition.Secrets() {
				planBytes += len(secret.Sealed)
			}
		}
	}
	for gauge, value := range map[*prometheus.GaugeVec]int{
		readyGauge: ready, monitorsGauge: int(status.Monitors), rejectedGauge: int(status.RejectedCount), planBytesGauge: planBytes,
		unselectedGauge: int(status.UnselectedCount), lastGoodGauge: countLastGood(r.instances()),
		podLogsGauge: int(ptr.Deref(status.Logs, v1alpha1.LogsStatus{}).PodLogs),
	} {
		gauge.WithLabelValues(r.agent.Namespace, r.agent.Name).Set(float64(value))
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

func forgetRevisions(namespace, name string) {
	planInfoGauge.DeletePartialMatch(prometheus.Labels{"agent_namespace": namespace, "agent": name})
}

func forgetMeasures(agent types.NamespacedName) {
	forgetRevisions(agent.Namespace, agent.Name)
	for _, gauge := range []*prometheus.GaugeVec{readyGauge, monitorsGauge, podLogsGauge, rejectedGauge, lastGoodGauge, unselectedGauge, planBytesGauge} {
		gauge.DeleteLabelValues(agent.Namespace, agent.Name)
	}
}
