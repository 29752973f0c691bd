package translate

import (
	"maps"
	"slices"
	"strings"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/workload"
)

// events reads the config of the Integration that sends Kubernetes Events to a LogsInstance.
func (r *integrationRules) events(read *reader, spec *v1alpha1.IntegrationSpec, pod *workload.IntegrationPod) *logsplan.Events {
	events, notes, err := logsplan.ParseEvents(spec.Config.Raw, configPath)
	if err != nil {
		read.errs = append(read.errs, err)
		return nil
	}
	read.notes = append(read.notes, notes...)
	if spec.Type.AllNodes {
		read.note(specPath.Child("type", "allNodes"), "has no effect: each node would send every Event")
	}
	if spec.Image != "" {
		read.fail(specPath.Child("image"), "names an exporter's image, and eventhandler has none: remove it")
	}
	read.mounted(configPath.Child("kubeconfig_path"), events.KubeconfigPath, pod)
	pod.CachePath = events.CachePath
	for _, name := range slices.Sorted(maps.Keys(events.Labels)) {
		read.expandable(configPath.Child("extra_labels").Key(name), events.Labels[name])
	}
	if read.trust.trusted {
		return &events
	}

	if events.Namespace != read.namespace {
		read.fail(configPath.Child("namespace"), "an untrusted Integration may read only its own namespace's Events: set it to %s, or %s", read.namespace, trustRemedy)
	}
	if !strings.HasPrefix(events.LogsInstance, read.namespace+"/") {
		read.needTrust(configPath.Child("logs_instance"), "writes to another namespace's LogsInstance")
	}
	if events.KubeconfigPath != "" {
		read.needTrust(configPath.Child("kubeconfig_path"), "names a file of the collector")
	}
	if events.CachePath != "" {
		read.needTrust(configPath.Child("cache_path"), "names a file of the collector")
	}
	if events.Tenant != "" {
		read.needTrust(configPath.Child("extra_labels"), "chooses the store's tenant")
	}
	maps.Copy(events.Labels, r.metrics.enforcedLabels(read.namespace))
	return &events
}
