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
	pod.SecurityContext = cmp.Or(pod.SecurityContext, &corev1.PodSecurityContext{})
	shared := pod.SecurityContext
	if shared.FSGroup == nil && !b.options.PlatformAssignsGroup {
		// The Grafana Agent ran as root. This opens its volumes to any user.
		shared.FSGroup = new(int64(imageGroup))
		shared.FSGroupChangePolicy = cmp.Or(shared.FSGroupChangePolicy, new(corev1.FSGroupChangeOnRootMismatch))
	}

	collector := &pod.Containers[0]
	collector.SecurityContext = cmp.Or(collector.SecurityContext, &corev1.SecurityContext{})
	own := collector.SecurityContext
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
