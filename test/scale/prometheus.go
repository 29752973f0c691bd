//go:build linux

package main

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/prometheus/util/strutil"
	"go.yaml.in/yaml/v2"
	"k8s.io/utils/ptr"
)

const meta = "__meta_kubernetes_"

// These are the parts of Prometheus's configuration file that the monitors need. Its own types hide passwords.
type (
	prometheusFile struct {
		Global      map[string]string   `yaml:"global"`
		RemoteWrite []map[string]string `yaml:"remote_write"`
		Jobs        []prometheusJob     `yaml:"scrape_configs"`
	}
	prometheusJob struct {
		Name        string            `yaml:"job_name"`
		Path        string            `yaml:"metrics_path"`
		SampleLimit int64             `yaml:"sample_limit,omitempty"`
		BasicAuth   map[string]string `yaml:"basic_auth,omitempty"`
		Discovery   []kubernetesSD    `yaml:"kubernetes_sd_configs"`
		TargetRules []rule            `yaml:"relabel_configs"`
		MetricRules []rule            `yaml:"metric_relabel_configs,omitempty"`
	}
	kubernetesSD struct {
		Role       string              `yaml:"role"`
		Kubeconfig string              `yaml:"kubeconfig_file"`
		Namespaces map[string][]string `yaml:"namespaces,omitempty"`
	}
	rule struct {
		Action      string   `yaml:"action,omitempty"`
		Source      []string `yaml:"source_labels,omitempty"`
		Regex       string   `yaml:"regex,omitempty"`
		Modulus     int      `yaml:"modulus,omitempty"`
		Target      string   `yaml:"target_label,omitempty"`
		Replacement string   `yaml:"replacement,omitempty"`
	}
)

// prometheusConfig has the jobs that prometheus-operator makes of the monitors, with the EndpointSlice role.
func (c *cluster) prometheusConfig() ([]byte, error) {
	file := prometheusFile{Global: map[string]string{"scrape_interval": rareScrapes}, RemoteWrite: []map[string]string{{"url": storeURL}}}
	for a := range app(c.monitors) {
		spec := a.monitor().Spec
		discovery := kubernetesSD{Role: "endpointslice", Kubeconfig: c.kubeconfig()}
		if !spec.NamespaceSelector.Any {
			discovery.Namespaces = map[string][]string{"names": {a.namespace()}}
		}
		for i, endpoint := range spec.Endpoints {
			job := prometheusJob{
				Name: fmt.Sprintf("serviceMonitor/%s/%s/%d", a.namespace(), a.name(), i), Path: endpoint.Path,
				SampleLimit: ptr.Deref(spec.SampleLimit, 0), Discovery: []kubernetesSD{discovery},
				TargetRules: slices.Concat(selectingRules(spec, endpoint), labellingRules(spec, endpoint), ownRules(endpoint.RelabelConfigs), shardingRules),
				MetricRules: ownRules(endpoint.MetricRelabelConfigs),
			}
			if endpoint.BasicAuth != nil {
				job.BasicAuth = map[string]string{"username": a.name(), password: rand.Text()}
			}
			file.Jobs = append(file.Jobs, job)
		}
	}
	return yaml.Marshal(file)
}

func serviceLabel(field, key string) string {
	return meta + "service_" + field + "_" + strutil.SanitizeLabelName(key)
}

func selectingRules(spec promv1.ServiceMonitorSpec, endpoint promv1.Endpoint) []rule {
	rules := []rule{{Source: []string{"job"}, Target: "__tmp_prometheus_job_name"}}
	keep := func(key string, values ...string) {
		rules = append(rules, rule{
			Action: "keep", Source: []string{serviceLabel("label", key), serviceLabel("labelpresent", key)}, Regex: "(" + strings.Join(values, "|") + ");true",
		})
	}
	for _, key := range slices.Sorted(maps.Keys(spec.Selector.MatchLabels)) {
		keep(key, spec.Selector.MatchLabels[key])
	}
	for _, in := range spec.Selector.MatchExpressions {
		keep(in.Key, in.Values...)
	}
	return append(rules, rule{Action: "keep", Source: []string{meta + "endpointslice_port_name"}, Regex: endpoint.Port})
}

func labellingRules(spec promv1.ServiceMonitorSpec, endpoint promv1.Endpoint) []rule {
	owner := []string{meta + "endpointslice_address_target_kind", meta + "endpointslice_address_target_name"}
	rules := []rule{
		{Source: owner, Regex: "Node;(.*)", Target: "node"},
		{Source: owner, Regex: "Pod;(.*)", Target: "pod"},
		{Source: []string{meta + "namespace"}, Target: "namespace"},
		{Source: []string{meta + "service_name"}, Target: "service"},
		{Source: []string{meta + "pod_name"}, Target: "pod"},
		{Source: []string{meta + "pod_container_name"}, Target: "container"},
		{Action: "drop", Source: []string{meta + "pod_phase"}, Regex: "(Failed|Succeeded)"},
	}
	for _, key := range spec.TargetLabels {
		rules = append(rules, rule{Source: []string{serviceLabel("label", key)}, Regex: "(.+)", Target: key})
	}
	rules = append(rules, rule{Source: []string{meta + "service_name"}, Target: "job"})
	if spec.JobLabel != "" {
		rules = append(rules, rule{Source: []string{serviceLabel("label", spec.JobLabel)}, Regex: "(.+)", Target: "job"})
	}
	return append(rules, rule{Target: "endpoint", Replacement: endpoint.Port})
}

var shardingRules = []rule{
	{Source: []string{"__address__", "__tmp_hash"}, Regex: "(.+);", Target: "__tmp_hash"},
	{Action: "hashmod", Source: []string{"__tmp_hash"}, Modulus: 1, Target: "__tmp_hash"},
	{Action: "keep", Source: []string{"__tmp_hash", "__tmp_disable_sharding"}, Regex: "0;|.+;.+"},
}

func ownRules(configs []promv1.RelabelConfig) (rules []rule) {
	for _, from := range configs {
		to := rule{Action: from.Action, Regex: from.Regex, Target: from.TargetLabel, Replacement: ptr.Deref(from.Replacement, "")}
		for _, name := range from.SourceLabels {
			to.Source = append(to.Source, string(name))
		}
		rules = append(rules, to)
	}
	return rules
}
