package workload

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"gleaner.dev/gleaner/internal/exporter"
)

// ExporterContainer is the name of an exporter's container, which patches in spec.integrations.pod refer to.
const ExporterContainer = "exporter"

// exporterGraceSeconds covers the collector's usual drain. Some exporters ignore SIGTERM, and their successor waits.
const exporterGraceSeconds = 90

// Exporter is the program that an Integration is about.
type Exporter struct {
	exporter.Run
	// OwnImage, if set, is used as written.
	OwnImage string `json:"ownImage,omitempty"`
	// Custom is set for a spec.exporter, whose Command, Args and Variables are in a pod spec's notation.
	Custom    bool            `json:"custom,omitempty"`
	Variables []corev1.EnvVar `json:"variables,omitempty"`
	// Hosts are the only names that a tenant's exporter can resolve, with their addresses.
	Hosts map[string]string `json:"hosts,omitempty"`
}

// takeExporterPatches sets aside the containers that are patches to the exporter's, whether or not there is one.
func (b *integrationBuilder) takeExporterPatches() (patches []corev1.Container) {
	b.pod.Containers = slices.DeleteFunc(b.pod.Containers, func(c corev1.Container) bool {
		isPatch := c.Name == ExporterContainer && c.Image == ""
		if isPatch {
			patches = append(patches, c)
		}
		return isPatch
	})
	return patches
}

// addExporter puts its container after the collector's.
func (b *integrationBuilder) addExporter(template *corev1.PodTemplateSpec, patches []corev1.Container) error {
	pod, run := &template.Spec, b.from.Exporter
	container := corev1.Container{
		Name: ExporterContainer, Image: b.exporterImage(), Command: run.spell(run.Command), Args: run.spell(run.Args),
		Resources: *cmp.Or(b.from.Resources, b.pod.Resources).DeepCopy(),
	}
	if b.from.Trusted {
		b.inherit(&container)
	}
	container.Env = lastOfEach(append(container.Env, b.exporterEnv()...), envName)
	b.mountForExporter(&pod.Containers[0])
	container.VolumeMounts, pod.Volumes = b.ownMounts, append(pod.Volumes, b.ownVolumes...)
	b.openDataPorts(&container)
	for _, patch := range patches {
		if !b.from.Trusted {
			patch.Env, patch.EnvFrom, patch.VolumeMounts = nil, nil, nil
		}
		var err error
		if container, err = merge(container, patch); err != nil {
			return fmt.Errorf("%s: %w", b.pod.field("containers"), err)
		}
	}
	b.confine(template, &container)
	pod.Containers = slices.Insert(pod.Containers, 1, container)
	pod.TerminationGracePeriodSeconds = new(int64(exporterGraceSeconds))
	return nil
}

func (b *integrationBuilder) exporterImage() string {
	run := b.from.Exporter
	image := run.Image.String()
	if mirror := strings.TrimSuffix(b.options.ExporterRegistry, "/"); mirror != "" {
		_, repository, _ := strings.Cut(image, "/")
		image = mirror + "/" + repository
	}
	return cmp.Or(run.OwnImage, b.options.ExporterImages[b.from.Name], image)
}

// spell returns arguments as a pod spec must have them.
func (e *Exporter) spell(texts []string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		if !e.Custom {
			texts[i] = exporter.Escape(texts[i])
		}
	}
	return texts
}

// inherit takes from the patches to the grafana-agent container, in which exporters used to run.
func (b *integrationBuilder) inherit(container *corev1.Container) {
	for _, patch := range b.pod.Containers {
		if patch.Name != ContainerName {
			continue
		}
		container.SecurityContext = cmp.Or(patch.SecurityContext.DeepCopy(), container.SecurityContext)
		if b.from.Exporter.CloudIdentity {
			container.Env, container.EnvFrom = append(container.Env, patch.Env...), append(container.EnvFrom, patch.EnvFrom...)
		}
	}
}

func (b *integrationBuilder) exporterEnv() (env []corev1.EnvVar) {
	run := b.from.Exporter
	for _, name := range slices.Sorted(maps.Keys(run.SecretEnv)) {
		env = append(env, b.storeVariable(name, run.SecretEnv[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(run.Env)) {
		env = append(env, corev1.EnvVar{Name: name, Value: exporter.Escape(run.Env[name])})
	}
	return append(env, run.Variables...)
}

// mountForExporter completes the Integration's own volumes and mounts.
func (b *integrationBuilder) mountForExporter(collector *corev1.Container) {
	run := b.from.Exporter
	files := map[string][]byte{}
	for name, content := range run.Files {
		files[name] = []byte(content)
	}
	b.mountFiles(generatedVolume, exporter.FilesDir, files)
	for _, folder := range run.Scratch {
		b.mountUnlessTaken(corev1.VolumeMount{MountPath: folder}, emptyDir())
	}
	for _, mount := range run.Host.Mounts {
		b.mountUnlessTaken(corev1.VolumeMount{MountPath: mount.Path, ReadOnly: true}, hostPath(mount.HostPath))
	}
	if !b.from.Trusted {
		b.replaceResolver()
		return
	}

	// The Grafana Agent's exporters saw all of these. They may hold the store's credentials, or be
	// refused in the namespace, so ours get only what they name.
	for _, mount := range collector.VolumeMounts {
		if mount.MountPath != keyFolder && mount.Name != stateVolume && !b.isMounted(mount.MountPath) && b.from.names(mount.MountPath) {
			b.ownMounts = append(b.ownMounts, mount)
		}
	}
	for _, folder := range []string{nodeLogs, dockerLogs} {
		if !run.Custom && b.from.names(folder) {
			b.mountUnlessTaken(corev1.VolumeMount{MountPath: folder, ReadOnly: true}, hostPath(folder))
		}
	}
}

func (b *integrationBuilder) isMounted(folder string) bool {
	return slices.ContainsFunc(b.ownMounts, func(m corev1.VolumeMount) bool { return path.Clean(m.MountPath) == path.Clean(folder) })
}

func (b *integrationBuilder) mountUnlessTaken(mount corev1.VolumeMount, source corev1.VolumeSource) {
	if !b.isMounted(mount.MountPath) {
		mount.Name = unusedName("gleaner-at-"+strings.TrimPrefix(mount.MountPath, "/"), b.ownVolumes)
		b.ownVolumes, b.ownMounts = append(b.ownVolumes, corev1.Volume{Name: mount.Name, VolumeSource: source}), append(b.ownMounts, mount)
	}
}

// names reports whether anything that the exporter is given has a path in the folder. Patterns do not count.
func (p *IntegrationPod) names(folder string) bool {
	run := p.Exporter
	texts := slices.Concat(run.Command, run.Args)
	for _, values := range []map[string]string{run.Env, run.SecretEnv, run.Files} {
		texts = slices.AppendSeq(texts, maps.Values(values))
	}
	for _, variable := range run.Variables {
		texts = append(texts, variable.Value)
	}
	for _, content := range p.Files {
		texts = append(texts, string(content))
	}
	// Every round asks this of each mount, and compiling is most of its cost.
	folder = strings.ToValidUTF8(path.Clean(folder), "")
	if texts = slices.DeleteFunc(texts, func(text string) bool { return !strings.Contains(text, folder) }); len(texts) == 0 {
		return false
	}
	return slices.ContainsFunc(texts, regexp.MustCompile(`(^|[\s"'=(,:@]|://)`+regexp.QuoteMeta(folder)+`($|[\s"'),/&?])`).MatchString)
}

// openDataPorts gives them an address that outlasts a pod.
func (b *integrationBuilder) openDataPorts(container *corev1.Container) {
	service := &corev1.Service{
		ObjectMeta: b.meta(b.name, integrationLabels(b.name)),
		// A pod takes data while its collector is not ready.
		Spec: corev1.ServiceSpec{Selector: integrationLabels(b.name), PublishNotReadyAddresses: true},
	}
	var addresses []string
	for _, data := range b.from.Exporter.DataPorts {
		protocol := corev1.Protocol(data.Protocol)
		container.Ports = append(container.Ports, corev1.ContainerPort{Name: data.Name, ContainerPort: data.Port, Protocol: protocol})
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: data.Name, Port: data.Port, Protocol: protocol, TargetPort: intstr.FromInt32(data.Port)})
		addresses = append(addresses, fmt.Sprintf("%s.%s.svc:%d (%s)", b.name, b.agent.Namespace, data.Port, protocol))
	}
	if len(addresses) == 0 {
		return
	}
	if b.from.AllNodes {
		service.Spec.InternalTrafficPolicy = new(corev1.ServiceInternalTrafficPolicyLocal)
	}
	b.built.Supports = append(b.built.Supports, service)
	b.built.Notes = append(b.built.Notes, "it takes data at "+strings.Join(addresses, " and "))
}
