package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
)

// PlanObjects builds the objects that bring a workload's plan to its collectors.
type PlanObjects struct {
	builder
	workload string
	labels   map[string]string
}

// MetricsPlan returns the builder for the plan that all shards share.
func MetricsPlan(agent *v1alpha1.GrafanaAgent, options Options) *PlanObjects {
	return &PlanObjects{builder{agent: agent, options: options}, agent.Name, map[string]string{TypeLabel: MetricsType}}
}

// LogsPlan returns the builder for the plan of the log collectors.
func LogsPlan(agent *v1alpha1.GrafanaAgent, options Options) *PlanObjects {
	return &PlanObjects{builder{agent: agent, options: options}, LogsName(agent), map[string]string{TypeLabel: LogsType}}
}

// IntegrationPlan returns the builder for the plan of the workload with that IntegrationName.
func IntegrationPlan(agent *v1alpha1.GrafanaAgent, options Options, name string) *PlanObjects {
	return &PlanObjects{builder{agent: agent, options: options}, name, integrationLabels(name)}
}

// Name is the plan's name.
func (p *PlanObjects) Name() plan.Name { return plan.NameFor(p.workload) }

// KeySecret holds the key that collectors mount.
func (p *PlanObjects) KeySecret(key plan.Key) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: p.planMeta(p.Name().KeySecret()), Data: map[string][]byte{plan.KeyFile: key[:]}}
}

// Secret holds the index or one bucket.
func (p *PlanObjects) Secret(secret plan.Secret) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: p.planMeta(secret.Name), Data: map[string][]byte{plan.DataKey: secret.Sealed}}
}

// Role allows watching the given Secrets and no others.
func (p *PlanObjects) Role(secrets []plan.Secret) *rbacv1.Role {
	// Without any name the rule would cover every Secret.
	names := []string{p.Name().Index()}
	for _, secret := range secrets {
		names = append(names, secret.Name)
	}
	slices.Sort(names)
	return &rbacv1.Role{
		ObjectMeta: p.planMeta(p.Name().Index()),
		Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{corev1.GroupName}, Resources: []string{"secrets"}, Verbs: []string{"list", "watch"}, ResourceNames: slices.Compact(names),
		}},
	}
}

// RoleBinding grants the Role to the given ServiceAccounts.
func (p *PlanObjects) RoleBinding(accounts []string) *rbacv1.RoleBinding {
	binding := &rbacv1.RoleBinding{
		ObjectMeta: p.planMeta(p.Name().Index()),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: p.Name().Index()},
	}
	for _, account := range accounts {
		binding.Subjects = append(binding.Subjects, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: p.agent.Namespace, Name: account})
	}
	return binding
}

func (p *PlanObjects) planMeta(name string) metav1.ObjectMeta {
	return p.meta(name, p.labels)
}

// ServiceAccount is the account that a serviceAccountName field stands for.
func ServiceAccount(name string) string { return cmp.Or(name, "default") }
