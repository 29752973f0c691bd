package agent

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

var pods = schema.GroupResource{Resource: "pods"}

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

// access asks about the ServiceAccount that the spec names.
func (p *pass) access(ctx context.Context) translate.Access {
	return func(verb string, on translate.Grant) (bool, error) {
		_, exists := p.objects.NamespaceLabels[on.Namespace]
		if !exists && on.Namespace != metav1.NamespaceAll || !p.reviewer.CanAsk(on.Namespace) {
			return true, nil
		}
		return p.reviewer.Allowed(ctx, kube.Permission{Account: p.account(), Verb: verb, Resource: on.Resource, Namespace: on.Namespace})
	}
}

// permitted says whether the pods may discover all that needs names.
func (p *pass) permitted(ctx context.Context, needs map[translate.Need]bool) (metav1.Condition, error) {
	if p.result.APIServer != nil {
		return kube.True(v1alpha1.ConditionPermitted, "NotChecked", "targets are discovered in spec.apiServer, whose permissions the operator cannot see"), nil
	}
	missing, err := p.access(ctx).Missing(needs)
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
	return kube.False(v1alpha1.ConditionPermitted, "MissingRBAC", fmt.Sprintf(
		"%s: grant ServiceAccount %s list and watch on %s", withoutRBAC[p.side], p.account(), translate.DescribeGrants(missing))), nil
}
