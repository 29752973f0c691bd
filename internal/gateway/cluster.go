package gateway

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

const (
	connectTimeout = 10 * time.Second
	idleTimeout    = 90 * time.Second
	// maxFrameBytes is memory that a connection keeps.
	maxFrameBytes  = 64 << 10
	maxHeaderBytes = 64 << 10
)

// cluster is one version of a remote cluster's unit. Each has its own connections, so none waits for another.
type cluster struct {
	*gatewayplan.Cluster
	unit          []byte
	server        *url.URL
	transport     *http.Transport
	authorization []string
	services      map[string]*service
}

// service is a cluster's service, with what each request to it needs.
type service struct {
	gatewayplan.Service
	cluster   *cluster
	endpoints []gatewayplan.Endpoints
	// publicPath is the service's root on the gateway, and proxyPath that on the API server.
	publicPath, proxyPath string
	meter                 *meter
}

// newCluster keeps the connections and counts of the version before, which may be nil.
func (g *Gateway) newCluster(name string, unit []byte, before *cluster) (*cluster, error) {
	settings, err := plan.Decode[gatewayplan.Cluster](unit)
	if err != nil {
		return nil, err
	}
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	c := &cluster{Cluster: settings, unit: unit, authorization: []string{"Bearer " + settings.Token}, services: map[string]*service{}}
	if c.server, err = settings.ServerURL(); err != nil {
		return nil, err
	}
	if before != nil && c.connectsAs(before) {
		c.transport = before.transport
	} else if c.transport, err = g.newTransport(settings); err != nil {
		return nil, err
	}
	for _, spec := range settings.Services {
		s := &service{
			Service: spec, cluster: c, endpoints: spec.Endpoints(), publicPath: "/" + name + "/" + spec.Name,
			proxyPath: "/api/v1/namespaces/" + spec.Namespace + "/services/" + spec.ProxyName() + "/proxy" + spec.PathPrefix,
		}
		if before != nil && before.services[spec.Name] != nil {
			s.meter = before.services[spec.Name].meter
		} else {
			s.meter = newMeter(name, spec.Name)
		}
		c.services[spec.Name] = s
	}
	return c, nil
}

func (c *cluster) connectsAs(other *cluster) bool {
	return c.Server == other.Server && bytes.Equal(c.CA, other.CA) && c.ServerName == other.ServerName &&
		c.InsecureSkipVerify == other.InsecureSkipVerify && c.ProxyURL == other.ProxyURL
}

func (g *Gateway) newTransport(settings *gatewayplan.Cluster) (*http.Transport, error) {
	tlsConfig, err := settings.TLS()
	if err != nil {
		return nil, err
	}
	proxy, err := settings.Proxy()
	if err != nil {
		return nil, err
	}
	return &http.Transport{
		Proxy: http.ProxyURL(proxy), OnProxyConnectResponse: checkTunnel,
		DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext,
		// A dial outlives the request that began it, so the limits on requests do not bound them.
		MaxConnsPerHost: int(g.options.MaxRequests), MaxIdleConnsPerHost: int(g.options.MaxServiceRequests), IdleConnTimeout: idleTimeout,
		TLSClientConfig: tlsConfig, TLSHandshakeTimeout: connectTimeout,
		DisableCompression: true, MaxResponseHeaderBytes: maxHeaderBytes,
		ForceAttemptHTTP2: true,
		HTTP2: &http.HTTP2Config{
			SendPingTimeout: g.options.PingAfter, PingTimeout: g.options.PingAfter, WriteByteTimeout: 2 * g.options.PingAfter,
			// A stream's window stays at the 4 MiB that kubectl has, as an answer moves no more for each round trip.
			MaxReadFrameSize: maxFrameBytes,
		},
	}, nil
}

// checkTunnel names the proxy, whose bare "Forbidden" would be taken for the API server's.
func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
	if answer.StatusCode != http.StatusOK {
		return fmt.Errorf("the proxy before it refused the tunnel with status %d", answer.StatusCode)
	}
	return nil
}

// check returns why a call does not pass, or nil.
func (s *service) check(method, path string) *failure {
	for _, endpoints := range s.endpoints {
		if !endpoints.Match(method, path) {
			continue
		}
		if s.Allow.Passes(endpoints) {
			return nil
		}
		return failed(http.StatusForbidden, gatewayplan.LinkPolicy, "%.20s %.200q passes only where the cluster allows %q", method, path, endpoints.Needs)
	}
	return failed(http.StatusForbidden, gatewayplan.LinkPolicy,
		"%.20s %.200q is not among the calls of kind %s: if every caller may make it, add it to the service's readPaths or queryPaths", method, path, s.Kind)
}

func (c *cluster) serviceNames() string {
	names := make([]string, len(c.Services))
	for i, s := range c.Services {
		names[i] = s.Name
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
