package workload

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// podSettings are those in force for one kind of workload. Resources and PriorityClassName are never nil.
type podSettings struct {
	v1alpha1.PodSettings
	// path is where the workload's own settings are, and own says which of them are set.
	path string
	own  map[string]bool
}

// mergePodSettings takes each field from a workload's own settings, which are at path and may be nil,
// or else from the agent's. A field is taken whole, so that an empty one can undo the agent's.
func mergePodSettings(all *v1alpha1.GrafanaAgentSpec, path string, settings *v1alpha1.PodSettings) (podSettings, error) {
	s := podSettings{PodSettings: ptr.Deref(settings, v1alpha1.PodSettings{}), path: path, own: map[string]bool{}}
	if s.Undecodable != "" {
		return s, fmt.Errorf("%s: %s: correct it", path, s.Undecodable)
	}
	inherit(s.own, "resources", &s.Resources, s.Resources != nil, &all.Resources)
	inherit(s.own, "podMetadata", &s.PodMetadata, s.PodMetadata != nil, all.PodMetadata)
	inherit(s.own, "imagePullSecrets", &s.ImagePullSecrets, s.ImagePullSecrets != nil, all.ImagePullSecrets)
	inherit(s.own, "containers", &s.Containers, s.Containers != nil, all.Containers)
	inherit(s.own, "initContainers", &s.InitContainers, s.InitContainers != nil, all.InitContainers)
	inherit(s.own, "volumes", &s.Volumes, s.Volumes != nil, all.Volumes)
	inherit(s.own, "volumeMounts", &s.VolumeMounts, s.VolumeMounts != nil, all.VolumeMounts)
	inherit(s.own, "secrets", &s.Secrets, s.Secrets != nil, all.Secrets)
	inherit(s.own, "configMaps", &s.ConfigMaps, s.ConfigMaps != nil, all.ConfigMaps)
	inherit(s.own, "securityContext", &s.SecurityContext, s.SecurityContext != nil, all.SecurityContext)
	inherit(s.own, "nodeSelector", &s.NodeSelector, s.NodeSelector != nil, all.NodeSelector)
	inherit(s.own, "affinity", &s.Affinity, s.Affinity != nil, all.Affinity)
	inherit(s.own, "tolerations", &s.Tolerations, s.Tolerations != nil, all.Tolerations)
	inherit(s.own, "topologySpreadConstraints", &s.TopologySpreadConstraints, s.TopologySpreadConstraints != nil, all.TopologySpreadConstraints)
	inherit(s.own, "priorityClassName", &s.PriorityClassName, s.PriorityClassName != nil, &all.PriorityClassName)
	inherit(s.own, "runtimeClassName", &s.RuntimeClassName, s.RuntimeClassName != nil, all.RuntimeClassName)
	if ptr.Deref(s.RuntimeClassName, "") == "" {
		s.RuntimeClassName = nil // A pod may not name the empty class.
	}
	return s, nil
}

// Containers returns the extra containers and patches of a workload with these settings of its own.
func Containers(all *v1alpha1.GrafanaAgentSpec, own *v1alpha1.PodSettings) []corev1.Container {
	if own != nil && own.Containers != nil {
		return own.Containers
	}
	return all.Containers
}

func inherit[T any](own map[string]bool, name string, field *T, isSet bool, agents T) {
	if own[name] = isSet; !isSet {
		*field = agents
	}
}

// field returns the path at which the user wrote a setting.
func (s *podSettings) field(name string) string {
	if s.own[name] {
		return s.path + "." + name
	}
	return "spec." + name
}

func (s *podSettings) containerFields() string {
	return s.field("containers") + ", " + s.field("initContainers")
}
