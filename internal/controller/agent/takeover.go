package agent

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// The Grafana Agent Operator ran the Integrations with allNodes in one DaemonSet, and all others in
// one Deployment. An eventhandler of ours beside that one would send each Event twice, or wait for
// ever for its claim.

// oldWorkload returns that operator's workload for Integrations, of the kind that a side uses, or nil.
func (i *integrationsRunner) oldWorkload(ctx context.Context, kindOf hierarchy.Side) (client.Object, error) {
	workloads, err := i.listWorkloads(ctx, kindOf)
	for _, object := range workloads {
		if object.GetLabels()[workload.TypeLabel] == workload.IntegrationsType && !i.owns(object) {
			return object, nil
		}
	}
	return nil, err
}

func onAllNodes(result translate.InstanceResult) bool {
	return result.Instance.(*v1alpha1.Integration).Spec.Type.AllNodes
}

// succeedOldDeployment deletes it if all that it runs has a successor. While it is there, the
// connections of those that have yet to start are replaced with the reason to wait.
func (i *integrationsRunner) succeedOldDeployment(ctx context.Context, connections []translate.Connection) error {
	old, err := i.oldWorkload(ctx, hierarchy.Integrations)
	if old == nil {
		return err
	}
	subject := "the Grafana Agent Operator's Deployment " + old.GetName()
	wait := translate.Connection{Reason: reasonProgressing, Message: subject + " is being deleted, and its pod must end first"}
	if old.GetDeletionTimestamp() == nil {
		if need := i.needForOldDeployment(connections); need != "" {
			i.notes = append(slices.Clip(i.notes), subject+" is left running as it was, since "+need)
			wait = translate.Connection{Reason: "OldDeploymentRuns", Message: subject + " may be sending these Events. Delete it, which stops all that it runs, " +
				"or mend or remove the Integrations that it is kept for: " + need}
		} else if err := i.applier.Delete(ctx, old, metav1.DeletePropagationForeground); err != nil {
			return fmt.Errorf("delete %s: %w", subject, err)
		}
	}
	for n, result := range i.result.Instances {
		if connections[n].Units != nil && !onAllNodes(result) && i.owned.workloads[workload.IntegrationName(i.agent, result.Instance)] == nil {
			connections[n] = wait
		}
	}
	return nil
}

// needForOldDeployment returns "" if nothing would stop with it.
func (i *integrationsRunner) needForOldDeployment(connections []translate.Connection) string {
	need := "no selected Integration takes its place"
	for n, result := range i.result.Instances {
		if onAllNodes(result) {
			continue
		}
		need = "Gleaner cannot run Integration " + client.ObjectKeyFromObject(result.Instance).String()
		if connections[n].Units == nil {
			return need + " (" + connections[n].Reason + ")"
		}
		if _, err := i.build(result, connections[n]); err != nil {
			return need + " (" + err.Error() + ")"
		}
		need = ""
	}
	return need
}

func (i *integrationsRunner) noteOldDaemonSet(ctx context.Context) error {
	old, err := i.oldWorkload(ctx, hierarchy.Logs)
	if old == nil {
		return err
	}
	note := "the Grafana Agent Operator's DaemonSet " + old.GetName() + " is left running as it was"
	i.notes = append(slices.Clip(i.notes), note)
	for _, result := range i.result.Instances {
		if outcome := i.outcomes[result.Instance.GetUID()]; outcome.name != "" && onAllNodes(result) {
			outcome.notes = append(outcome.notes, note+": it sends these Events too, until you delete it")
		}
	}
	return nil
}
