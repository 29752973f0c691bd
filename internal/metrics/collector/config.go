package collector

import (
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/model/labels"

	"gleaner.dev/gleaner/internal/metrics/remote"
)

// Options are the settings that last as long as the process.
type Options struct {
	// StoragePath is the only directory that the collector writes to.
	StoragePath string
	// MaxStorageBytes caps all queues together. Zero, or more than the volume has, derives the cap from the volume.
	MaxStorageBytes int64
	// NormalizeBounds spells le and quantile in the text formats as Prometheus 3 does: 1 becomes 1.0.
	NormalizeBounds bool
	// Logger defaults to slog.Default.
	Logger *slog.Logger
	// Registerer receives the collector's own metrics. It may be nil.
	Registerer prometheus.Registerer
}

// Config is the whole desired state.
type Config struct {
	Instances []Instance
	// Shard is this collector's number among Shards. With Shards at most 1, it scrapes every target.
	Shard, Shards int
}

// Instance is a set of jobs and the destinations of their samples.
type Instance struct {
	// ID is stable and names the instance's queues on disk. Data queued under one ID never goes to
	// the destinations of another.
	ID string
	// Revision changes when anything but Jobs changes.
	Revision       string
	ExternalLabels labels.Labels
	// RemoteWrite is already validated.
	RemoteWrite []*config.RemoteWriteConfig
	// Tenants is nil, or says for each of RemoteWrite how its series are routed to tenants.
	Tenants []remote.TenantRouting
	// Untrusted keeps the destinations from loopback, link-local and cloud metadata addresses, and
	// from the collector's cloud identity.
	Untrusted bool
	// MaxAge drops data that has been queued for longer. With zero, only the disk cap drops data.
	MaxAge time.Duration
	// FlushDeadline bounds the drain on shutdown or removal. Zero means a minute.
	FlushDeadline time.Duration
	// WriteStaleOnShutdown ends every series with a stale marker on shutdown or removal.
	WriteStaleOnShutdown bool
	Jobs                 []Job
}

// Job is one scrape configuration.
type Job struct {
	// Revision changes when the job does. Apply leaves a job with the same name and Revision alone.
	Revision string
	// Scrape is already validated.
	Scrape *config.ScrapeConfig
	// Untrusted keeps scrapes from loopback, link-local and cloud metadata addresses and Unix sockets.
	Untrusted bool
	// Unsharded makes every shard scrape every target.
	Unsharded bool
}
