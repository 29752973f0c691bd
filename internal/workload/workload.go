// Package workload builds the Kubernetes objects that run an agent's collectors, under the names
// that the Grafana Agent Operator gave them. It does no I/O.
package workload

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// KubeletSliceManager is the managed-by label of the kubelet Service's EndpointSlices.
const KubeletSliceManager = "kubelet.gleaner.dev"

// Labels of generated objects.
const (
	// AgentLabel holds the name of the agent, on all of them.
	AgentLabel = "operator.agent.grafana.com/name"
	// TypeLabel says what an object is for, such as MetricsType.
	TypeLabel        = "operator.agent.grafana.com/type"
	MetricsType      = "metrics"
	LogsType         = "logs"
	IntegrationsType = "integrations"
	// IntegrationLabel holds the name of the workload, on the objects that run one Integration.
	IntegrationLabel = "gleaner.dev/integration"
	// RootOwnedLabel is on a claim that the Grafana Agent wrote as root, and that fsGroup may not open.
	RootOwnedLabel = "gleaner.dev/root-owned"

	shardLabel     = "operator.agent.grafana.com/shard"
	nameLabel      = "app.kubernetes.io/name"
	managedByLabel = "app.kubernetes.io/managed-by"
	// managedBy is part of selectors, which cannot change, so it keeps the old operator's name.
	managedBy = "grafana-agent-operator"
)

// HasManagedBy reports whether an object is labelled as made by this operator or the old one.
func HasManagedBy(object metav1.Object) bool { return object.GetLabels()[managedByLabel] == managedBy }

// DefaultImage is the image that this program was built for. The Makefile sets it at link time.
var DefaultImage = "localhost/gleaner:dev"

// maxShards is far above real use, and stops a typing mistake from flooding the cluster.
const maxShards = 256

// minReadySeconds stops a rollout at a replica that fails soon after its first scrapes.
const minReadySeconds = 10

// Options are the operator's settings for every workload.
type Options struct {
	Image           string
	ImagePullPolicy corev1.PullPolicy
	// ExporterImages replace the images of exporters, by their Integrations' spec.name.
	ExporterImages map[string]string
	// ExporterRegistry replaces the registry of the other known exporters' images. It may have a path.
	ExporterRegistry string
	// Labels go on every object and into selectors, and win over the built-in ones.
	Labels map[string]string
	// PlatformAssignsGroup leaves fsGroup unset, for platforms that choose it and refuse any other.
	PlatformAssignsGroup bool
	// ForbidsRoot is set for a namespace that admits no pod which runs as root.
	ForbidsRoot bool
	// RootOwnsClaims is set for an agent that has a claim with RootOwnedLabel.
	RootOwnsClaims bool
	// HandOverNotice is the time that collectors get to learn of each step of a hand-over. Zero is the default.
	HandOverNotice time.Duration
}

// Metrics is what runs an agent's metrics collectors.
type Metrics struct {
	Service *corev1.Service
	// Shards holds one StatefulSet for each, in order.
	Shards []*appsv1.StatefulSet
	// Notes name what was set aside.
	Notes []string

	builder *builder
}

// Shard returns the StatefulSet of any shard, also of one that the spec no longer asks for.
func (m *Metrics) Shard(shard int) (*appsv1.StatefulSet, error) {
	if shard < len(m.Shards) {
		return m.Shards[shard], nil
	}
	return m.builder.statefulSet(shard)
}

// builder builds the objects of one agent.
type builder struct {
	agent   *v1alpha1.GrafanaAgent
	options Options
	// pod is for the kind of workload that is being built.
	pod   podSettings
	notes []string
}

func (b *builder) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(b.notes, note) {
		b.notes = append(b.notes, note)
	}
}

func newBuilder(agent *v1alpha1.GrafanaAgent, options Options, path string, own *v1alpha1.PodSettings) (*builder, error) {
	b := &builder{agent: agent.DeepCopy(), options: options}
	var err error
	if b.pod, err = mergePodSettings(&b.agent.Spec, path, own.DeepCopy()); err != nil {
		return nil, err
	}
	return b, b.validate()
}

// BuildMetrics fails on mistakes that can be seen without an API server.
func BuildMetrics(agent *v1alpha1.GrafanaAgent, options Options) (*Metrics, error) {
	b, err := newBuilder(agent, options, "spec.metrics.pod", agent.Spec.Metrics.Pod)
	if err != nil {
		return nil, err
	}
	shards := ShardCount(agent)
	if shards > maxShards {
		return nil, fmt.Errorf("spec.metrics.shards: must be at most %d", maxShards)
	}
	if name := ShardName(agent, shards-1); len(name) > maxWorkloadName {
		return nil, fmt.Errorf("metadata.name: StatefulSet %s would have more than %d characters: shorten the name", name, maxWorkloadName)
	}
	b.noteIdleSettings()
	metrics := &Metrics{Service: b.service(), builder: b}
	for shard := range shards {
		set, err := b.statefulSet(shard)
		if err != nil {
			return nil, err
		}
		metrics.Shards = append(metrics.Shards, set)
	}
	metrics.Notes = b.notes
	return metrics, nil
}

// noteIdleSettings also finds the mistakes in pod settings that no workload uses yet.
func (b *builder) noteIdleSettings() {
	spec := &b.agent.Spec
	if _, err := mergePodSettings(spec, logsPodPath, spec.Logs.Pod); err != nil {
		b.note("%v", err)
	}
	if _, err := mergePodSettings(spec, integrationsPodPath, spec.Integrations.Pod); err != nil {
		b.note("%v", err)
	}
	if shards := ptr.Deref(spec.Metrics.Shards, 1); shards < 1 {
		b.note("spec.metrics.shards is %d, which runs one shard: set spec.metrics.replicas to 0 to run none", shards)
	}
}

func (b *builder) statefulSet(shard int) (*appsv1.StatefulSet, error) {
	name := ShardName(b.agent, shard)
	selector := b.selector(map[string]string{TypeLabel: MetricsType, shardLabel: strconv.Itoa(shard)})
	storage := b.storage(name)
	template, err := b.podTemplate(selector, b.metricsProgram(shard, storage))
	if err != nil {
		return nil, err
	}

	set := &appsv1.StatefulSet{
		ObjectMeta: b.workloadMeta(name, &template),
		Spec: appsv1.StatefulSetSpec{
			ServiceName:          b.serviceName(),
			Replicas:             new(max(0, ptr.Deref(b.agent.Spec.Metrics.Replicas, 1))),
			PodManagementPolicy:  appsv1.ParallelPodManagement,
			UpdateStrategy:       appsv1.StatefulSetUpdateStrategy{Type: appsv1.RollingUpdateStatefulSetStrategyType},
			MinReadySeconds:      minReadySeconds,
			Selector:             &metav1.LabelSelector{MatchLabels: selector},
			Template:             template,
			VolumeClaimTemplates: storage.claims,
		},
	}
	if err := b.validatePod(&set.Spec.Template.Spec, storage.claims); err != nil {
		return nil, err
	}
	return set, nil
}

func (b *builder) selector(own map[string]string) map[string]string {
	shared := map[string]string{
		nameLabel: ContainerName, managedByLabel: managedBy,
		"app.kubernetes.io/instance": b.agent.Name, "grafana-agent": b.agent.Name, AgentLabel: b.agent.Name,
	}
	return labels.Merge(labels.Merge(shared, own), b.options.Labels)
}

func (b *builder) workloadMeta(name string, template *corev1.PodTemplateSpec) metav1.ObjectMeta {
	meta := b.meta(name, template.Labels)
	delete(meta.Labels, versionLabel)
	meta.Annotations = maps.Clone(b.agent.Annotations)
	maps.DeleteFunc(meta.Annotations, func(name, _ string) bool { return strings.HasPrefix(name, "kubectl.kubernetes.io/") })
	return meta
}

// Service is the one that selects all of an agent's pods.
func Service(agent *v1alpha1.GrafanaAgent, options Options) *corev1.Service {
	return (&builder{agent: agent, options: options}).service()
}

func (b *builder) serviceName() string { return b.agent.Name + "-operated" }

func (b *builder) service() *corev1.Service {
	selector := map[string]string{nameLabel: ContainerName, AgentLabel: b.agent.Name}
	if name, overridden := b.options.Labels[nameLabel]; overridden {
		selector[nameLabel] = name
	}
	return &corev1.Service{
		ObjectMeta: b.meta(b.serviceName(), map[string]string{"operated-agent": "true"}),
		Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone,
			Selector:  selector,
			Ports:     []corev1.ServicePort{{Name: b.portName(), Port: port, Protocol: corev1.ProtocolTCP, TargetPort: intstr.FromString(b.portName())}},
		},
	}
}

func (b *builder) meta(name string, extra map[string]string) metav1.ObjectMeta {
	own := labels.Merge(map[string]string{managedByLabel: managedBy, AgentLabel: b.agent.Name}, extra)
	return metav1.ObjectMeta{
		Namespace:       b.agent.Namespace,
		Name:            name,
		Labels:          labels.Merge(own, b.options.Labels),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(b.agent, v1alpha1.GroupVersion.WithKind(v1alpha1.GrafanaAgentKind))},
	}
}
