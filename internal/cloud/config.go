package cloud

import (
	"context"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/time/rate"
	"k8s.io/client-go/rest"
)

// The names of the providers.
const (
	AWS          = "aws"
	GCE          = "gce"
	Azure        = "azure"
	OpenStack    = "openstack"
	Hetzner      = "hetzner"
	DigitalOcean = "digitalocean"
	Scaleway     = "scaleway"
	Linode       = "linode"
	ClusterAPI   = "clusterapi"
	Static       = "static"
)

// Names lists every provider.
var Names = []string{AWS, GCE, Azure, OpenStack, Hetzner, DigitalOcean, Scaleway, Linode, ClusterAPI, Static}

// Config chooses a provider and says where it is to look. It holds no cloud credential.
type Config struct {
	Provider string
	// Cluster is the name in the instances' cluster tag.
	Cluster string
	// Scope holds a region, a project, resource groups, zones or a namespace, as the provider needs.
	Scope []string
	// Endpoint replaces the address of the cloud's API.
	Endpoint string
	// Inventory is the static provider's file.
	Inventory string
	// Kubeconfig is a file that leads to the cluster with the Machines. Without it they are in Home.
	Kubeconfig string
	Home       *rest.Config
	// HTTP carries every call to the cloud.
	HTTP *http.Client
}

// Opener makes a provider, which may use ctx for as long as it lives.
type Opener func(ctx context.Context, config Config) (Provider, error)

const (
	callsPerSecond = 4 // DigitalOcean allows 250 a minute. Linode's 200 is for pages, which hold 500 instances each.
	callBurst      = 100
	callTimeout    = time.Minute
	longestWait    = time.Minute
	retries        = 2
)

// NewHTTPClient paces calls, and repeats one that was throttled or failed, obeying Retry-After, so that
// a long listing need not start again. The SDKs' own retries are turned off in its favour. GCE's refusal, a
// 403, is not repeated, as its quotas refill by the minute.
// It calls count before each request that it sends.
func NewHTTPClient(transport http.RoundTripper, count func()) *http.Client {
	client := retryablehttp.NewClient()
	client.Logger, client.RetryMax = nil, retries
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler // The SDK reads the cloud's own message.
	// SDKs make some calls, such as for tokens, with no deadline, which a long Retry-After would then hold up.
	client.Backoff = func(shortest, longest time.Duration, attempt int, response *http.Response) time.Duration {
		return min(longestWait, retryablehttp.DefaultBackoff(shortest, longest, attempt, response))
	}
	client.HTTPClient.Timeout = callTimeout
	client.HTTPClient.Transport = &paced{transport, rate.NewLimiter(callsPerSecond, callBurst), count}
	return client.StandardClient()
}

type paced struct {
	next  http.RoundTripper
	pace  *rate.Limiter
	count func()
}

func (p *paced) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := p.pace.Wait(request.Context()); err != nil {
		return nil, err
	}
	p.count()
	return p.next.RoundTrip(request)
}
