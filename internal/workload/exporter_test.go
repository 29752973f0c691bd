package workload_test

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/workload"
)

var update = flag.Bool("update", false, "Rewrite the files in testdata.")

// exporterSetup is an agent's spec, an IntegrationPod and its Exporter, as the insides of YAML flow mappings.
type exporterSetup struct {
	agent, pod, exporter string
	options              workload.Options
	key                  plan.Key
}

func (s exporterSetup) build(t *testing.T) *workload.Integration {
	from := parse[workload.IntegrationPod](t, "{name: cache, exporter: {image: {repository: quay.io/a/b, tag: v1}, user: 65534, "+s.exporter+"}, "+s.pod+"}")
	s.options.Image = "gleaner"
	agent := agentWith(t, s.agent)
	built, err := workload.BuildIntegration(agent, s.options, &metav1.ObjectMeta{Namespace: "team", Name: "cache"}, from, s.key)
	require.NoError(t, err)
	require.Equal(t, agentWith(t, s.agent), agent, "the agent is the cache's, and must not change")
	return built
}

func (s exporterSetup) template(t *testing.T) corev1.PodTemplateSpec {
	return s.build(t).Workload.(*appsv1.Deployment).Spec.Template
}

func (s exporterSetup) container(t *testing.T) corev1.Container {
	return s.template(t).Spec.Containers[1]
}

func TestAnExportersObjects(t *testing.T) {
	built := exporterSetup{
		agent: "resources: {limits: {memory: 99Mi}}, tolerations: [{operator: Exists}]",
		pod: `trusted: true, allNodes: true, files: {secrets/team/s/ca: Y2E=},
  volumes: [{name: proc, hostPath: {path: /proc}}], volumeMounts: [{name: proc, mountPath: /host/proc}]`,
		exporter: `args: ["--a=$(PASSWORD)"], env: {USER: u}, secretEnv: {PASSWORD: hunter2}, files: {a.yml: "a: b"}, scratch: [/tmp], credentials: true,
  dataPorts: [{name: udp, port: 8125, protocol: UDP}], host: {mounts: [{hostPath: /proc, path: /host/proc}, {hostPath: /sys, path: /host/sys}]}`,
	}.build(t)
	text, err := yaml.Marshal(append(built.Supports, built.Workload))
	require.NoError(t, err)
	const golden = "testdata/exporter.yaml"
	if *update {
		require.NoError(t, os.WriteFile(golden, text, 0o600))
	}
	want, err := os.ReadFile(golden)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(text), "if the change is meant, run the test with -update")
	assert.Equal(t, []string{"it takes data at " + built.Workload.GetName() + ".ns.svc:8125 (UDP)"}, built.Notes)
}

func TestAPasswordRollsThePodWithoutShowing(t *testing.T) {
	first := exporterSetup{exporter: "secretEnv: {A: hunter2}"}
	assert.NotContains(t, fmt.Sprint(first.template(t)), "hunter2")
	assert.Equal(t, first.template(t), first.template(t))
	assert.NotEqual(t, first.template(t), exporterSetup{exporter: "secretEnv: {A: hunter3}"}.template(t))
	assert.NotEqual(t, first.template(t), exporterSetup{exporter: first.exporter, key: plan.Key{1}}.template(t), "the digest is keyed")
}

func TestWhichImageAnExporterRuns(t *testing.T) {
	mirror := workload.Options{ExporterRegistry: "mirror.example/all/"}
	both := workload.Options{ExporterRegistry: mirror.ExporterRegistry, ExporterImages: map[string]string{"cache": "named"}}
	for want, s := range map[string]exporterSetup{
		"quay.io/a/b:v1": {}, "mirror.example/all/a/b:v1": {options: mirror}, "named": {options: both}, "own": {options: both, exporter: "ownImage: own"},
	} {
		assert.Equal(t, want, s.container(t).Image)
	}
}

func TestAnExporterGetsOnlyWhatItNames(t *testing.T) {
	const agent = `secrets: [store, db], containers: [{name: grafana-agent, env: [{name: TOKEN, value: t}, {name: CONSUL_A, value: c}], securityContext: {privileged: true}}]`
	const names = `args: [--a=/var/lib/grafana-agent/extra-secrets/db/ca, --b=/var/log/app, --key=/var/lib/grafana-agent/config-in/plan.key, "--skip=^/(var/lib/docker/containers)"]`
	trusted := exporterSetup{agent: agent, pod: "trusted: true", exporter: names}.container(t)
	assert.Equal(t, map[string]string{"secret-db": "extra-secrets/db", "gleaner-at-var-log": "/var/log"}, mountsOf(trusted))
	assert.Empty(t, trusted.Env)
	assert.True(t, *trusted.SecurityContext.Privileged)
	assert.Empty(t, trusted.TerminationMessagePolicy, "its log may quote the Secret")

	tenants := exporterSetup{agent: agent, exporter: names + ", hosts: {db: 127.1.2.3}"}
	assert.Equal(t, []corev1.VolumeMount{
		{Name: "gleaner-resolver", MountPath: "/etc/hosts", SubPath: "hosts", ReadOnly: true},
		{Name: "gleaner-resolver", MountPath: "/etc/resolv.conf", SubPath: "resolv.conf", ReadOnly: true},
	}, tenants.container(t).VolumeMounts)
	assert.Nil(t, tenants.container(t).SecurityContext.Privileged)
	assert.Equal(t, corev1.TerminationMessageFallbackToLogsOnError, tenants.container(t).TerminationMessagePolicy)
	assert.Contains(t, fmt.Sprintf("%s", tenants.build(t).Supports[0].(*corev1.Secret).Data), "127.1.2.3 db\n")

	cloud := exporterSetup{agent: agent, pod: "trusted: true", exporter: "cloudIdentity: true"}
	assert.Len(t, cloud.container(t).Env, 2)
	assert.NotContains(t, cloud.template(t).Annotations, "eks.amazonaws.com/skip-containers")
	assert.Empty(t, cloud.container(t).VolumeMounts, "it needs no token for the API server")
}

func TestAnExportersUser(t *testing.T) {
	const onHost = "trusted: true, volumes: [{name: v, hostPath: {path: /a}}]"
	const unset = -1
	for _, test := range []struct {
		exporterSetup
		user int64
	}{
		{exporterSetup{}, 65534},
		{exporterSetup{pod: onHost}, 0},
		{exporterSetup{pod: onHost, agent: "securityContext: {runAsNonRoot: true}"}, 65534},
		{exporterSetup{pod: onHost, agent: "securityContext: {runAsUser: 7}"}, unset},
		{exporterSetup{options: workload.Options{PlatformAssignsGroup: true}}, unset},
		{exporterSetup{agent: "integrations: {pod: {containers: [{name: exporter, securityContext: {runAsUser: 9}}]}}"}, 9},
	} {
		assert.Equal(t, test.user, ptr.Deref(test.container(t).SecurityContext.RunAsUser, unset), "%+v", test)
	}
}

func TestTheBuiltInExporterHasNoContainer(t *testing.T) {
	pod := exporterSetup{
		agent: "integrations: {pod: {containers: [{name: exporter, workingDir: /a}]}}", pod: "resources: {requests: {cpu: 3}}", exporter: "builtIn: true",
	}.template(t).Spec
	require.Len(t, pod.Containers, 1)
	assert.EqualValues(t, 3, pod.Containers[0].Resources.Requests.Cpu().Value())
}
