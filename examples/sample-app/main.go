// Command sample-app is the application that the examples monitor. It counts the requests it serves.
package main

import (
	"log"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

func main() {
	requests := promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "sample_requests_total",
		Help: "Requests to the front page, by status code.",
	}, []string{"code"})
	frontPage := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("Hello. The metrics are at /metrics.\n"))
	})

	mux := http.NewServeMux()
	mux.Handle("/", promhttp.InstrumentHandlerCounter(requests, frontPage))
	mux.Handle("/metrics", promhttp.Handler())
	server := http.Server{Addr: ":8080", Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
