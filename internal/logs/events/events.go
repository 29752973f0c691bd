// Package events sends Kubernetes Events as log lines, in the format of Grafana Agent's eventhandler.
package events

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/logs/push"
	"gleaner.dev/gleaner/internal/pipeline"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

const (
	pageSize       = 500
	requestTimeout = time.Minute
	watchLife      = 5 * time.Minute
	commitInterval = time.Second
	// sortBytes is how much of a list is put in order of time at once. Loki refuses a line that is
	// an hour behind the newest of its stream, and the API server lists by name.
	sortBytes  = 4 << 20
	maxStreams = 1000

	minBackoff, maxBackoff = 200 * time.Millisecond, 30 * time.Second
)

var errFull = errors.New("the queue is full or the instance has no client, so Events wait in the API server, which by default keeps them for an hour")

// Options configure Run.
type Options struct {
	Config logsplan.Events
	// Name, such as the Integration's, keeps the positions of several sources apart.
	Name string
	// Instance is the ID of the instance of Push that gets the lines.
	Instance string
	// StateDir holds the position. It should last exactly as long as the queue does.
	StateDir string
	// REST is the cluster, unless Config names a kubeconfig.
	REST   *rest.Config
	Push   *push.Manager
	Logger *slog.Logger
	// Report, if set, is given each problem, and nil whenever Events flow again.
	Report func(error)
}

type source struct {
	Options
	writer   *push.Writer
	streams  map[string]*push.Stream
	warnings delivery.Throttle
	// position is replaced, never changed. stored belongs to commit.
	position atomic.Pointer[position]
	stored   *position
}

// Run sends Events until ctx ends, and stores its position before it returns. It outlasts every failure.
func Run(ctx context.Context, opts Options) {
	s := &source{Options: opts, writer: opts.Push.NewWriter(), streams: map[string]*push.Stream{}}
	s.retry(ctx, func() (bool, error) {
		p, err := s.load()
		s.stored = &p
		s.position.Store(&p)
		return err == nil, err
	})
	commit := func() {
		if err := s.commit(); err != nil && s.warnings.Allow() {
			s.Logger.Warn("Cannot store the position in the Events, so a restart would repeat some", "err", err)
		}
	}
	var committer sync.WaitGroup
	committer.Go(func() { wait.Until(commit, commitInterval, ctx.Done()) })
	s.retry(ctx, func() (bool, error) { return false, s.follow(ctx) })
	committer.Wait()
	commit()
}

func (s *source) retry(ctx context.Context, attempt func() (done bool, err error)) {
	var backoff delivery.Backoff
	for ctx.Err() == nil {
		done, err := attempt()
		switch {
		case done || ctx.Err() != nil:
			return
		case apierrors.IsForbidden(err):
			s.report(fmt.Errorf("%w; let the ServiceAccount list and watch events there", err))
		case err != nil:
			s.report(dial.Cause(err))
		default:
			backoff = 0
		}
		select {
		case <-ctx.Done():
		case <-time.After(backoff.Next(minBackoff, maxBackoff)):
		}
	}
}

func (s *source) report(err error) {
	if err != nil && s.warnings.Allow() {
		s.Logger.Warn("Cannot send Events", "err", err)
	}
	if s.Report != nil {
		s.Report(err)
	}
}

// follow runs one watch, after a list if the position calls for one.
func (s *source) follow(ctx context.Context) error {
	client, err := newAPI(s.REST, s.Config)
	if err != nil {
		return err
	}
	now, err := client.list(ctx, 1, "")
	if err != nil {
		return err
	}
	p := *s.position.Load()
	if p.Version != "" && !atMost(p.Version, now.ResourceVersion) {
		// A watch would wait in silence for that version.
		s.Logger.Warn("The position is ahead of the cluster, which must have been restored or replaced; its Events are sent afresh")
		p.Version = ""
	}
	if p.Version != "" && p.SentBefore.IsZero() && p.Namespace == s.Config.Namespace {
		// Unlike a list, a watch also has the Events that have been updated again or deleted since.
		if err := s.watch(ctx, client); !expired(err) {
			return err
		}
		p = *s.position.Load()
	}
	if err := s.list(ctx, client, p); err != nil {
		return err
	}
	return s.watch(ctx, client)
}

func expired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

func (s *source) advance(version string) {
	s.position.Store(&position{Namespace: s.Config.Namespace, Version: version})
}

// list sends the Events that the position does not cover.
func (s *source) list(ctx context.Context, client api, p position) error {
	var entries []entry
	for size, from := 0, ""; ; {
		page, err := client.list(ctx, pageSize, from)
		if err != nil {
			return err
		}
		for i := range page.Items {
			if event := &page.Items[i]; !p.covers(event) {
				entries = append(entries, entryOf(event, s.Config.Format))
				size += len(entries[len(entries)-1].line)
			}
		}
		if from = page.Continue; from != "" && size < sortBytes {
			continue
		}
		slices.SortStableFunc(entries, func(a, b entry) int { return a.time.Compare(b.time) })
		for _, e := range entries {
			if err := s.send(ctx, e); err != nil {
				return err
			}
		}
		if entries, size = nil, 0; from == "" {
			s.advance(page.ResourceVersion)
			return nil
		}
	}
}

func (s *source) watch(ctx context.Context, client api) error {
	// The server ends the watch first, unless the connection has died.
	watching, cancel := context.WithTimeout(ctx, watchLife+requestTimeout)
	defer cancel()
	w, err := client.watch(watching, s.position.Load().Version)
	if err != nil {
		return err
	}
	defer w.Stop()
	s.report(nil)
	for change := range w.ResultChan() {
		event, ok := change.Object.(*corev1.Event)
		if !ok {
			return apierrors.FromObject(change.Object)
		}
		if change.Type == watch.Added || change.Type == watch.Modified {
			if err := s.send(ctx, entryOf(event, s.Config.Format)); err != nil {
				return err
			}
		}
		s.advance(event.ResourceVersion)
	}
	return nil
}

// send fails only when ctx ends.
func (s *source) send(ctx context.Context, e entry) error {
	stream := s.streamFor(e.namespace)
	if stream.Full() {
		s.report(errFull)
		if err := wait.PollUntilContextCancel(ctx, minBackoff, false, func(context.Context) (bool, error) { return !stream.Full(), nil }); err != nil {
			return err
		}
		s.report(nil)
	}
	s.writer.Append(stream, e.time.UnixNano(), e.line, nil)
	s.writer.Flush()
	return nil
}

func (s *source) streamFor(namespace string) *push.Stream {
	if stream := s.streams[namespace]; stream != nil {
		return stream
	}
	if len(s.streams) >= maxStreams {
		clear(s.streams)
	}
	var labels []pipeline.Label
	if _, replaced := s.Config.Labels["namespace"]; !replaced {
		labels = append(labels, pipeline.Label{Name: "namespace", Value: namespace})
	}
	for name, value := range s.Config.Labels {
		labels = append(labels, pipeline.Label{Name: name, Value: value})
	}
	s.streams[namespace] = s.Push.Stream(s.Instance, labels, s.Config.Tenant)
	return s.streams[namespace]
}
