//go:build e2e

package e2e

import (
	"context"
	"path/filepath"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// A StatefulSet's claim templates cannot change, so each edit here replaces it.
func TestStorageCanBeAddedAndChanged(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "storage")
	app := m.monitor("app")
	m.start()
	before := m.pod()
	size := func(text string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(text)}
	}
	claim := func(request string) {
		edit(t, m.agent, func() {
			m.agent.Spec.Storage = &promv1.StorageSpec{VolumeClaimTemplate: promv1.EmbeddedPersistentVolumeClaim{
				Spec: corev1.PersistentVolumeClaimSpec{StorageClassName: &m.name, Resources: corev1.VolumeResourceRequirements{Requests: size(request)}},
			}}
		})
	}

	claim("1Gi")
	m.awaitCondition(v1alpha1.ConditionReconciled, metav1.ConditionFalse, "no StorageClass or PersistentVolume")
	m.requireUndisturbed(before)

	// The folder is root's, as one that the Grafana Agent wrote to is.
	folder := t.TempDir()
	t.Cleanup(func() { // The collector must stop writing before the folder is removed.
		require.NoError(t, cluster.Delete(context.Background(), m.agent))
		run(t, "kubectl", "wait", "--namespace", m.name, "--for=delete", "pod/agent-0", "--timeout=2m")
	})
	create(t, &corev1.PersistentVolume{ObjectMeta: named("", m.name), Spec: corev1.PersistentVolumeSpec{
		StorageClassName: m.name, Capacity: size("2Gi"), AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: folder}},
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpExists}},
		}}}},
	}})
	runOn := func(request string) {
		claim(request)
		m.awaitReady()
		m.awaitDelivery("app", app)
		require.FileExists(t, filepath.Join(folder, "plan"))
	}
	runOn("1500Mi")
	before = m.pod()
	runOn("2Gi")
	m.requireUndisturbed(before)
}
