package kube

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// matches reports whether applying wanted would leave live as it is.
func matches(live client.Object, wanted *unstructured.Unstructured) (bool, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(live)
	if err != nil {
		return false, err
	}
	fields["apiVersion"], fields["kind"] = wanted.GetAPIVersion(), wanted.GetKind()
	var managed map[string]any
	for _, entry := range live.GetManagedFields() {
		if entry.Manager == FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil {
			err = json.Unmarshal(entry.FieldsV1.GetRawBytes(), &managed)
		}
	}
	return contains(fields, wanted.Object) && manages(managed["f:spec"], wanted.Object["spec"]), err
}

// contains reports whether live has all that is wanted. It may have more, such as defaults, except
// in the length of a list.
func contains(live, wanted any) bool {
	switch wanted := wanted.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := live.(map[string]any)
		for name, value := range wanted {
			if !contains(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, wanted, contains)
	default:
		return live == wanted
	}
}

// manages finds what contains takes for a default: an entry added to a map that is applied as a
// whole, such as a selector. Whoever added it has become the map's manager.
func manages(managed, wanted any) bool {
	owned, present := managed.(map[string]any)
	fields, _ := wanted.(map[string]any)
	if len(fields) == 0 || present && len(owned) == 0 {
		return true
	}
	for name, value := range fields {
		if !manages(owned["f:"+name], value) {
			return false
		}
	}
	return present
}
