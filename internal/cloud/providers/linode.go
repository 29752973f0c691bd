package providers

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/linode/linodego"

	"gleaner.dev/gleaner/internal/cloud"
)

const linodePageSize = 500

var linodeAlive = []linodego.InstanceStatus{linodego.InstanceRunning, linodego.InstanceBooting, linodego.InstanceProvisioning}

type linodeProvider struct {
	idForm
	client     *linodego.Client
	clusterTag string
}

func openLinode(_ context.Context, config cloud.Config) (cloud.Provider, error) {
	token, err := credential("LINODE_TOKEN")
	if err != nil {
		return nil, err
	}
	client := new(linodego.NewClient(config.HTTP)).SetToken(token).SetRetryCount(0)
	client.OnAfterResponse(refuseUnexplained)
	if config.Endpoint != "" {
		_, err = client.UseURL(config.Endpoint)
	}
	form := formOf("linode://(?:[a-z0-9-]*/)?("+number+")", "linode://NUMBER")
	return &linodeProvider{form, client, clusterTag + ":" + config.Cluster}, err
}

// refuseUnexplained catches a failure that gives no reason, such as a proxy's, which the SDK takes for an empty answer.
func refuseUnexplained(response *linodego.Response) error {
	if reasons, _ := response.Error().(*linodego.APIError); response.IsError() && len(val(reasons).Errors) == 0 {
		return fmt.Errorf("the API answered %s", response.Status())
	}
	return nil
}

func (p *linodeProvider) List(ctx context.Context) ([]cloud.Instance, error) {
	var filter linodego.Filter
	filter.AddField(linodego.Eq, "tags", p.clusterTag)
	encoded, err := filter.MarshalJSON()
	if err != nil {
		return nil, err
	}
	found, err := p.client.ListInstances(ctx, &linodego.ListOptions{PageSize: linodePageSize, Filter: string(encoded)})
	return convert(found, p.instance), err
}

func (p *linodeProvider) Get(ctx context.Context, id string) (cloud.Instance, error) {
	n, err := strconv.Atoi(id)
	if err != nil {
		return cloud.Instance{}, err
	}
	switch found, err := p.client.GetInstance(ctx, n); {
	case linodego.IsNotFound(err):
		return cloud.Instance{}, cloud.ErrNotFound
	case err != nil:
		return cloud.Instance{}, err
	default:
		return p.instance(*found), nil
	}
}

func (p *linodeProvider) instance(from linodego.Instance) cloud.Instance {
	instance := cloud.Instance{
		ID:    strconv.Itoa(from.ID),
		State: cloud.StateOf(slices.Contains(from.Tags, p.clusterTag), slices.Contains(linodeAlive, from.Status)),
	}
	instance.AddNames(from.Label)
	for _, address := range from.IPv4 {
		instance.AddAddresses(address.String())
	}
	instance.AddAddresses(strings.TrimSuffix(from.IPv6, "/128"))
	tags := tagMap(from.Tags, "", ":")
	for key, value := range tags {
		// The digest of the user data is kOps's own note, and need not be a valid label.
		note := key == roleTag || key == "kops.k8s.io/instance-userdata"
		if !note && (strings.HasPrefix(key, "kops.k8s.io/") || strings.HasPrefix(key, "node-role.kubernetes.io/")) {
			instance.SetLabel(key, value)
		}
	}
	instance.AddRole(tags[roleTag])
	instance.SetGroup(tags[groupTag])
	return instance
}
