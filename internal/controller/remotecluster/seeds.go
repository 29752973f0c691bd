package remotecluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
)

// seedLabel marks the RemoteCluster of a Seed, and holds that Seed's name.
const seedLabel = "gleaner.dev/seed"

// seedAPI is a group in which Kubermatic has had its Seeds.
type seedAPI struct{ group, alertmanagerPort string }

// seedAPIs has the newer group last, so that it wins for a Seed that is in both.
var seedAPIs = []seedAPI{{"kubermatic.k8s.io", "web"}, {"kubermatic.k8c.io", "http"}}

func (a seedAPI) kind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: a.group, Version: "v1", Kind: "Seed"}
}

type seed struct {
	*unstructured.Unstructured
	api seedAPI
}

// seeds keeps a RemoteCluster for each Seed. That carries the status and the finalizer, so no Seed is
// ever written to.
type seeds struct {
	loop
	options *Options
	home    client.Client
	// warned holds the last refusal of each Seed.
	warned map[types.UID]string
}

func (s *seeds) sync(ctx context.Context) error {
	var errs []error
	refusals := map[types.UID]string{}
	for _, namespace := range s.options.namespaces {
		errs = append(errs, s.syncNamespace(ctx, namespace, refusals))
	}
	s.warned = refusals
	return errors.Join(errs...)
}

func (s *seeds) syncNamespace(ctx context.Context, namespace string, refusals map[types.UID]string) error {
	found, served, err := s.list(ctx, namespace)
	if err != nil || len(served) == 0 {
		return err
	}
	var clusters v1alpha1.RemoteClusterList
	if err := s.home.List(ctx, &clusters, client.InNamespace(namespace)); err != nil {
		return err
	}
	var errs []error
	byName := map[string]*v1alpha1.RemoteCluster{}
	for i := range clusters.Items {
		cluster := &clusters.Items[i]
		byName[cluster.Name] = cluster
		name := cluster.Labels[seedLabel]
		// A group that is not served says nothing of its Seeds. If they are gone, Kubernetes collects what they owned.
		owned := slices.ContainsFunc(cluster.OwnerReferences, func(owner metav1.OwnerReference) bool { return slices.Contains(served, owner.APIVersion) })
		if _, exists := found[name]; name != "" && owned && !exists && cluster.DeletionTimestamp == nil {
			errs = append(errs, client.IgnoreNotFound(s.home.Delete(ctx, cluster, client.Preconditions{UID: &cluster.UID})))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if err := s.keep(ctx, found[name], byName["seed-"+name]); err != nil {
			errs = append(errs, fmt.Errorf("the Seed %s/%s: %w", namespace, name, s.report(ctx, found[name], err, refusals)))
		}
	}
	return errors.Join(errs...)
}

// list returns the Seeds by name, and the API versions whose CRD exists.
func (s *seeds) list(ctx context.Context, namespace string) (found map[string]seed, served []string, err error) {
	found = map[string]seed{}
	for _, api := range seedAPIs {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(api.kind().GroupVersion().WithKind("SeedList"))
		if err := s.home.List(ctx, &list, client.InNamespace(namespace)); lacksCRD(err) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		served = append(served, api.kind().GroupVersion().String())
		for i := range list.Items {
			if item := &list.Items[i]; item.GetDeletionTimestamp() == nil {
				found[item.GetName()] = seed{Unstructured: item, api: api}
			}
		}
	}
	return found, served, nil
}

// keep sets only the kubeconfig's Secret and the owner of an existing cluster: the rest is users' to edit.
func (s *seeds) keep(ctx context.Context, from seed, stored *v1alpha1.RemoteCluster) error {
	wanted, err := from.cluster()
	switch {
	case err != nil:
		return err
	case stored == nil:
		return s.home.Create(ctx, wanted)
	case stored.Labels[seedLabel] != from.GetName():
		return faultf(reasonNameTaken, "RemoteCluster %s is someone else's, and is left alone: delete it", stored.Name)
	case stored.DeletionTimestamp != nil:
		return nil
	}
	next := stored.DeepCopy()
	next.Spec.Kubeconfig.Name, next.Spec.Kubeconfig.Key = wanted.Spec.Kubeconfig.Name, wanted.Spec.Kubeconfig.Key
	next.OwnerReferences = wanted.OwnerReferences
	if equality.Semantic.DeepEqual(stored, next) {
		return nil
	}
	return s.home.Patch(ctx, next, client.MergeFrom(stored))
}

// report puts a refusal in an Event, and returns it in a form that does not change between tries.
func (s *seeds) report(ctx context.Context, on seed, err error, refusals map[types.UID]string) error {
	if apierrors.IsInvalid(err) {
		err = faultf("Refused", "its RemoteCluster would be invalid: %s", kube.Steady(err))
	}
	refusal, ok := errors.AsType[*fault](err)
	if !ok {
		return err
	}
	if s.warned[on.GetUID()] != refusal.message {
		ref := corev1.ObjectReference{APIVersion: on.GetAPIVersion(), Kind: on.GetKind(), Namespace: on.GetNamespace(), Name: on.GetName(), UID: on.GetUID()}
		if failed := kube.Warn(ctx, s.home, ref, on.GetGeneration(), refusal.reason, refusal.message); failed != nil {
			return errors.Join(err, failed)
		}
	}
	refusals[on.GetUID()] = refusal.message
	return err
}

func (s seed) cluster() (*v1alpha1.RemoteCluster, error) {
	field := func(name string) string {
		value, _, _ := unstructured.NestedString(s.Object, "spec", "kubeconfig", name)
		return value
	}
	if field("name") == "" {
		return nil, faultf("Refused", "spec.kubeconfig.name: name the Secret that holds the kubeconfig")
	}
	if namespace := field("namespace"); namespace != "" && namespace != s.GetNamespace() {
		return nil, faultf("Refused", "spec.kubeconfig.namespace: only Secrets of the Seed's own namespace are read: move it to %s", s.GetNamespace())
	}
	return &v1alpha1.RemoteCluster{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.GetNamespace(), Name: "seed-" + s.GetName(), Labels: map[string]string{managedByLabel: managedBy, seedLabel: s.GetName()},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: s.GetAPIVersion(), Kind: s.GetKind(), Name: s.GetName(), UID: s.GetUID()}},
		},
		Spec: v1alpha1.RemoteClusterSpec{
			DisplayName: "Seed " + s.GetName(),
			Kubeconfig:  v1alpha1.KubeconfigReference{Name: field("name"), Key: cmp.Or(field("fieldPath"), "kubeconfig")},
			Services: []v1alpha1.Service{
				{Name: "prometheus", Kind: v1alpha1.Prometheus, Port: intstr.FromString("web")},
				{Name: "alertmanager", Kind: v1alpha1.Alertmanager, Port: intstr.FromString(s.api.alertmanagerPort)},
			},
		},
	}, nil
}
