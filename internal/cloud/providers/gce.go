package providers

import (
	"context"
	"encoding/base32"
	"errors"
	"fmt"
	"hash/fnv"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"gleaner.dev/gleaner/internal/cloud"
)

const (
	gceClusterLabel = "k8s-io-cluster-name"
	gceName         = `[a-z][a-z0-9-]{0,62}`
	gceLongestTag   = 63
)

var (
	errNoTemplate = errors.New("the instance's template is unknown or deleted")

	gceGroupURL    = regexp.MustCompile(`/(zones|regions)/(` + gceName + `)/instanceGroupManagers/(` + gceName + `)$`)
	gceTemplateURL = regexp.MustCompile(`/(?:global|regions/(` + gceName + `))/instanceTemplates/(` + gceName + `)$`)
)

type gceProvider struct {
	idForm
	service          *compute.Service
	project, cluster string
}

func openGCE(ctx context.Context, config cloud.Config) (cloud.Provider, error) {
	tokens, err := google.DefaultTokenSource(context.WithValue(ctx, oauth2.HTTPClient, config.HTTP), compute.ComputeReadonlyScope)
	if err != nil {
		return nil, err
	}
	return newGCE(ctx, config, tokens)
}

func newGCE(ctx context.Context, config cloud.Config, tokens oauth2.TokenSource) (cloud.Provider, error) {
	options := []option.ClientOption{option.WithHTTPClient(&http.Client{Transport: &oauth2.Transport{Source: tokens, Base: config.HTTP.Transport}})}
	if config.Endpoint != "" {
		options = append(options, option.WithEndpoint(strings.TrimSuffix(config.Endpoint, "/")+"/"))
	}
	service, err := compute.NewService(ctx, options...)
	project := config.Scope[0]
	form := formOf("gce://"+regexp.QuoteMeta(project)+"/("+gceName+"/"+gceName+")", "gce://"+project+"/ZONE/NAME")
	return &gceProvider{form, service, project, dashed(config.Cluster)}, err
}

func (p *gceProvider) List(ctx context.Context) (instances []cloud.Instance, err error) {
	groups := p.newGroups("")
	call := p.service.Instances.AggregatedList(p.project).Filter(fmt.Sprintf("labels.%s = %q", gceClusterLabel, p.cluster))
	err = call.Pages(ctx, func(page *compute.InstanceAggregatedList) error {
		for _, zone := range page.Items {
			for _, found := range zone.Instances {
				instance, err := p.instance(ctx, found, groups)
				if err != nil {
					return err
				}
				instances = append(instances, instance)
			}
		}
		return nil
	})
	return instances, err
}

func (p *gceProvider) Get(ctx context.Context, id string) (cloud.Instance, error) {
	zone, name, _ := strings.Cut(id, "/")
	switch found, err := p.service.Instances.Get(p.project, zone, name).Context(ctx).Do(); {
	case gceNotFound(err):
		return cloud.Instance{}, cloud.ErrNotFound
	case err != nil:
		return cloud.Instance{}, err
	default:
		return p.instance(ctx, found, p.newGroups(fmt.Sprint("id=", found.Id)))
	}
}

func (p *gceProvider) instance(ctx context.Context, from *compute.Instance, groups *gceGroups) (cloud.Instance, error) {
	zone := path.Base(from.Zone)
	alive := slices.Contains([]string{"PROVISIONING", "STAGING", "RUNNING"}, from.Status)
	instance := cloud.Instance{ID: zone + "/" + from.Name, State: cloud.StateOf(from.Labels[gceClusterLabel] == p.cluster, alive)}
	host, _, _ := strings.Cut(from.Hostname, ".")
	internal := ".c." + p.project + ".internal"
	instance.AddNames(from.Name, from.Hostname, host, from.Name+internal, from.Name+"."+zone+internal)
	for _, card := range from.NetworkInterfaces {
		instance.AddAddresses(card.NetworkIP, card.Ipv6Address)
		for _, access := range slices.Concat(card.AccessConfigs, card.Ipv6AccessConfigs) {
			instance.AddAddresses(access.NatIP, access.ExternalIpv6)
		}
	}
	for _, role := range []string{"control-plane", "master", "apiserver", "node"} {
		if slices.Contains(val(from.Tags).Items, gceRoleTag(p.cluster, role)) {
			instance.AddRole(role)
		}
	}
	createdBy := gceMetadata(from.Metadata, "created-by")
	if instance.State != cloud.Alive || !gceGroupURL.MatchString(createdBy) {
		return instance, nil
	}
	// An instance may be able to edit its own metadata, so only its group's list of members is believed.
	members, err := groups.members(ctx, createdBy)
	template, member := members[from.Id]
	if err != nil || !member {
		instance.State = cloud.Unproven
		return instance, err
	}
	group, err := groups.nameIn(ctx, template)
	if errors.Is(err, errNoTemplate) {
		// To go on would take the label of its group away.
		instance.State, err = cloud.Unproven, nil
	}
	instance.SetGroup(group)
	return instance, err
}

// gceRoleTag shortens the cluster's name as kOps does, where the tag would be too long.
func gceRoleTag(cluster, role string) string {
	suffix := "-k8s-io-role-" + role
	if len(cluster)+len(suffix) <= gceLongestTag {
		return cluster + suffix
	}
	hash := fnv.New32a()
	hash.Write([]byte(cluster))
	suffix = "-" + strings.ToLower(base32.HexEncoding.EncodeToString(hash.Sum(nil))[:6]) + suffix
	return cluster[:gceLongestTag-len(suffix)] + suffix
}

func gceMetadata(metadata *compute.Metadata, key string) string {
	for _, item := range val(metadata).Items {
		if item.Key == key {
			return val(item.Value)
		}
	}
	return ""
}

func gceNotFound(err error) bool {
	refusal, ok := errors.AsType[*googleapi.Error](err)
	return ok && refusal.Code == http.StatusNotFound
}

// gceGroups reads each managed instance group and each template once.
type gceGroups struct {
	*gceProvider
	filter  string
	byGroup map[string]map[uint64]string
	// names has nil for a template that is gone.
	names map[string]*string
}

func (p *gceProvider) newGroups(filter string) *gceGroups {
	return &gceGroups{p, filter, map[string]map[uint64]string{}, map[string]*string{}}
}

// members gives the template of each instance in a group. A group that is gone has none.
func (g *gceGroups) members(ctx context.Context, groupURL string) (_ map[uint64]string, err error) {
	if members, known := g.byGroup[groupURL]; known {
		return members, nil
	}
	members := map[uint64]string{}
	add := func(page []*compute.ManagedInstance) {
		for _, member := range page {
			members[member.Id] = val(member.Version).InstanceTemplate
		}
	}
	if parts := gceGroupURL.FindStringSubmatch(groupURL); parts[1] == "zones" {
		err = filtered(g.service.InstanceGroupManagers.ListManagedInstances(g.project, parts[2], parts[3]), g.filter).Pages(ctx,
			func(page *compute.InstanceGroupManagersListManagedInstancesResponse) error {
				add(page.ManagedInstances)
				return nil
			})
	} else {
		err = filtered(g.service.RegionInstanceGroupManagers.ListManagedInstances(g.project, parts[2], parts[3]), g.filter).Pages(ctx,
			func(page *compute.RegionInstanceGroupManagersListInstancesResponse) error {
				add(page.ManagedInstances)
				return nil
			})
	}
	if err != nil && !gceNotFound(err) {
		return nil, err
	}
	g.byGroup[groupURL] = members
	return members, nil
}

func filtered[Call interface{ Filter(string) Call }](call Call, filter string) Call {
	if filter == "" {
		return call
	}
	return call.Filter(filter)
}

// nameIn gives the kOps instance group that a template is for.
func (g *gceGroups) nameIn(ctx context.Context, templateURL string) (_ string, err error) {
	parts := gceTemplateURL.FindStringSubmatch(templateURL)
	switch name, known := g.names[templateURL]; {
	case parts == nil || known && name == nil:
		return "", errNoTemplate
	case known:
		return *name, nil
	}
	var template *compute.InstanceTemplate
	if region := parts[1]; region == "" {
		template, err = g.service.InstanceTemplates.Get(g.project, parts[2]).Context(ctx).Do()
	} else {
		template, err = g.service.RegionInstanceTemplates.Get(g.project, region, parts[2]).Context(ctx).Do()
	}
	switch {
	case gceNotFound(err):
		g.names[templateURL] = nil
		return "", errNoTemplate
	case err != nil:
		return "", err
	}
	name := gceMetadata(val(template.Properties).Metadata, "kops-k8s-io-instance-group-name")
	g.names[templateURL] = &name
	return name, nil
}
