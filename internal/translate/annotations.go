package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/relabel"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

var annotationsPath = specPath.Child("annotationScraping")

// annotated is a kind of object that can ask to be scraped.
type annotated struct {
	field string
	role  metricsplan.Role
	rules []commonplan.Rule
}

// The job labels are those that the Prometheus Helm chart's users query.
var (
	annotatedPods = annotated{"pods", metricsplan.RolePod, append(
		annotationRules("pod", "kubernetes-pods", meta+"pod_container_port_protocol"),
		commonplan.Rule{Action: "drop", Source: []string{meta + "pod_phase"}, Regex: "Pending|Succeeded|Failed"},
	)}
	annotatedServices = annotated{"services", metricsplan.RoleEndpoints,
		annotationRules("service", "kubernetes-service-endpoints", meta+"endpoint_port_protocol")}
)

// annotationRules add no label that differs between an object's ports, so that the targets which
// prometheus.io/port sends to one address count as one.
func annotationRules(object, job, protocol string) []commonplan.Rule {
	annotation := meta + object + "_annotation_prometheus_io_"
	addressAndPort := []string{model.AddressLabel, annotation + "port"}
	return []commonplan.Rule{
		{Action: "keep", Source: []string{annotation + "scrape"}, Regex: "true", From: "the prometheus.io/scrape annotation"},
		{Action: "keep", Source: []string{annotation + "port", protocol}, Regex: `\d+;\w*|.*;TCP`, From: "the prometheus.io/port annotation"},
		{Source: []string{annotation + "scheme"}, Regex: "(https?)", Target: model.SchemeLabel},
		{Source: []string{annotation + "path"}, Regex: "(.+)", Target: model.MetricsPathLabel},
		{Source: addressAndPort, Regex: `(\[[^;]+\]|[^:;]+)(?::\d+)?;(\d+)`, Replacement: "$1:$2", Target: model.AddressLabel},
		// A container with no ports has a bare address, and in IPv6 that lacks its brackets.
		{Source: addressAndPort, Regex: `([^\[;]*:[^;]*:[^;]*);(\d+)`, Replacement: "[$1]:$2", Target: model.AddressLabel},
		{Action: "labelmap", Regex: annotation + "param_(.+)", Replacement: model.ParamLabelPrefix + "$1"},
		setLabel(model.JobLabel, job),
		{Action: "labelmap", Regex: meta + object + "_label_(.+)"},
		copyLabel(meta+"namespace", namespaceLabel),
		copyLabel(meta+object+"_name", object),
		copyLabel(meta+"pod_node_name", "node"),
	}
}

// annotations fills the unit with a job for each kind of object and each namespace, or all of them.
func (r *reader) annotations(instance *v1alpha1.MetricsInstance, agent *rules, within scope, unit *metricsplan.Unit) {
	m := monitorReader{reader: r, agent: agent, within: within, self: subject{kind: v1alpha1.MetricsInstanceKind, Object: instance}, annotated: true}
	at, spec := annotationsPath, instance.Spec.AnnotationScraping
	where := m.discovery(at, "namespaceSelector", "", spec.Selector, spec.NamespaceSelector)
	if !slices.Equal(where.Namespaces, []string{m.namespace}) && m.sound() {
		m.needTrust(at.Child("namespaceSelector"), "scrapes other namespaces in their name")
	}
	if len(where.Namespaces) > maxEndpoints {
		m.fail(at.Child("namespaceSelector", "matchNames"), "has %d entries: keep at most %d, or set any to true", len(where.Namespaces), maxEndpoints)
	}
	if !m.sound() {
		return
	}

	shared := m.shared(at, specFields{scrapeClass: &spec.ScrapeClass})
	where.NodeMetadata = shared.class.attachesNode(nil)
	base := m.annotationJob(spec, shared)
	var kinds []annotated
	if ptr.Deref(spec.Pods, true) {
		kinds = append(kinds, annotatedPods)
	}
	if ptr.Deref(spec.Services, true) {
		kinds = append(kinds, annotatedServices)
	}
	for _, namespace := range m.consenting(where.Scopes(), unit) {
		for _, kind := range kinds {
			job, query := base, *where
			job.Name = strings.TrimSuffix(fmt.Sprintf("annotations/%s/%s/%s/%s", instance.Namespace, instance.Name, kind.field, namespace), "/")
			job.Discovery, query.Role = &query, kind.role
			if namespace == metav1.NamespaceAll {
				m.enforceDiscovered(&job)
			} else {
				query.Namespaces, job.Enforced.Namespace = []string{namespace}, namespace
			}
			// Our labelmap cannot reach the labels of discovery: no Kubernetes label begins with an underscore.
			job.TargetRules = slices.Concat(kind.rules, job.TargetRules)
			unit.Jobs = append(unit.Jobs, job)
		}
	}
}

// annotationJob is what all of the jobs share. Its target rules are the class's and the user's.
func (m monitorReader) annotationJob(spec *v1alpha1.AnnotationScraping, shared sharedSettings) metricsplan.Job {
	at := annotationsPath
	job := m.newJob("annotations", shared, m.endpointTiming(at, spec.Interval, spec.ScrapeTimeout))
	job.Guarded = true
	m.honor(&job, ptr.Deref(spec.HonorLabels, true), nil, nil)
	job.TargetRules = slices.Concat(shared.class.targetRules, m.relabelings(at.Child("relabelings"), spec.Relabelings))
	job.MetricRules = m.relabelings(at.Child("metricRelabelings"), spec.MetricRelabelings)
	job = m.finish(at, shared, job)
	job.HTTP.TLS.InsecureSkipVerify = job.HTTP.TLS.InsecureSkipVerify || spec.InsecureSkipVerify
	return job
}

// consenting leaves out a namespace that is closed to the agent, so that the others go on.
func (m monitorReader) consenting(namespaces []string, unit *metricsplan.Unit) []string {
	at := annotationsPath.Child("namespaceSelector")
	return slices.DeleteFunc(slices.Clone(namespaces), func(namespace string) bool {
		switch {
		case namespace == m.agent.agent.Namespace || m.inputs.MaySelectFrom(namespace):
			return false
		case namespace == metav1.NamespaceAll:
			m.fail(at.Child("any"), "needs a ServiceAccount that may list pods in all namespaces: grant that, or use matchNames")
			unit.Policy = "" // No earlier version may stand in.
		default:
			m.note(at, fmt.Sprintf("names %s, which is left out until the agent's ServiceAccount may list pods there", namespace))
		}
		return true
	})
}

// enforceDiscovered enforces the namespace of each target. No metric rule could restore a value
// that differs by target, so nothing may replace it in the first place.
func (m monitorReader) enforceDiscovered(job *metricsplan.Job) {
	refuse := func(at *field.Path, rules []commonplan.Rule, label string) {
		if slices.ContainsFunc(rules, func(rule commonplan.Rule) bool { return mayChange(rule, label) }) && m.sound() {
			m.fail(at, "has a rule, or its scrape class has, that could change %s and so an enforced label: narrow the rule, or use namespaceSelector.matchNames", label)
		}
	}
	for _, label := range job.Enforced.Labels {
		refuse(annotationsPath.Child("relabelings"), job.TargetRules, meta+"namespace")
		refuse(annotationsPath.Child("metricRelabelings"), job.MetricRules, label)
		job.TargetRules = append(slices.Clip(job.TargetRules), copyLabel(meta+"namespace", label))
		job.HonorLabels = false
	}
	job.Enforced.Labels, job.Enforced.Namespace = nil, ""
}

// mayChange errs towards true.
func mayChange(rule commonplan.Rule, label string) bool {
	config, err := rule.Config(nil, model.LegacyValidation)
	if err != nil {
		return true
	}
	couldName := func(template string) bool {
		literal, _, varies := strings.Cut(template, "$")
		return literal == label || varies && strings.HasPrefix(label, literal)
	}
	switch config.Action {
	case relabel.LabelDrop:
		return config.Regex.MatchString(label)
	case relabel.LabelKeep:
		return !config.Regex.MatchString(label)
	case relabel.LabelMap:
		return couldName(config.Replacement)
	default:
		return !slices.Contains(filters, rule.Action) && couldName(config.TargetLabel)
	}
}
