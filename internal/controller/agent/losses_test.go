package agent_test

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/takeover"
	"gleaner.dev/gleaner/internal/translate"
)

// Package takeover is tested from here, which saves linking one more test program.

const oldConfig = `
metrics: {configs: [{name: home/primary, scrape_configs: [{job_name: probe/far/site}, {job_name: podMonitor/home/ran/1}, {job_name: extra/job/name}]}]}
logs: {configs: [{name: logging/logs, scrape_configs: [{job_name: podLogs/home/ran}]}]}
integrations: {metrics: {autoscrape: {enable: false}}, redis_configs: [{}, {}]}`

func lossIDs(t testing.TB, side hierarchy.Side, config []byte) (ids []string) {
	instance := translate.InstanceResult{Instance: &v1alpha1.Integration{Spec: v1alpha1.IntegrationSpec{Name: "redis"}}}
	for _, r := range [][2]string{{"PodMonitor", "ran"}, {"PodMonitor", "new"}, {"ScrapeConfig", "ran"}} {
		instance.Rejected = append(instance.Rejected, translate.Rejection{Rejection: v1alpha1.Rejection{Kind: r[0], Namespace: "home", Name: r[1]}})
	}
	losses, err := takeover.Case{
		Part: takeover.Part{Side: side}, Agent: &v1alpha1.GrafanaAgent{ObjectMeta: metav1.ObjectMeta{Name: "main"}}, Watched: []string{"home"},
		Result: &translate.Result{Instances: []translate.InstanceResult{instance}}, Connections: make([]translate.Connection, 1),
		Ran: takeover.ReadInventory(side, &corev1.Secret{Data: map[string][]byte{"agent.yml": config}}),
	}.Losses()
	require.NoError(t, err)
	for _, loss := range losses {
		ids = append(ids, loss.ID)
	}
	return ids
}

func TestLossesGoByTheOldConfig(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(oldConfig))
	require.NoError(t, writer.Close())
	for _, config := range [][]byte{[]byte(oldConfig), packed.Bytes()} {
		assert.Equal(t, []string{"Namespace/far", "PodMonitor/home/ran"}, lossIDs(t, hierarchy.Metrics, config))
		assert.Equal(t, []string{"Namespace/logging"}, lossIDs(t, hierarchy.Logs, config))
		assert.Equal(t, []string{"Deployment/main-integrations-deploy"}, lossIDs(t, hierarchy.Integrations, config))
	}
	// Without it, all may have run that the Grafana Agent knew.
	for _, config := range [][]byte{nil, []byte("{"), []byte("server: {}"), packed.Bytes()[:40]} {
		assert.Equal(t, []string{"PodMonitor/home/ran", "PodMonitor/home/new"}, lossIDs(t, hierarchy.Metrics, config))
	}
}

func FuzzOldConfig(f *testing.F) {
	f.Add([]byte(oldConfig))
	f.Fuzz(func(t *testing.T, config []byte) {
		assert.NotContains(t, lossIDs(t, hierarchy.Logs, config), "ScrapeConfig/home/ran")
	})
}

func TestWhichVolumesHeedAGroup(t *testing.T) {
	csi := func(fsType string, mode corev1.PersistentVolumeAccessMode) bool {
		return takeover.HeedsGroup(&corev1.PersistentVolumeSpec{
			AccessModes:            []corev1.PersistentVolumeAccessMode{mode},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{FSType: fsType}},
		})
	}
	assert.True(t, csi("ext4", corev1.ReadWriteOnce))
	assert.False(t, csi("", corev1.ReadWriteOnce))
	assert.False(t, csi("ext4", corev1.ReadWriteMany))
}
