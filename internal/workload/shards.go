package workload

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

const metricsCommand = "gleaner-metrics"

// defaultNotice leaves time for the plan to arrive, two readiness probes to fail, and clocks to differ.
const defaultNotice = 10 * time.Second

// Notice is HandOverNotice or its default.
func (o Options) Notice() time.Duration { return cmp.Or(o.HandOverNotice, defaultNotice) }

// ShardCount is the number of shards that an agent asks for.
func ShardCount(agent *v1alpha1.GrafanaAgent) int {
	return max(1, int(ptr.Deref(agent.Spec.Metrics.Shards, 1)))
}

// ShardName is the name of a shard's StatefulSet.
func ShardName(agent *v1alpha1.GrafanaAgent, shard int) string {
	if shard == 0 {
		return agent.Name
	}
	return fmt.Sprintf("%s-shard-%d", agent.Name, shard)
}

// PodName is the name that a StatefulSet gives to a replica.
func PodName(set string, replica int) string { return fmt.Sprintf("%s-%d", set, replica) }

// ShardOf returns the shard that a StatefulSet, pod or claim belongs to.
func ShardOf(object metav1.Object) (shard int, ok bool) {
	shard, err := strconv.Atoi(object.GetLabels()[shardLabel])
	return shard, err == nil && shard >= 0
}

// ScaleSelector selects one pod of each shard. An autoscaler multiplies the load by the number of
// pods that it finds, so with every replica it would ask for that many times too many shards.
func ScaleSelector(agent *v1alpha1.GrafanaAgent, shards int) string {
	pods := make([]string, max(shards, 1))
	for shard := range pods {
		pods[shard] = PodName(ShardName(agent, shard), 0)
	}
	return fmt.Sprintf("%s in (%s)", appsv1.StatefulSetPodNameLabel, strings.Join(pods, ","))
}

func (b *builder) metricsProgram(shard int, storage storage) program {
	run := program{
		command: metricsCommand,
		plan:    plan.NameFor(b.agent.Name),
		// The number of shards is in the plan, so that changing it restarts no pod.
		env:     []corev1.EnvVar{{Name: metricsplan.ShardVariable, Value: strconv.Itoa(shard)}},
		volumes: storage.volumes,
		mounts:  []corev1.VolumeMount{{Name: storage.name, MountPath: dataFolder}},
	}
	if len(storage.claims) > 0 {
		run.secure = b.openClaims
	}
	if storage.maxBytes > 0 {
		run.args = append(run.args, fmt.Sprintf("--storage.max-bytes=%d", storage.maxBytes))
	}
	run.args = append(run.args, b.scrapeArgs()...)
	return run
}

// openClaims gives the collector what the Grafana Agent wrote as root. Where fsGroup cannot, it keeps that user.
func (b *builder) openClaims(pod *corev1.PodSpec) {
	// A Grafana Agent that has been back leaves its files below a root that is open already. The queues' files are few.
	pod.SecurityContext.FSGroupChangePolicy = cmp.Or(pod.SecurityContext.FSGroupChangePolicy, new(corev1.FSGroupChangeAlways))
	if b.options.RootOwnsClaims && b.mayBeRoot(pod) {
		asRoot(pod)
		b.note("the metrics collectors run as root, as the Grafana Agent did, since its volumes may pay no heed to fsGroup: "+
			"to end that, give their files to user %d and remove the label %s from the claims", imageGroup, RootOwnedLabel)
	}
}

func (b *builder) scrapeArgs() []string {
	if b.agent.Spec.Metrics.NormalizeBounds {
		return []string{"--scrape.normalize-bounds"}
	}
	return nil
}
