package commonplan

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/prometheus/common/config"
)

// HTTP is a client's settings with their credentials resolved. Prometheus's own type cannot be
// stored, as it masks secrets when encoded. Credentials are bytes, since they need not be UTF-8.
type HTTP struct {
	BasicAuth       *BasicAuth     `json:"basicAuth,omitempty"`
	Authorization   *Authorization `json:"authorization,omitempty"`
	OAuth2          *OAuth2        `json:"oauth2,omitempty"`
	TLS             TLS            `json:"tls,omitzero"`
	Proxy           Proxy          `json:"proxy,omitzero"`
	FollowRedirects *bool          `json:"followRedirects,omitempty"`
	EnableHTTP2     *bool          `json:"enableHTTP2,omitempty"`
}

// BasicAuth is a user name and password.
type BasicAuth struct {
	Username []byte `json:"username,omitempty"`
	Password []byte `json:"password,omitempty"`
}

// Authorization is an Authorization header. The default type is Bearer.
type Authorization struct {
	Type        string `json:"type,omitempty"`
	Credentials []byte `json:"credentials,omitempty"`
	File        string `json:"file,omitempty"`
}

// OAuth2 is a client-credentials grant.
type OAuth2 struct {
	ClientID     string            `json:"clientID"`
	ClientSecret []byte            `json:"clientSecret,omitempty"`
	TokenURL     string            `json:"tokenURL"`
	Scopes       []string          `json:"scopes,omitempty"`
	Params       map[string]string `json:"params,omitempty"`
	TLS          TLS               `json:"tls,omitzero"`
	Proxy        Proxy             `json:"proxy,omitzero"`
}

// TLS holds PEM data, or the names of the collector's files that do.
type TLS struct {
	CA                 string `json:"ca,omitempty"`
	Cert               string `json:"cert,omitempty"`
	Key                string `json:"key,omitempty"`
	CAFile             string `json:"caFile,omitempty"`
	CertFile           string `json:"certFile,omitempty"`
	KeyFile            string `json:"keyFile,omitempty"`
	ServerName         string `json:"serverName,omitempty"`
	InsecureSkipVerify bool   `json:"insecureSkipVerify,omitempty"`
	MinVersion         uint16 `json:"minVersion,omitempty"`
	MaxVersion         uint16 `json:"maxVersion,omitempty"`
}

// Proxy says which proxy to use.
type Proxy struct {
	URL             string              `json:"url,omitempty"`
	NoProxy         string              `json:"noProxy,omitempty"`
	FromEnvironment bool                `json:"fromEnvironment,omitempty"`
	ConnectHeaders  map[string][]string `json:"connectHeaders,omitempty"`
}

// Config lays the settings over the given defaults and validates the result.
func (h HTTP) Config(client config.HTTPClientConfig, env Env) (config.HTTPClientConfig, error) {
	if h.FollowRedirects != nil {
		client.FollowRedirects = *h.FollowRedirects
	}
	if h.EnableHTTP2 != nil {
		client.EnableHTTP2 = *h.EnableHTTP2
	}
	if a := h.BasicAuth; a != nil {
		client.BasicAuth = &config.BasicAuth{Username: string(a.Username), Password: config.Secret(a.Password)}
	}
	if a := h.Authorization; a != nil {
		client.Authorization = &config.Authorization{Type: a.Type, CredentialsFile: a.File, Credentials: config.Secret(a.Credentials)}
	}
	var oauthErr, tlsErr, proxyErr error
	if h.OAuth2 != nil {
		client.OAuth2, oauthErr = h.OAuth2.config(env)
	}
	client.TLSConfig, tlsErr = h.TLS.Config()
	client.ProxyConfig, proxyErr = h.Proxy.config(env)
	if err := errors.Join(oauthErr, tlsErr, proxyErr); err != nil {
		return client, err
	}
	err := client.Validate()
	return client, err
}

func (o OAuth2) config(env Env) (*config.OAuth2, error) {
	tls, tlsErr := o.TLS.Config()
	proxy, proxyErr := o.Proxy.config(env)
	if err := errors.Join(tlsErr, proxyErr); err != nil {
		return nil, fmt.Errorf("oauth2.%w", err)
	}
	return &config.OAuth2{
		ClientID: o.ClientID, ClientSecret: config.Secret(o.ClientSecret), TokenURL: env.Expand(o.TokenURL),
		Scopes: o.Scopes, EndpointParams: o.Params, TLSConfig: tls, ProxyConfig: proxy,
	}, nil
}

// Config returns the settings, validated.
func (t TLS) Config() (config.TLSConfig, error) {
	tls := config.TLSConfig{
		CA: t.CA, Cert: t.Cert, Key: config.Secret(t.Key), CAFile: t.CAFile, CertFile: t.CertFile, KeyFile: t.KeyFile,
		ServerName: t.ServerName, InsecureSkipVerify: t.InsecureSkipVerify,
		MinVersion: config.TLSVersion(t.MinVersion), MaxVersion: config.TLSVersion(t.MaxVersion),
	}
	if err := tls.Validate(); err != nil {
		return tls, fmt.Errorf("tlsConfig: %w", err)
	}
	return tls, nil
}

func (p Proxy) config(env Env) (config.ProxyConfig, error) {
	proxy := config.ProxyConfig{NoProxy: p.NoProxy, ProxyFromEnvironment: p.FromEnvironment}
	if p.URL != "" {
		var err error
		if proxy.ProxyURL.URL, err = ParseURL(env.Expand(p.URL), "http", "https", "socks5", "socks5h"); err != nil {
			return proxy, fmt.Errorf("proxyUrl: %w", err)
		}
	}
	for name, values := range p.ConnectHeaders {
		if proxy.ProxyConnectHeader == nil {
			proxy.ProxyConnectHeader = config.ProxyHeader{}
		}
		for _, value := range values {
			proxy.ProxyConnectHeader[name] = append(proxy.ProxyConnectHeader[name], config.Secret(value))
		}
	}
	err := proxy.Validate()
	return proxy, err
}

// ParseURL reads an absolute URL. Its error leaves the text out, since that may hold a password.
func ParseURL(text string, schemes ...string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || !slices.Contains(schemes, parsed.Scheme) {
		return nil, fmt.Errorf("must be a URL with a host, starting with %s://", strings.Join(schemes, ":// or "))
	}
	return parsed, nil
}

// APIServer is a Kubernetes API other than the collector's own.
type APIServer struct {
	URL  string `json:"url"`
	HTTP HTTP   `json:"http,omitzero"`
}
