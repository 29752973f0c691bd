package providers

import (
	"context"
	"errors"
	"net/http"
	"strings"

	scaleway "github.com/scaleway/scaleway-sdk-go/api/instance/v1"
	"github.com/scaleway/scaleway-sdk-go/scw"
	"github.com/scaleway/scaleway-sdk-go/validation"

	"gleaner.dev/gleaner/internal/cloud"
)

const (
	scalewayTagPrefix = "noprefix="
	scalewayPageSize  = 100
)

type scalewayProvider struct {
	idForm
	api     *scaleway.API
	zones   []string
	cluster string
}

func openScaleway(_ context.Context, config cloud.Config) (cloud.Provider, error) {
	access, noAccess := credential("SCW_ACCESS_KEY")
	secret, noSecret := credential("SCW_SECRET_KEY")
	if err := errors.Join(noAccess, noSecret); err != nil {
		return nil, err
	}
	// The SDK's own message would quote the key.
	if !validation.IsAccessKey(access) || !validation.IsSecretKey(secret) {
		return nil, errors.New("SCW_ACCESS_KEY must be SCW and 17 more characters, and SCW_SECRET_KEY a UUID")
	}
	options := []scw.ClientOption{scw.WithAuth(access, secret), scw.WithHTTPClient(config.HTTP)}
	if config.Endpoint != "" {
		options = append(options, scw.WithAPIURL(strings.TrimSuffix(config.Endpoint, "/")))
	}
	client, err := scw.NewClient(options...)
	form := formOf("scaleway://instance/("+anyOf(config.Scope)+"/"+uuid+")", "scaleway://instance/ZONE/UUID, in "+strings.Join(config.Scope, " or "))
	return &scalewayProvider{form, scaleway.NewAPI(client), config.Scope, config.Cluster}, err
}

func (p *scalewayProvider) List(ctx context.Context) (instances []cloud.Instance, err error) {
	for _, zone := range p.zones {
		found, err := p.api.ListServers(&scaleway.ListServersRequest{
			Zone: scw.Zone(zone), PerPage: new(uint32(scalewayPageSize)), Tags: []string{scalewayTagPrefix + clusterTag + "=" + p.cluster},
		}, scw.WithContext(ctx), scw.WithAllPages())
		if err != nil {
			return nil, err
		}
		instances = append(instances, convert(found.Servers, p.instance)...)
	}
	return instances, nil
}

func (p *scalewayProvider) Get(ctx context.Context, id string) (cloud.Instance, error) {
	zone, server, _ := strings.Cut(id, "/")
	found, err := p.api.GetServer(&scaleway.GetServerRequest{Zone: scw.Zone(zone), ServerID: server}, scw.WithContext(ctx))
	_, unknown := errors.AsType[*scw.ResourceNotFoundError](err)
	switch refusal, refused := errors.AsType[*scw.ResponseError](err); {
	case unknown || refused && refusal.StatusCode == http.StatusNotFound:
		return cloud.Instance{}, cloud.ErrNotFound
	case err != nil:
		return cloud.Instance{}, err
	case found.Server == nil:
		return cloud.Instance{}, errors.New("the API's answer has no server")
	}
	return p.instance(found.Server), nil
}

func (p *scalewayProvider) instance(from *scaleway.Server) cloud.Instance {
	tags := tagMap(from.Tags, scalewayTagPrefix, "=")
	alive := from.State == scaleway.ServerStateRunning || from.State == scaleway.ServerStateStarting
	instance := cloud.Instance{ID: string(from.Zone) + "/" + from.ID, State: cloud.StateOf(tags[clusterTag] == p.cluster, alive)}
	instance.AddNames(from.Name, from.Hostname)
	// Addresses in private networks are another API's, and a Node may report only those.
	if len(from.PrivateNics) == 0 {
		instance.AddAddresses(val(from.PrivateIP))
		for _, public := range from.PublicIPs {
			instance.AddAddresses(public.Address.String())
		}
	}
	instance.AddRole(tags["kops.k8s.io/role"])
	instance.SetGroup(tags[groupTag])
	return instance
}
