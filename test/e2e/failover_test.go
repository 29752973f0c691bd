//go:build e2e

package e2e

// Like those in operator_test.go, these tests are not parallel.

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// leader returns the name of the pod that holds the lease.
func leader(t require.TestingT) string {
	holder := get(t, &coordinationv1.Lease{ObjectMeta: named(operatorNamespace, "gleaner-operator")}).Spec.HolderIdentity
	require.NotNil(t, holder)
	pod, _, _ := strings.Cut(*holder, "_")
	return pod
}

// duringCreation calls act while the API server is admitting the namespace's Secret of that name.
func duringCreation(t *testing.T, namespace, secret string, act func()) {
	t.Helper()
	var called atomic.Bool
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, request admission.Request) admission.Response {
		called.Store(true)
		if request.Name == secret {
			act()
		}
		return admission.Allowed("")
	})})
	t.Cleanup(server.Close)
	hook := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: named("", namespace), Webhooks: []admissionv1.ValidatingWebhook{{
		Name: "e2e.gleaner.dev", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(admissionv1.SideEffectClassNone),
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
		ClientConfig: admissionv1.WebhookClientConfig{
			URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		},
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Create},
			Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"secrets"}},
		}},
	}}}
	create(t, hook)
	t.Cleanup(func() { require.NoError(t, cluster.Delete(context.Background(), hook)) })
	eventually(t, "the webhook is in force", func(c *assert.CollectT) {
		require.NoError(c, cluster.Create(t.Context(), &corev1.Secret{ObjectMeta: named(namespace, "trial")}, client.DryRunAll))
		require.True(c, called.Load())
	})
}

func TestAloneStandbysTakeOverFromAStoppedAndAKilledLeader(t *testing.T) {
	m, newcomer := newTeam(t, "failover"), newTeam(t, "half-installed")
	app := m.monitor("app")
	first := only(t, operators(t))
	scaleOperator(t, 3)
	m.start()
	collector := m.pod()
	require.Equal(t, first.Name, leader(t))

	// With the node cordoned, no replacement can start: only standbys are left to lead.
	run(t, "kubectl", "cordon", nodeName)
	t.Cleanup(func() { run(t, "kubectl", "uncordon", nodeName) })
	successorOf := func(old *corev1.Pod) *corev1.Pod {
		require.NoError(t, cluster.Delete(t.Context(), old))
		eventually(t, "a standby leads", func(c *assert.CollectT) { require.NotContains(c, []string{"", old.Name}, leader(c)) })
		return get(t, &corev1.Pod{ObjectMeta: named(operatorNamespace, leader(t))})
	}
	second := successorOf(&first)
	m.awaitDelivery("after-stop", m.monitor("after-stop"))

	process := processID(t, *second)
	var killed atomic.Bool
	duringCreation(t, newcomer.name, "agent-plan-2-of-4", sync.OnceFunc(func() {
		killed.Store(assert.NoError(t, syscall.Kill(process, syscall.SIGKILL)))
	}))
	create(t, newcomer.binding, newcomer.agent, newcomer.instance)
	eventually(t, "the leader is killed with half a plan written", func(c *assert.CollectT) { require.True(c, killed.Load()) })
	afterKill, newcomers := m.monitor("after-kill"), newcomer.monitor("app")
	third := successorOf(second)
	run(t, "kubectl", "uncordon", nodeName)

	newcomer.awaitReady()
	newcomer.awaitDelivery("app", newcomers)
	m.awaitDelivery("after-kill", afterKill)
	m.requireUnbroken(app)
	m.requireUndisturbed(collector)
	var writers []string
	for _, w := range writesIn(t, m.name, newcomer.name) {
		writers = append(writers, w.pod())
	}
	require.Equal(t, []string{first.Name, second.Name, third.Name}, slices.Compact(writers), "only the leader writes")
}

// cutOffAPIServer drops what pods send to it, until restore is called. The node and the test still reach it.
func cutOffAPIServer(t *testing.T) (restore func()) {
	t.Helper()
	run(t, "nft", `add table ip partition; add chain ip partition input { type filter hook input priority 0; };
		add rule ip partition input iifname pods0 tcp dport 6443 drop`)
	restore = sync.OnceFunc(func() { run(t, "nft", "delete table ip partition") })
	t.Cleanup(restore)
	return restore
}

func TestAloneCollectionGoesOnWithoutTheAPIServer(t *testing.T) {
	steady, restarted := newTeam(t, "cut-off"), newTeam(t, "cut-off-restarted")
	app, discovered, static := steady.monitor("app"), restarted.monitor("discovered"), &target{}
	restarted.instance.Spec.ProbeSelector = &metav1.LabelSelector{}
	create(t, restarted.binding, restarted.agent, restarted.instance, &promv1.Probe{ObjectMeta: named(restarted.name, "static"), Spec: promv1.ProbeSpec{
		JobName: "static", Interval: "1s", ProberSpec: promv1.ProberSpec{URL: serve(t, static.scrape).Listener.Addr().String()},
		Targets: promv1.ProbeTargets{StaticConfig: &promv1.ProbeTargetStaticConfig{Targets: []string{"site"}}},
	}})
	steady.start()
	restarted.awaitReady()
	steady.awaitDelivery("app", app)
	restarted.awaitDelivery("static", static)
	collector, operator := steady.pod(), only(t, operators(t))

	restore := cutOffAPIServer(t)
	late := steady.monitor("late")
	crash(t, restarted.pod())
	restarted.awaitDelivery("static", static)
	require.Contains(t, logsOf(t, restarted.pod()), "Running the stored plan")
	eventually(t, "the operator, unable to renew its lease, has stepped down", func(c *assert.CollectT) {
		status := only(c, get(c, operator.DeepCopy()).Status.ContainerStatuses)
		require.Contains(c, fmt.Sprint(status.State.Terminated, status.LastTerminationState.Terminated), "leader election lost")
	})
	steady.awaitDelivery("app", app)
	require.Empty(t, late.scrapes(), "the API server is not cut off")

	restore()
	steady.awaitDelivery("late", late)
	restarted.awaitDelivery("discovered", discovered)
	restarted.awaitReady()
	steady.requireUnbroken(app)
	steady.requireUndisturbed(collector)
	awaitOperators(t, 1)
}
