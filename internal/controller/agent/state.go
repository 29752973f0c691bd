package agent

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
)

// state is what is remembered of an agent between rounds. All of it can be rebuilt from the cluster.
// Only the agent's own round touches it, but for what sideState says.
type state struct {
	uid     types.UID
	sides   []*sideState // By hierarchy.Side.
	applier kube.Applier
	// reported is the agent as the last write to its status returned it.
	reported *v1alpha1.GrafanaAgent
	// warned holds the rejections that have their Event.
	warned map[translate.Rejection]bool
	// rivalry is why the agent was left to another operator, once it was.
	rivalry error
	shardState
	takeoverState
	coverage coverage
}

// sideState is what is remembered of one side. The watches use the first four fields too.
type sideState struct {
	side    hierarchy.Side
	inbox   inbox
	sources sources
	// tree tells the watches which monitors concern the agent. It is stored before any is read.
	tree atomic.Pointer[hierarchy.Tree]

	compiler translate.Compiler
	// known is the newest result, which status goes by while there is no newer.
	known *translate.Result
	// amendable is set while the compiler's result is both current and published.
	amendable bool
	// published is nil until the stored plan has been read. Integrations have plans instead, by
	// the name of each workload.
	published *plan.Edition
	plans     map[string]*plan.Edition
	// inDoubt is set after a failed publication, of which any part may have been stored.
	inDoubt bool
	// lastValid is the newest version of the agent that could be translated.
	lastValid *v1alpha1.GrafanaAgent
	// failure is the cause that status gives for a refused write, and refusals that of each Integration.
	failure  heldMessage
	refusals map[string]heldMessage
	// unavailableSince is zero while all pods are ready.
	unavailableSince time.Time
	// unreported holds the monitors whose own status may be out of date.
	unreported sets.Set[hierarchy.Key]
}

func (r *reconciler) newState(agent *v1alpha1.GrafanaAgent) *state {
	s := &state{uid: agent.UID, applier: r.newApplier(agent)}
	for _, side := range hierarchy.Sides {
		s.sides = append(s.sides, &sideState{
			side: side, compiler: translate.Compiler{Options: r.options.Translate}, unreported: sets.New[hierarchy.Key](), refusals: map[string]heldMessage{},
		})
	}
	return s
}

func (r *reconciler) newApplier(agent *v1alpha1.GrafanaAgent) kube.Applier {
	return kube.Applier{Client: r.client, Live: r.live, MayAdopt: mayAdopt(agent.Name), HasOldPods: isOld}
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
func (s *states) tell(what changes, concerns func(*sideState) bool) []types.NamespacedName {
	s.mu.Lock()
	defer s.mu.Unlock()
	var told []types.NamespacedName
	for agent, state := range s.agents {
		for _, side := range state.sides {
			if concerns(side) {
				side.inbox.add(what)
				told = append(told, agent)
			}
		}
	}
	return slices.Compact(told)
}
