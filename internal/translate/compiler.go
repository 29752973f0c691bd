package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// Compiler translates one side of one agent, pass after pass. It is not safe for concurrent use.
type Compiler struct {
	Options Options
	// last is the newest translation, as amended since.
	last *pass
}

// pass is one translation of a tree.
type pass struct {
	authority
	dialect dialect
	side    hierarchy.Side
	// inputs remembers each answer about consent.
	inputs *recorder
	// agentStamp stands for the agent and the Secrets that its rules were made from.
	agentStamp      string
	previous, memos map[string]*memo
	result          *Result
	selections      []*selection
	// shared is what the agent and its instances were made from, and users the monitors that were
	// made from each source, with the number of their units.
	shared map[Ref]string
	users  map[Ref]map[hierarchy.Key]int
}

// Compile translates the tree. It fails only on a mistake in the agent itself.
func (c *Compiler) Compile(tree *hierarchy.Tree, inputs Inputs) (*Result, error) {
	agentInputs := &recorder{Inputs: inputs}
	under := authority{agent: tree.Agent, options: c.Options}
	agentReader := under.newReader(agentInputs, tree.Side, tree.Agent.Namespace)
	destinationsInputs := &recorder{Inputs: inputs}
	destinationsReader := under.newReader(destinationsInputs, tree.Side, tree.Agent.Namespace)
	dialect := agentReader.dialect(tree, under, destinationsReader)
	var apiServer *commonplan.APIServer
	if tree.Side != hierarchy.Integrations { // They discover no targets.
		apiServer = agentReader.apiServer(tree.Agent.Spec.APIServer)
	}
	agentStamp := fmt.Sprint(revisionOf(tree.Agent), agentInputs.sources)
	if err := agentReader.err(); err != nil {
		return nil, err
	}

	p := &pass{
		authority: under, dialect: dialect, side: tree.Side, inputs: &recorder{Inputs: inputs, consentOnly: true}, agentStamp: agentStamp,
		shared: map[Ref]string{}, users: map[Ref]map[hierarchy.Key]int{},
	}
	maps.Copy(p.shared, agentInputs.sources)
	maps.Copy(p.shared, destinationsInputs.sources)
	if c.last != nil {
		p.previous = c.last.memos
	}
	p.memos = make(map[string]*memo, len(p.previous))
	p.result = &Result{
		Units: make(plan.Units, len(p.previous)), APIServer: apiServer, Instances: make([]InstanceResult, len(tree.Instances)),
		Notes: slices.Concat(agentReader.notes, destinationsReader.notes), DestinationsErr: destinationsReader.err(),
	}
	p.result.integrations, _ = dialect.(*integrationRules)
	for i := range tree.Instances {
		p.selections = append(p.selections, p.instance(&tree.Instances[i], &p.result.Instances[i]))
	}
	p.previous, c.last = p.memos, p
	return p.result, nil
}

// Amend brings the last Result up to date with some monitors, at a cost that does not depend on the
// others. A nil monitor was deleted. The tree need not hold any.
//
// It returns nil, and Compile must follow, if anything else has changed: the agent, an instance, a
// source of theirs, or consent. What it cannot see is a change to the labels of namespaces.
func (c *Compiler) Amend(tree *hierarchy.Tree, monitors map[hierarchy.Key]*hierarchy.Monitor, inputs Inputs) *Result {
	p := c.last
	if p == nil || !p.stillHolds(tree, inputs) {
		return nil
	}
	p.inputs.Inputs, p.result.Changed = inputs, plan.Units{}
	for i, s := range p.selections {
		if !s.amend(&tree.Instances[i], monitors) {
			return nil
		}
	}
	return p.result
}

func (p *pass) stillHolds(tree *hierarchy.Tree, inputs Inputs) bool {
	sameInstance := func(s *selection, now hierarchy.Instance) bool {
		return revisionOf(s.result.Instance) == revisionOf(now)
	}
	return revisionOf(p.agent) == revisionOf(tree.Agent) && slices.EqualFunc(p.selections, tree.Instances, sameInstance) &&
		dependencies{sources: p.shared, consent: p.inputs.consent}.hold(inputs)
}

// Users returns the monitors that were made from a source.
func (c *Compiler) Users(ref Ref) []hierarchy.Key {
	if c.last == nil {
		return nil
	}
	return slices.Collect(maps.Keys(c.last.users[ref]))
}

// Uses reports whether anything was made from a source.
func (c *Compiler) Uses(ref Ref) bool {
	if c.last == nil {
		return false
	}
	_, shared := c.last.shared[ref]
	return shared || c.last.users[ref] != nil
}

// SourceCount returns the number of sources for which Uses is true.
func (c *Compiler) SourceCount() int {
	if c.last == nil {
		return 0
	}
	count := len(c.last.users)
	for ref := range c.last.shared {
		if c.last.users[ref] == nil {
			count++
		}
	}
	return count
}

// Verdicts returns what each instance that selects the monitor made of it. Where the agent has no
// consent, it has nothing to say.
func (c *Compiler) Verdicts(monitor hierarchy.Key) (verdicts []Verdict) {
	if c.last == nil {
		return nil
	}
	for _, s := range c.last.selections {
		v := s.verdicts[monitor]
		if v.outcome == nil {
			continue
		}
		verdicts = append(verdicts, Verdict{
			UID: v.uid, Generation: v.generation, Instance: s.result.Instance, InstanceRunning: s.result.Running,
			Running: v.refusal == nil && v.outcome.encoded != nil, Err: cmp.Or(v.refusal, v.outcome.err), Notes: v.outcome.notes,
		})
	}
	return verdicts
}

// setUnit removes the unit if it is nil.
func (p *pass) setUnit(name string, encoded []byte) {
	if p.result.Units[name] = encoded; encoded == nil {
		delete(p.result.Units, name)
	}
	if p.result.Changed != nil {
		p.result.Changed[name] = encoded
	}
}
