// Package configfile runs the collector from a Prometheus configuration file.
package configfile

import (
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"strconv"
	"sync"

	"github.com/prometheus/prometheus/config"

	"gleaner.dev/gleaner/internal/daemon"
	"gleaner.dev/gleaner/internal/metrics/collector"
)

// InstanceID names the one instance that a file describes.
const InstanceID = "default"

// Source reads a file at the start and on each Reload.
type Source struct {
	daemon.FileSource[collector.Config]
	path   string
	notice sync.Once

	revision  int
	jobs      map[string]loadedJob
	restoreGC func()
}

type loadedJob struct {
	revision string
	pristine *config.ScrapeConfig
}

// New returns a source for the file at path.
func New(path string, logger *slog.Logger) *Source {
	s := &Source{path: path}
	s.Load, s.Logger = s.load, logger
	return s
}

func (s *Source) load() (collector.Config, error) {
	file, scrapes, err := read(s.path, s.Logger)
	if err != nil {
		return collector.Config{}, err
	}
	// Running a job fills caches inside its configuration, so changes are found on a second copy.
	_, pristine, err := read(s.path, slog.New(slog.DiscardHandler))
	if err != nil {
		return collector.Config{}, err
	}
	if !reflect.DeepEqual(scrapes, pristine) {
		s.jobs = nil // The file changed between the two reads, so no job is known to be as it was.
	}
	s.notice.Do(func() { s.noteUnused(file) })
	s.setGCPercent(file.Runtime.GoGC)
	s.revision++
	instance := collector.Instance{
		ID:             InstanceID,
		Revision:       strconv.Itoa(s.revision),
		ExternalLabels: file.GlobalConfig.ExternalLabels,
		RemoteWrite:    file.RemoteWriteConfigs,
	}
	loaded := make(map[string]loadedJob, len(pristine))
	for _, scrape := range pristine {
		job := s.jobs[scrape.JobName]
		if !reflect.DeepEqual(job.pristine, scrape) {
			job = loadedJob{revision: instance.Revision, pristine: scrape}
		}
		loaded[scrape.JobName] = job
	}
	s.jobs = loaded
	for _, scrape := range scrapes {
		instance.Jobs = append(instance.Jobs, collector.Job{Revision: loaded[scrape.JobName].revision, Scrape: scrape})
	}
	return collector.Config{Instances: []collector.Instance{instance}}, nil
}

// setGCPercent leaves the program's own setting alone unless the file has one.
func (s *Source) setGCPercent(percent int) {
	if s.restoreGC != nil {
		s.restoreGC()
		s.restoreGC = nil
	}
	if percent != 0 {
		own := debug.SetGCPercent(percent)
		s.restoreGC = func() { debug.SetGCPercent(own) }
	}
}

// noteUnused names the settings that have no counterpart here.
func (s *Source) noteUnused(file *config.Config) {
	var unused []string
	note := func(field string, set bool) {
		if set {
			unused = append(unused, field)
		}
	}
	for i, write := range file.RemoteWriteConfigs {
		prefix := fmt.Sprintf("remote_write[%d].queue_config.", i)
		note(prefix+"capacity", write.QueueConfig.Capacity != config.DefaultQueueConfig.Capacity)
		note(prefix+"min_shards", write.QueueConfig.MinShards != config.DefaultQueueConfig.MinShards)
	}
	note("global.query_log_file", file.GlobalConfig.QueryLogFile != "")
	note("runtime.log_level", file.Runtime.LogLevel != config.DefaultRuntimeConfig.LogLevel)
	note("tracing", file.TracingConfig.Endpoint != "")
	note("otlp", !reflect.DeepEqual(file.OTLPConfig, config.DefaultOTLPConfig))
	note("storage", file.StorageConfig.ExemplarsConfig != nil || file.StorageConfig.TSDBConfig.OutOfOrderTimeWindow != 0)
	if len(unused) > 0 {
		s.Logger.Warn("These settings have no effect in gleaner-metrics and can be removed", "settings", unused)
	}
	if len(file.RemoteWriteConfigs) == 0 {
		s.Logger.Warn("The configuration has no remote_write, so samples go nowhere")
	}
}
