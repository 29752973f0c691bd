package render

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"gleaner.dev/gleaner/internal/cli/check"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/workload"
)

// maskedKeysAnnotation lists the keys of a Secret whose data is left out. A mask in their place
// would overwrite the real ones if it were applied.
const maskedKeysAnnotation = "gleaner.dev/masked-keys"

// objectsOf leaves out what cannot be built, which check has reported.
func objectsOf(agent *check.Agent, options workload.Options) ([]*unstructured.Unstructured, error) {
	var objects []runtime.Object
	addPlan := func(build *workload.PlanObjects, units plan.Units) {
		secrets := plan.Empty(build.Name(), plan.Key{}).Next(units).Secrets()
		objects = append(objects, build.KeySecret(plan.Key{}), build.Role(secrets),
			build.RoleBinding([]string{workload.ServiceAccount(agent.Spec.ServiceAccountName)}))
		for _, secret := range secrets {
			objects = append(objects, build.Secret(secret))
		}
	}
	if result := agent.Results[hierarchy.Metrics]; result != nil && len(result.Instances) > 0 {
		if metrics, err := workload.BuildMetrics(agent.GrafanaAgent, options); err == nil {
			for _, shard := range metrics.Shards {
				objects = append(objects, shard)
			}
			addPlan(workload.MetricsPlan(agent.GrafanaAgent, options), result.Units)
		}
	}
	if result := agent.Results[hierarchy.Logs]; result != nil && len(result.Instances) > 0 {
		if logs, err := workload.BuildLogs(agent.GrafanaAgent, options); err == nil {
			objects = append(objects, logs.DaemonSet)
			addPlan(workload.LogsPlan(agent.GrafanaAgent, options), result.Units)
		}
	}
	needsService := len(objects) > 0
	for i, connection := range agent.Connections {
		if connection.Units == nil {
			continue
		}
		integration := agent.Results[hierarchy.Integrations].Instances[i].Instance
		if built, err := workload.BuildIntegration(agent.GrafanaAgent, options, integration, connection.Pod, plan.Key{}); err == nil {
			objects, needsService = append(objects, built.Workload), needsService || connection.Pod.Trusted
			for _, support := range built.Supports {
				objects = append(objects, support)
			}
			addPlan(workload.IntegrationPlan(agent.GrafanaAgent, options, workload.IntegrationName(agent.GrafanaAgent, integration)), connection.Units)
		}
	}
	if needsService {
		objects = slices.Insert(objects, 0, runtime.Object(workload.Service(agent.GrafanaAgent, options)))
	}
	return asApplied(objects)
}

// asApplied gives objects their kinds, and takes away credentials and what only a cluster can supply.
func asApplied(objects []runtime.Object) ([]*unstructured.Unstructured, error) {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, rbacv1.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	shown := make([]*unstructured.Unstructured, len(objects))
	for i, object := range objects {
		object = object.DeepCopyObject()
		maskObject(object)
		shown[i] = &unstructured.Unstructured{}
		if err := scheme.Convert(object, shown[i], nil); err != nil {
			return nil, err
		}
		shown[i].SetOwnerReferences(nil) // An owner's made-up UID would have the object collected as garbage.
		delete(shown[i].Object, "status")
	}
	return shown, nil
}

func maskObject(object runtime.Object) {
	switch object := object.(type) {
	case *corev1.Secret:
		metav1.SetMetaDataAnnotation(&object.ObjectMeta, maskedKeysAnnotation, strings.Join(slices.Sorted(maps.Keys(object.Data)), ","))
		object.Data = nil
	case *appsv1.StatefulSet:
		maskPod(&object.Spec.Template)
	case *appsv1.DaemonSet:
		maskPod(&object.Spec.Template)
	case *appsv1.Deployment:
		maskPod(&object.Spec.Template)
	}
}
