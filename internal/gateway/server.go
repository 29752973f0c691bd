package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Server puts a Gateway on the network.
type Server struct {
	Gateway *Gateway
	Metrics prometheus.Gatherer
	// CertFile and KeyFile are empty for plain HTTP.
	CertFile, KeyFile string
	// ShutdownDelay is how long new requests are still served, while the Service forgets the pod.
	// ShutdownTimeout is how long those in flight then have.
	ShutdownDelay, ShutdownTimeout time.Duration
}

// Run serves callers on one listener, and metrics and health on the other, until ctx ends and they have drained.
func (s *Server) Run(ctx context.Context, callers, web net.Listener) error {
	logger := s.Gateway.logger
	front := s.newServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() != nil {
			w.Header().Set("Connection", "close") // The caller's next request goes to another replica.
		}
		s.Gateway.ServeHTTP(w, r)
	}))
	serve := func() error { return front.Serve(callers) }
	if s.CertFile != "" || s.KeyFile != "" {
		var err error
		if front.TLSConfig, err = reloadingTLS(s.CertFile, s.KeyFile, logger); err != nil {
			return err
		}
		serve = func() error { return front.ServeTLS(callers, "", "") }
	}
	pages := s.newServer(s.pages(ctx))
	defer pages.Close()
	defer front.Close()

	stopped := make(chan error, 2)
	go func() { stopped <- serve() }()
	go func() { stopped <- pages.Serve(web) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	logger.Info("Draining")
	time.Sleep(s.ShutdownDelay)
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.ShutdownTimeout)
	defer cancel()
	if front.Shutdown(drain) != nil {
		logger.Warn("Cutting off the requests that outlasted --shutdown-timeout", "requests", s.Gateway.inFlight.Load())
	}
	return nil
}

func (s *Server) newServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute,
		// Longer than Go's and Grafana's clients keep a connection, so that it is they who close it.
		IdleTimeout:    5 * time.Minute,
		MaxHeaderBytes: 256 << 10, // A query may stand in the URL.
		// Any stranger's failed handshake is an entry.
		ErrorLog: slog.NewLogLogger(s.Gateway.logger.Handler(), slog.LevelDebug),
	}
}

func (s *Server) pages(running context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.Metrics, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	mux.HandleFunc("GET /-/healthy", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "Healthy.") })
	mux.HandleFunc("GET /-/ready", func(w http.ResponseWriter, _ *http.Request) {
		switch {
		case running.Err() != nil:
			http.Error(w, "Shutting down.", http.StatusServiceUnavailable)
		case !s.Gateway.Ready():
			http.Error(w, "Waiting for the operator's plan.", http.StatusServiceUnavailable)
		default:
			_, _ = fmt.Fprintln(w, "Ready.")
		}
	})
	return mux
}
