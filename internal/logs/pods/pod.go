// Package pods keeps the metadata of one node's pods, also after their deletion and across restarts.
package pods

import (
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// Pod is never changed, but replaced.
type Pod struct {
	kubemeta.Pod
	Namespace, Name     string
	Labels, Annotations kubemeta.Pairs
	// Folder is the name of the pod's folder of logs.
	Folder string
	// RuntimeIDs are the IDs of its containers and of their last runs, without the runtime's name.
	RuntimeIDs []string
	// Running names the containers that are.
	Running []string
	// Deleted is when it was found to be gone.
	Deleted time.Time
}

// plainID is what may go into a path. Anyone who can create a pod can give it a mirror pod's annotation.
var plainID = regexp.MustCompile(`^[0-9A-Za-z-]+$`)

func trim(source *corev1.Pod) *Pod {
	p := &Pod{
		Pod: kubemeta.TrimPod(source), Namespace: source.Namespace, Name: source.Name,
		Labels: kubemeta.PairsOf(source.Labels),
		// This one is large, and may hold the credentials in the pod's spec.
		Annotations: slices.DeleteFunc(kubemeta.PairsOf(source.Annotations), func(a kubemeta.Pair) bool {
			return a.Key == corev1.LastAppliedConfigAnnotation
		}),
	}
	// The kubelet knows a static pod by the hash of its file, and not by its mirror's UID.
	uid := p.UID
	if hash := source.Annotations[corev1.MirrorPodAnnotationKey]; plainID.MatchString(hash) {
		uid = hash
	}
	p.Folder = p.Namespace + "_" + p.Name + "_" + uid

	ephemeral := make([]corev1.Container, len(source.Spec.EphemeralContainers))
	for i, c := range source.Spec.EphemeralContainers {
		ephemeral[i] = corev1.Container(c.EphemeralContainerCommon)
	}
	status := &source.Status
	p.Containers = append(p.Containers, kubemeta.TrimContainers(ephemeral, status.EphemeralContainerStatuses, false)...)
	for _, c := range slices.Concat(status.ContainerStatuses, status.InitContainerStatuses, status.EphemeralContainerStatuses) {
		p.addRuntimeID(c.ContainerID)
		if c.State.Running != nil {
			p.Running = append(p.Running, c.Name)
		}
		if last := c.LastTerminationState.Terminated; last != nil {
			p.addRuntimeID(last.ContainerID)
		}
	}
	return p
}

func (p *Pod) addRuntimeID(containerID string) {
	if _, id, _ := strings.Cut(containerID, "://"); plainID.MatchString(id) {
		p.RuntimeIDs = append(p.RuntimeIDs, id)
	}
}

// Matches reports whether the query selects the pod.
func (p *Pod) Matches(query logsplan.PodQuery) bool {
	return (len(query.Namespaces) == 0 || slices.Contains(query.Namespaces, p.Namespace)) &&
		query.Selector.Matches(p.Labels) &&
		(query.Labels == nil || query.Labels.Matches(p.labelSet())) &&
		(query.Fields == nil || query.Fields.Matches(logsplan.PodFields(p.Namespace, p.Name, &p.Pod)))
}

func (p *Pod) labelSet() labels.Set {
	set := make(labels.Set, len(p.Labels))
	for _, label := range p.Labels {
		set[label.Key] = label.Value
	}
	return set
}
