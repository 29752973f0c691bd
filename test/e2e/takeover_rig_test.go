//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
)

const (
	oldOperator = "grafana-agent-operator"
	oldRoot     = "/var/lib/grafana-agent"
)

// oldInstall plays the Grafana Agent Operator for a team's agent, which stays paused until takeOver.
// Its pods have that operator's shape, and run a program that only waits.
type oldInstall struct {
	*team
	// volume is the folder of the metrics' claim, and wal what the Grafana Agent left in it.
	volume, wal string
}

// newOldInstall creates the agent, and its StatefulSet on a volume that only root may open.
func newOldInstall(m *team, source func(folder string) corev1.PersistentVolumeSource) *oldInstall {
	o := &oldInstall{team: m, volume: filepath.Join("/var/lib", m.name)} // The folder goes with the cluster.
	o.wal = filepath.Join(o.volume, strings.Repeat("5d", 16), "wal")
	require.NoError(m.t, os.MkdirAll(o.wal, 0o700))
	require.NoError(m.t, os.WriteFile(filepath.Join(o.wal, "00000000"), make([]byte, 32<<10), 0o600))

	size, once := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	claim := corev1.PersistentVolumeClaimSpec{StorageClassName: &m.name, AccessModes: once, Resources: corev1.VolumeResourceRequirements{Requests: size}}
	m.agent.Spec.Paused, m.agent.Spec.Image = true, new("grafana/agent:v0.44.2")
	m.agent.Spec.Storage = &promv1.StorageSpec{VolumeClaimTemplate: promv1.EmbeddedPersistentVolumeClaim{Spec: claim}}
	edit(m.t, m.namespace, func() { m.namespace.Labels[podSecurityLabel] = "privileged" })
	create(m.t, m.binding, m.agent, m.instance, &corev1.PersistentVolume{ObjectMeta: named("", m.name), Spec: corev1.PersistentVolumeSpec{
		StorageClassName: m.name, Capacity: size, AccessModes: once, PersistentVolumeSource: source(o.volume),
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpExists}},
		}}}},
	}})

	o.make(&corev1.Secret{ObjectMeta: named(m.name, "agent-secrets")})
	o.make(&corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: m.name, Name: "agent-operated", Labels: labels.Set{"operated-agent": "true", "operator.agent.grafana.com/name": "agent"}},
		Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone, Selector: labels.Set{"app.kubernetes.io/name": "grafana-agent", "operator.agent.grafana.com/name": "agent"},
			Ports: []corev1.ServicePort{{Name: "http-metrics", Port: 8080, TargetPort: intstr.FromString("http-metrics")}},
		},
	})
	meta, selector, template := o.workload("agent", "metrics", "agent-wal", nil)
	o.make(&appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
		ServiceName: "agent-operated", PodManagementPolicy: appsv1.ParallelPodManagement, Selector: selector, Template: template,
		UpdateStrategy:       appsv1.StatefulSetUpdateStrategy{Type: appsv1.RollingUpdateStatefulSetStrategyType},
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: named("", "agent-wal"), Spec: claim}},
	}})
	return o
}

// make creates an object of the agent's. That operator made it the controller of all but Secrets.
func (o *oldInstall) make(object client.Object) {
	o.t.Helper()
	owner := metav1.NewControllerRef(o.agent, v1alpha1.GroupVersion.WithKind(v1alpha1.GrafanaAgentKind))
	if _, isSecret := object.(*corev1.Secret); isSecret {
		owner.Controller = nil
	}
	object.SetOwnerReferences([]metav1.OwnerReference{*owner})
	object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{"app.kubernetes.io/managed-by": oldOperator}))
	require.NoError(o.t, cluster.Create(o.t.Context(), object, client.FieldOwner(oldOperator)))
}

// workload creates a config Secret, and returns the parts of what mounts it. Data is nil for a claim.
func (o *oldInstall) workload(name, side, dataName string, data *corev1.VolumeSource) (metav1.ObjectMeta, *metav1.LabelSelector, corev1.PodTemplateSpec) {
	o.make(&corev1.Secret{ObjectMeta: named(o.name, name+"-config"), StringData: map[string]string{"agent.yml": "server: {}"}})
	selector := labels.Set{
		"app.kubernetes.io/name": "grafana-agent", "app.kubernetes.io/instance": "agent", "app.kubernetes.io/managed-by": oldOperator, "grafana-agent": "agent",
		"operator.agent.grafana.com/name": "agent", "operator.agent.grafana.com/type": side, "from": "the-labels-flag",
	}
	if side != "logs" {
		selector["operator.agent.grafana.com/shard"] = "0"
	}
	pod := corev1.PodSpec{ServiceAccountName: "collector", TerminationGracePeriodSeconds: new(int64(4800))}
	container := linesContainer("config-reloader", "-stay")
	container.Env = []corev1.EnvVar{{Name: "SHARD", Value: "0"}, {Name: "SHARDS", Value: "1"}}
	mount := func(name, folder string, source *corev1.VolumeSource) {
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: filepath.Join(oldRoot, folder)})
		if source != nil {
			pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: *source})
		}
	}
	mount("config", "config-in", &corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name + "-config"}})
	mount("config-out", "config", &corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	mount("secrets", "secrets", &corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "agent-secrets"}})
	mount(dataName, "data", data)
	agent := *container.DeepCopy()
	agent.Name, agent.SecurityContext = "grafana-agent", &corev1.SecurityContext{Privileged: new(side == "logs")}
	agent.Ports = []corev1.ContainerPort{{Name: "http-metrics", ContainerPort: 8080}}
	pod.Containers = []corev1.Container{container, agent}
	return metav1.ObjectMeta{Namespace: o.name, Name: name, Labels: selector}, &metav1.LabelSelector{MatchLabels: selector},
		corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: selector}, Spec: pod}
}

func (o *oldInstall) daemonSet(name, side, dataName string, data *corev1.VolumeSource) {
	meta, selector, template := o.workload(name, side, dataName, data)
	o.make(&appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{Selector: selector, Template: template}})
}

// awaitPods waits until that many of the old pods run.
func (o *oldInstall) awaitPods(count int) {
	o.t.Helper()
	eventually(o.t, "the old pods run", func(c *assert.CollectT) {
		running := pods(c, o.name, client.MatchingLabels{"from": "the-labels-flag"})
		require.Len(c, running, count)
		for _, pod := range running {
			require.Equal(c, corev1.PodRunning, pod.Status.Phase, pod.Name)
		}
	})
}

func (o *oldInstall) takeOver() {
	o.t.Helper()
	edit(o.t, o.agent, func() { o.agent.Spec.Paused = false })
	o.awaitCondition(v1alpha1.ConditionTakenOver, metav1.ConditionTrue, "")
}
