// Command gleaner-metrics discovers targets, scrapes them and remote-writes their samples.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	_ "github.com/prometheus/prometheus/discovery/install"
	"golang.org/x/sync/errgroup"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/daemon"
	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/configfile"
	"gleaner.dev/gleaner/internal/metrics/diagnosis"
	"gleaner.dev/gleaner/internal/metrics/planned"
	"gleaner.dev/gleaner/internal/metrics/remote"
)

// gcPercent is lower than Go's. Scraping makes little garbage, so collecting it sooner costs little.
const gcPercent = 40

// terminationLog is where the kubelet looks for a container's last words.
const terminationLog = "/dev/termination-log"

// feed is a source of Configs, and what the pages ask of it.
type feed struct {
	daemon.Source[collector.Config]
	revision, notReady func() string
	problems           func() []string
}

type options struct {
	normalizeBounds bool
	tenants         remote.TenantRouting
}

func main() {
	var opts options
	flag.BoolVar(&opts.normalizeBounds, "scrape.normalize-bounds", false, "Spell le and quantile as Prometheus 3 does: 1 becomes 1.0.")
	flag.StringVar(&opts.tenants.Label, "remote-write.tenant-label", "", "`Label` whose value names each series' tenant.")
	flag.StringVar(&opts.tenants.Header, "remote-write.tenant-header", "", "`Header` that carries the tenant. The default is X-Scope-OrgID.")
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	daemon.Main("gleaner-metrics", "Prometheus", opts.run)
}

// chooseSource picks where the Config comes from, and adds the source's own pages.
func chooseSource(ctx context.Context, p *daemon.Process) (feed, error) {
	if p.ConfigFile != "" {
		none := func() string { return "" }
		return feed{configfile.New(p.ConfigFile, p.Logger), none, none, func() []string { return nil }}, nil
	}
	cluster, err := daemon.OwnCluster()
	if err != nil {
		return feed{}, err
	}
	planned.RemoveOldWALs(p.StoragePath, p.Logger)
	fromPlan, err := planned.New(planned.Options{
		Cluster: cluster, Namespace: p.Plan.Namespace, Name: p.Plan.Name,
		KeyPath: p.Plan.KeyPath, StorePath: filepath.Join(p.StoragePath, "plan"),
		Env: os.LookupEnv, Logger: p.Logger, Registerer: prometheus.DefaultRegisterer,
	})
	if err != nil {
		return feed{}, err
	}
	p.Mux.Handle("GET /api/v1/problems", daemon.JSON(fromPlan.Problems))
	if p.ConfigAPI {
		p.Mux.HandleFunc("GET /-/config", fromPlan.ServeConfig)
	}
	fromPlan.Sidecar.AddRoutes(p.Mux)
	return feed{fromPlan, fromPlan.Revision, func() string { return fromPlan.Sidecar.NotReady(ctx) }, fromPlan.Problems}, nil
}

// routed gives every destination the routing that the flags ask for, if they do.
func routed(apply func(collector.Config) error, tenants remote.TenantRouting) func(collector.Config) error {
	if tenants.Label == "" {
		return apply
	}
	return func(desired collector.Config) error {
		for i, in := range desired.Instances {
			desired.Instances[i].Tenants = slices.Repeat([]remote.TenantRouting{tenants}, len(in.RemoteWrite))
		}
		return apply(desired)
	}
}

func (opts *options) run(ctx context.Context, p *daemon.Process) error {
	if p.ConfigFile == "" && opts.tenants != (remote.TenantRouting{}) {
		return errors.New("the --remote-write.tenant flags go with --config.file; a plan has its own routing")
	}
	if err := opts.tenants.Validate(); err != nil {
		return fmt.Errorf("--remote-write.tenant-label and --remote-write.tenant-header: %w", err)
	}
	src, err := chooseSource(ctx, p)
	if err != nil {
		return err
	}
	metrics, err := collector.New(collector.Options{
		StoragePath:     p.StoragePath,
		MaxStorageBytes: p.MaxBytes,
		NormalizeBounds: opts.normalizeBounds,
		Logger:          p.Logger,
		Registerer:      prometheus.DefaultRegisterer,
	})
	if err != nil {
		return err
	}
	p.Mux.HandleFunc("GET /api/v1/targets", metrics.ServeTargets)
	p.Mux.Handle("GET /api/v1/jobs", diagnosis.Handler(metrics, src.revision, src.problems))
	notReady := func() string { return cmp.Or(src.notReady(), metrics.NotReady()) }
	summary := func() collectorapi.Summary {
		summary := metrics.Summary()
		summary.PlanRevision, summary.Problems = src.revision(), src.problems()
		return summary
	}
	server, err := p.Serve(ctx, daemon.Hooks{
		Metrics: prometheus.DefaultGatherer, NotReady: notReady, Reload: src.Reload,
		Summary: summary, Search: metrics.Search, Usage: metrics.Usage,
	})
	if err != nil {
		return err
	}
	defer server.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer stop()
		return awaitDrained(ctx, metrics, p.Logger)
	})
	group.Go(func() error { return metrics.Run(ctx) })
	group.Go(func() error { return src.Run(ctx, routed(metrics.Apply, opts.tenants)) })
	return group.Wait()
}

// awaitDrained leaves a removed shard's receipt for the operator. A collector may write nothing to
// the API, but the kubelet copies this file into the pod's status once the process has ended.
func awaitDrained(ctx context.Context, metrics *collector.Collector, logger *slog.Logger) error {
	select {
	case <-ctx.Done():
		return nil
	case receipt := <-metrics.Drained():
		logger.Info("This shard has been removed and has delivered everything")
		file, err := os.OpenFile(terminationLog, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return err
		}
		_, err = file.WriteString(receipt)
		return errors.Join(err, file.Close())
	}
}
