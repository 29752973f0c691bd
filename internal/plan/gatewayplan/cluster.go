// Package gatewayplan is the operator's contract with the gateway: the units of its plan, the URLs
// that it serves, and how it reports a failure. The plan's format version covers these types.
package gatewayplan

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// Ref names a RemoteCluster.
type Ref struct {
	Namespace string
	Name      string
}

const unitPrefix = "clusters/"

// Unit is the name of the cluster's unit in the plan, and its part of the gateway's URLs.
func (r Ref) Unit() string { return unitPrefix + r.Namespace + "/" + r.Name }

// RefOf is the inverse of Unit. It reports false for a unit that is not a cluster's.
func RefOf(unit string) (Ref, bool) {
	rest, isCluster := strings.CutPrefix(unit, unitPrefix)
	parts := strings.Split(rest, "/")
	if !isCluster || len(parts) != 2 {
		return Ref{}, false
	}
	return Ref{Namespace: parts[0], Name: parts[1]}, true
}

// Path is where the gateway serves one of the cluster's services. It has no final slash.
func (r Ref) Path(service string) string { return "/" + r.Unit() + "/" + service }

// Cluster is the unit of one remote cluster.
type Cluster struct {
	// Server is the API server's https URL. It may have a path.
	Server string `json:"server"`
	// CA is PEM. Empty means the system's roots.
	CA                 []byte `json:"ca,omitempty"`
	ServerName         string `json:"serverName,omitempty"`
	InsecureSkipVerify bool   `json:"insecureSkipVerify,omitempty"`
	// ProxyURL is an http, https or socks5 proxy. Empty means that of the gateway's environment.
	ProxyURL string `json:"proxyURL,omitempty"`
	// Token is a ServiceAccount's, never the administrator's.
	Token string `json:"token"`
	// Expires is when the API server stops taking Token.
	Expires  time.Time `json:"expires,omitzero"`
	Services []Service `json:"services"`
}

// Validate refuses what the gateway would refuse. Its errors hold no credential.
func (c *Cluster) Validate() error {
	_, serverErr := c.ServerURL()
	_, proxyErr := c.Proxy()
	_, tlsErr := c.TLS()
	errs := []error{serverErr, proxyErr, tlsErr}
	if c.Token == "" || !httpguts.ValidHeaderFieldValue(c.Token) {
		errs = append(errs, errors.New("the token is empty or cannot stand in a header"))
	}
	for i, service := range c.Services {
		if err := service.Validate(); err != nil {
			errs = append(errs, fmt.Errorf("service %q: %w", service.Name, err))
		}
		if slices.ContainsFunc(c.Services[:i], func(other Service) bool { return other.Name == service.Name }) {
			errs = append(errs, fmt.Errorf("two services are named %q: rename one", service.Name))
		}
	}
	return errors.Join(errs...)
}

// ServerURL parses Server. The path has no final slash.
func (c *Cluster) ServerURL() (*url.URL, error) {
	server, err := url.Parse(strings.TrimRight(c.Server, "/"))
	if err != nil || server.Scheme != "https" || server.Hostname() == "" || server.User != nil || server.RawQuery != "" || server.Fragment != "" {
		return nil, errors.New("the server must be https://HOST[:PORT][/PATH], since a token is sent to it")
	}
	return server, nil
}

// Proxy parses ProxyURL, and returns nil for an empty one.
func (c *Cluster) Proxy() (*url.URL, error) {
	if c.ProxyURL == "" {
		return nil, nil
	}
	proxy, err := url.Parse(c.ProxyURL)
	if err != nil || proxy.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) {
		return nil, errors.New("proxy-url must be an http, https or socks5 URL")
	}
	return proxy, nil
}

// TLS returns the settings by which to verify the API server.
func (c *Cluster) TLS() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: c.ServerName, InsecureSkipVerify: c.InsecureSkipVerify}
	if len(c.CA) > 0 {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(c.CA) {
			return nil, errors.New("the certificate authority holds no PEM certificate")
		}
	}
	return config, nil
}
