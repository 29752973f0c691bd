package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// imageGroup is the group that Gleaner's image runs as.
const imageGroup = 65532

// restrict fills in what the restricted Pod Security level asks for, wherever the user left it open.
// It does so on the collector's container, so that other containers run as they were written.
func (b *builder) restrict(pod *corev1.PodSpec) {
	shared := pod.SecurityContext
	if shared.FSGroup == nil && !b.options.PlatformAssignsGroup {
		// The Grafana Agent ran as root. This opens its volumes to any user.
		shared.FSGroup = new(int64(imageGroup))
		shared.FSGroupChangePolicy = cmp.Or(shared.FSGroupChangePolicy, new(corev1.FSGroupChangeOnRootMismatch))
	}
	restrictContainer(shared, pod.Containers[0].SecurityContext)
}

func restrictContainer(shared *corev1.PodSecurityContext, own *corev1.SecurityContext) {
	own.ReadOnlyRootFilesystem = cmp.Or(own.ReadOnlyRootFilesystem, new(true))
	if user := cmp.Or(own.RunAsUser, shared.RunAsUser); ptr.Deref(user, 1) != 0 && shared.RunAsNonRoot == nil {
		own.RunAsNonRoot = cmp.Or(own.RunAsNonRoot, new(true))
	}
	if shared.SeccompProfile == nil {
		own.SeccompProfile = cmp.Or(own.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	}
	own.Capabilities = cmp.Or(own.Capabilities, &corev1.Capabilities{})
	if ptr.Deref(own.Privileged, false) || slices.Contains(own.Capabilities.Add, "SYS_ADMIN") || slices.Contains(own.Capabilities.Add, "CAP_SYS_ADMIN") {
		return // The API server refuses these beside the settings below.
	}
	own.AllowPrivilegeEscalation = cmp.Or(own.AllowPrivilegeEscalation, new(false))
	if !slices.Contains(own.Capabilities.Drop, "ALL") {
		own.Capabilities.Drop = append(own.Capabilities.Drop, "ALL")
	}
}

// choosesUser reports whether settings name the collector's user, or forbid root. With ownOnly it
// passes over those that are for all of the agent's pods.
func (b *builder) choosesUser(pod *corev1.PodSpec, ownOnly bool) bool {
	shared, own := pod.SecurityContext, pod.Containers[0].SecurityContext
	return (b.pod.own["securityContext"] || !ownOnly) && (shared.RunAsUser != nil || ptr.Deref(shared.RunAsNonRoot, false)) ||
		(b.pod.own["containers"] || !ownOnly) && (own.RunAsUser != nil || ptr.Deref(own.RunAsNonRoot, false))
}

// mayBeRoot holds unless the settings, the namespace or the platform decide the collector's user.
func (b *builder) mayBeRoot(pod *corev1.PodSpec) bool {
	return !b.choosesUser(pod, false) && !b.options.ForbidsRoot && !b.options.PlatformAssignsGroup
}

// asRoot makes the collector the owner of root's files. It gains no capability.
func asRoot(pod *corev1.PodSpec) {
	own := pod.Containers[0].SecurityContext
	own.RunAsUser, own.RunAsNonRoot = new(int64(0)), new(false)
	if pod.SecurityContext.RunAsGroup == nil {
		own.RunAsGroup = cmp.Or(own.RunAsGroup, new(int64(0)))
	}
}
