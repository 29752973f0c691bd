package translate

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// memo is the outcome for one unit, with all that it depends on.
type memo struct {
	stamp stamp
	dependencies

	encoded json.RawMessage // Nil if nothing runs.
	// scope, jobs and needs describe the unit that runs, which may be the last good one.
	scope scope
	jobs  []string
	needs []Need
	notes []string
	err   error
}

// stamp identifies a version of an object, and of the agent whose rules it was read under.
type stamp struct {
	object revision
	agent  string
	scope  scope
}

type revision struct {
	uid        string
	generation int64
}

func revisionOf(object metav1.Object) revision {
	return revision{string(object.GetUID()), object.GetGeneration()}
}

// translate returns the remembered outcome for a unit, or fills the unit in anew.
func (p *pass) translate(name string, self subject, within scope, fill func(*reader, *metricsplan.Unit)) *memo {
	now := stamp{object: revisionOf(self), agent: p.agentStamp, scope: within}
	if old := p.previous[name]; old != nil && old.stamp == now && old.hold(p.inputs) {
		return old
	}

	inputs := &recorder{Inputs: p.inputs}
	r := newReader(inputs, p.agent, self.GetNamespace(), p.trust(self.GetNamespace()))
	unit := &metricsplan.Unit{UID: self.GetUID(), Policy: p.policy(self, within), Trusted: r.trust.trusted, InstanceID: within.instanceID}
	fill(r, unit)
	outcome := &memo{stamp: now, dependencies: inputs.dependencies, notes: r.notes}
	if outcome.encoded, outcome.err = r.encode(unit); outcome.err != nil {
		outcome.encoded, unit = p.lastGood(name, unit)
	}
	if unit != nil {
		outcome.describe(unit)
	}
	return outcome
}

// lastGood returns the published unit if it may stand in for a rejected one. It may not once the
// rules have changed, or a tenant could escape a new limit by breaking their monitor.
func (p *pass) lastGood(name string, rejected *metricsplan.Unit) (json.RawMessage, *metricsplan.Unit) {
	encoded := p.inputs.Published().Unit(name)
	unit, err := metricsplan.Decode(encoded)
	if err != nil || unit.UID != rejected.UID || unit.Policy != rejected.Policy ||
		unit.Instance == nil && unit.InstanceID != rejected.InstanceID {
		return nil, nil
	}
	return encoded, unit
}

func (m *memo) describe(unit *metricsplan.Unit) {
	if unit.Instance != nil {
		m.scope = scopeOf(unit)
	}
	for _, job := range unit.Jobs {
		m.jobs = append(m.jobs, job.Name)
		for _, d := range job.Queries() {
			for _, namespace := range d.Scopes() {
				m.needs = append(m.needs, Need{Role: d.Role, Namespace: namespace, NodeMetadata: d.NodeMetadata, Trusted: unit.Trusted})
			}
		}
	}
	if unit.Additional != nil {
		m.jobs = unit.Additional.Names
	}
}
