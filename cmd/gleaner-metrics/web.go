package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/diagnosis"
	"gleaner.dev/gleaner/internal/metrics/planned"
	"gleaner.dev/gleaner/internal/version"
)

func addRoutes(mux *http.ServeMux, metrics *collector.Collector, reloads *reloader) {
	mux.Handle("GET /metrics", promhttp.Handler())
	mux.HandleFunc("GET /api/v1/targets", metrics.ServeTargets)
	mux.Handle("GET /api/v1/jobs", diagnosis.Handler(metrics, revisionOf(reloads.source)))
	mux.HandleFunc("GET /-/healthy", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintln(w, "Healthy.")
	})
	mux.HandleFunc("GET /-/ready", func(w http.ResponseWriter, _ *http.Request) {
		if cause := metrics.NotReady(); cause != "" {
			http.Error(w, cause, http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "Ready.")
	})
	mux.HandleFunc("POST /-/reload", func(w http.ResponseWriter, _ *http.Request) {
		// The cause stays out of the answer, as it may quote the file.
		if !reloads.reload() {
			http.Error(w, "The reload failed; the log says why.", http.StatusInternalServerError)
		}
	})
}

func revisionOf(src source) func() string {
	if fromPlan, ok := src.(*planned.Source); ok {
		return fromPlan.Revision
	}
	return func() string { return "" }
}

func serve(ctx context.Context, address string, mux *http.ServeMux, logger *slog.Logger) (*http.Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--web.listen-address: %w", err)
	}
	logger.Info("Listening", "address", listener.Addr().String(), "version", version.Version)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			logger.Error("The web server stopped", "err", err)
		}
	}()
	return server, nil
}

// reloader reloads a source and reports how that went.
type reloader struct {
	source     source
	logger     *slog.Logger
	successful prometheus.Gauge
}

func newReloader(src source, logger *slog.Logger) *reloader {
	successful := promauto.NewGauge(prometheus.GaugeOpts{
		Name: "prometheus_config_last_reload_successful",
		Help: "0 if the last reload failed, else 1.",
	})
	successful.Set(1)
	return &reloader{source: src, logger: logger, successful: successful}
}

func (r *reloader) reload() bool {
	if err := r.source.Reload(); err != nil {
		r.successful.Set(0)
		r.logger.Error("The reload failed", "err", err)
		return false
	}
	r.successful.Set(1)
	r.logger.Info("Reloaded the configuration")
	return true
}

func (r *reloader) onSignal(ctx context.Context, signals <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			r.reload()
		}
	}
}
