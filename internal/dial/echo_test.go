package dial

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/prometheus/common/config"
	"github.com/stretchr/testify/require"
)

// ask makes a request with a real client, to a server that answers so.
func ask(t *testing.T, settings func(server *url.URL) config.HTTPClientConfig, query string, answer http.HandlerFunc) (Sent, string, error) {
	server := httptest.NewServer(answer)
	defer server.Close()
	address, err := url.Parse(server.URL)
	require.NoError(t, err)
	cfg := settings(address)
	client, err := NewClient(cfg, Options{})
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+query, nil)
	require.NoError(t, err)
	response, err := client.Do(request)
	if err != nil {
		return nil, "", Cause(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return SentFor(response, cfg.ProxyURL.URL), string(body), err
}

func anonymous(*url.URL) config.HTTPClientConfig { return config.HTTPClientConfig{} }

func TestAnEchoedRequestIsMasked(t *testing.T) {
	sent, answer, err := ask(t, func(server *url.URL) (cfg config.HTTPClientConfig) {
		server.User = url.UserPassword("me", "for the proxy")
		cfg.ProxyURL, cfg.BasicAuth = config.URL{URL: server}, &config.BasicAuth{Username: "me", Password: "for the server"}
		return cfg
	}, "?key=a%2Fkey&module=http", func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		fmt.Fprintln(w, "no:", password, r.Header.Get("Authorization"), r.Header.Get("Proxy-Authorization"), r.URL.RawQuery, r.FormValue("key"))
	})
	require.NoError(t, err)
	require.Equal(t, "no: redacted redacted Basic redacted key=redacted&module=http redacted\n", sent.Mask(answer))

	parsing := fmt.Errorf(`%w while parsing: "for the s\"er"`, io.ErrUnexpectedEOF)
	require.EqualError(t, sent.HideQuotations(parsing), "unexpected EOF while parsing: (text hidden)")
	require.ErrorIs(t, sent.HideQuotations(parsing), io.ErrUnexpectedEOF)
	sent, _, err = ask(t, anonymous, "?module=http", http.NotFound)
	require.NoError(t, err)
	require.Equal(t, parsing, sent.HideQuotations(parsing))
}

func TestLibrariesQuoteNoAnswer(t *testing.T) {
	withOAuth2 := func(server *url.URL) config.HTTPClientConfig {
		return config.HTTPClientConfig{OAuth2: &config.OAuth2{ClientID: "me", ClientSecret: "hunter2", TokenURL: server.String()}}
	}
	const refusal = "HTTP/1.1 401 Unauthorized\r\nConnection: close\r\nContent-Type: application/json\r\n\r\n"
	for _, c := range []struct {
		settings     func(*url.URL) config.HTTPClientConfig
		answer, kept string
	}{
		{anonymous, "hunter2\r\n", "malformed HTTP response"},
		{anonymous, "GET hunter2\r\n", "malformed HTTP status code"},
		{anonymous, "HTTP/1.1 200 OK\r\nhunter2\r\n\r\n", "malformed MIME header"},
		{withOAuth2, refusal + "no such secret:\nhunter2", "401 Unauthorized"},
		{withOAuth2, refusal + `{"error": "invalid_client", "error_description": "not hunter2"}`, "invalid_client"},
	} {
		_, _, err := ask(t, c.settings, "", func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(connection, c.answer)
				_ = connection.Close()
			}
		})
		require.ErrorContains(t, WithoutAnswer(err), c.kept)
		require.NotContains(t, WithoutAnswer(err).Error(), "hunter2")
	}
}
