//go:build e2e && soak

package e2e

// An agent with a steady load, and the churn in its namespace.

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	oamv1 "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
)

const (
	soakShards     = 3 // The most; the least is one fewer.
	briefPodsLines = 300
)

type soakTeam struct {
	*logTeam
	soak    *soak
	targets []*soakTarget
	lines   *numberedLines
	// resharding keeps an outage from starting during a hand-over, which docs/scaling.md lists as a limit.
	resharding sync.Mutex

	// Each of these has one loop that writes it.
	generations, briefPods, events int
	dropGeneration                 func()
}

func (s *soak) newTeam(prefix string) *soakTeam {
	require.NoError(s, oamv1.AddToScheme(scheme.Scheme))
	m := &soakTeam{logTeam: newLogTeam(s.T, prefix), soak: s, dropGeneration: func() {}}
	m.agent.Spec.Metrics = v1alpha1.MetricsSpec{InstanceSelector: &metav1.LabelSelector{}, Shards: new(int32(soakShards - 1))}
	m.instance.Spec.RemoteFlushDeadline = "2s" // Shorter than an outage, so that backlogs stay on the claims.
	m.instance.Spec.RemoteWrite[0].URL = storeBehind(s.T, func(*http.Request) int {
		if m.down.Load() {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	forMetrics := m.binding.DeepCopy()
	forMetrics.Name, forMetrics.RoleRef.Name = "metrics", "gleaner-collector"
	m.allowHostPaths()
	m.provideVolumes()
	m.startTargets()
	m.applyText(fmt.Sprintf(traitApp, "web", "{app: web}"))
	chatter := m.writer("chatter", "-count=1000000", "-rate=2")
	chatter.Labels["app"] = chatter.Name
	create(s.T, forMetrics, m.binding, m.instance, m.logs, m.podLogs("app"), chatter, m.agent,
		&v1alpha1.Integration{ObjectMeta: named(m.name, "events"), Spec: v1alpha1.IntegrationSpec{
			Name: "eventhandler", Type: v1alpha1.IntegrationType{Unique: true},
			Config: apiextensionsv1.JSON{Raw: fmt.Appendf(nil, `{"logs_instance": "%s/logs", "namespace": %[1]q}`, m.name)},
		}})
	return m
}

func (m *soakTeam) provideVolumes() {
	size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	m.agent.Spec.Storage = &promv1.StorageSpec{VolumeClaimTemplate: promv1.EmbeddedPersistentVolumeClaim{
		Spec: corev1.PersistentVolumeClaimSpec{StorageClassName: &m.name, Resources: corev1.VolumeResourceRequirements{Requests: size}},
	}}
	for shard := range soakShards {
		name := fmt.Sprint(m.name, "-", shard)
		folder := filepath.Join("/var/lib", name) // It goes with the cluster.
		require.NoError(m.t, os.Mkdir(folder, 0o700))
		require.NoError(m.t, os.Chmod(folder, 0o777))
		create(m.t, &corev1.PersistentVolume{ObjectMeta: named("", name), Spec: corev1.PersistentVolumeSpec{
			StorageClassName: m.name, Capacity: size, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: folder}},
		}})
	}
}

func (m *soakTeam) awaitFlowing() {
	m.awaitReady()
	m.lines = m.numberedLines("writer", 50)
	m.lines.requireAll()
	m.awaitTargetsDelivered()
}

// replaceMonitors makes a target, its Secret and monitor, a PodLogs and a trait. Once they work, it deletes the last ones.
func (m *soakTeam) replaceMonitors() {
	m.generations++
	name := fmt.Sprint("passing-", m.generations)
	var password atomic.Value
	password.Store("first")
	app := &target{}
	server := serve(m.t, func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password.Load() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		app.scrape(w, r)
	})
	secret := &corev1.Secret{ObjectMeta: named(m.name, name), StringData: map[string]string{"user": "gleaner", "password": "first"}}
	monitor := m.expose(name, server)
	monitor.Spec.Endpoints[0].BasicAuth = &promv1.BasicAuth{Username: secretKey(name, "user"), Password: secretKey(name, "password")}
	logs := m.podLogs("chatter")
	logs.Name = name
	logs.Spec.PipelineStages = append(logs.Spec.PipelineStages,
		v1alpha1.PipelineStage{Regex: &v1alpha1.RegexStage{Expression: `(?P<digit>\d) `}},
		v1alpha1.PipelineStage{Labels: map[string]string{"digit": "digit"}})
	trait := &oamv1.MetricsTrait{ObjectMeta: named(m.name, name+"-trait"), Spec: oamv1.MetricsTraitSpec{
		WorkloadRef:   oamv1.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"},
		ScrapeService: oamv1.ScrapeService{Interval: "5s"},
	}}
	create(m.t, secret, monitor, logs, trait)

	app.awaitScrapes(m.t, 1)
	password.Store("second")
	edit(m.t, secret, func() { secret.Data["password"] = []byte("second") })
	app.awaitScrapes(m.t, 2)
	eventually(m.t, name+" is in force", func(c *assert.CollectT) {
		require.True(c, meta.IsStatusConditionTrue(get(c, trait).Status.Conditions, "Synced"), trait.Status)
		require.True(c, meta.IsStatusConditionTrue(get(c, logs).Status.Conditions, v1alpha1.ConditionAccepted), logs.Status)
	})

	m.dropGeneration()
	m.dropGeneration = func() {
		service, endpoints := serviceFor(m.name, name, server)
		for _, object := range append(endpoints, service, secret, monitor, logs, trait) {
			require.NoError(m.t, client.IgnoreNotFound(cluster.Delete(m.t.Context(), object)))
		}
		server.Close()
	}
	m.soak.count("Sets of a target, Secret, monitor, PodLogs and trait replaced")
}

// runBriefPod deletes its pod as soon as that ends, and the kubelet then its file. No shipper can read a file that
// goes while it is down, so where shippers are killed the pod stays until its last line has arrived.
func (m *soakTeam) runBriefPod(round int, shipperIsKilled bool) {
	pod := m.writer(fmt.Sprint("brief-", round), fmt.Sprint("-count=", briefPodsLines))
	create(m.t, pod)
	eventually(m.t, pod.Name+" has ended", func(c *assert.CollectT) { require.Equal(c, corev1.PodSucceeded, get(c, pod).Status.Phase) })
	if shipperIsKilled {
		awaitLines(m.t, fmt.Sprintf(`%s "line %d "`, m.stream(pod.Name, "main"), briefPodsLines))
	}
	require.NoError(m.t, cluster.Delete(m.t.Context(), pod))
	if round%2 == 1 {
		require.NoError(m.t, cluster.DeleteAllOf(m.t.Context(), &corev1.Pod{}, client.InNamespace(m.name), client.MatchingLabels{"app": "web"}))
		m.soak.count("Scraped pods replaced")
	}
	m.briefPods++
	m.soak.count("Brief pods run")
}

func (m *soakTeam) recordEvent(round int) {
	create(m.t, &corev1.Event{
		ObjectMeta: named(m.name, fmt.Sprint("numbered-", round)), Reason: "Numbered", Message: strconv.Itoa(round + 1),
		Type: corev1.EventTypeNormal, LastTimestamp: metav1.Now(),
		InvolvedObject: corev1.ObjectReference{Kind: "Witness", Namespace: m.name, Name: "witness"},
	})
	m.events++
}

func (m *soakTeam) reshard(round int) {
	m.resharding.Lock()
	defer m.resharding.Unlock()
	shards := soakShards - round%2
	m.soak.note("Changes of shards", fmt.Sprint(m.name, " to ", shards))
	m.scale(shards)
	m.awaitScaled(shards)
}

func (m *soakTeam) cutOffStores(length time.Duration) {
	m.resharding.Lock()
	m.down.Store(true)
	m.resharding.Unlock()
	m.soak.note("Outages of both stores", m.name)
	time.Sleep(length)
	m.down.Store(false)
}

// killCollector takes the kinds of collector in turn, and each kind's pods.
func (m *soakTeam) killCollector(round int) {
	kinds := []string{"metrics", "logs", "metrics", "integrations", "metrics"}
	kind := kinds[round%len(kinds)]
	// A removed shard ends by itself at any moment, so the last one is left out.
	var victim corev1.Pod
	eventually(m.t, "a "+kind+" collector runs", func(c *assert.CollectT) {
		candidates := slices.DeleteFunc(pods(c, m.name, client.MatchingLabels{"operator.agent.grafana.com/type": kind}), isOnPassingNode)
		require.NotEmpty(c, candidates)
		victim = candidates[round/2%min(len(candidates), soakShards-1)]
		require.NotNil(c, only(c, victim.Status.ContainerStatuses).State.Running)
	})
	m.soak.kill(kind+" collector", victim, round)
}
