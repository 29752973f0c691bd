// Command gleaner-logs tails a node's log files, watches Events, and pushes both to Loki.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"gleaner.dev/gleaner/internal/daemon"
	"gleaner.dev/gleaner/internal/logs/configfile"
	"gleaner.dev/gleaner/internal/logs/planned"
	"gleaner.dev/gleaner/internal/logs/shipper"
	"gleaner.dev/gleaner/internal/logs/tail"
)

// stateFolder has a dot so that it is no namespace's name, under which Promtail's positions lie beside it.
const stateFolder = "gleaner.logs"

type source = daemon.Source[shipper.Config]

type options struct {
	shipper.Options
	expandEnv bool
}

func main() {
	var opts options
	flag.BoolVar(&opts.expandEnv, "config.expand-env", false, "Expand ${VARIABLE} in the configuration file.")
	flag.StringVar(&opts.PodLogs, "files.pod-logs", shipper.DefaultPodLogs, "The kubelet's `directory` of pod logs.")
	flag.StringVar(&opts.DockerLogs, "files.docker-logs", shipper.DefaultDockerLogs, "Docker's `directory` of containers, to which those may link.")
	flag.IntVar(&opts.MaxOpenFiles, "files.max-open", tail.DefaultMaxOpenFiles, "`Number` of log files that are kept open.")
	flag.Int64Var(&opts.MaxHeldBytes, "files.max-held-bytes", tail.DefaultMaxHeldBytes, "Cap on the deleted files that are kept open to be read, in `bytes`.")
	daemon.Main("gleaner-logs", "Promtail", opts.run)
}

// complete fills in what the common flags and the environment say.
func (opts *options) complete(p *daemon.Process) error {
	if opts.MaxOpenFiles < 1 || opts.MaxHeldBytes < 1 {
		return errors.New("--files.max-open and --files.max-held-bytes must be positive")
	}
	if !filepath.IsAbs(opts.PodLogs) || !filepath.IsAbs(opts.DockerLogs) {
		return errors.New("--files.pod-logs and --files.docker-logs must be absolute")
	}
	if opts.expandEnv && p.ConfigFile == "" {
		return errors.New("--config.expand-env goes with --config.file")
	}
	// The collectors of several agents may share a node's storage path.
	owner := configfile.InstanceID
	if p.ConfigFile == "" {
		owner, opts.HandBack = p.Plan.Namespace+"_"+string(p.Plan.Name), true
	}
	host, _ := os.Hostname() // It is only a fallback.
	opts.Node, opts.PodLogs = cmp.Or(os.Getenv("HOSTNAME"), host), filepath.Clean(opts.PodLogs)
	opts.StoragePath = filepath.Join(p.StoragePath, stateFolder)
	opts.StatePath = filepath.Join(opts.StoragePath, owner)
	opts.MaxQueueBytes, opts.Logger, opts.Registerer = p.MaxBytes, p.Logger, prometheus.DefaultRegisterer
	return nil
}

// chooseSource picks where the Config comes from, and adds the source's own pages.
func (opts *options) chooseSource(p *daemon.Process) (source, error) {
	if opts.expandEnv {
		return configfile.New(p.ConfigFile, os.LookupEnv, p.Logger), nil
	}
	if p.ConfigFile != "" {
		return configfile.New(p.ConfigFile, nil, p.Logger), nil
	}
	cluster, err := daemon.OwnCluster()
	if err != nil {
		return nil, err
	}
	fromPlan, err := planned.New(planned.Options{
		Cluster: cluster, Plan: p.Plan, StorePath: filepath.Join(opts.StatePath, "plan"), StoragePath: p.StoragePath,
		Env: os.LookupEnv, Logger: p.Logger, Registerer: prometheus.DefaultRegisterer,
	})
	if err != nil {
		return nil, err
	}
	if p.ConfigAPI {
		p.Mux.HandleFunc("GET /-/config", fromPlan.ServeConfig)
	}
	return fromPlan, nil
}

func (opts *options) run(ctx context.Context, p *daemon.Process) error {
	if err := opts.complete(p); err != nil {
		return err
	}
	src, err := opts.chooseSource(p)
	if err != nil {
		return err
	}
	logs, err := shipper.New(opts.Options)
	if err != nil {
		return err
	}
	p.Mux.HandleFunc("GET /api/v1/targets", logs.ServeTargets)
	p.Mux.Handle("GET /api/v1/problems", daemon.JSON(func() []string { return logs.Page().Problems }))
	server, err := p.Serve(ctx, daemon.Hooks{
		Metrics: logs.Gatherer(prometheus.DefaultGatherer), NotReady: logs.NotReady, Reload: src.Reload,
		Summary: logs.Summary, Search: logs.Search, Usage: logs.Usage,
	})
	if err != nil {
		return err
	}
	defer server.Close()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return logs.Run(ctx) })
	group.Go(func() error { return src.Run(ctx, logs.Apply) })
	return group.Wait()
}
