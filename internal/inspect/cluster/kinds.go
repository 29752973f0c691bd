package cluster

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is a kind of object, with all that discovery would tell of it.
type Kind struct {
	Name     string
	Resource schema.GroupVersionResource
	// ShortNames are kubectl's.
	ShortNames []string
}

func kind(name, groupVersion, plural string, shortNames ...string) Kind {
	version, _ := schema.ParseGroupVersion(groupVersion) // The callers' are constants.
	return Kind{Name: name, Resource: version.WithResource(plural), ShortNames: shortNames}
}

const (
	agentAPI      = "monitoring.grafana.com/v1alpha1"
	prometheusAPI = "monitoring.coreos.com/v1"
)

// The kinds that are read.
var (
	Agents           = kind("GrafanaAgent", agentAPI, "grafanaagents")
	MetricsInstances = kind("MetricsInstance", agentAPI, "metricsinstances")
	LogsInstances    = kind("LogsInstance", agentAPI, "logsinstances")
	Integrations     = kind("Integration", agentAPI, "integrations")
	PodLogs          = kind("PodLogs", agentAPI, "podlogs")
	ServiceMonitors  = kind("ServiceMonitor", prometheusAPI, "servicemonitors", "smon")
	PodMonitors      = kind("PodMonitor", prometheusAPI, "podmonitors", "pmon")
	Probes           = kind("Probe", prometheusAPI, "probes", "prb")
	ScrapeConfigs    = kind("ScrapeConfig", prometheusAPI+"alpha1", "scrapeconfigs", "scfg")
	Traits           = kind("MetricsTrait", "standard.oam.dev/v1alpha1", "metricstraits")
	RemoteClusters   = kind("RemoteCluster", "gleaner.dev/v1alpha1", "remoteclusters")
	Services         = kind("Service", "v1", "services", "svc")
	Pods             = kind("Pod", "v1", "pods", "po")
	Namespaces       = kind("Namespace", "v1", "namespaces", "ns")
	Events           = kind("Event", "v1", "events", "ev")
	Secrets          = kind("Secret", "v1", "secrets")
	ConfigMaps       = kind("ConfigMap", "v1", "configmaps", "cm")
	Ingresses        = kind("Ingress", "networking.k8s.io/v1", "ingresses", "ing")
	EndpointSlices   = kind("EndpointSlice", "discovery.k8s.io/v1", "endpointslices")
)

var kinds = []Kind{
	Agents, MetricsInstances, LogsInstances, Integrations, PodLogs, ServiceMonitors, PodMonitors, Probes, ScrapeConfigs,
	Traits, RemoteClusters, Services, Pods, Namespaces, Events, Secrets, ConfigMaps, Ingresses, EndpointSlices,
}

// KindNamed takes what kubectl takes: a kind, plural or short name in any case, with its group or without.
func KindNamed(name string) (Kind, bool) {
	name, group, _ := strings.Cut(strings.ToLower(name), ".")
	for _, k := range kinds {
		named := name == strings.ToLower(k.Name) || name == k.Resource.Resource || slices.Contains(k.ShortNames, name)
		if named && (group == "" || group == k.Resource.Group || group == k.Resource.Version+"."+k.Resource.Group) {
			return k, true
		}
	}
	return Kind{}, false
}

// path names a collection. An empty namespace is all, or none for a kind that has none.
func (k Kind) path(namespace string) []string {
	path := []string{"apis", k.Resource.Group, k.Resource.Version}
	if k.Resource.Group == "" {
		path = []string{"api", k.Resource.Version}
	}
	if namespace != "" {
		path = append(path, "namespaces", namespace)
	}
	return append(path, k.Resource.Resource)
}
