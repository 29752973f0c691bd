package collectorapi

import (
	"slices"
	"time"
)

// Shipper is all that a log shipper is doing, down to each file.
type Shipper struct {
	Version      int    `json:"version"`
	Node         string `json:"node"`
	PlanRevision string `json:"planRevision,omitempty"`
	// Problems are those of the configuration, the watches, the storage, and each target and file.
	Problems  []string      `json:"problems"`
	Instances []LogInstance `json:"instances"`
	Jobs      []LogJob      `json:"jobs"`
	OpenFiles int           `json:"openFiles"`
	// HeldBytes is the size of the deleted files that are still open.
	HeldBytes int64 `json:"heldBytes"`
}

// LogInstance is the state of an instance's clients. One that has none is idle.
type LogInstance struct {
	ID      string      `json:"id"`
	Clients []LogClient `json:"clients"`
}

// LogClient describes a client.
type LogClient struct {
	URL          string `json:"url"`
	PendingLines int    `json:"pendingLines"`
	PendingBytes int64  `json:"pendingBytes"`
	// WaitingSince is about when the oldest of them was queued.
	WaitingSince time.Time `json:"waitingSince,omitzero"`
	// Queues counts the tenants' queues, and FullQueues those that have used up their share of the cap.
	Queues     int `json:"queues"`
	FullQueues int `json:"fullQueues,omitempty"`
	// LastError is empty once a request succeeds.
	LastError string `json:"lastError,omitempty"`
	// LastRefusal is the time and cause of the last drop of lines that the store refused.
	LastRefusal string `json:"lastRefusal,omitempty"`
}

// LogJob is the state of a job.
type LogJob struct {
	LogFiles
	// Pods counts those of this node that the job selects.
	Pods    int          `json:"pods"`
	Dropped []LogDropped `json:"dropped,omitempty"`
}

// LogDropped is a container or static entry that gives no target.
type LogDropped struct {
	Name  string `json:"name"`
	Cause string `json:"cause"`
}

// LogFiles is what a job reads.
type LogFiles struct {
	Instance string      `json:"instance"`
	Name     string      `json:"name"`
	Counts   LogCounts   `json:"counts"`
	Targets  []LogTarget `json:"targets,omitempty"`
}

// LogCounts are a job's totals since the process started.
type LogCounts struct {
	Lines int64 `json:"lines"`
	Bytes int64 `json:"bytes"`
	// CutLines counts the cuts made in lines that were too long.
	CutLines    int64 `json:"cutLines"`
	Truncations int64 `json:"truncations"`
	// LostFiles could not be read to their end. LostBytes is what they are known to have had left.
	LostFiles int64 `json:"lostFiles"`
	LostBytes int64 `json:"lostBytes"`
	// Parkings counts the times that a log's files were closed for the cap on open files.
	Parkings int64 `json:"parkings"`
	// EarlyFlushes counts the times that partial records and blocks were emitted for a tenant's cap on them.
	EarlyFlushes int64 `json:"earlyFlushes"`
	// Imports counts the offsets taken from Promtail.
	Imports int64 `json:"imports"`
}

// LogTarget is the state of a container, named namespace/pod/container, or of a static entry, named static/N.
type LogTarget struct {
	Name     string            `json:"name"`
	Path     string            `json:"path"`
	Exclude  string            `json:"exclude,omitempty"`
	Labels   map[string]string `json:"labels"`
	Expected bool              `json:"expected"`
	Error    string            `json:"error,omitempty"`
	Read     LogVolume         `json:"read"`
	Files    []LogFile         `json:"files,omitempty"`
}

// Tailed reports whether any of the target's files is being read.
func (t LogTarget) Tailed() bool {
	return slices.ContainsFunc(t.Files, func(f LogFile) bool { return f.Generations > 0 && f.Error == "" })
}

// LogFile is the state of one path.
type LogFile struct {
	Path string `json:"path"`
	// Offset is that in the file which now has the path.
	Offset int64 `json:"offset"`
	// Generations counts that file and the rotated or deleted ones that are still read. UnreadBytes covers them all.
	Generations int    `json:"generations"`
	UnreadBytes int64  `json:"unreadBytes"`
	Error       string `json:"error,omitempty"`
}
