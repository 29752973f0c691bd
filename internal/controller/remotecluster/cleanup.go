package remotecluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
)

func isRecordOf(entry v1alpha1.RemoteObject, object client.Object) bool {
	return entry.Kind == kindOf(object) && entry.Namespace == object.GetNamespace() && entry.Name == object.GetName()
}

// owns goes by the label or, where someone has taken that off, by the record.
func (p *pass) owns(live client.Object) bool {
	return live.GetLabels()[ownerLabel] == string(p.cluster.UID) ||
		slices.ContainsFunc(p.cluster.Status.Objects, func(entry v1alpha1.RemoteObject) bool { return entry.UID == live.GetUID() })
}

// record notes in status that an object exists, or is about to.
func (p *pass) record(r *remote, object client.Object) {
	status := &p.cluster.Status
	entry := v1alpha1.RemoteObject{
		Kind: kindOf(object), Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
		Server: r.endpoint.Server, Kubeconfig: p.cluster.Spec.Kubeconfig,
	}
	if i := slices.IndexFunc(status.Objects, func(known v1alpha1.RemoteObject) bool { return isRecordOf(known, object) }); i >= 0 {
		status.Objects[i] = entry
	} else {
		status.Objects = append(status.Objects, entry)
	}
}

// retireAllBut starts the clock on what earlier specs have left behind.
func (p *pass) retireAllBut(wanted []client.Object) {
	for i := range p.cluster.Status.Objects {
		switch entry := &p.cluster.Status.Objects[i]; {
		case slices.ContainsFunc(wanted, func(object client.Object) bool { return isRecordOf(*entry, object) }):
			entry.RetiredAt = nil
		case entry.RetiredAt == nil:
			entry.RetiredAt = new(metav1.Now().Rfc3339Copy())
		}
	}
}

func (p *pass) removeRetired(ctx context.Context) error {
	err := p.removeObjects(ctx, func(entry v1alpha1.RemoteObject) *metav1.Time {
		if entry.RetiredAt == nil || time.Since(entry.RetiredAt.Time) < p.options.handover {
			return nil
		}
		return entry.RetiredAt
	})
	return errors.Join(err, p.saveStatus(ctx))
}

// finalize closes the route at once, and then lets the object go when the remote cluster is clean or
// the time for that is up.
func (p *pass) finalize(ctx context.Context) error {
	forgetMetrics(p.key)
	deleted := p.cluster.DeletionTimestamp
	err := p.gateway.publish(ctx, p.key, nil)
	if !controllerutil.ContainsFinalizer(p.cluster, finalizer) {
		return err
	}
	err = errors.Join(err, p.removeObjects(ctx, func(v1alpha1.RemoteObject) *metav1.Time { return deleted }))
	deadline := deleted.Add(p.options.cleanupTimeout)
	message := "The gateway no longer serves it."
	if err != nil {
		message = fmt.Sprintf("clean-up is tried until %s: %s", deadline.UTC().Format(time.RFC3339), steady(err.Error()))
	}
	status := &p.cluster.Status
	status.Services, status.Token = nil, nil
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c metav1.Condition) bool { return c.Type != v1alpha1.ConditionReady })
	kube.SetConditions(&status.Conditions, p.cluster.Generation, kube.False(v1alpha1.ConditionReady, "Deleting", message))
	saveErr := p.saveStatus(ctx)
	if err != nil && (len(status.Objects) > 0 || time.Now().Before(deadline)) {
		return errors.Join(err, saveErr)
	}
	return client.IgnoreNotFound(p.patchFinalizers(ctx, controllerutil.RemoveFinalizer))
}

// removeObjects deletes the objects for which unwantedSince gives a time, and strikes them from status.
// It gives up on those that have been unwanted for too long, with an Event that names them.
func (p *pass) removeObjects(ctx context.Context, unwantedSince func(v1alpha1.RemoteObject) *metav1.Time) error {
	s := &sweep{pass: p, opened: map[v1alpha1.KubeconfigReference]*remote{}, failed: map[*remote]error{}}
	defer s.close()
	var kept []v1alpha1.RemoteObject
	var abandoned []string
	var pending, cause error
	for _, entry := range p.cluster.Status.Objects {
		since := unwantedSince(entry)
		if since == nil {
			kept = append(kept, entry)
			continue
		}
		switch err := s.remove(ctx, entry); {
		case err == nil:
		case ctx.Err() != nil || time.Since(since.Time) < p.options.cleanupTimeout:
			kept, pending = append(kept, entry), cmp.Or(pending, err)
		default:
			abandoned, cause = append(abandoned, fmt.Sprintf("%s %s/%s in %s", entry.Kind, entry.Namespace, entry.Name, entry.Server)), err
		}
	}
	if len(abandoned) > 0 {
		message := fmt.Sprintf("Delete by hand, if they exist: %s. Cause: %s", strings.Join(abandoned, ", "), steady(cause.Error()))
		log.FromContext(ctx).Error(nil, "Gave up cleaning up in a remote cluster. "+message)
		p.warn(ctx, "CleanupAbandoned", message)
	}
	p.cluster.Status.Objects = kept
	p.forget(func(server string) bool {
		return !slices.ContainsFunc(kept, func(entry v1alpha1.RemoteObject) bool { return entry.Server == server })
	})
	return pending
}

// sweep opens each kubeconfig once, and waits for each dead server once.
type sweep struct {
	*pass
	opened map[v1alpha1.KubeconfigReference]*remote
	failed map[*remote]error
}

func (s *sweep) close() {
	for _, r := range s.opened {
		if r != nil {
			s.release(r)
		}
	}
}

// clientOf returns nil for a kubeconfig that cannot be used.
func (s *sweep) clientOf(ctx context.Context, ref v1alpha1.KubeconfigReference) *remote {
	r, ok := s.opened[ref]
	if !ok {
		r, _ = s.open(ctx, ref)
		s.opened[ref] = r
	}
	return r
}

// remove tries the present kubeconfig even if it names another server, since that may be a new address
// of the same cluster. Only the object's own server can say that it is absent.
func (s *sweep) remove(ctx context.Context, entry v1alpha1.RemoteObject) error {
	var cause error = faultf(reasonKubeconfigMissing, "no kubeconfig leads to %s any more: restore key %s of Secret %s",
		entry.Server, entry.Kubeconfig.Key, entry.Kubeconfig.Name)
	for _, r := range []*remote{s.clientOf(ctx, s.cluster.Spec.Kubeconfig), s.clientOf(ctx, entry.Kubeconfig), s.reached[entry.Server]} {
		if r == nil {
			continue
		}
		found, err := s.removeWith(ctx, r, entry)
		if own := r.endpoint.Server == entry.Server; err == nil && (found || own) {
			return nil
		} else if own {
			cause = err
		}
	}
	return cause
}

func (s *sweep) removeWith(ctx context.Context, r *remote, entry v1alpha1.RemoteObject) (found bool, err error) {
	if s.failed[r] != nil {
		return false, s.failed[r]
	}
	live := emptyObject(entry.Kind)
	err = s.ask(func() error {
		if err := r.Get(ctx, client.ObjectKey{Namespace: entry.Namespace, Name: entry.Name}, live); err != nil {
			return err
		}
		if found = s.owns(live); !found {
			return nil
		}
		return r.Delete(ctx, live, client.Preconditions{UID: new(live.GetUID())})
	})
	if err == nil || isAbsent(err) {
		return found, nil
	}
	err = r.explain(fmt.Sprintf("%s %s/%s", entry.Kind, entry.Namespace, entry.Name), err)
	if endsRequests(err) {
		s.failed[r] = err
	}
	return false, err
}
