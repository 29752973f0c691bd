package workload_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/workload"
)

func parse[T any](t *testing.T, text string) *T {
	var value T
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &value))
	return &value
}

func agentWith(t *testing.T, spec string) *v1alpha1.GrafanaAgent {
	return parse[v1alpha1.GrafanaAgent](t, `{metadata: {name: main, namespace: ns, annotations: {a: b, kubectl.kubernetes.io/x: z}}, spec: {`+spec+`}}`)
}

func build(t *testing.T, spec string) *workload.Metrics {
	agent := agentWith(t, spec)
	metrics, err := workload.BuildMetrics(agent, workload.Options{Image: "gleaner"})
	require.NoError(t, err)
	require.Equal(t, agentWith(t, spec), agent, "the agent is the cache's, and must not change")
	return metrics
}

func podOf(metrics *workload.Metrics) corev1.PodSpec { return metrics.Shards[0].Spec.Template.Spec }

func mountsOf(container corev1.Container) map[string]string {
	mounts := map[string]string{}
	for _, mount := range container.VolumeMounts {
		mounts[mount.Name] = strings.TrimPrefix(mount.MountPath, "/var/lib/grafana-agent/")
	}
	return mounts
}

func TestNamesAreTheOldOperators(t *testing.T) {
	metrics := build(t, `metrics: {shards: 2, replicas: 3}, secrets: [a.b], configMaps: [c], podMetadata: {labels: {team: x, grafana-agent: lost}},
  storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1G}}}}}`)
	require.Len(t, metrics.Shards, 2)
	for shard, name := range []string{"main", "main-shard-1"} {
		set := metrics.Shards[shard]
		selector := map[string]string{
			"app.kubernetes.io/instance": "main", "app.kubernetes.io/managed-by": "grafana-agent-operator", "app.kubernetes.io/name": "grafana-agent",
			"grafana-agent": "main", "operator.agent.grafana.com/name": "main",
			"operator.agent.grafana.com/shard": fmt.Sprint(shard), "operator.agent.grafana.com/type": "metrics",
		}
		assert.Equal(t, name, set.Name)
		assert.Equal(t, selector, set.Spec.Selector.MatchLabels)
		selector["team"] = "x"
		assert.Equal(t, selector, set.Labels)
		selector["app.kubernetes.io/version"] = "dev"
		assert.Equal(t, selector, set.Spec.Template.Labels)
		assert.Equal(t, map[string]string{"a": "b"}, set.Annotations)
		assert.Equal(t, "main-operated", set.Spec.ServiceName)
		assert.EqualValues(t, 3, *set.Spec.Replicas)
		assert.EqualValues(t, "Parallel", set.Spec.PodManagementPolicy)
		assert.Equal(t, name+"-wal", set.Spec.VolumeClaimTemplates[0].Name)
		assert.Equal(t, []corev1.PersistentVolumeAccessMode{"ReadWriteOnce"}, set.Spec.VolumeClaimTemplates[0].Spec.AccessModes)

		container := set.Spec.Template.Spec.Containers[0]
		assert.Equal(t, "grafana-agent", container.Name)
		assert.Equal(t, []corev1.ContainerPort{{Name: "http-metrics", ContainerPort: 8080, Protocol: "TCP"}}, container.Ports)
		assert.Equal(t, map[string]string{
			"config": "config-in", "config-out": "config", "secrets": "secrets", name + "-wal": "data",
			"secret-a-b": "extra-secrets/a.b", "configmap-c": "extra-configmaps/c",
		}, mountsOf(container))
	}
	assert.Equal(t, "main-operated", metrics.Service.Name)
	assert.Equal(t, "true", metrics.Service.Labels["operated-agent"])
	assert.Equal(t, *parse[corev1.ServiceSpec](t, `{clusterIP: None, ports: [{name: http-metrics, port: 8080, protocol: TCP, targetPort: http-metrics}],
  selector: {app.kubernetes.io/name: grafana-agent, operator.agent.grafana.com/name: main}}`), metrics.Service.Spec)
	assert.Empty(t, metrics.Notes)
}

func TestPodFieldsCarryOver(t *testing.T) {
	const shared = `affinity: {podAntiAffinity: {}}, imagePullSecrets: [{name: pull}], initContainers: [{name: init, image: i}],
  nodeSelector: {a: b}, priorityClassName: high, runtimeClassName: sandbox, securityContext: {runAsUser: 7, fsGroup: 8}, serviceAccountName: sa,
  tolerations: [{key: k}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]`
	metrics := build(t, shared+`, portName: web, logLevel: debug, logFormat: json, enableConfigReadAPI: true, metrics: {normalizeBounds: true}, resources: {limits: {cpu: 1}},
  podMetadata: {annotations: {note: x}}, volumes: [{name: extra, emptyDir: {}}], volumeMounts: [{name: extra, mountPath: /extra}], secrets: [a.b, a-b, a-b]`)
	pod := podOf(metrics)
	container := pod.Containers[0]
	assert.Subset(t, container.Args, []string{"--log.level=debug", "--log.format=json", "--web.enable-config-api", "--scrape.normalize-bounds"})
	assert.Equal(t, "1", container.Resources.Limits.Cpu().String())
	assert.Equal(t, "/extra", mountsOf(container)["extra"])
	assert.Len(t, mountsOf(container), 7, "Secrets with like names each have their volume")
	assert.Equal(t, "x", metrics.Shards[0].Spec.Template.Annotations["note"])
	for _, port := range []string{container.Ports[0].Name, container.ReadinessProbe.HTTPGet.Port.StrVal, metrics.Service.Spec.Ports[0].TargetPort.StrVal} {
		assert.Equal(t, "web", port)
	}
	pod.Containers, pod.Volumes, pod.TerminationGracePeriodSeconds = nil, nil, nil
	assert.Equal(t, *parse[corev1.PodSpec](t, "{"+shared+"}"), pod)
}

func TestOldAgentImagesAreSetAside(t *testing.T) {
	for image, old := range map[string]bool{
		"grafana/agent": true, "docker.io/grafana/agent:v0.44.2": true, "mirror.example:5000/hub/grafana/agent:v0.40.0@sha256:00": true,
		"grafana/agent@sha256:00": true, "mirror.example/mirrored-grafana-agent:v1": true, "grafana/agent:v0.40.0-boringcrypto": true,
		"mirror.example/gleaner:1": false, "mirror.example/grafana-agent/gleaner:1": false, "mygrafana/agent": false,
	} {
		for _, spec := range []string{`image: %q`, `containers: [{name: grafana-agent, image: %q}]`} {
			metrics := build(t, fmt.Sprintf(spec, image))
			assert.Equal(t, map[bool]string{true: "gleaner", false: image}[old], podOf(metrics).Containers[0].Image)
			assert.Equal(t, old, strings.Contains(fmt.Sprint(metrics.Notes), image), image)
		}
	}
}

func TestRestOfPatchIsKept(t *testing.T) {
	metrics := build(t, `version: v0.44.2, configReloaderVersion: v1, containers: [
  {name: sidecar, image: s, volumeMounts: [{name: config-out, mountPath: /c}]}, {name: config-reloader, image: r},
  {name: grafana-agent, command: [/bin/grafana-agent], args: [-config.expand-env], env: [{name: A, value: b}], readinessProbe: {periodSeconds: 1}}]`)
	containers := podOf(metrics).Containers
	require.Len(t, containers, 2)
	assert.Nil(t, containers[1].SecurityContext, "a sidecar runs as written")
	plain := podOf(build(t, "")).Containers[0]
	plain.Env, plain.ReadinessProbe.PeriodSeconds = append([]corev1.EnvVar{{Name: "A", Value: "b"}}, plain.Env...), 1
	assert.Equal(t, plain, containers[0])
	for _, field := range []string{"spec.version", "spec.configReloaderVersion", "spec.containers[1] ", "spec.containers[2].command", "spec.containers[2].args"} {
		assert.Contains(t, fmt.Sprint(metrics.Notes), field)
	}
}

func TestSecurityDefaultsGiveWay(t *testing.T) {
	const restricted = `readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}`
	for spec, want := range map[string]string{
		``: restricted + `, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}`,
		`securityContext: {runAsUser: 0, seccompProfile: {type: Unconfined}}`: restricted,
		`containers: [{name: grafana-agent, securityContext: {privileged: true, runAsUser: 0, readOnlyRootFilesystem: false}}]`: `
  privileged: true, runAsUser: 0, readOnlyRootFilesystem: false, capabilities: {}, seccompProfile: {type: RuntimeDefault}`,
	} {
		pod := podOf(build(t, spec))
		assert.Equal(t, parse[corev1.SecurityContext](t, "{"+want+"}"), pod.Containers[0].SecurityContext, spec)
		assert.EqualValues(t, 65532, *pod.SecurityContext.FSGroup)
	}
	metrics, err := workload.BuildMetrics(agentWith(t, ""), workload.Options{Image: "gleaner", PlatformAssignsGroup: true})
	require.NoError(t, err)
	assert.Nil(t, podOf(metrics).SecurityContext.FSGroup)
}

func TestQueuesStayWithinTheVolume(t *testing.T) {
	for spec, want := range map[string]int{
		``:                                      2 << 30,
		`storage: {emptyDir: {sizeLimit: 10G}}`: 8e9,
		`resources: {limits: {ephemeral-storage: 1G}}`:                                                 8e8,
		`storage: {emptyDir: {medium: Memory}}, resources: {limits: {memory: 1G}}`:                     5e8,
		`metrics: {pod: {resources: {limits: {ephemeral-storage: 2G}}}}`:                               16e8,
		`storage: {ephemeral: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 50G}}}}}}`: 4e10,
	} {
		metrics := build(t, spec)
		assert.Contains(t, podOf(metrics).Containers[0].Args, fmt.Sprint("--storage.max-bytes=", want), spec)
		assert.Contains(t, fmt.Sprint(metrics.Notes), "ephemeral", spec)
	}
}

func TestOperatorLabelsEnterSelectors(t *testing.T) {
	extra := map[string]string{"app.kubernetes.io/name": "mine", "team": "x"}
	metrics, err := workload.BuildMetrics(agentWith(t, ""), workload.Options{Image: "gleaner", Labels: extra})
	require.NoError(t, err)
	assert.Subset(t, metrics.Shards[0].Spec.Selector.MatchLabels, extra)
	assert.Subset(t, metrics.Service.Labels, extra)
	assert.Subset(t, metrics.Shards[0].Spec.Template.Labels, metrics.Service.Spec.Selector)
}

func TestMistakesNameTheirField(t *testing.T) {
	for spec, want := range map[string]string{
		`logLevel: loud`: "spec.logLevel", `logFormat: xml`: "spec.logFormat", `portName: Not_A_Port`: "spec.portName",
		`metrics: {shards: 2000000000}`: "spec.metrics.shards", `volumes: [{name: config, emptyDir: {}}]`: `"config" is taken`,
		`containers: [{name: agent}]`: "name it grafana-agent", `initContainers: [{name: grafana-agent, image: i}]`: "used twice",
	} {
		_, err := workload.BuildMetrics(agentWith(t, spec), workload.Options{Image: "gleaner"})
		require.ErrorContains(t, err, want)
	}
}
