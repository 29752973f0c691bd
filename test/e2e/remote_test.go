//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	remotev1 "gleaner.dev/gleaner/api/gleaner/v1alpha1"
)

func init() {
	if err := remotev1.AddToScheme(scheme.Scheme); err != nil {
		panic(err)
	}
}

// visit is a RemoteCluster as its users see it.
type visit struct {
	*testing.T
	object *remotev1.RemoteCluster
	token  string
}

func (v *visit) url(host, service string) string {
	return fmt.Sprintf("http://me:%s@%s/clusters/%s/%s/%s", v.token, net.JoinHostPort(host, "8080"), v.object.Namespace, v.object.Name, service)
}

func (v *visit) gateway() string {
	return get(v, &corev1.Service{ObjectMeta: named(operatorNamespace, "gleaner-gateway")}).Spec.ClusterIP
}

func (v *visit) promtool() *exec.Cmd {
	return exec.Command("promtool", "query", "instant", v.url(v.gateway(), "prometheus"), "prometheus_build_info")
}

func (v *visit) amtool(args ...string) *exec.Cmd {
	return exec.Command("amtool", append(args, "--alertmanager.url", v.url(v.gateway(), "alertmanager"))...)
}

// await repeats a command until it has that outcome and prints that text.
func (v *visit) await(succeeds bool, text string, command func() *exec.Cmd) {
	v.Helper()
	eventually(v, "a tool prints "+text, func(c *assert.CollectT) {
		output, err := command().CombinedOutput()
		require.Equal(c, succeeds, err == nil, "%s", output)
		require.Contains(c, string(output), text)
	})
}

func post(address string, form url.Values) (status int, body string) {
	response, err := http.PostForm(address, form)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

// replicas returns the address of Prometheus at each of the gateway's pods, once all answer a query with that status.
func (v *visit) replicas(want int) (addresses []string) {
	v.Helper()
	eventually(v, fmt.Sprint("every replica answers ", want), func(c *assert.CollectT) {
		addresses = nil
		for _, pod := range gatewayPods(c) {
			address := v.url(pod.Status.PodIP, "prometheus")
			status, body := post(address+"/api/v1/query", url.Values{"query": {"up"}})
			require.Equal(c, want, status, body)
			addresses = append(addresses, address)
		}
		require.Len(c, addresses, 2)
	})
	return addresses
}

func gatewayPods(t require.TestingT) []corev1.Pod {
	return pods(t, operatorNamespace, client.MatchingLabels{"app.kubernetes.io/name": "gleaner-gateway"})
}

// awaitLinks waits for each service's failed link, which is empty for a healthy one.
func (v *visit) awaitLinks(prometheus, alertmanager remotev1.Link) (status remotev1.RemoteClusterStatus) {
	v.Helper()
	eventually(v, fmt.Sprintf("the failed links are %q and %q", prometheus, alertmanager), func(c *assert.CollectT) {
		status = get(c, &remotev1.RemoteCluster{ObjectMeta: named(v.object.Namespace, v.object.Name)}).Status
		require.Len(c, status.Services, 2)
		require.Equal(c, []remotev1.Link{prometheus, alertmanager}, []remotev1.Link{status.Services[0].FailedLink, status.Services[1].FailedLink}, status.Services)
		require.Equal(c, prometheus+alertmanager == "", meta.IsStatusConditionTrue(status.Conditions, remotev1.ConditionReady), status.Conditions)
	})
	return status
}

func (v *visit) awaitDataSources(pattern string) {
	v.Helper()
	eventually(v, "Grafana's file matches "+pattern, func(c *assert.CollectT) {
		file := get(c, &corev1.ConfigMap{ObjectMeta: named(operatorNamespace, "grafana-seed-proxies")}).Data["gleaner.gleaner-gateway.yaml"]
		require.Regexp(c, pattern, file)
		require.NotContains(c, file, v.token)
	})
}

// steadily queries each replica until stop is called, and requires every answer to be whole.
func (v *visit) steadily() (stop func()) {
	ctx, cancel := context.WithTimeout(v.Context(), patience)
	var streams sync.WaitGroup
	for _, address := range v.replicas(http.StatusOK) {
		streams.Go(func() {
			sent := 0
			for pace := time.Tick(25 * time.Millisecond); ctx.Err() == nil; <-pace {
				status, body := post(address+"/api/v1/query", url.Values{"query": {"prometheus_build_info"}})
				if sent++; !assert.Equal(v, http.StatusOK, status, body) || !assert.Contains(v, body, "far-away") {
					return
				}
			}
			v.Logf("%d queries to one replica, none failed", sent)
		})
	}
	stop = func() {
		cancel()
		streams.Wait()
	}
	v.Cleanup(stop)
	return stop
}

func TestRemoteClusterThroughTheGateway(t *testing.T) {
	t.Parallel()
	explainFailure(t, operatorNamespace)
	remote := startRemoteCluster(t)
	secret := &corev1.Secret{ObjectMeta: named(operatorNamespace, "far"), Data: map[string][]byte{"kubeconfig": remote.leastKubeconfig()}}
	v := &visit{T: t, object: &remotev1.RemoteCluster{
		ObjectMeta: named(operatorNamespace, "far"),
		Spec:       remotev1.RemoteClusterSpec{Kubeconfig: remotev1.KubeconfigReference{Name: "far"}, AccountNamespace: "gleaner-access"},
	}}
	create(t, secret, v.object)
	status := v.awaitLinks("", "")
	v.token = string(get(t, &corev1.Secret{ObjectMeta: named(operatorNamespace, "gleaner-gateway-token")}).Data["token"])
	for i, program := range []string{"prometheus", "alertmanager"} {
		assert.Equal(t, regexp.MustCompile(`version (\S+)`).FindStringSubmatch(run(t, program, "--version"))[1], status.Services[i].Version)
		assert.Positive(t, status.Services[i].Latency.Duration)
	}
	require.Len(t, remote.madeByGleaner(t), 3)
	v.awaitDataSources(`(?s)name: far\n.*url: http://gleaner-gateway.gleaner.svc:8080/clusters/gleaner/far/prometheus\n.*name: far alertmanager\n`)

	t.Log("Reads pass, and nothing else")
	prometheus := v.replicas(http.StatusOK)[0]
	v.await(true, `job="far-away"`, v.promtool)
	run(t, "amtool", "alert", "add", "FarAlarm", "--alertmanager.url=http://"+remoteAlertmanager)
	alerts := func() *exec.Cmd { return v.amtool("alert", "query") }
	silence := func() *exec.Cmd {
		return v.amtool("silence", "add", "alertname=Other", "--comment=quiet", "--author=me")
	}
	v.await(true, "FarAlarm", alerts)
	v.await(false, "403", silence)
	refused, _ := post(prometheus+"/api/v1/admin/tsdb/delete_series", url.Values{"match[]": {"up"}})
	assert.Equal(t, http.StatusForbidden, refused)
	refused, _ = post(strings.Replace(prometheus, v.token, "guess", 1)+"/api/v1/query", url.Values{"query": {"up"}})
	assert.Equal(t, http.StatusUnauthorized, refused)

	t.Log("Renewals drop no request")
	stop := v.steadily()
	edit(t, v.object, func() { v.object.Spec.Token.RenewAfter.Duration = 2 * time.Second })
	eventually(t, "queries have carried three more tokens", func(c *assert.CollectT) { require.GreaterOrEqual(c, remote.tokensSeen(c), 4) })
	stop()
	v.await(true, `job="far-away"`, v.promtool)
	v.await(true, "FarAlarm", alerts)

	t.Log("An outage is named, and heals")
	remote.tunnel.cut()
	v.awaitLinks(remotev1.LinkAPIServer, remotev1.LinkAPIServer)
	v.await(false, "502", v.promtool)
	v.await(false, "502", alerts)
	v.awaitDataSources(`^apiVersion: 1\ndatasources:(?s:.*)name: far alertmanager\n`)
	remote.tunnel.restore()
	v.awaitLinks("", "")
	v.await(true, `job="far-away"`, v.promtool)

	t.Log("Silences pass once allowed, given the one more right that the manual names")
	remote.kubectl(t, "patch", "role", "gleaner-operator", "--namespace=monitoring", "--type=json",
		`--patch=[{"op": "add", "path": "/rules/1/verbs/-", "value": "delete"}]`)
	edit(t, v.object, func() { v.object.Spec.Allow.Silences = true })
	v.await(true, "-", silence)
	v.await(true, "quiet", func() *exec.Cmd { return v.amtool("silence", "query") })
	remote.stopAlertmanager()
	v.awaitLinks("", remotev1.LinkService)

	t.Log("The alerts and the dashboard have their metrics")
	requireAlertsHaveInput(t, true)
	requirePanelsHaveData(t, true)

	t.Log("Deletion leaves nothing, though the kubeconfig goes first")
	run(t, "kubectl", "delete", "secret/far", "remotecluster/far", "--namespace", operatorNamespace, "--timeout", patience.String())
	assert.Empty(t, remote.madeByGleaner(t))
	v.replicas(http.StatusNotFound)
	v.await(false, "404", v.promtool)
	v.awaitDataSources(`^apiVersion: 1\ndeleteDatasources:\n- name: far\n  orgId: 1\n- name: far alertmanager\n  orgId: 1\n$`)

	t.Log("The example is accepted, and waits for its kubeconfig")
	applyExample(t, "examples/remote-cluster.yaml")
	run(t, "kubectl", "wait", "--filename=examples/remote-cluster.yaml", "--timeout", patience.String(),
		`--for=jsonpath={.status.conditions[?(@.type=="Connected")].reason}=KubeconfigMissing`)

	for _, pod := range append(gatewayPods(t), operators(t)...) {
		assert.NotRegexp(t, v.token+`|eyJ[-\w]+\.eyJ`, logsOf(t, pod), "a token is in the log of %s", pod.Name)
	}
	requireOperatorWasNeverForbidden(t)
}
