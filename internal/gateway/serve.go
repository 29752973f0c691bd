package gateway

import (
	"net/http"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

// reservedRequests may be in flight to a service however many others have, so that dead clusters starve no live one.
const reservedRequests = 8

// What a cluster sends must not run as a page of the gateway's, which a browser would give its credentials.
var (
	noSniffing = []string{"nosniff"}
	sandbox    = []string{"sandbox; default-src 'none'"}
)

// outcome is how a request ended. With a code, an answer has been begun.
type outcome struct {
	code    int
	bytes   int64
	failure *failure
}

// ServeHTTP answers one caller.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	w.Header()["X-Content-Type-Options"], w.Header()["Content-Security-Policy"] = noSniffing, sandbox
	var ended outcome
	meter := g.unrouted
	s, path, refusal := g.route(r)
	if ended.failure = refusal; refusal == nil {
		meter, ended = s.meter, g.serve(w, r, s, path)
	}

	cutShort := ended.failure != nil && ended.code != 0
	if ended.code == 0 {
		ended.code = ended.failure.code
		ended.failure.write(w)
	}
	meter.count(ended, time.Since(began))
	if f := ended.failure; f != nil && f.isRemote() {
		meter.warning.Do(func() { g.logger.Warn("A request failed", "service", s.publicPath, "link", f.link, "err", f.message) })
	} else if f != nil {
		g.logger.Debug("A request was refused", "caller", r.RemoteAddr, "link", f.link, "err", f.message)
	}
	if cutShort {
		panic(http.ErrAbortHandler) // Else the caller would take part of an answer for the whole.
	}
}

// route authenticates first, so that a stranger learns nothing of the clusters.
func (g *Gateway) route(r *http.Request) (*service, string, *failure) {
	current := g.routes.Load()
	switch {
	case current == nil:
		return nil, "", failed(http.StatusServiceUnavailable, gatewayplan.LinkRoute, "the gateway has no plan from the operator yet")
	case !current.callers.admit(r):
		return nil, "", failed(http.StatusUnauthorized, gatewayplan.LinkCaller, "give one of the gateway's tokens, as a bearer token or as the password")
	case !isPlain(r.URL) || strings.Contains(r.URL.RawQuery, " "):
		return nil, "", failed(http.StatusBadRequest, gatewayplan.LinkCaller,
			`the URL is ambiguous: its path may have no empty or dot segment, encoded slash, control character or any of %% \ ; ? #`)
	}
	t, ok := split(r.URL.Path)
	c := current.clusters[t.cluster]
	switch {
	case !ok:
		return nil, "", failed(http.StatusNotFound, gatewayplan.LinkRoute, "a path begins with /clusters/NAMESPACE/NAME/SERVICE")
	case c == nil && current.unusable[t.cluster] != nil:
		return nil, "", failed(http.StatusServiceUnavailable, gatewayplan.LinkRoute, "the gateway cannot use the route to %s: its log says why", t.cluster)
	case c == nil:
		return nil, "", failed(http.StatusNotFound, gatewayplan.LinkRoute, "the gateway has no route to %.400q: see that object's status", t.cluster)
	case c.services[t.service] == nil:
		return nil, "", failed(http.StatusNotFound, gatewayplan.LinkRoute, "%s has no service %.70q, only: %s", t.cluster, t.service, c.serviceNames())
	}
	return c.services[t.service], t.path, nil
}

func (g *Gateway) serve(w http.ResponseWriter, r *http.Request, s *service, path string) outcome {
	if refusal := g.check(r, s, path); refusal != nil {
		return outcome{failure: refusal}
	}
	own, all := s.meter.inFlight.Add(1), g.inFlight.Add(1)
	defer s.meter.inFlight.Add(-1)
	defer g.inFlight.Add(-1)
	if own > g.options.MaxServiceRequests || own > reservedRequests && all > g.options.MaxRequests {
		return outcome{failure: failed(http.StatusTooManyRequests, gatewayplan.LinkGateway,
			"%d requests to this service have not ended, and %d to all: see --max-service-requests and --max-requests", own-1, all-1)}
	}
	return g.forward(w, r, s, path)
}

func (g *Gateway) check(r *http.Request, s *service, path string) *failure {
	// Some clients offer h2c on every request, and go on without it.
	if upgrade := r.Header.Get("Upgrade"); upgrade != "" && upgrade != "h2c" {
		return failed(http.StatusForbidden, gatewayplan.LinkPolicy, "the gateway passes no WebSocket or other upgrade")
	}
	if r.ContentLength > g.options.MaxRequestBytes {
		return g.tooLarge()
	}
	return s.check(r.Method, path)
}

func (g *Gateway) tooLarge() *failure {
	return failed(http.StatusRequestEntityTooLarge, gatewayplan.LinkCaller, "the body is larger than %d bytes, which is --max-request-bytes", g.options.MaxRequestBytes)
}
