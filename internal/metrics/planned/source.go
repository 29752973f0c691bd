// Package planned feeds a metrics collector from the operator's plan.
package planned

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/daemon"
	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/kubesd"
	"gleaner.dev/gleaner/internal/metrics/sidecar"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// Options say where the plan is and who reads it.
type Options struct {
	Cluster   *rest.Config
	Namespace string
	Name      plan.Name
	// KeyPath and StorePath are as in plan.Follower.
	KeyPath, StorePath string
	// Env gives the pod's SHARD and POD_NAME, and the variables that trusted units name.
	Env        commonplan.Env
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Source turns each edition of the plan into a collector's Config.
type Source struct {
	follower  plan.Follower
	assembler assembler
	current   atomic.Pointer[snapshot]
	revision  *daemon.Revision
	// Sidecar follows the plan's exporter, if it has one.
	Sidecar *sidecar.Sidecar
}

// snapshot is what the HTTP pages show.
type snapshot struct {
	config   collector.Config
	hub      *kubesd.Hub
	exporter *metricsplan.Exporter
	// failures say why units of the plan do not run as written.
	failures []string
}

// New does no I/O.
func New(options Options) (*Source, error) {
	client, err := kubernetes.NewForConfig(daemon.ForWatching(options.Cluster))
	if err != nil {
		return nil, err
	}
	shardText, _ := options.Env(metricsplan.ShardVariable)
	shard, err := strconv.Atoi(cmp.Or(shardText, "0"))
	if err != nil || shard < 0 {
		return nil, fmt.Errorf("the variable %s is %q: leave it to the operator", metricsplan.ShardVariable, shardText)
	}
	pod, _ := options.Env("POD_NAME")
	ordinal := cmp.Or(pod[strings.LastIndex(pod, "-")+1:], "0")

	s := &Source{
		Sidecar: sidecar.New(options.Logger),
		follower: plan.Follower{
			Name: options.Name, Secrets: client.CoreV1().Secrets(options.Namespace),
			KeyPath: options.KeyPath, StorePath: options.StorePath, Logger: options.Logger,
			Readable: plan.Decodes[metricsplan.Unit],
		},
		assembler: assembler{
			client: client, logger: options.Logger, shard: shard,
			env: options.Env.With(metricsplan.OrdinalVariable, ordinal).With(metricsplan.ShardVariable, strconv.Itoa(shard)),
		},
	}
	s.current.Store(&snapshot{})
	s.revision = daemon.NewRevision(options.Registerer)
	promauto.With(options.Registerer).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "gleaner_collector_problems",
		Help: "Parts of the plan that cannot run and resources that cannot be watched, as listed at /api/v1/problems.",
	}, func() float64 { return float64(len(s.Problems())) })
	return s, nil
}

// Run calls apply with each Config until ctx ends.
func (s *Source) Run(ctx context.Context, apply func(collector.Config) error) error {
	s.follower.Run(ctx, func(units plan.Units, revision string) {
		next := s.assembler.assemble(ctx, units)
		s.current.Store(next)
		s.Sidecar.Apply(ctx, next.exporter)
		if err := apply(next.config); err != nil {
			s.follower.Logger.Error("Part of the plan cannot start", "err", err)
		}
		s.revision.Set(revision)
		s.follower.Logger.Debug("Applied the plan", "revision", revision, "units", len(units))
	})
	return nil
}

// Revision is that of the plan that was last applied, or empty before the first.
func (s *Source) Revision() string { return s.revision.String() }

// Reload has nothing to do: the plan is watched.
func (*Source) Reload() error { return nil }
