package translate

import (
	"cmp"
	"fmt"
	"slices"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// Compiler translates one agent, pass after pass. It is not safe for concurrent use.
type Compiler struct {
	Options Options
	memos   map[string]*memo
}

// pass is one translation of a tree.
type pass struct {
	*rules
	inputs          Inputs
	previous, memos map[string]*memo
	units           plan.Units
}

// Compile translates the tree. It fails only on a mistake in the agent itself.
func (c *Compiler) Compile(tree *hierarchy.Tree, inputs Inputs) (*Result, error) {
	agentReader := newReader(inputs, tree.Agent, tree.Agent.Namespace, trust{trusted: true})
	rules := agentReader.rules(tree.Agent, c.Options)
	apiServer := agentReader.apiServer(tree.Agent.Spec.APIServer)
	destinationsReader := newReader(inputs, tree.Agent, tree.Agent.Namespace, trust{trusted: true})
	destinationsReader.destinations(agentDestinations, tree.Agent.Spec.Metrics.RemoteWrite)
	if err := agentReader.err(); err != nil {
		return nil, err
	}

	p := &pass{rules: rules, inputs: inputs, previous: c.memos, memos: make(map[string]*memo, len(c.memos)), units: make(plan.Units, len(c.memos))}
	result := &Result{
		Units: p.units, APIServer: apiServer,
		Notes: slices.Concat(agentReader.notes, destinationsReader.notes), DestinationsErr: destinationsReader.err(),
	}
	for _, instance := range tree.Instances {
		result.Instances = append(result.Instances, p.instance(instance))
	}
	c.memos = p.memos
	return result, nil
}

func (p *pass) instance(instance hierarchy.Instance) InstanceResult {
	result := InstanceResult{Instance: instance.MetricsInstance, Needs: map[Need]bool{}}
	self := subject{kind: v1alpha1.MetricsInstanceKind, Object: instance.MetricsInstance}
	if err := p.consent(instance.Namespace); err != nil {
		result.Unreachable = true
		result.reject(self, err, false)
		return result
	}

	name, within := self.key(), scope{instanceID: p.instanceID(instance.MetricsInstance)}
	running := p.translate(name, self, within, func(r *reader, unit *metricsplan.Unit) {
		if instance.Err != nil {
			r.errs = append(r.errs, instance.Err)
		}
		unit.Instance = r.instance(instance.MetricsInstance, p.rules)
	})
	result.Running = p.include(&result, name, self, running)
	within = cmp.Or(running.scope, within)

	taken := p.additional(&result, self, within)
	if instance.Err != nil {
		p.keepMonitors(&result, name, within)
	}
	for _, monitor := range withinReach(&result, self, within, instance.Monitors) {
		p.monitor(&result, monitor, name, within, taken)
	}
	slices.SortStableFunc(result.Rejected, func(a, b Rejection) int {
		// "MetricsInstance" sorts before every kind of monitor.
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(result.Notes, func(a, b Note) int { return cmp.Compare(a.Subject, b.Subject) })
	return result
}

// additional returns the names of the jobs in the instance's additionalScrapeConfigs.
func (p *pass) additional(result *InstanceResult, self subject, within scope) map[string]bool {
	selector := result.Instance.Spec.AdditionalScrapeConfigs
	if selector == nil {
		return nil
	}
	name := "additional/" + self.key()
	self.part = "its additionalScrapeConfigs"
	outcome := p.translate(name, self, within, func(r *reader, unit *metricsplan.Unit) {
		unit.Additional = r.additional(selector, p.timing)
	})
	p.include(result, name, self, outcome)
	taken := map[string]bool{}
	for _, job := range outcome.jobs {
		taken[job] = true
	}
	return taken
}

func (p *pass) monitor(result *InstanceResult, monitor hierarchy.Selected, instance string, within scope, taken map[string]bool) {
	self := subject{kind: monitor.Kind, Object: monitor.Monitor}
	if err := p.consent(monitor.Namespace); err != nil {
		result.reject(self, err, false)
		return
	}
	name := self.key() + "@" + instance
	outcome := p.translate(name, self, within, func(r *reader, unit *metricsplan.Unit) {
		unit.Jobs = r.monitor(monitor, p.rules, within)
	})
	if i := slices.IndexFunc(outcome.jobs, func(job string) bool { return taken[job] }); i >= 0 {
		result.reject(self, fmt.Errorf("its job %s is also in the instance's additionalScrapeConfigs: remove one", outcome.jobs[i]), false)
	} else if p.include(result, name, self, outcome) {
		result.Monitors++
	}
}

// keepMonitors leaves an instance's monitors running while a broken selector hides them.
func (p *pass) keepMonitors(result *InstanceResult, instance string, within scope) {
	for name, encoded := range p.inputs.Published().Units() {
		monitor, ok := parseMonitorUnit(name, instance)
		if !ok || p.consent(monitor.GetNamespace()) != nil {
			continue
		}
		if unit, err := metricsplan.Decode(encoded); err == nil && unit.InstanceID == within.instanceID && unit.Policy == p.policy(monitor, within) {
			p.units[name] = encoded
			result.Monitors++
		}
	}
}

func (p *pass) include(result *InstanceResult, name string, self subject, outcome *memo) bool {
	if outcome.err != nil {
		result.reject(self, outcome.err, outcome.encoded != nil)
	}
	for _, note := range outcome.notes {
		result.Notes = append(result.Notes, Note{UID: self.GetUID(), Subject: self.String(), Text: note})
	}
	if outcome.encoded == nil {
		return false
	}
	p.units[name] = outcome.encoded
	for _, need := range outcome.needs {
		result.Needs[need] = true
	}
	return true
}

func (r *InstanceResult) reject(self subject, err error, lastGoodRunning bool) {
	r.Rejected = append(r.Rejected, Rejection{UID: self.GetUID(), Rejection: v1alpha1.Rejection{
		Kind: self.kind, Namespace: self.GetNamespace(), Name: self.GetName(), Generation: self.GetGeneration(),
		Part: self.part, Message: err.Error(), LastGoodRunning: lastGoodRunning,
	}})
}
