// Command gleaner-gateway is the authenticated, read-only way into remote clusters' Prometheus and Alertmanager.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"gleaner.dev/gleaner/internal/daemon"
	"gleaner.dev/gleaner/internal/gateway"
	"gleaner.dev/gleaner/internal/logging"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
	"gleaner.dev/gleaner/internal/version"
)

type settings struct {
	options                          gateway.Options
	server                           gateway.Server
	planSecret, keyFile, storagePath string
	listenAddress, webAddress        string
}

func main() {
	s := &settings{options: gateway.DefaultOptions()}
	s.addFlags(flag.CommandLine)
	showVersion := flag.Bool("version", false, "Print the version and exit.")
	logFlags := logging.AddFlags(flag.CommandLine)
	flag.Parse()
	if *showVersion {
		fmt.Println("gleaner-gateway", version.Version)
		return
	}
	logger := logFlags.Install()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal cuts the drain short.
	err := s.validate(flag.Args())
	if err == nil {
		err = s.run(ctx, logger)
	}
	if err != nil {
		logger.Error("Cannot run", "err", err)
		os.Exit(1)
	}
}

func (s *settings) addFlags(flags *flag.FlagSet) {
	s.options.AddFlags(flags)
	flags.StringVar(&s.planSecret, "plan.secret", "", "The index Secret of the operator's plan, as `namespace/name`. Required.")
	flags.StringVar(&s.keyFile, "plan.key-file", "", "`File` with the plan's encryption key. Required.")
	flags.StringVar(&s.storagePath, "storage.path", "", "`Directory` for the last good plan. Required.")
	flags.StringVar(&s.listenAddress, "listen-address", "127.0.0.1:8080", "`Address` for callers.")
	flags.StringVar(&s.webAddress, "web.listen-address", "127.0.0.1:8081", "`Address` for metrics and health.")
	flags.StringVar(&s.server.CertFile, "tls.cert-file", "", "Serve callers over TLS, with the certificate in this `file`.")
	flags.StringVar(&s.server.KeyFile, "tls.key-file", "", "`File` with that certificate's key.")
	flags.DurationVar(&s.server.ShutdownDelay, "shutdown-delay", 5*time.Second, "`Time` after SIGTERM for which new requests are still served.")
	flags.DurationVar(&s.server.ShutdownTimeout, "shutdown-timeout", 2*time.Minute, "`Time` that requests in flight then have.")
}

func (s *settings) validate(args []string) error {
	namespace, name, _ := strings.Cut(s.planSecret, "/")
	switch {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q: every setting is a flag", args[0])
	case namespace == "" || name == "" || s.keyFile == "" || s.storagePath == "":
		return errors.New("--plan.secret (as namespace/name), --plan.key-file and --storage.path are required")
	case (s.server.CertFile == "") != (s.server.KeyFile == ""):
		return errors.New("give both --tls.cert-file and --tls.key-file, or neither")
	}
	return s.options.Validate()
}

func (s *settings) run(ctx context.Context, logger *slog.Logger) error {
	namespace, name, _ := strings.Cut(s.planSecret, "/")
	secrets, err := ownSecrets(namespace)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.storagePath, 0o750); err != nil {
		return fmt.Errorf("--storage.path: %w", err)
	}
	callers, err := new(net.ListenConfig).Listen(ctx, "tcp", s.listenAddress)
	if err != nil {
		return fmt.Errorf("--listen-address: %w", err)
	}
	web, err := new(net.ListenConfig).Listen(ctx, "tcp", s.webAddress)
	if err != nil {
		return fmt.Errorf("--web.listen-address: %w", err)
	}
	logger.Info("Listening", "address", callers.Addr().String(), "web", web.Addr().String(), "version", version.Version)

	registry := prometheus.NewRegistry()
	s.server.Gateway, s.server.Metrics = gateway.New(s.options, registry, logger), prometheus.Gatherers{prometheus.DefaultGatherer, registry}
	running := daemon.NewRevision(registry)
	follower := &plan.Follower{
		Name: plan.Name(name), Secrets: secrets, KeyPath: s.keyFile, StorePath: filepath.Join(s.storagePath, "plan"),
		Readable: gatewayplan.Readable, Logger: logger,
	}
	following, stop := context.WithCancel(context.WithoutCancel(ctx)) // Tokens are renewed through the drain too.
	var followed sync.WaitGroup
	defer followed.Wait()
	defer stop()
	apply := func(units plan.Units, revision string) {
		s.server.Gateway.Apply(units)
		running.Set(revision)
	}
	followed.Go(func() { follower.Run(following, apply) })
	return s.server.Run(ctx, callers, web)
}
