//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// requireFailsUntilFixed creates the agent, and expects the cause in the condition and in Ready.
// After fix, samples must flow with no other help.
func (m *team) requireFailsUntilFixed(condition, cause string, fix func()) {
	m.t.Helper()
	app := m.monitor("app")
	create(m.t, m.agent, m.instance)
	m.awaitCondition(condition, metav1.ConditionFalse, cause)
	m.awaitCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, cause)

	fix()
	m.awaitReady()
	m.awaitDelivery("app", app)
}

func TestConditionsCarryABadImage(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "bad-image")
	m.agent.Spec.Image = new("localhost/missing:v1")
	create(t, m.binding)
	m.requireFailsUntilFixed(v1alpha1.ConditionAvailable, "localhost/missing:v1", func() {
		edit(t, m.agent, func() { m.agent.Spec.Image = nil })
	})
}

func TestConditionsCarryAQuota(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "quota")
	quota := &corev1.ResourceQuota{
		ObjectMeta: named(m.name, "no-pods"),
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}},
	}
	create(t, m.binding, quota)
	eventually(t, "the quota is in force", func(c *assert.CollectT) { require.NotEmpty(c, get(c, quota).Status.Used) })
	m.requireFailsUntilFixed(v1alpha1.ConditionAvailable, "exceeded quota: no-pods", func() {
		require.NoError(t, cluster.Delete(t.Context(), quota))
	})
}

func TestConditionsCarryAPodSecurityRefusal(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "pod-security")
	m.agent.Spec.Volumes = []corev1.Volume{{
		Name: "logs", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var/log"}},
	}}
	create(t, m.binding)
	m.requireFailsUntilFixed(v1alpha1.ConditionReady, "violates PodSecurity", func() {
		edit(t, m.namespace, func() { m.namespace.Labels[podSecurityLabel] = "privileged" })
	})
}

func TestConditionsCarryMissingRBAC(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "no-rbac")
	m.requireFailsUntilFixed(v1alpha1.ConditionPermitted, "services", func() { create(t, m.binding) })
}

func TestInvalidEditLeavesTheRunningPodAlone(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "invalid-edit")
	app := m.monitor("app")
	m.start()
	before := m.pod()

	edit(t, m.agent, func() {
		m.agent.Spec.VolumeMounts = []corev1.VolumeMount{{Name: "no-such-volume", MountPath: "/extra"}}
	})
	m.awaitCondition(v1alpha1.ConditionReconciled, metav1.ConditionFalse, "no-such-volume")
	m.awaitDelivery("app", app)
	m.requireUndisturbed(before)

	edit(t, m.agent, func() { m.agent.Spec.VolumeMounts = nil })
	m.awaitReady()
	m.requireUndisturbed(before)
}
