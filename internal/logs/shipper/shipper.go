// Package shipper joins the parts of a log collector: pods become targets, whose files are tailed through
// pipelines and pushed.
package shipper

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/logs/pods"
	"gleaner.dev/gleaner/internal/logs/push"
	"gleaner.dev/gleaner/internal/logs/tail"
	"gleaner.dev/gleaner/internal/pipeline"
)

// Where the kubelet and Docker keep containers' logs.
const (
	DefaultPodLogs    = "/var/log/pods"
	DefaultDockerLogs = "/var/lib/docker/containers"
)

const (
	// saveInterval paces the storing of pods, and what was put off.
	saveInterval = time.Second
	// forgetInterval is how often deleted pods are looked at, and how long they are kept at least.
	forgetInterval = 30 * time.Second
)

// Options are fixed for a Shipper's life.
type Options struct {
	// StatePath is a folder of this collector's alone. StoragePath, which is or holds it, is never read as logs.
	StatePath, StoragePath string
	MaxQueueBytes          int64
	// Node is the name of the node whose pods are read.
	Node                string
	PodLogs, DockerLogs string
	// HandBack, MaxOpenFiles and MaxHeldBytes are as in tail.Options.
	HandBack     bool
	MaxOpenFiles int
	MaxHeldBytes int64
	Logger       *slog.Logger
	Registerer   prometheus.Registerer
}

// Shipper runs a Config.
type Shipper struct {
	options Options
	push    *push.Manager
	tailer  *tail.Tailer
	pods    *pods.Watcher
	stages  *pipeline.Metrics

	mu        sync.Mutex
	applied   bool
	stopped   bool
	config    Config
	cluster   *rest.Config
	client    corev1.PodsGetter
	instances map[string]Instance
	jobs      map[tail.Key]*job
	events    map[tail.Key]*eventSource
	names     kubemeta.NameCache
	// leaving are instances whose clients have yet to be removed.
	leaving sets.Set[string]
	// allowances are by team. behind is set while some pod waits for one.
	allowances map[string]*allowance
	behind     bool
	// failures say which parts of the Config could not be started.
	failures []string
}

// New opens the state, which only one process can have.
func New(options Options) (*Shipper, error) {
	if err := os.MkdirAll(options.StatePath, 0o700); err != nil {
		return nil, err
	}
	s := &Shipper{options: options, stages: pipeline.NewMetrics(), names: kubemeta.NameCache{}, leaving: sets.Set[string]{}}
	var err error
	s.push, err = push.Open(filepath.Join(options.StatePath, "queues"),
		push.Options{MaxBytes: options.MaxQueueBytes, Logger: options.Logger, Registerer: options.Registerer})
	if err != nil {
		return nil, err
	}
	var tailErr, podsErr error
	s.tailer, tailErr = tail.New(tail.Options{
		StatePath: options.StatePath, Sync: s.push.Sync, HandBack: options.HandBack,
		PodLogs: options.PodLogs, Private: resolved(options.StoragePath),
		MaxOpenFiles: options.MaxOpenFiles, MaxHeldBytes: options.MaxHeldBytes, Logger: options.Logger,
	})
	s.pods, podsErr = pods.New(options.Node, filepath.Join(options.StatePath, "pods"), options.Logger)
	if err := errors.Join(tailErr, podsErr, options.Registerer.Register(collector{s})); err != nil {
		return nil, errors.Join(err, s.push.Close())
	}
	return s, nil
}

// resolved returns a path without its symbolic links, or as it is if it does not exist.
func resolved(path string) string {
	path, _ = filepath.Abs(path) // It fails only if the working directory is gone.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Gatherer adds the pipelines' metrics to the process's own.
func (s *Shipper) Gatherer(own prometheus.Gatherer) prometheus.Gatherer {
	return s.stages.Gatherer(own)
}

// Run returns once ctx has ended, the offsets are stored and the queues have had their time to drain.
func (s *Shipper) Run(ctx context.Context) error {
	tailed := make(chan error, 1)
	go func() { tailed <- s.tailer.Run(ctx) }()
	save, forget := time.NewTicker(saveInterval), time.NewTicker(forgetInterval)
	defer save.Stop()
	defer forget.Stop()
	for {
		select {
		case err := <-tailed:
			s.stop()
			return errors.Join(err, s.pods.Save(), s.push.Close())
		case <-s.pods.Changed:
			s.mu.Lock()
			s.retarget()
			s.mu.Unlock()
		case <-save.C:
			s.catchUp()
			if err := s.pods.Save(); err != nil {
				s.options.Logger.Warn("Cannot store the pods; a restart will need the API server", "err", err)
			}
		case <-forget.C:
			s.forgetPods()
		}
	}
}

func (s *Shipper) catchUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.behind {
		s.retarget()
	}
	s.removeInstances()
}

func (s *Shipper) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	s.pods.Watch(nil, nil)
	s.runEvents(nil, false)
}

// forgetPods lets go of the deleted pods that have no files left, on disk or open.
func (s *Shipper) forgetPods() {
	s.mu.Lock()
	applied := s.applied
	s.mu.Unlock()
	if !applied {
		return
	}
	open := map[string]bool{}
	for _, j := range s.tailer.Status().Jobs {
		for _, target := range j.Targets {
			for _, file := range target.Files {
				open[filepath.Dir(filepath.Dir(file.Path))] = true
			}
		}
	}
	s.pods.Forget(func(p *pods.Pod) bool {
		folder := filepath.Join(s.options.PodLogs, p.Folder)
		_, err := os.Stat(folder)
		return err != nil && !open[folder] && time.Since(p.Deleted) > forgetInterval
	})
}
