package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

// replayBytes is the largest body that is held, so that it can be sent again when the API server retires a connection.
const replayBytes = 64 << 10

// requestHeaders are all that is forwarded. A list of what is not would miss some credential or override.
var requestHeaders = []string{
	"Accept", "Accept-Encoding", "Cache-Control", "Content-Encoding", "Content-Type", "User-Agent",
	"If-Modified-Since", "If-None-Match", "Range", "Traceparent", "Tracestate",
	"X-Prometheus-Remote-Read-Version", "X-Prometheus-Remote-Write-Version", "X-Prometheus-Scrape-Timeout-Seconds",
}

var errStalled = errors.New("stalled")

// exchange is one request on its way to a service and back.
type exchange struct {
	*Gateway
	service *service
	in      *http.Request
	// ctx ends with errStalled when the stall timer fires.
	ctx       context.Context
	stall     *time.Timer
	connected atomic.Bool
	// bodyFailure is set if the caller's body could not be read.
	bodyFailure atomic.Pointer[failure]
}

func (g *Gateway) forward(w http.ResponseWriter, r *http.Request, s *service, path string) outcome {
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	e := &exchange{Gateway: g, service: s, in: r, stall: time.AfterFunc(g.options.StallTimeout, func() { cancel(errStalled) })}
	defer e.stall.Stop()
	e.ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.connected.Store(true) }})

	out, err := e.request(path)
	if err != nil {
		return outcome{failure: e.blame(err)}
	}
	answer, err := s.cluster.transport.RoundTrip(out)
	if err != nil {
		return outcome{failure: e.blame(err)}
	}
	defer answer.Body.Close()
	return e.answer(w, out.URL, answer)
}

func (e *exchange) request(path string) (*http.Request, error) {
	server := e.service.cluster.server
	out := (&http.Request{
		Method: e.in.Method,
		URL:    &url.URL{Scheme: server.Scheme, Host: server.Host, Path: server.Path + e.service.proxyPath + path, RawQuery: e.in.URL.RawQuery},
		Header: http.Header{"Authorization": e.service.cluster.authorization},
	}).WithContext(e.ctx)
	copyHeaders(out.Header, e.in.Header, e.headers)

	size := e.in.ContentLength
	if size == 0 || out.Method == http.MethodGet || out.Method == http.MethodHead {
		return out, nil
	}
	out.ContentLength, out.Body = size, io.NopCloser(callerBody{e, http.MaxBytesReader(nil, e.in.Body, e.options.MaxRequestBytes)})
	if size < 0 || size > replayBytes {
		return out, nil
	}
	held := make([]byte, size)
	_, err := io.ReadFull(out.Body, held)
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(held)), nil }
	out.Body = io.NopCloser(bytes.NewReader(held))
	return out, err
}

func copyHeaders(to, from http.Header, names []string) {
	for _, name := range names {
		if values, ok := from[name]; ok {
			to[name] = values
		}
	}
}

// callerBody notes its errors, which the transport would report as its own.
type callerBody struct {
	exchange *exchange
	body     io.Reader
}

func (b callerBody) Read(into []byte) (int, error) {
	n, err := b.body.Read(into)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		b.exchange.bodyFailure.Store(b.exchange.tooLarge())
	} else if err != nil && !errors.Is(err, io.EOF) {
		b.exchange.bodyFailure.Store(failed(http.StatusBadRequest, gatewayplan.LinkCaller, "the body did not arrive whole, or not in time"))
	}
	return n, err
}

// blame finds the link at which an exchange broke off.
func (e *exchange) blame(err error) *failure {
	stalled := errors.Is(context.Cause(e.ctx), errStalled)
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case e.bodyFailure.Load() != nil:
		return e.bodyFailure.Load()
	case e.in.Context().Err() != nil:
		return callerLeft
	case stalled && e.connected.Load():
		return failed(http.StatusGatewayTimeout, gatewayplan.LinkService, "the service sent nothing for %s, which is --stall-timeout", e.options.StallTimeout)
	case stalled:
		return failed(http.StatusGatewayTimeout, gatewayplan.LinkAPIServer, "no connection to the API server was made in %s", e.options.StallTimeout)
	case e.connected.Load():
		return failed(http.StatusBadGateway, gatewayplan.LinkAPIServer, "the exchange with the API server broke off: %s", e.quote(err.Error()))
	case network != nil && network.Op == "proxyconnect":
		return failed(http.StatusBadGateway, gatewayplan.LinkAPIServer, "cannot connect to the proxy before the API server: %s", e.quote(network.Err.Error()))
	default:
		return failed(http.StatusBadGateway, gatewayplan.LinkAPIServer, "cannot connect to the API server: %s", e.quote(err.Error()))
	}
}
