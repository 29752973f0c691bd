package translate

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

const (
	containerPortName   = meta + "pod_container_port_name"
	containerPortNumber = meta + "pod_container_port_number"
)

var (
	addressTarget = []string{meta + "endpoint_address_target_kind", meta + "endpoint_address_target_name"}
	addressLabels = []commonplan.Rule{
		{Source: addressTarget, Regex: "Node;(.*)", Target: "node"},
		{Source: addressTarget, Regex: "Pod;(.*)", Target: "pod"},
	}
	objectLabels = []commonplan.Rule{
		copyLabel(meta+"namespace", "namespace"),
		copyLabel(meta+"service_name", "service"),
		copyLabel(meta+"pod_name", "pod"),
		copyLabel(meta+"pod_container_name", "container"),
	}
)

// endpointSet is a ServiceMonitor or a PodMonitor, in the terms that they share.
type endpointSet struct {
	at        *field.Path
	shared    sharedSettings
	discovery *metricsplan.Discovery
	// portLabel is the label that an endpoint's port field is matched against.
	portLabel string
	// labels are the rules that give the targets their labels.
	labels    []commonplan.Rule
	endpoints []promv1.Endpoint
}

func (m monitorReader) serviceMonitor(spec *promv1.ServiceMonitorSpec) []metricsplan.Job {
	m.trust.denyFiles = m.agent.metrics.ArbitraryFSAccessThroughSMs.Deny
	set := endpointSet{
		at: specPath.Child("endpoints"), portLabel: meta + "endpoint_port_name", endpoints: spec.Endpoints,
		discovery: m.discovery(specPath, "namespaceSelector", metricsplan.RoleEndpoints, spec.Selector, spec.NamespaceSelector),
		shared: m.shared(specPath, specFields{
			spec.SampleLimit, spec.TargetLimit, spec.KeepDroppedTargets, spec.LabelLimit, spec.LabelNameLengthLimit, spec.LabelValueLengthLimit,
			spec.BodySizeLimit, spec.ScrapeProtocols, spec.FallbackScrapeProtocol, spec.NativeHistogramConfig, spec.ExtraScrapeMetrics, spec.ScrapeClassName,
		}),
		labels: slices.Concat(addressLabels, objectLabels,
			m.copyLabels(specPath.Child("targetLabels"), "service", spec.TargetLabels),
			m.copyLabels(specPath.Child("podTargetLabels"), "pod", spec.PodTargetLabels),
			jobRules(copyLabel(meta+"service_name", model.JobLabel), "service", spec.JobLabel)),
	}
	if ptr.Deref(spec.ServiceDiscoveryRole, "") == promv1.EndpointSliceRole {
		set.labels = slices.Concat(sliceLabels, set.labels)
		m.refuseSliceLabels(set)
	}
	return m.jobs(set, spec.AttachMetadata, spec.SelectorMechanism)
}

func (m monitorReader) podMonitor(spec *promv1.PodMonitorSpec) []metricsplan.Job {
	set := endpointSet{
		at: specPath.Child("podMetricsEndpoints"), portLabel: containerPortName,
		discovery: m.discovery(specPath, "namespaceSelector", metricsplan.RolePod, spec.Selector, spec.NamespaceSelector),
		shared: m.shared(specPath, specFields{
			spec.SampleLimit, spec.TargetLimit, spec.KeepDroppedTargets, spec.LabelLimit, spec.LabelNameLengthLimit, spec.LabelValueLengthLimit,
			spec.BodySizeLimit, spec.ScrapeProtocols, spec.FallbackScrapeProtocol, spec.NativeHistogramConfig, spec.ExtraScrapeMetrics, spec.ScrapeClassName,
		}),
		labels: slices.Concat(objectLabels,
			m.copyLabels(specPath.Child("podTargetLabels"), "pod", spec.PodTargetLabels),
			jobRules(setLabel(model.JobLabel, m.namespace+"/"+m.self.GetName()), "pod", spec.JobLabel)),
	}
	for i := range spec.PodMetricsEndpoints {
		set.endpoints = append(set.endpoints, asEndpoint(&spec.PodMetricsEndpoints[i]))
	}
	return m.jobs(set, spec.AttachMetadata, spec.SelectorMechanism)
}

// asEndpoint restates a pod's endpoint as a Service's, which has all of its fields but portNumber.
func asEndpoint(from *promv1.PodMetricsEndpoint) promv1.Endpoint {
	endpoint := promv1.Endpoint{
		Port: ptr.Deref(from.Port, ""), TargetPort: from.TargetPort, //nolint:staticcheck // Deprecated, and in many manifests.
		Path: from.Path, Scheme: from.Scheme, Params: from.Params, Interval: from.Interval, ScrapeTimeout: from.ScrapeTimeout,
		HonorLabels: from.HonorLabels, HonorTimestamps: from.HonorTimestamps, TrackTimestampsStaleness: from.TrackTimestampsStaleness,
		MetricRelabelConfigs: from.MetricRelabelConfigs, RelabelConfigs: from.RelabelConfigs, FilterRunning: from.FilterRunning,
	}
	endpoint.HTTPConfigWithoutTLS, endpoint.ProxyConfig = from.HTTPConfigWithoutTLS, from.ProxyConfig
	if from.TLSConfig != nil {
		endpoint.TLSConfig = &promv1.TLSConfig{SafeTLSConfig: *from.TLSConfig}
	}
	if from.PortNumber != nil {
		endpoint.TargetPort = new(intstr.FromInt32(*from.PortNumber))
	}
	return endpoint
}

func jobRules(fallback commonplan.Rule, object, jobLabel string) []commonplan.Rule {
	if jobLabel == "" {
		return []commonplan.Rule{fallback}
	}
	return []commonplan.Rule{fallback, copyIfSet(object, jobLabel, model.JobLabel)}
}

func (m monitorReader) jobs(set endpointSet, attach *promv1.AttachMetadata, mechanism *promv1.SelectorMechanism) []metricsplan.Job {
	if ptr.Deref(mechanism, "") == promv1.SelectorMechanismRole {
		m.note(specPath.Child("selectorMechanism"), "has no effect: selectors are always matched before relabelling, on shared watches")
	}
	switch count := len(set.endpoints); {
	case count == 0:
		m.note(set.at, "is empty: nothing is scraped")
	case count > maxEndpoints:
		m.fail(set.at, "has %d entries: keep at most %d, by splitting the monitor", count, maxEndpoints)
		return nil
	}
	set.discovery.NodeMetadata = set.shared.class.attachesNode(attach)
	var jobs []metricsplan.Job
	for i := range set.endpoints {
		jobs = append(jobs, m.endpointJob(set, i))
	}
	return jobs
}

func (m monitorReader) endpointJob(set endpointSet, index int) metricsplan.Job {
	at, from := set.at.Index(index), &set.endpoints[index]
	job := m.newJob(m.jobName()+"/"+strconv.Itoa(index), set.shared, m.endpointTiming(at, from.Interval, from.ScrapeTimeout))
	job.Discovery = set.discovery
	job.Scheme, job.Path, job.Params = m.scheme(at.Child("scheme"), from.Scheme), from.Path, from.Params
	m.honor(&job, from.HonorLabels, from.HonorTimestamps, from.TrackTimestampsStaleness)

	job.HTTP = m.client(at, from.HTTPConfigWithoutTLS)
	job.HTTP.TLS, job.HTTP.Proxy = m.tls(at.Child("tlsConfig"), from.TLSConfig), m.proxy(at, from.ProxyConfig)
	m.tokenFile(at.Child("bearerTokenFile"), &job.HTTP, from.BearerTokenFile) //nolint:staticcheck // Deprecated, and in many manifests.

	m.notExpanded(at.Child("path"), from.Path)
	m.notExpanded(at.Child("params"), slices.Concat(slices.Collect(maps.Values(from.Params))...)...)

	portLabel, port := portOf(from, set.portLabel)
	if port != regexp.QuoteMeta(port) {
		m.note(at.Child("port"), notePortPattern)
	}
	if from.Port != "" && from.TargetPort != nil {
		m.note(at.Child("port"), "decides alone: a targetPort or portNumber beside it has no effect")
	}
	var selecting, endpoint []commonplan.Rule
	if port != "" {
		selecting, endpoint = []commonplan.Rule{keepEqual(portLabel, port)}, []commonplan.Rule{setLabel("endpoint", port)}
	}
	if ptr.Deref(from.FilterRunning, false) {
		selecting = append(selecting, commonplan.Rule{
			Action: "drop", Source: []string{meta + "pod_phase"}, Regex: "Failed|Succeeded", From: at.Child("filterRunning").String(),
		})
	}
	job.TargetRules = slices.Concat(job.TargetRules, selecting, set.labels, endpoint,
		set.shared.class.targetRules, m.relabelings(at.Child("relabelings"), from.RelabelConfigs))
	job.MetricRules = m.relabelings(at.Child("metricRelabelings"), from.MetricRelabelConfigs)
	return m.finish(at, set.shared, job)
}

// portOf returns the label that picks an endpoint's targets and its value, or "" for all ports.
func portOf(endpoint *promv1.Endpoint, portLabel string) (label, value string) {
	target := ptr.Deref(endpoint.TargetPort, intstr.IntOrString{})
	switch {
	case endpoint.Port != "":
		return portLabel, endpoint.Port
	case target.IntVal != 0:
		return containerPortNumber, strconv.Itoa(int(target.IntVal))
	default:
		return containerPortName, target.StrVal
	}
}
