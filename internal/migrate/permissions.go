package migrate

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/takeover"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// maxReviews is how many namespaces are asked about at once.
const maxReviews = 16

var missingRBAC = Topic{
	Blocker, "missing-rbac", "An agent's ServiceAccount must watch what its objects name, and list pods wherever it selects objects.",
	"Grant it, as the steps do. To go on without, list RBAC/NAMESPACE, or RBAC for all namespaces, in the agent's annotation " + v1alpha1.AcceptLossAnnotation + ".",
}

func (g *agent) account() types.NamespacedName {
	return types.NamespacedName{Namespace: g.Namespace, Name: workload.ServiceAccount(g.Spec.ServiceAccountName)}
}

func consentIn(namespace string) translate.Grant {
	return translate.Grant{Resource: schema.GroupResource{Resource: "pods"}, Namespace: namespace}
}

func (a *analysis) allowed(g *agent, verb string, on translate.Grant) bool {
	if _, exists := a.in.objects.NamespaceLabels[on.Namespace]; a.in.allNamespaces && !exists && on.Namespace != metav1.NamespaceAll {
		return true
	}
	return a.in.allowed(kube.Permission{Account: g.account(), Verb: verb, Resource: on.Resource, Namespace: on.Namespace})
}

func (a *analysis) checkPermissions(g *agent) {
	var needs []translate.Need
	for _, result := range g.results {
		if result.APIServer == nil {
			needs = slices.AppendSeq(needs, maps.Keys(translate.NeedsOf(result.Instances)))
		} else {
			a.in.cannotSee("%s discovers its targets in spec.apiServer, whose permissions cannot be seen from here.", g.object())
		}
	}
	access := translate.Access(func(verb string, on translate.Grant) (bool, error) { return a.allowed(g, verb, on), nil })
	byNeed := make([][]translate.Grant, len(needs))
	workqueue.ParallelizeUntil(context.Background(), maxReviews, len(needs), func(i int) {
		byNeed[i], _ = access.Missing(map[translate.Need]bool{needs[i]: true}) // The Input keeps the error.
	})
	missing := slices.Concat(byNeed...)
	for namespace := range g.closed.Range {
		missing = append(missing, consentIn(namespace.(string)))
	}
	slices.SortFunc(missing, func(x, y translate.Grant) int {
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Resource.String(), y.Resource.String()))
	})
	for _, grant := range slices.Compact(missing) {
		covered := slices.Contains(g.missing, translate.Grant{Resource: grant.Resource}) // All namespaces sort first.
		if !covered && !(takeover.Loss{ID: path.Join("RBAC", grant.Namespace)}).IsAccepted(g) {
			g.missing = append(g.missing, grant)
		}
	}
	for _, grants := range byNamespace(g.missing) {
		a.add(missingRBAC, g.object(), "spec.serviceAccountName", g.account().Name+" lacks list and watch on "+translate.DescribeGrants(grants))
	}
}

func byNamespace(grants []translate.Grant) map[string][]translate.Grant {
	grouped := map[string][]translate.Grant{}
	for _, grant := range grants {
		grouped[grant.Namespace] = append(grouped[grant.Namespace], grant)
	}
	return grouped
}

// grantStep names each role after its rules, so that a later run changes no earlier grant.
func (a *analysis) grantStep() Step {
	step := Step{Title: "Grant the agents what they lack"}
	add := func(command string) {
		if !slices.Contains(step.Commands, command) { // Agents may share an account.
			step.Commands = append(step.Commands, command)
		}
	}
	for _, g := range a.agents {
		roles, where := map[string]*rbacv1.ClusterRole{}, map[string][]string{}
		for namespace, grants := range byNamespace(g.missing) {
			role := roleFor(grants)
			roles[role.Name], where[role.Name] = role, append(where[role.Name], namespace)
		}
		for _, name := range slices.Sorted(maps.Keys(roles)) {
			add(a.options.apply(roles[name]))
			add(a.bind(name, g.account(), slices.Sorted(slices.Values(where[name]))))
		}
	}
	return step
}

func roleFor(grants []translate.Grant) *rbacv1.ClusterRole {
	role := &rbacv1.ClusterRole{TypeMeta: metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"}}
	role.Name = "gleaner-watch"
	for _, grant := range grants {
		role.Name += "-" + grant.Resource.Resource
		role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{grant.Resource.Group}, Resources: []string{grant.Resource.Resource}, Verbs: []string{"list", "watch"}})
	}
	return role
}

// bind applies its bindings, so that it can be run twice.
func (a *analysis) bind(role string, account types.NamespacedName, namespaces []string) string {
	subject := account.Namespace + ":" + account.Name
	create := func(kind string) string {
		return a.options.kubectl("", "create", kind, role+":"+subject, "--clusterrole="+role, "--serviceaccount="+subject, "--dry-run=client", "--output=json")
	}
	apply := " | " + a.options.kubectl("", "apply", "--filename=-")
	if namespaces[0] == metav1.NamespaceAll {
		return create("clusterrolebinding") + apply
	}
	return strings.Join([]string{"for ns in " + shellescape.QuoteCommand(namespaces), "do " + create("rolebinding") + ` --namespace="$ns"` + apply, "done"}, "; ")
}
