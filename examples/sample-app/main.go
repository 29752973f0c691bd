// Command sample-app is the application that the examples monitor. It counts and logs the requests it serves.
package main

import (
	"log"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

func main() {
	logger := slog.New(slog.NewJSONHandler(os.Stdout, nil))
	requests := promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "sample_requests_total",
		Help: "Requests to the front page, by status code.",
	}, []string{"code"})
	frontPage := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		logger.Info("Served the front page", "path", r.URL.Path, "client", r.UserAgent())
		_, _ = w.Write([]byte("Hello. The metrics are at /metrics.\n"))
	})

	mux := http.NewServeMux()
	mux.Handle("/", promhttp.InstrumentHandlerCounter(requests, frontPage))
	mux.Handle("/metrics", promhttp.Handler())
	server := http.Server{Addr: ":8080", Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
