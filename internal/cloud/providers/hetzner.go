package providers

import (
	"context"
	"net/netip"
	"strconv"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"gleaner.dev/gleaner/internal/cloud"
)

type hetznerProvider struct {
	idForm
	client  *hcloud.Client
	cluster string
}

func openHetzner(_ context.Context, config cloud.Config) (cloud.Provider, error) {
	token, err := credential("HCLOUD_TOKEN")
	if err != nil {
		return nil, err
	}
	options := []hcloud.ClientOption{hcloud.WithToken(token), hcloud.WithHTTPClient(config.HTTP), hcloud.WithRetryOpts(hcloud.RetryOpts{MaxRetries: 0})}
	if config.Endpoint != "" {
		options = append(options, hcloud.WithEndpoint(config.Endpoint))
	}
	return &hetznerProvider{formOf("hcloud://("+number+")", "hcloud://NUMBER"), hcloud.NewClient(options...), config.Cluster}, nil
}

func (p *hetznerProvider) List(ctx context.Context) ([]cloud.Instance, error) {
	found, err := p.client.Server.AllWithOpts(ctx, hcloud.ServerListOpts{ListOpts: hcloud.ListOpts{LabelSelector: clusterTag + "=" + p.cluster}})
	return convert(found, p.instance), err
}

func (p *hetznerProvider) Get(ctx context.Context, id string) (cloud.Instance, error) {
	n, err := strconv.ParseInt(id, 10, 64)
	if err != nil {
		return cloud.Instance{}, err
	}
	switch found, _, err := p.client.Server.GetByID(ctx, n); {
	case err != nil:
		return cloud.Instance{}, err
	case found == nil:
		return cloud.Instance{}, cloud.ErrNotFound
	default:
		return p.instance(found), nil
	}
}

func (p *hetznerProvider) instance(from *hcloud.Server) cloud.Instance {
	alive := from.Status == hcloud.ServerStatusRunning || from.Status == hcloud.ServerStatusStarting
	instance := cloud.Instance{
		ID:     strconv.FormatInt(from.ID, 10),
		State:  cloud.StateOf(from.Labels[clusterTag] == p.cluster, alive),
		Labels: withPrefix(from.Labels, "node-label.kops.k8s.io."),
	}
	instance.AddNames(from.Name)
	instance.AddAddresses(from.PublicNet.IPv4.IP.String())
	// A server is given a network, and takes its first address.
	if network, ok := netip.AddrFromSlice(from.PublicNet.IPv6.IP); ok {
		instance.AddAddresses(network.Next().String())
	}
	for _, network := range from.PrivateNet {
		instance.AddAddresses(network.IP.String())
	}
	instance.AddRole(from.Labels[roleTag])
	instance.SetGroup(from.Labels[groupTag])
	return instance
}
