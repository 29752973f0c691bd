package agent

import (
	"cmp"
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

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// metricsRunner keeps a StatefulSet for each shard.
type metricsRunner struct{ *pass }

func (m metricsRunner) plan() *workload.PlanObjects {
	return workload.MetricsPlan(m.agent, m.workloadOptions)
}

func (m metricsRunner) inUse() bool { return m.selectsAny() }

func (m metricsRunner) load(ctx context.Context, _ *hierarchy.Tree) (translate.Published, error) {
	return m.loadOnce(ctx, m.plan())
}

func (m metricsRunner) republish(ctx context.Context) error { return m.publishFor(ctx, nil) }

// publishFor takes nil when the workloads could not be built.
func (m metricsRunner) publishFor(ctx context.Context, metrics *workload.Metrics) error {
	return m.publish(ctx, m.plan(), metricsplan.SettingsUnit, metricsplan.Unit{Trusted: true, Settings: m.settings(metrics)})
}

func (m metricsRunner) run(ctx context.Context) error {
	if workload.IsForLogsAlone(m.agent) {
		return m.retire(ctx, m.plan().Name())
	}
	m.workloadOptions.RootOwnsClaims = slices.ContainsFunc(m.owned.claims, isRootOwned)
	metrics, buildErr := workload.BuildMetrics(m.agent, m.workloadOptions)
	if buildErr != nil {
		buildErr = invalidSpec{buildErr}
	} else {
		m.notes = slices.Concat(metrics.Notes, m.notes)
	}
	if !m.inUse() {
		if buildErr != nil {
			return buildErr
		}
		return m.retire(ctx, m.plan().Name())
	}
	// A mistake in the pods' settings holds up no change to the plan of the pods that run.
	if err := m.publishFor(ctx, metrics); err != nil || buildErr != nil {
		return cmp.Or(err, buildErr)
	}
	return m.applyWorkloads(ctx, metrics)
}

func (m metricsRunner) describe(ctx context.Context, status *v1alpha1.GrafanaAgentStatus) metav1.Condition {
	m.describeShards(status)
	status.PlanRevision = m.revision(status.PlanRevision)
	if m.result != nil {
		status.Instances, status.Monitors = countRunning(m.result)
	}
	return m.available(ctx, m.wantedWorkloads(), unavailable("ScaledToZero", "spec.metrics.replicas is 0"))
}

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
		mayReplace = mayReplace && set != nil && fleetOf(set).rolledOut(applied)
	}
	p.applied = shards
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
		wanted = withSelectorOf(cached, fresh).(*appsv1.StatefulSet)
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
