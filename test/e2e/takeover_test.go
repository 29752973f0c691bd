//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
)

func TestTakeoverKeepsObjectsAndLabelsAndLeavesNothingOld(t *testing.T) {
	t.Parallel()
	m := newLogTeam(t, "takeover")
	m.agent.Spec.Metrics.InstanceSelector = &metav1.LabelSelector{}
	forMetrics := m.binding.DeepCopy()
	forMetrics.Name, forMetrics.RoleRef.Name = "metrics", "gleaner-collector"
	old := newOldInstall(m.team, func(folder string) corev1.PersistentVolumeSource {
		return corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: folder}}
	})
	integration := func(name string, allNodes bool, config string) *v1alpha1.Integration {
		return &v1alpha1.Integration{ObjectMeta: named(m.name, name), Spec: v1alpha1.IntegrationSpec{
			Name: name, Type: v1alpha1.IntegrationType{AllNodes: allNodes}, Config: apiextensionsv1.JSON{Raw: fmt.Appendf(nil, config, m.name)},
		}}
	}
	writer := m.writer("app", "-count=20", "-stay")
	create(t, forMetrics, m.logs, m.podLogs("app"), writer,
		integration("eventhandler", false, `{"logs_instance": "%s/logs", "namespace": %[1]q}`),
		integration("agent", true, `{"autoscrape": {"enable": true, "metrics_instance": "%s/instance", "scrape_interval": "2s", "scrape_timeout": "2s"}}`))
	m.monitor("app")

	scratch := &corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	old.daemonSet("agent-logs", "logs", "data", &corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: oldRoot + "/data"}})
	old.daemonSet("agent-integrations-ds", "integrations", "agent-integrations-ds-wal", scratch)
	meta, selector, template := old.workload("agent-integrations-deploy", "integrations", "agent-integrations-deploy-wal", scratch)
	old.make(&appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Selector: selector, Template: template}})
	logFile := leavePromtailAfterLine10(t, writer)
	old.awaitPods(4)
	kept := func() string {
		return run(t, "kubectl", "get", "--namespace", m.name, "statefulset/agent", "daemonset/agent-logs", "service/agent-operated", "pvc/agent-wal-agent-0",
			"--output=custom-columns=:metadata.uid,:spec.selector")
	}
	before := kept()

	old.takeOver()
	assert.Equal(t, before, kept())
	left := run(t, "kubectl", "get", "--namespace", m.name, "statefulsets,daemonsets,deployments,replicasets,pods,services,secrets", "--show-managed-fields", "--output=json")
	for _, text := range []string{
		"config-reloader", "SHARDS", `"privileged"`, `"manager": "` + oldOperator, "agent-secrets", "agent-config", "agent-logs-config", "agent-integrations-d",
	} {
		assert.NotContains(t, left, text)
	}

	// These are the labels that the Grafana Agent gives.
	agent := model.LabelValue(m.name + "/agent")
	scraped := awaitSamples(t, m.series("app"))[0].Metric
	assert.Regexp(t, "^"+nodeIP+`:\d+$`, scraped["instance"])
	assert.Equal(t, model.Metric{
		"__name__": "scrape_number", "__replica__": "replica-0", "cluster": agent, "instance": scraped["instance"],
		"job": "app", "namespace": model.LabelValue(m.name), "service": "app", "endpoint": "http",
	}, scraped)
	assert.NoDirExists(t, old.wal)
	assert.Nil(t, m.pod().Spec.Containers[0].SecurityContext.RunAsUser, "a volume that heeds fsGroup needs no root")
	assert.Equal(t, model.Metric{
		"__name__": "up", "cluster": agent, "job": "integrations/agent", "instance": nodeName + ":8080", "agent_hostname": nodeName + ":8080",
	}, awaitSamples(t, fmt.Sprintf(`up{cluster=%q, job="integrations/agent"}`, agent))[0].Metric)
	awaitLines(t, fmt.Sprintf(`{cluster=%q, job="integrations/kubernetes/eventhandler", namespace=%q}`, agent, m.name))

	last := awaitLines(t, m.stream("app", "main")+` "line 20 "`)[0]
	assert.Equal(t, fmt.Sprintf(`{cluster=%q,container="main",filename=%q,job="%s/app",namespace=%[3]q,pod="app",stream="stdout"}`, agent, logFile, m.name), last["_stream"])
	eventually(t, "the store has just the lines that Promtail had not sent", func(c *assert.CollectT) {
		require.Len(c, queryLogs(c, m.stream("app", "main")), 10)
		require.Len(c, queryLogs(c, m.stream("app", "main")+` ~"^line (1[1-9]|20) "`), 10)
	})

	// Nor would a Promtail that came back send those again.
	require.NoError(t, cluster.Delete(t.Context(), m.agent))
	eventually(t, "the positions are at the end of the file", func(c *assert.CollectT) {
		content, _ := os.ReadFile(logFile)
		positions, _ := os.ReadFile(promtailPositions(m.name))
		require.Contains(c, string(positions), fmt.Sprintf(`"%d"`, len(content)))
	})
}

func promtailPositions(namespace string) string {
	return filepath.Join(oldRoot, "data", namespace, "logs.yml")
}

// leavePromtailAfterLine10 returns the pod's log file.
func leavePromtailAfterLine10(t *testing.T, writer *corev1.Pod) string {
	logFile := fmt.Sprintf("/var/log/pods/%s_%s_%s/main/0.log", writer.Namespace, writer.Name, writer.UID)
	var sent []byte
	eventually(t, "the lines are written", func(c *assert.CollectT) {
		content, _ := os.ReadFile(logFile)
		require.Contains(c, string(content), "line 20 ")
		before, _, _ := bytes.Cut(content, []byte("line 11 "))
		sent = before[:bytes.LastIndexByte(before, '\n')+1]
	})
	positions := promtailPositions(writer.Namespace)
	require.NoError(t, os.MkdirAll(filepath.Dir(positions), 0o750))
	require.NoError(t, os.WriteFile(positions, fmt.Appendf(nil, "positions:\n  %s: \"%d\"\n", logFile, len(sent)), 0o600))
	return logFile
}

func TestTakeoverOpensAVolumeThatHeedsNoGroup(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "takeover-host")
	old := newOldInstall(m, func(folder string) corev1.PersistentVolumeSource {
		return corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: folder}}
	})
	app := m.monitor("app")
	old.awaitPods(1)
	old.takeOver()
	m.awaitDelivery("app", app)
	assert.NoDirExists(t, old.wal)
	assert.DirExists(t, filepath.Join(old.volume, "queues"))
}
