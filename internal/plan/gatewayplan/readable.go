package gatewayplan

import (
	"encoding/json"

	"gleaner.dev/gleaner/internal/plan"
)

// Readable is the Readable of a gateway's plan.Follower.
func Readable(name string, unit json.RawMessage) bool {
	if name == CallersUnit {
		return plan.Decodes[Callers](name, unit)
	}
	return plan.Decodes[Cluster](name, unit)
}
