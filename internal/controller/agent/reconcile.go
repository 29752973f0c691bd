package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// openShiftGroups marks a namespace in which OpenShift assigns each pod's fsGroup.
const openShiftGroups = "openshift.io/sa.scc.supplemental-groups"

type reconciler struct {
	options  Options
	client   client.Client
	live     client.Reader
	reviewer *kube.Reviewer
	monitors *monitorKinds
	states   states
}

// pass is one reconciliation of one agent.
type pass struct {
	*reconciler
	*state
	agent           *v1alpha1.GrafanaAgent
	workloadOptions workload.Options
	owned           owned
	namespaces      map[string]labels.Set

	// What the pass found, for status. Result is nil if it did not get that far.
	result *translate.Result
	notes  []string
	// shards holds each wanted StatefulSet as applied, by name. It is nil if applying them failed
	// or was not tried.
	shards map[string]kube.Applied
	// again is when to look at what cannot be watched. Zero is never.
	again time.Duration
}

// invalidSpec is a fault that only an edit mends, so that retrying is pointless.
type invalidSpec struct{ error }

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	agent := &v1alpha1.GrafanaAgent{}
	if err := r.client.Get(ctx, request.NamespacedName, agent); apierrors.IsNotFound(err) {
		return reconcile.Result{}, r.forget(ctx, request.NamespacedName)
	} else if err != nil || agent.DeletionTimestamp != nil {
		return reconcile.Result{}, err
	}

	p := &pass{reconciler: r, agent: agent, workloadOptions: r.options.Workload}
	p.state = r.states.of(request.NamespacedName, agent.UID, func() *state {
		return &state{
			uid:      agent.UID,
			compiler: translate.Compiler{Options: r.options.Translate},
			applier:  kube.Applier{Client: r.client, Live: r.live, MayAdopt: mayAdopt(agent.Name)},
		}
	})
	err := p.loadOwned(ctx)
	if err == nil && !agent.Spec.Paused {
		err = p.converge(ctx)
	}
	reportErr := p.report(ctx, err)
	if _, invalid := errors.AsType[invalidSpec](err); invalid {
		err = nil
	}
	if err = errors.Join(err, reportErr); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: p.again}, nil
}

func (p *pass) lookAgainIn(delay time.Duration) {
	if p.again == 0 || delay < p.again {
		p.again = delay
	}
}

func (p *pass) converge(ctx context.Context) error {
	if err := p.translate(ctx, p.agent); err != nil {
		if _, invalid := errors.AsType[invalidSpec](err); invalid && p.lastValid != nil {
			p.keepPlanMoving(ctx)
		}
		return err
	}
	p.lastValid = p.agent
	metrics, buildErr := workload.BuildMetrics(p.agent, p.workloadOptions)
	if buildErr != nil {
		buildErr = invalidSpec{buildErr}
	} else {
		p.notes = slices.Concat(metrics.Notes, p.notes)
	}
	if len(p.result.Instances) == 0 {
		if buildErr != nil {
			return buildErr
		}
		p.published = nil
		return p.prune(ctx, func(string) bool { return true })
	}

	// A mistake in the pods' settings holds up no change to the plan of the pods that run.
	if err := p.publish(ctx, metrics); err != nil || buildErr != nil {
		return cmp.Or(err, buildErr)
	}
	if err := p.applyWorkloads(ctx, metrics); err != nil || p.result.DestinationsErr == nil {
		return err
	}
	return invalidSpec{p.result.DestinationsErr}
}

// keepPlanMoving follows monitors, credentials and consent under the agent's last valid spec.
func (p *pass) keepPlanMoving(ctx context.Context) {
	err := p.translate(ctx, p.lastValid)
	if err == nil && len(p.owned.shards) > 0 {
		err = p.publish(ctx, nil)
	}
	if _, invalid := errors.AsType[invalidSpec](err); err != nil && !invalid {
		log.FromContext(ctx).Error(err, "Cannot update the plan under the last valid spec")
		p.lookAgainIn(maxRetryDelay / 4)
	}
}

func (p *pass) translate(ctx context.Context, agent *v1alpha1.GrafanaAgent) error {
	objects, err := p.candidates(ctx)
	if err != nil {
		return err
	}
	tree, err := hierarchy.Resolve(agent, objects)
	if err != nil {
		return invalidSpec{err}
	}
	if p.published == nil {
		if p.published, err = p.loadPlan(ctx); err != nil {
			return err
		}
	}

	inputs := &inputs{pass: p, ctx: ctx, consent: map[string]bool{}}
	result, err := p.compiler.Compile(tree, inputs)
	if p.sources.sweep() {
		p.lookAgainIn(maxRetryDelay / 4)
	}
	if inputs.err != nil {
		return inputs.err
	}
	if err != nil {
		return invalidSpec{err}
	}
	p.result, p.notes = result, result.Notes
	noteMissingKinds(result, objects)
	return nil
}

func (p *pass) candidates(ctx context.Context) (hierarchy.Objects, error) {
	objects := hierarchy.Objects{NamespaceLabels: map[string]labels.Set{}}
	var instances v1alpha1.MetricsInstanceList
	var namespaces corev1.NamespaceList
	err := errors.Join(p.client.List(ctx, &instances, client.UnsafeDisableDeepCopy), p.client.List(ctx, &namespaces, client.UnsafeDisableDeepCopy))
	if err != nil {
		return objects, err
	}
	for i := range instances.Items {
		objects.Instances = append(objects.Instances, &instances.Items[i])
	}
	for i := range namespaces.Items {
		namespace := &namespaces.Items[i]
		objects.NamespaceLabels[namespace.Name] = namespace.Labels
		if namespace.Name == p.agent.Namespace {
			p.workloadOptions.PlatformAssignsGroup = namespace.Annotations[openShiftGroups] != ""
		}
	}
	p.namespaces = objects.NamespaceLabels
	objects.Monitors, err = p.monitors.list(ctx)
	return objects, err
}

func noteMissingKinds(result *translate.Result, objects hierarchy.Objects) {
	for i := range result.Instances {
		instance := &result.Instances[i]
		for _, kind := range hierarchy.MonitorKinds {
			if _, installed := objects.Monitors[kind.Name]; !installed && hierarchy.Selects(instance.Instance, kind.Name) {
				instance.Notes = append(instance.Notes, translate.Note{
					UID: instance.Instance.UID, Text: fmt.Sprintf("it selects %[1]ss, and the cluster has no %[1]s CRD: install it", kind.Name),
				})
			}
		}
	}
}

// inputs answers the translator's questions during one pass.
type inputs struct {
	*pass
	ctx     context.Context
	consent map[string]bool
	// err is the first question that could not be answered. The translation is then void.
	err error
}

func (i *inputs) Lookup(ref translate.Ref) translate.Source {
	return i.sources.lookup(i.ctx, i.client, i.live, ref)
}

func (i *inputs) MaySelectFrom(namespace string) bool {
	allowed, known := i.consent[namespace]
	if !known && i.err == nil {
		if allowed, i.err = i.consents(i.ctx, namespace); !allowed {
			i.lookAgainIn(kube.DeniedFor)
		}
		i.consent[namespace] = allowed
	}
	return allowed
}

func (i *inputs) Published() *plan.Edition { return i.published }
