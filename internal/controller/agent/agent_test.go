package agent_test

import (
	"path"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"gleaner.dev/gleaner/internal/testenv"
)

// scenarios holds those of every file, by name.
var scenarios = map[string]func(*world){}

// register adds a file's scenarios to TestAgent.
func register(list ...func(*world)) {
	for _, scenario := range list {
		scenarios[nameOf(scenario)] = scenario
	}
}

func nameOf(scenario func(*world)) string {
	return strings.TrimPrefix(path.Ext(runtime.FuncForPC(reflect.ValueOf(scenario).Pointer()).Name()), ".")
}

// TestAgent runs its scenarios on one API server, which takes longer to start than most of them.
func TestAgent(t *testing.T) {
	t.Parallel()
	server := testenv.Start(t, "deploy/crds", "deploy/crds/prometheus")
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(newWorld(t, server))
		})
	}
}
