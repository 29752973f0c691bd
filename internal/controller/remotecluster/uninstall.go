package remotecluster

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
)

// RemovesFinalizers reports whether -remote-remove-finalizers was given.
func (o *Options) RemovesFinalizers() bool { return o.removeFinalizers }

// RemoveFinalizers lets RemoteClusters be deleted once the operator is gone. Their status keeps the
// record of what was made in each cluster, from which a later operator goes on.
func RemoveFinalizers(ctx context.Context, config *rest.Config, o Options) error {
	if len(o.namespaces) == 0 {
		return errors.New("-remote-remove-finalizers needs -remote-namespaces")
	}
	home, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}
	var errs []error
	for _, namespace := range o.namespaces {
		// The stopping operator may still write a status.
		if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return removeFinalizersIn(ctx, home, namespace) }); err != nil && !lacksCRD(err) {
			errs = append(errs, fmt.Errorf("remove the finalizer %s from the RemoteClusters in %s: %w", finalizer, namespace, err))
		}
	}
	return errors.Join(errs...)
}

func removeFinalizersIn(ctx context.Context, home client.Client, namespace string) error {
	var clusters metav1.PartialObjectMetadataList
	clusters.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("RemoteClusterList"))
	if err := home.List(ctx, &clusters, client.InNamespace(namespace)); err != nil {
		return err
	}
	for _, stored := range clusters.Items {
		cluster := stored.DeepCopy()
		if !controllerutil.RemoveFinalizer(cluster, finalizer) {
			continue
		}
		if err := home.Patch(ctx, cluster, client.MergeFromWithOptions(&stored, client.MergeFromWithOptimisticLock{})); client.IgnoreNotFound(err) != nil {
			return err
		}
		log.FromContext(ctx).Info("Removed the finalizer; what status.objects names stays in the remote cluster", "remotecluster", namespace+"/"+stored.Name)
	}
	return nil
}
