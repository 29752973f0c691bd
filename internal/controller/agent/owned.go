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
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/workload"
)

const (
	ownerIndex      = "controller"
	statefulSetKind = "StatefulSet"
	daemonSetKind   = "DaemonSet"
	deploymentKind  = "Deployment"
	serviceKind     = "Service"
)

// fleetKinds are the kinds that run pods.
var fleetKinds = []client.Object{&appsv1.StatefulSet{}, &appsv1.DaemonSet{}, &appsv1.Deployment{}}

// workloadKinds holds, for each side, its value of workload.TypeLabel and what runs its pods.
var workloadKinds = map[hierarchy.Side]struct {
	label, noun string
	lists       []client.ObjectList
}{
	hierarchy.Metrics:      {workload.MetricsType, statefulSetKind, []client.ObjectList{&appsv1.StatefulSetList{}}},
	hierarchy.Logs:         {workload.LogsType, daemonSetKind, []client.ObjectList{&appsv1.DaemonSetList{}}},
	hierarchy.Integrations: {workload.IntegrationsType, "workload", []client.ObjectList{&appsv1.DeploymentList{}, &appsv1.DaemonSetList{}}},
}

var secretKind = corev1.SchemeGroupVersion.WithKind("Secret")

// ownedAsMetadata are the generated kinds of which the cache holds no more than that.
var ownedAsMetadata = []schema.GroupVersionKind{
	corev1.SchemeGroupVersion.WithKind(serviceKind),
	secretKind,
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
	// A Deployment's pods belong to its ReplicaSets, so they are found by its name.
	errs := []error{indexer.IndexField(ctx, &corev1.Pod{}, ownerIndex, func(pod client.Object) []string {
		if name := pod.GetLabels()[workload.IntegrationLabel]; name != "" {
			return append(controllerUID(pod), name)
		}
		return controllerUID(pod)
	})}
	for _, kind := range fleetKinds {
		errs = append(errs, indexer.IndexField(ctx, kind, ownerIndex, func(object client.Object) []string {
			// An old one may have lost its owner on the way here, and must be taken over with as much care.
			if metav1.GetControllerOfNoCopy(object) == nil && isOld(object) {
				return []string{object.GetLabels()[workload.AgentLabel]}
			}
			return controllerUID(object)
		}))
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

// owned is one side's objects as the cache shows them, and which of them a pass still wants.
type owned struct {
	objects map[kindName]client.Object
	wanted  map[kindName]bool
	// workloads are the objects that have pods, by name. Shards are those of metrics once more.
	workloads map[string]client.Object
	shards    []*appsv1.StatefulSet
	// old are the side's workloads with the Grafana Agent's template. Those for Integrations are not among the others.
	old []fleet
	// pods holds those of each workload, by its name: always of a shard, and else once podsOf was asked.
	pods map[string][]corev1.Pod
	// accounts is nil until the pass has asked for them, which it does for each plan.
	accounts []string
	// claims are those that the StatefulSets have made, in order of name.
	claims []corev1.PersistentVolumeClaim
	// volumesSized is empty unless the pass got as far as the claims.
	volumesSized metav1.Condition
}

// owns leaves out the old operator's workloads for integrations, which may run more than Gleaner can.
func (p *pass) owns(object client.Object) bool {
	labels := object.GetLabels()
	return labels[workload.TypeLabel] == workloadKinds[p.side].label && (p.side != hierarchy.Integrations || labels[workload.IntegrationLabel] != "")
}

func (p *pass) loadOwned(ctx context.Context) error {
	p.owned = owned{objects: map[kindName]client.Object{}, wanted: map[kindName]bool{}, workloads: map[string]client.Object{}, pods: map[string][]corev1.Pod{}}
	workloads, err := p.listWorkloads(ctx)
	if err != nil {
		return err
	}
	for _, object := range workloads {
		if p.owns(object) {
			p.owned.objects[kindName{fleetOf(object).kind, object.GetName()}], p.owned.workloads[object.GetName()] = object, object
		}
		if object.GetLabels()[workload.TypeLabel] == workloadKinds[p.side].label && isOld(object) {
			p.owned.old = append(p.owned.old, fleetOf(object))
		}
	}
	slices.SortFunc(p.owned.old, func(a, b fleet) int { return cmp.Compare(a.GetName(), b.GetName()) })
	for _, kind := range ownedAsMetadata {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := p.client.List(ctx, &list, append(controlledBy(p.agent), client.UnsafeDisableDeepCopy)...); err != nil {
			return err
		}
		for i := range list.Items {
			object := &list.Items[i]
			if isAgents := kind.Kind == serviceKind && object.Labels[workload.IntegrationLabel] == ""; isAgents && p.side == hierarchy.Metrics || p.owns(object) {
				object.SetGroupVersionKind(kind)
				p.owned.objects[kindName{kind.Kind, object.Name}] = object
			}
		}
	}
	if p.side == hierarchy.Metrics {
		return p.loadShards(ctx)
	}
	for _, object := range p.owned.workloads {
		if f := fleetOf(object); !f.uniform() {
			p.podsOf(ctx, f) // Some may run as another account.
		}
	}
	return nil
}

// listWorkloads returns the agent's workloads of the kinds that the side uses, and old ones without an owner.
func (p *pass) listWorkloads(ctx context.Context) (workloads []client.Object, err error) {
	for _, empty := range workloadKinds[p.side].lists {
		for _, owner := range []string{string(p.agent.UID), p.agent.Name} {
			list := empty.DeepCopyObject().(client.ObjectList)
			err = errors.Join(err, p.client.List(ctx, list, client.InNamespace(p.agent.Namespace), client.MatchingFields{ownerIndex: owner}),
				meta.EachListItem(list, func(item runtime.Object) error {
					workloads = append(workloads, item.(client.Object))
					return nil
				}))
		}
	}
	return workloads, err
}

func (p *pass) loadShards(ctx context.Context) error {
	for _, object := range p.owned.workloads {
		p.owned.shards = append(p.owned.shards, object.(*appsv1.StatefulSet))
		p.podsOf(ctx, fleetOf(object))
	}
	var claims corev1.PersistentVolumeClaimList
	ofAgent := client.MatchingLabels{workload.AgentLabel: p.agent.Name, workload.TypeLabel: workload.MetricsType}
	err := p.client.List(ctx, &claims, client.InNamespace(p.agent.Namespace), ofAgent)
	slices.SortFunc(claims.Items, func(a, b corev1.PersistentVolumeClaim) int { return cmp.Compare(a.Name, b.Name) })
	p.owned.claims = claims.Items
	return err
}

// podsOf returns cached pods in order of name. They must not be modified. A DaemonSet has one for
// each node, so a pass that has no need of them does not ask.
func (p *pass) podsOf(ctx context.Context, f fleet) []corev1.Pod {
	if pods, listed := p.owned.pods[f.GetName()]; listed {
		return pods
	}
	owner := cmp.Or(f.GetLabels()[workload.IntegrationLabel], string(f.GetUID()))
	var pods corev1.PodList
	// The cache has been filled, and the index is ours.
	_ = p.client.List(ctx, &pods, client.InNamespace(f.GetNamespace()), client.MatchingFields{ownerIndex: owner}, client.UnsafeDisableDeepCopy)
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	p.owned.pods[f.GetName()] = pods.Items
	return pods.Items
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
