package main

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/daemon/daemontest"
	"gleaner.dev/gleaner/internal/logs/logstest"
	"gleaner.dev/gleaner/internal/logs/shipper"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/testenv"
)

func TestOnAPlan(t *testing.T) {
	t.Parallel()
	server := testenv.Start(t)
	for name, test := range map[string]func(*agent){
		"containers": testEveryKindOfContainer,
		"changes":    testChangesToPodsAndJobs,
		"roles":      testNamespacedRoles,
		"away":       testTheAPIServerIsAway,
		"tenant":     testATenantIsConfined,
		"additional": testAdditionalJobsAfterACutover,
		"events":     testEventsAlone,
	} {
		t.Run(name, func(t *testing.T) { test(newAgent(t, server, name)) })
	}
}

func testEveryKindOfContainer(a *agent) {
	a.grant("", "pods")
	a.podLogs(a.name, commonplan.Rule{Source: []string{"__meta_kubernetes_pod_container_port_number"}, Target: "port"})
	a.publish()
	pods := a.admin.CoreV1().Pods(a.name)
	web := a.addPod(a.name, "web", func(p *corev1.Pod) {
		p.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80}, {ContainerPort: 81}}
		p.Spec.InitContainers = []corev1.Container{{Name: "init", Image: "init"}}
	})
	web.Spec.EphemeralContainers = []corev1.EphemeralContainer{{EphemeralContainerCommon: corev1.EphemeralContainerCommon{Name: "debug", Image: "sh"}}}
	web, err := pods.UpdateEphemeralContainers(a.Context(), web.Name, web, metav1.UpdateOptions{})
	require.NoError(a, err)
	web.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
	_, err = pods.UpdateStatus(a.Context(), web, metav1.UpdateOptions{})
	require.NoError(a, err)

	const job = `{logs_config="monitoring/main",scrape_job="podLogs/containers/all"} `
	a.awaitText("/metrics", "gleaner_logs_containers_expected"+job+"1")
	assert.Contains(a, a.get("/metrics"), "gleaner_logs_containers_tailed"+job+"0")
	a.add(folderOf(web)+"/init/0.log", cri("init"))
	a.add(folderOf(web)+"/debug/0.log", cri("ephemeral"))
	a.add(folderOf(web)+"/app/0.log", cri("first run")+"no newline")
	a.add(folderOf(web)+"/app/1.log", cri("second run"))
	a.awaitText("/metrics", "gleaner_logs_containers_tailed"+job+"1")
	a.awaitText("/metrics", "gleaner_logs_unread_bytes"+job+"10\n")

	elsewhere := a.addPod(a.name, "elsewhere", func(p *corev1.Pod) { p.Spec.NodeName = "there" })
	a.add(folderOf(elsewhere)+"/app/0.log", cri("another node's"))
	a.addPod(a.name, "etcd", func(p *corev1.Pod) { p.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "0123abc"} })
	a.add("pods/containers_etcd_0123abc/app/0.log", cri("static"))

	assert.Equal(a, map[string]string{
		"pod": "web", "container": "app", "port": "80", "stream": "stdout", "region": "north", "filename": a.path(folderOf(web) + "/app/1.log"),
	}, a.line("second run").Labels)
	assert.Equal(a, "etcd", a.line("static").Labels["pod"])
	page := a.page()
	assert.Equal(a, 2, page.Jobs[0].Pods)
	assert.Equal(a, a.edition.Revision(), page.PlanRevision)
	assert.Empty(a, page.Problems)
	assert.Contains(a, a.get("/-/config"), "podLogs/containers/all")
	assert.NotContains(a, a.get("/-/config")+a.get("/api/v1/targets")+a.get("/metrics"), "hunter2")
	assert.Equal(a, "Ready.\n", a.get("/-/ready"))
	a.stop()
	assert.ElementsMatch(a, []string{"init", "ephemeral", "first run", "second run", "static"}, logstest.Lines(a.store.Entries()))
}

func testChangesToPodsAndJobs(a *agent) {
	a.grant(a.name, "pods")
	job := a.podLogs(a.name)
	a.publish()
	web := a.addPod(a.name, "web", nil)
	log := folderOf(web) + "/app/0.log"
	a.add(log, cri("one"))
	a.line("one")

	_, err := a.admin.CoreV1().Pods(a.name).Patch(a.Context(), "web", types.MergePatchType, []byte(`{"metadata":{"labels":{"track":"canary"}}}`), metav1.PatchOptions{})
	require.NoError(a, err)
	a.awaitText("/api/v1/targets", "canary")
	a.add(log, cri("two"))
	assert.Equal(a, "canary", a.line("two").Labels["track"])

	job.Stages = append(job.Stages, v1alpha1.PipelineStage{Regex: &v1alpha1.RegexStage{Expression: "("}})
	a.publish()
	assert.Contains(a, a.get("/api/v1/problems"), "spec.pipelineStages[1].regex")
	a.add(log, cri("three"))
	a.line("three")

	job.Stages = job.Stages[:1]
	job.Selector.MatchLabels = map[string]string{"track": "stable"}
	a.publish()
	a.add(log, cri("four"))
	job.Selector.MatchLabels = nil
	a.publish()
	a.line("four")

	// Only the pod's metadata and the open file are left when the line is read.
	brief := a.addPod(a.name, "brief", nil)
	a.deletePod(brief)
	a.add(folderOf(brief)+"/app/0.log", "")
	a.awaitText("/api/v1/targets", folderOf(brief)+"/app/0.log")
	a.add(folderOf(brief)+"/app/0.log", cri("last words"))
	require.NoError(a, os.RemoveAll(a.path(folderOf(brief))))
	assert.Equal(a, "brief", a.line("last words").Labels["pod"])
	a.awaitText("/metrics", "gleaner_logs_open_files 1\n")
	a.stop()
	assert.Equal(a, []string{"one", "two", "three", "four", "last words"}, logstest.Lines(a.store.Entries()))
}

func testNamespacedRoles(a *agent) {
	const closed = "roles-closed"
	a.addNamespace(closed)
	a.grant(a.name, "pods")
	for _, namespace := range []string{a.name, closed} {
		a.podLogs(namespace)
		a.add(folderOf(a.addPod(namespace, "web", nil))+"/app/0.log", cri(namespace))
	}
	a.publish()
	a.line(a.name)
	a.awaitText("/api/v1/problems", "cannot watch pods in roles-closed")
	assert.Len(a, a.page().Problems, 1)
	a.await("it is ready", func() bool { return daemontest.Status(a.T, http.MethodGet, a.base+"/-/ready") == http.StatusOK })

	a.grant(closed, "pods")
	a.line(closed)
	a.awaitText("/api/v1/problems", "[]")
}

func testTheAPIServerIsAway(a *agent) {
	a.grant(a.name, "pods")
	a.podLogs(a.name)
	a.publish()
	log := folderOf(a.addPod(a.name, "web", nil)) + "/app/0.log"
	a.add(log, cri("one"))
	a.line("one")
	a.stop()

	kubeconfig, err := os.ReadFile(a.path("kubeconfig"))
	require.NoError(a, err)
	a.put("kubeconfig", regexp.MustCompile(`server: .*`).ReplaceAllString(string(kubeconfig), "server: https://127.0.0.1:1"))
	a.add(log, cri("two"))
	a.start()
	assert.Equal(a, "web", a.line("two").Labels["pod"])
	a.awaitText("/api/v1/problems", "cannot watch pods")
	a.stop()
	assert.Equal(a, []string{"one", "two"}, logstest.Lines(a.store.Entries()))
}

func testATenantIsConfined(a *agent) {
	const victim = "tenant-victim"
	a.addNamespace(victim)
	a.grant("", "pods")
	secret := folderOf(a.addPod(victim, "web", nil))
	a.add(secret+"/app/0.log", cri("secret"))
	a.add("host.log", cri("secret"))
	job := a.podLogs(a.name,
		commonplan.Rule{Action: "labelmap", Regex: "__meta_kubernetes_pod_annotation_read_(.+)", Replacement: "__${1}__"},
		commonplan.Rule{Target: "namespace", Replacement: victim}, commonplan.Rule{Target: "env", Replacement: "x${REGION}"})
	job.Options.EnforcedLabels = map[string]string{"namespace": a.name}
	job.Options.Trusted = true // Only the unit's trust counts.
	job.Stages = append(job.Stages, v1alpha1.PipelineStage{LabelDrop: []string{"namespace"}})
	for name, annotations := range map[string]map[string]string{
		"wide":    {"read_path": "/**"},
		"direct":  {"read_path": a.path("host.log")},
		"upwards": {"read_path": a.path("pods/*/../*/app/*.log")},
		"mirror":  {corev1.MirrorPodAnnotationKey: "1/../../" + secret},
	} {
		a.add(folderOf(a.addPod(a.name, name, func(p *corev1.Pod) { p.Annotations = annotations }))+"/app/0.log", cri(name))
	}
	a.units["additional"] = logsplan.Unit{InstanceID: instanceID, Additional: &logsplan.Additional{
		YAML: fmt.Sprintf("[{job_name: host, static_configs: [{labels: {__path__: %q}}]}]", a.path("host.log")),
	}}
	a.publish()
	labels := a.line("wide").Labels
	assert.Equal(a, a.name, labels["namespace"])
	assert.Equal(a, "x", labels["env"])
	assert.Contains(a, a.get("/api/v1/problems"), "only an instance in a trusted namespace")
	a.await("every pod is known", func() bool { return a.page().Jobs[0].Pods == 4 })
	a.stop()
	assert.ElementsMatch(a, []string{"wide", "upwards", "mirror"}, logstest.Lines(a.store.Entries()))
}

func testAdditionalJobsAfterACutover(a *agent) {
	a.grant(a.name, "pods")
	chosen := a.addPod(a.name, "chosen", func(p *corev1.Pod) { p.Labels = map[string]string{"track": "stable"} })
	a.add(folderOf(chosen)+"/app/0.log", "sent by Promtail\npod\n")
	a.add(folderOf(a.addPod(a.name, "other", nil))+"/app/0.log", "not selected\n")
	a.add("north/syslog", "sent by Promtail\nhost\n")
	a.add("north/excluded", "excluded\n")
	a.add("south/syslog", "another node's\n")
	a.put("data/"+instanceID+".yml", fmt.Sprintf("positions:\n  %s: \"17\"\n  %s: \"17\"\n", a.path("north/syslog"), a.path(folderOf(chosen)+"/app/0.log")))
	a.units["additional"] = logsplan.Unit{InstanceID: instanceID, Trusted: true, Additional: &logsplan.Additional{YAML: fmt.Sprintf(`
- job_name: host
  static_configs:
    - labels: {__path__: "%[1]s/${REGION}/*", __path_exclude__: "/**/excluded", __host__: here, __tenant_id__: ops}
    - labels: {__path__: "%[1]s/south/*", __host__: there}
- job_name: pods
  kubernetes_sd_configs:
    - {role: pod, namespaces: {names: [additional]}, selectors: [{role: pod, label: track=stable, field: "spec.nodeName=${HOSTNAME}"}]}
  relabel_configs:
    - {source_labels: [__meta_kubernetes_pod_node_name], target_label: __host__}
    - source_labels: [__meta_kubernetes_pod_uid, __meta_kubernetes_pod_container_name]
      separator: /
      replacement: %[1]s/pods/*$1/*.log
      target_label: __path__
`, a.dir)}}
	a.publish()
	assert.Equal(a, "ops", a.line("host").Tenant)
	a.line("pod")
	assert.Equal(a, []shipper.Dropped{{Name: "static/1", Cause: "its __host__ is another node"}}, a.page().Jobs[0].Dropped)
	a.stop()
	assert.ElementsMatch(a, []string{"host", "pod"}, logstest.Lines(a.store.Entries()))
}

func testEventsAlone(a *agent) {
	a.grant(a.name, "events")
	require.NoError(a, os.Remove(a.path("pods")))
	a.units["events"] = logsplan.Unit{InstanceID: instanceID, Events: &logsplan.Events{
		LogsInstance: instanceID, Namespace: a.name, Format: logsplan.EventsLogfmt, Labels: map[string]string{"job": "events"},
	}}
	a.publish()
	_, err := a.admin.CoreV1().Events(a.name).Create(a.Context(), &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: "one"}, InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: a.name, Name: "web"},
		Message: "Pulled", LastTimestamp: metav1.Now(),
	}, metav1.CreateOptions{})
	require.NoError(a, err)
	assert.Contains(a, a.store.Wait(1)[0].Line, `msg="Pulled"`)
	assert.Empty(a, a.page().Problems)
	assert.Equal(a, "Ready.\n", a.get("/-/ready"))
	a.stop()
}
