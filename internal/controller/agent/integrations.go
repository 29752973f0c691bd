package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// integrationsRunner keeps a plan and a workload for each Integration. What stops one shows in its
// own status, and stops no other.
type integrationsRunner struct {
	*pass
	// running is the units of all their published plans.
	running  translate.Unpublished
	outcomes map[types.UID]*integrationOutcome
}

type integrationOutcome struct {
	// name is that of the workload, which is empty if there should be none.
	name    string
	trusted bool
	// state is what readiness depends on.
	state []metav1.Condition
	// held says why it does not run as written. That is not its pod's fault, and perhaps a tenant's.
	held  []metav1.Condition
	notes []string
}

func (i *integrationsRunner) load(ctx context.Context, tree *hierarchy.Tree) (translate.Published, error) {
	plans, units := map[string]*plan.Edition{}, translate.Unpublished{}
	for _, integration := range tree.Instances {
		name := workload.IntegrationName(i.agent, integration)
		edition := i.plans[name]
		if edition == nil || i.inDoubt {
			var err error
			if edition, err = i.loadPlan(ctx, plan.NameFor(name), edition); err != nil {
				return nil, err
			}
		}
		plans[name] = edition
		maps.Copy(units, edition.Units())
	}
	i.plans, i.running, i.inDoubt = plans, units, false
	maps.DeleteFunc(i.refusals, func(name string, _ heldMessage) bool { return plans[name] == nil })
	return units, nil
}

// inUse leaves out tenants' Integrations, so that none of those can make the agent unready.
func (i *integrationsRunner) inUse() bool {
	if i.outcomes == nil {
		return len(i.owned.workloads) > 0
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(i.outcomes)), func(o *integrationOutcome) bool { return o.trusted && o.name != "" })
}

func (i *integrationsRunner) republish(ctx context.Context) error { return i.run(ctx) }

// unitsOf returns the newest that another side has, published or not.
func (i *integrationsRunner) unitsOf(ctx context.Context, side hierarchy.Side) (translate.Published, error) {
	other := i.passes[side]
	if other.result != nil {
		return translate.Unpublished(other.result.Units), nil
	}
	return other.runner.load(ctx, nil)
}

func (i *integrationsRunner) run(ctx context.Context) error {
	metrics, err := i.unitsOf(ctx, hierarchy.Metrics)
	if err != nil {
		return err
	}
	logs, err := i.unitsOf(ctx, hierarchy.Logs)
	if err != nil {
		return err
	}
	connections := i.result.Connect(translate.Plans{Metrics: metrics, Logs: logs, Running: i.running})
	for _, old := range i.owned.old {
		if err := i.succeed(ctx, old, connections); err != nil {
			return err
		}
	}
	i.applied = map[string]kube.Applied{}
	i.outcomes, i.amendable = map[types.UID]*integrationOutcome{}, true
	for n, result := range i.result.Instances {
		outcome, err := i.runOne(ctx, result, connections[n])
		if errors.Is(err, kube.ErrRival) {
			return err
		}
		i.outcomes[result.Instance.GetUID()] = outcome
	}
	return i.prune(ctx, func(string) bool { return true })
}

func (i *integrationsRunner) runOne(ctx context.Context, result translate.InstanceResult, connection translate.Connection) (*integrationOutcome, error) {
	name := workload.IntegrationName(i.agent, result.Instance)
	outcome := &integrationOutcome{}
	if connection.Reason != "" {
		outcome.held = []metav1.Condition{kube.False(v1alpha1.ConditionReady, connection.Reason, connection.Message)}
		i.tellAgent(result, connection)
	}
	if connection.Units == nil {
		i.plans[name] = plan.Empty(plan.NameFor(name), i.plans[name].Key())
		return outcome, nil
	}

	outcome.name, outcome.trusted, outcome.notes = name, connection.Pod.Trusted, connection.Notes
	if running := i.owned.workloads[name]; running != nil {
		i.applied[name] = kube.Applied{UID: running.GetUID()}
	}
	refusal := i.vetEdit(ctx, result, connection)
	if refusal != nil {
		connection = *connection.Previous
	}
	next := i.plans[name].Next(connection.Units)
	err := i.writePlan(ctx, workload.IntegrationPlan(i.agent, i.workloadOptions, name), i.plans[name], next)
	if err == nil {
		i.plans[name] = next
		err = i.applyIntegration(ctx, result, connection, outcome)
	}
	if err = cmp.Or(err, refusal); err != nil {
		i.spare(name)
	}
	if err != nil && !isInvalidSpec(err) {
		i.lookAgainIn(maxRetryDelay / 4)
	}
	held := i.refusals[name]
	outcome.state = slices.Insert(outcome.state, 0, i.reconciledDespite(err, &held, i.agent.Generation+result.Instance.GetGeneration()))
	i.refusals[name] = held
	return outcome, err
}

// vetEdit comes before the plan and the files are written: a pod that is kept would send what it
// reads from the old server under the new one's labels.
func (i *integrationsRunner) vetEdit(ctx context.Context, result translate.InstanceResult, connection translate.Connection) error {
	running := i.owned.workloads[workload.IntegrationName(i.agent, result.Instance)]
	if connection.Previous == nil || running == nil {
		return nil
	}
	built, err := i.build(result, connection)
	if err != nil {
		return invalidSpec{err}
	}
	return i.vetRollout(ctx, running, built.Workload)
}

// tellAgent notes an Integration that does not run as written. It makes the agent unready only if it sends nothing.
func (i *integrationsRunner) tellAgent(result translate.InstanceResult, connection translate.Connection) {
	message := fmt.Sprintf("Integration %s/%s does not run as written: %s", result.Instance.GetNamespace(), result.Instance.GetName(), connection.Message)
	if connection.Reason != reasonRejected {
		i.notes = append(slices.Clip(i.notes), message)
	}
	if (connection.Units == nil || connection.Idle) && i.trusts(result.Instance.GetNamespace()) && i.stalls(connection) {
		i.stalled = append(i.stalled, kube.False(v1alpha1.ConditionReady, connection.Reason, message))
	}
}

// stalls reports whether data goes unsent for a cause that no tenant could have brought about, as
// one could by deleting the instance that it is sent to.
func (i *integrationsRunner) stalls(connection translate.Connection) bool {
	if connection.Awaits == "" {
		return connection.Reason == reasonProgressing
	}
	_, exists := i.objects.NamespaceLabels[connection.Awaits]
	return !exists || i.trusts(connection.Awaits)
}

// build goes by the connection and not the spec, which may have been rejected.
func (i *integrationsRunner) build(result translate.InstanceResult, connection translate.Connection) (*workload.Integration, error) {
	key := i.plans[workload.IntegrationName(i.agent, result.Instance)].Key()
	return workload.BuildIntegration(i.lastValid, i.workloadOptions, result.Instance, connection.Pod, key)
}

func (i *integrationsRunner) applyIntegration(ctx context.Context, result translate.InstanceResult, connection translate.Connection, into *integrationOutcome) error {
	built, err := i.build(result, connection)
	if err != nil {
		return invalidSpec{err}
	}
	into.notes = append(into.notes, built.Notes...)
	wanted := fleetOf(built.Workload)
	otherKind := map[string]string{daemonSetKind: deploymentKind, deploymentKind: daemonSetKind}[wanted.kind]
	if other := i.owned.objects[kindName{otherKind, into.name}]; other != nil {
		return i.makeWay(ctx, fleetOf(other), wanted, into)
	}
	applied, err := i.applyFleet(ctx, built.Workload, built.Supports...)
	if err == nil {
		i.applied[into.name] = applied
	}
	return err
}

// makeWay ends the workload of the other kind after a change to allNodes. The new one waits for its
// pods to go, as both would send the same series.
func (i *integrationsRunner) makeWay(ctx context.Context, old, wanted fleet, into *integrationOutcome) error {
	i.spare(into.name)
	if old.GetDeletionTimestamp() == nil {
		if err := i.vetRollout(ctx, old.Object, wanted.Object); err != nil {
			return err
		}
		if err := i.applier.Delete(ctx, old.Object, metav1.DeletePropagationForeground); err != nil {
			return err
		}
	}
	into.state = append(into.state, unavailable(reasonProgressing, "%s %s is being deleted, to make way for a %s", old.kind, into.name, wanted.kind))
	return nil
}

// spare exempts all of one workload's objects from pruning.
func (i *integrationsRunner) spare(name string) {
	for id, object := range i.owned.objects {
		if object.GetLabels()[workload.IntegrationLabel] == name {
			i.owned.wanted[id] = true
		}
	}
}

var noNodes = unavailable("NoNodes", "no node suits its pods: set nodeSelector, affinity or tolerations in the GrafanaAgent's spec.integrations.pod")

func (i *integrationsRunner) describe(ctx context.Context, status *v1alpha1.GrafanaAgentStatus) metav1.Condition {
	if i.outcomes == nil {
		return i.available(ctx, i.wantedWorkloads(), noPods)
	}
	status.Integrations = 0
	var essential []metav1.Condition
	for _, result := range i.result.Instances {
		outcome := i.outcomes[result.Instance.GetUID()]
		if outcome == nil || outcome.name == "" {
			continue
		}
		status.Integrations++
		known := len(i.notes)
		outcome.state = append(outcome.state, i.available(ctx, map[string]kube.Applied{outcome.name: i.applied[outcome.name]}, noNodes))
		outcome.notes = append(outcome.notes, i.notes[known:]...) // They name its stragglers.
		if summary := kube.Summary(podsReady, outcome.state...); outcome.trusted {
			summary.Message = fmt.Sprintf("Integration %s/%s: %s", result.Instance.GetNamespace(), result.Instance.GetName(), summary.Message)
			essential = append(essential, summary)
		}
	}
	return kube.Summary(podsReady, essential...)
}

func (i *integrationsRunner) stateOf(result translate.InstanceResult) ([]metav1.Condition, []string) {
	outcome := i.outcomes[result.Instance.GetUID()]
	switch {
	case outcome == nil:
		return nil, nil
	case len(outcome.held) > 0 && outcome.held[0].Reason == reasonOldWorkloadRuns: // Its own pod may be what that waits for.
		return slices.Concat(outcome.state, outcome.held), outcome.notes
	default:
		return slices.Concat(outcome.held, outcome.state), outcome.notes
	}
}
