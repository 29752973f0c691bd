package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

var (
	pods           = schema.GroupResource{Resource: "pods"}
	nodes          = schema.GroupResource{Resource: "nodes"}
	endpoints      = schema.GroupResource{Resource: "endpoints"}
	endpointSlices = schema.GroupResource{Group: "discovery.k8s.io", Resource: "endpointslices"}

	// watchedBy lists what each kind of discovery watches.
	watchedBy = map[metricsplan.Role][]schema.GroupResource{
		metricsplan.RoleEndpoints: {{Resource: "services"}, pods, endpoints},
		translate.RoleEvents:      {{Resource: "events"}},
		metricsplan.RolePod:       {pods},
		metricsplan.RoleIngress:   {{Group: "networking.k8s.io", Resource: "ingresses"}},
	}
)

var withoutRBAC = map[hierarchy.Side]string{
	hierarchy.Metrics: "targets cannot be discovered", hierarchy.Logs: "the pods whose logs to read cannot be found", hierarchy.Integrations: "Events cannot be read",
}

// account is the ServiceAccount that the spec names.
func (p *pass) account() types.NamespacedName {
	return types.NamespacedName{Namespace: p.agent.Namespace, Name: workload.ServiceAccount(p.agent.Spec.ServiceAccountName)}
}

// accounts adds those that pods still run as, during a rollout or because the new pods were refused.
func (p *pass) accounts() []string {
	if p.owned.accounts != nil {
		return p.owned.accounts
	}
	names := []string{p.account().Name}
	for name, object := range p.owned.workloads {
		f := fleetOf(object)
		names = append(names, workload.ServiceAccount(f.template.Spec.ServiceAccountName))
		for i := range p.owned.pods[name] {
			names = append(names, workload.ServiceAccount(p.owned.pods[name][i].Spec.ServiceAccountName))
		}
	}
	slices.Sort(names)
	p.owned.accounts = slices.Compact(names)
	return p.owned.accounts
}

// consents takes any account in use, so that a mistyped new one costs the running pods nothing.
// It widens no one's rights: whoever edits the agent could name that account again.
func (p *pass) consents(ctx context.Context, namespace string) (bool, error) {
	for _, name := range p.accounts() {
		account := types.NamespacedName{Namespace: p.agent.Namespace, Name: name}
		allowed, err := p.reviewer.Allowed(ctx, kube.Permission{Account: account, Verb: "list", Resource: pods, Namespace: namespace})
		if allowed || err != nil {
			return allowed, err
		}
	}
	return false, nil
}

func (p *pass) allowed(ctx context.Context, verb string, resource schema.GroupResource, namespace string) (bool, error) {
	return p.reviewer.Allowed(ctx, kube.Permission{Account: p.account(), Verb: verb, Resource: resource, Namespace: namespace})
}

func (p *pass) mayWatch(ctx context.Context, resource schema.GroupResource, namespace string) (bool, error) {
	allowed, err := p.allowed(ctx, "list", resource, namespace)
	if allowed {
		allowed, err = p.allowed(ctx, "watch", resource, namespace)
	}
	if !allowed && err == nil && resource == endpoints {
		return p.mayWatch(ctx, endpointSlices, namespace)
	}
	return allowed, err
}

// permitted says whether the pods may discover all that needs names.
func (p *pass) permitted(ctx context.Context, needs map[translate.Need]bool) (metav1.Condition, error) {
	if p.result.APIServer != nil {
		return kube.True(v1alpha1.ConditionPermitted, "NotChecked", "targets are discovered in spec.apiServer, whose permissions the operator cannot see"), nil
	}
	missing, err := p.missingGrants(ctx, needs)
	if err != nil {
		return metav1.Condition{}, err
	}
	if len(missing) == 0 && !p.reviewer.CanAsk(metav1.NamespaceAll) {
		return kube.True(v1alpha1.ConditionPermitted, "Permitted",
			"the ServiceAccount may watch all that the selected objects name in the operator's namespaces; the operator cannot see beyond those"), nil
	}
	if len(missing) == 0 {
		return kube.True(v1alpha1.ConditionPermitted, "Permitted", "the ServiceAccount may watch all that the selected objects name"), nil
	}

	p.lookAgainIn(kube.DeniedFor)
	var grants []string
	for _, where := range slices.Sorted(maps.Keys(missing)) {
		slices.Sort(missing[where])
		grants = append(grants, strings.Join(missing[where], ", ")+" in "+where)
	}
	return kube.False(v1alpha1.ConditionPermitted, "MissingRBAC", fmt.Sprintf(
		"%s: grant ServiceAccount %s list and watch on %s", withoutRBAC[p.side], p.account(), strings.Join(grants, "; "))), nil
}

// missingGrants returns the resources that the pods may not watch, by where they are needed.
func (p *pass) missingGrants(ctx context.Context, needs map[translate.Need]bool) (map[string][]string, error) {
	missing := map[string][]string{}
	require := func(resource schema.GroupResource, namespace string) error {
		if !p.reviewer.CanAsk(namespace) {
			return nil
		}
		allowed, err := p.mayWatch(ctx, resource, namespace)
		where := "namespace " + namespace
		if namespace == metav1.NamespaceAll {
			where = "all namespaces"
		}
		if !allowed && !slices.Contains(missing[where], resource.String()) {
			missing[where] = append(missing[where], resource.String())
		}
		return err
	}
	for need := range needs {
		if _, exists := p.objects.NamespaceLabels[need.Namespace]; !exists && need.Namespace != metav1.NamespaceAll {
			continue
		}
		for _, resource := range watchedBy[need.Role] {
			if err := require(resource, need.Namespace); err != nil {
				return nil, err
			}
		}
		if need.NodeMetadata {
			if err := require(nodes, metav1.NamespaceAll); err != nil {
				return nil, err
			}
		}
	}
	return missing, nil
}
