package providers

import (
	"context"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"gleaner.dev/gleaner/internal/cloud"
)

// Azure tells addresses only on network interfaces, and lists those of a scale set apart from the others.

func (s *azureSubscription) addSetAddresses(ctx context.Context, group, set string, to []cloud.Instance) error {
	cards, err := allPages(ctx, s.cards.NewListVirtualMachineScaleSetNetworkInterfacesPager(group, set, nil),
		func(page armnetwork.InterfacesClientListVirtualMachineScaleSetNetworkInterfacesResponse) []*armnetwork.Interface {
			return page.Value
		})
	addAzureAddresses(cards, to)
	return err
}

func (s *azureSubscription) addMemberAddresses(ctx context.Context, id *arm.ResourceID, to []cloud.Instance) error {
	cards, err := allPages(ctx, s.cards.NewListVirtualMachineScaleSetVMNetworkInterfacesPager(id.ResourceGroupName, id.Parent.Name, id.Name, nil),
		func(page armnetwork.InterfacesClientListVirtualMachineScaleSetVMNetworkInterfacesResponse) []*armnetwork.Interface {
			return page.Value
		})
	addAzureAddresses(cards, to)
	return err
}

// addMachineAddresses leaves without any a machine whose interfaces are in none of the groups.
func (s *azureSubscription) addMachineAddresses(ctx context.Context, to []cloud.Instance) error {
	for _, group := range s.groups {
		cards, err := allPages(ctx, s.cards.NewListPager(group, nil),
			func(page armnetwork.InterfacesClientListResponse) []*armnetwork.Interface { return page.Value })
		if err != nil {
			return err
		}
		addAzureAddresses(cards, to)
	}
	return nil
}

func addAzureAddresses(cards []*armnetwork.Interface, to []cloud.Instance) {
	byMachine := map[string][]string{}
	for _, card := range cards {
		machine := strings.ToLower(val(val(val(card.Properties).VirtualMachine).ID))
		for _, ip := range val(card.Properties).IPConfigurations {
			byMachine[machine] = append(byMachine[machine], val(val(ip.Properties).PrivateIPAddress))
		}
	}
	for i := range to {
		to[i].AddAddresses(byMachine[to[i].ID]...)
	}
}
