package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// openShiftGroups marks a namespace in which OpenShift assigns each pod's fsGroup.
const openShiftGroups = "openshift.io/sa.scc.supplemental-groups"

type reconciler struct {
	options    Options
	client     client.Client
	live       client.Reader
	reviewer   *kube.Reviewer
	monitors   *monitorKinds
	namespaces namespaces
	states     states
	strays     strays
}

// pass is one reconciliation of one agent.
type pass struct {
	*reconciler
	*state
	agent           *v1alpha1.GrafanaAgent
	workloadOptions workload.Options
	owned           owned
	namespaceLabels map[string]labels.Set

	// What the pass found, for status. Result is nil if it did not get that far.
	result *translate.Result
	notes  []string
	// consent holds the answer for each namespace that the agent selects from.
	consent map[string]bool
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
	if p.yielded {
		return reconcile.Result{}, nil
	}
	// A cache that has yet to see the last status would bring a second write, only to be refused.
	if p.reported != nil {
		if order, _ := resourceversion.CompareResourceVersion(agent.ResourceVersion, p.reported.ResourceVersion); order < 0 {
			p.agent = p.reported
		}
	}
	err := p.loadOwned(ctx)
	if err == nil && !p.agent.Spec.Paused {
		err = p.converge(ctx)
	}
	p.yielded = errors.Is(err, kube.ErrRival)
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
	defer p.sweepSources()
	if err := p.translate(ctx, p.agent); err != nil {
		if _, invalid := errors.AsType[invalidSpec](err); invalid && p.lastValid != nil {
			p.keepPlanMoving(ctx)
		}
		return err
	}
	p.lastValid = p.agent
	p.workloadOptions.PlatformAssignsGroup = p.namespaces.get(ctx, p.agent.Namespace).Annotations[openShiftGroups] != ""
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
		p.published, p.amendable = plan.Empty(plan.NameFor(p.agent.Name), p.published.Key()), true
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
