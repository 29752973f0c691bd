package agent_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/testenv"
)

const anySchema = "schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}"

func crdWith(group, kind, plural, versions string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[3]s.%[1]s},
  spec: {group: %[1]s, scope: Namespaced, names: {kind: %[2]s, plural: %[3]s}, versions: [%[4]s]}}`, group, kind, plural, versions)
}

// tool runs kubectl or Helm against the server, from the root of the repository.
func (w *world) tool(input, commandLine string) (string, error) {
	home := w.TempDir()
	require.NoError(w, os.WriteFile(filepath.Join(home, "config"), w.server.KubeConfig, 0o600))
	args := strings.Fields(commandLine)
	command := exec.CommandContext(w.Context(), testenv.Path(w, ".tools/bin/"+args[0]), args[1:]...)
	command.Dir, command.Stdin = testenv.Path(w, "."), strings.NewReader(input)
	command.Env = []string{"HOME=" + home, "KUBECONFIG=" + filepath.Join(home, "config")}
	output, err := command.CombinedOutput()
	return string(output), err
}

func (w *world) mustRun(input, commandLine string) string {
	w.Helper()
	output, err := w.tool(input, commandLine)
	require.NoError(w, err, "%s\n%s", commandLine, output)
	return output
}

// awaitCreated retries, since the server takes a moment to follow a CRD. Unknown fields fail it.
func (w *world) awaitCreated(manifest string) {
	w.Helper()
	encoded, err := w.parse(manifest)[0].MarshalJSON()
	require.NoError(w, err)
	w.eventually(func(t *assert.CollectT) {
		output, err := w.tool(string(encoded), "kubectl create --filename -")
		assert.NoError(t, err, output)
	})
}

// TestCRDs has a server of its own, as its scenarios change the CRDs. Each leaves them as the next needs them.
func TestCRDs(t *testing.T) {
	t.Parallel()
	server := testenv.Start(t)
	installBesideAlloysPodLogs(&world{TB: t, server: server, home: "default"})
	for _, scenario := range []func(*world){crdInstalledLater, serviceMonitorCRDChangesVersion, runsBesideAlloysPodLogs} {
		require.True(t, t.Run(nameOf(scenario), func(t *testing.T) { scenario(newWorld(t, server)) }))
	}
}

// Alloy has a PodLogs CRD of the same name as ours, with only the version v1alpha2.
func installBesideAlloysPodLogs(w *world) {
	w.mustRun("---\n"+crdWith("monitoring.grafana.com", "PodLogs", "podlogs", "{name: v1alpha2, served: true, storage: true, "+anySchema+"}"), "kubectl create --filename -")
	w.awaitCreated(`{apiVersion: monitoring.grafana.com/v1alpha2, kind: PodLogs, metadata: {name: alloys}, spec: {selector: {}}}`)
	theirs := func() string {
		return w.mustRun("", "kubectl get crd/podlogs.monitoring.grafana.com podlogs.v1alpha2.monitoring.grafana.com/alloys --output jsonpath={.items[*].spec}")
	}
	before := theirs()

	const inUse = "must remain in spec.versions"
	for _, attempt := range []struct{ commandLine, refusal string }{
		{"helm install gleaner deploy/chart", "failed to install CRD crds/monitoring.grafana.com_podlogs.yaml"},
		{"helm install gleaner deploy/chart --force-conflicts", inUse},
		{"kubectl apply --filename deploy/crds", inUse},
		{"kubectl apply --server-side --force-conflicts --filename deploy/crds", inUse},
	} {
		output, err := w.tool("", attempt.commandLine)
		require.Error(w, err, attempt.commandLine)
		require.Contains(w, output, attempt.refusal)
	}
	w.mustRun("", "helm install gleaner deploy/chart --skip-crds")
	require.Equal(w, before, theirs())
	w.mustRun("", "kubectl delete crd --ignore-not-found servicemonitors.monitoring.coreos.com")
}

func runsBesideAlloysPodLogs(w *world) {
	w.start().apply(grant("HOME"), agentWith("", ""), instanceWith(""), monitorWith("HOME", "app", ""))
	w.runPods("main")
	w.awaitAgent(v1alpha1.ConditionReady, "Collecting")
	w.collector().awaitJobs(appJob)

	w.apply(agentWith("", withLogs), logsInstanceWith(""))
	await(w, "logs", func(t *assert.CollectT, i *v1alpha1.LogsInstance) {
		assert.Contains(t, fmt.Sprint(i.Status.Notes), "no PodLogs CRD with the version v1alpha1")
	})
}

// The late CRD is a loose one, as another chart's may be, and admits a monitor with a numeric port.
func crdInstalledLater(w *world) {
	w.start().apply(agentWith("", ""), instanceWith(""))
	await(w, "primary", func(t *assert.CollectT, i *v1alpha1.MetricsInstance) {
		assert.Contains(t, fmt.Sprint(i.Status.Notes), "no ServiceMonitor CRD")
	})

	w.apply(crdWith("monitoring.coreos.com", "ServiceMonitor", "servicemonitors", "{name: v1, served: true, storage: true, "+anySchema+"}"))
	w.awaitCreated(monitorWith("HOME", "app", "fromTheFuture: true"))
	w.awaitCreated(strings.Replace(monitorWith("HOME", "old", ""), "port: web", "port: 80", 1))

	w.collector().awaitJobs(appJob)
	w.awaitInstance(v1alpha1.ConditionAccepted, "Rejected", "/old", "port")
	await(w, "primary", func(t *assert.CollectT, i *v1alpha1.MetricsInstance) {
		require.Len(t, i.Status.Notes, 1)
		assert.Contains(t, i.Status.Notes[0], "endpoints[0].fromTheFuture")
	})
	w.mustRun("", "kubectl delete crd servicemonitors.monitoring.coreos.com")
}

// Charts that each ship the ServiceMonitor CRD replace one another's, under a running operator.
func serviceMonitorCRDChangesVersion(w *world) {
	install := func(versions string) {
		w.apply(crdWith("monitoring.coreos.com", "ServiceMonitor", "servicemonitors", versions))
	}
	// It has no status, and of an endpoint it knows only the port and the path.
	const older = `{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
  selector: {type: object}, endpoints: {type: array, items: {type: object, properties: {port: {type: string}, path: {type: string}}}}}}}}}}`
	const newer = `{name: v1, served: true, storage: true, subresources: {status: {}}, ` + anySchema + `}, {name: v2, served: true, storage: false, ` + anySchema + `}`
	const otherJob, futureJob = "serviceMonitor/HOME/other/0", "serviceMonitor/HOME/future/0"

	install(older)
	w.awaitCreated(monitorWith("HOME", "app", ""))
	w.start().apply(agentWith("", ""), instanceWith(""), monitorWith("HOME", "other", ""))
	c := w.collector()
	c.awaitJobs(appJob, otherJob)
	c.fewest.Store(int64(len(*c.units.Load())))

	install(newer)
	w.awaitCreated(monitorWith("HOME", "future", "fromTheFuture: true"))
	c.awaitJobs(appJob, otherJob, futureJob)
	// For a few seconds, the server goes on pruning an open watch by the old schema.
	edits := 0
	await(w, "primary", func(t *assert.CollectT, i *v1alpha1.MetricsInstance) {
		edits++
		assert.NoError(t, w.client.Patch(w.Context(), w.parse(monitorWith("HOME", "future", ""))[0],
			client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"sampleLimit": %d}}`, edits))))
		assert.Contains(t, fmt.Sprint(i.Status.Notes), "fromTheFuture")
	})

	// A monitor that fits no type fails alone in a first list too.
	numeric := strings.Replace(monitorWith("HOME", "numeric", ""), "port: web", "port: 80", 1)
	w.stopOperator()
	w.apply(numeric)
	w.start().awaitInstance(v1alpha1.ConditionAccepted, "Rejected", "/numeric", "port")
	w.delete(numeric)

	install(older)
	w.eventually(func(t *assert.CollectT) {
		future := w.parse(monitorWith("HOME", "future", ""))[0]
		w.get(t, "future", future)
		endpoints, _, _ := unstructured.NestedSlice(future.Object, "spec", "endpoints")
		assert.NotContains(t, fmt.Sprint(endpoints), "fromTheFuture")
	})
	c.edit("/downgraded")
	c.awaitJobs(appJob, otherJob, futureJob)
	assert.EqualValues(w, len(*c.units.Load())-1, c.fewest.Load(), "no unit went missing on the way")

	// Pruning the CRD deletes the monitors with it.
	w.mustRun("", "kubectl delete crd servicemonitors.monitoring.coreos.com")
	c.awaitJobs()
	install(newer)
	w.awaitCreated(monitorWith("HOME", "app", ""))
	c.awaitJobs(appJob)
}
