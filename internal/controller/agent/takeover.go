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

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/exporter"
	"gleaner.dev/gleaner/internal/kube"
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

// succeedOldWorkloads deletes each if all that it runs has a successor. While it is there, it
// holds back the connections of those that have yet to start.
func (i *integrationsRunner) succeedOldWorkloads(ctx context.Context, connections []translate.Connection) error {
	workloads, err := i.listWorkloads(ctx)
	if err != nil {
		return err
	}
	for _, object := range workloads {
		if object.GetLabels()[workload.TypeLabel] == workload.IntegrationsType && !i.owns(object) {
			if err := i.succeed(ctx, fleetOf(object), connections); err != nil {
				return err
			}
		}
	}
	return nil
}

func (i *integrationsRunner) succeed(ctx context.Context, old fleet, connections []translate.Connection) error {
	subject := "the Grafana Agent Operator's " + old.kind + " " + old.GetName()
	wait := translate.Connection{Reason: reasonProgressing, Message: subject + " is being deleted, and its pods must end first"}
	if deleted := old.GetDeletionTimestamp(); deleted != nil {
		left := cmp.Or(i.options.oldPodsPatience, oldPodsPatience) - time.Since(deleted.Time)
		if left <= 0 {
			return nil
		}
		i.lookAgainIn(left)
	} else if need := i.needFor(ctx, old, connections); need != "" {
		i.notes = append(slices.Clip(i.notes), subject+" is left running as it was, since "+need)
		wait = translate.Connection{Reason: reasonOldWorkloadRuns, Message: subject + " may be running this. Delete it, which stops all that it runs, " +
			"or mend or remove the Integrations that it is kept for: " + need}
	} else if err := i.applier.Delete(ctx, old.Object, metav1.DeletePropagationForeground); err != nil {
		return fmt.Errorf("delete %s: %w", subject, err)
	}
	for n, result := range i.result.Instances {
		c := &connections[n]
		if c.Units == nil || !ranIn(old, result) || c.Started && i.owned.workloads[workload.IntegrationName(i.agent, result.Instance)] != nil {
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

// ranIn counts a spec.exporter that keeps a name of the Grafana Agent's, as one does that replaces a refused exporter.
func ranIn(old fleet, result translate.InstanceResult) bool {
	spec := &result.Instance.(*v1alpha1.Integration).Spec
	_, known := exporter.Lookup(spec.Name)
	return (spec.Exporter == nil || known) && spec.Type.AllNodes == (old.kind == daemonSetKind)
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

// needFor returns "" if nothing would stop with an old workload.
func (i *integrationsRunner) needFor(ctx context.Context, old fleet, connections []translate.Connection) string {
	need := "no selected Integration takes its place"
	var successors []*workload.Integration
	for n, result := range i.result.Instances {
		if !ranIn(old, result) {
			continue
		}
		need = "Gleaner cannot run Integration " + client.ObjectKeyFromObject(result.Instance).String()
		if connections[n].Reason != "" {
			return need + " (" + connections[n].Reason + ")"
		}
		built, err := i.build(result, connections[n])
		if err != nil {
			return need + " (" + err.Error() + ")"
		}
		if successors = append(successors, built); old.present > 0 && canStandBy(built) {
			if state := i.stateOfPods(ctx, built.Workload.GetName()); state.Status != metav1.ConditionTrue {
				return "the pods of Integration " + client.ObjectKeyFromObject(result.Instance).String() + " are not ready (" + state.Reason + ")"
			}
		}
		need = ""
	}
	// Last, as each is a request.
	for _, built := range successors {
		if err := i.vetRollout(ctx, old.Object, built.Workload); err != nil {
			i.lookAgainIn(maxRetryDelay) // Admission is not watched.
			return "Gleaner cannot run " + built.Workload.GetName() + " (" + err.Error() + ")"
		}
	}
	return need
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
