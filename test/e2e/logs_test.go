//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
)

func TestQuickStartLogs(t *testing.T) {
	t.Parallel()
	explainFailure(t, "logging")
	run(t, "kubectl", "apply", "--filename", "examples/pod-logs.yaml")

	line := awaitLines(t, `{job="sample/sample-app"} | limit 1`)[0]
	pod := only(t, pods(t, "sample", client.MatchingLabels{"app": "sample-app"}))
	require.Equal(t, fmt.Sprintf(`{cluster="quickstart",container="app",filename="/var/log/pods/sample_%[1]s_%[2]s/app/0.log",`+
		`job="sample/sample-app",level="INFO",namespace="sample",pod="%[1]s",stream="stdout"}`, pod.Name, pod.UID), line["_stream"])
	require.Contains(t, line["_msg"], `"msg":"Served the front page"`)

	awaitLines(t, `{cluster="quickstart", job="integrations/kubernetes/eventhandler", namespace="sample"} "reason=Started"`)
	awaitLines(t, `{job="logging/gleaner-operator", node="node-0", level=~"(?i)info"}`)
	require.Empty(t, queryLogs(t, `{job="logging/gleaner-operator", level=~"(?i)debug.*"}`))
	run(t, "kubectl", "wait", "--all-namespaces", "--for=condition=Ready", "logsinstances,integrations", "--selector=agent=node")
	run(t, "kubectl", "wait", "--namespace=sample", "--for=condition=Ready", "podlogs/sample-app")
	run(t, "kubectl", "wait", "--namespace=logging", "--for=condition=NodesCovered", "grafanaagent/node")
}

func TestEveryLineOutlastsRotationAnOutageAndSIGKILL(t *testing.T) {
	t.Parallel()
	const count, rate, padding = 30_000, 1000, 500
	m := newLogTeam(t, "lines")
	m.start(m.podLogs("app"))
	writer := m.writer("writer", fmt.Sprint("-count=", count), fmt.Sprint("-rate=", rate), fmt.Sprint("-padding=", padding), "-stay")
	create(t, writer)
	stream := m.stream("writer", "main")
	awaitRotations := func(least int) {
		eventually(t, "the kubelet has rotated the file", func(c *assert.CollectT) {
			rotated, err := filepath.Glob(fmt.Sprintf("/var/log/pods/*_%s/main/0.log.*", writer.UID))
			require.NoError(c, err)
			require.GreaterOrEqual(c, len(rotated), least)
		})
	}

	awaitLines(t, stream+" | limit 1")
	m.down.Store(true)
	awaitRotations(2)
	eventually(t, "a push was refused", func(c *assert.CollectT) { require.Positive(c, m.refused.Load()) })
	crash(t, m.collector("logs"))
	awaitRotations(3)
	require.Empty(t, queryLogs(t, fmt.Sprintf(`%s "line %d "`, stream, count)), "the outage came too late to prove anything")
	m.down.Store(false)

	repeats := m.requireEveryLine(stream, count, padding)
	t.Logf("%d of %d lines came twice", repeats, count)
	require.Less(t, repeats, 3*rate, "a crash repeats about a second of lines")
}

func TestEveryKindOfContainerIsRead(t *testing.T) {
	t.Parallel()
	m := newLogTeam(t, "containers")
	bad := m.podLogs("bad")
	bad.Spec.PipelineStages = append(bad.Spec.PipelineStages, v1alpha1.PipelineStage{JSON: &v1alpha1.JSONStage{}})

	// The namespace's level forbids host paths at first.
	create(t, m.binding, m.logs, m.agent, m.podLogs("app"), bad)
	m.awaitCondition(v1alpha1.ConditionAvailable, metav1.ConditionFalse, "violates PodSecurity")
	eventually(t, "the LogsInstance says so too", func(c *assert.CollectT) {
		require.Contains(c, fmt.Sprint(meta.FindStatusCondition(get(c, m.logs.DeepCopy()).Status.Conditions, v1alpha1.ConditionReady)), "violates PodSecurity")
	})
	m.allowHostPaths()
	edit(t, m.agent, func() { m.agent.Spec.LogLevel = "debug" }) // Cuts the DaemonSet's backoff short.
	m.awaitReady()
	m.awaitCondition(v1alpha1.ConditionAccepted, metav1.ConditionFalse, "/bad (left out): spec.pipelineStages[1].json")
	require.Nil(t, only(t, m.collector("logs").Spec.Containers).SecurityContext.Privileged)

	initialised := m.writer("initialised", "-count=3", "-padding=40000", "-stay")
	initialised.Spec.InitContainers = []corev1.Container{linesContainer("setup", "-count=5")}
	brief := m.writer("brief", "-count=100")
	create(t, initialised, brief)
	static, err := json.Marshal(m.writer("static", "-count=7", "-stay"))
	require.NoError(t, err)
	manifest := filepath.Join(os.Getenv("GLEANER_LAB"), "static", m.name+".json")
	require.NoError(t, os.WriteFile(manifest, static, 0o600))
	t.Cleanup(func() { require.NoError(t, os.Remove(manifest)) })
	eventually(t, "the brief pod has ended", func(c *assert.CollectT) { require.Equal(c, corev1.PodSucceeded, get(c, brief).Status.Phase) })
	require.NoError(t, cluster.Delete(t.Context(), brief, client.GracePeriodSeconds(0)))

	assert.Zero(t, m.requireEveryLine(m.stream("brief", "main"), 100, 0))
	assert.Zero(t, m.requireEveryLine(m.stream("initialised", "setup"), 5, 0))
	assert.Zero(t, m.requireEveryLine(m.stream("initialised", "main"), 3, 40000))
	assert.Zero(t, m.requireEveryLine(m.stream("static-"+nodeName, "main"), 7, 0))
}

// The Integration has the stock manifest's shape: a ReadWriteOnce claim that holds the old agent's file.
func TestEventsResumeFromTheOldCacheAndAcrossARollout(t *testing.T) {
	t.Parallel()
	m := newLogTeam(t, "events")
	record := func(reason string) *corev1.Event {
		event := &corev1.Event{
			ObjectMeta: named(m.name, strings.ToLower(reason)), Reason: reason, Type: corev1.EventTypeNormal, LastTimestamp: metav1.Now(),
			InvolvedObject: corev1.ObjectReference{Kind: "Witness", Namespace: m.name, Name: "witness"},
		}
		create(t, event)
		return event
	}
	witness := fmt.Sprintf(`{cluster="%s/agent", job="integrations/kubernetes/eventhandler", namespace=%[1]q} "kind=Witness"`, m.name)

	// A hostPath volume pays no heed to fsGroup. The folder goes with the cluster.
	folder := filepath.Join("/var/lib", m.name)
	require.NoError(t, os.Mkdir(folder, 0o700))
	cache := fmt.Sprintf(`{"ts": %q, "resourceVersion": {%q: {}}}`, time.Now().Format(time.RFC3339), record("SentByTheOldAgent").ResourceVersion)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "eventhandler.cache"), []byte(cache), 0o600))
	record("BeforeTheStart")
	size, once := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	m.start(
		&corev1.PersistentVolume{ObjectMeta: named("", m.name), Spec: corev1.PersistentVolumeSpec{
			StorageClassName: m.name, Capacity: size, AccessModes: once,
			PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: folder}},
		}},
		&corev1.PersistentVolumeClaim{ObjectMeta: named(m.name, "state"), Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: &m.name, AccessModes: once, Resources: corev1.VolumeResourceRequirements{Requests: size},
		}},
		&v1alpha1.Integration{ObjectMeta: named(m.name, "events"), Spec: v1alpha1.IntegrationSpec{
			Name: "eventhandler", Type: v1alpha1.IntegrationType{Unique: true},
			Config: apiextensionsv1.JSON{Raw: fmt.Appendf(nil, `{"logs_instance": "%s/logs", "namespace": %[1]q, "cache_path": "/etc/eventhandler/eventhandler.cache"}`, m.name)},
			Volumes: []corev1.Volume{{Name: "state", VolumeSource: corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "state"},
			}}},
			VolumeMounts: []corev1.VolumeMount{{Name: "state", MountPath: "/etc/eventhandler"}},
		}})
	awaitLines(t, witness+` "reason=BeforeTheStart"`)

	before := m.collector("integrations")
	edit(t, m.agent, func() {
		m.agent.Spec.Integrations.Pod = &v1alpha1.PodSettings{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}
	})
	eventually(t, "the old pod has ended", func(c *assert.CollectT) {
		require.Error(c, cluster.Get(t.Context(), client.ObjectKeyFromObject(&before), &corev1.Pod{}))
	})
	record("BetweenThePods")
	m.awaitReady()
	record("AfterTheRollout")
	awaitLines(t, witness+` "reason=AfterTheRollout"`)

	var reasons []string
	for _, row := range queryLogs(t, witness+" | unpack_logfmt fields (reason)") {
		reasons = append(reasons, row["reason"])
	}
	require.ElementsMatch(t, []string{"BeforeTheStart", "BetweenThePods", "AfterTheRollout"}, reasons)
}
