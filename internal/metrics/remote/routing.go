package remote

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

const defaultTenantHeader = "X-Scope-OrgID"

var (
	headerPattern = regexp.MustCompile(`^[0-9A-Za-z_-]+$`)
	// takenHeaders belong to HTTP, to authentication or to the protocol.
	takenHeaders = regexp.MustCompile(`^(host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|cookie|user-agent|` +
		`accept-encoding|retry-attempt|(proxy-)?authorization|(content|x-amz|x-prometheus)-.*)$`)

	errInvalidTenant  = errors.New("a tenant ID has at most 150 letters, digits and !-_.*'() and is not ., .. or __mimir_cluster")
	errTooManyTenants = fmt.Errorf("a destination has at most %d tenants at a time", delivery.MaxTenants)
)

// TenantRouting sends each series to the tenant that one of its labels names.
type TenantRouting struct {
	// Label is read after write relabelling. Empty turns routing off.
	Label string
	// Header carries the tenant. Empty means X-Scope-OrgID.
	Header string
}

// Validate refuses a header that cannot carry a tenant.
func (t TenantRouting) Validate() error {
	switch {
	case t.Header == "":
		return nil
	case t.Label == "":
		return errors.New("a tenant header needs a tenant label; set the label, or put a fixed tenant in headers")
	case !headerPattern.MatchString(t.Header) || takenHeaders.MatchString(strings.ToLower(t.Header)):
		return fmt.Errorf("the tenant header %q is invalid or has another use; choose one such as %s", t.Header, defaultTenantHeader)
	}
	return nil
}

// header is empty if routing is off.
func (t TenantRouting) header() string {
	if t.Label == "" {
		return ""
	}
	return cmp.Or(t.Header, defaultTenantHeader)
}

// tenant is whom a block is for. The zero value leaves that to the destination's own headers.
type tenant struct{ id, header string }

// route cuts a part into runs of series that have the same tenant. It needs the filling lock, as do
// the methods below.
func (d *Destination) route(c *client, p wire.Part) {
	var id []byte
	run, start := p.Empty(), 0
	for series, end := range p.Series() {
		next := series.Label(c.routing.Label)
		if string(next) != string(id) && len(run.Data) > 0 {
			d.fillTenant(c, id, run)
			run, start = p.Empty(), start+len(run.Data)
		}
		id, run.Data = next, p.Data[start:end]
		run.Count(series)
	}
	if len(run.Data) > 0 {
		d.fillTenant(c, id, run)
	}
}

func (d *Destination) fillTenant(c *client, id []byte, run wire.Part) {
	s := d.main
	if len(id) > 0 {
		if s = d.byTenant[string(id)]; s == nil {
			s = d.admit(c, string(id), run.Counts)
		}
	}
	if s == nil {
		return
	}
	if c.sendsMetadataApart() {
		for series := range run.Series() {
			if name := series.Label(model.MetricNameLabel); !s.names[string(name)] {
				s.names[string(name)] = true
			}
		}
	}
	d.fill(c, s, run)
}

// admit returns the stream of a tenant that has had no samples lately, or counts them as dropped.
func (d *Destination) admit(c *client, id string, counts wire.Counts) *stream {
	if !delivery.ValidTenant(id) {
		c.metrics.drop(counts, reasonInvalidTenant)
		d.warn("Dropped samples whose tenant label is invalid", errInvalidTenant)
		return nil
	}
	key := delivery.Hash(id)
	s := d.streams[key]
	if s == nil {
		if len(d.streams) > d.limits.tenants { // One of them is the main stream.
			c.metrics.drop(counts, reasonTooManyTenants)
			d.warn("Dropped the samples of a new tenant", errTooManyTenants)
			return nil
		}
		s = d.startStream(key)
	}
	s.tenantID, d.byTenant[id] = id, s
	return s
}

// retireWhenIdle ends a tenant's stream, and deletes its queue, once it has had nothing to do for a while.
func (d *Destination) retireWhenIdle(s *stream, key string) {
	ticker := time.NewTicker(d.limits.idle)
	defer ticker.Stop()
	for {
		select {
		case <-d.ctx.Done():
			return
		case <-ticker.C:
			if d.retire(s, key) {
				return
			}
		}
	}
}

func (d *Destination) retire(s *stream, key string) bool {
	d.filling.Lock()
	defer d.filling.Unlock()
	used := s.used
	s.used = false
	if used || len(s.parts) > 0 || !s.queue.RemoveIfEmpty() {
		return false
	}
	delete(d.streams, key)
	delete(d.byTenant, s.tenantID)
	return true
}
