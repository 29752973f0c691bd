package workload_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/workload"
)

func buildLogs(t *testing.T, spec string) *workload.Logs {
	agent := agentWith(t, spec)
	logs, err := workload.BuildLogs(agent, workload.Options{Image: "gleaner"})
	require.NoError(t, err)
	require.Equal(t, agentWith(t, spec), agent, "the agent is the cache's, and must not change")
	return logs
}

func TestDaemonSetIsTheOldOperators(t *testing.T) {
	set := buildLogs(t, "").DaemonSet
	assert.Equal(t, "main-logs", set.Name)
	assert.Equal(t, map[string]string{
		"app.kubernetes.io/instance": "main", "app.kubernetes.io/managed-by": "grafana-agent-operator", "app.kubernetes.io/name": "grafana-agent",
		"grafana-agent": "main", "operator.agent.grafana.com/name": "main", "operator.agent.grafana.com/type": "logs",
	}, set.Spec.Selector.MatchLabels)
	assert.Equal(t, map[string]string{
		"config": "config-in", "config-out": "config", "secrets": "secrets", "varlog": "/var/log", "dockerlogs": "/var/lib/docker/containers", "data": "data",
	}, mountsOf(set.Spec.Template.Spec.Containers[0]))
	assert.Zero(t, set.Spec.UpdateStrategy.RollingUpdate.MaxSurge.IntValue())
	assert.Equal(t, parse[corev1.SecurityContext](t, `{runAsUser: 0, runAsGroup: 0, runAsNonRoot: false, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false,
  capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}, seLinuxOptions: {type: spc_t}}`), set.Spec.Template.Spec.Containers[0].SecurityContext)

	moved := buildLogs(t, `logs: {pod: {volumes: [{name: data, hostPath: {path: /mnt/state}}]}}`).DaemonSet.Spec.Template.Spec.Volumes
	assert.Equal(t, "/mnt/state", moved[len(moved)-1].HostPath.Path)
}

func TestOnlyTheirOwnSettingsTakeLogCollectorsOffRoot(t *testing.T) {
	const (
		shared = `securityContext: {runAsUser: 1000, runAsNonRoot: true, seLinuxOptions: {type: container_logreader_t}}`
		patch  = `containers: [{name: grafana-agent, securityContext: {runAsUser: 1000}}]`
	)
	for _, spec := range []string{shared, patch} {
		logs := buildLogs(t, spec)
		own := logs.DaemonSet.Spec.Template.Spec.Containers[0].SecurityContext
		assert.Equal(t, "0 false spc_t", fmt.Sprint(*own.RunAsUser, " ", *own.RunAsNonRoot, " ", own.SELinuxOptions.Type), spec)
		assert.Contains(t, fmt.Sprint(logs.Notes), "run as root")

		logs = buildLogs(t, "logs: {pod: {"+spec+"}}")
		own = logs.DaemonSet.Spec.Template.Spec.Containers[0].SecurityContext
		assert.EqualValues(t, 1000, ptr.Deref(own.RunAsUser, 1000), spec)
		assert.Equal(t, spec == shared, own.SELinuxOptions == nil)
		assert.Empty(t, logs.Notes)
	}
}

func TestAnEmptyDirForDataCapsTheQueues(t *testing.T) {
	logs := buildLogs(t, "logs: {pod: {volumes: [{name: data, emptyDir: {sizeLimit: 100M}}]}}")
	assert.Contains(t, logs.DaemonSet.Spec.Template.Spec.Containers[0].Args, "--storage.max-bytes=80000000")
}

func TestASharedNodeSelectorIsPointedOut(t *testing.T) {
	assert.Contains(t, fmt.Sprint(buildLogs(t, `nodeSelector: {a: b}`).Notes), "set spec.logs.pod.nodeSelector to {}")
	assert.Empty(t, buildLogs(t, `nodeSelector: {a: b}, logs: {pod: {nodeSelector: {}}}`).Notes)
}

func TestEventHandlerKeepsItsStateBesideTheOldCache(t *testing.T) {
	integration := parse[v1alpha1.Integration](t, `{metadata: {namespace: ns, name: events}, spec: {
  volumes: [{name: state, persistentVolumeClaim: {claimName: c}}, {name: scratch, emptyDir: {}}],
  volumeMounts: [{name: state, mountPath: /etc/events}, {name: state, mountPath: /again}, {name: scratch, mountPath: /etc/events/tmp}]}}`)
	for _, test := range []struct {
		agent, cachePath, storage string
		options                   workload.Options
		root                      bool
	}{
		{cachePath: "/etc/events/cache", storage: "/etc/events", root: true},
		{cachePath: "/etc/events/cache", storage: "/etc/events", agent: "securityContext: {runAsUser: 7}"},
		{cachePath: "/etc/events/cache", storage: "/etc/events", options: workload.Options{ForbidsRoot: true}},
		{cachePath: "/etc/events/tmp/cache", storage: "/var/lib/grafana-agent/data"},
		{cachePath: "/etc/events-2/cache", storage: "/var/lib/grafana-agent/data"},
		{storage: "/var/lib/grafana-agent/data"},
	} {
		test.options.Image = "gleaner"
		built, err := workload.BuildIntegration(agentWith(t, test.agent), test.options, integration,
			&workload.IntegrationPod{Volumes: integration.Spec.Volumes, VolumeMounts: integration.Spec.VolumeMounts, CachePath: test.cachePath}, plan.Key{})
		require.NoError(t, err)
		deployment := built.Workload.(*appsv1.Deployment)
		container := deployment.Spec.Template.Spec.Containers[0]
		assert.Contains(t, container.Args, "--storage.path="+test.storage)
		assert.Equal(t, test.root, ptr.Deref(container.SecurityContext.RunAsUser, 1) == 0, "%+v", test)
		assert.Equal(t, test.storage == "/etc/events", len(built.Notes) == 0)
		assert.Contains(t, container.VolumeMounts, corev1.VolumeMount{Name: "ns-events-state", MountPath: "/again"})
		assert.Equal(t, appsv1.RecreateDeploymentStrategyType, deployment.Spec.Strategy.Type)
	}
}
