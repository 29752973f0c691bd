//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http/httptest"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
)

const podSecurityLabel = "pod-security.kubernetes.io/enforce"

// team is a namespace at the restricted Pod Security level, with an agent that may read only that namespace.
// A test adjusts the objects and then calls start.
type team struct {
	t         testing.TB
	name      string
	namespace *corev1.Namespace
	binding   *rbacv1.RoleBinding
	agent     *v1alpha1.GrafanaAgent
	instance  *v1alpha1.MetricsInstance
}

func newTeam(t testing.TB, prefix string) *team {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: prefix + "-", Labels: map[string]string{podSecurityLabel: "restricted"},
	}}
	create(t, namespace)
	name := namespace.Name
	t.Cleanup(func() { require.NoError(t, cluster.Delete(context.Background(), namespace)) })
	explainFailure(t, name)
	create(t, &corev1.ServiceAccount{ObjectMeta: named(name, "collector")})

	everything := &metav1.LabelSelector{}
	return &team{
		t: t, name: name, namespace: namespace,
		binding: &rbacv1.RoleBinding{
			ObjectMeta: named(name, "collector"),
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "gleaner-collector"}, // The quick start's.
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: name, Name: "collector"}},
		},
		agent: &v1alpha1.GrafanaAgent{ObjectMeta: named(name, "agent"), Spec: v1alpha1.GrafanaAgentSpec{
			ServiceAccountName: "collector",
			Metrics:            v1alpha1.MetricsSpec{InstanceSelector: everything},
		}},
		instance: &v1alpha1.MetricsInstance{ObjectMeta: named(name, "instance"), Spec: v1alpha1.MetricsInstanceSpec{
			RemoteWrite:            []v1alpha1.RemoteWrite{{URL: storeWriteURL}},
			ServiceMonitorSelector: everything,
		}},
	}
}

// start creates the agent and waits until it is ready.
func (m *team) start() {
	m.t.Helper()
	create(m.t, m.binding, m.agent, m.instance)
	m.awaitReady()
}

func (m *team) awaitReady() {
	m.t.Helper()
	m.awaitCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, "")
}

// awaitCondition waits for a condition of the current generation whose message has the text.
func (m *team) awaitCondition(kind string, status metav1.ConditionStatus, text string) {
	m.t.Helper()
	eventually(m.t, fmt.Sprintf("the agent has %s=%s", kind, status), func(c *assert.CollectT) {
		agent := get(c, &v1alpha1.GrafanaAgent{ObjectMeta: named(m.name, m.agent.Name)})
		require.Equal(c, agent.Generation, agent.Status.ObservedGeneration)
		condition := meta.FindStatusCondition(agent.Status.Conditions, kind)
		require.NotNil(c, condition)
		require.Equal(c, status, condition.Status, condition.Message)
		require.Contains(c, condition.Message, text)
	})
}

// expose puts the servers behind a Service, and returns a monitor that would scrape them every second.
func (m *team) expose(job string, servers ...*httptest.Server) *promv1.ServiceMonitor {
	m.t.Helper()
	service, endpoints := serviceFor(m.name, job, servers...)
	create(m.t, append(endpoints, service)...)
	return &promv1.ServiceMonitor{
		TypeMeta:   metav1.TypeMeta{APIVersion: promv1.SchemeGroupVersion.String(), Kind: promv1.ServiceMonitorsKind},
		ObjectMeta: named(m.name, job),
		Spec: promv1.ServiceMonitorSpec{
			Selector:  metav1.LabelSelector{MatchLabels: service.Labels},
			Endpoints: []promv1.Endpoint{{Port: "http", Interval: "1s"}},
		},
	}
}

// monitor starts a target, with a ServiceMonitor for it.
func (m *team) monitor(job string) *target {
	m.t.Helper()
	e := &target{}
	create(m.t, m.expose(job, serve(m.t, e.scrape)))
	return e
}

func secretKey(name, key string) corev1.SecretKeySelector {
	return corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Key: key}
}

// login creates a Secret with the password of the user "gleaner".
func (m *team) login(password string) (*corev1.Secret, *promv1.BasicAuth) {
	m.t.Helper()
	secret := &corev1.Secret{ObjectMeta: named(m.name, "login"), StringData: map[string]string{"user": "gleaner", "password": password}}
	create(m.t, secret)
	return secret, &promv1.BasicAuth{Username: secretKey(secret.Name, "user"), Password: secretKey(secret.Name, "password")}
}

// series selects the job's scrape_number, as this team's agent labels it.
func (m *team) series(job string) string {
	return fmt.Sprintf(`scrape_number{cluster="%s/%s", job=%q}`, m.name, m.agent.Name, job)
}

// awaitDelivery waits until a scrape that has not happened yet is in the store.
func (m *team) awaitDelivery(job string, e *target) {
	m.t.Helper()
	awaitSamples(m.t, fmt.Sprintf("%s > %d", m.series(job), len(e.scrapes())))
}

func (m *team) pod() corev1.Pod {
	m.t.Helper()
	return only(m.t, collectors(m.t, m.name, m.agent.Name))
}

// requireUndisturbed checks that the pod is still the same, and that no rollout is on its way to it.
func (m *team) requireUndisturbed(before corev1.Pod) {
	m.t.Helper()
	after := m.pod()
	require.Equal(m.t, before.UID, after.UID)
	require.Nil(m.t, after.DeletionTimestamp)
	require.Equal(m.t, containerID(m.t, before), containerID(m.t, after))
	set := get(m.t, &appsv1.StatefulSet{ObjectMeta: named(m.name, m.agent.Name)})
	require.Equal(m.t, before.Labels[appsv1.StatefulSetRevisionLabel], set.Status.UpdateRevision)
}

func collectors(t require.TestingT, namespace, agent string) []corev1.Pod {
	return pods(t, namespace, client.MatchingLabels{"operator.agent.grafana.com/name": agent, "operator.agent.grafana.com/type": "metrics"})
}
