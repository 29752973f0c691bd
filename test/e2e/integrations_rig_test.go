//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/exporter"
	"gleaner.dev/gleaner/internal/workload"
)

// agentHostname is how the Grafana Agent knew itself on the node.
const agentHostname = nodeName + ":8080"

// loadExporters imports the images of the Integrations of those names.
func loadExporters(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		run(t, "ctr", "--namespace=k8s.io", "images", "import", "dist/lab/exporters/"+name+".tar")
	}
}

func imageOf(t testing.TB, name string) string {
	t.Helper()
	entry, found := exporter.Lookup(name)
	require.True(t, found, name)
	return entry.Image.String()
}

// copyImage gives an exporter's image a second name.
func copyImage(t testing.TB, name, image string) {
	t.Helper()
	run(t, "ctr", "--namespace=k8s.io", "images", "tag", "--force", imageOf(t, name), image)
}

// startServer runs a real server on a port of the node, which is the sealed cluster's own, until the test ends.
func startServer(t testing.TB, kind string, port int, password string) {
	t.Helper()
	if _, err := os.Stat(".tools/deb/postgresql"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("The servers come from apt, which this machine lacks.")
	}
	var output bytes.Buffer
	server := exec.CommandContext(t.Context(), "hack/lab/server.sh", kind, strconv.Itoa(port))
	server.Env, server.Stdout, server.Stderr = append(os.Environ(), "PASSWORD="+password), &output, &output
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Wait() // The end of the context kills it.
		if t.Failed() {
			t.Logf("%s ended its log with:\n%s", kind, output.Bytes()[max(0, output.Len()-1000):])
		}
	})
}

// nameRedis gives a port of the node the address NAME.NAMESPACE.svc:6379.
func nameRedis(t testing.TB, namespace, name string, port int32) {
	t.Helper()
	service, endpoints := serviceAt(namespace, name, port)
	service.Spec.ClusterIP, service.Spec.Ports[0].Port = "", 6379
	create(t, append(endpoints, service)...)
	t.Cleanup(func() {
		for _, object := range append(endpoints, service) {
			require.NoError(t, cluster.Delete(context.Background(), object))
		}
	})
}

// changeRedisPassword also ends the connections that logged in with the old one.
func changeRedisPassword(t testing.TB, port int, from, to string) {
	t.Helper()
	connection, err := net.Dial("tcp", net.JoinHostPort(nodeIP, strconv.Itoa(port)))
	require.NoError(t, err)
	defer connection.Close()
	replies := bufio.NewScanner(connection)
	for _, command := range []string{fmt.Sprintf("AUTH %q", from), fmt.Sprintf("CONFIG SET requirepass %q", to), "CLIENT KILL TYPE normal"} {
		_, err := fmt.Fprint(connection, command, "\r\n")
		require.NoError(t, err)
		require.True(t, replies.Scan(), replies.Err())
		require.NotRegexp(t, "^-", replies.Text())
	}
}

// integrations is an agent's exporters.
type integrations struct {
	t     testing.TB
	agent *v1alpha1.GrafanaAgent
	// namespace has the Integrations, and cluster is the label on their series.
	namespace, cluster string
}

func (m *team) integrations() integrations {
	return integrations{m.t, m.agent, m.name, m.name + "/" + m.agent.Name}
}

func quickStartIntegrations(t testing.TB) integrations {
	explainFailure(t, "exporters")
	return integrations{t, &v1alpha1.GrafanaAgent{ObjectMeta: named("exporters", "exporters")}, "exporters", "quickstart"}
}

func (in integrations) get(name string) *v1alpha1.Integration {
	return get(in.t, &v1alpha1.Integration{ObjectMeta: named(in.namespace, name)})
}

// awaitReason waits until the Integration's Ready condition has a reason that matches, and a message with the text.
func (in integrations) awaitReason(name, reason, text string) {
	in.t.Helper()
	eventually(in.t, name+" has the reason "+reason, func(c *assert.CollectT) {
		integration := get(c, &v1alpha1.Integration{ObjectMeta: named(in.namespace, name)})
		ready := meta.FindStatusCondition(integration.Status.Conditions, v1alpha1.ConditionReady)
		require.NotNil(c, ready)
		require.Equal(c, integration.Generation, ready.ObservedGeneration)
		require.Regexp(c, reason, ready.Reason, ready.Message)
		require.Contains(c, ready.Message, text)
	})
}

func (in integrations) workload(name string) string {
	return workload.IntegrationName(in.agent, in.get(name))
}

// pod waits until the Integration is ready and has one pod.
func (in integrations) pod(name string) (pod corev1.Pod) {
	in.t.Helper()
	in.awaitReason(name, "^Collecting$", "")
	selector := client.MatchingLabels{workload.IntegrationLabel: in.workload(name)}
	eventually(in.t, name+" has one pod", func(c *assert.CollectT) { pod = only(c, pods(c, in.agent.Namespace, selector)) })
	return pod
}

// awaitServed waits until the Integration's pod serves the line at the Grafana Agent's path, and returns that page.
func (in integrations) awaitServed(name, line string) (page string) {
	in.t.Helper()
	pod, path := in.pod(name), "/integrations/"+in.get(name).Spec.Name+"/metrics"
	eventually(in.t, name+" serves "+line, func(c *assert.CollectT) {
		page = pageOf(c, pod, "8080", path)
		require.Contains(c, page, "\n"+line+"\n")
	})
	return page
}

// labels are those that the Grafana Agent gave a target's series.
func (in integrations) labels(job, instance model.LabelValue) model.Metric {
	return model.Metric{"cluster": model.LabelValue(in.cluster), "job": "integrations/" + job, "instance": instance, "agent_hostname": agentHostname}
}

// requireSeries waits for a series that passes the test, such as "== 1", and checks that it has just these labels and the added ones.
func requireSeries(t testing.TB, name, test string, labels model.Metric, added ...model.LabelValue) {
	t.Helper()
	want := labels.Clone()
	for pair := range slices.Chunk(added, 2) {
		want[model.LabelName(pair[0])] = pair[1]
	}
	want[model.MetricNameLabel] = model.LabelValue(name)
	require.Equal(t, want, only(t, awaitSamples(t, want.String()+" "+test)).Metric)
}

// requireClosed checks that the pod has a listener on loopback, and that only the given ports answer from outside.
func requireClosed(t testing.TB, pod corev1.Pod, open ...uint64) {
	t.Helper()
	const listening = 10
	network, err := procfs.NewFS(fmt.Sprint("/proc/", processID(t, pod)))
	require.NoError(t, err)
	sockets, err := network.NetTCP() //nolint:staticcheck // Netlink sees only the caller's own network.
	require.NoError(t, err)
	sockets6, _ := network.NetTCP6() //nolint:staticcheck // Likewise. It is absent if the kernel has no IPv6.
	var answering []uint64
	refused := 0
	for _, socket := range append(sockets, sockets6...) {
		if socket.St != listening {
			continue
		}
		connection, err := net.Dial("tcp", net.JoinHostPort(pod.Status.PodIP, fmt.Sprint(socket.LocalPort)))
		if err != nil {
			require.ErrorIs(t, err, syscall.ECONNREFUSED)
			refused++
			continue
		}
		connection.Close()
		answering = append(answering, socket.LocalPort)
	}
	assert.ElementsMatch(t, open, answering, pod.Name)
	assert.NotZero(t, refused, "nothing listens on loopback in %s", pod.Name)
}

// assertNoPasswordShows searches all that can be read of the Integrations without their specs or a Secret.
func (in integrations) assertNoPasswordShows(t *testing.T, names ...string) {
	pages := []string{"/metrics", "/api/v1/targets", "/agent/api/v1/metrics/integrations/sd"}
	if in.agent.Spec.EnableConfigReadAPI {
		pages = append(pages, "/-/config")
	}
	for _, name := range names {
		pod := in.pod(name)
		assertNoCanary(t, "the log of "+name, logsOf(t, pod))
		for _, path := range pages {
			assertNoCanary(t, name+"'s "+path, pageOf(t, pod, "8080", path))
		}
	}
	assertNoCanary(t, "an object", run(t, "kubectl", "get", "pods,deployments,daemonsets,configmaps,services,events", "--namespace", in.agent.Namespace, "--output=json"))
	assertNoCanary(t, "a status", run(t, "kubectl", "get", "agent-operator", "--namespace", in.namespace, "--output=jsonpath={.items[*].status}"))
	assertNoCanary(t, "the operator's log", logsOf(t, only(t, operators(t))))

	var commands strings.Builder
	paths, err := filepath.Glob("/proc/[0-9]*/cmdline")
	require.NoError(t, err)
	for _, path := range paths {
		command, _ := os.ReadFile(path) // The process may have ended.
		fmt.Fprintf(&commands, "%s\n", command)
	}
	require.Contains(t, commands.String(), "redis_exporter", "pods' processes are not seen")
	assertNoCanary(t, "a command line", commands.String())
}
