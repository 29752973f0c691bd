// Package render shows what the operator would make of manifests, with credentials masked.
package render

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/cli/check"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/manifest"
)

// Result is what would be generated.
type Result struct {
	Objects []*unstructured.Unstructured `json:"objects"`
	Configs []Config                     `json:"configs"`
	// Findings say what was rejected or left out.
	Findings manifest.Findings `json:"findings"`
}

// Config is a Prometheus configuration that does what one MetricsInstance does under one agent.
type Config struct {
	// Agent and Instance are a namespace/name, or empty where the input has none.
	Agent    string `json:"agent,omitempty"`
	Instance string `json:"instance,omitempty"`
	YAML     string `json:"yaml"`
}

// Options say how to render.
type Options struct {
	check.Options
	// KeepFiles keeps the names of token and client certificate files. promtool wants those to exist.
	KeepFiles bool
	// SkipConfigs leaves Configs empty.
	SkipConfigs bool
}

// Run renders all that is not rejected. It may add to the cluster.
func Run(cluster *manifest.Cluster, options Options) (*Result, error) {
	if len(cluster.Agents) == 0 {
		assumeAgent(cluster, &options)
	}
	report := check.Run(cluster, options.Options)
	result := &Result{Objects: []*unstructured.Unstructured{}, Configs: []Config{}, Findings: report.Findings}
	for _, agent := range report.Agents {
		if agent.UID != "" {
			objects, err := objectsOf(agent, options.Workload)
			if err != nil {
				return nil, err
			}
			result.Objects = append(result.Objects, objects...)
		}
		if !options.SkipConfigs {
			configs, err := configsOf(agent, options.KeepFiles)
			if err != nil {
				return nil, err
			}
			result.Configs = append(result.Configs, configs...)
		}
	}
	for _, trait := range cluster.OfKind(oam.GroupVersion.WithKind(oam.MetricsTraitKind).GroupKind()) {
		result.Findings.Add(manifest.Note, trait, "is left out: its Service and ServiceMonitor depend on the pods and Services in the cluster")
	}
	result.Findings = result.Findings.Sorted()
	return result, nil
}

// assumeAgent adds an agent with the default settings that trusts everyone and, if there are only
// monitors, an instance that selects them all.
func assumeAgent(cluster *manifest.Cluster, options *Options) {
	all := &metav1.LabelSelector{}
	agent := &v1alpha1.GrafanaAgent{}
	agent.Spec.Metrics = v1alpha1.MetricsSpec{
		InstanceSelector: all, InstanceNamespaceSelector: all, MetricsExternalLabelName: new(""), ReplicaExternalLabelName: new(""),
	}
	cluster.Agents = append(cluster.Agents, agent)
	options.Translate.TrustedNamespaces = slices.Collect(maps.Keys(cluster.Objects.NamespaceLabels))

	isMetrics := func(instance v1alpha1.Selectable) bool { return hierarchy.SideOf(instance) == hierarchy.Metrics }
	hasMonitors := func(kind hierarchy.MonitorKind) bool { return len(cluster.Objects.Monitors[kind.Name]) > 0 }
	if !slices.ContainsFunc(cluster.Objects.Instances, isMetrics) && slices.ContainsFunc(hierarchy.Metrics.MonitorKinds(), hasMonitors) {
		cluster.Objects.Instances = append(cluster.Objects.Instances, &v1alpha1.MetricsInstance{Spec: v1alpha1.MetricsInstanceSpec{
			ServiceMonitorSelector: all, ServiceMonitorNamespaceSelector: all, PodMonitorSelector: all, PodMonitorNamespaceSelector: all,
			ProbeSelector: all, ProbeNamespaceSelector: all, ScrapeConfigSelector: all, ScrapeConfigNamespaceSelector: all,
		}})
	}
}

// nameOf is empty for what was assumed.
func nameOf(object metav1.Object) string {
	if object.GetName() == "" {
		return ""
	}
	return object.GetNamespace() + "/" + object.GetName()
}
