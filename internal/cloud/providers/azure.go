package providers

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v8"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"gleaner.dev/gleaner/internal/cloud"
)

type azureProvider struct {
	form    idForm
	cluster string
	// subscriptions are keyed in lower case, as are all IDs: Azure keeps to no case in them.
	subscriptions map[string]*azureSubscription
}

type azureSubscription struct {
	*armcompute.ClientFactory
	cards  *armnetwork.InterfacesClient
	groups []string
}

func openAzure(_ context.Context, config cloud.Config) (cloud.Provider, error) {
	identity, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, err
	}
	return newAzure(config, identity)
}

func newAzure(config cloud.Config, identity azcore.TokenCredential) (cloud.Provider, error) {
	options := &arm.ClientOptions{DisableRPRegistration: true}
	options.Transport, options.Retry.MaxRetries = config.HTTP, -1
	if config.Endpoint != "" {
		options.Cloud.Services = map[azcloud.ServiceName]azcloud.ServiceConfiguration{
			azcloud.ResourceManager: {Endpoint: config.Endpoint, Audience: config.Endpoint},
		}
	}
	p := &azureProvider{cluster: config.Cluster, subscriptions: map[string]*azureSubscription{}}
	var places []string
	for _, scope := range config.Scope {
		id, group, _ := strings.Cut(strings.ToLower(scope), "/")
		if p.subscriptions[id] == nil {
			clients, err := armcompute.NewClientFactory(id, identity, options)
			if err != nil {
				return nil, err
			}
			cards, err := armnetwork.NewInterfacesClient(id, identity, options)
			if err != nil {
				return nil, err
			}
			p.subscriptions[id] = &azureSubscription{ClientFactory: clients, cards: cards}
		}
		p.subscriptions[id].groups = append(p.subscriptions[id].groups, group)
		places = append(places, "/subscriptions/"+id+"/resourcegroups/"+group)
	}
	const name = `[a-z0-9][a-z0-9._-]{0,79}`
	p.form = formOf(`azure://(`+anyOf(places)+`/providers/microsoft\.compute/(?:virtualmachinescalesets/`+name+`/)?virtualmachines/`+name+`)`,
		"azure://RESOURCE-ID, for a virtual machine in "+strings.Join(config.Scope, " or "))
	return p, nil
}

func (p *azureProvider) ID(nodeName, providerID string) (string, error) {
	return p.form.ID(nodeName, strings.ToLower(providerID))
}

func (p *azureProvider) List(ctx context.Context) (instances []cloud.Instance, err error) {
	for _, subscription := range p.subscriptions {
		for _, list := range []func(context.Context, *azureSubscription) ([]cloud.Instance, error){p.listScaleSets, p.listMachines} {
			found, err := list(ctx, subscription)
			if err != nil {
				return nil, err
			}
			instances = append(instances, found...)
		}
	}
	return instances, nil
}

func (p *azureProvider) listScaleSets(ctx context.Context, s *azureSubscription) (instances []cloud.Instance, err error) {
	for _, group := range s.groups {
		sets, err := allPages(ctx, s.NewVirtualMachineScaleSetsClient().NewListPager(group, nil),
			func(page armcompute.VirtualMachineScaleSetsClientListResponse) []*armcompute.VirtualMachineScaleSet {
				return page.Value
			})
		if err != nil {
			return nil, err
		}
		for _, set := range sets {
			// The members of a flexible set are ordinary machines.
			if !p.tagged(set.Tags) || val(val(set.Properties).OrchestrationMode) == armcompute.OrchestrationModeFlexible {
				continue
			}
			withStates := &armcompute.VirtualMachineScaleSetVMsClientListOptions{Expand: new("instanceView")}
			members, err := allPages(ctx, s.NewVirtualMachineScaleSetVMsClient().NewListPager(group, val(set.Name), withStates),
				func(page armcompute.VirtualMachineScaleSetVMsClientListResponse) []*armcompute.VirtualMachineScaleSetVM {
					return page.Value
				})
			found := convert(members, p.member)
			if len(found) > 0 {
				err = s.addSetAddresses(ctx, group, val(set.Name), found)
			}
			if err != nil && !azureNotFound(err) {
				return nil, err
			}
			instances = append(instances, found...)
		}
	}
	return instances, nil
}

// listMachines needs two lists: a group's has no power states, and the subscription's has little else.
func (p *azureProvider) listMachines(ctx context.Context, s *azureSubscription) ([]cloud.Instance, error) {
	client := s.NewVirtualMachinesClient()
	var machines []*armcompute.VirtualMachine
	for _, group := range s.groups {
		found, err := allPages(ctx, client.NewListPager(group, nil),
			func(page armcompute.VirtualMachinesClientListResponse) []*armcompute.VirtualMachine {
				return page.Value
			})
		if err != nil {
			return nil, err
		}
		machines = append(machines, slices.DeleteFunc(found, func(m *armcompute.VirtualMachine) bool { return !p.tagged(m.Tags) })...)
	}
	if len(machines) == 0 {
		return nil, nil
	}
	states, err := allPages(ctx, client.NewListAllPager(&armcompute.VirtualMachinesClientListAllOptions{StatusOnly: new("true")}),
		func(page armcompute.VirtualMachinesClientListAllResponse) []*armcompute.VirtualMachine {
			return page.Value
		})
	if err != nil {
		return nil, err
	}
	views := map[string]*armcompute.VirtualMachineInstanceView{}
	for _, state := range states {
		views[strings.ToLower(val(state.ID))] = val(state.Properties).InstanceView
	}
	instances := convert(machines, func(m *armcompute.VirtualMachine) cloud.Instance {
		return p.machine(m, views[strings.ToLower(val(m.ID))])
	})
	return instances, s.addMachineAddresses(ctx, instances)
}

func (p *azureProvider) Get(ctx context.Context, id string) (cloud.Instance, error) {
	resource, err := arm.ParseResourceID(id)
	if err != nil {
		return cloud.Instance{}, err
	}
	get := p.getMachine
	if len(resource.ResourceType.Types) > 1 {
		get = p.getMember
	}
	switch found, err := get(ctx, p.subscriptions[resource.SubscriptionID], resource); {
	case azureNotFound(err):
		return cloud.Instance{}, cloud.ErrNotFound
	case err != nil:
		return cloud.Instance{}, err
	default:
		return found[0], nil
	}
}

func (p *azureProvider) getMember(ctx context.Context, s *azureSubscription, id *arm.ResourceID) ([]cloud.Instance, error) {
	found, err := s.NewVirtualMachineScaleSetVMsClient().Get(ctx, id.ResourceGroupName, id.Parent.Name, id.Name,
		&armcompute.VirtualMachineScaleSetVMsClientGetOptions{Expand: new(armcompute.InstanceViewTypesInstanceView)})
	if err != nil {
		return nil, err
	}
	one := []cloud.Instance{p.member(&found.VirtualMachineScaleSetVM)}
	return one, s.addMemberAddresses(ctx, id, one)
}

func (p *azureProvider) getMachine(ctx context.Context, s *azureSubscription, id *arm.ResourceID) ([]cloud.Instance, error) {
	found, err := s.NewVirtualMachinesClient().Get(ctx, id.ResourceGroupName, id.Name,
		&armcompute.VirtualMachinesClientGetOptions{Expand: new(armcompute.InstanceViewTypesInstanceView)})
	if err != nil {
		return nil, err
	}
	one := []cloud.Instance{p.machine(&found.VirtualMachine, val(found.Properties).InstanceView)}
	return one, s.addMachineAddresses(ctx, one)
}

func (p *azureProvider) member(from *armcompute.VirtualMachineScaleSetVM) cloud.Instance {
	properties := val(from.Properties)
	instance := p.instance(val(from.ID), from.Tags, val(properties.InstanceView).Statuses)
	instance.AddNames(val(val(properties.OSProfile).ComputerName))
	return instance
}

func (p *azureProvider) machine(from *armcompute.VirtualMachine, view *armcompute.VirtualMachineInstanceView) cloud.Instance {
	instance := p.instance(val(from.ID), from.Tags, val(view).Statuses)
	instance.AddNames(val(from.Name), val(val(val(from.Properties).OSProfile).ComputerName))
	return instance
}

func (p *azureProvider) instance(id string, rawTags map[string]*string, statuses []*armcompute.InstanceViewStatus) cloud.Instance {
	alive := slices.ContainsFunc(statuses, func(s *armcompute.InstanceViewStatus) bool {
		return val(s.Code) == "PowerState/running" || val(s.Code) == "PowerState/starting"
	})
	instance := cloud.Instance{ID: strings.ToLower(id), State: cloud.StateOf(p.tagged(rawTags), alive)}
	tags := azureTags(rawTags)
	instance.SetLabel(clusterTag, p.cluster)
	// Sorted, so that two tags for one key give the same label in every listing.
	for _, pair := range slices.Sorted(maps.Values(withPrefix(tags, "k8s.io_cluster_node-template_label_"))) {
		if key, value, ok := strings.Cut(pair, "="); ok {
			instance.SetLabel(key, value)
		}
	}
	for role := range withPrefix(tags, "k8s.io_role_") {
		instance.AddRole(role)
	}
	instance.SetGroup(tags["kops.k8s.io_instancegroup"])
	return instance
}

func (p *azureProvider) tagged(tags map[string]*string) bool {
	return azureTags(tags)["kubernetescluster"] == p.cluster
}

// azureTags has its keys in lower case, since Azure ignores theirs.
func azureTags(raw map[string]*string) map[string]string {
	tags := make(map[string]string, len(raw))
	for key, value := range raw {
		tags[strings.ToLower(key)] = val(value)
	}
	return tags
}

func azureNotFound(err error) bool {
	refusal, ok := errors.AsType[*azcore.ResponseError](err)
	return ok && refusal.StatusCode == http.StatusNotFound
}

func allPages[Page, Item any](ctx context.Context, pager *runtime.Pager[Page], itemsOf func(Page) []Item) (items []Item, err error) {
	for pager.More() {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		items = append(items, itemsOf(page)...)
	}
	return items, nil
}
