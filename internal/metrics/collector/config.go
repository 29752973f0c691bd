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
	// Shard is this collector's number among Shards, which counts as at least 1. One past them scrapes nothing.
	Shard, Shards int
	// NextShards is zero, or the count from HandOverAt on. While that is zero the hand-over is only
	// proposed, and the collector is ready only if it is prepared for it.
	NextShards int
	HandOverAt time.Time
	// Receipt is set for a shard that has been removed. See Drained.
	Receipt string
	// MaxStorageBytes stands in for that of Options, if that is zero.
	MaxStorageBytes int64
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
	// LabelsNameShard says that ExternalLabels differ between shards, so that a target's series end when it moves.
	LabelsNameShard bool
	Jobs            []Job
}

// Job is one scrape configuration.
type Job struct {
	// Revision changes when the job does. Apply leaves a job with the same name and Revision alone.
	Revision string
	// Scrape is already validated.
	Scrape *config.ScrapeConfig
	// Untrusted keeps scrapes from loopback, link-local and cloud metadata addresses and Unix sockets.
	Untrusted bool
	// OwnPodsOnly refuses a target whose final address is not that of the pod that it was discovered for.
	OwnPodsOnly bool
	// Unsharded makes every shard scrape every target.
	Unsharded bool
	// RuleOrigins names, by index, the target rules that a user wrote and that can drop a target. It may be nil.
	RuleOrigins map[int]string
	// OnlyFor is zero, or the number of shards that this version is for. During a hand-over a job may have two.
	OnlyFor int
}
