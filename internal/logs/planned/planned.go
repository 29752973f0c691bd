// Package planned feeds a log collector from the operator's plan.
package planned

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/daemon"
	"gleaner.dev/gleaner/internal/logs/shipper"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// Options say where the plan is and who reads it.
type Options struct {
	Cluster *rest.Config
	Plan    daemon.PlanSource
	// StorePath is as in plan.Follower. Promtail's positions lie under StoragePath.
	StorePath, StoragePath string
	// Env gives the variables that trusted units name.
	Env        commonplan.Env
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Source turns each edition of the plan into a shipper's Config.
type Source struct {
	follower  plan.Follower
	assembler assembler
	revision  *daemon.Revision
	shown     atomic.Pointer[[]unitPage]
}

// New does no I/O.
func New(options Options) (*Source, error) {
	client, err := corev1.NewForConfig(daemon.ForWatching(options.Cluster))
	if err != nil {
		return nil, err
	}
	return &Source{
		follower: plan.Follower{
			Name: options.Plan.Name, Secrets: client.Secrets(options.Plan.Namespace),
			KeyPath: options.Plan.KeyPath, StorePath: options.StorePath, Logger: options.Logger,
			Readable: plan.Decodes[logsplan.Unit],
		},
		assembler: assembler{Options: options},
		revision:  daemon.NewRevision(options.Registerer),
	}, nil
}

// Run calls apply with each Config until ctx ends.
func (s *Source) Run(ctx context.Context, apply func(shipper.Config) error) error {
	s.follower.Run(ctx, func(units plan.Units, revision string) {
		config := s.assembler.assemble(units)
		config.Revision = revision
		if err := apply(config); err != nil {
			s.follower.Logger.Error("Part of the plan cannot start", "err", err)
		}
		s.shown.Store(new(s.assembler.page()))
		s.revision.Set(revision)
		s.follower.Logger.Debug("Applied the plan", "revision", revision, "units", len(units))
	})
	return nil
}

// Reload has nothing to do: the plan is watched.
func (*Source) Reload() error { return nil }
