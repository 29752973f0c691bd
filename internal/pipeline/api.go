// Package pipeline compiles and runs the stages that log lines pass through.
//
// Compile checks stages and does no I/O. Pipeline.Start makes a Job, which holds what its sources share.
// Job.NewRun makes a Run for one source, such as a container, and lines are pushed through that.
package pipeline

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// Options say what a pipeline may do. The zero value is for a tenant's. They can be stored as JSON.
type Options struct {
	// Trusted allows every template function, metric name and tenant.
	Trusted bool `json:"trusted,omitempty"`
	// AnyTenant lets an untrusted pipeline choose any tenant.
	AnyTenant bool `json:"anyTenant,omitempty"`
	// Tenants are those that an untrusted pipeline may choose otherwise.
	Tenants []string `json:"tenants,omitempty"`
	// EnforcedLabels are set after all stages.
	EnforcedLabels map[string]string `json:"enforcedLabels,omitempty"`
}

// Label is a name and its value.
type Label struct{ Name, Value string }

// Stream is where entries go. A Run hands out the same one for as long as it remembers it.
type Stream struct {
	// Labels are sorted and valid UTF-8. None is empty or starts with "__".
	Labels []Label
	// Tenant is empty unless the pipeline or the source's __tenant_id__ label chose one.
	Tenant string
	// Cache is the caller's, for the stream's encoding. Only one Run ever sees a Stream.
	Cache any
}

// Entry is a result. All but its Stream is valid only during the callback, strings included.
type Entry struct {
	Stream *Stream
	// Time is in Unix nanoseconds.
	Time     int64
	Line     []byte
	Metadata []Label
}

// Pipeline is a list of stages that has been checked.
type Pipeline struct{}

// Compile checks the stages at the given path, which may be nil.
func Compile([]v1alpha1.PipelineStage, *field.Path, Options) (*Pipeline, error) {
	return &Pipeline{}, nil
}

// FromPromtail converts the YAML list under Promtail's pipeline_stages.
func FromPromtail([]byte, *field.Path) ([]v1alpha1.PipelineStage, error) { return nil, nil }

// Notes names the fields that have no effect.
func (*Pipeline) Notes() []string { return nil }

// Metrics holds the counters and stage metrics of all jobs.
type Metrics struct{}

// NewMetrics returns empty Metrics.
func NewMetrics() *Metrics { return &Metrics{} }

// Gatherer serves own together with these metrics.
func (*Metrics) Gatherer(own prometheus.Gatherer) prometheus.Gatherer { return own }

// Job is a pipeline in use. It is safe for concurrent use.
type Job struct{}

// Start puts the pipeline to use. To keep stage metrics, start a job before closing its namesake.
func (*Pipeline) Start(string, *Metrics) *Job { return &Job{} }

// Close removes the job's stage metrics.
func (*Job) Close() {}

// Run is the state of one source. It is for one goroutine at a time.
type Run struct{ emit func(*Entry) }

// NewRun starts a source that has the given labels.
func (*Job) NewRun(_ map[string]string, emit func(*Entry)) *Run { return &Run{emit} }

// SetLabels changes the labels of later lines.
func (*Run) SetLabels(map[string]string) {}

// Push takes a line without its newline, and returns how long the source should pause.
func (r *Run) Push(line []byte, now time.Time) time.Duration {
	r.emit(&Entry{Stream: &Stream{}, Time: now.UnixNano(), Line: line})
	return 0
}

// Deadline returns when Tick next has work, or the zero time.
func (*Run) Deadline() time.Time { return time.Time{} }

// Tick emits what has waited too long.
func (*Run) Tick(time.Time) {}

// Flush emits all that is held.
func (*Run) Flush(time.Time) {}

// Snapshot appends what is held, which is usually nothing.
func (*Run) Snapshot(to []byte) []byte { return to }

// Restore gives a new Run what a snapshot held.
func (*Run) Restore([]byte, time.Time) error { return nil }
