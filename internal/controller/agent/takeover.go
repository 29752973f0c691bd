package agent

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// The Grafana Agent Operator ran the Integrations with allNodes in one DaemonSet, and all others in
// one Deployment. A pod of ours beside one of those would send everything twice, or wait for ever
// for its claim.

// succeedOldWorkloads deletes each if all that it runs has a successor. While it is there, the
// connections of those that have yet to start are replaced with the reason to wait.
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
	if old.GetDeletionTimestamp() == nil {
		if need := i.needFor(ctx, old, connections); need != "" {
			i.notes = append(slices.Clip(i.notes), subject+" is left running as it was, since "+need)
			wait = translate.Connection{Reason: "OldWorkloadRuns", Message: subject + " may be running this. Delete it, which stops all that it runs, " +
				"or mend or remove the Integrations that it is kept for: " + need}
		} else if err := i.applier.Delete(ctx, old.Object, metav1.DeletePropagationForeground); err != nil {
			return fmt.Errorf("delete %s: %w", subject, err)
		}
	}
	for n, result := range i.result.Instances {
		if connections[n].Units != nil && ranIn(old, result) && i.owned.workloads[workload.IntegrationName(i.agent, result.Instance)] == nil {
			connections[n] = wait
		}
	}
	return nil
}

func ranIn(old fleet, result translate.InstanceResult) bool {
	spec := &result.Instance.(*v1alpha1.Integration).Spec
	return spec.Exporter == nil && spec.Type.AllNodes == (old.kind == daemonSetKind)
}

// needFor returns "" if nothing would stop with an old workload.
func (i *integrationsRunner) needFor(ctx context.Context, old fleet, connections []translate.Connection) string {
	need := "no selected Integration takes its place"
	for n, result := range i.result.Instances {
		if !ranIn(old, result) {
			continue
		}
		need = "Gleaner cannot run Integration " + client.ObjectKeyFromObject(result.Instance).String()
		if connections[n].Units == nil {
			return need + " (" + connections[n].Reason + ")"
		}
		built, err := i.build(result, connections[n])
		if err == nil {
			err = i.vetRollout(ctx, old.Object, built.Workload)
		}
		if err != nil {
			i.lookAgainIn(maxRetryDelay) // Admission is not watched.
			return need + " (" + err.Error() + ")"
		}
		need = ""
	}
	return need
}
