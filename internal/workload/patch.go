package workload

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/utils/ptr"
)

// oldAgentImage matches grafana/agent in any registry, and the flattened names that mirrors give it.
var oldAgentImage = regexp.MustCompile(`(?i)(^|[/_-])grafana[/_-]agent(-boringcrypto|-fips)?(:[^/@]+)?(@.+)?$`)

// IsOldAgentImage reports whether an image in an agent's spec is set aside. Any other is run.
func IsOldAgentImage(image string) bool { return oldAgentImage.MatchString(image) }

const noReloader = "is set aside: Gleaner needs no config-reloader"

// image is the collector's image before any patch.
func (b *builder) image() string {
	spec := &b.agent.Spec
	if spec.Version != "" {
		b.note("spec.version %q is set aside: it is a version of the Grafana Agent", spec.Version)
	}
	if ptr.Deref(spec.ConfigReloaderImage, "") != "" {
		b.note("spec.configReloaderImage %s", noReloader)
	}
	if spec.ConfigReloaderVersion != "" {
		b.note("spec.configReloaderVersion %s", noReloader)
	}
	if image := b.unlessOldAgent("spec.image", ptr.Deref(spec.Image, "")); image != "" {
		return image
	}
	return b.options.Image
}

func (b *builder) unlessOldAgent(field, image string) string {
	if IsOldAgentImage(image) {
		b.note("%s %q is set aside: it is the Grafana Agent, and Gleaner runs its own collector", field, image)
		return ""
	}
	return image
}

// patch merges the containers into the collector by name, and appends the others after it.
func (b *builder) patch(collector corev1.Container) ([]corev1.Container, error) {
	containers := []corev1.Container{collector}
	for i, patch := range b.pod.Containers {
		field := fmt.Sprintf("%s[%d]", b.pod.field("containers"), i)
		switch patch.Name {
		case ReloaderName:
			b.note("%s %s", field, noReloader)
		case ContainerName:
			var err error
			if containers[0], err = merge(containers[0], b.withoutOldAgent(field, patch)); err != nil {
				return nil, fmt.Errorf("%s: %w", field, err)
			}
		default:
			b.noteEmptyMounts(field, patch)
			containers = append(containers, patch)
		}
	}
	return containers, nil
}

func (b *builder) withoutOldAgent(field string, patch corev1.Container) corev1.Container {
	patch.Image = b.unlessOldAgent(field+".image", patch.Image)
	if len(patch.Command) > 0 {
		b.note("%s.command is set aside: the operator chooses the collector's command", field)
	}
	if len(patch.Args) > 0 {
		b.note("%s.args are set aside: the collector does not take the Grafana Agent's arguments", field)
	}
	if patch.TerminationMessagePath != "" && patch.TerminationMessagePath != corev1.TerminationMessagePathDefault {
		b.note("%s.terminationMessagePath is set aside: the collector writes to the default", field)
	}
	patch.Command, patch.Args, patch.TerminationMessagePath = nil, nil, ""
	patch.Env = lastOfEach(patch.Env, envName)
	if RunsCommands(patch) {
		b.note("%s has an exec probe or hook, and Gleaner's image has no shell: use httpGet or sleep", field)
	}
	return patch
}

// RunsCommands reports whether a container has an exec probe or hook.
func RunsCommands(c corev1.Container) bool {
	for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		if probe != nil && probe.Exec != nil {
			return true
		}
	}
	hooks := ptr.Deref(c.Lifecycle, corev1.Lifecycle{})
	return hooks.PostStart != nil && hooks.PostStart.Exec != nil || hooks.PreStop != nil && hooks.PreStop.Exec != nil
}

func merge(base, patch corev1.Container) (corev1.Container, error) {
	var merged corev1.Container
	baseJSON, err := json.Marshal(base)
	if err != nil {
		return merged, err
	}
	patchJSON, err := json.Marshal(patch)
	if err != nil {
		return merged, err
	}
	mergedJSON, err := strategicpatch.StrategicMergePatch(baseJSON, patchJSON, corev1.Container{})
	if err != nil {
		return merged, err
	}
	err = json.Unmarshal(mergedJSON, &merged)
	return merged, err
}

// noteEmptyMounts is for a sidecar that read the Grafana Agent's config or credentials.
func (b *builder) noteEmptyMounts(field string, sidecar corev1.Container) {
	for i, mount := range sidecar.VolumeMounts {
		isOwn := slices.ContainsFunc(b.pod.Volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		if !isOwn && (mount.Name == "secrets" || mount.Name == "config-out") {
			b.note("%s.volumeMounts[%d] is empty: Gleaner keeps no config or credentials in the volume %s", field, i, mount.Name)
		}
	}
}
