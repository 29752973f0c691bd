package agent_test

import (
	"path"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"gleaner.dev/gleaner/internal/testenv"
)

// TestAgent runs its scenarios on one API server, which takes longer to start than most of them.
func TestAgent(t *testing.T) {
	server := testenv.Start(t, "deploy/crds", "deploy/crds/prometheus")
	for _, scenario := range []func(*world){
		anyOrderConverges, followsSecretsAndConfigMaps, followsLabels, needsConsent, rejectsBadObjectAlone,
		keepsLastGoodAcrossRestart, planIsPrivate, planGrows, editWritesOneBucket, restartWritesNothing,
		repairsDrift, invalidEditKeepsWorkload, storageChangeReplacesStatefulSet, shardsHandOverWhenReady,
		leavesOthersObjects, replacesOldAgentInPlace, pauseAndUnselect, reportsPodFailures, reportsMissingRBAC,
		twoAgentsShareAnInstance, agentSelectorNarrows,
	} {
		name := strings.TrimPrefix(path.Ext(runtime.FuncForPC(reflect.ValueOf(scenario).Pointer()).Name()), ".")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(newWorld(t, server))
		})
	}
}
