//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
)

const samplesPending, linesPending = "prometheus_remote_storage_samples_pending", "gleaner_logs_pending_entries"

// upgradeLoad has each kind of queue: on a claim and on the node, which outlive their pods, and on an emptyDir,
// which a stopping pod must drain.
type upgradeLoad struct {
	*testing.T
	durable                          *logTeam
	ephemeral                        *team
	ephemeralDown                    atomic.Bool
	durableSamples, ephemeralSamples *numberedSamples
	lines                            *numberedLines
}

func startUpgradeLoad(t *testing.T) *upgradeLoad {
	u := &upgradeLoad{T: t, durable: newLogTeam(t, "upgrade"), ephemeral: newTeam(t, "upgrade-ephemeral")}
	for m, down := range map[*team]*atomic.Bool{u.durable.team: &u.durable.down, u.ephemeral: &u.ephemeralDown} {
		write := &m.instance.Spec.RemoteWrite[0]
		write.QueueConfig = &v1alpha1.QueueConfig{MaxBackoff: "250ms"}
		write.URL = storeBehind(t, func(*http.Request) int {
			if down.Load() {
				return http.StatusServiceUnavailable
			}
			return http.StatusOK
		})
	}
	u.durableSamples, u.ephemeralSamples = u.durable.numberedSamples(500), u.ephemeral.numberedSamples(500)
	u.ephemeral.instance.Spec.RemoteFlushDeadline = patience.String()
	create(t, u.ephemeral.binding, u.ephemeral.agent, u.ephemeral.instance, u.durable.podLogs("app"))

	m := u.durable
	folder := filepath.Join("/var/lib", m.name) // It goes with the cluster.
	require.NoError(t, os.Mkdir(folder, 0o700))
	require.NoError(t, os.Chmod(folder, 0o777))
	size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	m.agent.Spec.Metrics.InstanceSelector = &metav1.LabelSelector{}
	m.agent.Spec.Storage = &promv1.StorageSpec{VolumeClaimTemplate: promv1.EmbeddedPersistentVolumeClaim{
		Spec: corev1.PersistentVolumeClaimSpec{StorageClassName: &m.name, Resources: corev1.VolumeResourceRequirements{Requests: size}},
	}}
	m.instance.Spec.RemoteFlushDeadline = "100ms"
	forMetrics := m.binding.DeepCopy()
	forMetrics.Name, forMetrics.RoleRef = "metrics", u.ephemeral.binding.RoleRef
	m.allowHostPaths()
	create(t, &corev1.PersistentVolume{ObjectMeta: named("", m.name), Spec: corev1.PersistentVolumeSpec{
		StorageClassName: m.name, Capacity: size, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: folder}},
	}}, forMetrics, m.binding, m.instance, m.logs, m.agent)
	u.lines = m.numberedLines("writer", 200)
	return u
}

// running waits for the pod of one side of an agent, and checks what its program says of its version.
func (u *upgradeLoad) running(m *team, side, version string) (pod corev1.Pod) {
	u.Helper()
	eventually(u, fmt.Sprintf("%s runs %s at version %s", m.name, side, version), func(c *assert.CollectT) {
		pod = only(c, pods(c, m.name, client.MatchingLabels{"operator.agent.grafana.com/type": side}))
		require.Equal(c, version, pod.Labels["app.kubernetes.io/version"], "the operator's version")
		require.Equal(c, localRepository+":"+version, pod.Spec.Containers[0].Image)
		require.True(c, only(c, pod.Status.ContainerStatuses).Ready)
		require.Contains(c, logsOf(c, pod), "version="+version)
	})
	return pod
}

// awaitStopping also takes a pod that has ended already.
func (u *upgradeLoad) awaitStopping(pod corev1.Pod) {
	u.Helper()
	eventually(u, pod.Name+" is stopping", func(c *assert.CollectT) {
		for _, now := range pods(c, pod.Namespace, pod.Labels) {
			require.False(c, now.UID == pod.UID && now.DeletionTimestamp == nil)
		}
	})
}

// across makes a change of version while the stores are down and every queue holds something.
func (u *upgradeLoad) across(from, to string, change func()) {
	u.Helper()
	durable := u.durable.team
	onClaim, onNode, onEmptyDir := u.running(durable, "metrics", from), u.running(durable, "logs", from), u.running(u.ephemeral, "metrics", from)
	u.durable.down.Store(true)
	u.ephemeralDown.Store(true)
	queuedLine, queuedScrape := u.lines.written()+1, u.durableSamples.awaitScrapes(u, 1)
	awaitBacklog(u, onClaim, samplesPending, 1000)
	awaitBacklog(u, onEmptyDir, samplesPending, 1000)
	awaitBacklog(u, onNode, linesPending, 200)

	change()
	u.awaitStopping(onEmptyDir)
	u.ephemeralDown.Store(false)
	u.awaitStopping(onNode)
	// A second signal spares the test the 20 s for which the log collector would try its store.
	eventually(u, "the old log collector has ended", func(c *assert.CollectT) {
		require.Error(c, exec.Command("ctr", "--namespace=k8s.io", "tasks", "kill", containerID(u, onNode)).Run())
	})

	u.running(u.ephemeral, "metrics", to)
	awaitBacklog(u, u.running(durable, "metrics", to), samplesPending, 1000)
	awaitBacklog(u, u.running(durable, "logs", to), linesPending, 200)
	require.NotContains(u, u.durableSamples.stored(u), queuedScrape, "the store was not cut off")
	require.Zero(u, u.lines.stored(u)[queuedLine], "the store was not cut off")
	u.durable.down.Store(false)
	u.requireAll()
}

func (u *upgradeLoad) requireAll() {
	u.Helper()
	scrapes := u.durableSamples.requireAll() + u.ephemeralSamples.requireAll()
	lines, repeats := u.lines.requireAll()
	u.Logf("The stores have all of %d scrapes and %d lines; %d lines came twice", scrapes, lines, repeats)
}

func TestAloneUpgradeAndRollBackUnderLoad(t *testing.T) {
	u := startUpgradeLoad(t)
	charts := []string{"OLD_CHART=" + writeBundle(t, "deploy", thisVersion, "0.0.1"), "CHART=" + nextRelease(t)}
	unselected := &v1alpha1.PodLogs{ObjectMeta: named(u.ephemeral.name, "unselected")}
	create(t, unselected)
	knowsField := func(want bool) {
		eventually(t, fmt.Sprint("the API server keeps the new field: ", want), func(c *assert.CollectT) {
			answer := run(c, "kubectl", "patch", "podlogs", unselected.Name, "--namespace", unselected.Namespace, "--type=merge",
				fmt.Sprintf(`--patch={"spec": {%q: "kept"}}`, nextField), "--output=jsonpath={.spec."+nextField+"}")
			require.Equal(c, want, answer == "kept", answer)
		})
	}
	knowsField(false)
	u.requireAll()

	var upgraded bool
	rollBack := func() {
		upgraded = false
		followInstallGuide(t, "## Roll back", ".", charts...)
	}
	t.Cleanup(func() {
		if upgraded {
			rollBack()
		}
		awaitQuickStartAt(t, thisVersion)
	})
	u.across(thisVersion, nextVersion, func() {
		upgraded = true
		followInstallGuide(t, "## Upgrade", ".", charts...)
	})
	knowsField(true)
	u.across(nextVersion, thisVersion, rollBack)
	knowsField(false)
}

// awaitQuickStartAt waits out the rollouts that a change of version brings to what the other tests use.
func awaitQuickStartAt(t *testing.T, version string) {
	t.Helper()
	awaitOperators(t, 1)
	eventually(t, "the quick start has settled", func(c *assert.CollectT) {
		for _, namespace := range []string{operatorNamespace, "monitoring", "logging", "exporters"} {
			for _, pod := range pods(c, namespace, client.MatchingLabels{}) {
				for _, container := range pod.Spec.Containers {
					if repository, tag, _ := strings.Cut(container.Image, ":"); repository == localRepository {
						require.Equal(c, version, tag, pod.Name)
						require.Nil(c, pod.DeletionTimestamp, pod.Name)
					}
				}
			}
		}
	})
	for namespace, object := range map[string]string{"monitoring": "grafanaagent/main", "logging": "grafanaagent/node", "exporters": "integration/node-exporter"} {
		run(t, "kubectl", "wait", object, "--namespace", namespace, "--for=condition=Ready", "--timeout", patience.String())
	}
}
