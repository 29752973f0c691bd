package workload

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
)

const (
	integrationsPodPath = "spec.integrations.pod"
	// maxIntegrationPrefix leaves room in a label's value for the hash.
	maxIntegrationPrefix = 44
	// eventsQueueBytes fits well within the smallest usual claim.
	eventsQueueBytes = 256 << 20
)

// Integration is what runs one Integration.
type Integration struct {
	Deployment *appsv1.Deployment
	// Notes are about the Integration.
	Notes []string
}

// IntegrationName is the name of an Integration's workload. The hash keeps namespaces apart, and
// is of a kind with which no tenant can choose a name that gives another's.
func IntegrationName(agent *v1alpha1.GrafanaAgent, integration metav1.Object) string {
	prefix := agent.Name + "-" + integration.GetName()
	hash := sha256.Sum256([]byte(path.Join(agent.Name, integration.GetNamespace(), integration.GetName())))
	return fmt.Sprintf("%s-%x", dnsLabel(prefix[:min(len(prefix), maxIntegrationPrefix)]), hash[:8])
}

// integrationLabels leave out the shard, so that the old operator's workloads select none of these pods.
func integrationLabels(name string) map[string]string {
	return map[string]string{TypeLabel: IntegrationsType, IntegrationLabel: name}
}

// BuildEventHandler builds the workload of an eventhandler whose config has the given cache_path.
func BuildEventHandler(agent *v1alpha1.GrafanaAgent, options Options, integration *v1alpha1.Integration, cachePath string) (*Integration, error) {
	b, err := newBuilder(agent, options, integrationsPodPath, agent.Spec.Integrations.Pod)
	if err != nil {
		return nil, err
	}
	name := IntegrationName(agent, integration)
	run := program{command: logsCommand, plan: plan.NameFor(name), env: logsEnv}
	if run.volumes, run.mounts, err = integrationVolumes(integration); err != nil {
		return nil, err
	}
	built, maxBytes := &Integration{}, int64(eventsQueueBytes)
	if !b.keepBesideCache(&run, cachePath) {
		run.volumes = append(run.volumes, corev1.Volume{Name: "gleaner-state", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
		run.mounts = append(run.mounts, corev1.VolumeMount{Name: "gleaner-state", MountPath: dataFolder})
		maxBytes = min(maxBytes, b.emptyDirBytes(&corev1.EmptyDirVolumeSource{}))
		built.Notes = []string{"spec.config.cache_path is on no lasting volume: a new pod sends again the Events that the cluster still has"}
	}
	run.args = []string{fmt.Sprintf("--storage.max-bytes=%d", maxBytes)}

	selector := b.selector(integrationLabels(name))
	template, err := b.podTemplate(selector, run)
	if err == nil {
		err = b.validatePod(&template.Spec, nil)
	}
	if err != nil {
		return nil, err
	}
	built.Deployment = &appsv1.Deployment{
		ObjectMeta: b.workloadMeta(name, &template),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(1)), Selector: &metav1.LabelSelector{MatchLabels: selector}, Template: template,
			// A second pod would send every Event too, or wait for ever for a ReadWriteOnce claim.
			Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		},
	}
	return built, nil
}

// integrationVolumes renames them as the Grafana Agent Operator did, apart from the agent's own.
func integrationVolumes(integration *v1alpha1.Integration) (volumes []corev1.Volume, mounts []corev1.VolumeMount, err error) {
	renamed := map[string]string{}
	for i, volume := range integration.Spec.Volumes {
		if renamed[volume.Name] != "" {
			return nil, nil, fmt.Errorf("spec.volumes[%d].name: %q is used twice: rename one", i, volume.Name)
		}
		renamed[volume.Name] = unusedName(integration.Namespace+"-"+integration.Name+"-"+volume.Name, volumes)
		volume.Name = renamed[volume.Name]
		volumes = append(volumes, volume)
	}
	for i, mount := range integration.Spec.VolumeMounts {
		if renamed[mount.Name] == "" {
			return nil, nil, fmt.Errorf("spec.volumeMounts[%d].name: there is no volume %q: add it to spec.volumes", i, mount.Name)
		}
		mount.Name = renamed[mount.Name]
		mounts = append(mounts, mount)
	}
	return volumes, mounts, nil
}

// keepBesideCache puts the position and the queue on the volume that holds the Grafana Agent's
// cache file, if that outlasts a pod.
func (b *builder) keepBesideCache(run *program, cachePath string) bool {
	folder := path.Dir(cachePath)
	var holder corev1.VolumeMount
	for _, mount := range slices.Concat(run.mounts, b.pod.VolumeMounts) {
		if strings.HasPrefix(folder+"/", path.Clean(mount.MountPath)+"/") && len(mount.MountPath) > len(holder.MountPath) {
			holder = mount
		}
	}
	lasts := func(v corev1.Volume) bool {
		return v.Name == holder.Name && v.EmptyDir == nil && v.Ephemeral == nil && v.Secret == nil && v.ConfigMap == nil && v.Projected == nil
	}
	if !path.IsAbs(cachePath) || holder.ReadOnly || !slices.ContainsFunc(slices.Concat(run.volumes, b.pod.Volumes), lasts) {
		return false
	}
	run.storagePath = folder
	run.secure = func(pod *corev1.PodSpec) {
		// Only root could read that file, and many kinds of volume pay no heed to fsGroup.
		if !b.choosesUser(pod, false) && !b.options.ForbidsRoot && !b.options.PlatformAssignsGroup {
			asRoot(pod)
		}
	}
	return true
}
