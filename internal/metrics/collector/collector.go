// Package collector discovers targets, scrapes them and delivers their samples, as a Config says.
package collector

import (
	"context"
	"errors"
	"net/http"
)

// Collector runs the instances of the last Config.
type Collector struct{}

// New opens the storage.
func New(Options) (*Collector, error) { return nil, errors.ErrUnsupported }

// Run scrapes until ctx ends, then drains the queues.
func (*Collector) Run(context.Context) error { return errors.ErrUnsupported }

// Apply changes the desired state.
func (*Collector) Apply(Config) error { return errors.ErrUnsupported }

// Ready reports whether a Config has been applied.
func (*Collector) Ready() bool { return false }

// ServeTargets answers /api/v1/targets.
func (*Collector) ServeTargets(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusNotImplemented)
}
