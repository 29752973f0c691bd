package hierarchy

import (
	"fmt"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
)

// CheckWorkloadKind refuses a MetricsTrait the kinds that the operator reads for other ends, such as
// Secrets. A trait must neither have those watched nor learn of them.
func CheckWorkloadKind(ref oam.WorkloadReference) error {
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	if kind.Group == "" && kind.Kind != "ReplicationController" || strings.HasSuffix(kind.Group, ".k8s.io") ||
		kind == oam.GroupVersion.WithKind(oam.MetricsTraitKind) ||
		slices.Contains([]string{v1alpha1.GroupVersion.Group, promv1.SchemeGroupVersion.Group, "gleaner.dev"}, kind.Group) {
		return fmt.Errorf("spec.workloadRef: a %s in %s is not a workload: name what runs the pods, such as a Deployment in apps/v1", ref.Kind, ref.APIVersion)
	}
	return nil
}
