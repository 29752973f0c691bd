package remotecluster

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
)

func dataSources(w *world) {
	var writes atomic.Int32
	w.onRequest = func(r *http.Request) {
		if r.Method != http.MethodGet && strings.Contains(r.URL.Path, w.grafana) {
			writes.Add(1)
		}
	}
	// The operator has no rights in namespace default, which must hold nothing up.
	w.start(w.withGrafana(), "-remote-grafana-labels=grafana_datasource=1", "-remote-namespaces=default,"+w.home)
	costly := func(name string) *v1alpha1.RemoteCluster {
		cluster := w.cluster(name)
		cluster.Spec.DisplayName = "$HOME: $__file{/etc/passwd}"
		return cluster
	}
	names := []string{"$$HOME: $$__file{/etc/passwd}", "$$HOME: $$__file{/etc/passwd} alertmanager"}
	first := w.connect(costly("first"))
	w.await(first, v1alpha1.ConditionProvisioned, "NamespaceMissing", w.grafana)
	assert.Zero(w, writes.Load(), "writes that could only be refused")

	w.namespaces(w.grafana)
	before := w.awaitSources(names, nil)
	stored := fetch(w, w, w.configMap())
	assert.Equal(w, "1", stored.Labels["grafana_datasource"])
	assert.NotContains(w, fmt.Sprint(stored), w.callersToken())
	w.edit(stored, func() { stored.Data = map[string]string{"theirs.yaml": "apiVersion: 1"} })
	w.awaitSources(names, nil)

	second := w.connect(costly("a-second"))
	w.await(second, v1alpha1.ConditionProvisioned, "NameTaken", "/first/")
	w.delete(second)
	w.awaitGone(second)

	// Neither an outage, nor a restart, nor the loss of the status costs a data source.
	w.stop()
	w.front.fail()
	first = fetch(w, w, first)
	whole := client.MergeFrom(first.DeepCopy())
	first.Status = v1alpha1.RemoteClusterStatus{Objects: first.Status.Objects}
	require.NoError(w, w.api.Status().Patch(w.Context(), first, whole))
	version := fetch(w, w, w.configMap()).ResourceVersion
	w.start(w.withGrafana())
	w.await(first, v1alpha1.ConditionProvisioned, "Provisioned", "")
	assert.Equal(w, version, fetch(w, w, w.configMap()).ResourceVersion)
	w.front.intercept.Store(nil)

	w.delete(first)
	w.awaitSources(nil, names)
	w.awaitGone(first)
	w.connect(costly("again"))
	assert.Equal(w, before.Sources[0].UID, w.awaitSources(names, nil).Sources[0].UID)
	assert.Contains(w, fetch(w, w, w.configMap()).Data, "theirs.yaml")
}

const seedCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: seeds.%[1]s
  annotations: {api-approved.kubernetes.io: unapproved}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Seed, plural: seeds}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

func seedsOfBothGroups(w *world) {
	const older, newer = "kubermatic.k8s.io", "kubermatic.k8c.io"
	createSeed := func(group, name, kubeconfig string) client.Object {
		var seed unstructured.Unstructured
		require.NoError(w, yaml.Unmarshal(fmt.Appendf(nil,
			"{apiVersion: %s/v1, kind: Seed, metadata: {namespace: %s, name: %s}, spec: {kubeconfig: {%s}}}", group, w.home, name, kubeconfig), &seed))
		w.eventually(func(c *assert.CollectT) { require.NoError(c, w.api.Create(w.Context(), &seed)) })
		return &seed
	}
	w.namespaces(w.grafana)
	upstream := w.configMap()
	upstream.Data = map[string]string{"prometheus-hamburg.yaml": "apiVersion: 1", "prometheus-greedy.yaml": "apiVersion: 1"}
	w.create(upstream, &corev1.Secret{ObjectMeta: named(w.home, "admin"), Data: map[string][]byte{"config": []byte(w.front.kubeconfig(w.adminToken))}})
	w.start(w.withGrafana(), "-remote-seeds=true")
	w.awaitSources(nil, nil)

	w.apply(fmt.Sprintf(seedCRD, older))
	first := createSeed(older, "hamburg", "name: admin, fieldPath: config, namespace: "+w.home)
	createSeed(older, "greedy", "name: admin, namespace: kube-system")
	cluster := w.await(w.cluster("seed-hamburg"), v1alpha1.ConditionProvisioned, "NeverConnected", "")
	w.eventually(func(c *assert.CollectT) {
		require.Contains(c, w.events(c), "Seed greedy Refused spec.kubeconfig.namespace")
	})
	w.awaitGone(w.cluster("seed-greedy"))
	assert.Equal(w, "alertmanager:web", gatewayServices(cluster)[1].ProxyName())
	assert.Contains(w, fetch(w, w, upstream).Data, "prometheus-hamburg.yaml")

	w.edit(cluster, func() {
		cluster.Spec.Services, cluster.Spec.AccountNamespace = w.cluster("").Spec.Services, v1alpha1.Label(w.access)
	})
	cluster = w.awaitReady(cluster)
	names := []string{"Seed hamburg", "Seed hamburg alertmanager"}
	w.awaitSources(names, nil)
	assert.NotContains(w, fetch(w, w, upstream).Data, "prometheus-hamburg.yaml")
	assert.Contains(w, fetch(w, w, upstream).Data, "prometheus-greedy.yaml")

	// Kubermatic's migration copies a Seed to the newer group, and then deletes the first.
	w.apply(fmt.Sprintf(seedCRD, newer))
	second := createSeed(newer, "hamburg", "name: admin, fieldPath: config")
	w.eventually(func(c *assert.CollectT) {
		require.Equal(c, second.GetUID(), fetch(w, c, cluster).OwnerReferences[0].UID)
	})
	w.delete(first)
	createSeed(newer, "oslo", "name: absent")
	oslo := w.await(w.cluster("seed-oslo"), v1alpha1.ConditionReady, "KubeconfigMissing", "absent")
	assert.Equal(w, "alertmanager:http", gatewayServices(oslo)[1].ProxyName())
	now := w.awaitReady(cluster)
	assert.Equal(w, []any{cluster.UID, cluster.Generation}, []any{now.UID, now.Generation})

	w.delete(second)
	w.awaitGone(append(objectsOf(cluster), cluster)...)
	w.awaitSources(nil, names)
}

func exampleOptions() *Options {
	o := &Options{gatewayURL: "http://gateway:8080", grafana: grafanaOptions{orgID: 2, secretPath: "/etc/gateway/"}}
	o.gateway.Namespace = "gleaner"
	return o
}

func exampleCluster(namespace, displayName string) *v1alpha1.RemoteCluster {
	return &v1alpha1.RemoteCluster{ObjectMeta: named(namespace, "eu"), Spec: v1alpha1.RemoteClusterSpec{DisplayName: displayName, Services: []v1alpha1.Service{
		{Name: "prometheus", Kind: v1alpha1.Prometheus}, {Name: "alerts", Kind: v1alpha1.Alertmanager}, {Name: "grafana", Kind: v1alpha1.Grafana},
	}}}
}

// PBFA97CFB590B2093 is the UID of a provisioned data source named Prometheus in any Grafana.
func TestProvisioningFile(t *testing.T) {
	before := provisioning{Deletions: []identity{{"Prometheus", 2}, {"Prometheus", 1}}, Sources: []dataSource{{identity: identity{"gone", 2}}}}
	text, err := yaml.Marshal(before.next(exampleOptions().sourcesOf(exampleCluster("gleaner", "Prometheus"), false)))
	require.NoError(t, err)
	assert.YAMLEq(t, `
apiVersion: 1
deleteDatasources: [{name: Prometheus, orgId: 1}, {name: gone, orgId: 2}]
datasources:
  - {name: Prometheus, orgId: 2, uid: PBFA97CFB590B2093, type: prometheus, access: proxy, editable: false,
     url: "http://gateway:8080/clusters/gleaner/eu/prometheus", basicAuth: true, basicAuthUser: grafana,
     jsonData: {httpMethod: POST}, secureJsonData: {basicAuthPassword: "$__file{/etc/gateway/token}"}}
  - {name: Prometheus alerts, orgId: 2, uid: `+uidOf("Prometheus alerts")+`, type: alertmanager, access: proxy, editable: false,
     url: "http://gateway:8080/clusters/gleaner/eu/alerts", basicAuth: true, basicAuthUser: grafana,
     jsonData: {implementation: prometheus}, secureJsonData: {basicAuthPassword: "$__file{/etc/gateway/token}"}}
`, string(text))
}

func TestANamespaceThatCannotBeReadKeepsItsDataSources(t *testing.T) {
	g := &grafana{options: exampleOptions()}
	before := provisioning{Sources: append(g.options.sourcesOf(exampleCluster("red", ""), false), g.options.sourcesOf(exampleCluster("blue", ""), false)...)}
	kept := g.choose(before, nil, []string{"red"}, false).sources
	assert.Len(t, kept, 2)
	assert.Contains(t, kept, identity{"red/eu", 2})
}

func TestTheOldestDeletionsGoFirst(t *testing.T) {
	file := provisioning{Sources: []dataSource{{identity: identity{Name: "newest"}}}}
	for i := range maxDeletions {
		file.Deletions = append(file.Deletions, identity{Name: fmt.Sprint(i)})
	}
	deletions := file.next(nil).Deletions
	require.Len(t, deletions, maxDeletions)
	assert.Equal(t, []string{"1", "newest"}, []string{deletions[0].Name, deletions[maxDeletions-1].Name})
}
