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

// PlanObjects builds the objects that bring a workload's plan to its pods.
type PlanObjects struct {
	name plan.Name
	meta func(name string) metav1.ObjectMeta
}

// NewPlanObjects takes the workload's name, and the metadata to give an object of each name.
func NewPlanObjects(workload string, meta func(name string) metav1.ObjectMeta) *PlanObjects {
	return &PlanObjects{name: plan.NameFor(workload), meta: meta}
}

// MetricsPlan returns the builder for the plan that all shards share.
func MetricsPlan(agent *v1alpha1.GrafanaAgent, options Options) *PlanObjects {
	return agentPlan(agent, options, agent.Name, map[string]string{TypeLabel: MetricsType})
}

// LogsPlan returns the builder for the plan of the log collectors.
func LogsPlan(agent *v1alpha1.GrafanaAgent, options Options) *PlanObjects {
	return agentPlan(agent, options, LogsName(agent), map[string]string{TypeLabel: LogsType})
}

// IntegrationPlan returns the builder for the plan of the workload with that IntegrationName.
func IntegrationPlan(agent *v1alpha1.GrafanaAgent, options Options, name string) *PlanObjects {
	return agentPlan(agent, options, name, integrationLabels(name))
}

func agentPlan(agent *v1alpha1.GrafanaAgent, options Options, workload string, labels map[string]string) *PlanObjects {
	b := &builder{agent: agent, options: options}
	return NewPlanObjects(workload, func(name string) metav1.ObjectMeta { return b.meta(name, labels) })
}

// Name is the plan's name.
func (p *PlanObjects) Name() plan.Name { return p.name }

// KeySecret holds the key that the pods mount.
func (p *PlanObjects) KeySecret(key plan.Key) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: p.meta(p.name.KeySecret()), Data: map[string][]byte{plan.KeyFile: key[:]}}
}

// Secret holds the index or one bucket.
func (p *PlanObjects) Secret(secret plan.Secret) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: p.meta(secret.Name), Data: map[string][]byte{plan.DataKey: secret.Sealed}}
}

// Role allows watching the given Secrets and no others.
func (p *PlanObjects) Role(secrets []plan.Secret) *rbacv1.Role {
	// Without any name the rule would cover every Secret.
	names := []string{p.name.Index()}
	for _, secret := range secrets {
		names = append(names, secret.Name)
	}
	slices.Sort(names)
	return &rbacv1.Role{
		ObjectMeta: p.meta(p.name.Index()),
		Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{corev1.GroupName}, Resources: []string{"secrets"}, Verbs: []string{"list", "watch"}, ResourceNames: slices.Compact(names),
		}},
	}
}

// RoleBinding grants the Role to the given ServiceAccounts of its namespace.
func (p *PlanObjects) RoleBinding(accounts []string) *rbacv1.RoleBinding {
	binding := &rbacv1.RoleBinding{
		ObjectMeta: p.meta(p.name.Index()),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: p.name.Index()},
	}
	for _, account := range accounts {
		binding.Subjects = append(binding.Subjects, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: binding.Namespace, Name: account})
	}
	return binding
}

// ServiceAccount is the account that a serviceAccountName field stands for.
func ServiceAccount(name string) string { return cmp.Or(name, "default") }
