//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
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

	task := regexp.MustCompile(containerID(t, pod) + `\s+(\d+)`).FindStringSubmatch(run(t, "ctr", "--namespace=k8s.io", "tasks", "list"))
	require.NotNil(t, task, "containerd runs no task for %s", pod.Name)
	status, err := os.ReadFile("/proc/" + task[1] + "/status")
	require.NoError(t, err)
	require.Contains(t, string(status), fmt.Sprintf("Uid:\t%d\t", uid))
	mounts, err := os.ReadFile("/proc/" + task[1] + "/mounts")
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
	key := func(name string) corev1.SecretKeySelector {
		return corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: "login"}, Key: name}
	}
	login := &promv1.BasicAuth{Username: key("user"), Password: key("password")}

	// Both the target and the store ask for the password.
	m := newTeam(t, "rotation")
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
	secret := &corev1.Secret{ObjectMeta: named(m.name, "login"), StringData: map[string]string{"user": "gleaner", "password": "first"}}
	create(t, secret, monitor)
	m.start()
	m.awaitDelivery("app", app)
	before := m.pod()

	password.Store("second")
	edit(t, secret, func() { secret.Data["password"] = []byte("second") })

	m.awaitDelivery("app", app)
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
}
