package workload

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// maxWorkloadName leaves room for the hash that a StatefulSet adds to its name in a pod label.
const maxWorkloadName = 52

func (b *builder) validate() error {
	spec := &b.agent.Spec
	switch {
	case strings.Contains(b.agent.Name, "."):
		return errors.New("metadata.name: a Service is named after it, which allows no dots: use dashes")
	case !slices.Contains([]string{"debug", "info", "warn", "error"}, strings.ToLower(cmp.Or(spec.LogLevel, "info"))):
		return fmt.Errorf("spec.logLevel: %q is not one of debug, info, warn and error", spec.LogLevel)
	case !slices.Contains([]string{"logfmt", "json"}, cmp.Or(spec.LogFormat, "logfmt")):
		return fmt.Errorf("spec.logFormat: %q is neither logfmt nor json", spec.LogFormat)
	}
	if faults := validation.IsValidPortName(b.portName()); len(faults) > 0 {
		return fmt.Errorf("spec.portName: %s", strings.Join(faults, ", and "))
	}
	return nil
}

// validatePod names, in the agent's own terms, the mistakes that the API server would report in
// terms of the generated pod, or not at all.
func (b *builder) validatePod(pod *corev1.PodSpec, claims []corev1.PersistentVolumeClaim) error {
	volumes := map[string]bool{}
	for _, claim := range claims {
		if claim.Spec.Resources.Requests.Storage().Sign() <= 0 {
			return errors.New("spec.storage.volumeClaimTemplate.spec.resources.requests.storage: is required: set a size, or use spec.storage.emptyDir")
		}
		volumes[claim.Name] = true
	}
	for _, volume := range pod.Volumes {
		if volumes[volume.Name] {
			return fmt.Errorf("%s: the name %q is taken: choose another", b.pod.field("volumes"), volume.Name)
		}
		volumes[volume.Name] = true
	}
	names := map[string]bool{}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		if names[container.Name] {
			return fmt.Errorf("%s: the name %q is used twice: rename one", b.pod.containerFields(), container.Name)
		}
		names[container.Name] = true
		if err := b.validateContainer(container, volumes); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) validateContainer(container corev1.Container, volumes map[string]bool) error {
	if container.Image == "" {
		return fmt.Errorf("%s: %q has no image: set one, or name it %s to patch the collector", b.pod.containerFields(), container.Name, ContainerName)
	}
	for _, mount := range container.VolumeMounts {
		if !volumes[mount.Name] {
			return fmt.Errorf("volumeMounts of container %s: there is no volume %q: add it to %s", container.Name, mount.Name, b.pod.field("volumes"))
		}
	}
	return nil
}
