package agent

import (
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
	outcomes map[types.UID]*integrationOutcome
}

type integrationOutcome struct {
	// name is that of the workload, which is empty if there should be none.
	name    string
	trusted bool
	applied kube.Applied
	// state is what readiness depends on.
	state []metav1.Condition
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
	i.plans, i.inDoubt = plans, false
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

// logsUnits are the newest that the agent has, published or not.
func (i *integrationsRunner) logsUnits(ctx context.Context) (translate.Published, error) {
	logs := i.passes[hierarchy.Logs]
	if logs.result != nil {
		return translate.Unpublished(logs.result.Units), nil
	}
	return logs.runner.load(ctx, nil)
}

func (i *integrationsRunner) run(ctx context.Context) error {
	logs, err := i.logsUnits(ctx)
	if err != nil {
		return err
	}
	connections := make([]translate.Connection, len(i.result.Instances))
	for n, result := range i.result.Instances {
		connections[n] = i.result.Connect(result, logs)
	}
	if err := i.succeedOldDeployment(ctx, connections); err != nil {
		return err
	}
	i.outcomes, i.amendable = map[types.UID]*integrationOutcome{}, true
	for n, result := range i.result.Instances {
		outcome, err := i.runOne(ctx, result, connections[n])
		if errors.Is(err, kube.ErrRival) {
			return err
		}
		i.outcomes[result.Instance.GetUID()] = outcome
	}
	return errors.Join(i.noteOldDaemonSet(ctx), i.prune(ctx, func(string) bool { return true }))
}

func (i *integrationsRunner) runOne(ctx context.Context, result translate.InstanceResult, connection translate.Connection) (*integrationOutcome, error) {
	name := workload.IntegrationName(i.agent, result.Instance)
	if connection.Units == nil {
		i.plans[name] = plan.Empty(plan.NameFor(name), i.plans[name].Key())
		message := fmt.Sprintf("Integration %s/%s does not run: %s", result.Instance.GetNamespace(), result.Instance.GetName(), connection.Message)
		if connection.Reason != reasonRejected {
			i.notes = append(slices.Clip(i.notes), message)
		}
		if i.trusts(result.Instance.GetNamespace()) && i.stalls(connection) {
			i.stalled = append(i.stalled, kube.False(v1alpha1.ConditionReady, connection.Reason, message))
		}
		return &integrationOutcome{state: []metav1.Condition{kube.False(v1alpha1.ConditionReady, connection.Reason, connection.Message)}}, nil
	}

	outcome := &integrationOutcome{name: name, trusted: connection.Trusted}
	if running := i.owned.workloads[name]; running != nil {
		outcome.applied.UID = running.GetUID()
	}
	next := i.plans[name].Next(connection.Units)
	err := i.writePlan(ctx, workload.IntegrationPlan(i.agent, i.workloadOptions, name), i.plans[name], next)
	if err == nil {
		i.plans[name] = next
		err = i.applyIntegration(ctx, result, connection, outcome)
	}
	if err != nil {
		i.spare(name)
	}
	if err != nil && !isInvalidSpec(err) {
		i.lookAgainIn(maxRetryDelay / 4)
	}
	held := i.refusals[name]
	outcome.state = []metav1.Condition{i.reconciledDespite(err, &held, i.agent.Generation+result.Instance.GetGeneration())}
	i.refusals[name] = held
	return outcome, err
}

// stalls reports whether Events go unsent for a cause that no tenant could have brought about, as
// one could by deleting the LogsInstance that they are sent to.
func (i *integrationsRunner) stalls(connection translate.Connection) bool {
	if connection.Awaits == "" {
		return connection.Reason == reasonProgressing
	}
	_, exists := i.objects.NamespaceLabels[connection.Awaits]
	return !exists || i.trusts(connection.Awaits)
}

// build goes by the connection and not the spec, which may have been rejected.
func (i *integrationsRunner) build(result translate.InstanceResult, connection translate.Connection) (*workload.Integration, error) {
	running := &v1alpha1.Integration{
		ObjectMeta: metav1.ObjectMeta{Namespace: result.Instance.GetNamespace(), Name: result.Instance.GetName()},
		Spec:       v1alpha1.IntegrationSpec{Volumes: connection.Volumes, VolumeMounts: connection.VolumeMounts},
	}
	return workload.BuildEventHandler(i.lastValid, i.workloadOptions, running, connection.CachePath)
}

func (i *integrationsRunner) applyIntegration(ctx context.Context, result translate.InstanceResult, connection translate.Connection, into *integrationOutcome) error {
	built, err := i.build(result, connection)
	if err != nil {
		return invalidSpec{err}
	}
	into.notes = built.Notes
	applied, err := i.applyFleet(ctx, built.Deployment)
	if err == nil {
		into.applied = applied
	}
	return err
}

// spare exempts all of one workload's objects from pruning.
func (i *integrationsRunner) spare(name string) {
	for id, object := range i.owned.objects {
		if object.GetLabels()[workload.IntegrationLabel] == name {
			i.owned.wanted[id] = true
		}
	}
}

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
		outcome.state = append(outcome.state, i.available(ctx, map[string]kube.Applied{outcome.name: outcome.applied}, noPods))
		if summary := kube.Summary(podsReady, outcome.state...); outcome.trusted {
			summary.Message = fmt.Sprintf("Integration %s/%s: %s", result.Instance.GetNamespace(), result.Instance.GetName(), summary.Message)
			essential = append(essential, summary)
		}
	}
	return kube.Summary(podsReady, essential...)
}

func (i *integrationsRunner) stateOf(result translate.InstanceResult) ([]metav1.Condition, []string) {
	if outcome := i.outcomes[result.Instance.GetUID()]; outcome != nil {
		return outcome.state, outcome.notes
	}
	return nil, nil
}
