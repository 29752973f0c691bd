//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/api/v1alpha1"
)

const (
	nodeName = "node-0"
	nodeIP   = "10.200.0.1"
	// patience is far more than any step needs, even on a machine that is also compiling.
	patience = 3 * time.Minute
)

var cluster client.Client

func TestMain(m *testing.M) {
	if err := connect(); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

// connect refuses any cluster but the sealed one, as the tests scale the operator and kill containers.
func connect() error {
	lab := os.Getenv("GLEANER_LAB")
	if host, _ := os.Hostname(); lab == "" || host != nodeName {
		return fmt.Errorf("%s is not the sealed cluster's node: use make test-e2e", host)
	}
	config, err := clientcmd.BuildConfigFromFlags("", lab+"/kubeconfig")
	if err != nil {
		return err
	}
	config.QPS = -1
	ctrllog.SetLogger(logr.Discard())
	kinds := runtime.NewSchemeBuilder(promv1.AddToScheme, v1alpha1.AddToScheme)
	if err := kinds.AddToScheme(scheme.Scheme); err != nil {
		return err
	}
	if cluster, err = client.New(config, client.Options{}); err != nil {
		return err
	}
	return connectStore()
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func create(t testing.TB, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		require.NoError(t, cluster.Create(t.Context(), object))
	}
}

// get fills in the object that its namespace and name point to.
func get[T client.Object](t require.TestingT, object T) T {
	require.NoError(t, cluster.Get(context.Background(), client.ObjectKeyFromObject(object), object))
	return object
}

// edit stores what change does to the object.
func edit(t testing.TB, object client.Object, change func()) {
	t.Helper()
	before := object.DeepCopyObject().(client.Object)
	change()
	require.NoError(t, cluster.Patch(t.Context(), object, client.MergeFrom(before)))
}

func eventually(t testing.TB, what string, check func(c *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, 250*time.Millisecond, "waiting until "+what)
}

// run returns the output of a command that must succeed.
func run(t require.TestingT, program string, args ...string) string {
	output, err := exec.Command(program, args...).CombinedOutput()
	require.NoError(t, err, "%s %s\n%s", program, strings.Join(args, " "), output)
	return string(output)
}

// applyTemplate applies a file of testdata, with each text replaced by the one that follows it, and returns what it applied.
func applyTemplate(t testing.TB, namespace, file string, replacements ...string) string {
	t.Helper()
	template, err := os.ReadFile(filepath.Join("test/e2e/testdata", file))
	require.NoError(t, err)
	manifests, path := strings.NewReplacer(replacements...).Replace(string(template)), filepath.Join(t.TempDir(), file)
	require.NoError(t, os.WriteFile(path, []byte(manifests), 0o600))
	run(t, "kubectl", "apply", "--namespace", namespace, "--filename", path)
	return manifests
}

// requireDenied checks that the ServiceAccount, given as NAMESPACE:NAME, lacks a permission.
func requireDenied(t testing.TB, account, verb, resource, namespace string) {
	t.Helper()
	answer, _ := exec.Command("kubectl", "auth", "can-i", verb, resource,
		"--namespace", namespace, "--as", "system:serviceaccount:"+account).Output()
	require.Equal(t, "no\n", string(answer))
}

func pods(t require.TestingT, namespace string, selector client.MatchingLabels) []corev1.Pod {
	var list corev1.PodList
	require.NoError(t, cluster.List(context.Background(), &list, client.InNamespace(namespace), selector))
	return list.Items
}

func only[T any](t require.TestingT, items []T) T {
	require.Len(t, items, 1)
	return items[0]
}

// containerID is containerd's name for the pod's first container.
func containerID(t testing.TB, pod corev1.Pod) string {
	t.Helper()
	require.NotEmpty(t, pod.Status.ContainerStatuses)
	return strings.TrimPrefix(pod.Status.ContainerStatuses[0].ContainerID, "containerd://")
}

// processID is that of the pod's first container.
func processID(t testing.TB, pod corev1.Pod) int {
	t.Helper()
	task := regexp.MustCompile(containerID(t, pod) + `\s+(\d+)`).FindStringSubmatch(run(t, "ctr", "--namespace=k8s.io", "tasks", "list"))
	require.NotNil(t, task, "containerd runs no task for %s", pod.Name)
	id, err := strconv.Atoi(task[1])
	require.NoError(t, err)
	return id
}

// crash kills the pod's container, and waits until the kubelet has started another.
func crash(t testing.TB, pod corev1.Pod) {
	t.Helper()
	run(t, "ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL", containerID(t, pod))
	eventually(t, "the container is back", func(c *assert.CollectT) {
		status := only(c, get(c, pod.DeepCopy()).Status.ContainerStatuses)
		require.Greater(c, status.RestartCount, pod.Status.ContainerStatuses[0].RestartCount)
		require.NotNil(c, status.State.Running)
	})
}

func logsOf(t require.TestingT, pod corev1.Pod) string {
	logs := run(t, "kubectl", "logs", pod.Name, "--all-containers", "--namespace", pod.Namespace)
	require.NotEmpty(t, logs)
	return logs
}

// pageOf returns what a pod serves on a port. The answer of a pod that is not ready counts too.
func pageOf(t require.TestingT, pod corev1.Pod, port, path string) string {
	response, err := http.Get("http://" + net.JoinHostPort(pod.Status.PodIP, port) + path)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Contains(t, []int{http.StatusOK, http.StatusServiceUnavailable}, response.StatusCode, "%s: %s", path, body)
	return string(body)
}

// explainFailure logs the state of a namespace and of the operator if the test fails.
func explainFailure(t testing.TB, namespace string) {
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		for _, command := range []string{
			"get grafanaagents,metricsinstances,logsinstances,podlogs,integrations --output wide --namespace " + namespace,
			"get pods,events --namespace " + namespace,
			"logs --tail 20 --all-containers --prefix --selector app.kubernetes.io/name=grafana-agent --namespace " + namespace,
			"logs --tail 20 --selector app.kubernetes.io/name=gleaner-operator --namespace " + operatorNamespace,
		} {
			output, _ := exec.Command("kubectl", strings.Fields(command)...).CombinedOutput()
			t.Logf("kubectl %s\n%s", command, output)
		}
	})
}
