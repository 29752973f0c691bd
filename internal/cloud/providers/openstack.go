package providers

import (
	"context"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/pagination"
	"k8s.io/apimachinery/pkg/util/validation"

	"gleaner.dev/gleaner/internal/cloud"
)

// openStackAlive has the states in which a server runs, or will without anyone's help.
var openStackAlive = []string{"ACTIVE", "BUILD", "REBOOT", "HARD_REBOOT", "MIGRATING", "RESIZE", "VERIFY_RESIZE", "PASSWORD"}

type openStackProvider struct {
	idForm
	nova    *gophercloud.ServiceClient
	cluster string
}

func openOpenStack(ctx context.Context, config cloud.Config) (cloud.Provider, error) {
	login, err := openstack.AuthOptionsFromEnv()
	if err != nil {
		return nil, err
	}
	login.AllowReauth = true
	keystone, err := openstack.NewClient(login.IdentityEndpoint)
	if err != nil {
		return nil, err
	}
	keystone.HTTPClient = *config.HTTP
	if err := openstack.Authenticate(ctx, keystone, login); err != nil {
		return nil, err
	}
	region := os.Getenv("OS_REGION_NAME")
	if len(config.Scope) > 0 {
		region = config.Scope[0]
	}
	nova := &gophercloud.ServiceClient{ProviderClient: keystone, Type: "compute", Endpoint: gophercloud.NormalizeURL(config.Endpoint)}
	if config.Endpoint == "" {
		if nova, err = openstack.NewComputeV2(keystone, gophercloud.EndpointOpts{Region: region}); err != nil {
			return nil, err
		}
	}
	regions := "[^/]*"
	if region != "" {
		regions = "(?:" + regexp.QuoteMeta(region) + ")?"
	}
	return &openStackProvider{formOf("openstack://(?:"+regions+"/)?("+uuid+")", "openstack://"+region+"/UUID"), nova, config.Cluster}, nil
}

// List reads the whole project, as Nova cannot filter by metadata.
func (p *openStackProvider) List(ctx context.Context) (instances []cloud.Instance, err error) {
	err = servers.List(p.nova, nil).EachPage(ctx, func(_ context.Context, page pagination.Page) (bool, error) {
		found, err := servers.ExtractServers(page)
		instances = append(instances, convert(found, p.instance)...)
		return true, err
	})
	return instances, err
}

func (p *openStackProvider) Get(ctx context.Context, id string) (cloud.Instance, error) {
	switch found, err := servers.Get(ctx, p.nova, id).Extract(); {
	case gophercloud.ResponseCodeIs(err, http.StatusNotFound):
		return cloud.Instance{}, cloud.ErrNotFound
	case err != nil:
		return cloud.Instance{}, err
	default:
		return p.instance(*found), nil
	}
}

func (p *openStackProvider) instance(from servers.Server) cloud.Instance {
	inCluster := from.Metadata["k8s"] == p.cluster || from.Metadata["KubernetesCluster"] == p.cluster
	instance := cloud.Instance{ID: from.ID, State: cloud.StateOf(inCluster, slices.Contains(openStackAlive, from.Status))}
	instance.AddNames(from.Name)
	for _, network := range slices.Sorted(maps.Keys(from.Addresses)) {
		ports, _ := from.Addresses[network].([]any)
		for _, port := range ports {
			fields, _ := port.(map[string]any)
			address, _ := fields["addr"].(string)
			instance.AddAddresses(address)
		}
	}
	for stored, value := range withPrefix(from.Metadata, "k8s.io_cluster-autoscaler_node-template_label_") {
		for _, key := range openStackLabelKeys(stored) {
			instance.SetLabel(key, value)
		}
	}
	instance.AddRole(from.Metadata["KopsRole"])
	instance.SetGroup(from.Metadata["KopsInstanceGroup"])
	return instance
}

// openStackLabelKeys puts back the slash that kOps stored as an underscore. A key has at most one, and it
// follows a domain, which has no underscore. Nothing tells team/name from team_name, so that gives both:
// pods may select on the key as it was written, or on the one that kOps set.
func openStackLabelKeys(stored string) []string {
	domain, name, _ := strings.Cut(stored, "_")
	switch prefixed := domain + "/" + name; {
	case len(validation.IsQualifiedName(prefixed)) > 0:
		return []string{stored}
	case strings.Contains(domain, "."):
		return []string{prefixed}
	default:
		return []string{prefixed, stored}
	}
}
