package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/version"
)

// Hooks are what the common pages ask of a collector.
type Hooks struct {
	Metrics prometheus.Gatherer
	// NotReady returns "" or the cause.
	NotReady func() string
	// Reload answers SIGHUP and POST /-/reload.
	Reload func() error
	// Summary, Search and Usage answer the pages of those names.
	Summary func() collectorapi.Summary
	Search  func(context.Context, *collectorapi.Finder)
	Usage   func(context.Context, *collectorapi.Filter) collectorapi.Usage
}

// Serve listens until the server is closed, and answers SIGHUP until ctx ends.
func (p *Process) Serve(ctx context.Context, hooks Hooks) (*http.Server, error) {
	reload := reloader(hooks.Reload, p.Logger)
	p.addRoutes(hooks, reload)
	addInspection(p.Mux, hooks)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", p.listenAddress)
	if err != nil {
		return nil, fmt.Errorf("--web.listen-address: %w", err)
	}
	p.Logger.Info("Listening", "address", listener.Addr().String(), "version", version.Version)
	server := &http.Server{Handler: guardAPI(p.Mux), ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			p.Logger.Error("The web server stopped", "err", err)
		}
	}()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-p.hangups:
				reload()
			}
		}
	}()
	return server, nil
}

func (p *Process) addRoutes(hooks Hooks, reload func() bool) {
	p.Mux.Handle("GET /metrics", promhttp.InstrumentMetricHandler(prometheus.DefaultRegisterer, promhttp.HandlerFor(hooks.Metrics, promhttp.HandlerOpts{})))
	p.Mux.HandleFunc("GET /-/healthy", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintln(w, "Healthy.")
	})
	p.Mux.HandleFunc("GET /-/ready", func(w http.ResponseWriter, _ *http.Request) {
		if cause := hooks.NotReady(); cause != "" {
			http.Error(w, cause, http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "Ready.")
	})
	p.Mux.HandleFunc("POST /-/reload", func(w http.ResponseWriter, _ *http.Request) {
		// The cause stays out of the answer, as it may quote the file.
		if !reload() {
			http.Error(w, "The reload failed; the log says why.", http.StatusInternalServerError)
		}
	})
}

// reloader returns a function that reloads and reports how that went.
func reloader(reload func() error, logger *slog.Logger) func() bool {
	successful := promauto.NewGauge(prometheus.GaugeOpts{
		Name: "prometheus_config_last_reload_successful",
		Help: "0 if the last reload failed, else 1.",
	})
	successful.Set(1)
	return func() bool {
		if err := reload(); err != nil {
			successful.Set(0)
			logger.Error("The reload failed", "err", err)
			return false
		}
		successful.Set(1)
		logger.Info("Reloaded the configuration")
		return true
	}
}
