package dial

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/prometheus/common/config"
	"github.com/stretchr/testify/require"
)

func TestForbidden(t *testing.T) {
	for _, addr := range strings.Fields(`127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 0.0.0.0 0.1.2.3 :: 169.254.169.254
		fe80::1%eth0 64:ff9b::a9fe:a9fe fd00:ec2::254 fd00:ec2::23%eth0 100.100.100.200 168.63.129.16`) {
		require.True(t, Forbidden(netip.MustParseAddr(addr)), addr)
	}
	for _, addr := range strings.Fields("10.0.0.1 192.168.1.1 100.64.0.1 fd00:10:244::5 203.0.113.7 64:ff9b::cb00:7107") {
		require.False(t, Forbidden(netip.MustParseAddr(addr)), addr)
	}
}

func TestUntrustedClientsStayOffLoopback(t *testing.T) {
	var hits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		hits.Add(1)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"access_token": "t"}`))
	}))
	defer server.Close()
	own, err := url.Parse(server.URL)
	require.NoError(t, err)

	get := func(cfg config.HTTPClientConfig, opts Options, address string) error {
		client, err := NewClient(cfg, opts)
		require.NoError(t, err)
		response, err := client.Get(address)
		if err == nil {
			err = response.Body.Close()
		}
		return err
	}
	for name, cfg := range map[string]config.HTTPClientConfig{
		"direct": {},
		"proxy":  {ProxyConfig: config.ProxyConfig{ProxyURL: config.URL{URL: own}}},
		"oauth2": {OAuth2: &config.OAuth2{ClientID: "id", ClientSecret: "secret", TokenURL: server.URL}},
	} {
		for _, address := range []string{server.URL, "http://localhost:" + own.Port()} {
			require.ErrorContains(t, get(cfg, Options{Untrusted: true}, address), ErrForbidden.Error(), name)
			require.Zero(t, hits.Load(), name)
			require.NoError(t, get(cfg, Options{}, address), name)
			require.Positive(t, hits.Swap(0), name)
		}
	}
	require.NoError(t, get(config.HTTPClientConfig{}, Options{RoundRobin: true}, server.URL))
	require.ErrorIs(t, get(config.HTTPClientConfig{}, Options{RoundRobin: true, Untrusted: true}, server.URL), ErrForbidden)

	_, err = NewClient(config.HTTPClientConfig{}, Options{Untrusted: true, UnixSocket: t.TempDir() + "/socket"})
	require.ErrorIs(t, err, ErrForbidden)
}

func TestATokenEndpointThatHangsDoesNotHoldTheRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		cancel()
		<-release
	}))
	defer server.Close()
	defer close(release)
	client, err := NewClient(config.HTTPClientConfig{OAuth2: &config.OAuth2{ClientID: "id", ClientSecret: "s", TokenURL: server.URL}}, Options{})
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL, http.NoBody)
	require.NoError(t, err)
	_, err = client.Do(request) //nolint:bodyclose // There is no response.
	require.ErrorIs(t, err, context.Canceled)
}

func TestCredentialsStayOutOfMessages(t *testing.T) {
	u, err := url.Parse("https://me:secret@host/probe?key=secret&module=http&target=https://me:secret@site&target=site")
	require.NoError(t, err)
	require.Equal(t, "https://host/probe?key=redacted&module=http&target=redacted&target=site", Redact(u))

	cause := errors.New("refused")
	require.Equal(t, cause, Cause(&url.Error{URL: u.String(), Err: &url.Error{URL: u.String(), Err: cause}}))
}
