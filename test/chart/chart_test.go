// Package chart tests what the Helm chart renders. The end-to-end tier runs it.
package chart

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"gleaner.dev/gleaner/internal/testenv"
)

// object has the fields of every rendered kind that the tests read.
type object struct {
	metav1.PartialObjectMetadata
	Rules    []rbacv1.PolicyRule `json:"rules"`
	RoleRef  rbacv1.RoleRef      `json:"roleRef"`
	Subjects []rbacv1.Subject    `json:"subjects"`
	Spec     struct {
		Template corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
}

type release []object

func helmTemplate(t *testing.T, args ...string) (manifests []byte, messages string, err error) {
	t.Helper()
	// Go's test cache notices a change only in files that the test itself has looked at.
	for _, pattern := range []string{"deploy/chart/*", "deploy/chart/*/*", "test/chart/testdata/*"} {
		_, err := filepath.Glob(testenv.Path(t, pattern))
		require.NoError(t, err)
	}
	command := exec.Command(testenv.Path(t, ".tools/bin/helm"),
		append([]string{"template", "gleaner", testenv.Path(t, "deploy/chart"), "--namespace=ops"}, args...)...)
	var stderr strings.Builder
	command.Stderr = &stderr
	manifests, err = command.Output()
	return manifests, stderr.String(), err
}

func render(t *testing.T, args ...string) release {
	t.Helper()
	manifests, messages, err := helmTemplate(t, args...)
	require.NoError(t, err, "run Helm, which `make tools` fetches: %s", messages)
	return decode(t, manifests)
}

func decode(t *testing.T, manifests []byte) (objects release) {
	t.Helper()
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(manifests)); ; {
		var next object
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err)
		if next.Kind != "" { // A document may be only a comment.
			objects = append(objects, next)
		}
	}
}

func (r release) ofKind(kinds ...string) release {
	return slices.DeleteFunc(slices.Clone(r), func(o object) bool { return !slices.Contains(kinds, o.Kind) })
}

func (r release) pod() corev1.PodTemplateSpec {
	return r.ofKind("Deployment")[0].Spec.Template
}

// reach maps each resource to the namespaces where the operator is bound to a rule for it. "*" is all.
func (r release) reach() map[string][]string {
	operator := rbacv1.Subject{Kind: "ServiceAccount", Namespace: "ops", Name: r.pod().Spec.ServiceAccountName}
	reach := map[string][]string{}
	for _, role := range r.ofKind("Role", "ClusterRole") {
		bound := slices.ContainsFunc(r.ofKind(role.Kind+"Binding"), func(binding object) bool {
			return binding.Namespace == role.Namespace && binding.RoleRef.Name == role.Name && slices.Contains(binding.Subjects, operator)
		})
		if !bound {
			continue
		}
		for _, rule := range role.Rules {
			for _, resource := range rule.Resources {
				reach[resource] = append(reach[resource], cmp.Or(role.Namespace, "*"))
			}
		}
	}
	return reach
}

func TestDefaultsRunTheLocalImage(t *testing.T) {
	container := render(t).pod().Spec.Containers[0]
	require.Equal(t, "localhost/gleaner:dev", container.Image)
	require.ElementsMatch(t, []string{
		"-collector-image=localhost/gleaner:dev", "-collector-image-pull-policy=IfNotPresent",
		"-health-listen-address=:8081", "-metrics-listen-address=:8080", "-log.format=logfmt", "-log.level=info",
	}, container.Args)
}

// Helm neither deletes nor owns what is in a chart's crds folder.
func TestOnlyOurCRDsAreInstalledAndNeverOwned(t *testing.T) {
	require.Empty(t, render(t).ofKind("CustomResourceDefinition"))

	files, err := filepath.Glob(testenv.Path(t, "deploy/crds/*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	crds := render(t, "--include-crds").ofKind("CustomResourceDefinition")
	require.Len(t, crds, len(files))
	for _, crd := range crds {
		require.NotContains(t, crd.Name, "coreos.com")
	}
}

func TestKubeletPermissionsComeOnlyWithTheController(t *testing.T) {
	off := render(t).reach()
	on := render(t, "--set=kubeletService.enabled=true").reach()
	for resource, want := range map[string]string{"endpoints": "kube-system", "endpointslices": "kube-system"} {
		assert.NotContains(t, off, resource)
		assert.Equal(t, []string{want}, slices.Compact(on[resource]), resource)
	}

	slicesOnly := render(t, "--set=kubeletService.enabled=true,kubeletService.endpoints=false")
	assert.Contains(t, slicesOnly.pod().Spec.Containers[0].Args, "-kubelet-endpoints=false")
}

func TestNamespacesConfineThePermissions(t *testing.T) {
	require.Equal(t, []string{"*"}, render(t).reach()["secrets"])

	confined := render(t, "--set=namespaces={red,blue}")
	require.Contains(t, confined.pod().Spec.Containers[0].Args, "-namespace=red,blue")
	require.ElementsMatch(t, []string{"red", "blue"}, confined.reach()["secrets"])
	var clusterWide []string
	for resource, namespaces := range confined.reach() {
		if slices.Contains(namespaces, "*") {
			clusterWide = append(clusterWide, resource)
		}
	}
	require.ElementsMatch(t, []string{"namespaces", "nodes", "subjectaccessreviews", "clusterroles", "clusterrolebindings", "storageclasses", "persistentvolumes"}, clusterWide)
}

func TestRolesAloneCanBeEnough(t *testing.T) {
	confined := render(t, "--set=namespaces={red,blue},rbac.clusterWide=false")
	assert.Empty(t, confined.ofKind("ClusterRole", "ClusterRoleBinding"))
	assert.Contains(t, confined.pod().Spec.Containers[0].Args, "-cluster-wide=false")
	assert.ElementsMatch(t, []string{"red", "blue"}, confined.reach()["localsubjectaccessreviews"])
}

func TestNoRuleIsAWildcardOrEscalates(t *testing.T) {
	roles := render(t, "--set=kubeletService.enabled=true").ofKind("Role", "ClusterRole")
	require.NotEmpty(t, roles)
	for _, role := range roles {
		for _, rule := range role.Rules {
			for _, banned := range []string{"*", "escalate", "bind", "impersonate"} {
				assert.NotContains(t, slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs), banned, role.Name)
			}
		}
	}
}

func TestValuesReachThePod(t *testing.T) {
	pod := render(t, "--values=testdata/everything.yaml").pod()
	image := "registry.example.com/gleaner@sha256:" + strings.Repeat("0", 64)
	container := pod.Spec.Containers[0]
	assert.Equal(t, image, container.Image)
	assert.Subset(t, container.Args, []string{
		"-collector-image=" + image, "-collector-image-pull-policy=Always",
		"-agent-selector=tier in (a, b),team!=x", "-labels=a=1,b=2",
		"-trusted-namespaces=infra,mesh", "-tenant-file-paths=/etc/certs/ca.pem", "-log.format=json",
		"-kubelet-service=nodes/kubelets", "-kubelet-selector=pool=main", "-kubelet-ports=https-metrics=10250",
		"-leader-elect=false",
	})
	assert.Equal(t, []corev1.EnvVar{{Name: "GOGC", Value: "50"}}, container.Env)
	assert.Equal(t, "gleaner-operator", pod.Labels["app.kubernetes.io/name"], "podLabels must not break the selector")
	assert.Equal(t, "platform", pod.Labels["team"])
	assert.Equal(t, "high", pod.Spec.PriorityClassName)
	assert.Equal(t, []corev1.LocalObjectReference{{Name: "pull"}}, pod.Spec.ImagePullSecrets)
	assert.Equal(t, []corev1.Toleration{{Operator: corev1.TolerationOpExists}}, pod.Spec.Tolerations)
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	for value, name := range map[string]string{
		"kubeletService.enable=true":   "enable",
		"namespaces={Not_A_Name}":      "namespaces",
		"log.level=loud":               "level",
		"kubeletService.ports.a=70000": "ports",
		"rbac.clusterWide=false":       "needs namespaces",
		"rbac.clusterWide=false,namespaces={red},kubeletService.enabled=true": "only a ClusterRole",
	} {
		_, messages, err := helmTemplate(t, "--set="+value)
		assert.Error(t, err, value)
		assert.Contains(t, messages, name)
	}
}
