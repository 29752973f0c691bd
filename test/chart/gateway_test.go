package chart

import (
	"bytes"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/internal/plan"
)

const gatewayName = "gleaner-gateway"

type gatewayObjects struct {
	account    corev1.ServiceAccount
	service    corev1.Service
	deployment appsv1.Deployment
	budget     policyv1.PodDisruptionBudget
	policy     networkingv1.NetworkPolicy
}

// renderGateway fails on a field that Kubernetes does not know.
func renderGateway(t *testing.T, args ...string) *gatewayObjects {
	t.Helper()
	manifests, messages, err := helmTemplate(t, append(args, "--set=remoteClusters.enabled=true", "--show-only=templates/gateway.yaml")...)
	require.NoError(t, err, messages)
	g := &gatewayObjects{}
	kinds := map[string]any{
		"ServiceAccount": &g.account, "Service": &g.service, "Deployment": &g.deployment, "PodDisruptionBudget": &g.budget, "NetworkPolicy": &g.policy,
	}
	for document := range bytes.SplitSeq(manifests, []byte("\n---\n")) {
		var kind metav1.TypeMeta
		require.NoError(t, yaml.Unmarshal(document, &kind))
		require.Contains(t, kinds, kind.Kind)
		require.NoError(t, yaml.UnmarshalStrict(document, kinds[kind.Kind]))
	}
	return g
}

// mounted returns the folder at which the gateway sees a Secret.
func (g *gatewayObjects) mounted(secret string) string {
	pod := g.deployment.Spec.Template.Spec
	for _, volume := range pod.Volumes {
		for _, mount := range pod.Containers[0].VolumeMounts {
			if mount.Name == volume.Name && volume.Secret != nil && volume.Secret.SecretName == secret {
				return mount.MountPath
			}
		}
	}
	return "unmounted"
}

func TestGatewayIsOffByDefault(t *testing.T) {
	for _, o := range render(t) {
		assert.NotContains(t, o.Name, gatewayName)
	}
}

func TestGatewayFollowsItsPlanAndIsGrantedNothing(t *testing.T) {
	g, name := renderGateway(t, "--set=gateway.podLabels.team=a"), plan.NameFor(gatewayName)
	pod := g.deployment.Spec.Template
	assert.Subset(t, pod.Spec.Containers[0].Args, []string{
		"-plan.secret=ops/" + name.Index(), "-plan.key-file=" + path.Join(g.mounted(name.KeySecret()), plan.KeyFile),
	})
	assert.Equal(t, g.account.Name, pod.Spec.ServiceAccountName)
	assert.True(t, *pod.Spec.Containers[0].SecurityContext.ReadOnlyRootFilesystem)
	for _, selector := range []map[string]string{
		g.service.Spec.Selector, g.deployment.Spec.Selector.MatchLabels, g.budget.Spec.Selector.MatchLabels, g.policy.Spec.PodSelector.MatchLabels,
	} {
		assert.Equal(t, map[string]string{"app.kubernetes.io/name": gatewayName, "app.kubernetes.io/instance": "gleaner"}, selector)
		assert.Subset(t, pod.Labels, selector)
	}
	for _, binding := range render(t, "--set=remoteClusters.enabled=true").ofKind("RoleBinding", "ClusterRoleBinding") {
		for _, subject := range binding.Subjects {
			assert.NotEqual(t, g.account.Name, subject.Name, binding.Name)
		}
	}
	assert.Equal(t, g, renderGateway(t, "--set=gateway.podLabels.team=a"), "a second render must change nothing")
}

func TestGatewayTLS(t *testing.T) {
	g := renderGateway(t, "--set=gateway.tls.secretName=pair")
	assert.Subset(t, g.deployment.Spec.Template.Spec.Containers[0].Args, []string{
		"-tls.cert-file=" + g.mounted("pair") + "/tls.crt", "-tls.key-file=" + g.mounted("pair") + "/tls.key",
	})
}

func TestGatewayNetworkPolicy(t *testing.T) {
	selecting := func(labels map[string]string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: labels}
	}
	operator := networkingv1.NetworkPolicyPeer{PodSelector: selecting(map[string]string{
		"app.kubernetes.io/name": "gleaner-operator", "app.kubernetes.io/instance": "gleaner",
	})}
	assert.Equal(t, []networkingv1.NetworkPolicyPeer{
		operator, {PodSelector: selecting(nil)}, {NamespaceSelector: selecting(map[string]string{corev1.LabelMetadataName: "monitoring-master"})},
	}, renderGateway(t, "--set=remoteClusters.grafana.namespace=monitoring-master").policy.Spec.Ingress[0].From)

	assert.Equal(t, []networkingv1.NetworkPolicyPeer{operator, {PodSelector: selecting(map[string]string{"app": "karma"})}},
		renderGateway(t, "--set=gateway.networkPolicy.from[0].podSelector.matchLabels.app=karma").policy.Spec.Ingress[0].From)

	bare := renderGateway(t, "--set=gateway.networkPolicy.enabled=false,gateway.replicas=1")
	assert.Empty(t, bare.policy.Name)
	assert.Empty(t, bare.budget.Name, "a budget for one replica protects nothing")
}
