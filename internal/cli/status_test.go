package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/api/v1alpha1"
	api "gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/inspect/status"
)

func TestStatusCountsEachShardOnceAndEveryQueue(t *testing.T) {
	t.Parallel()
	r := newStatusRig(t)
	r.agent.Status.Shards = 2
	job := r.monitor("shop", "web", api.Counts{Up: 3, Dropped: 5})
	page := statusAnswer(http.StatusOK, api.Summary{Version: api.Version, Jobs: []api.JobSummary{job}, Destinations: []api.Destination{
		{Instance: "ops/primary", URL: "http://store", Pending: 10, PendingBytes: 1024, WaitingSeconds: 2, LastRefusal: "2020-01-01T00:00:00Z long ago"},
	}})
	for i := range 4 {
		r.pod(fmt.Sprint("main-", i), "metrics", i/2, page)
	}
	code, out, _ := r.run("status")
	assert.Zero(t, code)
	assert.Equal(t, `NAME STATE TARGETS UP DETAILS
GrafanaAgent ops/main ok 6/6 2 shards
├─ MetricsInstance ops/primary ok 6/6
│ ├─ ServiceMonitor shop/web ok 6/6
│ └─ → http://store ok 40 queued (4.0 KiB), the oldest for 2s
├─ Pod main-0 ok 3/3 shard 0, 1.0 KiB queued
├─ Pod main-1 ok 3/3 shard 0, 1.0 KiB queued
├─ Pod main-2 ok 3/3 shard 1, 1.0 KiB queued
└─ Pod main-3 ok 3/3 shard 1, 1.0 KiB queued

All is well.
`, out)
	_, out, _ = r.run("status", "-o", "json")
	assert.Contains(t, out, "\"up\": 6,\n\"dropped\": 5\n")
}

func TestStatusKeepsToTheNamespace(t *testing.T) {
	t.Parallel()
	r := newStatusRig(t)
	down := r.monitor("bank", "vault", api.Counts{Up: 1, Down: 1})
	down.TargetError = "refused\x1b[2J"
	r.pod("main-0", "metrics", 0, statusSummary(r.monitor("shop", "web", api.Counts{Up: 1}), down))
	r.monitor("bank", "bad", api.Counts{})
	r.instance.Status.Agents[0].Rejected = []v1alpha1.Rejection{{Kind: "ServiceMonitor", Namespace: "bank", Name: "bad", Message: "spec.x is wrong"}}
	r.monitor("far", "stray", api.Counts{})

	code, out, _ := r.run("status")
	assert.Zero(t, code, out)
	assert.NotContains(t, out, "bank")
	for _, args := range [][]string{{"status", "-A"}, {"status", "-n", "ops"}, {"status", "-n", "bank"}} {
		code, out, _ = r.run(args...)
		assert.Equal(t, 1, code)
		assert.Contains(t, out, `ServiceMonitor bank/vault broken 1/2 refused\x1b[2J`)
		assert.Contains(t, out, "ServiceMonitor bank/bad broken rejected: spec.x is wrong")
		assert.Contains(t, out, "gleaner explain servicemonitor/bad -n bank")
	}
	code, out, _ = r.run("status", "-n", "far")
	assert.Zero(t, code)
	assert.Regexp(t, "ServiceMonitor far/stray warning .*serviceMonitorNamespaceSelector", out)
	assert.NotContains(t, out, "GrafanaAgent")
	code, _, _ = r.run("status", "-n", "far", "--strict")
	assert.Equal(t, 1, code)

	r.forbidden = []string{"/metricsinstances"}
	_, out, _ = r.run("status", "-n", "far")
	assert.Contains(t, out, "ServiceMonitor far/stray unknown", "what is hidden may select it")
	assert.Contains(t, out, "not seen: you may not list metricsinstances")
}

func TestStatusReportsEachCollectorThatFailsAlone(t *testing.T) {
	t.Parallel()
	r := newStatusRig(t)
	r.pod("a-forbidden", "metrics", 0, statusForbidden)
	r.pod("b-old", "metrics", 0, http.NotFound)
	r.pod("c-new", "metrics", 0, statusAnswer(http.StatusOK, map[string]any{"version": 2, "jobs": "another shape"}))
	r.pod("d-cut-off", "metrics", 0, statusRefusal(apierrors.NewServiceUnavailable("no route to host")))
	r.pod("e-redirecting", "metrics", 0, http.RedirectHandler("/api/v1/namespaces/ops/pods/z-good:8080/proxy/x", http.StatusFound).ServeHTTP)
	r.pod("f-garbled", "metrics", 0, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"version":1,"jobs":[`) })
	crashing := r.pod("g-crashing", "metrics", 0, nil)
	crashing.Status.Conditions, crashing.Status.ContainerStatuses[0].State = nil, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	r.pod("z-good", "metrics", 0, statusSummary(r.monitor("shop", "web", api.Counts{Up: 2})))

	code, out, _ := r.run("status")
	assert.Equal(t, 1, code)
	for _, line := range []string{
		"ServiceMonitor shop/web ok 2/2",
		"a-forbidden unknown shard 0; may not be asked by you: that needs get on pods/proxy in ops",
		"b-old warning shard 0; has no such page",
		"c-new warning shard 0; serves pages of version 2",
		"d-cut-off warning shard 0; cannot be reached: no route to host",
		"e-redirecting warning shard 0; answered 302",
		"f-garbled warning shard 0; gave something else than a page",
		"g-crashing broken shard 0; is not running: CrashLoopBackOff",
	} {
		assert.Contains(t, out, line)
	}
}

func TestStatusGivesUpOnACollectorThatHangs(t *testing.T) {
	t.Parallel()
	r := newStatusRig(t)
	r.pod("slow", "metrics", 0, func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	client, err := collectors.New(&rest.Config{Host: r.serve(), Timeout: 50 * time.Millisecond})
	require.NoError(t, err)
	answers := collectors.Ask[api.Summary](t.Context(), client, []collectors.Pod{{Namespace: "ops", Name: "slow"}}, api.SummaryPath, nil)
	assert.Equal(t, collectors.TimedOut, answers[0].Failure.Reason)
}

func TestStatusOfALargeClusterIsShortAndAsksFewShippers(t *testing.T) {
	t.Parallel()
	r := newStatusRig(t)
	var jobs []api.JobSummary
	for i := range 1000 {
		jobs = append(jobs, r.monitor("shop", fmt.Sprint("app-", i), api.Counts{Up: 4}))
	}
	jobs[777].Error = "cannot start"
	r.pod("main-0", "metrics", 0, statusSummary(jobs...))
	for i := range status.MaxShippers + 20 {
		r.pod(fmt.Sprint("logs-", i), "logs", 0, statusSummary())
	}
	restarted := r.pod("logs-z", "logs", 0, statusAnswer(http.StatusOK, api.Summary{Version: api.Version, Problems: []string{"the disk is full"}}))
	restarted.Status.ContainerStatuses[0].RestartCount = 1

	code, out, _ := r.run("status")
	assert.Equal(t, 1, code)
	assert.Less(t, strings.Count(out, "\n"), 15, out)
	for _, line := range []string{"shop/app-777 broken 4/4 cannot start", "999 more monitors ok 3,996/3,996", "the disk is full", "21 log shippers not asked"} {
		assert.Contains(t, out, line)
	}
	assert.EqualValues(t, 1+status.MaxShippers, r.asked.Swap(0))
	_, out, _ = r.run("status", "--all", "--all-nodes")
	assert.Contains(t, out, "shop/app-999 ok")
	assert.EqualValues(t, len(r.pods), r.asked.Load())
}

func TestTargetsFallBackToAReplicaAndListDroppedOnesOnce(t *testing.T) {
	t.Parallel()
	r := newStatusRig(t)
	shard := func(pod string) http.HandlerFunc {
		return statusAnswer(http.StatusOK, api.Search{Version: api.Version, Matched: api.Counts{Up: 1, Dropped: 1}, Targets: []api.Target{
			{Job: "j", Namespace: "shop", Pod: pod, URL: "http://" + pod, Health: api.Up, Labels: map[string]string{"a": "\x1b]0;title\a"}},
			{Job: "j", Namespace: "shop", Pod: "shy", Health: api.Dropped, Error: "a rule drops it"},
		}})
	}
	r.pod("main-0", "metrics", 0, http.NotFound)
	r.pod("main-1", "metrics", 0, shard("web-1"))
	r.pod("main-2", "metrics", 1, shard("web-0"))
	r.pod("main-3", "metrics", 1, shard("web-0"))
	code, out, errs := r.run("targets", "--dropped", "--show-labels")
	assert.Zero(t, code, errs)
	assert.Equal(t, `NAMESPACE POD JOB URL HEALTH SCRAPED SAMPLES ERROR LABELS
shop shy j - dropped - - a rule drops it -
shop web-0 j http://web-0 up - - - a=\x1b]0;title\a
shop web-1 j http://web-1 up - - - a=\x1b]0;title\a
`, out)
	_, _, errs = r.run("targets", "--dropped", "--limit=1")
	assert.Contains(t, errs, "Listed 1 of 3 targets")

	r.pod("main-4", "metrics", 2, statusForbidden)
	code, out, errs = r.run("targets")
	assert.Equal(t, 1, code)
	assert.Contains(t, out, "web-1")
	assert.Contains(t, errs, "collector ops/main-4 may not be asked by you")

	r.forbidden = []string{"/v1/pods", "/shop/pods"}
	code, _, errs = r.run("targets")
	assert.Equal(t, 2, code)
	assert.Contains(t, errs, "--agent NAMESPACE/NAME")
	_, out, _ = r.run("targets", "--agent", "ops/main")
	assert.Contains(t, out, "web-1")
}

func TestAShardWithoutAPodIsNoticed(t *testing.T) {
	t.Parallel()
	r := newStatusRig(t)
	expect := func(want string, commands ...string) {
		for _, command := range commands {
			code, out, errs := r.run(command, "-A")
			assert.Equal(t, 1, code, command)
			assert.Contains(t, out+errs, want, command)
		}
	}
	r.agent.Status.Shards = 2
	expect("shard 0 and 1 more have no pod", "status", "targets", "top")
	r.pod("main-0", "metrics", 0, statusAnswer(http.StatusOK, map[string]int{"version": api.Version, "shards": 2}))
	expect("shard 1 has no pod", "status", "targets", "top")
	r.forbidden = []string{"/grafanaagents"}
	expect("GrafanaAgent ops/main: shard 1 has no pod", "targets", "top")

	r.forbidden, r.pods, r.agent.Spec.Metrics.Replicas = nil, nil, new(int32(0))
	code, _, errs := r.run("targets")
	assert.Zero(t, code, errs)
}

func TestStatusDoesNotVouchForShippersThatItLeftOut(t *testing.T) {
	t.Parallel()
	r := newStatusRig(t)
	r.agent.Status.Shards = 0
	for i := range status.MaxShippers + 1 {
		r.pod(fmt.Sprint("logs-", i), "logs", 0, statusSummary())
	}
	code, out, _ := r.run("status", "-A", "--strict")
	assert.Equal(t, 1, code)
	assert.Contains(t, out, "Nothing is wrong in what could be seen.")
	code, out, _ = r.run("status", "-A", "--strict", "--all-nodes")
	assert.Zero(t, code, out)
}

func TestYAMLKeepsHiddenMarksEscaped(t *testing.T) {
	t.Parallel()
	r := newStatusRig(t)
	r.pod("main-0", "metrics", 0, statusAnswer(http.StatusOK, api.Search{Version: api.Version, Targets: []api.Target{
		{Error: "a\u202eb", URL: "\u009b\U000e0041", Samples: 12345678},
	}}))
	code, out, errs := r.run("targets", "-o", "yaml")
	assert.Zero(t, code, errs)
	for _, line := range []string{`error: "a\u202eb"`, `url: "\x9B\U000E0041"`, "samples: 12345678"} {
		assert.Contains(t, out, line)
	}
}

func TestTopRanksAcrossShards(t *testing.T) {
	t.Parallel()
	r := newStatusRig(t)
	volume := func(series int) api.Volume { return api.Volume{Series: series, SamplesPerSecond: float64(series) / 10} }
	shard := func(own string) http.HandlerFunc {
		return statusAnswer(http.StatusOK, api.Usage{
			Version: api.Version,
			Jobs:    []api.JobUsage{{Job: "serviceMonitor/shop/web/0", Namespace: "shop", Targets: 1, Volume: volume(1000)}},
			Metrics: []api.MetricUsage{{Name: own, Volume: volume(600)}, {Name: "second_on_each", Volume: volume(400)}},
		})
	}
	for i := range 4 {
		r.pod(fmt.Sprint("main-", i), "metrics", i/2, shard(fmt.Sprint("only_on_", i/2)))
	}
	r.pod("logs-0", "logs", 0, statusAnswer(http.StatusOK, api.Usage{Version: api.Version, Pods: []api.PodUsage{
		{Namespace: "shop", Pod: "quiet", LogVolume: api.LogVolume{Lines: 9, Bytes: 9216, BytesPerSecond: 1024}},
		{Namespace: "shop", Pod: "loud", LogVolume: api.LogVolume{Lines: 3, Bytes: 3072, BytesPerSecond: 3072, LinesPerSecond: 3}},
	}}))
	code, out, _ := r.run("top", "--limit=1")
	assert.Zero(t, code)
	assert.Equal(t, `NAMESPACE SERIES SHARE SAMPLES/S TARGETS
shop 2,000 100.0% 200.0 2
(total) 2,000 100.0% 200.0 2

MONITOR SERIES SHARE SAMPLES/S TARGETS
ServiceMonitor shop/web 2,000 100.0% 200.0 2
(total) 2,000 100.0% 200.0 2

METRIC SERIES SHARE SAMPLES/S
second_on_each 800 40.0% 80.0
(total) 2,000 100.0% 200.0

POD LOG BYTES/S SHARE LINES/S BYTES LINES
shop/loud 3.0 KiB 75.0% 3.0 3.0 KiB 3
(total) 4.0 KiB 100.0% 3.0 12 KiB 12
`, out)
	r.asked.Store(0)
	r.run("top", "metrics")
	assert.EqualValues(t, 2, r.asked.Load(), "one replica of each shard, and no shipper")
}

func TestTargetsAndTopRefuseBadFlags(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"use up, down":   {"targets", "--health=ill"},
		"selector":       {"targets", "-l", "a b"},
		"KIND/NAME":      {"targets", "--monitor=pod/web"},
		"NAMESPACE/NAME": {"top", "--agent=main"},
		"limit is -1":    {"top", "--limit=-1"},
		`"nodes"`:        {"top", "nodes"},
	} {
		code, _, errs := newStatusRig(t).run(args...)
		assert.Equal(t, 2, code, args)
		assert.Contains(t, errs, want)
	}
}
