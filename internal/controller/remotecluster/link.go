package remotecluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

const finalizer = "gleaner.dev/remote-access"

// link serves one RemoteCluster.
type link struct {
	*controller
	loop
	key types.NamespacedName

	// The controller's mutex guards the name of the kubeconfig's Secret, and the end of the pass under way.
	secret string
	cancel context.CancelFunc

	// reached holds the last client that each server accepted. It can still clean up after the
	// kubeconfig is gone, as when both are deleted with one command.
	reached map[string]*remote
	// refused means that the last probe failed at the access link.
	refused bool
}

// pass is one round of a link.
type pass struct {
	*link
	began   time.Time
	cluster *v1alpha1.RemoteCluster
	// stored is the cluster as the API server has it.
	stored *v1alpha1.RemoteCluster
	// route is what the gateway has, or nil.
	route *gatewayplan.Cluster
}

// restart abandons a pass that may be waiting for a cluster which no longer matters.
func (l *link) restart() {
	l.wake()
	if l.cancel != nil {
		l.cancel()
	}
}

func (l *link) run(ctx context.Context) {
	defer l.forget(func(string) bool { return true })
	l.repeat(ctx, "A remote cluster is not ready; retrying", func(ctx context.Context) (time.Duration, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		l.mu.Lock()
		l.cancel = cancel
		l.mu.Unlock()

		l.workers <- struct{}{}
		defer func() { <-l.workers }()
		pause, err := l.step(ctx)
		if ctx.Err() != nil && !errors.Is(err, errDone) {
			return l.options.interval, nil
		}
		return pause, err
	})
}

// away gives the worker back while it waits for others, so that no number of dead clusters can use them up.
func (l *link) away(wait func()) {
	<-l.workers
	defer func() { l.workers <- struct{}{} }()
	wait()
}

// ask is away for one request.
func (l *link) ask(request func() error) (err error) {
	l.away(func() { err = request() })
	return err
}

func (l *link) step(ctx context.Context) (time.Duration, error) {
	if !l.reads(l.key.Namespace) {
		return l.options.interval, l.end(ctx)
	}
	p := &pass{link: l, began: time.Now(), cluster: &v1alpha1.RemoteCluster{}}
	switch err := l.home.Get(ctx, l.key, p.cluster); {
	case isAbsent(err):
		return l.options.interval, l.end(ctx)
	case err != nil:
		return l.options.interval, fmt.Errorf("read the RemoteCluster: %w", err)
	}
	p.stored = p.cluster.DeepCopy()
	l.mu.Lock()
	l.secret = p.cluster.Spec.Kubeconfig.Name
	l.mu.Unlock()

	do := p.serve
	if p.cluster.DeletionTimestamp != nil {
		do = p.finalize
	}
	err := do(ctx)
	return p.pause(), err
}

// end takes a cluster that is gone from the gateway.
func (l *link) end(ctx context.Context) error {
	forgetMetrics(l.key)
	if err := l.gateway.publish(ctx, l.key, nil); err != nil || !l.drop(l) {
		return err
	}
	return errDone
}

func (p *pass) serve(ctx context.Context) error {
	if err := p.patchFinalizers(ctx, controllerutil.AddFinalizer); err != nil {
		return err
	}
	// With no token on record, a route is that of an earlier object of the same name.
	if p.cluster.Status.Token != nil {
		var err error
		if p.route, err = p.gateway.route(ctx, p.key); err != nil {
			return err
		}
	}
	connection := p.connect(ctx)
	health := p.probeAll(ctx, connection)
	if ctx.Err() != nil || apierrors.IsConflict(connection) {
		return connection
	}
	if err := p.report(ctx, connection, health); err != nil {
		return err
	}
	return errors.Join(connection, health, p.removeRetired(ctx))
}

// connect brings the access in the remote cluster, and then the gateway's route, in line with the spec.
// Whatever fails there, the route keeps its token and follows the spec's services and switches.
func (p *pass) connect(ctx context.Context) error {
	route, token := p.route, p.cluster.Status.Token
	var wanted []client.Object
	r, err := p.open(ctx, p.cluster.Spec.Kubeconfig)
	if err == nil {
		wanted = accessObjects(p.cluster, r.endpoint.Server)
		var fresh *grant
		if fresh, err = p.grant(ctx, r, wanted); fresh != nil {
			route, token = &fresh.route, fresh.token
		} else {
			wanted = nil
		}
	}
	if route != nil {
		route.Services = gatewayServices(p.cluster)
	}
	if err := p.gateway.publish(ctx, p.key, route); err != nil {
		return &fault{reason: "PublishFailed", message: "the gateway's plan cannot be written: " + err.Error()}
	}
	p.route, p.cluster.Status.Token, p.cluster.Status.Server = route, token, ""
	if route != nil {
		p.cluster.Status.Server = route.Server
	}
	if wanted != nil {
		p.retireAllBut(wanted)
	}
	return err
}

// pause is the time until something is due. What was due before the pass has had its try.
func (p *pass) pause() time.Duration {
	pause := p.options.interval
	consider := func(due time.Time) {
		if due.After(p.began) {
			pause = min(pause, time.Until(due))
		}
	}
	if token := p.cluster.Status.Token; token != nil {
		consider(renewalOf(token, p.cluster.Spec.Token))
		// However long the interval, a renewal that fails gets more tries before the token ends.
		if left := time.Until(token.ExpiresAt.Time); left > 0 {
			pause = min(pause, max(left/2, time.Second))
		}
	}
	if deleted := p.cluster.DeletionTimestamp; deleted != nil {
		consider(deleted.Add(p.options.cleanupTimeout))
	}
	for _, object := range p.cluster.Status.Objects {
		if object.RetiredAt != nil {
			consider(object.RetiredAt.Add(p.options.handover))
		}
	}
	return pause
}

func (p *pass) patchFinalizers(ctx context.Context, change func(client.Object, string) bool) error {
	if !change(p.cluster, finalizer) {
		return nil
	}
	if err := p.home.Patch(ctx, p.cluster, client.MergeFromWithOptions(p.stored, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("change the finalizers: %w", err)
	}
	p.stored = p.cluster.DeepCopy()
	return nil
}
