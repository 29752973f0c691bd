package kubemeta

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Pod is what ends up in a pod's labels, apart from its name, labels and annotations.
type Pod struct {
	UID, IP, HostIP, Node          string
	Phase, Ready                   string
	ControllerKind, ControllerName string
	Containers                     []Container
}

// Container has no ID until it has been created.
type Container struct {
	Name, Image, ID string
	Init            bool
	Ports           []Port
}

// Port is one that a container or an endpoint declares.
type Port struct {
	Name, Protocol string
	Number         int32
}

// TrimPod leaves out ephemeral containers, as Prometheus does.
func TrimPod(source *corev1.Pod) Pod {
	p := Pod{
		UID:    string(source.UID),
		IP:     source.Status.PodIP,
		HostIP: source.Status.HostIP,
		Node:   source.Spec.NodeName,
		Phase:  string(source.Status.Phase),
		Ready:  "unknown",
		Containers: slices.Concat(
			TrimContainers(source.Spec.Containers, source.Status.ContainerStatuses, false),
			TrimContainers(source.Spec.InitContainers, source.Status.InitContainerStatuses, true)),
	}
	if i := slices.IndexFunc(source.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady }); i >= 0 {
		p.Ready = strings.ToLower(string(source.Status.Conditions[i].Status))
	}
	if owner := metav1.GetControllerOfNoCopy(source); owner != nil {
		p.ControllerKind, p.ControllerName = owner.Kind, owner.Name
	}
	return p
}

// TrimContainers joins containers with their statuses.
func TrimContainers(specs []corev1.Container, statuses []corev1.ContainerStatus, init bool) []Container {
	containers := make([]Container, len(specs))
	for i := range specs {
		c := Container{Name: specs[i].Name, Image: specs[i].Image, Init: init}
		for j := range statuses {
			if statuses[j].Name == c.Name {
				c.ID = statuses[j].ContainerID
			}
		}
		for _, p := range specs[i].Ports {
			c.Ports = append(c.Ports, Port{Name: p.Name, Protocol: string(p.Protocol), Number: p.ContainerPort})
		}
		containers[i] = c
	}
	return containers
}
