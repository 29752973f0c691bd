//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	remotev1 "gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/hack/release/bundle"
)

// awaitUninstalled checks that nothing of the chart's is left. It then spares the next operator the wait for the Lease,
// which one that has lost its Role cannot give up.
func awaitUninstalled(t *testing.T) {
	t.Helper()
	eventually(t, "the operator is gone", func(c *assert.CollectT) {
		require.Empty(c, operators(c))
		require.Empty(c, run(c, "kubectl", "get", "deployments,jobs,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings",
			"--all-namespaces", "--output=name", "--selector=app.kubernetes.io/instance=gleaner,app.kubernetes.io/version"))
	})
	require.NoError(t, client.IgnoreNotFound(cluster.Delete(context.Background(), &coordinationv1.Lease{ObjectMeta: named(operatorNamespace, "gleaner-operator")})))
}

func TestAloneUninstallingTakesNothingOfTheUsers(t *testing.T) {
	m := newTeam(t, "uninstall")
	app := m.monitor("app")
	remote := &remotev1.RemoteCluster{
		ObjectMeta: named(operatorNamespace, m.name),
		Spec:       remotev1.RemoteClusterSpec{Kubeconfig: remotev1.KubeconfigReference{Name: "absent"}},
	}
	create(t, remote, m.binding, m.agent, m.instance)
	folder := filepath.Dir(writeBundle(t, "deploy", thisVersion, "0.0.1"))
	install, values := filepath.Join(folder, bundle.Install), filepath.Join(folder, "values.yaml")
	require.NoError(t, os.WriteFile(values, []byte(run(t, "helm", "get", "values", "gleaner", "--namespace", operatorNamespace, "--output=yaml")), 0o600))
	m.awaitDelivery("app", app)
	var pod corev1.Pod
	eventually(t, "the collector shows as running, and the RemoteCluster has its finalizer", func(c *assert.CollectT) {
		pod = only(c, collectors(c, m.name, m.agent.Name))
		require.Equal(c, corev1.PodRunning, pod.Status.Phase)
		require.NotEmpty(c, get(c, remote).Finalizers)
	})

	inventory := func() []string {
		const columns = "--output=custom-columns=:metadata.name,:metadata.uid,:metadata.deletionTimestamp"
		return strings.Fields(run(t, "kubectl", "get", "crds", columns) + run(t, "kubectl", "get", "namespace", operatorNamespace, columns) +
			run(t, "kubectl", "get", "remoteclusters", "--namespace", operatorNamespace, columns) +
			run(t, "kubectl", "get", "grafanaagents,metricsinstances,statefulsets,secrets,rolebindings", "--namespace", m.name, columns))
	}
	before := inventory()
	requireAllKept := func() {
		t.Helper()
		awaitUninstalled(t)
		require.Equal(t, before, inventory())
		m.requireUndisturbed(pod)
	}
	t.Cleanup(func() {
		run(t, "kubectl", "delete", "--filename", install, "--selector=app.kubernetes.io/instance=gleaner", "--ignore-not-found")
		run(t, "helm", "upgrade", "--install", "gleaner", "deploy/chart", "--namespace", operatorNamespace, "--values", values)
		awaitOperators(t, 1)
	})

	t.Log("With Helm")
	followInstallGuide(t, "## Uninstall", folder)
	requireAllKept()
	m.awaitDelivery("app", app)

	t.Log("With install.yaml, whose plain deletion is refused however often it is tried")
	run(t, "kubectl", "apply", "--filename", install)
	m.awaitDelivery("plain", m.monitor("plain"))
	deleteAll := func(flag string) error {
		return exec.Command("kubectl", "delete", "--ignore-not-found", flag, "--filename", install).Run()
	}
	eventually(t, "the guard is in force", func(c *assert.CollectT) { require.Error(c, deleteAll("--dry-run=server")) })
	followInstallGuide(t, "For `install.yaml`:", folder)
	requireAllKept()
	for range 2 {
		require.Error(t, deleteAll("--wait=false"))
		requireAllKept()
	}
	m.requireUnbroken(app)

	t.Log("With no operator, all can be deleted")
	run(t, "kubectl", "delete", "remotecluster", remote.Name, "--namespace", remote.Namespace, "--timeout", patience.String())
	followInstallGuide(t, "To lift the guard", folder)
	eventually(t, "the guard is lifted", func(c *assert.CollectT) { require.NoError(c, deleteAll("--dry-run=server")) })
}
