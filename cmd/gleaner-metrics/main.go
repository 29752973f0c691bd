// Command gleaner-metrics discovers targets, scrapes them and remote-writes their samples.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"
	_ "github.com/prometheus/prometheus/discovery/install"
	"golang.org/x/sync/errgroup"

	"gleaner.dev/gleaner/internal/logging"
	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/configfile"
	"gleaner.dev/gleaner/internal/metrics/remote"
	"gleaner.dev/gleaner/internal/version"
)

// gcPercent is lower than Go's. Scraping makes little garbage, so collecting it sooner costs little.
const gcPercent = 40

// terminationLog is where the kubelet looks for a container's last words.
const terminationLog = "/dev/termination-log"

// source supplies the collector's Config.
type source interface {
	// Run calls apply with each Config until ctx ends.
	Run(ctx context.Context, apply func(collector.Config) error) error
	// Reload answers SIGHUP and POST /-/reload.
	Reload() error
}

type options struct {
	configFile      string
	storagePath     string
	maxBytes        int64
	listenAddress   string
	normalizeBounds bool
	tenants         remote.TenantRouting
	plan            *planFlags
}

func main() {
	var opts options
	flag.StringVar(&opts.configFile, "config.file", "", "Prometheus configuration `file` to run.")
	flag.StringVar(&opts.storagePath, "storage.path", "", "`Directory` for the queues. Required.")
	flag.Int64Var(&opts.maxBytes, "storage.max-bytes", 0, "Cap on all queues together, in `bytes`. 0 derives it from the volume.")
	flag.StringVar(&opts.listenAddress, "web.listen-address", "127.0.0.1:8080", "`Address` for metrics, health and targets.")
	flag.BoolVar(&opts.normalizeBounds, "scrape.normalize-bounds", false, "Spell le and quantile as Prometheus 3 does: 1 becomes 1.0.")
	flag.StringVar(&opts.tenants.Label, "remote-write.tenant-label", "", "`Label` whose value names each series' tenant.")
	flag.StringVar(&opts.tenants.Header, "remote-write.tenant-header", "", "`Header` that carries the tenant. The default is X-Scope-OrgID.")
	opts.plan = addPlanFlags(flag.CommandLine)
	showVersion := flag.Bool("version", false, "Print the version and exit.")
	logFlags := logging.AddFlags(flag.CommandLine)
	flag.Parse()
	if *showVersion {
		fmt.Println("gleaner-metrics", version.Version)
		return
	}
	logger := logFlags.Install()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if err := run(opts, logger); err != nil {
		logger.Error("Cannot run", "err", err)
		os.Exit(1)
	}
}

// chooseSource picks where the Config comes from. A source may add its own pages to the mux.
func chooseSource(opts options, mux *http.ServeMux, logger *slog.Logger) (source, error) {
	if (opts.configFile == "") == (opts.plan.secret == "") {
		return nil, errors.New("give either --config.file or --plan.secret")
	}
	if opts.plan.secret != "" {
		return opts.plan.source(opts.storagePath, mux, logger)
	}
	return configfile.New(opts.configFile, logger), nil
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

func run(opts options, logger *slog.Logger) error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: every setting is a flag", flag.Arg(0))
	case opts.storagePath == "":
		return errors.New("--storage.path is required")
	case opts.maxBytes < 0:
		return errors.New("--storage.max-bytes cannot be negative")
	case opts.plan.secret != "" && opts.tenants != (remote.TenantRouting{}):
		return errors.New("the --remote-write.tenant flags go with --config.file; a plan has its own routing")
	}
	if err := opts.tenants.Validate(); err != nil {
		return fmt.Errorf("--remote-write.tenant-label and --remote-write.tenant-header: %w", err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal cuts the drain short.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)

	mux := http.NewServeMux()
	src, err := chooseSource(opts, mux, logger)
	if err != nil {
		return err
	}
	metrics, err := collector.New(collector.Options{
		StoragePath:     opts.storagePath,
		MaxStorageBytes: opts.maxBytes,
		NormalizeBounds: opts.normalizeBounds,
		Logger:          logger,
		Registerer:      prometheus.DefaultRegisterer,
	})
	if err != nil {
		return err
	}
	reloads := newReloader(src, logger)
	addRoutes(mux, metrics, reloads)
	server, err := serve(ctx, opts.listenAddress, mux, logger)
	if err != nil {
		return err
	}
	defer server.Close()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer stop()
		return awaitDrained(ctx, metrics, logger)
	})
	group.Go(func() error { return metrics.Run(ctx) })
	group.Go(func() error { return src.Run(ctx, routed(metrics.Apply, opts.tenants)) })
	group.Go(func() error {
		reloads.onSignal(ctx, hangups)
		return nil
	})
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
