package push

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/common/config"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/dial"
)

const (
	// maxBatchSize bounds memory. Loki's own default limit on a message is a quarter of it.
	maxBatchSize = 16 << 20
	// maxAnswerBytes has room for the list of refusals, which is how they are counted.
	maxAnswerBytes = 1 << 20
	// maxUntrustedAnswerBytes is less, as every lane may hold one.
	maxUntrustedAnswerBytes = 16 << 10
	defaultDrainTimeout     = 20 * time.Second
)

// Instance is the clients that share a source of lines.
type Instance struct {
	// ID keeps the instance's queues apart from all others.
	ID      string
	Clients []Client
	// Untrusted guards the clients' dials, and bounds their memory.
	Untrusted bool
	// DrainTimeout bounds how long a client goes on sending after its removal or Close. Zero means 20 s.
	DrainTimeout time.Duration
}

// Client is a store's push endpoint, as logsplan has checked it. Zero values mean Promtail's defaults.
type Client struct {
	URL *url.URL
	// TenantID is for the streams that name none.
	TenantID string
	// ExternalLabels are added to the streams that lack them.
	ExternalLabels map[string]string
	// BatchWait is the longest that a line waits for others.
	BatchWait time.Duration
	// BatchSize is the most bytes in a request before compression, unless it is a single line.
	BatchSize              int
	Timeout                time.Duration
	MinBackoff, MaxBackoff time.Duration
	HTTP                   config.HTTPClientConfig
}

func (c Client) withDefaults() Client {
	c.BatchWait = cmp.Or(c.BatchWait, time.Second)
	c.BatchSize = min(cmp.Or(c.BatchSize, 1<<20), maxBatchSize)
	c.Timeout = cmp.Or(c.Timeout, 10*time.Second)
	c.MinBackoff = cmp.Or(c.MinBackoff, 500*time.Millisecond)
	c.MaxBackoff = cmp.Or(c.MaxBackoff, 5*time.Minute)
	return c
}

// nameOf recognises a client by its address, or else by its account. Clients that differ in neither
// are told apart by their order.
func nameOf(instanceID string, c Client, taken []delivery.Name) delivery.Name {
	user := ""
	if auth := c.HTTP.BasicAuth; auth != nil {
		user = auth.Username
	}
	account := fmt.Sprintf("%q %q", c.TenantID, user)
	name := delivery.Name{Instance: delivery.Hash(instanceID), Receiver: delivery.Hash(c.URL.Redacted()), Trait: delivery.Hash(account)}
	for slices.Contains(taken, name) {
		name.Trait = delivery.Hash(name.Trait)
	}
	return name
}

// client posts to one store. A change of configuration makes a new one.
type client struct {
	Client
	*delivery.Link
	untrusted bool
	// draining turns batchWait off.
	draining bool
	metrics  *hostMetrics
	refusal  atomic.Pointer[string]
}

func newClient(settings Client, untrusted bool, metrics *hostMetrics) *client {
	link := delivery.NewLink(settings.URL, func(context.Context) (*http.Client, error) {
		return dial.NewClient(settings.HTTP, dial.Options{Untrusted: untrusted})
	})
	return &client{Client: settings, Link: link, untrusted: untrusted, metrics: metrics}
}

// post makes one attempt. It returns the status of an answer, or -1 without one.
func (c *client) post(ctx context.Context, tenant string, body []byte) (code int, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	began := time.Now()
	defer func() { c.metrics.duration.WithLabelValues(strconv.Itoa(code)).Observe(time.Since(began).Seconds()) }()
	header := http.Header{"Content-Type": {"application/x-protobuf"}}
	if tenant = cmp.Or(tenant, c.TenantID); tenant != "" {
		header.Set("X-Scope-OrgID", tenant)
	}
	response, err := c.Post(ctx, header, body)
	if err != nil {
		return -1, err
	}
	defer response.Body.Close()
	limit := int64(maxAnswerBytes)
	if c.untrusted {
		limit = maxUntrustedAnswerBytes
	}
	return response.StatusCode, delivery.Outcome(response, c.HTTP.ProxyURL.URL, limit)
}
