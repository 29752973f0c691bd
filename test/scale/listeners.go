//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/golang/snappy"
	"github.com/prometheus/prometheus/prompb"
)

const exposedMetric = "app_requests_total"

// store accepts remote write 1.0, and tells when the sample that is awaited arrives.
type store struct {
	awaited atomic.Pointer[awaitedSample]
}

type awaitedSample struct {
	service string
	arrived chan time.Time
}

// listen answers for every pod, and as the store, until the process ends.
func listen(ctx context.Context) (*store, error) {
	s, pods := &store{}, http.HandlerFunc(servePod)
	var errs []error
	for address, handler := range map[string]http.Handler{storeAddress: s, fmt.Sprint(":", httpNumber): pods, fmt.Sprint(":", statsNumber): pods} {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", address)
		if errs = append(errs, err); err == nil {
			go func() { _ = http.Serve(listener, handler) }()
		}
	}
	return s, errors.Join(errs...)
}

// servePod closes each connection, since idle ones are a cost of scraping and not of discovery.
func servePod(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	w.Header().Set("Connection", "close")
	_, _ = io.WriteString(w, exposedMetric+" 1\n")
}

// expect returns a channel for the time at which the application's own metric arrives.
func (s *store) expect(a app) <-chan time.Time {
	awaited := &awaitedSample{a.name(), make(chan time.Time, 1)}
	s.awaited.Store(awaited)
	return awaited.arrived
}

func (s *store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, readErr := io.ReadAll(r.Body)
	now, awaited := time.Now(), s.awaited.Load()
	data, decodeErr := snappy.Decode(nil, body)
	var write prompb.WriteRequest
	err := errors.Join(readErr, decodeErr)
	if err == nil && awaited != nil && bytes.Contains(data, []byte(awaited.service)) {
		err = write.Unmarshal(data)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	for _, series := range write.Timeseries {
		values := map[string]string{}
		for _, label := range series.Labels {
			values[label.Name] = label.Value
		}
		if values["__name__"] == exposedMetric && values["service"] == awaited.service && s.awaited.CompareAndSwap(awaited, nil) {
			awaited.arrived <- now
		}
	}
}
