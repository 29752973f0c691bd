package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/collectors"
)

const (
	// behindAfter is far longer than data waits for a store that keeps up.
	behindAfter = time.Minute
	// refusalMatters is how long a store's refusal counts against its destination.
	refusalMatters = 5 * time.Minute
)

// States lists them from the best to the worst.
var States = []State{OK, Unknown, Warning, Broken}

// Severity grows from 0 for OK.
func (s State) Severity() int { return slices.Index(States, s) }

// Worst returns the worse state.
func Worst(a, b State) State {
	if b.Severity() > a.Severity() {
		return b
	}
	return a
}

var fine = Verdict{State: OK}

func verdictf(state State, format string, args ...any) Verdict {
	return Verdict{state, fmt.Sprintf(format, args...)}
}

// or returns the worse verdict, and the first of two that are as bad.
func (v Verdict) or(other Verdict) Verdict {
	if other.State.Severity() > v.State.Severity() {
		return other
	}
	return v
}

// readiness is what the operator says of an object.
func readiness(conditions []metav1.Condition, generation int64) Verdict {
	switch ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); {
	case ready == nil:
		return Verdict{Warning, "the operator has not reported on it: check that the operator runs and watches this namespace"}
	case ready.ObservedGeneration < generation:
		return Verdict{Warning, "the operator has yet to act on its latest change"}
	case ready.Status == metav1.ConditionTrue:
		return fine
	case ready.Status == metav1.ConditionUnknown || ready.Reason == "Progressing":
		return Verdict{Warning, ready.Message}
	default:
		return Verdict{Broken, ready.Message}
	}
}

func ofRejection(r v1alpha1.Rejection) Verdict {
	what := "rejected"
	if r.Part != "" {
		what = r.Part + " is rejected"
	}
	if r.LastGoodRunning {
		what += ", and the last good version runs"
	}
	return Verdict{Broken, what + ": " + r.Message}
}

// ofJobs judges a monitor by its jobs. If whole is not set, some collector's figures are missing from them.
func ofJobs(jobs *collectorapi.JobSummary, whole bool) Verdict {
	switch {
	case jobs.Error != "":
		return Verdict{Broken, jobs.Error}
	case jobs.Down > 0:
		return Verdict{Broken, jobs.TargetError}
	case jobs.Up > 0:
		return fine
	case jobs.Unknown > 0:
		return Verdict{Unknown, "no target has given anything yet"}
	case !whole:
		return Verdict{Unknown, "no collector that answered has a target of it"}
	case jobs.Dropped > 0:
		return verdictf(Warning, "it has no target: its ports and rules drop all %d that were discovered", jobs.Dropped)
	}
	return Verdict{Warning, "it has no target"}
}

func ofDestination(d collectorapi.Destination) Verdict {
	when, cause, _ := strings.Cut(d.LastRefusal, " ")
	refused, _ := time.Parse(time.RFC3339, when) // With no refusal it is zero.
	switch waiting := time.Duration(d.WaitingSeconds) * time.Second; {
	case d.LastError != "":
		return Verdict{Broken, d.LastError}
	case time.Since(refused) < refusalMatters:
		return verdictf(Broken, "the store refused data at %s: %s", when, cause)
	case waiting >= behindAfter:
		return verdictf(Warning, "it is %s behind", waiting)
	}
	return fine
}

// ofPod takes an answer that has only its Pod for one that was not asked, and the revision that the pod should run.
func ofPod(answer summary, revision string) Verdict {
	switch pod, page, failure := answer.Pod, answer.Page, answer.Failure; {
	case pod.Leaving:
		return Verdict{OK, "is shutting down"}
	case strings.HasPrefix(pod.Stopped, "ContainerCreating"), strings.HasPrefix(pod.Stopped, "PodInitializing"), pod.Stopped == "Pending":
		return Verdict{Warning, "is starting"}
	case failure != nil && failure.Reason == collectors.Forbidden && pod.Ready:
		return Verdict{Unknown, failure.Message}
	case failure != nil && pod.Ready: // It may well work: a firewall can keep the API server from pods.
		return Verdict{Warning, failure.Message}
	case failure != nil && failure.Reason == collectors.Forbidden, page == nil && failure == nil && !pod.Ready:
		return Verdict{Warning, "is not ready"}
	case failure != nil:
		return Verdict{Broken, failure.Message}
	case page == nil:
		return fine
	case len(page.Problems) > 0:
		return Verdict{Broken, page.Problems[0]}
	case page.NotReady != "":
		return Verdict{Warning, "is not ready: " + page.NotReady}
	case revision != "" && page.PlanRevision != revision:
		return verdictf(Warning, "runs plan %s, and the agent's status has %s", page.PlanRevision, revision)
	}
	return fine
}
