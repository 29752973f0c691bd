package translate

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

const targetParam = model.ParamLabelPrefix + "target"

var ingressLabels = []commonplan.Rule{
	{
		Source: []string{meta + "ingress_scheme", model.AddressLabel, meta + "ingress_path"},
		Regex:  "(.+);(.+);(.+)", Replacement: "$1://$2$3", Target: targetParam,
	},
	copyLabel(meta+"namespace", "namespace"),
	copyLabel(meta+"ingress_name", "ingress"),
	copyLabel(model.AddressLabel, "__tmp_ingress_address"),
}

func (m monitorReader) probe(spec *promv1.ProbeSpec) []metricsplan.Job {
	shared := m.shared(specPath, specFields{
		spec.SampleLimit, spec.TargetLimit, spec.KeepDroppedTargets, spec.LabelLimit, spec.LabelNameLengthLimit, spec.LabelValueLengthLimit,
		nil, spec.ScrapeProtocols, spec.FallbackScrapeProtocol, spec.NativeHistogramConfig, spec.ExtraScrapeMetrics, spec.ScrapeClassName,
	})
	job := m.newJob(m.jobName(), shared, m.endpointTiming(specPath, spec.Interval, spec.ScrapeTimeout))

	proberAt, prober := specPath.Child("prober"), spec.ProberSpec
	m.needAddresses(proberAt)
	if prober.URL == "" || strings.Contains(prober.URL, "/") {
		m.fail(proberAt.Child("url"), "must be host:port alone: the scheme and path have fields of their own")
	}
	job.Scheme, job.Path = m.scheme(proberAt.Child("scheme"), prober.Scheme), cmp.Or(prober.Path, "/probe")
	job.Params = probeParams(spec)

	client := spec.HTTPConfigWithoutTLS
	client.Authorization = spec.Authorization // The outer field of that name hides the inner one.
	job.HTTP = m.client(specPath, client)
	job.HTTP.TLS, job.HTTP.Proxy = m.safeTLS(specPath.Child("tlsConfig"), spec.TLSConfig), m.proxy(proberAt, prober.ProxyConfig)

	if spec.JobName != "" {
		job.TargetRules = append(job.TargetRules, setLabel(model.JobLabel, spec.JobName))
	}
	targetRules, userRules := m.probeTargets(spec.Targets, &job)
	job.TargetRules = slices.Concat(job.TargetRules, targetRules,
		[]commonplan.Rule{copyLabel(targetParam, model.InstanceLabel), setLabel(model.AddressLabel, prober.URL)}, shared.class.targetRules, userRules)
	job.MetricRules = m.relabelings(specPath.Child("metricRelabelings"), spec.MetricRelabelConfigs)
	return []metricsplan.Job{m.finish(specPath, shared, job)}
}

func probeParams(spec *promv1.ProbeSpec) url.Values {
	params := url.Values{}
	for _, param := range spec.Params {
		params[param.Name] = append(params[param.Name], param.Values...)
	}
	if spec.Module != "" || !params.Has("module") {
		params.Set("module", spec.Module)
	}
	return params
}

// probeTargets gives the job its targets. It returns the rules that name them, and the user's own.
func (m monitorReader) probeTargets(targets promv1.ProbeTargets, job *metricsplan.Job) (naming, user []commonplan.Rule) {
	at := specPath.Child("targets")
	switch static, ingress := targets.StaticConfig, targets.Ingress; {
	case static != nil:
		if ingress != nil {
			m.note(at.Child("ingress"), "has no effect beside staticConfig")
		}
		at = at.Child("staticConfig")
		own := labels.Set{namespaceLabel: m.namespace}
		job.Static = &metricsplan.Static{Targets: static.Targets, Labels: labels.Merge(m.staticLabels(at.Child("labels"), static.Labels), own)}
		return []commonplan.Rule{copyLabel(model.AddressLabel, targetParam)}, m.relabelings(at.Child("relabelingConfigs"), static.RelabelConfigs)
	case ingress != nil:
		at = at.Child("ingress")
		job.Discovery = m.discovery(at, "namespaceSelector", metricsplan.RoleIngress, ingress.Selector, ingress.NamespaceSelector)
		return ingressLabels, m.relabelings(at.Child("relabelingConfigs"), ingress.RelabelConfigs)
	default:
		m.fail(at, "is empty: set staticConfig or ingress")
		return nil, nil
	}
}
