// Package takeover recognises what the Grafana Agent Operator made, and says what would be lost if
// Gleaner's pods took the place of its pods. It does no I/O, so that the operator and
// `gleaner migrate` come to the same verdicts.
package takeover

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/workload"
)

// IsOldPod reports whether a pod or template is the Grafana Agent's. Names and labels cannot tell,
// as Gleaner keeps them. But no patch could remove that operator's reloader, and none can add ours one.
func IsOldPod(pod *corev1.PodSpec) bool {
	return slices.ContainsFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == workload.ReloaderName })
}

// Part is the share of an agent's work that one old config describes. Each is taken over on its own.
type Part struct {
	Side hierarchy.Side
	// AllNodes tells the DaemonSet for Integrations from the Deployment.
	AllNodes bool
}

// Parts are all that there are.
var Parts = []Part{{Side: hierarchy.Metrics}, {Side: hierarchy.Logs}, {Side: hierarchy.Integrations}, {Side: hierarchy.Integrations, AllNodes: true}}

// Workload returns the kind and name of what ran a part. For metrics that is the first shard.
func (p Part) Workload(agent string) (kind, name string) {
	switch {
	case p.Side == hierarchy.Metrics:
		return "StatefulSet", agent
	case p.Side == hierarchy.Logs:
		return "DaemonSet", agent + "-logs"
	case p.AllNodes:
		return "DaemonSet", agent + "-integrations-ds"
	default:
		return "Deployment", agent + "-integrations-deploy"
	}
}

// ConfigSecret names the Secret that holds a part's old config.
func (p Part) ConfigSecret(agent string) string {
	_, name := p.Workload(agent)
	return name + "-config"
}

// CredentialsSecret names the old operator's copy of every key that an agent's objects refer to. It
// writes that first, in each of its reconciliations.
func CredentialsSecret(agent string) string { return agent + "-secrets" }

// Secrets names all that the old operator may have made for an agent. CredentialsSecret is last.
func Secrets(agent string) []string {
	var names []string
	for _, part := range Parts {
		names = append(names, part.ConfigSecret(agent))
	}
	return append(names, CredentialsSecret(agent))
}

// IsOldSecret tells the old operator's Secret from a user's of the same name.
func IsOldSecret(agent string, secret metav1.Object) bool {
	owners := secret.GetOwnerReferences()
	isAgent := func(owner metav1.OwnerReference) bool {
		return owner.Kind == v1alpha1.GrafanaAgentKind && owner.Name == agent
	}
	return slices.Contains(Secrets(agent), secret.GetName()) &&
		(slices.ContainsFunc(owners, isAgent) || len(owners) == 0 && workload.HasManagedBy(secret))
}

// Uses reports whether a pod needs a Secret in order to start.
func Uses(pod *corev1.PodSpec, secret string) bool {
	inProjection := func(source corev1.VolumeProjection) bool { return source.Secret != nil && source.Secret.Name == secret }
	inEnv := func(v corev1.EnvVar) bool {
		return v.ValueFrom != nil && v.ValueFrom.SecretKeyRef != nil && v.ValueFrom.SecretKeyRef.Name == secret
	}
	asEnv := func(source corev1.EnvFromSource) bool {
		return source.SecretRef != nil && source.SecretRef.Name == secret
	}
	return slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
		return v.Secret != nil && v.Secret.SecretName == secret || v.Projected != nil && slices.ContainsFunc(v.Projected.Sources, inProjection)
	}) || slices.ContainsFunc(slices.Concat(pod.InitContainers, pod.Containers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Env, inEnv) || slices.ContainsFunc(c.EnvFrom, asEnv)
	})
}

// RanAsRoot reports whether an old pod wrote its data as root, which is the user of its image.
func RanAsRoot(pod *corev1.PodSpec) bool {
	shared, own := ptr.Deref(pod.SecurityContext, corev1.PodSecurityContext{}), corev1.SecurityContext{}
	for _, container := range pod.Containers {
		if container.Name == workload.ContainerName {
			own = ptr.Deref(container.SecurityContext, own)
		}
	}
	return ptr.Deref(cmp.Or(own.RunAsUser, shared.RunAsUser), 0) == 0 && !ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false)
}

// HeedsGroup reports whether the kubelet is sure to open a volume to a pod's fsGroup. For a CSI
// volume it goes by the default policy of drivers.
func HeedsGroup(volume *corev1.PersistentVolumeSpec) bool {
	if csi := volume.CSI; csi != nil {
		isShared := func(mode corev1.PersistentVolumeAccessMode) bool { return mode == corev1.ReadWriteMany }
		return csi.FSType != "" && !strings.HasPrefix(csi.FSType, "nfs") && !slices.ContainsFunc(volume.AccessModes, isShared)
	}
	return volume.HostPath == nil && volume.NFS == nil && volume.AzureFile == nil && volume.CephFS == nil && volume.Glusterfs == nil
}
