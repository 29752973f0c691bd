package migrate

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/auth/rbac/validation"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/manifest"
)

// FromFiles takes manifests, and beside them Prometheus's rule files and values for the old operator's chart.
func FromFiles(files *manifest.Cluster) *Input {
	in := &Input{agents: files.Agents, objects: files.Objects, lookup: files.Lookup}
	in.allowed = newRoles(in, files).allowed
	in.crds = decodeAll[*crd](in, files, groupKind(crdKind))
	in.deployments = decodeAll[appsv1.Deployment](in, files, groupKind(deploymentKind))
	in.statefulSets = decodeAll[metav1.PartialObjectMetadata](in, files, groupKind(statefulSetKind))
	in.addRules(decodeAll[prometheusRule](in, files, groupKind(ruleKind)), decodeAll[corev1.ConfigMap](in, files, groupKind(cluster.ConfigMaps)))
	services := map[string][]corev1.Service{}
	for _, service := range decodeAll[corev1.Service](in, files, groupKind(cluster.Services)) {
		services[service.Namespace] = append(services[service.Namespace], service)
	}
	in.services = func(namespace string) []corev1.Service { return services[namespace] }
	for _, o := range files.All {
		switch {
		case o.GetKind() == "":
			in.addKindless(o)
		case o.GetKind() == v1alpha1.PodLogsKind && o.GetAPIVersion() == v1alpha1.GroupVersion.Group+"/"+alloyVersion:
			in.alloyPodLogs = append(in.alloyPodLogs, objectOf(o.GetKind(), o))
		}
	}
	in.addInvalid(files.Findings.Errors())
	if len(in.crds) == 0 {
		in.cannotSee("The input has no CRDs, so who owns them is unknown, and so are their versions. Run this against the cluster before you remove anything.")
	}
	if len(in.agents) == 0 {
		in.cannotSee("The input has no GrafanaAgent, so what is selected, trusted, enforced and permitted is unknown.")
	}
	return in
}

func groupKind(kind cluster.Kind) schema.GroupKind {
	return schema.GroupKind{Group: kind.Resource.Group, Kind: kind.Name}
}

func decodeAll[T any](in *Input, files *manifest.Cluster, kind schema.GroupKind) (all []T) {
	for _, o := range files.OfKind(kind) {
		var decoded T
		if err := o.Decode(&decoded); err != nil {
			in.cannotSee("%s:%d: %s was left out, as it does not decode: %v", o.File, o.Line(), o, err)
			continue
		}
		all = append(all, decoded)
	}
	return all
}

func (in *Input) addKindless(o *manifest.Object) {
	file := Object{Kind: fileKind, Name: o.File}
	var rules ruleFile
	if _, has := o.Object["groups"]; has {
		if err := o.Decode(&rules); err != nil {
			in.cannotSee("%s:%d: has groups, and does not decode as a rule file: %v", o.File, o.Line(), err)
		}
		in.rules = append(in.rules, ruleSet{file, "groups", rules})
	}
	if values := (oldValues{file: file}); o.Decode(&values) == nil && values.areOldCharts() {
		in.chartValues = append(in.chartValues, values)
	}
}

func (in *Input) addInvalid(faults manifest.Findings) {
	for _, fault := range faults {
		item := Item{Object: Object{Kind: fault.Kind, Namespace: fault.Namespace, Name: fault.Name}}
		item.Field, item.Detail = splitField(fault.Message)
		switch {
		case fault.Kind == "":
			item.Object, item.Field = Object{Kind: fileKind, Name: fault.File}, fmt.Sprintf("line %d", fault.Line)
		case slices.Contains(in.alloyPodLogs, item.Object):
			continue
		default:
			item.Detail += fmt.Sprintf(" (%s:%d)", fault.File, fault.Line)
		}
		in.invalid = append(in.invalid, item)
	}
}

// roles answers for the API server, from the RBAC objects among files.
type roles struct {
	in *Input
	// rules has ClusterRoles under no namespace, and bindings their bindings likewise.
	rules    map[types.NamespacedName][]rbacv1.PolicyRule
	bindings map[string][]rbacv1.RoleBinding
}

func newRoles(in *Input, files *manifest.Cluster) *roles {
	r := &roles{in: in, rules: map[types.NamespacedName][]rbacv1.PolicyRule{}, bindings: map[string][]rbacv1.RoleBinding{}}
	kind := func(name string) schema.GroupKind { return schema.GroupKind{Group: rbacv1.GroupName, Kind: name} }
	for _, role := range decodeAll[rbacv1.Role](in, files, kind("Role")) {
		r.rules[types.NamespacedName{Namespace: role.Namespace, Name: role.Name}] = role.Rules
	}
	for _, role := range decodeAll[rbacv1.ClusterRole](in, files, kind("ClusterRole")) {
		if role.AggregationRule == nil || len(role.Rules) > 0 { // Otherwise only the cluster knows its rules.
			r.rules[types.NamespacedName{Name: role.Name}] = role.Rules
		}
	}
	for _, binding := range decodeAll[rbacv1.RoleBinding](in, files, kind("RoleBinding")) {
		r.bindings[binding.Namespace] = append(r.bindings[binding.Namespace], binding)
	}
	r.bindings[metav1.NamespaceAll] = decodeAll[rbacv1.RoleBinding](in, files, kind("ClusterRoleBinding"))
	return r
}

func (r *roles) allowed(p kube.Permission) bool {
	wanted := []rbacv1.PolicyRule{{Verbs: []string{p.Verb}, APIGroups: []string{p.Resource.Group}, Resources: []string{p.Resource.Resource}}}
	var absent *rbacv1.RoleRef
	for _, namespace := range []string{metav1.NamespaceAll, p.Namespace} {
		for _, binding := range r.bindings[namespace] {
			if !binds(&binding, p) {
				continue
			}
			name := types.NamespacedName{Name: binding.RoleRef.Name}
			if binding.RoleRef.Kind == "Role" {
				name.Namespace = namespace
			}
			if rules, known := r.rules[name]; !known {
				absent = &binding.RoleRef
			} else if covered, _ := validation.Covers(rules, wanted); covered {
				return true
			}
		}
	}
	switch {
	case absent != nil:
		r.in.cannotSee("%s %s is not in the input: it is taken to grant what ServiceAccount %s needs.", absent.Kind, absent.Name, p.Account)
	case !r.mention(p):
		r.in.cannotSee("No binding in the input names ServiceAccount %s: it is taken to have what it needs.", p.Account)
	default:
		return false
	}
	return true
}

func (r *roles) mention(p kube.Permission) bool {
	for _, bindings := range r.bindings {
		if slices.ContainsFunc(bindings, func(binding rbacv1.RoleBinding) bool { return binds(&binding, p) }) {
			return true
		}
	}
	return false
}

func binds(binding *rbacv1.RoleBinding, p kube.Permission) bool {
	return slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
		switch subject.Kind {
		case rbacv1.GroupKind:
			return slices.Contains(p.Groups(), subject.Name)
		case rbacv1.UserKind:
			return subject.Name == p.User()
		}
		return subject.Name == p.Account.Name &&
			(subject.Namespace == p.Account.Namespace || subject.Namespace == "" && binding.Namespace == p.Account.Namespace)
	})
}
