package translate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// maxEndpoints is far above real use. Each endpoint is a job with its own copy of the credentials.
const maxEndpoints = 500

// hugeQuantity finds an exponent that would keep the decoder of quantities busy for hours.
var hugeQuantity = regexp.MustCompile(`"nativeHistogramMinBucketFactor":\s*"[^"]*[eE][-+]?\d{3}`)

// monitorReader translates one ServiceMonitor, PodMonitor or Probe.
type monitorReader struct {
	*reader
	agent  *rules
	self   subject
	within scope
}

func (r *reader) monitor(monitor hierarchy.Selected, agent *rules, within scope) []metricsplan.Job {
	m := monitorReader{reader: r, agent: agent, within: within, self: subject{kind: monitor.Kind, Object: monitor.Monitor}}
	switch monitor.Kind {
	case promv1.ServiceMonitorsKind:
		return decodeThen(r, monitor.Spec, m.serviceMonitor)
	case promv1.PodMonitorsKind:
		return decodeThen(r, monitor.Spec, m.podMonitor)
	default:
		return decodeThen(r, monitor.Spec, m.probe)
	}
}

func decodeThen[Spec any](r *reader, encoded json.RawMessage, translate func(*Spec) []metricsplan.Job) []metricsplan.Job {
	if len(encoded) == 0 {
		r.fail(specPath, "is required")
		return nil
	}
	if hugeQuantity.Match(encoded) {
		r.fail(specPath.Child("nativeHistogramMinBucketFactor"), "is out of range: write a plain number such as 1.1")
		return nil
	}
	var spec Spec
	unknown, err := strictjson.UnmarshalStrict(encoded, &spec, strictjson.DisallowUnknownFields)
	if err != nil {
		r.fail(specPath, "a field has the wrong type (%v): correct it", err)
		return nil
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
func (m monitorReader) newJob(at *field.Path, name string, shared sharedSettings, interval, timeout promv1.Duration) metricsplan.Job {
	return metricsplan.Job{
		Name:             name,
		Timing:           m.timing(at.Child("interval"), at.Child("scrapeTimeout"), string(interval), string(timeout), m.agent.timing),
		IgnoreTimestamps: m.agent.metrics.OverrideHonorTimestamps,
		Limits:           shared.limits,
		Format:           shared.format,
		TargetRules:      []metricsplan.Rule{copyLabel(model.JobLabel, "__tmp_prometheus_job_name")},
	}
}

// finish enforces the namespace label, after all of the user's rules, and validates the job.
func (m monitorReader) finish(at *field.Path, job metricsplan.Job) metricsplan.Job {
	for _, label := range m.enforcedLabels() {
		enforce := setLabel(label, m.namespace)
		job.TargetRules = append(job.TargetRules, enforce)
		if job.HonorLabels || len(job.MetricRules) > 0 {
			job.MetricRules = append(job.MetricRules, enforce)
		}
	}
	if m.sound() {
		example := job
		example.HTTP = m.exampleHTTP(job.HTTP)
		_, err := example.Config(nil)
		m.check(at, err)
	}
	return job
}

func (m monitorReader) enforcedLabels() []string {
	var labels []string
	if label := m.agent.enforcedLabel(m.self); label != "" {
		labels = append(labels, label)
	}
	if m.within.byNamespace && !m.trust.trusted {
		// Or a tenant could write into another's part of the store.
		labels = append(labels, namespaceLabel)
	}
	return slices.Compact(labels)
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

func (m monitorReader) discovery(at *field.Path, role metricsplan.Role, selector metav1.LabelSelector, where promv1.NamespaceSelector) *metricsplan.Discovery {
	_, err := metav1.LabelSelectorAsSelector(&selector)
	m.check(at.Child("selector"), err)

	discovery := &metricsplan.Discovery{Role: role, Selector: selector, Namespaces: []string{m.namespace}}
	at = at.Child("namespaceSelector")
	switch {
	case m.agent.metrics.IgnoreNamespaceSelectors:
	case where.Any:
		discovery.Namespaces = nil
	case len(where.MatchNames) > 0:
		discovery.Namespaces = slices.Compact(slices.Sorted(slices.Values(where.MatchNames)))
		for i, name := range where.MatchNames {
			if len(validation.IsDNS1123Label(name)) > 0 {
				m.fail(at.Child("matchNames").Index(i), "%q is not a namespace's name: name each one, or set any to true", name)
			}
		}
	}
	switch {
	case slices.Equal(discovery.Namespaces, []string{m.namespace}):
	case isConfined(m.within.instanceID):
		m.fail(at, "reaches other namespaces, whose metrics an untrusted MetricsInstance may not send to its own remoteWrite: remove it, or %s", trustRemedy)
	case m.within.routed:
		m.needTrust(at, "would let this monitor choose the store's tenant for other namespaces' metrics")
	}
	return discovery
}
