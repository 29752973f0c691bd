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
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
)

const (
	integrationsPodPath = "spec.integrations.pod"
	// maxIntegrationPrefix leaves room in a label's value for the hash.
	maxIntegrationPrefix = 44
	// integrationQueueBytes fits well within the smallest usual claim, and a node may have many such pods.
	integrationQueueBytes = 256 << 20
	stateVolume           = "gleaner-state"
)

// IntegrationPod is all that an Integration's workload is built from. It is stored in the plan, so
// that the pod of a rejected Integration can be built from its last good version.
type IntegrationPod struct {
	// Name is spec.name.
	Name     string `json:"name"`
	AllNodes bool   `json:"allNodes,omitempty"`
	Unique   bool   `json:"unique,omitempty"`
	Trusted  bool   `json:"trusted,omitempty"`

	Volumes      []corev1.Volume              `json:"volumes,omitempty"`
	VolumeMounts []corev1.VolumeMount         `json:"volumeMounts,omitempty"`
	Resources    *corev1.ResourceRequirements `json:"resources,omitempty"`
	// Files holds spec.secrets and spec.configMaps, by their paths below IntegrationFiles.
	Files map[string][]byte `json:"files,omitempty"`

	// Exporter is nil for an eventhandler, and CachePath is where the Grafana Agent's kept its position.
	Exporter  *Exporter `json:"exporter,omitempty"`
	CachePath string    `json:"cachePath,omitempty"`
}

// Integration is what runs one Integration.
type Integration struct {
	// Workload is a DaemonSet or a Deployment.
	Workload client.Object
	// Supports are to be applied first: a Secret with what the pod reads, and a Service for its data ports.
	Supports []client.Object
	// HasExporter is set if the pod has an exporter's container.
	HasExporter bool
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

// integrationBuilder builds the objects of one Integration.
type integrationBuilder struct {
	*builder
	from  *IntegrationPod
	name  string
	built Integration
	// ownVolumes and ownMounts are the Integration's.
	ownVolumes []corev1.Volume
	ownMounts  []corev1.VolumeMount
	// stored is the content of the pod's Secret.
	stored map[string][]byte
}

// BuildIntegration takes the key of the Integration's plan, with which it signs what the pod reads at its start.
func BuildIntegration(agent *v1alpha1.GrafanaAgent, options Options, integration metav1.Object, from *IntegrationPod, key plan.Key) (*Integration, error) {
	shared, err := newBuilder(agent, options, integrationsPodPath, agent.Spec.Integrations.Pod)
	if err != nil {
		return nil, err
	}
	b := &integrationBuilder{builder: shared, from: from, name: IntegrationName(agent, integration), stored: map[string][]byte{}}
	b.takeVolumes(integration)
	b.mountFiles(filesVolume, IntegrationFiles, from.Files)
	exporterPatches := b.takeExporterPatches()

	selector := b.selector(integrationLabels(b.name))
	template, err := b.podTemplate(selector, b.program())
	if b.built.HasExporter = from.hasExporterContainer(); err == nil && b.built.HasExporter {
		err = b.addExporter(&template, exporterPatches)
	}
	if err == nil {
		err = b.validatePod(&template.Spec, nil)
	}
	if err != nil {
		return nil, err
	}
	b.addSecret(&template, key)

	if from.AllNodes && from.Exporter != nil {
		b.built.Workload = b.daemonSet(b.name, selector, template)
		b.built.Notes = append(b.built.Notes, b.confinement("exporter")...)
		return &b.built, nil
	}
	b.built.Workload = &appsv1.Deployment{
		ObjectMeta: b.workloadMeta(b.name, &template),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(1)), Selector: &metav1.LabelSelector{MatchLabels: selector}, Template: template,
			// A second pod would send everything too, or wait for ever for a ReadWriteOnce claim.
			Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		},
	}
	return &b.built, nil
}

func (p *IntegrationPod) hasExporterContainer() bool { return p.Exporter != nil && !p.Exporter.BuiltIn }

// program describes the collector. What the Integration asks for is the collector's if there is no other container.
func (b *integrationBuilder) program() program {
	run := program{command: logsCommand, plan: plan.NameFor(b.name), env: nodeEnv}
	if !b.from.hasExporterContainer() {
		run.volumes, run.mounts, run.resources = b.ownVolumes, b.ownMounts, b.from.Resources
	}
	maxBytes := int64(integrationQueueBytes)
	if b.from.Exporter != nil || !b.keepBesideCache(&run, b.from.CachePath) {
		run.volumes = append(run.volumes, corev1.Volume{Name: stateVolume, VolumeSource: emptyDir()})
		run.mounts = append(run.mounts, corev1.VolumeMount{Name: stateVolume, MountPath: dataFolder})
		maxBytes = min(maxBytes, b.emptyDirBytes(&corev1.EmptyDirVolumeSource{}))
		if b.from.Exporter == nil {
			b.built.Notes = []string{"spec.config.cache_path is on no lasting volume: a new pod sends again the Events that the cluster still has"}
		}
	}
	run.args = []string{fmt.Sprintf("--storage.max-bytes=%d", maxBytes)}
	if b.from.Exporter != nil {
		run.command, run.args = metricsCommand, append(run.args, b.scrapeArgs()...)
	}
	return run
}

// takeVolumes renames them as the Grafana Agent Operator did, apart from the agent's own.
func (b *integrationBuilder) takeVolumes(integration metav1.Object) {
	renamed := map[string]string{}
	for _, volume := range b.from.Volumes {
		renamed[volume.Name] = unusedName(integration.GetNamespace()+"-"+integration.GetName()+"-"+volume.Name, b.ownVolumes)
		volume.Name = renamed[volume.Name]
		b.ownVolumes = append(b.ownVolumes, volume)
	}
	for _, mount := range b.from.VolumeMounts {
		mount.Name = renamed[mount.Name]
		b.ownMounts = append(b.ownMounts, mount)
	}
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
		if b.mayBeRoot(pod) {
			asRoot(pod)
		}
	}
	return true
}
