package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	remoteapi "github.com/prometheus/client_golang/exp/api/remote"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/storage/remote/azuread"
	"github.com/prometheus/prometheus/storage/remote/googleiam"
	"github.com/prometheus/sigv4"

	"gleaner.dev/gleaner/internal/metrics/dial"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

// client posts to one receiver. A change of configuration makes a new one.
type client struct {
	config    *config.RemoteWriteConfig
	untrusted bool
	routing   TenantRouting
	maxAge    time.Duration
	// samplesIn is set for one destination of each instance, as all are offered the same samples.
	samplesIn prometheus.Counter
	metrics   *destinationMetrics
	// replaced is closed when a new client takes over, to cut short the waits that this one set.
	replaced    chan struct{}
	hasAccepted atomic.Bool
	lastRefusal atomic.Pointer[string]

	mu   sync.Mutex
	http *http.Client
}

// check refuses the settings that can never work.
func check(cfg *config.RemoteWriteConfig, routing TenantRouting, untrusted bool) error {
	switch {
	case (cfg.URL.Scheme != "http" && cfg.URL.Scheme != "https") || cfg.URL.Host == "":
		return errors.New("url must start with http:// or https:// and name a host")
	case untrusted && usesOwnIdentity(cfg):
		return errors.New("only an object in a trusted namespace may use the collector's cloud identity; give sigv4 or azuread its own keys")
	}
	return routing.Validate()
}

func (c *client) isV2() bool { return c.config.ProtobufMessage == remoteapi.WriteV2MessageType }

func (c *client) sendsHistograms() bool { return c.config.SendNativeHistograms || c.isV2() }

func (c *client) sendsMetadataApart() bool { return c.config.MetadataConfig.Send && !c.isV2() }

func (c *client) countIn(counts wire.Counts) {
	if c.samplesIn != nil {
		c.samplesIn.Add(float64(counts.Samples))
	}
}

// without drops and counts the series that match.
func (c *client) without(p wire.Part, reason string, match func(wire.Series) bool) wire.Part {
	kept, dropped := p.Without(match)
	c.metrics.drop(dropped, reason)
	return kept
}

// sleep reports whether the whole time passed, with the client still in use.
func (c *client) sleep(ctx context.Context, duration time.Duration) bool {
	if duration <= 0 {
		return true
	}
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
	case <-c.replaced:
	}
	return false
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

// post makes one attempt, and returns what the receiver has written.
func (c *client) post(ctx context.Context, p *payload, attempt int) (written wire.Counts, err error) {
	c.metrics.lanes.Inc()
	defer c.metrics.lanes.Dec()
	defer prometheus.NewTimer(c.metrics.duration).ObserveDuration()
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(c.config.RemoteTimeout, config.DefaultRemoteWriteConfig.RemoteTimeout)))
	defer cancel()
	httpClient, err := c.connect(ctx)
	if err != nil {
		return written, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.URL.String(), bytes.NewReader(p.body))
	if err != nil {
		return written, dial.Cause(err)
	}
	c.setHeaders(request.Header, p.tenant, attempt)
	response, err := httpClient.Do(request)
	if err != nil {
		return written, dial.Cause(err)
	}
	defer response.Body.Close()
	if c.isV2() {
		return outcomeV2(response, c.config.HTTPClientConfig.ProxyURL.URL)
	}
	if err := outcome(response, c.config.HTTPClientConfig.ProxyURL.URL); err != nil {
		return written, err
	}
	return p.counts, nil
}

func (c *client) setHeaders(header http.Header, to tenant, attempt int) {
	for name, value := range c.config.Headers {
		header.Set(name, value)
	}
	if to.id != "" {
		// A tenant's backlog keeps its header after routing has been turned off.
		header.Set(cmp.Or(c.routing.header(), to.header), to.id)
	}
	contentType, version := "application/x-protobuf", "0.1.0"
	if c.isV2() {
		contentType, version = contentType+";proto="+string(remoteapi.WriteV2MessageType), "2.0.0"
	}
	header.Set("Content-Encoding", "snappy")
	header.Set("Content-Type", contentType)
	header.Set("User-Agent", dial.UserAgent())
	header.Set("X-Prometheus-Remote-Write-Version", version)
	if attempt > 0 {
		header.Set("Retry-Attempt", strconv.Itoa(attempt))
	}
}
