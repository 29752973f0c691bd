//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestRestrictedPodSecurityUnderAnyUID(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "any-uid")
	m.agent.Spec.SecurityContext = &corev1.PodSecurityContext{RunAsUser: new(int64(1000710000))}
	app := m.monitor("app")
	m.start()
	m.awaitDelivery("app", app)

	requireConfined(t, m.pod(), 1000710000)
	requireConfined(t, only(t, operators(t)), 1000680000) // hack/lab/e2e.sh installs the chart so.
}

// requireConfined asks the kernel, not the pod's spec, how the container runs.
func requireConfined(t *testing.T, pod corev1.Pod, uid int) {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: named("", pod.Namespace)}
	require.Equal(t, "restricted", get(t, namespace).Labels[podSecurityLabel])

	process := fmt.Sprint("/proc/", processID(t, pod))
	status, err := os.ReadFile(process + "/status")
	require.NoError(t, err)
	require.Contains(t, string(status), fmt.Sprintf("Uid:\t%d\t", uid))
	mounts, err := os.ReadFile(process + "/mounts")
	require.NoError(t, err)
	require.Regexp(t, `(?m)^\S+ / \S+ ro,`, string(mounts))
}

func TestRotatingAPasswordRestartsNoPod(t *testing.T) {
	t.Parallel()
	var password atomic.Value
	password.Store("first")
	authenticate := func(r *http.Request) int {
		if user, given, _ := r.BasicAuth(); user != "gleaner" || given != password.Load() {
			return http.StatusUnauthorized
		}
		return http.StatusOK
	}

	// Both the target and the store ask for the password.
	m := newTeam(t, "rotation")
	secret, login := m.login("first")
	app := &target{}
	monitor := m.expose("app", serve(t, func(w http.ResponseWriter, r *http.Request) {
		if status := authenticate(r); status != http.StatusOK {
			w.WriteHeader(status)
			return
		}
		app.scrape(w, r)
	}))
	monitor.Spec.Endpoints[0].BasicAuth = login
	m.instance.Spec.RemoteWrite[0].URL = storeBehind(t, authenticate)
	m.instance.Spec.RemoteWrite[0].BasicAuth = login
	create(t, monitor)
	m.start()
	m.awaitDelivery("app", app)
	before := m.pod()

	password.Store("second")
	edit(t, secret, func() { secret.Data["password"] = []byte("second") })

	m.awaitDelivery("app", app)
	m.requireUndisturbed(before)
}

func TestATargetAddedToTheExtraConfigRestartsNoPod(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "additional")
	first, second := &target{}, &target{}
	job := func(name string, e *target) string {
		return fmt.Sprintf("- {job_name: %s, scrape_interval: 1s, static_configs: [{targets: [%q]}]}\n", name, serve(t, e.scrape).Listener.Addr())
	}
	secret := &corev1.Secret{ObjectMeta: named(m.name, "extra-jobs"), Data: map[string][]byte{"jobs": []byte(job("first", first))}}
	m.instance.Spec.AdditionalScrapeConfigs = new(secretKey(secret.Name, "jobs"))
	create(t, secret)
	m.start()
	m.awaitDelivery("first", first)
	before := m.pod()
	revision := get(t, m.agent).Status.PlanRevision
	require.NotContains(t, before.Spec.String(), secret.Name, "a mounted Secret would take a minute to change")

	edit(t, secret, func() { secret.Data["jobs"] = append(secret.Data["jobs"], job("second", second)...) })
	m.awaitDelivery("second", second)
	eventually(t, "status names the plan that the collector runs", func(c *assert.CollectT) {
		published := get(c, m.agent).Status.PlanRevision
		require.NotEqual(c, revision, published)
		require.Contains(c, pageOf(c, before, "8080", "/metrics"), fmt.Sprintf("revision=%q", published))
	})
	m.requireUndisturbed(before)
}

func TestTwoShardsScrapeEachTargetOnce(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "shards")
	m.agent.Spec.Metrics.Shards = new(int32(2))
	var targets []*target
	var servers []*httptest.Server
	for range 24 { // The odds that one shard gets them all are one in eight million.
		e := &target{}
		targets, servers = append(targets, e), append(servers, serve(t, e.scrape))
	}
	create(t, m.expose("app", servers...))
	m.start()
	awaitSamples(t, fmt.Sprintf("count(%s >= 5) == %d", m.series("app"), len(targets)))

	owners := map[string]bool{}
	for _, e := range targets {
		owners[only(t, slices.Compact(e.scrapes()))] = true
	}
	shards := collectors(t, m.name, m.agent.Name)
	require.Len(t, shards, 2)
	require.Equal(t, map[string]bool{shards[0].Status.PodIP: true, shards[1].Status.PodIP: true}, owners)

	// GleanerTargetsUnowned adds these two up.
	page, seen := pageOf(t, shards[0], "8080", "/metrics"), 0
	for _, name := range []string{"prometheus_target_scrape_pool_targets", otherShardsMetric} {
		line := regexp.MustCompile(name + `{instance_name=".+",scrape_job=".+"} (\d+)`).FindStringSubmatch(page)
		require.NotNil(t, line, name)
		count, err := strconv.Atoi(line[1])
		require.NoError(t, err)
		seen += count
	}
	require.Equal(t, len(targets), seen)
}
