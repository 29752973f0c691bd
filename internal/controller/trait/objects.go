package trait

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/prometheus/util/strutil"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
)

const (
	// traitLabel holds the generated name, and traitAnnotation the trait's own, which may not fit a label.
	traitLabel      = "gleaner.dev/trait"
	traitAnnotation = "gleaner.dev/trait"

	servicePort     = 4848
	servicePortName = "metrics"
	meta            = "__meta_kubernetes_"
)

// oamLabels are those by which KubeVela's Prometheus selects.
var oamLabels = labels.Set{"k8s-app": "oam", "controller": "metricsTrait"}

// releaseLabels change with each release. A monitor that selected by them would lose its targets until
// the operator had caught up.
var releaseLabels = []string{"app.kubernetes.io/version", "helm.sh/chart", "version", "chart"}

// generatedName fits a Service. The digest parts the names that are cut or lose their dots, and keeps
// an author from choosing one that an exemption or another object has.
func generatedName(trait string) string {
	digest := sha256.Sum256([]byte(trait))
	suffix := fmt.Sprintf("-%x", digest[:5])
	name := "oam-" + strings.ReplaceAll(trait, ".", "-")
	return name[:min(len(name), validation.DNS1035LabelMaxLength-len(suffix))] + suffix
}

// nameIn returns the name of a trait's object in a namespace. Neither part has a dot, so no two
// namespaces can come to the same central name.
func nameIn(namespace string, trait types.NamespacedName) string {
	if namespace == trait.Namespace {
		return generatedName(trait.Name)
	}
	return trait.Namespace + "." + generatedName(trait.Name)
}

// madeFor returns the trait that an object was made for, or the zero value. A copy under another
// name is not a trait's.
func madeFor(object metav1.Object) types.NamespacedName {
	namespace, name, _ := strings.Cut(object.GetAnnotations()[traitAnnotation], "/")
	trait := types.NamespacedName{Namespace: namespace, Name: name}
	if owner := metav1.GetControllerOfNoCopy(object); name == "" && owner != nil && owner.Kind == oam.MetricsTraitKind {
		trait = types.NamespacedName{Namespace: object.GetNamespace(), Name: owner.Name}
	}
	if trait.Name == "" || object.GetName() != nameIn(object.GetNamespace(), trait) {
		return types.NamespacedName{}
	}
	return trait
}

func (o *Options) objectMeta(trait *oam.MetricsTrait, namespace string, extra labels.Set) metav1.ObjectMeta {
	key := types.NamespacedName{Namespace: trait.Namespace, Name: trait.Name}
	object := metav1.ObjectMeta{
		Namespace: namespace, Name: nameIn(namespace, key), Annotations: map[string]string{traitAnnotation: key.String()},
		Labels: labels.Merge(labels.Merge(oamLabels, o.Labels), extra),
	}
	object.Labels[traitLabel] = generatedName(trait.Name)
	if namespace == trait.Namespace {
		object.OwnerReferences = []metav1.OwnerReference{{
			APIVersion: oam.GroupVersion.String(), Kind: oam.MetricsTraitKind, Name: trait.Name, UID: trait.UID, Controller: new(true),
		}}
	} else {
		// The garbage collector would take an owner in another namespace for a deleted one.
		object.Labels[hierarchy.BehalfLabel] = trait.Namespace
	}
	return object
}

// permit refuses what would give a trait's author more than their namespace has, and a monitor that
// would lie out of the operator's sight.
func (o *Options) permit(trait *oam.MetricsTrait) error {
	namespace, central := o.monitorNamespace(trait.Namespace)
	fixed := labels.Merge(labels.Merge(oamLabels, o.Labels), o.monitorLabels)
	for _, key := range slices.Sorted(maps.Keys(trait.Spec.MonitorLabels)) {
		switch value, isFixed := fixed[key]; {
		case isFixed && value == string(trait.Spec.MonitorLabels[key]):
		case isFixed || strings.HasPrefix(key, "gleaner.dev/"):
			return faultf(reasonRefused, "spec.monitorLabels[%s]: is the operator's to set: leave it out", key)
		case central && !slices.Contains(o.openLabels, key):
			return faultf(reasonRefused, "spec.monitorLabels[%s]: could have the monitor selected among those of namespace %s: "+
				"leave it out, or have the administrator add the key to the operator's -trait-open-labels", key, namespace)
		}
	}
	if field := credentialIn(&trait.Spec.ScrapeService); central && field != "" {
		return faultf(reasonRefused, "spec.scrapeService.%s: a monitor in namespace %s would look for it there, so it may name no Secret or ConfigMap: "+
			"leave it out, or write a ServiceMonitor in the trait's namespace", field, namespace)
	}
	if !o.watches(namespace) {
		return unknownf(reasonForbidden, "the operator does not watch namespace %s, its -trait-monitor-namespace: "+
			"have the administrator add that to -namespace, and grant the operator's Role there", namespace)
	}
	return nil
}

func credentialIn(scrape *oam.ScrapeService) (field string) {
	switch tls, none := scrape.TLSConfig, (promv1.SecretOrConfigMap{}); {
	case scrape.BasicAuth != nil:
		return "basicAuth"
	case scrape.Authorization != nil:
		return "authorization"
	case tls != nil && (tls.CA != none || tls.Cert != none || tls.KeySecret != nil):
		return "tlsConfig"
	}
	return ""
}

// service is headless, so that it takes no cluster IP and no rule on any node.
func (o *Options) service(trait *oam.MetricsTrait, t *target) *corev1.Service {
	return &corev1.Service{ObjectMeta: o.objectMeta(trait, trait.Namespace, nil), Spec: corev1.ServiceSpec{
		Type: corev1.ServiceTypeClusterIP, ClusterIP: corev1.ClusterIPNone, Selector: t.fixedLabels(),
		Ports: []corev1.ServicePort{{Name: servicePortName, Protocol: corev1.ProtocolTCP, Port: servicePort, TargetPort: t.portValue}},
	}}
}

func (o *Options) monitor(trait *oam.MetricsTrait, t *target) *promv1.ServiceMonitor {
	scrape := &trait.Spec.ScrapeService
	endpoint := promv1.Endpoint{
		Port: servicePortName, Path: scrape.Path, Interval: promv1.Duration(scrape.Interval), ScrapeTimeout: promv1.Duration(scrape.ScrapeTimeout),
	}
	endpoint.BasicAuth, endpoint.Authorization = scrape.BasicAuth, scrape.Authorization
	if scrape.Scheme != "" {
		endpoint.Scheme = new(promv1.Scheme(scrape.Scheme))
	}
	if scrape.TLSConfig != nil {
		endpoint.TLSConfig = &promv1.TLSConfig{SafeTLSConfig: *scrape.TLSConfig}
	}
	serviceLabels := map[string]string{traitLabel: generatedName(trait.Name)}
	if t.reused != nil {
		serviceLabels, endpoint.Port = maps.Clone(t.reused.Labels), t.reusedPort.Name
		maps.DeleteFunc(serviceLabels, func(key, _ string) bool { return slices.Contains(releaseLabels, key) })
	}
	// Other Services may share those labels, and the Service may select other pods.
	endpoint.RelabelConfigs = append(t.podRules(), keep(regexp.QuoteMeta(t.serviceName(trait)), meta+"service_name"))
	// A Service's only port needs no name. With none given, the pods' other ports would be targets too.
	if endpoint.Port == "" && t.port.number != 0 {
		endpoint.RelabelConfigs = append(endpoint.RelabelConfigs, keep(fmt.Sprintf(".+:%d", t.port.number), "__address__"))
	} else if endpoint.Port == "" {
		endpoint.TargetPort = &t.portValue
	}
	// Two traits may scrape one Service, and a trait may move to another.
	endpoint.RelabelConfigs = append(endpoint.RelabelConfigs, promv1.RelabelConfig{Action: "replace", TargetLabel: "job", Replacement: new(trait.Name)})

	namespace, _ := o.monitorNamespace(trait.Namespace)
	return &promv1.ServiceMonitor{
		ObjectMeta: o.objectMeta(trait, namespace, labels.Merge(trait.Spec.MonitorLabels.Set(), o.monitorLabels)),
		Spec: promv1.ServiceMonitorSpec{
			Selector:          metav1.LabelSelector{MatchLabels: serviceLabels},
			NamespaceSelector: promv1.NamespaceSelector{MatchNames: []string{trait.Namespace}},
			Endpoints:         []promv1.Endpoint{endpoint},
			SampleLimit:       scrape.SampleLimit,
		},
	}
}

func (t *target) serviceName(trait *oam.MetricsTrait) string {
	if t.reused != nil {
		return t.reused.Name
	}
	return generatedName(trait.Name)
}

// podRules keep the targets that are the trait's pods.
func (t *target) podRules() (rules []promv1.RelabelConfig) {
	var terms []metav1.LabelSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(t.selector.MatchLabels)) {
		terms = append(terms, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{t.selector.MatchLabels[key]}})
	}
	for _, term := range append(terms, t.selector.MatchExpressions...) {
		values := ".*"
		if len(term.Values) > 0 {
			// A label's value has no comma, and QuoteMeta leaves those alone.
			values = strings.ReplaceAll(regexp.QuoteMeta(strings.Join(term.Values, ",")), ",", "|")
		}
		name := strutil.SanitizeLabelName(term.Key)
		rule := keep("true;("+values+")", meta+"pod_labelpresent_"+name, meta+"pod_label_"+name)
		if term.Operator == metav1.LabelSelectorOpNotIn || term.Operator == metav1.LabelSelectorOpDoesNotExist {
			rule.Action = "drop"
		}
		rules = append(rules, rule)
	}
	if t.controller.kind != "" {
		rules = append(rules, keep(t.controller.pattern(), meta+"pod_controller_kind", meta+"pod_controller_name"))
	}
	return rules
}

func keep(pattern string, source ...string) promv1.RelabelConfig {
	rule := promv1.RelabelConfig{Action: "keep", Regex: pattern}
	for _, name := range source {
		rule.SourceLabels = append(rule.SourceLabels, promv1.LabelName(name))
	}
	return rule
}
