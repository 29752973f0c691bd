//go:build e2e

package e2e

// These tests disturb the one operator, so they are not parallel, and each leaves it as it was.

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const operatorNamespace = "gleaner"

func operators(t require.TestingT) []corev1.Pod {
	return pods(t, operatorNamespace, client.MatchingLabels{"app.kubernetes.io/name": "gleaner-operator"})
}

// awaitOperators waits until that many are ready and all others are gone.
func awaitOperators(t *testing.T, replicas int) {
	t.Helper()
	run(t, "kubectl", "rollout", "status", "deployment/gleaner-operator", "--namespace", operatorNamespace, "--timeout", patience.String())
	eventually(t, "old operator pods are gone", func(c *assert.CollectT) { require.Len(c, operators(c), replicas) })
}

func scaleOperator(t *testing.T, replicas int) {
	t.Helper()
	scale := func(replicas int) {
		run(t, "kubectl", "scale", "deployment/gleaner-operator", "--namespace", operatorNamespace, fmt.Sprint("--replicas=", replicas))
		awaitOperators(t, replicas)
	}
	t.Cleanup(func() { scale(1) })
	scale(replicas)
}

// requireOperatorWasNeverForbidden finds gaps in the chart's RBAC that nothing else shows, such as a lost Event.
func requireOperatorWasNeverForbidden(t *testing.T) {
	t.Helper()
	logs := run(t, "kubectl", "logs", only(t, operators(t)).Name, "--namespace", operatorNamespace)
	require.NotEmpty(t, logs)
	for line := range strings.Lines(logs) {
		require.NotRegexp(t, `system:serviceaccount:gleaner:gleaner-operator\W+ cannot`, line)
	}
}

func TestQueuedSamplesOutliveACrashWithNoOperator(t *testing.T) {
	var outage atomic.Bool
	m := newTeam(t, "outage")
	m.instance.Spec.RemoteWrite[0].URL = storeBehind(t, func(*http.Request) int {
		if outage.Load() {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	app := m.monitor("app")
	m.start()
	m.awaitDelivery("app", app)

	outage.Store(true)
	scaleOperator(t, 0)
	first := app.awaitScrapes(t, 1)
	last := app.awaitScrapes(t, 5)
	app.awaitScrapes(t, 3) // A crash may lose the last second's samples, which are not on disk yet.
	require.Empty(t, query[model.Vector](t, fmt.Sprintf("%s >= %d", m.series("app"), first)), "the store is not cut off")

	run(t, "ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL", containerID(t, m.pod()))
	eventually(t, "the container is back", func(c *assert.CollectT) {
		status := only(c, only(c, collectors(c, m.name, m.agent.Name)).Status.ContainerStatuses)
		require.EqualValues(c, 1, status.RestartCount)
		require.True(c, status.Ready)
	})
	outage.Store(false)
	m.awaitDelivery("app", app)

	var stored []int
	for _, point := range only(t, query[model.Matrix](t, m.series("app")+"[30m]")).Values {
		stored = append(stored, int(point.Value))
	}
	for number := first; number <= last; number++ {
		require.Contains(t, stored, number)
	}
}

// leader returns the name of the pod that holds the lease.
func leader(t require.TestingT) string {
	holder := get(t, &coordinationv1.Lease{ObjectMeta: named(operatorNamespace, "gleaner-operator")}).Spec.HolderIdentity
	require.NotNil(t, holder)
	pod, _, _ := strings.Cut(*holder, "_")
	return pod
}

func TestStandbyTakesOverFromTheLeader(t *testing.T) {
	m := newTeam(t, "failover")
	m.start()
	collector := m.pod()
	first := only(t, operators(t))
	scaleOperator(t, 2)
	require.Equal(t, first.Name, leader(t))

	// With the node cordoned, no replacement can start: only the standby is left to lead.
	run(t, "kubectl", "cordon", nodeName)
	t.Cleanup(func() { run(t, "kubectl", "uncordon", nodeName) })
	require.NoError(t, cluster.Delete(t.Context(), &first))
	eventually(t, "the standby leads", func(c *assert.CollectT) { require.NotContains(c, []string{"", first.Name}, leader(c)) })

	m.awaitDelivery("late", m.monitor("late"))
	m.requireUndisturbed(collector)
}

func TestOperatorConfinedToANamespace(t *testing.T) {
	upgrade := func(namespaces string) {
		run(t, "helm", "upgrade", "gleaner", "deploy/chart", "--namespace", operatorNamespace,
			"--reuse-values", "--force-conflicts", "--set-json", "namespaces="+namespaces)
		awaitOperators(t, 1)
	}
	t.Cleanup(func() { upgrade("[]") })
	m := newTeam(t, "confined")
	upgrade(fmt.Sprintf("[%q]", m.name))
	requireDenied(t, "gleaner:gleaner-operator", "get", "secrets", "monitoring")

	app := m.monitor("app")
	m.start()
	m.awaitDelivery("app", app)
	requireOperatorWasNeverForbidden(t)
}
