package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	remoteapi "github.com/prometheus/client_golang/exp/api/remote"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/storage/remote/azuread"
	"github.com/prometheus/prometheus/storage/remote/googleiam"
	"github.com/prometheus/sigv4"

	"gleaner.dev/gleaner/internal/metrics/dial"
)

const (
	maxAnswerBytes = 256
	maxRetryAfter  = 10 * time.Minute
)

// client posts to one receiver. A change of configuration makes a new one.
type client struct {
	config    *config.RemoteWriteConfig
	untrusted bool
	maxAge    time.Duration
	metrics   *destinationMetrics
	// replaced is closed when a new client takes over, to cut short the waits that this one set.
	replaced chan struct{}

	mu   sync.Mutex
	http *http.Client
}

// check refuses the settings that can never work.
func check(cfg *config.RemoteWriteConfig, untrusted bool) error {
	switch {
	case cfg.ProtobufMessage == remoteapi.WriteV2MessageType:
		return fmt.Errorf("protobuf_message: remote write 2.0 is not supported; use %s", remoteapi.WriteV1MessageType)
	case cfg.ConvertNHCBToClassic:
		return errors.New("convert_nhcb_to_classic is not supported; remove it, as classic histograms are sent as they are")
	case untrusted && usesOwnIdentity(cfg):
		return errors.New("only an object in a trusted namespace may use the collector's cloud identity; give sigv4 or azuread its own keys")
	}
	return nil
}

func usesOwnIdentity(cfg *config.RemoteWriteConfig) bool {
	aws, azure := cfg.SigV4Config, cfg.AzureADConfig
	return cfg.GoogleIAMConfig != nil || (azure != nil && azure.OAuth == nil) ||
		(aws != nil && (aws.AccessKey == "" || aws.SecretKey == "" || aws.Profile != ""))
}

// connect builds the HTTP client, trying again on each call until the files it needs are there.
func (c *client) connect(ctx context.Context) (*http.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.http != nil {
		return c.http, nil
	}
	cfg := c.config
	built, err := dial.NewClient(cfg.HTTPClientConfig, dial.Options{Untrusted: c.untrusted, RoundRobin: cfg.RoundRobinDNS})
	switch {
	case err != nil:
	case cfg.SigV4Config != nil:
		built.Transport, err = sigv4.NewSigV4RoundTripper(cfg.SigV4Config, built.Transport, sigv4.WithContext(ctx))
	case cfg.AzureADConfig != nil:
		built.Transport, err = azuread.NewAzureADRoundTripper(cfg.AzureADConfig, built.Transport)
	case cfg.GoogleIAMConfig != nil:
		built.Transport, err = googleiam.NewRoundTripper(cfg.GoogleIAMConfig, built.Transport)
	}
	if err != nil {
		return nil, err
	}
	c.http = built
	return built, nil
}

func (c *client) close() {
	close(c.replaced)
	// A client that is still being built has no connections.
	if c.mu.TryLock() {
		defer c.mu.Unlock()
		if c.http != nil {
			c.http.CloseIdleConnections()
		}
	}
}

// statusError is an answer other than success.
type statusError struct {
	code       int
	answer     string
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("server returned HTTP status %d %s: %s", e.code, http.StatusText(e.code), e.answer), ": ")
}

// refusesData reports whether the receiver objects to what was sent. Any other status is an outage
// or a mistake in the configuration, and the data is held.
func (e *statusError) refusesData() bool {
	switch e.code {
	case http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

// post makes one attempt with a compressed request.
func (c *client) post(ctx context.Context, body []byte, attempt int) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(c.config.RemoteTimeout, config.DefaultRemoteWriteConfig.RemoteTimeout)))
	defer cancel()
	httpClient, err := c.connect(ctx)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.URL.String(), bytes.NewReader(body))
	if err != nil {
		return dial.Cause(err)
	}
	for name, value := range c.config.Headers {
		request.Header.Set(name, value)
	}
	request.Header.Set("Content-Encoding", "snappy")
	request.Header.Set("Content-Type", "application/x-protobuf")
	request.Header.Set("User-Agent", dial.UserAgent())
	request.Header.Set("X-Prometheus-Remote-Write-Version", "0.1.0")
	if attempt > 0 {
		request.Header.Set("Retry-Attempt", strconv.Itoa(attempt))
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return dial.Cause(err)
	}
	defer response.Body.Close()
	return outcome(response)
}

func outcome(response *http.Response) error {
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10)) // Read so that the connection is kept.
	switch {
	case response.Request != nil && response.Request.Method != http.MethodPost:
		// A login page, say, would answer 200 without having seen the data.
		return errors.New("the receiver redirected the request in a way that drops its body; use the final URL")
	case response.StatusCode/100 == 2:
		return nil
	}
	failure := &statusError{code: response.StatusCode, retryAfter: retryAfter(response.Header.Get("Retry-After"))}
	// Answers about credentials or the URL tend to repeat them.
	if failure.refusesData() || failure.code == http.StatusTooManyRequests || failure.code >= http.StatusInternalServerError {
		failure.answer = strings.TrimSpace(strings.ToValidUTF8(string(answer[:min(len(answer), maxAnswerBytes)]), ""))
	}
	return failure
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(time.Until(at), maxRetryAfter)
	}
	return 0
}
