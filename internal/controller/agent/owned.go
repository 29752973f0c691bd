package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/workload"
)

const (
	ownerIndex      = "controller"
	statefulSetKind = "StatefulSet"
	serviceKind     = "Service"
)

// ownedAsMetadata are the generated kinds of which the cache holds no more than that.
var ownedAsMetadata = []schema.GroupVersionKind{
	corev1.SchemeGroupVersion.WithKind(serviceKind),
	corev1.SchemeGroupVersion.WithKind("Secret"),
	rbacv1.SchemeGroupVersion.WithKind("Role"),
	rbacv1.SchemeGroupVersion.WithKind("RoleBinding"),
}

func metadataOf(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object
}

func indexOwned(ctx context.Context, indexer client.FieldIndexer) error {
	controllerUID := func(object client.Object) []string {
		if owner := metav1.GetControllerOfNoCopy(object); owner != nil && object.GetLabels()[workload.AgentLabel] != "" {
			return []string{string(owner.UID)}
		}
		return nil
	}
	errs := []error{
		indexer.IndexField(ctx, &appsv1.StatefulSet{}, ownerIndex, controllerUID),
		indexer.IndexField(ctx, &corev1.Pod{}, ownerIndex, controllerUID),
	}
	for _, kind := range ownedAsMetadata {
		errs = append(errs, indexer.IndexField(ctx, metadataOf(kind), ownerIndex, controllerUID))
	}
	return errors.Join(errs...)
}

func controlledBy(owner metav1.Object) []client.ListOption {
	return []client.ListOption{client.InNamespace(owner.GetNamespace()), client.MatchingFields{ownerIndex: string(owner.GetUID())}}
}

type kindName struct{ kind, name string }

// owned is an agent's metrics objects as the cache shows them, and which of them a pass still wants.
type owned struct {
	objects map[kindName]client.Object
	wanted  map[kindName]bool
	shards  []*appsv1.StatefulSet
	// pods holds those of each shard, by its name.
	pods map[string][]corev1.Pod
	// claims are those that the StatefulSets have made, in order of name.
	claims []corev1.PersistentVolumeClaim
	// volumesSized is empty unless the pass got as far as the claims.
	volumesSized metav1.Condition
}

// loadOwned leaves out the logs and integrations objects that the old operator made for the agent.
func (p *pass) loadOwned(ctx context.Context) error {
	p.owned = owned{objects: map[kindName]client.Object{}, wanted: map[kindName]bool{}, pods: map[string][]corev1.Pod{}}
	isMetrics := func(object client.Object) bool { return object.GetLabels()[workload.TypeLabel] == workload.MetricsType }

	var sets appsv1.StatefulSetList
	if err := p.client.List(ctx, &sets, controlledBy(p.agent)...); err != nil {
		return err
	}
	for i := range sets.Items {
		if set := &sets.Items[i]; isMetrics(set) {
			p.owned.objects[kindName{statefulSetKind, set.Name}] = set
			p.owned.shards = append(p.owned.shards, set)
			var pods corev1.PodList
			if err := p.client.List(ctx, &pods, controlledBy(set)...); err != nil {
				return err
			}
			slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
			p.owned.pods[set.Name] = pods.Items
		}
	}
	var claims corev1.PersistentVolumeClaimList
	ofAgent := client.MatchingLabels{workload.AgentLabel: p.agent.Name, workload.TypeLabel: workload.MetricsType}
	if err := p.client.List(ctx, &claims, client.InNamespace(p.agent.Namespace), ofAgent); err != nil {
		return err
	}
	slices.SortFunc(claims.Items, func(a, b corev1.PersistentVolumeClaim) int { return cmp.Compare(a.Name, b.Name) })
	p.owned.claims = claims.Items

	for _, kind := range ownedAsMetadata {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := p.client.List(ctx, &list, controlledBy(p.agent)...); err != nil {
			return err
		}
		for i := range list.Items {
			if object := &list.Items[i]; kind.Kind == serviceKind || isMetrics(object) {
				object.SetGroupVersionKind(kind)
				p.owned.objects[kindName{kind.Kind, object.Name}] = object
			}
		}
	}
	return nil
}

// shard returns a cached StatefulSet, or nil.
func (o *owned) shard(name string) *appsv1.StatefulSet {
	set, _ := o.objects[kindName{statefulSetKind, name}].(*appsv1.StatefulSet)
	return set
}

// apply keeps an object, and so exempts it from pruning.
func (p *pass) apply(ctx context.Context, change kube.Change) (kube.Applied, error) {
	kind, err := p.client.GroupVersionKindFor(change.Wanted)
	if err != nil {
		return kube.Applied{}, err
	}
	id := kindName{kind.Kind, change.Wanted.GetName()}
	p.owned.wanted[id] = true
	if cached := p.owned.objects[id]; cached != nil {
		change.CachedVersion = cached.GetResourceVersion()
	}
	return p.applier.Apply(ctx, change)
}

func (p *pass) applyAll(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		if _, err := p.apply(ctx, kube.Change{Wanted: object}); err != nil {
			return err
		}
	}
	return nil
}

// prune deletes the objects that pass the test and that this pass did not apply.
func (p *pass) prune(ctx context.Context, test func(kind string) bool) error {
	for id, object := range p.owned.objects {
		if test(id.kind) && !p.owned.wanted[id] && object.GetDeletionTimestamp() == nil {
			if err := p.applier.Delete(ctx, object, metav1.DeletePropagationBackground); err != nil {
				return fmt.Errorf("delete %s %s: %w", id.kind, id.name, err)
			}
		}
	}
	return nil
}

// mayAdopt accepts what an agent of this name made, also if that agent was since deleted and
// created again, or restored from a backup.
func mayAdopt(agent string) func(client.Object) error {
	return func(live client.Object) error {
		owner := metav1.GetControllerOfNoCopy(live)
		switch {
		case owner == nil && live.GetLabels()[workload.AgentLabel] == agent:
			return nil
		case owner == nil:
			return errors.New("it exists and was not made for this agent: delete it, or rename the agent")
		case owner.Kind == v1alpha1.GrafanaAgentKind && owner.Name == agent:
			return nil
		default:
			return fmt.Errorf("it exists and belongs to %s %s: rename this agent", owner.Kind, owner.Name)
		}
	}
}
