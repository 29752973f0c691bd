package providers

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"gleaner.dev/gleaner/internal/cloud"
)

const awsPageSize = 1000

type awsProvider struct {
	idForm
	client     *ec2.Client
	clusterTag string
	// domain ends the host names that EC2 makes in the region.
	domain string
}

func openAWS(ctx context.Context, config cloud.Config) (cloud.Provider, error) {
	account, err := awsconfig.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, err
	}
	return newAWS(config, account)
}

func newAWS(config cloud.Config, account aws.Config) (cloud.Provider, error) {
	if len(config.Scope) > 0 {
		account.Region = config.Scope[0]
	}
	if account.Region == "" {
		return nil, errors.New("no region: give it in -node-labels-scope or AWS_REGION")
	}
	client := ec2.NewFromConfig(account, func(o *ec2.Options) {
		o.HTTPClient, o.Retryer = config.HTTP, aws.NopRetryer{}
		if config.Endpoint != "" {
			o.BaseEndpoint = &config.Endpoint
		}
	})
	form := formOf(`aws://(?:/[a-z0-9-]*)?/(i-[0-9a-f]{8,17})`, "aws:///ZONE/INSTANCE-ID")
	domain := account.Region + ".compute.internal"
	if account.Region == "us-east-1" {
		domain = "ec2.internal"
	}
	return &awsProvider{form, client, "kubernetes.io/cluster/" + config.Cluster, domain}, nil
}

func (p *awsProvider) List(ctx context.Context) ([]cloud.Instance, error) {
	return p.describe(ctx, "tag-key", p.clusterTag)
}

// Get uses a filter, to which an unknown ID is no error.
func (p *awsProvider) Get(ctx context.Context, id string) (cloud.Instance, error) {
	switch found, err := p.describe(ctx, "instance-id", id); {
	case err != nil:
		return cloud.Instance{}, err
	case len(found) == 0:
		return cloud.Instance{}, cloud.ErrNotFound
	default:
		return found[0], nil
	}
}

func (p *awsProvider) describe(ctx context.Context, filter, value string) (instances []cloud.Instance, err error) {
	pages := ec2.NewDescribeInstancesPaginator(p.client, &ec2.DescribeInstancesInput{
		Filters: []types.Filter{{Name: &filter, Values: []string{value}}}, MaxResults: aws.Int32(awsPageSize),
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, reservation := range page.Reservations {
			for _, found := range reservation.Instances {
				// EC2 goes on listing a terminated instance for about an hour.
				if val(found.State).Name != types.InstanceStateNameTerminated {
					instances = append(instances, p.instance(found))
				}
			}
		}
	}
	return instances, nil
}

func (p *awsProvider) instance(from types.Instance) cloud.Instance {
	tags := map[string]string{}
	for _, tag := range from.Tags {
		tags[val(tag.Key)] = val(tag.Value)
	}
	_, inCluster := tags[p.clusterTag]
	state := val(from.State).Name
	instance := cloud.Instance{
		ID:     val(from.InstanceId),
		State:  cloud.StateOf(inCluster, state == types.InstanceStateNameRunning || state == types.InstanceStateNamePending),
		Labels: withPrefix(tags, "k8s.io/cluster-autoscaler/node-template/label/"),
	}
	dnsName := val(from.PrivateDnsName)
	// EC2 tells none in a VPC without DNS host names, where kOps still makes one from the address.
	if address := val(from.PrivateIpAddress); dnsName == "" && address != "" {
		dnsName = "ip-" + strings.ReplaceAll(address, ".", "-") + "." + p.domain
	}
	host, _, _ := strings.Cut(dnsName, ".")
	instance.AddNames(instance.ID, dnsName)
	if host != instance.ID {
		instance.AddNames(host)
	}
	instance.AddAddresses(val(from.PrivateIpAddress), val(from.PublicIpAddress))
	for _, card := range from.NetworkInterfaces {
		if val(card.PrivateIpAddress) != val(from.PrivateIpAddress) {
			instance.AddAddresses(val(card.PrivateIpAddress))
		}
		for _, address := range card.Ipv6Addresses {
			instance.AddAddresses(val(address.Ipv6Address))
		}
	}
	for role := range withPrefix(tags, "k8s.io/role/") {
		instance.AddRole(role)
	}
	instance.SetGroup(tags[cloud.GroupLabel])
	if from.InstanceLifecycle != "" {
		instance.SetLabel("node-role.kubernetes.io/"+string(from.InstanceLifecycle)+"-worker", "true")
	}
	return instance
}
