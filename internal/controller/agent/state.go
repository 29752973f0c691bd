package agent

import (
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
)

// state is what is remembered of an agent between passes. All of it can be rebuilt from the cluster.
// Only the agent's own pass touches it, but for the first three fields.
type state struct {
	inbox   inbox
	sources sources
	// tree tells the watches which monitors concern the agent. It is stored before any is read.
	tree atomic.Pointer[hierarchy.Tree]

	uid      types.UID
	compiler translate.Compiler
	// amendable is set while the compiler's result is both current and published.
	amendable bool
	applier   kube.Applier
	// published is nil until the stored plan has been read.
	published *plan.Edition
	// inDoubt is set after a failed publication, of which any part may have been stored.
	inDoubt bool
	// lastValid is the newest version of the agent that could be translated.
	lastValid *v1alpha1.GrafanaAgent
	// reported is the agent as the last write to its status returned it.
	reported *v1alpha1.GrafanaAgent
	// failure is the cause that status gives for a refused write.
	failure heldMessage
	// warned holds the rejections that have their Event.
	warned map[translate.Rejection]bool
	// yielded is set once the agent was left to another operator.
	yielded bool
	shardState
}

type states struct {
	mu     sync.Mutex
	agents map[types.NamespacedName]*state
}

// of returns an agent's state, from fresh if this agent of that name has none yet.
func (s *states) of(agent types.NamespacedName, uid types.UID, fresh func() *state) *state {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.agents[agent]; known != nil && known.uid == uid {
		return known
	}
	if s.agents == nil {
		s.agents = map[types.NamespacedName]*state{}
	}
	s.agents[agent] = fresh()
	return s.agents[agent]
}

func (s *states) forget(agent types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.agents, agent)
}

// tell hands changes to the agents that they concern, and returns those. An agent without a state
// has its first pass to come, which looks at everything.
func (s *states) tell(what changes, concerns func(*state) bool) []types.NamespacedName {
	s.mu.Lock()
	defer s.mu.Unlock()
	var told []types.NamespacedName
	for agent, state := range s.agents {
		if concerns(state) {
			state.inbox.add(what)
			told = append(told, agent)
		}
	}
	return told
}
