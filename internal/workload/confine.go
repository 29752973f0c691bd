package workload

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// An exporter is another project's program, aimed at servers of the user's choice. It gets none of
// what the collector beside it has.

const (
	tokenFolder = "/var/run/secrets/kubernetes.io/serviceaccount"
	// Nobody stands in for an image's user, which is often a name that the kubelet cannot tell from root.
	Nobody = 65534
)

// identityWebhooks holds the annotations that keep a cloud identity from containers, with their separators.
var identityWebhooks = map[string]string{"eks.amazonaws.com/skip-containers": ",", "azure.workload.identity/skip-containers": ";"}

// confine takes a pod that does not have the exporter's container yet.
func (b *integrationBuilder) confine(template *corev1.PodTemplateSpec, container *corev1.Container) {
	pod, run := &template.Spec, b.from.Exporter
	// The tail of its log would stand in the pod's status, which every collector may read.
	if !b.holdsCredentials(pod, container) {
		container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	}
	b.secureExporter(pod, container)
	mountTokenByHand(pod)
	for annotation, separator := range identityWebhooks {
		if !run.CloudIdentity {
			template.Annotations[annotation] = strings.TrimPrefix(template.Annotations[annotation]+separator+ExporterContainer, separator)
		}
	}
}

func (b *integrationBuilder) holdsCredentials(pod *corev1.PodSpec, container *corev1.Container) bool {
	if run := b.from.Exporter; run.Credentials || run.CloudIdentity || len(container.EnvFrom) > 0 {
		return true
	}
	return slices.ContainsFunc(container.Env, func(v corev1.EnvVar) bool { return v.ValueFrom != nil && v.ValueFrom.SecretKeyRef != nil }) ||
		mountsAny(pod, container, func(v corev1.Volume) bool {
			return v.ConfigMap == nil && v.EmptyDir == nil && v.HostPath == nil && v.Name != filesVolume && v.Name != generatedVolume && v.Name != resolverVolume
		})
}

func mountsAny(pod *corev1.PodSpec, container *corev1.Container, test func(corev1.Volume) bool) bool {
	return slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
		return test(v) && slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == v.Name })
	})
}

// secureExporter grants what the catalogue asks for, wherever the user left it open, and restricts the rest.
func (b *integrationBuilder) secureExporter(pod *corev1.PodSpec, container *corev1.Container) {
	host := b.from.Exporter.Host
	container.SecurityContext = cmp.Or(container.SecurityContext, &corev1.SecurityContext{})
	shared, own := pod.SecurityContext, container.SecurityContext
	if cmp.Or(own.RunAsUser, shared.RunAsUser) == nil {
		b.chooseExporterUser(pod, container)
	}
	pod.HostPID = host.PID
	if host.Privileged {
		own.Privileged = cmp.Or(own.Privileged, new(true))
	}
	if host.NoAppArmor && shared.AppArmorProfile == nil {
		own.AppArmorProfile = cmp.Or(own.AppArmorProfile, &corev1.AppArmorProfile{Type: corev1.AppArmorProfileTypeUnconfined})
	}
	own.Capabilities = cmp.Or(own.Capabilities, &corev1.Capabilities{})
	for _, capability := range host.Capabilities {
		own.Capabilities.Add = append(own.Capabilities.Add, corev1.Capability(capability))
	}
	for _, name := range slices.Sorted(maps.Keys(host.Sysctls)) {
		if !slices.ContainsFunc(shared.Sysctls, func(s corev1.Sysctl) bool { return s.Name == name }) {
			shared.Sysctls = append(shared.Sysctls, corev1.Sysctl{Name: name, Value: host.Sysctls[name]})
		}
	}
	restrictContainer(shared, own)
}

func (b *integrationBuilder) chooseExporterUser(pod *corev1.PodSpec, container *corev1.Container) {
	shared, own, user := pod.SecurityContext, container.SecurityContext, b.from.Exporter.User
	// The Grafana Agent read a node's files as root.
	if slices.ContainsFunc(b.from.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil }) {
		user = 0
	}
	if user == 0 && (b.options.ForbidsRoot || ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false)) {
		user = Nobody
	}
	if user != 0 && b.options.PlatformAssignsGroup {
		return
	}
	if own.RunAsUser = &user; shared.RunAsGroup == nil {
		own.RunAsGroup = cmp.Or(own.RunAsGroup, &user)
	}
}

// mountTokenByHand gives the ServiceAccount's token to the containers that the pod has so far.
// Kubernetes would give it to all.
func mountTokenByHand(pod *corev1.PodSpec) {
	const volume = "gleaner-api-access"
	pod.AutomountServiceAccountToken = new(false)
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		Sources: []corev1.VolumeProjection{
			{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: corev1.ServiceAccountTokenKey, ExpirationSeconds: new(int64(3600))}},
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"},
				Items:                []corev1.KeyToPath{{Key: corev1.ServiceAccountRootCAKey, Path: corev1.ServiceAccountRootCAKey}},
			}},
			{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{{
				Path: corev1.ServiceAccountNamespaceKey, FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"},
			}}}},
		},
	}}})
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			mounts := &containers[i].VolumeMounts
			if !slices.ContainsFunc(*mounts, func(m corev1.VolumeMount) bool { return m.MountPath == tokenFolder }) {
				*mounts = append(*mounts, corev1.VolumeMount{Name: volume, MountPath: tokenFolder, ReadOnly: true})
			}
		}
	}
}

// replaceResolver leaves a tenant's exporter no DNS, whose answers could lead it anywhere. Its
// hosts lead to the collector's relays instead.
func (b *integrationBuilder) replaceResolver() {
	hosts := []byte("# The collector in this pod relays these.\n")
	for _, name := range slices.Sorted(maps.Keys(b.from.Exporter.Hosts)) {
		hosts = fmt.Appendf(hosts, "%s %s\n", b.from.Exporter.Hosts[name], name)
	}
	b.storeFiles(resolverVolume, map[string][]byte{"hosts": hosts, "resolv.conf": []byte("# Nothing listens there.\nnameserver 127.0.0.1\n")})
	for _, file := range []string{"hosts", "resolv.conf"} {
		b.ownMounts = append(b.ownMounts, corev1.VolumeMount{Name: resolverVolume, MountPath: "/etc/" + file, SubPath: file, ReadOnly: true})
	}
}
