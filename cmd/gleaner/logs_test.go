package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/cli/check"
	"gleaner.dev/gleaner/internal/cli/logtest"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/logs/logstest"
	"gleaner.dev/gleaner/internal/logs/shipper"
	"gleaner.dev/gleaner/internal/manifest"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/testenv"
)

const logsManifests = "testdata/logs.yaml"

// The last line ends the block before it, and is dropped itself.
const sampleLines = `2026-01-01T00:00:01Z stdout F level=info team=other trace=1
2026-01-01T00:00:02Z stdout P level=error team=shop
2026-01-01T00:00:03Z stdout F  card=4111
2026-01-01T00:00:04Z stdout F   at cart.go
2026-01-01T00:00:05Z stdout F level=error team=other
2026-01-01T00:00:06Z stdout F plain
2026-01-01T00:00:07Z stdout F level=debug
`

func TestLogsTestShowsEachStage(t *testing.T) {
	t.Parallel()
	code, stdout, stderr := gleaner(t, sampleLines, "logs", "test", "-f", logsManifests)
	require.Zero(t, code, stderr)
	t.Log(stdout)
	for _, want := range []string{
		"under LogsInstance default/primary", "container: shop/cart-0/app", `version="v2"`,
		"lines 2-3 joined: level=error team=shop card=4111\n", `lines 2-4 joined: level=error team=shop card=4111\n  at cart.go`,
		"time: 2026-01-01T00:00:01Z", `+level="error"`, `metadata: +trace="1"`, "not matched", "    6.0 tenant", "tenant: shop", "card=hidden",
		`enforced               labels: +team="shop"`, "other is not allowed", "dropped: noise", `reason="noise"} 1`, "promtail_custom_errors_total{", "to: http://loki/push", "read: 7, sent: 4, dropped: 1",
	} {
		assert.Contains(t, stdout, want)
	}
	assert.NotContains(t, stdout, "CANARY")
}

func TestLogsTestInputs(t *testing.T) {
	t.Parallel()
	podLogs := func(stages string) string {
		path := filepath.Join(t.TempDir(), "pod-logs.yaml")
		require.NoError(t, os.WriteFile(path, []byte("{apiVersion: monitoring.grafana.com/v1alpha1, kind: PodLogs, metadata: {name: a},\n"+
			"spec: {selector: {matchLabels: {app: a}}, pipelineStages: ["+stages+"]}}"), 0o600))
		return path
	}
	for _, test := range []struct {
		lines string
		args  []string
		code  int
		want  string
	}{
		{"\uFEFFplain\r\n", []string{podLogs("cri: {}")}, 0, "sent    line: plain\n"},
		{"a\rb\r", []string{podLogs("cri: {}")}, 0, "read: 2"},
		{"plain", []string{podLogs("docker: {}")}, 0, `line: plain\n`},
		{"plain", []string{podLogs("")}, 0, "sent   line: 2026-01-01T00:00:00Z stdout F plain\n"},
		{"plain", []string{podLogs("")}, 0, "begin spec.pipelineStages with `cri: {}`"},
		{"\x1b[2J", []string{podLogs(""), "--raw"}, 0, `sent   line: \x1b[2J`},
		{"a\nb\nc", []string{podLogs("limit: {rate: 1, burst: 2, drop: true}")}, 0, "sent: 2, dropped: 1"},
		{"a/b", []string{podLogs("cri: {}, tenant: {source: content}")}, 0, "not sent"},
		{"a", []string{podLogs("json: {}")}, 1, ":2: error: PodLogs default/a: spec.pipelineStages[0].json"},
		{"a", []string{podLogs(""), "--pod-labels", "app=b"}, 1, "does not match the pod"},
		{"a", []string{logsManifests, "-c", "proxy"}, 1, "not read: dropped by the relabelling rules"},
		{"a", []string{logsManifests, "-c", "absent"}, 2, "has no container"},
		{"a", []string{logsManifests, "other"}, 2, "no PodLogs other, but shop/cart"},
		{"a", []string{logsManifests, "podlogs/cart", "--instance", "other"}, 2, "default/primary"},
		{"", []string{logsManifests}, 2, "no sample lines"},
		{strings.Repeat("\n", 10_001), []string{logsManifests}, 2, "more than 10000 lines"},
		{"a", []string{"-"}, 2, "cannot hold both"},
	} {
		code, stdout, stderr := gleaner(t, test.lines, append([]string{"logs", "test", "--time", "2026-01-01T00:00:00Z", "-f"}, test.args...)...)
		assert.Equal(t, test.code, code, stdout+stderr)
		assert.Contains(t, stdout+stderr, test.want)
	}
}

func TestLogsTestTakesThePodOfItsOwnNamespace(t *testing.T) {
	t.Parallel()
	elsewhere := filepath.Join(t.TempDir(), "pods.yaml")
	require.NoError(t, os.WriteFile(elsewhere, []byte(`
{apiVersion: monitoring.grafana.com/v1alpha1, kind: PodLogs, metadata: {name: a, namespace: shop}, spec: {selector: {}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: cart, namespace: staging}, spec: {containers: [{name: c}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: cart, namespace: shop}, spec: {containers: [{name: c}]}}`), 0o600))
	code, stdout, stderr := gleaner(t, "a", "logs", "test", "-f", elsewhere, "--pod", "cart")
	assert.Zero(t, code, stdout+stderr)
	assert.NotContains(t, stdout+stderr, "staging")
}

func TestAgainstAnAPIServer(t *testing.T) {
	t.Parallel()
	server := testenv.Start(t, "deploy/crds")
	api, err := client.New(server.Config, client.Options{})
	require.NoError(t, err)
	for _, name := range []string{"shop", "monitoring", "logging", "exporters"} {
		require.NoError(t, api.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}

	t.Run("it takes the rendered objects", func(t *testing.T) {
		_, stdout, _ := gleaner(t, "", "render", "-f", testenv.Path(t, "examples/quickstart"), "-o", "objects")
		objects, err := manifest.Load([]string{"-"}, strings.NewReader(stdout), "")
		require.NoError(t, err)
		kinds := map[string]bool{}
		for _, o := range objects.All {
			kinds[o.GetKind()] = true
			assert.NoError(t, api.Create(t.Context(), &o.Unstructured, client.FieldValidation(metav1.FieldValidationStrict)))
		}
		assert.Equal(t, map[string]bool{
			"Service": true, "StatefulSet": true, "DaemonSet": true, "Deployment": true, "Secret": true, "Role": true, "RoleBinding": true,
		}, kinds)
	})

	t.Run("logs test agrees with the shipper", func(t *testing.T) {
		objects, err := manifest.Load([]string{logsManifests}, nil, "")
		require.NoError(t, err)
		for _, o := range objects.All {
			o.SetUID("")
			require.NoError(t, api.Create(t.Context(), &o.Unstructured))
		}
		code, stdout, stderr := gleaner(t, sampleLines, "logs", "test", "-n", "shop", "cart", "-o", "json", "--kubeconfig", kubeconfigOf(t, server.Config))
		require.Zero(t, code, stderr)
		var result logtest.Result
		require.NoError(t, json.Unmarshal([]byte(stdout), &result))

		root := t.TempDir()
		file := filepath.Join(root, strings.TrimPrefix(result.Labels["filename"], "/var/log/pods"))
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o750))
		require.NoError(t, os.WriteFile(file, []byte(sampleLines), 0o600))
		var predicted, shipped []logtest.Sent
		for _, line := range result.Lines {
			for _, sent := range line.Sent {
				assert.Equal(t, "shop", sent.Labels["team"])
				sent.Client, sent.Labels["filename"] = "", file
				predicted = append(predicted, sent)
			}
		}
		require.Len(t, predicted, 4)
		for _, e := range ship(t, server.Config, objects, root).Wait(len(predicted)) {
			if len(e.Metadata) == 0 {
				e.Metadata = nil
			}
			shipped = append(shipped, logtest.Sent{Tenant: e.Tenant, Labels: e.Labels, Metadata: e.Metadata, Time: e.Time.UTC(), Line: e.Line})
		}
		assert.ElementsMatch(t, predicted, shipped)
	})
}

func kubeconfigOf(t *testing.T, config *rest.Config) string {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{"test": {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"test": {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}},
		Contexts:  map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}}, CurrentContext: "test",
	}, path))
	return path
}

// ship runs the plan of the manifests' agent on the files below root, with a store of the test's in place of its own.
func ship(t *testing.T, cluster *rest.Config, objects *manifest.Cluster, root string) *logstest.Receiver {
	store, state := logstest.NewReceiver(t), t.TempDir()
	var instance shipper.Instance
	for _, encoded := range check.Run(objects, check.Options{}).Agents[0].Units(hierarchy.Logs) {
		unit, err := logsplan.Decode(encoded)
		require.NoError(t, err)
		if instance.ID = unit.InstanceID; unit.Instance != nil {
			unit.Instance.Clients[0].URL = store.URL.String()
			instance.Clients, err = unit.Instance.Endpoints(nil)
		} else {
			instance.Jobs = make([]*logsplan.Source, 1)
			instance.Jobs[0], err = unit.Job.Source(nil, unit.Trusted)
		}
		require.NoError(t, err)
	}
	s, err := shipper.New(shipper.Options{
		StatePath: state, StoragePath: state, Node: "node", PodLogs: root, Logger: slog.New(slog.DiscardHandler), Registerer: prometheus.NewRegistry(),
	})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Run(ctx) }()
	t.Cleanup(func() {
		cancel()
		assert.NoError(t, <-done)
	})
	require.NoError(t, s.Apply(shipper.Config{Cluster: cluster, Instances: []shipper.Instance{instance}}))
	return store
}
