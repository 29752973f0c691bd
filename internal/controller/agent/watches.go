package agent

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/takeover"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

const (
	// workers keeps one slow agent from holding up the others.
	workers = 4
	// maxRetryDelay replaces a default of a quarter of an hour. What blocks an agent, such as a
	// quota or an admission policy, is often not watched.
	maxRetryDelay = 20 * time.Second
	// authorizerLag is time for every API server's own cache of RBAC to have seen what ours has.
	authorizerLag = 2 * time.Second
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// watch takes changes to status too: after a conflict or a stale read, one of those is what brings
// the next pass.
func (r *reconciler) watch(mgr manager.Manager) error {
	b := builder.ControllerManagedBy(mgr).
		For(&v1alpha1.GrafanaAgent{}).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, maxRetryDelay),
		}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(agentOfPod)).
		Watches(&corev1.PersistentVolumeClaim{}, handler.EnqueueRequestsFromMapFunc(agentOfPod)).
		WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
			r.queue, r.strays.started = q, time.Now()
			return nil
		})).
		WatchesRawSource(r.namespaces.source(r.onNamespaceChange)).
		WatchesMetadata(&corev1.Secret{}, r.usersOf(translate.SecretKind)).
		WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(agentOfOldSecret)).
		WatchesMetadata(&corev1.ConfigMap{}, r.usersOf(translate.ConfigMapKind)).
		WatchesRawSource(r.monitors.source(r.onMonitorChange))
	for _, kind := range fleetKinds {
		b = b.Owns(kind)
	}
	for _, side := range hierarchy.Sides {
		b = b.Watches(side.NewInstance(), handler.EnqueueRequestsFromMapFunc(r.agentsOfInstance), builder.WithPredicates(r.straysFollowSelectors()))
	}
	for _, kind := range ownedAsMetadata {
		b = b.Owns(metadataOf(kind), builder.OnlyMetadata)
	}
	grants := []client.Object{&rbacv1.Role{}, &rbacv1.RoleBinding{}}
	if !r.options.UnderRoles {
		grants = append(grants, &rbacv1.ClusterRole{}, &rbacv1.ClusterRoleBinding{})
		b = b.WatchesMetadata(&corev1.Node{}, r.onNodeChange())
	}
	for _, kind := range grants {
		b = b.WatchesMetadata(kind, r.onRBACChange())
	}
	return b.Complete(r)
}

func enqueue(q queue, requests []reconcile.Request) {
	for _, request := range requests {
		q.Add(request)
	}
}

func (r *reconciler) tell(what changes, concerns func(*sideState) bool) []reconcile.Request {
	var requests []reconcile.Request
	for _, agent := range r.states.tell(what, concerns) {
		requests = append(requests, reconcile.Request{NamespacedName: agent})
	}
	return requests
}

func anyAgent(*sideState) bool { return true }

func (r *reconciler) everyAgent() []reconcile.Request { return r.tell(changes{}, anyAgent) }

// onMonitorChange wakes only the agents that select the monitor, unless it may have become a stray
// or ceased to be one. With no versions, any monitor may have changed.
func (r *reconciler) onMonitorChange(selectionMayChange bool, versions ...hierarchy.Selected) []reconcile.Request {
	what, concerns := changes{all: true}, anyAgent
	if len(versions) > 0 {
		what, concerns = changes{monitors: sets.New(versions[0].Key())}, func(s *sideState) bool {
			if kind, _ := hierarchy.KindNamed(versions[0].Kind); kind.HasStatus() {
				return kind.Side == s.side // Its status is owed whether or not it is selected.
			}
			tree := s.tree.Load()
			return tree != nil && slices.ContainsFunc(versions, tree.Selects)
		}
	}
	requests := r.tell(what, concerns)
	if !selectionMayChange {
		return requests
	}
	r.strays.inbox.add(what)
	return r.everyAgent()
}

func (r *reconciler) onNamespaceChange() []reconcile.Request {
	r.strays.inbox.add(changes{all: true})
	return r.tell(changes{namespaces: true}, anyAgent)
}

// straysFollowSelectors passes every event, having noted those that may change an instance's selectors.
func (r *reconciler) straysFollowSelectors() predicate.Predicate {
	note := func() bool {
		r.strays.inbox.add(changes{all: true})
		return true
	}
	return predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return note() },
		DeleteFunc: func(event.DeleteEvent) bool { return note() },
		UpdateFunc: func(e event.UpdateEvent) bool {
			return !specChanged(e) && isRun(e.ObjectOld) == isRun(e.ObjectNew) || note()
		},
	}
}

// specChanged includes the single update that stands for a deletion and a creation after a relist.
func specChanged(e event.UpdateEvent) bool {
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || e.ObjectOld.GetUID() != e.ObjectNew.GetUID()
}

func (r *reconciler) agentsOfInstance(_ context.Context, object client.Object) []reconcile.Request {
	return append(r.everyAgent(), reportersOn(object)...)
}

// reportersOn returns the agents named in an object's status, which may have gone while no operator ran.
func reportersOn(object client.Object) (requests []reconcile.Request) {
	for _, report := range object.(v1alpha1.Selectable).Reports().Agents {
		requests = append(requests, reconcile.Request{NamespacedName: reporter(report)})
	}
	return requests
}

func agentOfPod(_ context.Context, pod client.Object) []reconcile.Request {
	return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: pod.GetNamespace(), Name: pod.GetLabels()[workload.AgentLabel]}}}
}

// agentOfOldSecret is for the Grafana Agent Operator's, which have an owner and no controller.
func agentOfOldSecret(_ context.Context, secret client.Object) (requests []reconcile.Request) {
	for _, owner := range secret.GetOwnerReferences() {
		if owner.Kind == v1alpha1.GrafanaAgentKind && takeover.IsOldSecret(owner.Name, secret) {
			requests = append(requests, reconcile.Request{NamespacedName: types.NamespacedName{Namespace: secret.GetNamespace(), Name: owner.Name}})
		}
	}
	return requests
}

func (r *reconciler) usersOf(kind string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		ref := translate.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
		return r.tell(changes{sources: sets.New(ref)}, func(s *sideState) bool { return s.sources.has(ref) })
	})
}

func (r *reconciler) onRBACChange() handler.EventHandler {
	changed := func(object client.Object, q queue) {
		review := func() {
			if r.reviewer.Forget(object.GetNamespace()) {
				enqueue(q, r.everyAgent())
			}
		}
		review()
		time.AfterFunc(authorizerLag, review)
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) {
			if !e.IsInInitialList {
				changed(e.Object, q)
			}
		},
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
			if e.ObjectOld.GetResourceVersion() != e.ObjectNew.GetResourceVersion() {
				changed(e.ObjectNew, q)
			}
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { changed(e.Object, q) },
	}
}
