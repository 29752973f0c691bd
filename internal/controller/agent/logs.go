package agent

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// logsRunner keeps the DaemonSet.
type logsRunner struct{ *pass }

func (l logsRunner) plan() *workload.PlanObjects {
	return workload.LogsPlan(l.agent, l.workloadOptions)
}

func (l logsRunner) inUse() bool { return l.selectsAny() }

func (l logsRunner) load(ctx context.Context, _ *hierarchy.Tree) (translate.Published, error) {
	return l.loadOnce(ctx, l.plan())
}

func (l logsRunner) republish(ctx context.Context) error {
	return l.publish(ctx, l.plan(), logsplan.SettingsUnit, logsplan.Unit{Trusted: true, Settings: &logsplan.Settings{APIServer: l.result.APIServer}})
}

func (l logsRunner) run(ctx context.Context) error {
	if !l.inUse() {
		return l.retire(ctx, l.plan().Name())
	}
	logs, buildErr := workload.BuildLogs(l.agent, l.workloadOptions)
	if buildErr != nil {
		buildErr = invalidSpec{buildErr}
	} else {
		l.notes = slices.Concat(logs.Notes, l.notes)
	}
	// A mistake in the pods' settings holds up no change to the plan of the pods that run.
	if err := l.republish(ctx); err != nil || buildErr != nil {
		return cmp.Or(err, buildErr)
	}
	applied, err := l.applyFleet(ctx, logs.DaemonSet)
	if err == nil {
		l.applied = map[string]kube.Applied{logs.DaemonSet.Name: applied}
	}
	return err
}

func (l logsRunner) describe(ctx context.Context, status *v1alpha1.GrafanaAgentStatus) metav1.Condition {
	if !l.inUse() {
		status.Logs = nil
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionNodesCovered)
		return noPods
	}
	logs := ptr.Deref(status.Logs, v1alpha1.LogsStatus{})
	logs.Nodes, logs.ReadyPods, logs.PlanRevision = 0, 0, l.revision(logs.PlanRevision)
	if l.result != nil {
		logs.Instances, logs.PodLogs = countRunning(l.result)
	}
	if object := l.owned.workloads[workload.LogsName(l.agent)]; object != nil {
		f := fleetOf(object)
		logs.Nodes, logs.ReadyPods = f.wanted, f.ready
		kube.SetConditions(&status.Conditions, l.agent.Generation, l.nodesCovered(ctx, f))
	}
	status.Logs = &logs
	return l.available(ctx, l.wantedWorkloads(),
		unavailable("NoNodes", "no node suits the log collectors: set nodeSelector, affinity or tolerations in spec.logs.pod"))
}
