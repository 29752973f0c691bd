package agent

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"gleaner.dev/gleaner/api/v1alpha1"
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
	everyAgent := handler.EnqueueRequestsFromMapFunc(r.everyAgent)
	b := builder.ControllerManagedBy(mgr).
		For(&v1alpha1.GrafanaAgent{}).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, maxRetryDelay),
		}).
		Owns(&appsv1.StatefulSet{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(agentOfPod)).
		Watches(&v1alpha1.MetricsInstance{}, handler.EnqueueRequestsFromMapFunc(r.agentsOfInstance)).
		Watches(&corev1.Namespace{}, everyAgent, builder.WithPredicates(predicate.LabelChangedPredicate{})).
		WatchesMetadata(&corev1.Secret{}, r.usersOf(translate.SecretKind)).
		WatchesMetadata(&corev1.ConfigMap{}, r.usersOf(translate.ConfigMapKind)).
		WatchesRawSource(r.monitors.source(everyAgent))
	for _, kind := range ownedAsMetadata {
		b = b.Owns(metadataOf(kind), builder.OnlyMetadata)
	}
	for _, kind := range []client.Object{&rbacv1.Role{}, &rbacv1.RoleBinding{}, &rbacv1.ClusterRole{}, &rbacv1.ClusterRoleBinding{}} {
		b = b.WatchesMetadata(kind, r.onRBACChange())
	}
	return b.Complete(r)
}

func (r *reconciler) everyAgent(ctx context.Context, _ client.Object) []reconcile.Request {
	var agents v1alpha1.GrafanaAgentList
	if err := r.client.List(ctx, &agents, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list agents")
	}
	requests := make([]reconcile.Request, len(agents.Items))
	for i := range agents.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&agents.Items[i])
	}
	return requests
}

// agentsOfInstance includes those named in its status, which may have gone while no operator ran.
func (r *reconciler) agentsOfInstance(ctx context.Context, object client.Object) []reconcile.Request {
	requests := r.everyAgent(ctx, nil)
	for _, report := range object.(*v1alpha1.MetricsInstance).Status.Agents {
		requests = append(requests, reconcile.Request{NamespacedName: reporter(report)})
	}
	return requests
}

func agentOfPod(_ context.Context, pod client.Object) []reconcile.Request {
	return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: pod.GetNamespace(), Name: pod.GetLabels()[workload.AgentLabel]}}}
}

func (r *reconciler) usersOf(kind string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		var requests []reconcile.Request
		for _, agent := range r.states.using(translate.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}) {
			requests = append(requests, reconcile.Request{NamespacedName: agent})
		}
		return requests
	})
}

func (r *reconciler) onRBACChange() handler.EventHandler {
	changed := func(ctx context.Context, object client.Object, q queue) {
		ctx = context.WithoutCancel(ctx) // It ends with the handler.
		review := func() {
			if r.reviewer.Forget(object.GetNamespace()) {
				for _, request := range r.everyAgent(ctx, nil) {
					q.Add(request)
				}
			}
		}
		review()
		time.AfterFunc(authorizerLag, review)
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) {
			if !e.IsInInitialList {
				changed(ctx, e.Object, q)
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			if e.ObjectOld.GetResourceVersion() != e.ObjectNew.GetResourceVersion() {
				changed(ctx, e.ObjectNew, q)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { changed(ctx, e.Object, q) },
	}
}
