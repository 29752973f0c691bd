package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/workload"
)

// applyWorkloads stops at the first refusal, and prunes only when there was none.
func (p *pass) applyWorkloads(ctx context.Context, metrics *workload.Metrics) error {
	if err := p.applyAll(ctx, metrics.Service); err != nil {
		return err
	}
	settings := p.publishedSettings()
	// Shards that the spec no longer asks for run as ever while they have targets.
	count := max(len(metrics.Shards), settings.Shards, settings.HandOver.To)
	p.owned.volumesSized = p.growClaims(ctx, metrics, count)
	shards := map[string]kube.Applied{}
	mayReplace := true // One shard at a time, so that a change that does not work stops at the first.
	for shard := range count {
		wanted, err := metrics.Shard(shard)
		if err != nil {
			return invalidSpec{err}
		}
		applied, err := p.applyShard(ctx, wanted, mayReplace)
		if err != nil {
			return err
		}
		shards[wanted.Name] = applied
		set := p.owned.shard(wanted.Name)
		mayReplace = mayReplace && set != nil && rolledOut(set, applied)
	}
	p.shards = shards
	p.keepDraining(settings)
	return p.prune(ctx, func(string) bool { return true })
}

// applyShard returns nothing as applied while the StatefulSet is being replaced.
func (p *pass) applyShard(ctx context.Context, fresh *appsv1.StatefulSet, mayReplace bool) (kube.Applied, error) {
	wanted := fresh
	if cached := p.owned.shard(fresh.Name); cached != nil {
		if cached.DeletionTimestamp != nil {
			p.owned.wanted[kindName{statefulSetKind, fresh.Name}] = true
			return kube.Applied{}, nil // Its disappearance brings the next pass.
		}
		// A selector cannot change, and a change to the operator's -labels is no reason to recreate.
		wanted = fresh.DeepCopy()
		wanted.Spec.Selector = cached.Spec.Selector
		maps.Copy(wanted.Spec.Template.Labels, cached.Spec.Selector.MatchLabels)
	}

	var live *appsv1.StatefulSet
	applied, err := p.apply(ctx, kube.Change{Wanted: wanted, BeforeUpdate: func(object client.Object) error {
		live = object.(*appsv1.StatefulSet)
		return p.vetRollout(ctx, live, wanted)
	}})
	switch {
	case live == nil || !changesImmutableField(err):
		return applied, err
	case mayReplace:
		return applied, p.replace(ctx, live, fresh)
	default:
		return applied, nil // The earlier shard's status brings the next pass.
	}
}

// vetRollout asks the API server whether it would admit the new pod. A StatefulSet deletes the old
// pod first, so a pod that is refused only then would be an outage.
func (p *pass) vetRollout(ctx context.Context, live, wanted *appsv1.StatefulSet) error {
	if live.Status.Replicas == 0 || *wanted.Spec.Replicas == 0 {
		return nil
	}
	template := wanted.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name = live.Namespace, workload.PodName(live.Name, 0)
	pod.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: appsv1.SchemeGroupVersion.String(), Kind: statefulSetKind, Name: live.Name, UID: live.UID, Controller: new(true),
	}}
	for _, claim := range wanted.Spec.VolumeClaimTemplates {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: workload.ClaimName(&claim, pod.Name)},
		}})
	}
	err := client.IgnoreAlreadyExists(p.client.Create(ctx, pod, client.DryRunAll))
	// The old pod still counts against a quota, and some webhooks cannot answer a dry run.
	if err == nil || strings.Contains(err.Error(), "exceeded quota") || strings.Contains(err.Error(), "does not support dry run") {
		return nil
	}
	// Not wrapped: a refusal of the pod must not pass for one of the StatefulSet.
	return fmt.Errorf("the running pods are kept, since the new ones would be refused: %s", kube.Steady(err))
}

// changesImmutableField tells the refusal of a StatefulSet's fixed fields from that of a bad value.
func changesImmutableField(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) || status.ErrStatus.Details == nil {
		return false
	}
	return slices.ContainsFunc(status.ErrStatus.Details.Causes, func(cause metav1.StatusCause) bool {
		return cause.Field == "spec" && cause.Type == metav1.CauseTypeForbidden || strings.Contains(cause.Message, "field is immutable")
	})
}

// replace deletes a StatefulSet whose fixed fields must change, once its successor is known to be
// valid. The next pass creates that.
func (p *pass) replace(ctx context.Context, live, wanted *appsv1.StatefulSet) error {
	// Admission and validation come before the name is found to be taken.
	if err := client.IgnoreAlreadyExists(p.client.Create(ctx, wanted.DeepCopy(), client.DryRunAll)); err != nil {
		return fmt.Errorf("StatefulSet %s is kept, since its replacement would be refused: %w", live.Name, err)
	}
	// The successor takes the pods over if it can. One that finds a pod without its claims never
	// replaces that pod.
	pods := metav1.DeletePropagationBackground
	sameName := func(a, b corev1.PersistentVolumeClaim) bool { return a.Name == b.Name }
	if slices.EqualFunc(live.Spec.VolumeClaimTemplates, wanted.Spec.VolumeClaimTemplates, sameName) &&
		maps.Equal(live.Spec.Selector.MatchLabels, wanted.Spec.Selector.MatchLabels) {
		pods = metav1.DeletePropagationOrphan
	} else if err := p.vetClaims(ctx, live, wanted); err != nil {
		return fmt.Errorf("StatefulSet %s is kept, since its replacement could not start: %w", live.Name, err)
	}
	return p.applier.Delete(ctx, live, pods)
}

// vetClaims checks that something can give the new claims a volume: their class, the default
// class, or a volume made by hand. An operator that may not list those goes without the check.
func (p *pass) vetClaims(ctx context.Context, live, wanted *appsv1.StatefulSet) error {
	if live.Status.ReadyReplicas == 0 || len(wanted.Spec.VolumeClaimTemplates) == 0 {
		return nil
	}
	var classes storagev1.StorageClassList
	if err := p.live.List(ctx, &classes); err != nil {
		return unlessForbidden(err)
	}
	name := wanted.Spec.VolumeClaimTemplates[0].Spec.StorageClassName
	if slices.ContainsFunc(classes.Items, func(class storagev1.StorageClass) bool {
		return class.Name == ptr.Deref(name, "") || name == nil && class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true"
	}) {
		return nil
	}
	var volumes corev1.PersistentVolumeList
	if err := p.live.List(ctx, &volumes); err != nil {
		return unlessForbidden(err)
	}
	if slices.ContainsFunc(volumes.Items, func(volume corev1.PersistentVolume) bool { return volume.Spec.StorageClassName == ptr.Deref(name, "") }) {
		return nil
	}
	return fmt.Errorf("spec.storage.volumeClaimTemplate.spec.storageClassName: there is no StorageClass or PersistentVolume for %q: name one that exists",
		ptr.Deref(name, "the default class"))
}

func unlessForbidden(err error) error {
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}
