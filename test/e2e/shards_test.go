//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// spread is enough targets that each of three shards all but surely has some.
const spread = 36

// spreadTargets starts targets behind one ServiceMonitor.
func (m *team) spreadTargets(job string) (targets []*target) {
	var servers []*httptest.Server
	for range spread {
		e := &target{}
		targets, servers = append(targets, e), append(servers, serve(m.t, e.scrape))
	}
	create(m.t, m.expose(job, servers...))
	return targets
}

// selfShardingTargets starts targets of an additional job that picks its own share.
func (m *team) selfShardingTargets(job string) (targets []*target) {
	var addresses []string
	for range 12 {
		e := &target{}
		targets, addresses = append(targets, e), append(addresses, fmt.Sprintf("%q", serve(m.t, e.scrape).Listener.Addr()))
	}
	create(m.t, &corev1.Secret{ObjectMeta: named(m.name, job), StringData: map[string]string{"jobs": fmt.Sprintf(`
- job_name: %s
  scrape_interval: 1s
  static_configs: [{targets: [%s]}]
  relabel_configs:
  - {action: hashmod, source_labels: [__address__], modulus: $(SHARDS), target_label: __tmp_shard}
  - {action: keep, source_labels: [__tmp_shard], regex: "$(SHARD)"}`, job, strings.Join(addresses, ", "))}})
	m.instance.Spec.AdditionalScrapeConfigs = &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: job}, Key: "jobs"}
	return targets
}

func (m *team) scale(shards int) {
	run(m.t, "kubectl", "scale", "grafanaagent", m.agent.Name, "--namespace", m.name, fmt.Sprint("--replicas=", shards))
}

func (m *team) awaitScaled(pods int) {
	m.t.Helper()
	m.awaitCondition(v1alpha1.ConditionScaled, metav1.ConditionTrue, "")
	eventually(m.t, "only the wanted pods are left", func(c *assert.CollectT) { require.Len(c, collectors(c, m.name, m.agent.Name), pods) })
}

// requireEveryScrapeOnce checks that the store has each scrape that the targets have served, an
// interval after the one before, and no stale marker.
func (m *team) requireEveryScrapeOnce(job string, targets []*target) {
	m.t.Helper()
	awaitSamples(m.t, fmt.Sprintf("count(timestamp(%s) > %d) == %d", m.series(job), time.Now().Unix()+1, len(targets)))
	up := strings.Replace(m.series(job), "scrape_number", "up", 1)
	failed := map[model.LabelValue]int{} // On a loaded machine, some time out.
	for _, series := range query[model.Matrix](m.t, up+"[30m]") {
		for i, attempt := range series.Values {
			failed[series.Metric[model.InstanceLabel]] += 1 - int(attempt.Value)
			pause := attempt.Timestamp.Sub(series.Values[max(i-1, 0)].Timestamp)
			require.LessOrEqual(m.t, pause, longestPause, "before %v in %v", attempt, series)
			// Only a late scrape is off the phase, so between two that are on it, none may be left out.
			if i > 2 && pause%time.Second == 0 && attempt.Timestamp%250 == 0 {
				require.Equal(m.t, time.Second, pause, "before %v in %v", attempt, series)
			}
		}
		elapsed := series.Values[len(series.Values)-1].Timestamp.Sub(series.Values[0].Timestamp)
		require.LessOrEqual(m.t, len(series.Values), int(elapsed.Seconds())+3, "scrapes were made twice: %v", series)
	}
	all := query[model.Matrix](m.t, m.series(job)+"[30m]")
	require.Len(m.t, all, len(targets))
	for _, series := range all {
		served := int(series.Values[len(series.Values)-1].Value)
		require.GreaterOrEqual(m.t, len(series.Values)+failed[series.Metric[model.InstanceLabel]], served, "a scrape is missing from %v", series)
	}
	// A stale marker shows only as steps at which the series has no value.
	for _, series := range query[model.Matrix](m.t, up+"[5m:100ms]") {
		steps := series.Values
		require.Equal(m.t, time.Duration(len(steps)-1)*100*time.Millisecond, steps[len(steps)-1].Timestamp.Sub(steps[0].Timestamp), "%v was marked stale", series.Metric)
	}
}

// lastScrapers returns the addresses that scrape the targets now.
func lastScrapers(targets []*target) (addresses []string) {
	for _, e := range targets {
		scrapes := e.scrapes()
		addresses = append(addresses, scrapes[len(scrapes)-1])
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func TestReshardingLeavesNoTrace(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "reshard")
	m.agent.Spec.Metrics.Shards = new(int32(2))
	m.instance.Spec.WriteStaleOnShutdown = new(true)
	ours, own := m.spreadTargets("app"), m.selfShardingTargets("own")
	m.start()
	before := collectors(t, m.name, m.agent.Name)

	// A real autoscaler, which has no metrics here and so only holds its minimum.
	autoscaler := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: named(m.name, "shards"), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.GrafanaAgentKind, Name: m.agent.Name},
		MinReplicas:    new(int32(3)), MaxReplicas: 3,
	}}
	create(t, autoscaler)
	m.awaitCondition(v1alpha1.ConditionScaled, metav1.ConditionFalse, "from 2 to 3")
	require.NoError(t, cluster.Delete(t.Context(), autoscaler))
	m.awaitScaled(3)
	require.Len(t, lastScrapers(ours), 3)
	for _, pod := range before {
		require.Equal(t, containerID(t, pod), containerID(t, *get(t, &corev1.Pod{ObjectMeta: named(m.name, pod.Name)})))
	}

	m.scale(1)
	m.awaitScaled(1)
	m.requireUndisturbed(before[0])
	require.Len(t, lastScrapers(slices.Concat(ours, own)), 1)
	m.requireEveryScrapeOnce("app", ours)
	m.requireEveryScrapeOnce("own", own)
}

func TestAShardIsRemovedThroughOutagesWithNothingLost(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "drain")
	var down, onlyFirstShard atomic.Bool
	m.agent.Spec.Metrics.Shards = new(int32(2))
	m.instance.Spec.RemoteFlushDeadline = "1s"
	gated := storeBehind(t, func(*http.Request) int {
		if down.Load() {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	// The second destination takes anything in any order, and counts what it gets from the shard that goes.
	var late atomic.Int32
	archive := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Shard") == "0":
		case onlyFirstShard.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			late.Add(1)
		}
	})
	m.instance.Spec.RemoteWrite = []v1alpha1.RemoteWrite{
		{URL: gated},
		{URL: archive.URL, Headers: map[string]string{"Shard": "$(SHARD)"}},
	}
	targets := m.spreadTargets("app")
	m.start()

	// While the store is down, the targets stay where their backlog is.
	down.Store(true)
	targets[0].awaitScrapes(t, 2)
	m.scale(1)
	m.awaitCondition(v1alpha1.ConditionScaled, metav1.ConditionFalse, "has samples queued")
	targets[0].awaitScrapes(t, 10)
	m.awaitCondition(v1alpha1.ConditionScaled, metav1.ConditionFalse, "has samples queued")
	down.Store(false)

	// An outage that starts too late to stop the hand-over keeps the removed shard, past its flush deadline.
	m.awaitCondition(v1alpha1.ConditionScaled, metav1.ConditionFalse, "shards at ")
	onlyFirstShard.Store(true)
	m.awaitCondition(v1alpha1.ConditionScaled, metav1.ConditionFalse, "delete StatefulSet agent-shard-1")
	targets[0].awaitScrapes(t, 3)
	require.Len(t, collectors(t, m.name, m.agent.Name), 2)
	late.Store(0)
	onlyFirstShard.Store(false)
	m.awaitScaled(1)
	require.Positive(t, late.Load())
	m.requireEveryScrapeOnce("app", targets)
}

func TestARolloutOfTwoReplicasLeavesNoGap(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "rollout")
	m.agent.Spec.Metrics.Replicas = new(int32(2))
	m.monitor("app")
	m.start()
	before := collectors(t, m.name, m.agent.Name)

	edit(t, m.agent, func() { m.agent.Spec.LogFormat = "json" })
	m.awaitReady()
	for i, pod := range collectors(t, m.name, m.agent.Name) {
		require.NotEqual(t, before[i].UID, pod.UID)
	}
	awaitSamples(t, fmt.Sprintf("count(timestamp(%s) > %d) == 2", m.series("app"), time.Now().Unix()))

	var times []model.Time
	for _, replica := range query[model.Matrix](t, m.series("app")+"[30m]") {
		for _, sample := range replica.Values {
			times = append(times, sample.Timestamp)
		}
	}
	slices.Sort(times)
	for i := 1; i < len(times); i++ {
		require.Less(t, times[i].Sub(times[i-1]), 1900*time.Millisecond, "neither replica scraped before %v", times[i].Time())
	}
}
