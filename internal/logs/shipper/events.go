package shipper

import (
	"context"
	"path/filepath"
	"reflect"
	"sync/atomic"

	"gleaner.dev/gleaner/internal/logs/events"
	"gleaner.dev/gleaner/internal/logs/tail"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// eventSource is a running eventhandler.
type eventSource struct {
	config  logsplan.Events
	stop    context.CancelFunc
	done    chan struct{}
	problem atomic.Pointer[error]
}

// runEvents restarts all eventhandlers if the API server is another, and else those that have changed.
func (s *Shipper) runEvents(instances map[string]Instance, moved bool) {
	running := map[tail.Key]*eventSource{}
	for key, source := range s.events {
		if config, ok := instances[key.Instance].Events[key.Name]; ok && !moved && reflect.DeepEqual(config, source.config) {
			running[key] = source
			continue
		}
		source.stop()
		<-source.done
	}
	for id, instance := range instances {
		for name, config := range instance.Events {
			if key := (tail.Key{Instance: id, Name: name}); running[key] == nil {
				running[key] = s.startEvents(key, config)
			}
		}
	}
	s.events = running
}

func (s *Shipper) startEvents(key tail.Key, config logsplan.Events) *eventSource {
	ctx, stop := context.WithCancel(context.Background())
	source := &eventSource{config: config, stop: stop, done: make(chan struct{})}
	options := events.Options{
		Config: config, Name: key.Name, Instance: key.Instance, StateDir: filepath.Join(s.options.StatePath, "events"),
		REST: s.cluster, Push: s.push, Logger: s.options.Logger, Report: func(err error) { source.problem.Store(&err) },
	}
	go func() {
		defer close(source.done)
		events.Run(ctx, options)
	}()
	return source
}
