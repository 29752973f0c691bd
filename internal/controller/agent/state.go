package agent

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
)

// state is what is remembered of an agent between passes. All of it can be rebuilt from the cluster.
// Only the agent's own pass touches it, but for sources.
type state struct {
	uid      types.UID
	compiler translate.Compiler
	applier  kube.Applier
	sources  sources
	// published is nil until the stored plan has been read.
	published *plan.Edition
	// lastValid is the newest version of the agent that could be translated.
	lastValid *v1alpha1.GrafanaAgent
	// failure is the cause that status gives for a refused write.
	failure heldMessage
	// warned holds the rejections that have their Event.
	warned map[translate.Rejection]bool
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

// using returns the agents that refer to a Secret or ConfigMap, whether or not it exists.
func (s *states) using(ref translate.Ref) []types.NamespacedName {
	s.mu.Lock()
	defer s.mu.Unlock()
	var users []types.NamespacedName
	for agent, state := range s.agents {
		if state.sources.has(ref) {
			users = append(users, agent)
		}
	}
	return users
}
