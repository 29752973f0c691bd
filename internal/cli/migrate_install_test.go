package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/migrate"
	"gleaner.dev/gleaner/internal/testenv"
)

func migrateStep(t *testing.T, steps []migrate.Step, title string) migrate.Step {
	t.Helper()
	i := slices.IndexFunc(steps, func(step migrate.Step) bool { return strings.HasPrefix(step.Title, title) })
	require.NotEqual(t, -1, i, "no step %q", title)
	return steps[i]
}

func migrateKubeletSlice(name, manager string) string {
	labels := " labels: {kubernetes.io/service-name: kubelet, endpointslice.kubernetes.io/managed-by: " + manager + "}"
	return migrateDoc("discovery.k8s.io/v1", "EndpointSlice", "default/"+name+labels, "addressType: IPv4")
}

// The real Helm and kubectl follow the steps.
func TestMigrateGoesThereAgainAfterTheWayBack(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	kubeconfig := filepath.Join(home, "kubeconfig")
	require.NoError(t, os.WriteFile(kubeconfig, testenv.Start(t).KubeConfig, 0o600))
	run := func(commands ...string) string {
		shell := exec.CommandContext(t.Context(), "sh", "-e", "-c", strings.Join(commands, "\n"))
		shell.Env = []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig, "PATH=" + testenv.Path(t, ".tools/bin") + ":" + os.Getenv("PATH")}
		output, err := shell.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	old, chart := migrateAgent("", "", "")+migrateOperator("m/op", migrateImage, "-labels=team=a, -kubelet-service=default/kubelet", ""), "--chart="+testenv.Path(t, "deploy/chart")
	const get = "kubectl --namespace=gleaner get deployment/gleaner-operator "

	first := migration(t, old, chart)
	run(migrateStep(t, first.Steps, "Install").Commands...)
	run(migrateStep(t, first.Back, "Stop Gleaner").Commands...)
	require.Equal(t, "0", run(get+"--output=jsonpath={.spec.replicas}"))

	run("kubectl create --filename=- <<END", migrateKubeletSlice("ours", "kubelet.gleaner.dev"), migrateKubeletSlice("theirs", "other"),
		migrateDoc("v1", "Endpoints", "default/kubelet labels: {endpointslice.kubernetes.io/skip-mirror: 'true'}", ""), "END")
	run(migrateStep(t, first.Back, "Delete Gleaner's EndpointSlices").Commands...)
	assert.Equal(t, "theirs", run("kubectl get endpointslices --selector=kubernetes.io/service-name=kubelet --output=jsonpath={.items[*].metadata.name}"))
	assert.NotContains(t, run("kubectl get endpoints/kubelet --show-labels"), "skip-mirror")

	second := migration(t, old+"---\n"+run(get+"--show-managed-fields --output=yaml"), chart)
	run(migrateStep(t, second.Steps, "Install").Commands...)
	assert.Equal(t, "1", run(get+"--output=jsonpath={.spec.replicas}"))
	assert.Contains(t, run(get+"--output=yaml"), "-labels=team=a")
}

func TestMigrateUpgradesOnlyAReleaseOfHelms(t *testing.T) {
	install := func(metadata string) migrate.Step {
		gleaner := migrateOperator("g/gleaner-operator "+metadata, "gleaner", "", "")
		return migrateStep(t, migration(t, gleaner+migrateOperator("m/op", migrateImage, "-labels=team=a", "")).Steps, "Install")
	}
	const label, released = "app.kubernetes.io/name: gleaner-operator", "annotations: {" + migrateHelmMarks + "}, "
	byHelm := strings.Join(install(released+"labels: {"+label+"}").Commands, "\n")
	assert.Contains(t, byHelm, "--reset-then-reuse-values")
	assert.NotContains(t, byHelm, "--force-conflicts", "Helm 3 has no such flag")
	for _, metadata := range []string{"labels: {" + label + "}", released + "labels: {helm.toolkit.fluxcd.io/name: g, " + label + "}"} {
		step := install(metadata)
		assert.Empty(t, step.Commands)
		assert.Contains(t, strings.Join(step.Advice, "\n"), `"generatedLabels":{"team":"a"}`)
	}
}

func TestMigrateKeepsTheImageAndPullSecretsOfAnInstalledGleaner(t *testing.T) {
	old := strings.Replace(migrateOperator("m/op", migrateImage, "", ""), "containers:", "imagePullSecrets: [{name: theirs}], containers:", 1)
	install := func(input string) string { return migrateStep(t, migration(t, input).Steps, "Install").Commands[0] }
	assert.Regexp(t, `"repository":"localhost/gleaner".*theirs`, install(old))
	upgrade := install(old + migrateGleaner("-collector-image=r.example/gleaner:v2"))
	assert.Contains(t, upgrade, `{"repository":"r.example/gleaner","tag":"v2"}`)
	assert.NotContains(t, upgrade, "theirs")
}
