package workload

import (
	"cmp"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// sharedDiskBytes caps the queues on an emptyDir without a limit, which is the node's own disk.
const sharedDiskBytes = 2 << 30

// storage is the volume that holds a shard's queues.
type storage struct {
	name    string
	volumes []corev1.Volume
	claims  []corev1.PersistentVolumeClaim
	// maxBytes caps the queues. A collector cannot see this limit itself, as the file system that
	// it is given is often the whole node's. That of a claim is in the plan instead.
	maxBytes int64
}

func (b *builder) storage(workload string) storage {
	spec := ptr.Deref(b.agent.Spec.Storage, promv1.StorageSpec{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	s := storage{name: cmp.Or(spec.VolumeClaimTemplate.Name, workload+"-wal")}
	switch {
	case spec.EmptyDir != nil:
		s.volumes = []corev1.Volume{{Name: s.name, VolumeSource: corev1.VolumeSource{EmptyDir: spec.EmptyDir}}}
		s.maxBytes = b.emptyDirBytes(spec.EmptyDir)
	case spec.Ephemeral != nil:
		s.volumes = []corev1.Volume{{Name: s.name, VolumeSource: corev1.VolumeSource{Ephemeral: spec.Ephemeral}}}
		if template := spec.Ephemeral.VolumeClaimTemplate; template != nil {
			s.maxBytes = usable(template.Spec.Resources.Requests.Storage())
		}
	default:
		template := spec.VolumeClaimTemplate
		claim := corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Name: s.name, Labels: template.Labels, Annotations: template.Annotations},
			Spec:       template.Spec,
		}
		if len(claim.Spec.AccessModes) == 0 {
			claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
		}
		s.claims = []corev1.PersistentVolumeClaim{claim}
		return s
	}
	if !spec.VolumeClaimTemplate.Spec.Resources.Requests.Storage().IsZero() {
		b.note("spec.storage.volumeClaimTemplate has no effect beside emptyDir or ephemeral")
	}
	b.note("storage is ephemeral: samples still unsent when a pod is deleted are lost; spec.storage.volumeClaimTemplate keeps them")
	return s
}

// emptyDirBytes stays under every limit at which the kubelet would end the pod.
func (b *builder) emptyDirBytes(volume *corev1.EmptyDirVolumeSource) int64 {
	limit := cmp.Or(usable(volume.SizeLimit), sharedDiskBytes)
	limits := b.pod.Resources.Limits
	for _, patch := range b.pod.Containers {
		if patch.Name == ContainerName && patch.Resources.Limits != nil {
			limits = patch.Resources.Limits
		}
	}
	podLimit := usable(limits.StorageEphemeral())
	if volume.Medium == corev1.StorageMediumMemory {
		podLimit = limits.Memory().Value() / 2
	}
	return min(limit, cmp.Or(podLimit, limit))
}

// usable leaves a fifth of a volume for the stored plan, logs and the file system itself.
func usable(size *resource.Quantity) int64 {
	if size == nil {
		return 0
	}
	return size.Value() / 5 * 4
}

// QueueBytes is the cap on the queues that a claim holds, or zero until it has a volume.
func QueueBytes(claim *corev1.PersistentVolumeClaim) int64 {
	return usable(claim.Status.Capacity.Storage())
}

// Claimant returns the pod that mounts a claim, and the template that the spec now gives for it.
// The template is nil for a claim that no wanted pod mounts.
func (m *Metrics) Claimant(claim *corev1.PersistentVolumeClaim, shards int) (pod string, template *corev1.PersistentVolumeClaim) {
	shard, ok := ShardOf(claim)
	if !ok || shard >= max(shards, len(m.Shards)) {
		return "", nil
	}
	set := ShardName(m.builder.agent, shard)
	claims := m.builder.storage(set).claims
	for replica := range *m.Shards[0].Spec.Replicas {
		if pod = PodName(set, int(replica)); len(claims) > 0 && claim.Name == ClaimName(&claims[0], pod) {
			return pod, &claims[0]
		}
	}
	return "", nil
}

// ClaimName is the name that a StatefulSet gives to a pod's claim.
func ClaimName(template *corev1.PersistentVolumeClaim, pod string) string {
	return template.Name + "-" + pod
}
