package translate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

var (
	podsResource           = schema.GroupResource{Resource: "pods"}
	nodesResource          = schema.GroupResource{Resource: "nodes"}
	endpointsResource      = schema.GroupResource{Resource: "endpoints"}
	endpointSlicesResource = schema.GroupResource{Group: "discovery.k8s.io", Resource: "endpointslices"}

	// watchedBy lists what each kind of discovery watches.
	watchedBy = map[metricsplan.Role][]schema.GroupResource{
		metricsplan.RoleEndpoints: {{Resource: "services"}, podsResource, endpointsResource},
		RoleEvents:                {{Resource: "events"}},
		metricsplan.RolePod:       {podsResource},
		metricsplan.RoleIngress:   {{Group: "networking.k8s.io", Resource: "ingresses"}},
	}
)

// Grant is leave to list and watch a resource in a namespace, or in all when that is empty.
type Grant struct {
	Resource  schema.GroupResource
	Namespace string
}

// Access reports whether an agent's ServiceAccount may do something. It says yes where it cannot
// tell, and for a namespace that does not exist.
type Access func(verb string, on Grant) (bool, error)

// NeedsOf returns what those of the instances that run discover.
func NeedsOf(instances []InstanceResult) map[Need]bool {
	needs := map[Need]bool{}
	for _, instance := range instances {
		if instance.Running {
			maps.Copy(needs, instance.Needs)
		}
	}
	return needs
}

// Missing returns the grants that the needs call for and the account lacks, by namespace and resource.
func (allowed Access) Missing(needs map[Need]bool) ([]Grant, error) {
	wanted := map[Grant]bool{}
	for need := range needs {
		for _, resource := range watchedBy[need.Role] {
			wanted[Grant{resource, need.Namespace}] = true
		}
		if need.NodeMetadata {
			wanted[Grant{nodesResource, metav1.NamespaceAll}] = true
		}
	}
	var missing []Grant
	for grant := range wanted {
		if has, err := allowed.has(grant); err != nil {
			return nil, err
		} else if !has {
			missing = append(missing, grant)
		}
	}
	slices.SortFunc(missing, func(a, b Grant) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Resource.String(), b.Resource.String()))
	})
	return missing, nil
}

func (allowed Access) has(grant Grant) (bool, error) {
	has, err := allowed("list", grant)
	if has {
		has, err = allowed("watch", grant)
	}
	if !has && err == nil && grant.Resource == endpointsResource {
		return allowed.has(Grant{endpointSlicesResource, grant.Namespace})
	}
	return has, err
}

// DescribeGrants spells out what Missing returned, as in "pods, services in namespace a; pods in namespace b".
func DescribeGrants(grants []Grant) string {
	var places, resources []string
	for i, grant := range grants {
		resources = append(resources, grant.Resource.String())
		if i+1 < len(grants) && grants[i+1].Namespace == grant.Namespace {
			continue
		}
		where := "namespace " + grant.Namespace
		if grant.Namespace == metav1.NamespaceAll {
			where = "all namespaces"
		}
		places, resources = append(places, strings.Join(resources, ", ")+" in "+where), nil
	}
	return strings.Join(places, "; ")
}
