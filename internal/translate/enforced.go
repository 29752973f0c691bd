package translate

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// EnforcedLabel returns the label that an agent sets to an object's namespace on all of its series, or "".
func EnforcedLabel(agent *v1alpha1.GrafanaAgent, kind string, object metav1.Object) string {
	return (&rules{metrics: &agent.Spec.Metrics}).enforcedLabel(subject{kind: kind, Object: object})
}
