package translate

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// memo is the outcome for one unit, with all that it depends on.
type memo struct {
	stamp stamp
	dependencies

	encoded json.RawMessage // Nil if nothing runs.
	// summary describes the unit that runs, which may be the last good one.
	summary
	notes []string
	err   error
}

// stamp identifies a version of an object, and of the agent whose rules it was read under.
type stamp struct {
	object revision
	agent  string
	scope  scope
	// home follows a label, which changes no generation.
	home string
}

type revision struct {
	uid        string
	generation int64
}

func revisionOf(object metav1.Object) revision {
	return revision{string(object.GetUID()), object.GetGeneration()}
}

// translate returns the remembered outcome for a unit, or fills the unit in anew.
func (p *pass) translate(name string, self subject, within scope, fill fillFunc) *memo {
	now := stamp{object: revisionOf(self), agent: p.agentStamp, scope: within, home: self.home()}
	if old := p.previous[name]; old != nil && old.stamp == now && old.hold(p.inputs) {
		return old
	}

	inputs := &recorder{Inputs: p.inputs}
	r := p.newReader(inputs, p.side, self.home())
	r.trust.central = self.isCentral()
	origin := header{uid: self.GetUID(), policy: p.dialect.policy(self, within), trusted: r.trust.trusted, instanceID: within.instanceID}
	unit := fill(r, origin)
	if unit != nil {
		origin = unit.origin() // It may have added to the policy.
	}
	outcome := &memo{stamp: now, dependencies: inputs.dependencies, notes: r.notes}
	if outcome.encoded, outcome.err = r.encode(unit); outcome.err != nil {
		outcome.encoded, outcome.summary = p.lastGood(name, origin)
	} else if unit != nil {
		outcome.summary = unit.summary()
	}
	return outcome
}

// lastGood returns the published unit if it may stand in for a rejected one. It may not once the
// rules have changed, or a tenant could escape a new limit by breaking their monitor.
func (p *pass) lastGood(name string, rejected header) (json.RawMessage, summary) {
	encoded := p.inputs.Published().Unit(name)
	last, ok := p.summarise(encoded)
	isInstance := last.scope != scope{}
	if !ok || last.uid != rejected.uid || last.policy != rejected.policy || !isInstance && last.instanceID != rejected.instanceID {
		return nil, summary{}
	}
	return encoded, last
}

func (p *pass) summarise(encoded []byte) (summary, bool) {
	unit, err := p.dialect.decode(encoded)
	if err != nil {
		return summary{}, false
	}
	return unit.summary(), true
}
