package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/takeover"
	"gleaner.dev/gleaner/internal/workload"
)

// remains is what one round finds of the Grafana Agent Operator, besides each side's old workloads.
type remains struct {
	// secrets are in the order of takeover.Secrets.
	secrets []*metav1.PartialObjectMetadata
	// halt has a reason while that operator may be running.
	halt metav1.Condition
	// losses are those that keep some old workload.
	losses []takeover.Loss
	// left names the kinds of thing that have yet to go.
	left []string
}

func (o *remains) secret(name string) *metav1.PartialObjectMetadata {
	if i := slices.IndexFunc(o.secrets, func(secret *metav1.PartialObjectMetadata) bool { return secret.Name == name }); i >= 0 {
		return o.secrets[i]
	}
	return nil
}

// findOldSecrets asks only the cache.
func (r *round) findOldSecrets(ctx context.Context) error {
	for _, name := range takeover.Secrets(r.agent.Name) {
		secret := metadataOf(secretKind)
		if err := r.client.Get(ctx, client.ObjectKey{Namespace: r.agent.Namespace, Name: name}, secret); client.IgnoreNotFound(err) != nil {
			return err
		}
		if takeover.IsOldSecret(r.agent.Name, secret) {
			r.old.secrets = append(r.old.secrets, secret)
		}
	}
	return nil
}

// sweepRemains notes what is left, and deletes each old Secret that nothing needs any more.
func (r *round) sweepRemains(ctx context.Context, mayDelete bool) error {
	var users []*corev1.PodSpec
	mayDelete = mayDelete && !r.agent.Spec.Paused && r.rivalry == nil && r.old.halt.Reason == ""
	for _, p := range r.passes {
		for _, old := range p.owned.old {
			r.old.left, users = append(r.old.left, old.kind+" "+old.GetName()), append(users, &old.template.Spec)
		}
	}
	r.hadOld = r.hadOld || len(r.old.left)+len(r.old.secrets) > 0 || meta.FindStatusCondition(r.agent.Status.Conditions, v1alpha1.ConditionTakenOver) != nil
	if !r.hadOld || len(r.old.left)+len(r.old.secrets) == 0 && meta.IsStatusConditionTrue(r.agent.Status.Conditions, v1alpha1.ConditionTakenOver) {
		r.inventories = nil
		return nil
	}

	for _, p := range r.passes {
		for _, object := range p.owned.workloads {
			users, mayDelete = append(users, &fleetOf(object).template.Spec), mayDelete && !mayRecreateOldPods(object)
		}
	}
	pods, err := r.unfinishedPods(ctx)
	if slices.ContainsFunc(pods, takeover.IsOldPod) {
		r.old.left = append(r.old.left, "some pods") // With no names or count, as each change would be a write.
	}
	users = append(users, pods...)
	for _, secret := range r.old.secrets {
		r.old.left = append(r.old.left, "Secret "+secret.Name)
		if err == nil && mayDelete && !slices.ContainsFunc(users, func(pod *corev1.PodSpec) bool { return takeover.Uses(pod, secret.Name) }) {
			secret.SetGroupVersionKind(secretKind)
			if err = r.applier.Delete(ctx, secret, metav1.DeletePropagationBackground); err != nil {
				err = fmt.Errorf("delete the Grafana Agent Operator's Secret %s: %w", secret.Name, err)
			}
			if len(secret.OwnerReferences) == 0 {
				r.queue.AddAfter(requestFor(r.agent), time.Second) // No watch leads from it to the agent.
			}
		}
	}
	return err
}

// mayRecreateOldPods holds during a StatefulSet's rollout, which puts back a pod that it has yet to reach as it was.
func mayRecreateOldPods(object client.Object) bool {
	set, ok := object.(*appsv1.StatefulSet)
	return ok && (set.Status.CurrentRevision != set.Status.UpdateRevision || set.Status.Replicas > 0 && set.Status.ObservedGeneration < set.Generation)
}

func (r *round) unfinishedPods(ctx context.Context) (specs []*corev1.PodSpec, err error) {
	var pods corev1.PodList
	err = r.client.List(ctx, &pods, client.InNamespace(r.agent.Namespace), client.MatchingLabels{workload.AgentLabel: r.agent.Name}, client.UnsafeDisableDeepCopy)
	for i := range pods.Items {
		if pod := &pods.Items[i]; pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			specs = append(specs, &pod.Spec)
		}
	}
	return specs, err
}

// takenOver takes the agent's conditions Reconciled and Available, which may say what holds it up.
func (r *round) takenOver(reconciled, available metav1.Condition) metav1.Condition {
	done := kube.True(v1alpha1.ConditionTakenOver, "TakenOver", "nothing of the Grafana Agent Operator's is left")
	switch {
	case r.old.halt.Reason != "":
		return kube.Summary(done, r.old.halt)
	case len(r.old.losses) > 0:
		return kube.Summary(done, blocked(r.old.losses))
	case len(r.old.left) == 0:
		return done
	}
	message := "the Grafana Agent Operator's objects that have yet to go: " + strings.Join(kube.FirstLines(r.old.left, 2*maxIDsNamed), ", ")
	if available.Status != metav1.ConditionTrue && available.Reason != reasonProgressing {
		message += "; " + available.Message
	}
	return kube.Summary(done, reconciled, kube.False(v1alpha1.ConditionTakenOver, reasonReplacing, message))
}

// lossNotes lists what keeps the old pods, under the IDs that accept it.
func (r *round) lossNotes() (notes []string) {
	for _, loss := range r.old.losses {
		notes = append(notes, "the takeover waits for "+loss.ID+": "+loss.Message)
	}
	return notes
}
