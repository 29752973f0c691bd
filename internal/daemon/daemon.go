// Package daemon is the start-up that the collectors share: their flags, signals, web server and way to the plan.
package daemon

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"gleaner.dev/gleaner/internal/logging"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/version"
)

// Process is a collector's flags, checked, and what it serves.
type Process struct {
	// ConfigFile is empty if the collector follows a plan.
	ConfigFile  string
	Plan        PlanSource
	StoragePath string
	MaxBytes    int64
	// ConfigAPI asks for the page /-/config.
	ConfigAPI bool
	Logger    *slog.Logger
	// Mux takes the program's own pages.
	Mux *http.ServeMux

	planSecret, listenAddress string
	hangups                   chan os.Signal
}

// PlanSource says where a plan is.
type PlanSource struct {
	Namespace string
	Name      plan.Name
	KeyPath   string
}

// Main adds the common flags to those that the program has defined, and calls run with a context that
// SIGTERM ends. configFormat names the software whose configuration files the program reads.
func Main(program, configFormat string, run func(context.Context, *Process) error) {
	p := &Process{Mux: http.NewServeMux(), hangups: make(chan os.Signal, 1)}
	flag.StringVar(&p.ConfigFile, "config.file", "", configFormat+" configuration `file` to run.")
	flag.StringVar(&p.StoragePath, "storage.path", "", "`Directory` for the queues. Required.")
	flag.Int64Var(&p.MaxBytes, "storage.max-bytes", 0, "Cap on all queues together, in `bytes`. 0 derives it from the volume.")
	flag.StringVar(&p.listenAddress, "web.listen-address", "127.0.0.1:8080", "`Address` for metrics, health and targets.")
	flag.StringVar(&p.planSecret, "plan.secret", "", "Run the operator's plan whose index is this Secret, as `namespace/name`.")
	flag.StringVar(&p.Plan.KeyPath, "plan.key-file", "", "`File` with the plan's encryption key.")
	flag.BoolVar(&p.ConfigAPI, "web.enable-config-api", false, "Serve the plan at /-/config, with credentials masked.")
	showVersion := flag.Bool("version", false, "Print the version and exit.")
	logFlags := logging.AddFlags(flag.CommandLine)
	flag.Parse()
	if *showVersion {
		fmt.Println(program, version.Version)
		return
	}
	p.Logger = logFlags.Install()
	if err := p.run(run); err != nil {
		p.Logger.Error("Cannot run", "err", err)
		os.Exit(1)
	}
}

func (p *Process) run(run func(context.Context, *Process) error) error {
	namespace, name, isPair := strings.Cut(p.planSecret, "/")
	p.Plan.Namespace, p.Plan.Name = namespace, plan.Name(name)
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: every setting is a flag", flag.Arg(0))
	case p.StoragePath == "":
		return errors.New("--storage.path is required")
	case p.MaxBytes < 0:
		return errors.New("--storage.max-bytes cannot be negative")
	case (p.ConfigFile == "") == (p.planSecret == ""):
		return errors.New("give either --config.file or --plan.secret")
	case p.planSecret != "" && (!isPair || p.Plan.KeyPath == ""):
		return errors.New("--plan.secret takes namespace/name, and needs --plan.key-file")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal cuts the drain short.
	signal.Notify(p.hangups, syscall.SIGHUP)
	return run(ctx, p)
}
