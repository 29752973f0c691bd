package kubesd

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// listed carries a trimmed object through the reflector, which holds every page until the last.
type listed struct{ trimmed object }

func (*listed) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (l *listed) DeepCopyObject() runtime.Object { return l } // Trimmed objects never change.

// trimPage is for API servers that cannot stream a list.
func trimPage(page runtime.Object) (runtime.Object, error) {
	position, err := meta.ListAccessor(page)
	if err != nil {
		return nil, err
	}
	trimmed := &internalversion.List{}
	trimmed.ResourceVersion, trimmed.Continue = position.GetResourceVersion(), position.GetContinue()
	return trimmed, meta.EachListItem(page, func(item runtime.Object) error {
		trimmed.Items = append(trimmed.Items, &listed{trim(item)})
		return nil
	})
}
