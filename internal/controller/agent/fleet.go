package agent

import (
	"context"
	"fmt"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/workload"
)

// fleet is a StatefulSet, DaemonSet or Deployment, in the terms that they share.
type fleet struct {
	client.Object
	kind     string
	selector *metav1.LabelSelector
	template *corev1.PodTemplateSpec
	claims   []corev1.PersistentVolumeClaim
	// These count pods.
	wanted, present, updated, ready int32
	observedGeneration              int64
	// spare is how many pods may be missing, old or unready without the rest being in doubt.
	spare int32
	// refusal is why it cannot create a pod, if its own status tells.
	refusal string
}

func fleetOf(object client.Object) fleet {
	f := fleet{Object: object}
	switch o := object.(type) {
	case *appsv1.StatefulSet:
		f.kind, f.selector, f.template, f.claims = statefulSetKind, o.Spec.Selector, &o.Spec.Template, o.Spec.VolumeClaimTemplates
		f.wanted, f.present, f.updated, f.ready = ptr.Deref(o.Spec.Replicas, 1), o.Status.Replicas, o.Status.UpdatedReplicas, o.Status.ReadyReplicas
		f.observedGeneration = o.Status.ObservedGeneration
	case *appsv1.DaemonSet:
		f.kind, f.selector, f.template = daemonSetKind, o.Spec.Selector, &o.Spec.Template
		f.wanted, f.present, f.updated, f.ready = o.Status.DesiredNumberScheduled, o.Status.CurrentNumberScheduled, o.Status.UpdatedNumberScheduled, o.Status.NumberReady
		if rolling := o.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
			spare, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(f.wanted), true) // The API server has checked it.
			f.spare = int32(spare)
		}
		f.observedGeneration = o.Status.ObservedGeneration
	case *appsv1.Deployment:
		f.kind, f.selector, f.template = deploymentKind, o.Spec.Selector, &o.Spec.Template
		f.wanted, f.present, f.updated, f.ready = ptr.Deref(o.Spec.Replicas, 1), o.Status.Replicas, o.Status.UpdatedReplicas, o.Status.ReadyReplicas
		f.observedGeneration = o.Status.ObservedGeneration
		for _, condition := range o.Status.Conditions {
			if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
				f.refusal = condition.Message
			}
		}
	}
	return f
}

// uniform reports whether every pod is of the current template.
func (f fleet) uniform() bool {
	return f.observedGeneration >= f.GetGeneration() && f.present == f.wanted && f.updated == f.wanted
}

func (f fleet) rolledOut(applied kube.Applied) bool {
	return applied.SeenIn(f) && f.uniform() && f.ready == f.wanted
}

// mostlyRolledOut allows for a node that is down or joining. Some pod must be both up to date and
// ready, or a rollout that is stuck at its first pod would pass.
func (f fleet) mostlyRolledOut(applied kube.Applied) bool {
	return f.spare > 0 && applied.SeenIn(f) && f.observedGeneration >= f.GetGeneration() &&
		f.wanted-min(f.updated, f.ready) <= f.spare && f.updated+f.ready > f.present
}

// withSelectorOf returns a copy of fresh that keeps another's selector. That cannot change, and a
// change to the operator's -labels is no reason to recreate.
func withSelectorOf(cached, fresh client.Object) client.Object {
	old, wanted := fleetOf(cached), fleetOf(fresh.DeepCopyObject().(client.Object))
	*wanted.selector = *old.selector.DeepCopy()
	maps.Copy(wanted.template.Labels, old.selector.MatchLabels)
	return wanted.Object
}

// applyFleet keeps a DaemonSet or Deployment, and before it what its pods need.
func (p *pass) applyFleet(ctx context.Context, wanted client.Object, supports ...client.Object) (kube.Applied, error) {
	if err := p.applyAll(ctx, supports...); err != nil {
		return kube.Applied{}, err
	}
	if cached := p.owned.objects[kindName{fleetOf(wanted).kind, wanted.GetName()}]; cached != nil {
		wanted = withSelectorOf(cached, wanted)
	}
	return p.apply(ctx, kube.Change{Wanted: wanted, BeforeUpdate: func(live client.Object) error { return p.vetRollout(ctx, live, wanted) }})
}

// vetRollout asks the API server whether it would admit the new pod. Each of our workloads deletes
// the old pod first, so a pod that is refused only then would be an outage.
func (p *pass) vetRollout(ctx context.Context, liveObject, wantedObject client.Object) error {
	live, wanted := fleetOf(liveObject), fleetOf(wantedObject)
	if live.present == 0 || wanted.kind != daemonSetKind && wanted.wanted == 0 {
		return nil
	}
	template := wanted.template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name = live.GetNamespace(), workload.PodName(live.GetName(), 0)
	pod.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: appsv1.SchemeGroupVersion.String(), Kind: live.kind, Name: live.GetName(), UID: live.GetUID(), Controller: new(true),
	}}
	for _, claim := range wanted.claims {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: workload.ClaimName(&claim, pod.Name)},
		}})
	}
	err := client.IgnoreAlreadyExists(p.client.Create(ctx, pod, client.DryRunAll))
	// The old pod still counts against a quota, and some webhooks cannot answer a dry run.
	if err == nil || strings.Contains(err.Error(), "exceeded quota") || strings.Contains(err.Error(), "does not support dry run") {
		return nil
	}
	// Not wrapped: a refusal of the pod must not pass for one of the workload.
	return fmt.Errorf("the running pods are kept, since the new ones would be refused: %s", kube.Steady(err))
}
