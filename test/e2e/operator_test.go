//go:build e2e

package e2e

// These tests disturb the one operator, so they are not parallel, and each leaves it as it was.

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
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
	for line := range strings.Lines(logsOf(t, only(t, operators(t)))) {
		require.NotRegexp(t, `system:serviceaccount:gleaner:gleaner-operator\W+ cannot`, line)
	}
}

func TestAloneQueuedSamplesOutliveACrashWithNoOperator(t *testing.T) {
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

	crash(t, m.pod())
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

func TestAloneARestartAndAQuietClusterWriteOnlyTheLease(t *testing.T) {
	m := newTeam(t, "quiet")
	_, m.instance.Spec.RemoteWrite[0].BasicAuth = m.login("password")
	app := m.monitor("app")
	invalid, locked := m.expose("invalid"), m.expose("locked")
	invalid.Spec.Endpoints[0].RelabelConfigs = []promv1.RelabelConfig{{Action: "dropequal"}}
	locked.Spec.Endpoints[0].Authorization = &promv1.SafeAuthorization{Credentials: new(secretKey("absent", "token"))}
	unselected := &promv1.PodMonitor{ObjectMeta: named(m.name, "unselected")}
	create(t, invalid, locked, unselected)
	m.start()
	m.awaitCondition(v1alpha1.ConditionAccepted, metav1.ConditionFalse, "")

	// Other tests' namespaces may still be on their way out.
	ours := func() []write {
		return writesIn(t, "", operatorNamespace, "kube-system", "monitoring", "sample", "exporters", m.name)
	}
	var before []write
	for deadline := time.Now().Add(patience); len(before) != len(ours()); app.awaitScrapes(t, 3) {
		before = ours()
		require.True(t, time.Now().Before(deadline), "the operator never stops writing: %v", before[len(before)-1])
	}
	require.Contains(t, fmt.Sprint(before), "statefulsets "+m.name+"/agent", "the audit log misses writes")

	// None of this is news to any agent, though some of it starts a pass.
	create(t, &corev1.Secret{ObjectMeta: named(m.name, "unrelated")}, &rbacv1.Role{ObjectMeta: named(m.name, "unrelated")})
	edit(t, m.namespace, func() { m.namespace.Labels["unrelated"] = "yes" })
	run(t, "kubectl", "annotate", "--overwrite", "node", nodeName, "unrelated="+m.name)
	app.awaitScrapes(t, 3)
	require.Empty(t, ours()[len(before):], "in a quiet cluster")

	run(t, "kubectl", "delete", "pod", only(t, operators(t)).Name, "--namespace", operatorNamespace)
	awaitOperators(t, 1)
	eventually(t, "the new operator has been over everything", func(c *assert.CollectT) {
		metrics := pageOf(c, only(c, operators(c)), "8080", "/metrics")
		require.Contains(c, metrics, `gleaner_agent_ready{agent="main",agent_namespace="monitoring"} 1`)
		require.Contains(c, metrics, fmt.Sprintf(`gleaner_agent_rejected_objects{agent="agent",agent_namespace=%q} 2`, m.name))
		require.Regexp(c, `controller_runtime_reconcile_time_seconds_count{controller="kubelet"} [1-9]`, metrics)
	})
	app.awaitScrapes(t, 3)
	require.Empty(t, ours()[len(before):], "after a restart")
}

func TestAloneOperatorAndCollectorsUnderNamespacedRoles(t *testing.T) {
	helm := func(args ...string) {
		run(t, "helm", append(args, "--namespace", operatorNamespace, "--force-conflicts")...)
		awaitOperators(t, 1)
	}
	m, tenant := newTeam(t, "confined"), newTeam(t, "confined-tenant")
	t.Cleanup(func() { helm("rollback", "gleaner") })
	helm("upgrade", "gleaner", "deploy/chart", "--reuse-values", "--set", "rbac.clusterWide=false,kubeletService.enabled=false",
		"--set", "exporters.registry="+mirror,
		"--set-json", fmt.Sprintf("namespaces=[%q,%q]", m.name, tenant.name))
	require.NotContains(t, run(t, "kubectl", "get", "clusterrolebindings", "--output=wide"), "gleaner/gleaner-operator")
	requireDenied(t, "gleaner:gleaner-operator", "get", "secrets", "monitoring")

	// The tenant's binding is its consent, and lets the same collector discover there.
	tenant.binding.Subjects = m.binding.Subjects
	create(t, tenant.binding)
	m.instance.Spec.ServiceMonitorNamespaceSelector = &metav1.LabelSelector{}
	own, theirs := m.monitor("own"), tenant.monitor("theirs")
	requireMirrored := m.mirroredExporter()
	m.start()
	requireMirrored()
	m.awaitDelivery("own", own)
	m.awaitDelivery("theirs", theirs)

	// A rollout and an Event take permissions of their own.
	invalid := tenant.expose("invalid")
	invalid.Spec.Endpoints[0].RelabelConfigs = []promv1.RelabelConfig{{Action: "dropequal"}}
	create(t, invalid)
	edit(t, m.agent, func() { m.agent.Spec.PortName = "renamed" })
	m.awaitCondition(v1alpha1.ConditionAccepted, metav1.ConditionFalse, "dropequal")
	m.awaitReady()
	m.awaitDelivery("theirs", theirs)
	require.Contains(t, run(t, "kubectl", "get", "events", "--namespace", tenant.name), "dropequal")

	requireOperatorWasNeverForbidden(t)
	require.JSONEq(t, "[]", pageOf(t, m.pod(), "8080", "/api/v1/problems"))
	require.NotRegexp(t, "(?i)forbidden", logsOf(t, m.pod()))

	// A team that shuts the operator out, as by deleting its namespace, holds up no other.
	run(t, "kubectl", "delete", "rolebindings", "--all", "--wait=false", "--namespace", tenant.name)
	m.awaitDelivery("shut-out", m.monitor("shut-out"))
	run(t, "kubectl", "delete", "pod", only(t, operators(t)).Name, "--namespace", operatorNamespace)
	m.awaitDelivery("restarted", m.monitor("restarted"))
}
