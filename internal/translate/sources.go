package translate

import (
	"reflect"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	promv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	op "k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// These are far above real use. Each discoverer, and each name that one looks up, has a goroutine.
const (
	maxDiscoverers = 100
	maxTenantNames = 100
)

// sources takes every field whose name ends in SDConfigs for a kind of discovery.
func (m monitorReader) sources(spec *promv1alpha1.ScrapeConfigSpec, c *class) metricsplan.Sources {
	sources, count := metricsplan.Sources{Static: m.staticTargets(spec, c)}, 0
	for list, entries := range reflect.ValueOf(spec).Elem().Fields() {
		kind, ok := strings.CutSuffix(jsonName(list), "SDConfigs")
		if !ok {
			continue
		}
		if count += entries.Len(); count > maxDiscoverers {
			m.fail(specPath.Child(jsonName(list)), "makes more than %d discoverers: split the ScrapeConfig", maxDiscoverers)
			return sources
		}
		for i := range entries.Len() {
			at, entry := specPath.Child(jsonName(list)).Index(i), entries.Index(i).Addr().Interface()
			if query := m.admit(at, entry, c); query != nil {
				sources.Kubernetes = append(sources.Kubernetes, *query)
			} else if m.sound() {
				sources.Mechanisms = append(sources.Mechanisms, m.mechanism(at, strings.ToLower(kind), entry))
			}
		}
	}
	if count+len(sources.Static) == 0 {
		m.note(specPath, "has no staticConfigs and no discovery: nothing is scraped")
	}
	return sources
}

// admit refuses tenants the discoverers that cannot be guarded. It returns a query if the shared
// Kubernetes discovery can serve the entry.
//
// Of Prometheus's discoverers only http takes our dialer, and dns asks only the pod's resolver. The
// others dial for themselves, and many fall back on the environment, files or a metadata service.
func (m monitorReader) admit(at *field.Path, entry any, c *class) *metricsplan.Discovery {
	switch entry := entry.(type) {
	case *promv1alpha1.KubernetesSDConfig:
		return m.kubernetes(at, entry, c)
	case *promv1alpha1.HTTPSDConfig:
		m.needAddresses(at)
	case *promv1alpha1.DNSSDConfig:
		m.needAddresses(at)
		if len(entry.Names) > maxTenantNames {
			m.needTrust(at.Child("names"), "looks up more than a hundred names")
		}
	case *promv1alpha1.FileSDConfig:
		m.needTrust(at, "reads the collector's files")
	default:
		m.needTrust(at, "runs a client that can use the collector's identity, environment and local addresses")
	}
	return nil
}

var sharedRoles = []metricsplan.Role{metricsplan.RolePod, metricsplan.RoleEndpoints, metricsplan.RoleIngress}

// kubernetes prepares an entry that it cannot turn into a query for Prometheus's own discoverer.
func (m monitorReader) kubernetes(at *field.Path, entry *promv1alpha1.KubernetesSDConfig, c *class) *metricsplan.Discovery {
	role := metricsplan.Role(strings.ToLower(string(entry.Role)))
	if entry.AttachMetadata == nil && c.attachesNode(nil) {
		entry.AttachMetadata = &promv1alpha1.AttachMetadata{Node: new(true)}
	}
	rest := *entry
	rest.Role, rest.Namespaces, rest.AttachMetadata, rest.Selectors = "", nil, nil, nil
	if selector, ok := labelSelector(entry); ok && slices.Contains(sharedRoles, role) && reflect.ValueOf(rest).IsZero() {
		if role == metricsplan.RoleIngress {
			m.needAddresses(at)
		}
		query := m.discovery(at, "namespaces", role, selector, m.namespacesOf(entry))
		query.NodeMetadata = entry.AttachMetadata != nil && ptr.Deref(entry.AttachMetadata.Node, false)
		return query
	}

	m.needTrust(at, "discovers more than a monitor can (it has a role other than Pod, Endpoints or Ingress, a connection of its own, or a selector other than that role's labels)")
	switch {
	case entry.APIServer != nil:
	case m.agentSpec.APIServer != nil:
		m.fail(at.Child("apiServer"), "is required, as this entry cannot use the GrafanaAgent's spec.apiServer")
	case m.agent.metrics.IgnoreNamespaceSelectors:
		entry.Namespaces = &promv1alpha1.NamespaceDiscovery{Names: []string{m.namespace}}
	}
	return nil
}

// namespacesOf reads the entry as Prometheus would: none means all, and its own is the collector's.
func (m monitorReader) namespacesOf(entry *promv1alpha1.KubernetesSDConfig) promv1.NamespaceSelector {
	from := ptr.Deref(entry.Namespaces, promv1alpha1.NamespaceDiscovery{})
	names := from.Names
	if ptr.Deref(from.IncludeOwnNamespace, false) {
		names = append(names, m.agent.agent.Namespace)
	}
	return promv1.NamespaceSelector{Any: len(names) == 0, MatchNames: names}
}

var selectorOperators = map[op.Operator]metav1.LabelSelectorOperator{
	op.Equals: metav1.LabelSelectorOpIn, op.DoubleEquals: metav1.LabelSelectorOpIn, op.In: metav1.LabelSelectorOpIn,
	op.NotEquals: metav1.LabelSelectorOpNotIn, op.NotIn: metav1.LabelSelectorOpNotIn,
	op.Exists: metav1.LabelSelectorOpExists, op.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
}

// labelSelector returns false unless a monitor's selector can say exactly what the entry's do.
func labelSelector(entry *promv1alpha1.KubernetesSDConfig) (selector metav1.LabelSelector, ok bool) {
	for _, from := range entry.Selectors {
		requirements, err := labels.ParseToRequirements(ptr.Deref(from.Label, ""))
		if err != nil || !strings.EqualFold(string(from.Role), string(entry.Role)) || ptr.Deref(from.Field, "") != "" {
			return selector, false
		}
		for _, requirement := range requirements {
			operator, values := selectorOperators[requirement.Operator()], requirement.ValuesUnsorted()
			if operator == "" || slices.Contains(values, "") {
				return selector, false
			}
			selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: requirement.Key(), Operator: operator, Values: values})
		}
	}
	return selector, true
}
