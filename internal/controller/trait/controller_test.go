package trait

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/internal/testenv"
)

func TestController(t *testing.T) {
	server := testenv.Start(t, "deploy/crds/monitoring.grafana.com_metricsinstances.yaml")
	// These two install the CRDs that the others need, and the second watches every namespace.
	require.True(t, t.Run("takes over what KubeVela stored", func(t *testing.T) { takesOver(newSite(t, server)) }))
	require.True(t, t.Run("follows namespace labels cluster-wide", func(t *testing.T) { clusterWide(newSite(t, server)) }))
	for name, scenario := range map[string]func(*site){
		"makes a Service and a monitor":       makesBoth,
		"reuses a Service without a write":    reusesService,
		"reuses only what reaches every pod":  reusesOnlyWhatFits,
		"disabling and deleting remove":       removes,
		"what is orphaned stays":              orphans,
		"traits keep apart":                   keepApart,
		"never seizes":                        neverSeizes,
		"follows the workload, undoes drift":  follows,
		"writes nothing on a restart":         restartWritesNothing,
		"passes on options":                   passesOptions,
		"the schema refuses mistakes":         schemaRefuses,
		"says why nothing is scraped":         saysWhy,
		"selectors":                           selectors,
		"custom kinds":                        customKinds,
		"OAM children and parent":             underOAM,
		"central monitors":                    centralMonitors,
		"central monitors gain nothing":       centralGainsNothing,
		"a closed namespace holds up no more": closedNamespace,
		"a closed central namespace":          closedCentral,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(newSite(t, server))
		})
	}
}

func TestOwnStatusWakesNoTrait(t *testing.T) {
	at := func(uid types.UID, generation, observed int64, message string) *entry {
		trait := &oam.MetricsTrait{ObjectMeta: metav1.ObjectMeta{UID: uid, Generation: generation}}
		trait.Status = oam.MetricsTraitStatus{ObservedGeneration: observed, Conditions: []metav1.Condition{{Message: message}}}
		return &entry{ObjectMeta: trait.ObjectMeta, value: trait}
	}
	before := at("a", 1, 1, "request 1 failed")
	assert.False(t, differs(before, at("a", 1, 1, "request 2 failed")))
	assert.True(t, differs(before, at("a", 2, 1, "")), "an edit")
	assert.True(t, differs(before, at("a", 1, 0, "")), "a wiped status")
	assert.True(t, differs(before, at("b", 1, 1, "")), "another trait of that name")
}

func (s *site) install(path string) {
	_, err := envtest.InstallCRDs(s.server.Config, envtest.CRDInstallOptions{Paths: []string{testenv.Path(s, path)}, ErrorIfPathMissing: true, MaxTime: patience})
	require.NoError(s, err)
}

// installLoose defines a kind that takes any fields, and waits until it is served.
func (s *site) installLoose(group, version, kind string) {
	plural := strings.ToLower(kind) + "s"
	s.apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ` + plural + `.` + group + `},
		spec: {group: ` + group + `, scope: Namespaced, names: {kind: ` + kind + `, plural: ` + plural + `}, versions: [{name: ` + version + `,
		served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
	s.until(func(c *assert.CollectT) {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: group + "/" + version, Kind: kind + "List"}}
		require.NoError(c, s.List(s.Context(), list))
	})
}

func takesOver(s *site) {
	s.withWeb().installLoose(traitKind.Group, traitKind.Version, traitKind.Kind)
	old := s.apply(traitOf("old", `workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web, uid: another},
		scrapeService: {format: prometheus, port: 8080, path: /metrics, scheme: http, enabled: true}`))
	s.setStatus(old, `{serviceMonitorName: [a, b], conditions: [{type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2020-09-01T00:00:00Z"}]}`)
	broken := s.apply(traitOf("broken", webRef+`scrapeService: {port: 99999999999}`))
	s.install("deploy/crds/standard.oam.dev_metricstraits.yaml")
	s.until(func(c *assert.CollectT) {
		require.Error(c, s.Create(s.Context(), s.parse(traitOf("probe", "")), client.DryRunAll), "the new schema is in force")
	})
	var stored oam.MetricsTrait
	require.NoError(s, s.Get(s.Context(), client.ObjectKeyFromObject(old), &stored))
	require.EqualValues(s, "a", stored.Status.ServiceMonitorName)

	s.start()
	s.await("old", reasonNoMonitorCRD, "deploy/crds/prometheus")
	s.until(func(c *assert.CollectT) {
		require.NoError(c, s.Get(s.Context(), client.ObjectKeyFromObject(broken), broken))
		text, _ := broken.MarshalJSON()
		require.Contains(c, string(text), "does not fit its field")
	})
	s.install("deploy/crds/prometheus/monitoring.coreos.com_servicemonitors.yaml")
	assert.EqualValues(s, generatedName("old"), s.await("old", reasonSelected, "").Status.ServiceMonitorName)
}

func clusterWide(s *site) {
	s.withWeb().addInstance("serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {matchLabels: {scraped: 'yes'}}")
	s.run(Options{}, rest.CopyConfig(s.server.Config))
	s.apply(traitOf("t", webRef+"scrapeService: {}"))
	s.await("t", reasonNotSelected, "wants a namespace with the labels scraped=yes")
	s.patch(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}}, `{"metadata": {"labels": {"scraped": "yes"}}}`)
	s.await("t", reasonSelected, s.name+"/primary")
}

// makesBoth scrapes a port that no container declares, which only the Service's own name for it can match.
func makesBoth(s *site) {
	s.withWeb().start()
	s.apply(traitOf("t", webRef+"scrapeService: {port: 7777}"))
	trait := s.await("t", reasonSelected, "")
	name := generatedName("t")
	assert.Equal(s, oam.ScrapeService{Port: intstr.FromInt32(7777), Format: "prometheus", Scheme: "http", Path: "/metrics", Enabled: new(true)}, trait.Spec.ScrapeService)
	assert.Equal(s, oam.MetricsTraitStatus{
		ObservedGeneration: 1, Conditions: trait.Status.Conditions, Port: intstr.FromInt32(7777), SelectorLabels: map[string]string{"app": "web"},
		ServiceName: name, ServiceMonitorName: oam.MonitorName(name), ServiceMonitorNamespace: s.name,
	}, trait.Status)
	assert.Equal(s, "ReconcileSuccess", apimeta.FindStatusCondition(trait.Status.Conditions, oam.ConditionSynced).Reason)

	service, monitor := s.service(s, name), s.monitor(s, trait)
	assert.Equal(s, map[string]string{"app": "web"}, service.Spec.Selector)
	assert.Equal(s, []corev1.ServicePort{{Name: "metrics", Protocol: "TCP", Port: 4848, TargetPort: intstr.FromInt32(7777)}}, service.Spec.Ports)
	assert.Equal(s, "metrics", monitor.Spec.Endpoints[0].Port)
	assert.Nil(s, monitor.Spec.Endpoints[0].TargetPort)
	for _, object := range []client.Object{service, monitor} {
		assert.True(s, metav1.IsControlledBy(object, trait))
		assert.Subset(s, object.GetLabels(), map[string]string{"k8s-app": "oam", "controller": "metricsTrait"})
	}
}

func reusesService(s *site) {
	o := s.withWeb().start()
	s.apply(deployment("web", "{matchLabels: {app: web}}", "{app: web, shop: one}", webPorts), podOf("web", "{app: web, shop: one}"))
	s.apply(traitOf("t", webRef+"scrapeService: {port: 9000}"))
	own := s.service(s, s.await("t", reasonSelected, "").Status.ServiceName)

	// It selects the whole shop, and gives the port by name.
	shop := s.apply(serviceOf("shop", "selector: {shop: one}, ports: [{name: www, port: 80, targetPort: 8080}, {name: ops, port: 81, targetPort: admin}]"))
	trait := s.awaitService("t", "shop")
	s.awaitGone(own)
	monitor := s.monitor(s, trait)
	assert.True(s, trait.Status.ServiceReused)
	assert.Equal(s, "ops", monitor.Spec.Endpoints[0].Port)
	assert.Equal(s, map[string]string{"tier": "front"}, monitor.Spec.Selector.MatchLabels, "the next release has another chart label")
	web := map[string]string{"app": "web"}
	assert.True(s, endpoint{service: "shop", replicaSet: "web-5d8f", podLabels: web}.keptBy(s.T, monitor))
	assert.False(s, endpoint{service: "shop", replicaSet: "web-5d8f", podLabels: map[string]string{"app": "cart"}}.keptBy(s.T, monitor), "other labels")
	assert.False(s, endpoint{service: "shop", replicaSet: "web-canary-77", podLabels: web}.keptBy(s.T, monitor), "another Deployment")
	assert.False(s, endpoint{service: "shop-headless", replicaSet: "web-5d8f", podLabels: web}.keptBy(s.T, monitor), "a Service with the same labels")

	require.NoError(s, s.Delete(s.Context(), trait))
	s.awaitGone(monitor)
	assert.Equal(s, shop.GetResourceVersion(), s.service(s, "shop").ResourceVersion)
	assert.Empty(s, o.asked("/services/shop", isWrite))
}

func reusesOnlyWhatFits(s *site) {
	s.withWeb().apply(deployment("web", "{matchLabels: {app: web}}", "{app: web, version: v2}", webPorts),
		serviceOf("a-other-port", "selector: {app: web}, ports: [{port: 8080, targetPort: 9000}]"),
		serviceOf("b-udp", "selector: {app: web}, ports: [{port: 8080, protocol: UDP}]"),
		serviceOf("c-other-pods", "selector: {app: cart}, ports: [{port: 8080}]"),
		serviceOf("d-no-selector", "ports: [{port: 8080}]"),
		serviceOf("e-misses-the-old-pod", "selector: {app: web, version: v2}, ports: [{port: 8080}]"),
		traitOf("t", webRef+"scrapeService: {}"))
	s.start()
	trait := s.await("t", reasonSelected, "")
	assert.False(s, trait.Status.ServiceReused, trait.Status.ServiceName)
	assert.Equal(s, intstr.FromInt32(8080), trait.Status.Port)

	fits := s.apply(serviceOf("unnamed-port", "selector: {app: web}, ports: [{port: 80, targetPort: 8080}]"))
	monitor := s.monitor(s, s.awaitService("t", "unnamed-port"))
	target := endpoint{service: "unnamed-port", replicaSet: "web-5d8f", address: "10.0.0.1:8080", podLabels: map[string]string{"app": "web"}}
	assert.True(s, target.keptBy(s.T, monitor))
	target.address = "10.0.0.1:9000"
	assert.False(s, target.keptBy(s.T, monitor))

	require.NoError(s, s.Delete(s.Context(), fits))
	s.awaitService("t", generatedName("t"))
}

func removes(s *site) {
	s.withWeb().start()
	object := s.apply(traitOf("t", webRef+"scrapeService: {}"))
	trait := s.await("t", reasonSelected, "")
	service, monitor := s.service(s, trait.Status.ServiceName), s.monitor(s, trait)
	copied := &promv1.ServiceMonitor{ObjectMeta: metav1.ObjectMeta{
		Namespace: s.name, Name: "copy", Labels: monitor.Labels, Annotations: monitor.Annotations,
	}, Spec: monitor.Spec}
	require.NoError(s, s.Create(s.Context(), copied))

	s.patch(object, `{"spec": {"scrapeService": {"enabled": false}}}`)
	disabled := s.await("t", reasonDisabled, "")
	s.awaitGone(service, monitor)
	assert.Empty(s, disabled.Status.ServiceMonitorName)
	assert.True(s, apimeta.IsStatusConditionTrue(disabled.Status.Conditions, oam.ConditionSynced))

	s.patch(object, `{"spec": {"scrapeService": {"enabled": true}}}`)
	s.await("t", reasonSelected, "")
	require.True(s, s.exists(service) && s.exists(monitor))
	require.NoError(s, s.Delete(s.Context(), object))
	s.awaitGone(service, monitor)
	assert.True(s, s.exists(copied))
}

// orphans takes the Service's owner away later than the watch can know, as --cascade=orphan may.
func orphans(s *site) {
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: generatedName("t")}}
	var answered atomic.Bool
	as := s.server.As("ops", "operator")
	as.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodDelete && strings.Contains(r.URL.Path, "/services/") {
				defer answered.Store(true)
				assert.NoError(s, s.Patch(context.Background(), service.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"ownerReferences": null}}`))))
			}
			return next.RoundTrip(r)
		})
	})
	s.withWeb().run(Options{Namespaces: []string{s.name}, UnderRoles: true}, as)
	s.apply(traitOf("t", webRef+"scrapeService: {}"))
	require.NoError(s, s.Delete(s.Context(), s.await("t", reasonSelected, "")))
	require.Eventually(s, answered.Load, patience, tick)
	assert.True(s, s.exists(service))
}

func keepApart(s *site) {
	s.withWeb().start()
	long := strings.Repeat("x", 200)
	var traits []*oam.MetricsTrait
	for _, name := range []string{"a.b", "a-b", long + "1", long + "2"} {
		s.apply(traitOf(name, webRef+"scrapeService: {}"))
		traits = append(traits, s.await(name, reasonSelected, ""))
	}
	for _, trait := range traits {
		selector := labels.SelectorFromSet(s.monitor(s, trait).Spec.Selector.MatchLabels)
		for _, other := range traits {
			assert.Equal(s, trait == other, selector.Matches(labels.Set(s.service(s, other.Status.ServiceName).Labels)))
		}
	}
}

func neverSeizes(s *site) {
	service := s.withWeb().apply(serviceOf(generatedName("a"), "selector: {app: cart}, ports: [{port: 1}]"))
	monitor := s.apply(`{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: ` + generatedName("b") + `}, spec: {selector: {}, endpoints: []}}`)
	o := s.start()
	for _, name := range []string{"a", "b"} {
		object := s.apply(traitOf(name, webRef+"scrapeService: {}"))
		s.await(name, reasonNameTaken, generatedName(name))
		s.patch(object, `{"spec": {"scrapeService": {"enabled": false}}}`)
		s.await(name, reasonDisabled, "")
	}
	assert.Empty(s, o.asked("/services/"+service.GetName(), isWrite))
	assert.Empty(s, o.asked("/servicemonitors/"+monitor.GetName(), isWrite))
}

func follows(s *site) {
	s.withWeb().start()
	s.apply(traitOf("t", webRef+"scrapeService: {}"))
	trait := s.await("t", reasonSelected, "")
	name := trait.Status.ServiceName
	web := s.apply(deployment("web", "{matchLabels: {app: web}}", "{app: web}", "[{containerPort: 8080}, {name: http-metrics, containerPort: 9100}]"))
	s.until(func(c *assert.CollectT) {
		require.EqualValues(c, 9100, s.service(c, name).Spec.Ports[0].TargetPort.IntVal)
	})

	s.patch(s.service(s, name), `{"spec": {"selector": {"extra": "label"}}}`)
	s.until(func(c *assert.CollectT) {
		require.Equal(c, map[string]string{"app": "web"}, s.service(c, name).Spec.Selector)
	})
	s.patch(s.monitor(s, trait), `{"metadata": {"labels": {"gleaner.dev/trait": null}}, "spec": {"endpoints": []}}`)
	s.until(func(c *assert.CollectT) { require.Len(c, s.monitor(c, trait).Spec.Endpoints, 1) })
	require.NoError(s, s.Delete(s.Context(), s.service(s, name)))
	s.until(func(c *assert.CollectT) { s.service(c, name) })

	service, monitor := s.service(s, name), s.monitor(s, trait)
	require.NoError(s, s.Delete(s.Context(), web))
	s.await("t", reasonNoWorkload, "Deployment web does not exist")
	s.awaitGone(service, monitor)
}

func restartWritesNothing(s *site) {
	s.withWeb().apply(traitOf("kept", webRef+"scrapeService: {scheme: https, tlsConfig: {serverName: web}, sampleLimit: 0}"),
		traitOf("lost", "scrapeService: {}"), traitOf("later", webRef+"scrapeService: {}"))
	first := s.start()
	s.await("kept", reasonSelected, "")
	s.await("later", reasonSelected, "")
	s.await("lost", reasonNoWorkload, "")
	s.until(func(c *assert.CollectT) {
		require.ElementsMatch(c, []string{"Normal Selected x1", "Normal Selected x1", "Warning NoWorkload x1"}, s.events(c, oam.MetricsTraitKind))
	})
	first.stop()
	assert.Len(s, first.asked("kept", isWrite), 3, "a Service, a monitor and a status")

	second := s.start()
	s.until(func(c *assert.CollectT) {
		require.NotEmpty(c, second.asked("/servicemonitors/"+generatedName("kept"), anyRequest))
	})
	s.apply(traitOf("later", webRef+"scrapeService: {path: /new}"))
	s.await("later", reasonSelected, "")
	second.stop()
	assert.ElementsMatch(s, second.asked("later", isWrite), second.asked("", isWrite))
}

func passesOptions(s *site) {
	s.withWeb().start("-trait-monitor-labels=instance=primary")
	object := s.apply(traitOf("t", webRef+`monitorLabels: {team: web}, scrapeService: {port: admin, scheme: https, path: /stats, interval: 1m30s, scrapeTimeout: 20s,
		sampleLimit: 500, tlsConfig: {ca: {configMap: {name: ca, key: crt}}}, authorization: {credentials: {name: login, key: token}}}`))
	trait := s.await("t", reasonSelected, "")
	monitor, asked := s.monitor(s, trait), trait.Spec.ScrapeService
	got := monitor.Spec.Endpoints[0]
	assert.Equal(s, intstr.FromString("admin"), s.service(s, trait.Status.ServiceName).Spec.Ports[0].TargetPort)
	assert.Equal(s, []string{"https", "/stats", "1m30s", "20s"}, []string{string(*got.Scheme), got.Path, string(got.Interval), string(got.ScrapeTimeout)})
	assert.Equal(s, *asked.TLSConfig, got.TLSConfig.SafeTLSConfig)
	assert.Equal(s, asked.Authorization, got.Authorization)
	assert.Equal(s, asked.SampleLimit, monitor.Spec.SampleLimit)
	assert.Subset(s, monitor.Labels, map[string]string{"team": "web", "instance": "primary"})

	s.patch(object, `{"spec": {"monitorLabels": null}}`)
	assert.NotContains(s, s.monitor(s, s.await("t", reasonSelected, "")).Labels, "team")
	s.patch(object, `{"spec": {"monitorLabels": {"instance": "another"}}}`)
	s.await("t", reasonRefused, "spec.monitorLabels[instance]")
}

func schemaRefuses(s *site) {
	for spec, want := range map[string]string{
		"":                                                  "spec.scrapeService: Required",
		"scrapeService: {format: json}":                     "spec.scrapeService.format",
		"scrapeService: {scheme: ftp}":                      "spec.scrapeService.scheme",
		"scrapeService: {port: 70000}":                      "up to 65535",
		"scrapeService: {port: '8080'}":                     "without quotes",
		"scrapeService: {interval: 10ms}":                   "spec.scrapeService.interval",
		"scrapeService: {tlsConfig: {}}":                    "set scheme to https",
		"scrapeService: {selector: {_: a}}":                 "a label's name",
		"scrapeService: {interval: 5s, scrapeTimeout: 1m}":  "longer than interval",
		"scrapeService: {basicAuth: {}, authorization: {}}": "keep one",
		"scrapeService: {}, monitorLabels: {gleaner.dev/on-behalf-of: ops}": "the operator's",
	} {
		assert.ErrorContains(s, s.Create(s.Context(), s.parse(traitOf("t", spec))), want, spec)
	}
}
