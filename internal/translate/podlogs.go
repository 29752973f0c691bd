package translate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/pipeline"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// containerLabels are those that every stream of a PodLogs starts with.
var containerLabels = []commonplan.Rule{
	copyLabel(meta+"namespace", namespaceLabel),
	copyLabel(meta+"pod_name", "pod"),
	copyLabel(meta+"pod_container_name", "container"),
}

func (r *logRules) monitor(read *reader, from hierarchy.Selected, within scope, with header) unit {
	u := with.logsUnit()
	u.Job = decodeThen(read, from.Spec, func(spec *v1alpha1.PodLogsSpec) *logsplan.Job {
		return r.podLogs(read, from.Namespace+"/"+from.Name, spec, within)
	})
	return u
}

func (r *logRules) podLogs(read *reader, name string, spec *v1alpha1.PodLogsSpec, within scope) *logsplan.Job {
	read.selector(specPath.Child("selector"), spec.Selector)
	whereAt := specPath.Child("namespaceSelector")
	job := &logsplan.Job{
		Name: "podLogs/" + name, Selector: spec.Selector, Stages: spec.PipelineStages,
		Namespaces: read.namespaces(whereAt, spec.NamespaceSelector, r.logs.IgnoreNamespaceSelectors),
		Options:    pipeline.Options{Trusted: read.trust.trusted, EnforcedLabels: r.enforcedLabels(read.namespace)},
	}
	switch ownPods := slices.Equal(job.Namespaces, []string{read.namespace}); {
	case read.trust.trusted:
	case !ownPods && isConfined(within.instanceID):
		read.fail(whereAt, "reaches other namespaces, whose logs an untrusted LogsInstance may not send to its own clients: keep to its own, or %s", trustRemedy)
	case !ownPods && r.logs.EnforcedNamespaceLabel != "":
		// Stores that keep teams apart by that label would show the lines to this one.
		read.fail(whereAt, "reaches other namespaces, whose lines enforcedNamespaceLabel would mark as this one's: keep to its own, or %s", trustRemedy)
	case !ownPods: // Others' lines stay with the tenant that the administrator chose.
		job.Options.ForeignLogs = true
	case isConfined(within.instanceID) || r.logs.EnforcedNamespaceLabel == "":
		job.Options.AnyTenant = true
	default: // The administrator keeps teams apart in a shared store.
		job.Options.Tenants = []string{read.namespace}
	}

	own := read.relabelings(specPath.Child("relabelings"), spec.Relabelings)
	read.confineRules(own, job.Options)
	job.Rules = slices.Concat(containerLabels, read.copyLabels(specPath.Child("podTargetLabels"), "pod", spec.PodTargetLabels),
		jobRules(setLabel(model.JobLabel, name), "pod", spec.JobLabel), own)

	for i := range job.Stages {
		text, _ := json.Marshal(job.Stages[i]) // It was JSON a moment ago.
		read.noteSetVariable(specPath.Child("pipelineStages").Index(i), string(text))
	}
	stages, err := pipeline.Compile(job.Stages, specPath.Child("pipelineStages"), job.Options)
	if err != nil {
		read.errs = append(read.errs, err)
	} else {
		read.notes = append(read.notes, stages.Notes()...)
	}
	return job
}

// confineRules refuses a tenant the rules that name a label which it may not set. The collector
// checks every target too, as a rule can also compute a label's name.
func (r *reader) confineRules(rules []commonplan.Rule, options pipeline.Options) {
	for i, rule := range rules {
		if slices.Contains(filters, rule.Action) {
			continue
		}
		at := specPath.Child("relabelings").Index(i).Child("targetLabel")
		switch rule.Target {
		case logsplan.PathLabel:
			// Many PodLogs spell out the default. The collector keeps the job to its pod's folder.
			if !strings.HasPrefix(rule.Replacement, "/var/log/pods/") {
				r.needTrust(at, "chooses the files to read, where a container's own are found without it")
			}
		case pipeline.TenantLabel:
			if !options.AnyTenant && len(options.Tenants) == 0 {
				r.needTrust(at, "chooses the store's tenant for other namespaces' logs")
			} else if !options.AnyTenant && !r.trust.trusted {
				r.note(at, "can choose only the tenant "+r.namespace+": lines given another go to the client's own")
			}
		}
	}
}
