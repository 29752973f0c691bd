package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Exists fetches only the row that kubectl get would print. Even a Secret's metadata can hold its
// values, in the annotation that kubectl apply leaves.
func (c *Client) Exists(ctx context.Context, kind Kind, namespace, name string) (bool, error) {
	request, err := c.object(kind, namespace, name)
	if err != nil {
		return false, err
	}
	err = request.SetHeader("Accept", asTable).Param("includeObject", string(metav1.IncludeNone)).Do(ctx).Error()
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, classify(err, "get", kind, namespace)
}
