package daemon

import (
	"context"
	"errors"
	"log/slog"
	"sync"
)

// Source supplies a collector's configuration.
type Source[Config any] interface {
	// Run calls apply with each Config until ctx ends.
	Run(ctx context.Context, apply func(Config) error) error
	// Reload answers SIGHUP and POST /-/reload.
	Reload() error
}

// FileSource is a Source that reads a file at the start and on each Reload.
type FileSource[Config any] struct {
	// Load is called by one goroutine at a time.
	Load   func() (Config, error)
	Logger *slog.Logger

	mu    sync.Mutex
	apply func(Config) error
}

// Run applies the file and waits for ctx to end. It fails if the file is invalid. A part that
// cannot start is only logged, as the collector retries it.
func (s *FileSource[Config]) Run(ctx context.Context, apply func(Config) error) error {
	if err := s.Start(apply); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// Start is Run without the wait.
func (s *FileSource[Config]) Start(apply func(Config) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	config, err := s.Load()
	if err != nil {
		return err
	}
	s.apply = apply
	if err := apply(config); err != nil {
		s.Logger.Error("Part of the configuration is not running", "err", err)
	}
	return nil
}

// Reload applies the file again. An invalid file changes nothing.
func (s *FileSource[Config]) Reload() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.apply == nil {
		return errors.New("the configuration file has not been loaded yet")
	}
	config, err := s.Load()
	if err != nil {
		return err
	}
	return s.apply(config)
}
