package migrate

import (
	"cmp"
	"regexp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/exporter"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/workload"
)

var (
	newExporter = Topic{
		Change, "exporter-version", "These Integrations will run their exporters' own images, which are newer than what the Grafana Agent had built in.",
		"Each one's section of docs/reference/exporters.md names the series that differ.",
	}
	ownMetrics = Topic{Change, "integration-agent", "These Integrations report on the collector itself, whose series are now gleaner_* and not agent_*.", ""}
	ownPod     = Topic{
		Change, "integration-localhost", "These Integrations name a loopback address. Each now has a pod of its own, shared with no other Integration.",
		"Nothing changes if the server is a container that the agent adds to its pods.",
	}

	loopback = regexp.MustCompile(`\b(localhost|127\.0\.0\.1):\d`)
)

func (a *analysis) checkIntegrations(g *agent) {
	for i, connection := range g.connections {
		if connection.Reason != "" {
			continue
		}
		integration := g.results[hierarchy.Integrations].Instances[i].Instance.(*v1alpha1.Integration)
		object := objectOf(v1alpha1.IntegrationKind, integration)
		built, err := workload.BuildIntegration(g.GrafanaAgent, a.options.Workload, integration, connection.Pod, plan.Key{})
		if err != nil {
			a.addMessage(integrationRefused, object, err.Error())
			continue
		}
		a.addNotes(g, object, connection.Notes...)
		a.addNotes(g, object, built.Notes...)
		if connection.Pod.Exporter == nil || integration.Spec.Exporter != nil {
			continue
		}
		if !connection.Idle {
			a.checkNewLimits(g, object, "spec.config.autoscrape")
		}
		if !built.HasExporter {
			a.add(ownMetrics, object, "spec.name", "")
			continue
		}
		a.checkExporter(object, integration, podOf(built))
	}
}

func (a *analysis) checkExporter(object Object, integration *v1alpha1.Integration, pod *corev1.PodSpec) {
	entry, _ := exporter.Lookup(integration.Spec.Name)
	detail := "runs " + cmp.Or(integration.Spec.Image, entry.Image.String())
	if entry.State == exporter.Untested {
		detail += ", which is " + string(entry.State)
	}
	a.add(newExporter, object, "spec.name", detail)
	for _, container := range append(pod.InitContainers, pod.Containers...) {
		if container.Name == "exporter" && integration.Spec.Image == "" {
			a.images[container.Image] = entry.Image.String()
		}
	}
	if loopback.Match(integration.Spec.Config.Raw) && integration.Spec.Name != "statsd" { // That one listens.
		a.add(ownPod, object, "spec.config", "")
	}
}

func podOf(built *workload.Integration) *corev1.PodSpec {
	if set, ok := built.Workload.(*appsv1.DaemonSet); ok {
		return &set.Spec.Template.Spec
	}
	return &built.Workload.(*appsv1.Deployment).Spec.Template.Spec
}

func (a *analysis) integrationNames() (names []string) {
	for _, instance := range a.in.objects.Instances {
		if integration, ok := instance.(*v1alpha1.Integration); ok {
			names = append(names, integration.Spec.Name)
		}
	}
	return names
}
