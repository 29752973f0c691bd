package translate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	promv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	strictjson "sigs.k8s.io/json"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// maxEndpoints is far above real use. Each endpoint is a job with its own copy of the credentials.
const maxEndpoints = 500

// hugeQuantity finds an exponent that would keep the decoder of quantities busy for hours.
var hugeQuantity = regexp.MustCompile(`"nativeHistogramMinBucketFactor":\s*"[^"]*[eE][-+]?\d{3}`)

// monitorReader translates one object that makes jobs.
type monitorReader struct {
	*reader
	agent  *rules
	self   subject
	within scope
	// annotated is set where any pod's owner can add targets.
	annotated bool
}

func (r *reader) monitor(monitor hierarchy.Selected, agent *rules, within scope) []metricsplan.Job {
	m := monitorReader{reader: r, agent: agent, within: within, self: subject{kind: monitor.Kind, Object: monitor.Monitor}}
	switch monitor.Kind {
	case promv1.ServiceMonitorsKind:
		return decodeThen(r, monitor.Spec, m.serviceMonitor)
	case promv1.PodMonitorsKind:
		return decodeThen(r, monitor.Spec, m.podMonitor)
	case promv1alpha1.ScrapeConfigsKind:
		return decodeThen(r, monitor.Spec, m.scrapeConfig)
	default:
		return decodeThen(r, monitor.Spec, m.probe)
	}
}

func decodeThen[Spec, Jobs any](r *reader, encoded json.RawMessage, translate func(*Spec) Jobs) (none Jobs) {
	if len(encoded) == 0 {
		r.fail(specPath, "is required")
		return none
	}
	if hugeQuantity.Match(encoded) {
		r.fail(specPath.Child("nativeHistogramMinBucketFactor"), "is out of range: write a plain number such as 1.1")
		return none
	}
	var spec Spec
	unknown, err := strictjson.UnmarshalStrict(encoded, &spec, strictjson.DisallowUnknownFields)
	if err != nil {
		r.fail(specPath, "a field has the wrong type (%v): correct it", err)
		return none
	}
	for _, err := range unknown {
		r.note(specPath, fmt.Sprintf("has an %v, which this version of Gleaner does not act on", err))
	}
	return translate(&spec)
}

// jobName is "serviceMonitor/ns/name" and the like.
func (m monitorReader) jobName() string {
	key := m.self.key()
	return strings.ToLower(key[:1]) + key[1:]
}

// newJob starts a job with the settings that every kind of monitor has.
func (m monitorReader) newJob(name string, shared sharedSettings, timing metricsplan.Timing) metricsplan.Job {
	return metricsplan.Job{
		Name:             name,
		Timing:           timing,
		IgnoreTimestamps: m.agent.metrics.OverrideHonorTimestamps,
		Limits:           shared.limits,
		Format:           shared.format,
		TargetRules:      []commonplan.Rule{copyLabel(model.JobLabel, "__tmp_prometheus_job_name")},
	}
}

func (m monitorReader) endpointTiming(at *field.Path, interval, timeout promv1.Duration) metricsplan.Timing {
	return m.timing(at.Child("interval"), at.Child("scrapeTimeout"), string(interval), string(timeout), m.agent.timing)
}

func (m monitorReader) honor(job *metricsplan.Job, labels bool, timestamps, trackStaleness *bool) {
	job.HonorLabels = labels && !m.agent.metrics.OverrideHonorLabels
	job.IgnoreTimestamps = job.IgnoreTimestamps || !ptr.Deref(timestamps, true)
	job.TrackTimestampsStaleness = ptr.Deref(trackStaleness, false)
}

// finish adds what the job's class and the administrator's rules ask, and validates the job.
func (m monitorReader) finish(at *field.Path, shared sharedSettings, job metricsplan.Job) metricsplan.Job {
	job.MetricRules = slices.Concat(shared.class.metricRules, job.MetricRules)
	m.inherit(shared, &job)
	m.keepToOwnPods(at, &job)
	job.Enforced.Limits = m.agent.limits
	if job.Enforced.Labels = m.enforcedLabels(); job.Enforced.Labels != nil {
		job.Enforced.Namespace = m.namespace
	}
	if m.sound() {
		// Rules and discoverers were validated one by one, where a fault could be given its field.
		example := job
		example.HTTP, example.TargetRules, example.MetricRules, example.Sources = m.exampleHTTP(job.HTTP), nil, nil, metricsplan.Sources{}
		_, err := example.Config(nil)
		m.check(at, err)
	}
	return job
}

func (m monitorReader) enforcedLabels() []string {
	var labels []string
	label := m.agent.metrics.EnforcedNamespaceLabel
	if label != "" && (m.annotated || m.agent.enforcedLabel(m.self) != "") {
		labels = append(labels, label)
	}
	if m.within.byNamespace && m.forTenant() {
		// Or a tenant could write into another's part of the store.
		labels = append(labels, namespaceLabel)
	}
	return slices.Compact(labels)
}

func (m monitorReader) staticLabels(at *field.Path, labels map[string]string) map[string]string {
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		m.labelName(at, name)
	}
	return labels
}

func (m monitorReader) scheme(at *field.Path, from *promv1.Scheme) string {
	if from == nil {
		return ""
	}
	scheme := strings.ToLower(string(*from))
	if cmp.Or(scheme, "http") != "http" && scheme != "https" {
		m.fail(at, "must be http or https")
	}
	return scheme
}

// discovery takes the name of the field under at that says where to look.
func (m monitorReader) discovery(at *field.Path, whereField string, role metricsplan.Role, selector metav1.LabelSelector, where promv1.NamespaceSelector) *metricsplan.Discovery {
	m.selector(at.Child("selector"), selector)
	at = at.Child(whereField)
	discovery := &metricsplan.Discovery{Role: role, Selector: selector, Namespaces: m.namespaces(at, where, m.agent.metrics.IgnoreNamespaceSelectors)}
	switch {
	case slices.Equal(discovery.Namespaces, []string{m.namespace}):
	case isConfined(m.within.instanceID):
		m.fail(at, "reaches other namespaces, whose metrics an untrusted MetricsInstance may not send to its own remoteWrite: keep to its own, or %s", trustRemedy)
	case m.within.routed:
		m.needTrust(at, "would let this monitor choose the store's tenant for other namespaces' metrics")
	}
	return discovery
}

func (r *reader) selector(at *field.Path, selector metav1.LabelSelector) {
	_, err := metav1.LabelSelectorAsSelector(&selector)
	r.check(at, err)
}

// namespaces returns nil for all of them.
func (r *reader) namespaces(at *field.Path, where promv1.NamespaceSelector, ignored bool) []string {
	switch {
	case ignored || !where.Any && len(where.MatchNames) == 0:
		return []string{r.namespace}
	case where.Any:
		return nil
	}
	for _, name := range where.MatchNames {
		if len(validation.IsDNS1123Label(name)) > 0 {
			r.fail(at, "%q is not a namespace's name: list each one by name", name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(where.MatchNames)))
}
