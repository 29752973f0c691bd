package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/takeover"
)

// The Grafana Agent Operator holds no lease, and may run anywhere under any name. But it answers a
// change to a Secret that an agent controls with a reconciliation, and starts each by replacing the
// data of its Secret of credentials. So a key that stays there shows that it has stopped, at the
// cost of no pod. If it comes back, it removes the key or makes the Secret anew before all else.

const (
	// markKey holds the time at which it was put there, so that a restart need not ask again.
	markKey = "gleaner-probe"
	// probeTime is the least time that the old operator gets to answer.
	probeTime = 10 * time.Second
	// probePause is the time between its answer and the next question, in units of probeTime.
	probePause = 2
)

// probe is what is remembered of that Secret.
type probe struct {
	// version is the cached one at the last look.
	version string
	// marked is zero while there is no mark, and undone unless the last one was removed.
	marked, undone time.Time
	// passed is set while the old operator is taken to have stopped, and mistakes counts how often it had not.
	passed   bool
	mistakes int
}

// patience is how long a mark must stay. The old operator first ends the reconciliation that it is in,
// which takes longer the more monitors there are. Each mistake has cost two rollouts, so it grows fast.
func (p *probe) patience(least time.Duration, monitors int32) time.Duration {
	wait := least + least*time.Duration(min(monitors, 1000))/100
	switch {
	case p.mistakes > 0:
		return wait << (3 * min(p.mistakes, 3))
	case !p.undone.IsZero():
		return 3 * wait
	default:
		return wait
	}
}

// probeOldOperator sets halt unless the old operator is known to have stopped.
func (r *round) probeOldOperator(ctx context.Context) error {
	cached, p := r.old.secret(takeover.CredentialsSecret(r.agent.Name)), &r.probe
	if cached == nil {
		*p = probe{passed: r.hadOld, mistakes: p.mistakes}
		return nil
	}
	if cached.ResourceVersion != p.version {
		var secret corev1.Secret
		if err := r.live.Get(ctx, client.ObjectKeyFromObject(cached), &secret); err != nil {
			return client.IgnoreNotFound(err)
		}
		marked, _ := time.Parse(time.RFC3339Nano, string(secret.Data[markKey]))
		if marked.IsZero() && !p.marked.IsZero() {
			p.undone = time.Now()
		}
		p.version, p.marked = cached.ResourceVersion, marked
	}

	if p.passed && p.marked.IsZero() {
		p.passed, p.mistakes = false, p.mistakes+1
	}
	least := cmp.Or(r.options.probeTime, probeTime)
	wait, left := p.patience(least, r.agent.Status.Monitors), time.Until(p.undone.Add(probePause*least))
	if p.marked.IsZero() && left <= 0 {
		if err := r.mark(ctx, cached); err != nil {
			return fmt.Errorf("mark Secret %s, to learn whether the Grafana Agent Operator still runs: %w", cached.Name, err)
		}
	}
	if !p.marked.IsZero() {
		if left = time.Until(p.marked.Add(wait)); left <= 0 || p.passed {
			p.passed, p.undone = true, time.Time{}
			return nil
		}
	}
	r.queue.AddAfter(requestFor(r.agent), left)
	r.halt(wait.Round(time.Second))
	return nil
}

func (r *round) mark(ctx context.Context, secret *metav1.PartialObjectMetadata) error {
	now := time.Now()
	// The old operator's reference is not a controller's, and it watches only those that are.
	patch, err := json.Marshal(corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{UID: secret.UID, OwnerReferences: []metav1.OwnerReference{
			*metav1.NewControllerRef(r.agent, v1alpha1.GroupVersion.WithKind(v1alpha1.GrafanaAgentKind)),
		}},
		Data: map[string][]byte{markKey: []byte(now.UTC().Format(time.RFC3339Nano))},
	})
	if err == nil {
		err = r.client.Patch(ctx, secret.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
	}
	if err == nil {
		// What was ours may be the old operator's again, and is then adopted anew.
		r.probe.marked, r.applier = now, r.newApplier(r.agent)
	}
	return err
}

// halt keeps every side from writing.
func (r *round) halt(wait time.Duration) {
	r.old.halt = metav1.Condition{
		Type: v1alpha1.ConditionReconciled, Status: metav1.ConditionUnknown, Reason: reasonChecking,
		Message: fmt.Sprintf("nothing is changed until the Grafana Agent Operator has been silent for %s, which shows that it has stopped", wait),
	}
	if !r.probe.undone.IsZero() {
		r.old.halt = kube.False(v1alpha1.ConditionReconciled, reasonOldOperatorRuns, fmt.Sprintf(
			"the Grafana Agent Operator is still running, as it rewrote Secret %s, so nothing is changed: stop that operator, "+
				"which the chart of Loki, Mimir or Tempo may have installed, and Gleaner goes on once it has been silent for %s", takeover.CredentialsSecret(r.agent.Name), wait))
	}
}
