package translate

import (
	"fmt"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
)

// dialect is what one side's objects mean, under one agent. All else about a translation is the
// same for every side.
type dialect interface {
	// scope is what an instance, as it is written, means for its units.
	scope(instance v1alpha1.Selectable) scope
	// policy is a fingerprint of every restriction on an object.
	policy(object subject, within scope) string
	// instance returns nil for one that is sound and has nothing to run.
	instance(r *reader, from v1alpha1.Selectable, within scope, with header) unit
	// parts are those of an instance that run, and are rejected, by themselves.
	parts(of v1alpha1.Selectable, within scope) []instancePart
	monitor(r *reader, from hierarchy.Selected, within scope, with header) unit
	decode(encoded []byte) (unit, error)
}

// unit is a part of a plan, ready to be encoded.
type unit interface {
	// origin may be asked of one that was rejected.
	origin() header
	summary() summary
}

// header is what every unit says of its origin.
type header struct {
	uid                types.UID
	policy, instanceID string
	trusted            bool
}

// summary is what a translation must know of a unit.
type summary struct {
	header
	// scope is set only for an instance's own unit.
	scope scope
	jobs  []string
	needs []Need
}

type fillFunc func(*reader, header) unit

type instancePart struct {
	// prefix sets its unit's name apart from the instance's.
	prefix, field string
	fill          fillFunc
}

// additionalField is the part whose jobs' names no monitor may use.
const additionalField = "additionalScrapeConfigs"

// dialect reads the agent's settings for a side. The destinations that instances inherit go through
// a reader of their own, as a fault in them stops only those instances.
func (r *reader) dialect(tree *hierarchy.Tree, under authority, inherited *reader) dialect {
	switch tree.Side {
	case hierarchy.Logs:
		inherited.clients(agentClients, tree.Agent.Spec.Logs.Clients, nil)
		return r.logRules(under)
	case hierarchy.Integrations:
		return newIntegrationRules(under)
	default:
		inherited.destinations(agentDestinations, tree.Agent.Spec.Metrics.RemoteWrite)
		return r.rules(under)
	}
}

func fingerprint(restrictions ...any) string {
	return strconv.FormatUint(xxhash.Sum64String(fmt.Sprintln(restrictions...)), 36)
}
