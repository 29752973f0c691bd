package translate

import (
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	promv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/prometheus/common/model"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

var (
	validationSchemes = map[promv1.NameValidationSchemeOptions]bool{promv1.LegacyNameValidationScheme: false, promv1.UTF8NameValidationScheme: true}
	escapingSchemes   = map[promv1.NameEscapingSchemeOptions]string{
		promv1.AllowUTF8NameEscapingScheme: model.AllowUTF8, promv1.UnderscoresNameEscapingScheme: model.EscapeUnderscores,
		promv1.DotsNameEscapingScheme: model.EscapeDots, promv1.ValuesNameEscapingScheme: model.EscapeValues,
	}
)

func (m monitorReader) scrapeConfig(spec *promv1alpha1.ScrapeConfigSpec) []metricsplan.Job {
	shared := m.shared(specPath, specFields{
		spec.SampleLimit, spec.TargetLimit, spec.KeepDroppedTargets, spec.LabelLimit, spec.LabelNameLengthLimit, spec.LabelValueLengthLimit,
		spec.BodySizeLimit, spec.ScrapeProtocols, spec.FallbackScrapeProtocol, spec.NativeHistogramConfig, spec.ExtraScrapeMetrics, spec.ScrapeClassName,
	})
	job := m.newJob(m.jobName(), shared, m.timing(specPath.Child("scrapeInterval"), specPath.Child("scrapeTimeout"),
		string(ptr.Deref(spec.ScrapeInterval, "")), string(ptr.Deref(spec.ScrapeTimeout, "")), m.agent.timing))
	job.Scheme, job.Path, job.Params = m.scheme(specPath.Child("scheme"), spec.Scheme), ptr.Deref(spec.MetricsPath, ""), spec.Params
	m.honor(&job, ptr.Deref(spec.HonorLabels, false), spec.HonorTimestamps, spec.TrackTimestampsStaleness)
	job.Format.Uncompressed = !ptr.Deref(spec.EnableCompression, true)
	m.nameSchemes(spec, &job.Format)

	job.HTTP = m.client(specPath, promv1.HTTPConfigWithoutTLS{
		BasicAuth: spec.BasicAuth, Authorization: spec.Authorization, OAuth2: spec.OAuth2, EnableHTTP2: spec.EnableHTTP2,
	})
	job.HTTP.TLS, job.HTTP.Proxy = m.safeTLS(specPath.Child("tlsConfig"), spec.TLSConfig), m.proxy(specPath, spec.ProxyConfig)
	job.Sources = m.sources(spec, shared.class)

	var naming []commonplan.Rule
	if name := ptr.Deref(spec.JobName, ""); name != "" {
		naming = append(naming, setLabel(model.JobLabel, name))
	}
	job.TargetRules = slices.Concat(job.TargetRules, shared.class.targetRules, naming, m.relabelings(specPath.Child("relabelings"), spec.RelabelConfigs))
	job.MetricRules = m.relabelings(specPath.Child("metricRelabelings"), spec.MetricRelabelConfigs)
	return []metricsplan.Job{m.finish(specPath, shared, job)}
}

// nameSchemes also sets the rule by which the reader judges the label names that follow.
func (m monitorReader) nameSchemes(spec *promv1alpha1.ScrapeConfigSpec, format *metricsplan.Format) {
	var known bool
	if scheme := spec.NameValidationScheme; scheme != nil {
		if format.UTF8Names, known = validationSchemes[*scheme]; !known {
			m.fail(specPath.Child("nameValidationScheme"), "must be UTF8 or Legacy")
		}
	}
	if scheme := spec.NameEscapingScheme; scheme != nil {
		if format.Escaping, known = escapingSchemes[*scheme]; !known {
			m.fail(specPath.Child("nameEscapingScheme"), "must be AllowUTF8, Underscores, Dots or Values")
		}
	}
	if format.Escaping == model.AllowUTF8 && !format.UTF8Names {
		m.fail(specPath.Child("nameEscapingScheme"), "asks for names that would be refused: set nameValidationScheme to UTF8")
	}
	m.names = format.Names()
}

func (m monitorReader) staticTargets(spec *promv1alpha1.ScrapeConfigSpec, c *class) []metricsplan.Static {
	var lists []metricsplan.Static
	for i, from := range spec.StaticConfigs {
		at := specPath.Child("staticConfigs").Index(i)
		m.needAddresses(at)
		list := metricsplan.Static{Labels: m.staticLabels(at.Child("labels"), from.Labels)}
		for j, target := range from.Targets {
			if strings.Contains(string(target), "/") && len(spec.RelabelConfigs)+len(c.targetRules) == 0 {
				m.fail(at.Child("targets").Index(j), "must be host:port alone: scheme and metricsPath are fields of their own")
			}
			list.Targets = append(list.Targets, string(target))
		}
		lists = append(lists, list)
	}
	return lists
}
