package metricsplan

import (
	"fmt"
	"time"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// Variables that a collector adds to its environment.
const (
	ShardVariable   = "SHARD"
	ShardsVariable  = "SHARDS"
	OrdinalVariable = "STATEFULSET_ORDINAL_NUMBER"
)

// Settings apply to the whole collector.
type Settings struct {
	// Shards is the count over which targets are spread, until HandOver says otherwise.
	Shards int `json:"shards"`
	// Since is when they last changed hands.
	Since time.Time `json:"since,omitzero"`
	// Used is zero, or a higher, earlier count whose last shards may still hold samples.
	Used     int      `json:"used,omitempty"`
	HandOver HandOver `json:"handOver,omitzero"`
	// QueueBytes caps the queues of each pod that has a claim, by the pod's name. It is here and not
	// in a flag so that a volume grows with no restart.
	QueueBytes map[string]int64      `json:"queueBytes,omitempty"`
	APIServer  *commonplan.APIServer `json:"apiServer,omitempty"`
}

// HandOver is a change to the number of shards. It is first proposed, and then given a time.
type HandOver struct {
	To int `json:"to"`
	// Proposed is when collectors were asked to prepare. One that is not prepared stops being ready.
	Proposed time.Time `json:"proposed"`
	// At is when targets change hands. Once published, it is never changed or called off.
	At time.Time `json:"at,omitzero"`
}

// Removed reports whether a shard has no targets, and none are on their way to it.
func (s *Settings) Removed(shard int) bool { return shard >= max(s.Shards, s.HandOver.To) }

// Receipt is the termination message by which a removed shard's collector says that it has delivered
// everything. It differs for each hand-over, so that an old one does not pass for a later removal's.
func (s *Settings) Receipt() string {
	return fmt.Sprintf("drained after the hand-over of %s", s.Since.UTC().Format(time.RFC3339Nano))
}
