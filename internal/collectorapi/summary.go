package collectorapi

import "time"

// Summary is a collector's state. Its size follows the number of jobs, not that of targets.
type Summary struct {
	Version int `json:"version"`
	// Build is the version of the program.
	Build string `json:"build"`
	// PlanRevision is that of the running plan, as in the agent's status. It is empty without a plan.
	PlanRevision string `json:"planRevision,omitempty"`
	// NotReady is why the collector is not ready.
	NotReady string `json:"notReady,omitempty"`
	// Shard is a metrics collector's number among Shards.
	Shard  int `json:"shard"`
	Shards int `json:"shards,omitempty"`
	// Problems are the parts of the plan that cannot run, and what cannot be watched or read.
	Problems     []string      `json:"problems,omitempty"`
	Jobs         []JobSummary  `json:"jobs"`
	Destinations []Destination `json:"destinations"`
	// Reading is set by gleaner-logs alone.
	Reading *Reading `json:"reading,omitempty"`
}

// JobSummary is the state of a job. A log shipper lists only those that select something on its node.
type JobSummary struct {
	Instance string `json:"instance"`
	Name     string `json:"name"`
	Counts
	// OtherShards counts the targets that are left to other shards.
	OtherShards int `json:"otherShards,omitempty"`
	// Error is why the job cannot start, or why a discovered target is invalid.
	Error string `json:"error,omitempty"`
	// TargetError is that of one target that is down.
	TargetError string `json:"targetError,omitempty"`
}

// Counts are targets by health. To a log shipper a target is a container or a static entry.
type Counts struct {
	Up      int `json:"up,omitempty"`
	Down    int `json:"down,omitempty"`
	Unknown int `json:"unknown,omitempty"`
	// Dropped is the same on every shard of an agent.
	Dropped int `json:"dropped,omitempty"`
}

// Active counts the targets that were not dropped.
func (c Counts) Active() int { return c.Up + c.Down + c.Unknown }

// Add adds the other counts.
func (c *Counts) Add(other Counts) {
	c.Up, c.Down, c.Unknown, c.Dropped = c.Up+other.Up, c.Down+other.Down, c.Unknown+other.Unknown, c.Dropped+other.Dropped
}

// Count adds one target.
func (c *Counts) Count(health Health) {
	switch health {
	case Up:
		c.Up++
	case Down:
		c.Down++
	case Dropped:
		c.Dropped++
	default:
		c.Unknown++
	}
}

// Destination is a remote write or a logs client, with all its tenants' queues.
type Destination struct {
	Instance string `json:"instance"`
	Name     string `json:"name,omitempty"`
	URL      string `json:"url"`
	// Pending counts the samples or lines that wait, and PendingBytes is their size on disk.
	Pending      int   `json:"pending"`
	PendingBytes int64 `json:"pendingBytes"`
	// WaitingSeconds is about how long the oldest of them has waited, by the collector's clock.
	WaitingSeconds float64 `json:"waitingSeconds"`
	// LastError is empty once a request succeeds.
	LastError string `json:"lastError,omitempty"`
	// LastRefusal is the time and cause of the last drop of data that the store refused.
	LastRefusal string `json:"lastRefusal,omitempty"`
}

// SecondsSince is zero for the zero time.
func SecondsSince(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return max(0, time.Since(t).Round(time.Millisecond).Seconds())
}

// Reading sums up a log shipper's files. Lines and Bytes count from the start of the process.
type Reading struct {
	Files       int   `json:"files"`
	Lines       int64 `json:"lines"`
	Bytes       int64 `json:"bytes"`
	UnreadBytes int64 `json:"unreadBytes"`
	LostFiles   int64 `json:"lostFiles,omitempty"`
}
