package providers

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/digitalocean/godo"
	"golang.org/x/oauth2"

	"gleaner.dev/gleaner/internal/cloud"
)

const digitalOceanPageSize = 200

type digitalOceanProvider struct {
	idForm
	client  *godo.Client
	cluster string
}

func openDigitalOcean(_ context.Context, config cloud.Config) (cloud.Provider, error) {
	token, err := credential("DIGITALOCEAN_ACCESS_TOKEN")
	if err != nil {
		return nil, err
	}
	var options []godo.ClientOpt
	if config.Endpoint != "" {
		options = append(options, godo.SetBaseURL(config.Endpoint))
	}
	signed := &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}), Base: config.HTTP.Transport}
	client, err := godo.New(&http.Client{Transport: signed}, options...)
	return &digitalOceanProvider{formOf("digitalocean://("+number+")", "digitalocean://NUMBER"), client, dashed(config.Cluster)}, err
}

func (p *digitalOceanProvider) clusterTag() string { return "KubernetesCluster:" + p.cluster }

func (p *digitalOceanProvider) List(ctx context.Context) (instances []cloud.Instance, err error) {
	for page := 1; ; page++ {
		found, response, err := p.client.Droplets.ListByTag(ctx, p.clusterTag(), &godo.ListOptions{Page: page, PerPage: digitalOceanPageSize})
		if err != nil {
			return nil, err
		}
		instances = append(instances, convert(found, p.instance)...)
		if response.Links == nil || response.Links.IsLastPage() {
			return instances, nil
		}
	}
}

func (p *digitalOceanProvider) Get(ctx context.Context, id string) (cloud.Instance, error) {
	n, err := strconv.Atoi(id)
	if err != nil {
		return cloud.Instance{}, err
	}
	switch found, response, err := p.client.Droplets.Get(ctx, n); {
	case response != nil && response.StatusCode == http.StatusNotFound:
		return cloud.Instance{}, cloud.ErrNotFound
	case err != nil:
		return cloud.Instance{}, err
	default:
		return p.instance(val(found)), nil
	}
}

func (p *digitalOceanProvider) instance(from godo.Droplet) cloud.Instance {
	alive := from.Status == "active" || from.Status == "new"
	instance := cloud.Instance{ID: strconv.Itoa(from.ID), State: cloud.StateOf(slices.Contains(from.Tags, p.clusterTag()), alive)}
	instance.AddNames(from.Name)
	for _, network := range val(from.Networks).V4 {
		instance.AddAddresses(network.IPAddress)
		if network.Type == "private" {
			instance.AddNames(network.IPAddress) // kOps names a droplet's Node so.
		}
	}
	for _, network := range val(from.Networks).V6 {
		instance.AddAddresses(network.IPAddress)
	}
	tags := tagMap(from.Tags, "", ":")
	if role, tagged := tags["kops-instance-role"]; tagged {
		instance.AddRole(role)
	} else if tags["KubernetesCluster-Master"] == p.cluster {
		instance.AddRole("control-plane")
	}
	instance.SetGroup(tags["kops-instancegroup"])
	return instance
}
