package remote

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	remoteapi "github.com/prometheus/client_golang/exp/api/remote"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/storage/remote/azuread"
	"github.com/prometheus/prometheus/storage/remote/googleiam"
	"github.com/prometheus/sigv4"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

// client posts to one receiver. A change of configuration makes a new one.
type client struct {
	*delivery.Link
	config    *config.RemoteWriteConfig
	untrusted bool
	routing   TenantRouting
	maxAge    time.Duration
	// samplesIn is set for one destination of each instance, as all are offered the same samples.
	samplesIn   prometheus.Counter
	metrics     *destinationMetrics
	hasAccepted atomic.Bool
	lastRefusal atomic.Pointer[string]
	refusals    refusals
}

// check refuses the settings that can never work.
func check(cfg *config.RemoteWriteConfig, routing TenantRouting, untrusted bool) error {
	if err := delivery.CheckURL(cfg.URL.URL); err != nil {
		return err
	}
	if untrusted && usesOwnIdentity(cfg) {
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

func usesOwnIdentity(cfg *config.RemoteWriteConfig) bool {
	aws, azure := cfg.SigV4Config, cfg.AzureADConfig
	return cfg.GoogleIAMConfig != nil || (azure != nil && azure.OAuth == nil) ||
		(aws != nil && (aws.AccessKey == "" || aws.SecretKey == "" || aws.Profile != ""))
}

func (c *client) buildHTTP(ctx context.Context) (*http.Client, error) {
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
	return built, err
}

// post makes one attempt, and returns what the receiver has written.
func (c *client) post(ctx context.Context, p *payload, attempt int) (written wire.Counts, err error) {
	c.metrics.lanes.Inc()
	defer c.metrics.lanes.Dec()
	defer prometheus.NewTimer(c.metrics.duration).ObserveDuration()
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(c.config.RemoteTimeout, config.DefaultRemoteWriteConfig.RemoteTimeout)))
	defer cancel()
	response, err := c.Post(ctx, c.headers(p.tenant, attempt), p.body)
	if err != nil {
		return written, err
	}
	defer response.Body.Close()
	if c.isV2() {
		return outcomeV2(response, c.config.HTTPClientConfig.ProxyURL.URL)
	}
	if err := delivery.Outcome(response, c.config.HTTPClientConfig.ProxyURL.URL, maxAnswerBytes); err != nil {
		return written, err
	}
	return p.counts, nil
}

func (c *client) headers(to tenant, attempt int) http.Header {
	header := http.Header{}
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
	header.Set("X-Prometheus-Remote-Write-Version", version)
	if attempt > 0 {
		header.Set("Retry-Attempt", strconv.Itoa(attempt))
	}
	return header
}
