package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/takeover"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// The Grafana Agent Operator ran the Integrations with allNodes in one DaemonSet, and all others in
// one Deployment. A pod of ours beside one of those would send everything twice, or wait for ever
// for its claim. So an exporter that can first stands by, which shows that its image can be pulled
// and that it starts, and the others wait.

const (
	reasonOldWorkloadRuns = "OldWorkloadRuns"
	// oldPodsPatience bounds the wait for a deleted workload's pods. They stop scraping when told to
	// end, but one on a node that is down stays for as long as that node.
	oldPodsPatience = 3 * time.Minute
)

// succeed deletes an old workload if all that it runs has a successor. While it is there, it holds
// back the connections of those that have yet to start.
func (i *integrationsRunner) succeed(ctx context.Context, old fleet, connections []translate.Connection) error {
	part := takeover.Part{Side: hierarchy.Integrations, AllNodes: old.kind == daemonSetKind}
	subject := "the Grafana Agent Operator's " + old.kind + " " + old.GetName()
	wait := translate.Connection{Reason: reasonProgressing, Message: subject + " is being deleted, and its pods must end first"}
	if deleted := old.GetDeletionTimestamp(); deleted != nil {
		left := cmp.Or(i.options.oldPodsPatience, oldPodsPatience) - time.Since(deleted.Time)
		if left <= 0 {
			return nil
		}
		i.lookAgainIn(left)
	} else if need, err := i.needFor(ctx, part, old, connections); err != nil {
		return err
	} else if need != "" {
		wait = translate.Connection{Reason: reasonOldWorkloadRuns, Message: subject + " may be running this, and is kept since " + need}
	} else if err := i.applier.Delete(ctx, old.Object, metav1.DeletePropagationForeground); err != nil {
		return fmt.Errorf("delete %s: %w", subject, err)
	}
	for n, result := range i.result.Instances {
		c := &connections[n]
		if c.Units == nil || !part.Succeeds(result) || c.Started && i.owned.workloads[workload.IntegrationName(i.agent, result.Instance)] != nil {
			continue
		}
		if built, err := i.build(result, *c); err == nil && canStandBy(built) {
			c.StandBy(wait.Reason, wait.Message)
		} else {
			*c = wait
		}
	}
	return nil
}

// canStandBy holds for an exporter's pod that has no port or disk which the old one could be holding.
func canStandBy(built *workload.Integration) bool {
	pod := &fleetOf(built.Workload).template.Spec
	mayBeDisk := func(v corev1.Volume) bool {
		return v.Secret == nil && v.ConfigMap == nil && v.Projected == nil && v.DownwardAPI == nil && v.EmptyDir == nil && v.HostPath == nil && v.CSI == nil && v.Ephemeral == nil
	}
	hasHostPort := func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.HostPort != 0 })
	}
	return built.HasExporter && !slices.ContainsFunc(pod.Volumes, mayBeDisk) && !slices.ContainsFunc(slices.Concat(pod.InitContainers, pod.Containers), hasHostPort)
}

// needFor returns "" if nothing would stop with an old workload but what the user has accepted.
func (i *integrationsRunner) needFor(ctx context.Context, part takeover.Part, old fleet, connections []translate.Connection) (string, error) {
	losses, err := i.losses(ctx, part, connections)
	if err != nil {
		return "", err
	}
	var starting string
	if len(losses) == 0 {
		losses, starting = i.trySuccessors(ctx, part, old, connections)
	}
	if i.old.losses = append(i.old.losses, losses...); len(losses) > 0 {
		return describeLosses(losses), nil
	}
	return starting, nil
}

// trySuccessors finds the losses that only the cluster can show, or else a successor that is still starting.
func (i *integrationsRunner) trySuccessors(ctx context.Context, part takeover.Part, old fleet, connections []translate.Connection) (losses []takeover.Loss, starting string) {
	successors := map[int]*workload.Integration{}
	lose := func(n int, cause string) {
		integration := i.result.Instances[n].Instance
		losses = append(losses, takeover.Loss{ID: takeover.IntegrationID(integration), Message: fmt.Sprintf("Gleaner cannot run Integration %s: %s", client.ObjectKeyFromObject(integration), cause)})
	}
	for n, result := range i.result.Instances {
		if !part.Succeeds(result) || (takeover.Loss{ID: takeover.IntegrationID(result.Instance)}).IsAccepted(i.agent) {
			continue
		}
		built, err := i.build(result, connections[n])
		if err != nil {
			lose(n, err.Error())
		} else if successors[n] = built; old.present > 0 && canStandBy(built) {
			if state := i.stateOfPods(ctx, built.Workload.GetName()); state.Reason == reasonProgressing {
				starting = cmp.Or(starting, fmt.Sprintf("the pods of Integration %s are not ready yet", client.ObjectKeyFromObject(result.Instance)))
			} else if state.Status != metav1.ConditionTrue {
				lose(n, "its pods are not ready ("+state.Reason+")")
			}
		}
	}
	// Last, as each is a request.
	for n := 0; n < len(connections) && len(losses) == 0 && starting == ""; n++ {
		if built := successors[n]; built != nil {
			if err := i.vetRollout(ctx, old.Object, built.Workload); err != nil {
				i.lookAgainIn(maxRetryDelay) // Admission is not watched.
				lose(n, err.Error())
			}
		}
	}
	return losses, starting
}

// stateOfPods judges a workload as it stands, and leaves the notes on it to describe.
func (i *integrationsRunner) stateOfPods(ctx context.Context, name string) metav1.Condition {
	var applied kube.Applied
	if running := i.owned.workloads[name]; running != nil {
		applied.UID = running.GetUID()
	}
	defer func(notes []string) { i.notes = notes }(i.notes)
	return i.available(ctx, map[string]kube.Applied{name: applied}, noNodes)
}
