package agent_test

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

func init() { register(claimsGrowWhereTheyCan) }

func claimsGrowWhereTheyCan(w *world) {
	const name = "main-wal-main-0"
	class := func(expands bool) {
		w.apply(fmt.Sprintf(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: HOME}, provisioner: none, allowVolumeExpansion: %t}`, expands))
	}
	sized := func(size string) string {
		return agentWith("", "storage: {volumeClaimTemplate: {spec: {storageClassName: HOME, resources: {requests: {storage: "+size+"}}}}}")
	}
	class(false)
	w.start().apply(sized("10G"), instanceWith(""), grant("HOME"))
	first, c := w.runPods("main"), w.collector()

	// The test plays the StatefulSet controller, the garbage collector and the volume's driver.
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.home, Name: name, Labels: first.Spec.Selector.MatchLabels},
		Spec:       first.Spec.VolumeClaimTemplates[0].Spec,
	}
	require.NoError(w, w.client.Create(w.Context(), claim))
	provide := func(size string, queueBytes int64) {
		patch := `{"status":{"phase":"Bound","capacity":{"storage":"` + size + `"}}}`
		require.NoError(w, w.client.Status().Patch(w.Context(), claim, client.RawPatch(types.MergePatchType, []byte(patch))))
		c.awaitSettings(func(t *assert.CollectT, s metricsplan.Settings) {
			assert.Equal(t, map[string]int64{"main-0": queueBytes}, s.QueueBytes)
		})
	}
	resize := func(size string) {
		w.apply(sized(size))
		old := await(w, "main", func(t *assert.CollectT, set *appsv1.StatefulSet) {
			assert.Equal(t, []string{metav1.FinalizerOrphanDependents}, set.Finalizers)
		})
		w.patch(old, "collector", `{"metadata":{"finalizers":null}}`)
		assert.Equal(w, first.Spec.Template, w.runPods("main").Spec.Template, "the pods run on")
		w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
	}
	requested := func() string {
		return await[corev1.PersistentVolumeClaim](w, name).Spec.Resources.Requests.Storage().String()
	}
	provide("15G", 12e9)
	w.awaitAgent(v1alpha1.ConditionVolumesSized, "Sized")

	resize("20G")
	w.awaitAgent(v1alpha1.ConditionVolumesSized, "CannotGrow", name, "keeps its 15G", "allowVolumeExpansion")
	w.takeRequests()
	c.edit("/later")
	_, writes := w.takeRequests()
	assert.NotContains(w, strings.Join(writes, "\n"), "persistentvolumeclaims", "a refusal is not asked for in each pass")

	class(true)
	w.eventually(func(t *assert.CollectT) { // Until admission has seen the class.
		grow := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"resources":{"requests":{"storage":"30G"}}}}`))
		assert.NoError(t, w.client.Patch(w.Context(), claim.DeepCopy(), grow, client.DryRunAll))
	})
	resize("30G")
	w.awaitAgent(v1alpha1.ConditionVolumesSized, "Growing", "from 15G to 30G")
	assert.Equal(w, "30G", requested())
	provide("30G", 24e9)
	w.awaitAgent(v1alpha1.ConditionVolumesSized, "Sized")

	resize("5G")
	w.awaitAgent(v1alpha1.ConditionVolumesSized, "CannotShrink", "keeps its 30G")
	assert.Equal(w, "30G", requested())
	provide("30G", 24e9)
}
