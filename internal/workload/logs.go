package workload

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
)

const (
	logsPodPath = "spec.logs.pod"
	logsCommand = "gleaner-logs"
	nodeLogs    = "/var/log"
	dockerLogs  = "/var/lib/docker/containers"
	// hostFilesType is the SELinux type that may read a node's logs and write in its /var/lib.
	hostFilesType = "spc_t"
)

// Logs is what runs an agent's log collectors.
type Logs struct {
	DaemonSet *appsv1.DaemonSet
	// Notes name what was set aside.
	Notes []string
}

// LogsName is the name of the DaemonSet.
func LogsName(agent *v1alpha1.GrafanaAgent) string { return agent.Name + "-logs" }

// IsForLogsAlone reports whether an agent's settings need not suit a metrics collector. They may
// then mount a volume that only the DaemonSet has.
func IsForLogsAlone(agent *v1alpha1.GrafanaAgent) bool {
	return agent.Spec.Metrics.InstanceSelector == nil && agent.Spec.Logs.InstanceSelector != nil
}

// BuildLogs fails on mistakes that can be seen without an API server.
func BuildLogs(agent *v1alpha1.GrafanaAgent, options Options) (*Logs, error) {
	b, err := newBuilder(agent, options, logsPodPath, agent.Spec.Logs.Pod)
	if err != nil {
		return nil, err
	}
	selector := b.selector(map[string]string{TypeLabel: LogsType})
	template, err := b.podTemplate(selector, b.logsProgram())
	if err == nil {
		err = b.validatePod(&template.Spec, nil)
	}
	if err != nil {
		return nil, err
	}
	return &Logs{Notes: append(b.notes, b.confinement("log collectors")...), DaemonSet: b.daemonSet(LogsName(agent), selector, template)}, nil
}

func (b *builder) daemonSet(name string, selector map[string]string, template corev1.PodTemplateSpec) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{
		ObjectMeta: b.workloadMeta(name, &template),
		Spec: appsv1.DaemonSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: selector}, Template: template, MinReadySeconds: minReadySeconds,
			// With no surge, a node's old pod has ended before the new one opens its offsets and queues, or
			// sends the same series. Log files wait meanwhile, so many nodes can go at once.
			UpdateStrategy: appsv1.DaemonSetUpdateStrategy{
				Type:          appsv1.RollingUpdateDaemonSetStrategyType,
				RollingUpdate: &appsv1.RollingUpdateDaemonSet{MaxSurge: new(intstr.FromInt32(0)), MaxUnavailable: new(intstr.FromString("10%"))},
			},
		},
	}
}

// nodeEnv is the environment that the Grafana Agent's had outside its StatefulSets.
var nodeEnv = []corev1.EnvVar{
	{Name: "HOSTNAME", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "spec.nodeName"}}},
	{Name: "SHARD", Value: "0"},
}

func (b *builder) logsProgram() program {
	run := program{command: logsCommand, plan: plan.NameFor(LogsName(b.agent)), env: nodeEnv, secure: b.openHostFiles}
	for _, mount := range []corev1.VolumeMount{
		{Name: "varlog", MountPath: nodeLogs, ReadOnly: true},
		{Name: "dockerlogs", MountPath: dockerLogs, ReadOnly: true},
		{Name: "data", MountPath: dataFolder},
	} {
		run.mounts = append(run.mounts, mount)
		// Some nodes keep these elsewhere, or have no room to create them.
		if !b.pod.own["volumes"] || !slices.ContainsFunc(b.pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }) {
			run.volumes = append(run.volumes, corev1.Volume{Name: mount.Name, VolumeSource: hostPath(mount.MountPath)})
		}
	}
	if i := slices.IndexFunc(b.pod.Volumes, func(v corev1.Volume) bool { return v.Name == "data" && v.EmptyDir != nil }); i >= 0 {
		run.args = []string{fmt.Sprintf("--storage.max-bytes=%d", b.emptyDirBytes(b.pod.Volumes[i].EmptyDir))}
	}
	return run
}

// openHostFiles overrules a user and an SELinux type that were chosen for all pods, as with those
// the collector could read no log.
func (b *builder) openHostFiles(pod *corev1.PodSpec) {
	shared, own := pod.SecurityContext, pod.Containers[0].SecurityContext
	if !b.choosesUser(pod, true) {
		if b.choosesUser(pod, false) && ptr.Deref(cmp.Or(own.RunAsUser, shared.RunAsUser), 1) != 0 {
			b.note("the log collectors run as root, whose files the logs are, and not as the user that is set for all pods: %s.securityContext can name another", logsPodPath)
		}
		asRoot(pod)
	}
	if (own.SELinuxOptions == nil || !b.pod.own["containers"]) && (shared.SELinuxOptions == nil || !b.pod.own["securityContext"]) {
		if cmp.Or(own.SELinuxOptions, shared.SELinuxOptions) != nil {
			b.note("the log collectors have the SELinux type %s, and not the options that are set for all pods: %s.securityContext can name others", hostFilesType, logsPodPath)
		}
		own.SELinuxOptions = &corev1.SELinuxOptions{Type: hostFilesType}
	}
}

// confinement points out settings that were probably meant for the metrics collectors alone.
func (b *builder) confinement(of string) (notes []string) {
	const confines = "spec.%s also keeps the %s off other nodes, from which nothing is then collected: to run on all, set %s.%[1]s to {}"
	if len(b.pod.NodeSelector) > 0 && !b.pod.own["nodeSelector"] {
		notes = append(notes, fmt.Sprintf(confines, "nodeSelector", of, b.pod.path))
	}
	if a := b.pod.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil && !b.pod.own["affinity"] {
		notes = append(notes, fmt.Sprintf(confines, "affinity", of, b.pod.path))
	}
	return notes
}
