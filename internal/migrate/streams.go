package migrate

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
)

var (
	streamLabel = Topic{
		Change, "stream-label", "These stages could change or remove the enforced label of logs. It is now set after them, to the namespace of the PodLogs.",
		"To keep these streams as they are, remove the agent's spec.logs.enforcedNamespaceLabel.",
	}
	staticPods = Topic{
		Note, "static-pods", "The logs of static pods, such as a control plane's, were missed and will be read. That adds streams if these select any.", "",
	}
	unprivileged = Topic{
		Change, "logs-unprivileged", "These jobs may read a node's own files. The collector is no longer privileged, and reads only what root owns or all may read.",
		"For a file such as /var/log/syslog, give the agent's spec.logs.pod.securityContext the supplementalGroups that may read it.",
	}
)

// checkStreams adds to the operator's notes, which cover the stages that name the label in order to set or drop it.
func (a *analysis) checkStreams(g *agent, object Object, spec *v1alpha1.PodLogsSpec) {
	where := spec.NamespaceSelector
	if g.Spec.Logs.IgnoreNamespaceSelectors || !where.Any && len(where.MatchNames) == 0 {
		where.Any, where.MatchNames = false, []string{object.Namespace}
	}
	if where.Any || slices.Contains(where.MatchNames, metav1.NamespaceSystem) {
		a.add(staticPods, object, "spec.namespaceSelector", "covers "+metav1.NamespaceSystem)
	}
	label := g.Spec.Logs.EnforcedNamespaceLabel
	if label == "" {
		return
	}
	for i, stage := range spec.PipelineStages {
		at := fmt.Sprintf("spec.pipelineStages[%d]", i)
		if len(stage.LabelAllow) > 0 && !slices.Contains(stage.LabelAllow, label) {
			a.add(streamLabel, object, at+".labelAllow", "no longer removes "+label)
		}
		if stage.Pack != nil && slices.Contains(stage.Pack.Labels, label) {
			a.add(streamLabel, object, at+".pack.labels", "no longer removes "+label)
		}
	}
}
