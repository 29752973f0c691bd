package agent

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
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

// podSecurityLevel is the label by which Pod Security admission restricts a namespace.
const podSecurityLevel = "pod-security.kubernetes.io/enforce"

type reconciler struct {
	options    Options
	client     client.Client
	live       client.Reader
	reviewer   *kube.Reviewer
	monitors   *monitorKinds
	namespaces namespaces
	states     states
	strays     strays
	// queue is the controller's own, set before its first round.
	queue queue
	// nodeEpoch counts the nodes that came and went.
	nodeEpoch atomic.Int64
}

// round is one reconciliation of one agent: a pass for each side, and then its status.
type round struct {
	*reconciler
	*state
	agent           *v1alpha1.GrafanaAgent
	workloadOptions workload.Options
	// objects is nil until a pass has listed the instances and namespaces.
	objects *hierarchy.Objects
	passes  []*pass // By hierarchy.Side.
	old     remains
}

// pass is one side's share of a round. Whatever stops it, the other sides go on.
type pass struct {
	*round
	*sideState
	runner runner
	owned  owned

	// What the pass found, for status. Result is nil if it did not get that far.
	result *translate.Result
	notes  []string
	err    error
	// held has a reason if a takeover keeps the side from running.
	held metav1.Condition
	// stalled says why trusted instances that are valid have no pods.
	stalled []metav1.Condition
	// consent holds the answer for each namespace that the agent selects from.
	consent map[string]bool
	// applied holds each wanted workload, by name. It is nil if applying them failed or was not tried.
	applied  map[string]kube.Applied
	warnings warnings
	// polling is set if some pod is not ready.
	polling bool
	// again is when to look at what cannot be watched. Zero is never.
	again time.Duration
}

// runner is what one side does with its translation.
type runner interface {
	// load reads the stored plans for the tree, and returns their units.
	load(context.Context, *hierarchy.Tree) (translate.Published, error)
	// run publishes the result and keeps the workloads.
	run(context.Context) error
	// republish only updates the plans of the pods that run.
	republish(context.Context) error
	// inUse reports whether there should be pods.
	inUse() bool
	// describe fills in the side's own fields of status, and says whether its pods run.
	describe(context.Context, *v1alpha1.GrafanaAgentStatus) metav1.Condition
}

// invalidSpec is a fault that only an edit mends, so that retrying is pointless.
type invalidSpec struct{ error }

func isInvalidSpec(err error) bool {
	_, invalid := errors.AsType[invalidSpec](err)
	return invalid
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	agent := &v1alpha1.GrafanaAgent{}
	if err := r.client.Get(ctx, request.NamespacedName, agent); apierrors.IsNotFound(err) {
		return reconcile.Result{}, r.forget(ctx, request.NamespacedName)
	} else if err != nil || agent.DeletionTimestamp != nil {
		return reconcile.Result{}, err
	}
	this := r.newRound(ctx, agent)
	if this.rivalry != nil {
		return reconcile.Result{}, nil
	}
	errs := []error{this.converge(ctx), this.report(ctx)}
	for _, p := range this.passes {
		if p.err != nil && !isInvalidSpec(p.err) {
			errs = append(errs, p.err)
		} else if p.again > 0 {
			// Not through the result, where another side's backoff would put it off.
			r.queue.AddAfter(request, p.again)
		}
	}
	return reconcile.Result{}, errors.Join(errs...)
}

func requestFor(agent *v1alpha1.GrafanaAgent) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKeyFromObject(agent)}
}

func (r *reconciler) newRound(ctx context.Context, agent *v1alpha1.GrafanaAgent) *round {
	this := &round{reconciler: r, agent: agent, workloadOptions: r.options.Workload}
	this.state = r.states.of(client.ObjectKeyFromObject(agent), agent.UID, func() *state { return r.newState(agent) })
	// A cache that has yet to see the last status would bring a second write, only to be refused.
	if this.reported != nil {
		if order, _ := resourceversion.CompareResourceVersion(agent.ResourceVersion, this.reported.ResourceVersion); order < 0 {
			this.agent = this.reported
		}
	}
	namespace := r.namespaces.get(ctx, agent.Namespace)
	this.workloadOptions.PlatformAssignsGroup = namespace.Annotations[openShiftGroups] != ""
	this.workloadOptions.ForbidsRoot = namespace.Labels[podSecurityLevel] == "restricted"
	for _, side := range this.sides {
		p := &pass{round: this, sideState: side, warnings: warnings{last: map[types.UID]*corev1.Event{}}}
		p.runner = [...]runner{metricsRunner{p}, logsRunner{p}, &integrationsRunner{pass: p}}[side.side]
		this.passes = append(this.passes, p)
	}
	return this
}

// converge returns only the failures that are no side's.
func (r *round) converge(ctx context.Context) error {
	unsure := r.findOldSecrets(ctx)
	if unsure == nil && !r.agent.Spec.Paused {
		unsure = r.probeOldOperator(ctx)
	}
	for _, p := range r.passes {
		unsure = cmp.Or(p.loadOwned(ctx), unsure)
		if p.err, p.held = unsure, r.old.halt; p.err == nil && !r.agent.Spec.Paused && r.rivalry == nil {
			p.err = p.converge(ctx)
		}
		if errors.Is(p.err, kube.ErrRival) {
			r.rivalry = p.err
		}
	}
	if metrics := r.passes[hierarchy.Metrics]; metrics.result != nil && !metrics.runner.inUse() && r.rivalry == nil && metrics.held.Reason == "" {
		r.keepService(ctx, metrics)
	}
	return r.sweepRemains(ctx, unsure == nil)
}

// keepService looks after the Service of an agent without metrics. It is counted among their objects.
func (r *round) keepService(ctx context.Context, metrics *pass) {
	for _, p := range r.passes {
		if p.runner.inUse() {
			if p.applied != nil {
				p.err = cmp.Or(p.err, metrics.applyAll(ctx, workload.Service(r.agent, r.workloadOptions)))
			}
			return
		}
	}
	if metrics.err == nil {
		metrics.err = metrics.prune(ctx, func(kind string) bool { return kind == serviceKind })
	}
}

func (p *pass) lookAgainIn(delay time.Duration) {
	if p.again == 0 || delay < p.again {
		p.again = delay
	}
}

func (p *pass) converge(ctx context.Context) error {
	defer p.sweepSources()
	if err := p.translate(ctx, p.agent); err != nil {
		if isInvalidSpec(err) && p.lastValid != nil && p.held.Reason == "" && len(p.owned.old) == 0 {
			p.keepPlanMoving(ctx)
		}
		return err
	}
	p.lastValid = p.agent
	if err := p.holdBack(ctx); err != nil || p.held.Reason != "" {
		return err
	}
	if err := p.runner.run(ctx); err != nil || len(p.result.Instances) == 0 || p.result.DestinationsErr == nil {
		return err
	}
	return invalidSpec{p.result.DestinationsErr}
}

// keepPlanMoving follows monitors, credentials and consent under the agent's last valid spec.
func (p *pass) keepPlanMoving(ctx context.Context) {
	err := p.translate(ctx, p.lastValid)
	if err == nil && len(p.owned.workloads) > 0 {
		err = p.runner.republish(ctx)
	}
	if err != nil && !isInvalidSpec(err) {
		log.FromContext(ctx).Error(err, "Cannot update the plan under the last valid spec")
		p.lookAgainIn(maxRetryDelay / 4)
	}
}

// selectsAny goes by the pods that run while the side cannot be translated.
func (p *pass) selectsAny() bool {
	if p.result == nil {
		return len(p.owned.workloads) > 0
	}
	return len(p.result.Instances) > 0
}

// retire removes the objects of a side that selects nothing.
func (p *pass) retire(ctx context.Context, name plan.Name) error {
	p.published, p.amendable = plan.Empty(name, p.published.Key()), true
	return p.prune(ctx, func(kind string) bool { return kind != serviceKind })
}
