package gateway

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// Options are the gateway's limits.
type Options struct {
	MaxRequestBytes int64
	// MaxServiceRequests bounds the requests in flight to one service, and MaxRequests those to all.
	MaxServiceRequests, MaxRequests int64
	// StallTimeout is how long a cluster may send nothing. A caller may take nothing for twice as long.
	StallTimeout time.Duration
	// PingAfter is the silence after which a connection is pinged, and the time that it has to answer.
	PingAfter time.Duration
	// Headers are forwarded beside the usual ones.
	Headers []string
}

// DefaultOptions outlast Prometheus's own limit of two minutes on a query.
func DefaultOptions() Options {
	return Options{MaxRequestBytes: 16 << 20, MaxServiceRequests: 128, MaxRequests: 512, StallTimeout: 150 * time.Second, PingAfter: 10 * time.Second}
}

// AddFlags registers a flag for each option, with its present value as the default.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	flags.Int64Var(&o.MaxRequestBytes, "max-request-bytes", o.MaxRequestBytes, "Largest body of a request, in `bytes`.")
	flags.Int64Var(&o.MaxServiceRequests, "max-service-requests", o.MaxServiceRequests, "`Number` of requests in flight to one service.")
	flags.Int64Var(&o.MaxRequests, "max-requests", o.MaxRequests,
		fmt.Sprintf("`Number` of requests in flight past which a service gets only %d.", reservedRequests))
	flags.DurationVar(&o.StallTimeout, "stall-timeout", o.StallTimeout, "`Time` for which a cluster may send nothing.")
	flags.DurationVar(&o.PingAfter, "ping-after", o.PingAfter, "`Time` of silence after which a connection is pinged, and that it has to answer.")
	flags.Func("forward-header", "`Name` of a request header to forward too, such as X-Scope-OrgID. May be repeated.", o.addHeader)
}

// Validate refuses limits that would let nothing pass.
func (o *Options) Validate() error {
	if min(o.MaxRequestBytes, o.MaxServiceRequests, o.MaxRequests, int64(o.StallTimeout), int64(o.PingAfter)) <= 0 {
		return errors.New("--max-request-bytes, --max-service-requests, --max-requests, --stall-timeout and --ping-after must be above 0")
	}
	return nil
}

func (o *Options) addHeader(name string) error {
	name = http.CanonicalHeaderKey(name)
	forbidden := []string{
		"Authorization", "Cookie", "Proxy-", "Impersonate-", "X-Remote-", "Sec-Websocket-", "Connection", "Upgrade",
		"Host", "Content-Length", "Transfer-Encoding", "X-Http-Method", "X-Method-Override",
	}
	if !httpguts.ValidHeaderFieldName(name) || slices.ContainsFunc(forbidden, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		return errors.New("it must name a header that carries no credential and changes neither the connection nor the method")
	}
	o.Headers = append(o.Headers, name)
	return nil
}
