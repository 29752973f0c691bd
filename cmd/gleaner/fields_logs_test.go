package main

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/metrics/relabeling"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// logsOfAgent stands for a GrafanaAgent's spec.logs, among the kinds that are walked.
const logsOfAgent = "GrafanaAgent.logs"

func isOfLogs(kind string) bool {
	return kind == logsOfAgent || kind == v1alpha1.LogsInstanceKind || kind == v1alpha1.PodLogsKind
}

func logsObjects(t *testing.T, kind string, spec []byte) (*v1alpha1.GrafanaAgent, hierarchy.Objects) {
	specs := map[string]string{
		logsOfAgent:               `logs: {` + seeds["LogsSpec"] + `}`,
		v1alpha1.LogsInstanceKind: seeds["LogsInstanceSpec"],
		v1alpha1.PodLogsKind:      `{"namespaceSelector": {"any": true}}`,
	}
	specs[kind] = string(spec)
	agent := &v1alpha1.GrafanaAgent{ObjectMeta: named("home", "agent"), Spec: parse[v1alpha1.GrafanaAgentSpec](t, specs[logsOfAgent])}
	instance := &v1alpha1.LogsInstance{ObjectMeta: named("home", "instance"), Spec: parse[v1alpha1.LogsInstanceSpec](t, specs[v1alpha1.LogsInstanceKind])}
	return agent, hierarchy.Objects{
		Instances:       []v1alpha1.Selectable{instance},
		Monitors:        map[string][]*hierarchy.Monitor{v1alpha1.PodLogsKind: {{ObjectMeta: named("home", "app"), Spec: []byte(specs[v1alpha1.PodLogsKind])}}},
		NamespaceLabels: map[string]labels.Set{"home": {}},
	}
}

// logsAsRun makes a unit ready as a collector does. What each field of a stage does to a line is
// for the pipeline's own tests: here they need only arrive, and compile.
func logsAsRun(t *testing.T, encoded []byte) (running []any) {
	unit, err := logsplan.Decode(encoded)
	require.NoError(t, err)
	switch {
	case unit.Job != nil:
		source, err := unit.Job.Source(nil, unit.Trusted)
		require.NoError(t, err)
		return []any{source.Pods, relabeling.Fingerprint(source.Rules), unit.Job.Stages, unit.Job.Options}
	case unit.Additional != nil:
		sources, err := unit.Additional.Sources(nil, unit.Trusted)
		require.NoError(t, err)
		return []any{sources[0].Static}
	default:
		endpoints, err := unit.Instance.Endpoints(nil)
		require.NoError(t, err)
		return []any{endpoints, unit.Instance.SyncPeriod}
	}
}
