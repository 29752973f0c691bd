//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// migrateReport is what a script would read of the command's JSON.
type migrateReport struct {
	Unseen   []string
	Findings []struct {
		Severity, Check string
		Items           []struct{ Namespace, Name, Detail string }
	}
	Steps, Back []migrateStep
}

type migrateStep struct {
	Title    string
	Commands []string
}

func migrateRun(t require.TestingT, input string, args ...string) (report migrateReport, code int) {
	command := exec.Command("dist/"+runtime.GOARCH+"/gleaner", append([]string{"migrate", "-o", "json"}, args...)...)
	var errors strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(input), &errors
	output, _ := command.Output()
	require.NoError(t, json.Unmarshal(output, &report), errors.String())
	require.NotContains(t, string(output), "canary-of-migrate")
	return report, command.ProcessState.ExitCode()
}

// checks leaves out what is found in the namespaces of other tests.
func (r migrateReport) checks(severity string, namespaces ...string) (checks []string) {
	for _, finding := range r.Findings {
		for _, item := range finding.Items {
			if finding.Severity == severity && slices.Contains(namespaces, item.Namespace) && !slices.Contains(checks, finding.Check) {
				checks = append(checks, finding.Check)
			}
		}
	}
	return checks
}

// migrateFollow has a shell run the commands of a step, or with dryRun ask the API server about them.
func migrateFollow(t *testing.T, steps []migrateStep, title string, dryRun bool) string {
	t.Helper()
	i := slices.IndexFunc(steps, func(step migrateStep) bool { return strings.HasPrefix(step.Title, title) })
	require.NotEqual(t, -1, i, "no step %q", title)
	script := strings.Join(steps[i].Commands, "\n")
	if dryRun {
		script = strings.NewReplacer(" apply ", " apply --dry-run=server ", " upgrade ", " upgrade --dry-run=server ").Replace(script)
		require.Equal(t, len(steps[i].Commands), strings.Count(script, "--dry-run=server"))
	}
	return run(t, "sh", "-e", "-c", script)
}

// migrateReadOnly is a way to the API server that fails the test on a request which could change something.
func migrateReadOnly(t *testing.T) (args []string) {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	require.NoError(t, err)
	address, err := url.Parse(config.Host)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.Transport, err = rest.TransportFor(config)
	require.NoError(t, err)
	review := regexp.MustCompile(`^/apis/authorization.k8s.io/v1/(namespaces/[^/]+/local)?subjectaccessreviews$`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if assert.True(t, r.Method == http.MethodGet || r.Method == http.MethodPost && review.MatchString(r.URL.Path), "%s %s", r.Method, r.URL) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return []string{"--server", server.URL}
}

func migrateNamespace(t *testing.T) string {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "migrate-"}}
	create(t, namespace)
	t.Cleanup(func() { require.NoError(t, cluster.Delete(context.Background(), namespace)) })
	return namespace.Name
}

func TestMigrateStepsMendWhatBlocks(t *testing.T) {
	t.Parallel()
	home, team := migrateNamespace(t), migrateNamespace(t)
	template, err := os.ReadFile("test/e2e/testdata/migrate.yaml")
	require.NoError(t, err)
	manifests := filepath.Join(t.TempDir(), "old.yaml")
	require.NoError(t, os.WriteFile(manifests, []byte(strings.NewReplacer("HOME", home, "TEAM", team).Replace(string(template))), 0o600))
	run(t, "kubectl", "apply", "--filename", manifests)
	t.Cleanup(func() {
		run(t, "kubectl", "delete", "clusterrolebinding", "--ignore-not-found", "gleaner-watch-ingresses:"+home+":default")
	})

	args := append(migrateReadOnly(t), "--namespace", home)
	var before migrateReport
	eventually(t, "the API server's caches have every object", func(c *assert.CollectT) {
		var code int
		before, code = migrateRun(c, "", args...)
		require.Equal(c, 1, code)
		require.Equal(c, []string{"foreign-image", "missing-rbac", "old-operator-runs", "untrusted"}, before.checks("blocker", home, team))
		require.Equal(c, []string{"label-now-enforced", "namespace-flag", "paused", "rule-metric-gone"}, before.checks("change", home, team))
		require.Contains(c, fmt.Sprint(before.Findings), "ingresses")
	})

	limited, _ := migrateRun(t, "", "--namespace", home, "--as", "system:serviceaccount:"+home+":reader")
	assert.Equal(t, []string{"foreign-image"}, limited.checks("blocker", home, team))
	for _, unseen := range []string{"list deployments.apps", "get customresourcedefinitions", "get secrets in namespace " + home, "access reviews", "list servicemonitors.monitoring.coreos.com cluster-wide"} {
		assert.Contains(t, strings.Join(limited.Unseen, "\n"), unseen)
	}

	assert.Contains(t, migrateFollow(t, before.Steps, "Apply Gleaner's CRDs", true), "grafanaagents.monitoring.grafana.com serverside-applied")
	for range 2 {
		for _, title := range []string{"Grant", "Stop", "Patch"} {
			migrateFollow(t, before.Steps, title, false)
		}
	}
	installed := migrateFollow(t, before.Steps, "Install", true)
	assert.Contains(t, installed, "-labels=example.com/tier=1,team=a")
	assert.Contains(t, installed, "-kubelet-service=default/kubelet")
	eventually(t, "nothing blocks", func(c *assert.CollectT) {
		after, code := migrateRun(c, "", args...)
		require.Empty(c, after.checks("blocker", home, team))
		require.NotContains(c, after.checks("change", home, team), "label-now-enforced")
		require.Equal(c, 0, code, "%+v", after.Findings)
	})

	assert.Contains(t, migrateFollow(t, before.Steps, "See that the agents can pull", false), `pod "gleaner-trial" deleted`)
	migrateFollow(t, before.Back, "Give the agents", false)
	migrateFollow(t, before.Back, "Start", false)
	agent := get(t, &v1alpha1.GrafanaAgent{ObjectMeta: named(home, "old")})
	assert.Equal(t, new("registry.example.com/agent:v0.44.2"), agent.Spec.Image)
	assert.Equal(t, "registry.example.com/agent:v0.44.3", agent.Spec.Containers[0].Image)
	old := get(t, &appsv1.Deployment{ObjectMeta: named(home, "old-operator")})
	assert.Equal(t, new(int32(1)), old.Spec.Replicas)
	assert.NotContains(t, old.Annotations, "kustomize.toolkit.fluxcd.io/reconcile")
}

// Every test shares the CRDs, so a copy gets the marks of owners, and the API server only shows what the annotations would do.
func TestMigrateProtectsCRDs(t *testing.T) {
	t.Parallel()
	const marks = `{"metadata": {"labels": {"kustomize.toolkit.fluxcd.io/name": "infra"},
		"annotations": {"meta.helm.sh/release-name": "old", "argocd.argoproj.io/tracking-id": "old:a/b:c/d"}}}`
	mark := func(crd string) string {
		file := filepath.Join(t.TempDir(), "crd.json")
		require.NoError(t, os.WriteFile(file, []byte(crd), 0o600))
		return run(t, "kubectl", "patch", "--local", "--filename", file, "--type=merge", "--patch", marks, "--output=json")
	}
	crd := run(t, "kubectl", "get", "crd/podlogs.monitoring.grafana.com", "--output=json")
	for range 3 { // A dry run keeps nothing, so each shows the annotations of one more owner.
		report, code := migrateRun(t, mark(crd), "-f", "-")
		require.Equal(t, 1, code)
		require.Equal(t, "Protect the CRDs", report.Steps[0].Title)
		annotated := run(t, "sh", "-e", "-c", report.Steps[0].Commands[0]+" --dry-run=server --output=json")
		var before, after metav1.PartialObjectMetadata
		require.NoError(t, json.Unmarshal([]byte(crd), &before))
		require.NoError(t, json.Unmarshal([]byte(annotated), &after))
		maps.Copy(before.Annotations, after.Annotations)
		encoded, err := json.Marshal(before)
		require.NoError(t, err)
		crd = string(encoded)
	}
	report, code := migrateRun(t, mark(crd), "-f", "-")
	assert.Equal(t, 0, code, "%+v", report.Findings)
}

func TestMigrateCallsNoMetricGoneThatCollectorsServe(t *testing.T) {
	t.Parallel()
	rules := "groups:\n- rules:\n  - {record: control, expr: agent_build_info}\n"
	for _, pod := range []corev1.Pod{
		collectors(t, "monitoring", "main")[0], only(t, pods(t, "logging", map[string]string{"operator.agent.grafana.com/type": "logs"})),
	} {
		names := regexp.MustCompile(`(?m)^\w+`).FindAllString(pageOf(t, pod, "8080", "/metrics"), -1)
		require.NotEmpty(t, names)
		for _, name := range slices.Compact(names) {
			rules += "  - {record: served, expr: " + name + "}\n"
		}
	}
	report, _ := migrateRun(t, rules, "-f", "-")
	assert.Contains(t, only(t, only(t, report.Findings).Items).Detail, "control reads")
}
