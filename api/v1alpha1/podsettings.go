package v1alpha1

import corev1 "k8s.io/api/core/v1"

// PodSettings are those of one kind of workload.
type PodSettings struct {
	// Requests and limits of the grafana-agent container.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}
