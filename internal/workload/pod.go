package workload

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/version"
)

// ContainerName is the name of the collector's container, which users' patches refer to.
const ContainerName = "grafana-agent"

// ReloaderName is that of the container which ran beside the Grafana Agent. No pod of Gleaner's has it.
const ReloaderName = "config-reloader"

// PlanFlag gives a collector the name of its plan's Secret.
const PlanFlag = "--plan.secret"

const (
	port         = 8080
	versionLabel = "app.kubernetes.io/version"
	root         = "/var/lib/grafana-agent"
	keyFolder    = root + "/config-in"
	dataFolder   = root + "/data"
	// gracePeriodSeconds is only a ceiling: a collector exits once it has drained its queues.
	gracePeriodSeconds = 4800
)

func (b *builder) portName() string { return cmp.Or(b.agent.Spec.PortName, "http-metrics") }

// program is what sets one kind of workload's pods apart from another's.
type program struct {
	command string
	// args and env are added to those that every collector takes.
	args []string
	env  []corev1.EnvVar
	plan plan.Name
	// resources, if set, replace those of the pod's settings.
	resources *corev1.ResourceRequirements
	// storagePath is where it keeps its state. Default: dataFolder.
	storagePath string
	// secure, if set, adjusts the pod before the restricted level's settings are filled in.
	secure func(*corev1.PodSpec)
	// volumes and mounts are the program's own. One of the mounts holds storagePath.
	volumes []corev1.Volume
	mounts  []corev1.VolumeMount
}

// podTemplate builds the pod of any kind of workload.
func (b *builder) podTemplate(selector map[string]string, run program) (corev1.PodTemplateSpec, error) {
	spec := &b.pod
	volumes, mounts := b.volumes(run)
	containers, err := b.patch(b.collector(run, mounts))
	if err != nil {
		return corev1.PodTemplateSpec{}, err
	}
	template := corev1.PodTemplateSpec{
		ObjectMeta: b.podMeta(selector),
		Spec: corev1.PodSpec{
			Containers:                    containers,
			InitContainers:                spec.InitContainers,
			Volumes:                       volumes,
			ImagePullSecrets:              lastOfEach(spec.ImagePullSecrets, func(s corev1.LocalObjectReference) string { return s.Name }),
			SecurityContext:               spec.SecurityContext,
			ServiceAccountName:            b.agent.Spec.ServiceAccountName,
			NodeSelector:                  spec.NodeSelector,
			Affinity:                      spec.Affinity,
			Tolerations:                   spec.Tolerations,
			TopologySpreadConstraints:     spec.TopologySpreadConstraints,
			PriorityClassName:             *spec.PriorityClassName,
			RuntimeClassName:              spec.RuntimeClassName,
			TerminationGracePeriodSeconds: new(int64(gracePeriodSeconds)),
		},
	}
	template = *template.DeepCopy()
	pod := &template.Spec
	pod.SecurityContext = cmp.Or(pod.SecurityContext, &corev1.PodSecurityContext{})
	pod.Containers[0].SecurityContext = cmp.Or(pod.Containers[0].SecurityContext, &corev1.SecurityContext{})
	if run.secure != nil {
		run.secure(pod)
	}
	b.restrict(pod)
	for _, list := range [][]corev1.Container{template.Spec.InitContainers, template.Spec.Containers} {
		for i := range list {
			list[i].Env = lastOfEach(list[i].Env, envName)
		}
	}
	return template, nil
}

// lastOfEach drops items whose name comes again later. A pod allows those, server-side apply does not.
func lastOfEach[T any](items []T, nameOf func(T) string) []T {
	last := map[string]int{}
	for i, item := range items {
		last[nameOf(item)] = i
	}
	var kept []T
	for i, item := range items {
		if last[nameOf(item)] == i {
			kept = append(kept, item)
		}
	}
	return kept
}

func envName(variable corev1.EnvVar) string { return variable.Name }

func (b *builder) podMeta(selector map[string]string) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{Labels: map[string]string{versionLabel: dnsLabel(version.Version)}}
	if user := b.pod.PodMetadata; user != nil {
		meta.Labels, meta.Annotations = labels.Merge(meta.Labels, user.Labels), user.Annotations
		if user.Name != "" {
			b.note("%s.name has no effect: a workload names its pods", b.pod.field("podMetadata"))
		}
	}
	meta.Labels = labels.Merge(meta.Labels, selector)
	meta.Annotations = labels.Merge(meta.Annotations, map[string]string{"kubectl.kubernetes.io/default-container": ContainerName})
	return meta
}

func (b *builder) collector(run program, mounts []corev1.VolumeMount) corev1.Container {
	spec := &b.agent.Spec
	args := append([]string{
		PlanFlag + "=" + b.agent.Namespace + "/" + run.plan.Index(),
		"--plan.key-file=" + path.Join(keyFolder, plan.KeyFile),
		"--storage.path=" + cmp.Or(run.storagePath, dataFolder),
		fmt.Sprintf("--web.listen-address=:%d", port),
		"--log.level=" + cmp.Or(spec.LogLevel, "info"),
		"--log.format=" + cmp.Or(spec.LogFormat, "logfmt"),
	}, run.args...)
	if spec.EnableConfigReadAPI {
		args = append(args, "--web.enable-config-api")
	}
	return corev1.Container{
		Name:            ContainerName,
		Image:           b.image(),
		ImagePullPolicy: b.options.ImagePullPolicy,
		Command:         []string{path.Join("/usr/local/bin", run.command)},
		Args:            args,
		Ports:           []corev1.ContainerPort{{Name: b.portName(), ContainerPort: port, Protocol: corev1.ProtocolTCP}},
		Env: append([]corev1.EnvVar{
			{Name: "POD_NAME", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.name"}}},
			{Name: "AGENT_DEPLOY_MODE", Value: "operator"},
		}, run.env...),
		Resources:    *cmp.Or(run.resources, b.pod.Resources),
		VolumeMounts: mounts,
		// A collector holds up a hand-over by failing this, which must show well within the notice.
		ReadinessProbe: &corev1.Probe{
			ProbeHandler:   corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/-/ready", Port: intstr.FromString(b.portName())}},
			TimeoutSeconds: 3, PeriodSeconds: 2, FailureThreshold: 2,
		},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

func (b *builder) volumes(run program) ([]corev1.Volume, []corev1.VolumeMount) {
	spec := &b.pod
	var volumes []corev1.Volume
	var mounts []corev1.VolumeMount
	add := func(name, folder string, readOnly bool, source corev1.VolumeSource) {
		if !slices.ContainsFunc(mounts, func(m corev1.VolumeMount) bool { return m.MountPath == folder }) {
			name = unusedName(name, volumes)
			volumes = append(volumes, corev1.Volume{Name: name, VolumeSource: source})
			mounts = append(mounts, corev1.VolumeMount{Name: name, MountPath: folder, ReadOnly: readOnly})
		}
	}
	add("config", keyFolder, true, secretVolume(run.plan.KeySecret()))
	// These two hold nothing, as credentials travel in the plan. Users' containers mount them by name.
	add("config-out", root+"/config", false, emptyDir())
	add("secrets", root+"/secrets", true, emptyDir())
	for _, name := range spec.Secrets {
		add("secret-"+name, path.Join(root, "extra-secrets", name), true, secretVolume(name))
	}
	for _, name := range spec.ConfigMaps {
		add("configmap-"+name, path.Join(root, "extra-configmaps", name), true,
			corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}})
	}
	return slices.Concat(volumes, run.volumes, spec.Volumes), slices.Concat(mounts, run.mounts, spec.VolumeMounts)
}

func emptyDir() corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
}

func hostPath(folder string) corev1.VolumeSource {
	return corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: folder}}
}

func secretVolume(name string) corev1.VolumeSource {
	return corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}}
}

// unusedName tells apart objects such as "a.b" and "a-b", whose volume names would be the same.
func unusedName(name string, volumes []corev1.Volume) string {
	if plain := dnsLabel(name); !slices.ContainsFunc(volumes, func(v corev1.Volume) bool { return v.Name == plain }) {
		return plain
	}
	return dnsLabel(fmt.Sprintf("%x-%s", xxhash.Sum64String(name), name))
}

var notInDNSLabel = regexp.MustCompile(`[^a-z0-9-]+`)

func dnsLabel(text string) string {
	text = notInDNSLabel.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(text[:min(len(text), validation.DNS1123LabelMaxLength)], "-")
}
