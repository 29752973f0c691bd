// Package pipeline compiles and runs the stages that log lines pass through.
//
// Compile checks stages and has no side effects. Pipeline.Start makes a Job, which holds what its sources
// share. Job.NewRun makes a Run for one source, such as a container, and lines are pushed through that.
//
// To spare copies, strings here are often views of the caller's line or of a Run's scratch buffer.
// Whatever outlives a line clones them.
package pipeline

import "slices"

// TenantLabel is the label that chooses a line's tenant.
const TenantLabel = "__tenant_id__"

// Options say what a pipeline may do. The zero value is for a tenant's. They can be stored as JSON.
type Options struct {
	// Trusted allows every template function, expression, metric name and tenant.
	Trusted bool `json:"trusted,omitempty"`
	// ForeignLogs is set if an untrusted pipeline reads lines that its author may not see.
	ForeignLogs bool `json:"foreignLogs,omitempty"`
	// AnyTenant lets an untrusted pipeline choose any tenant.
	AnyTenant bool `json:"anyTenant,omitempty"`
	// Tenants are those that an untrusted pipeline may choose otherwise.
	Tenants []string `json:"tenants,omitempty"`
	// EnforcedLabels are set after all stages. TenantLabel may be among them.
	EnforcedLabels map[string]string `json:"enforcedLabels,omitempty"`
}

func (o *Options) allowsTenant(tenant string) bool {
	return o.Trusted || o.AnyTenant || slices.Contains(o.Tenants, tenant)
}

// Label is a name and its value.
type Label struct{ Name, Value string }

// Stream is where entries go. A Run hands out the same one for as long as it remembers it.
type Stream struct {
	// Labels are sorted and valid UTF-8. None is empty or starts with "__".
	Labels []Label
	// Tenant is empty unless TenantLabel chose one. It may be invalid, which is for the sender to count.
	Tenant string
	// Cache is the caller's, for the stream's encoding. Only one Run ever sees a Stream.
	Cache any
}

// Entry is a result. It is read-only, and all but its Stream is valid only during the callback,
// strings included.
type Entry struct {
	Stream *Stream
	// Time is in Unix nanoseconds.
	Time int64
	Line []byte
	// Metadata has distinct names, and values that are valid UTF-8.
	Metadata []Label
}

// Pipeline is a list of stages that has been checked. It never changes.
type Pipeline struct {
	options Options
	// steps is flat: the stages of a match follow it.
	steps []step
	// slots numbers the extracted keys that stages name, and keys is its inverse.
	slots map[string]int
	keys  []string
	// memos is how many things stages remember about each label set.
	memos   int
	reasons []string
	limits  []rateLimit
	metrics []*metricRule
	notes   []string
}

// Notes names the fields that have no effect.
func (p *Pipeline) Notes() []string { return p.notes }

// step is a compiled stage.
type step struct {
	run action
	// end is the index past the steps nested in this one.
	end        int
	path, kind string
	// lineage is a digest of the stages up to and including this one.
	lineage uint64
	// holder is set if the stage keeps lines back.
	holder *holder
}

type action func(*Run, *entry) Outcome

// Outcome is what a stage did with a line.
type Outcome uint8

const (
	// Passed means that the line went on to the next stage.
	Passed Outcome = iota
	// Unmatched means that the line went round the stages of a match.
	Unmatched
	// Held means that the line waits to be joined with others.
	Held
	// Dropped means that the line is gone.
	Dropped
)

// String returns the outcome in a word.
func (o Outcome) String() string { return [...]string{"passed", "unmatched", "held", "dropped"}[o] }
