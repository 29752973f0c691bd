package translate_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	promv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	_ "github.com/prometheus/prometheus/discovery/dns"
	_ "github.com/prometheus/prometheus/discovery/file"
	_ "github.com/prometheus/prometheus/discovery/http"
	"github.com/prometheus/prometheus/discovery/kubernetes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
)

const staticTargets = `staticConfigs: [{targets: ["192.0.2.1:80"]}]`

func scrapeConfig(namespace, spec string) setup {
	return setup{kind: "ScrapeConfig", monitorIn: namespace, monitor: spec}
}

func TestScrapeConfigLabels(t *testing.T) {
	c := newCluster(t)
	job := c.job(scrapeConfig("team", staticTargets))
	assert.Equal(t, `{instance="192.0.2.1:80", job="scrapeConfig/team/app"}`, c.target(job, nil))

	job = c.job(scrapeConfig("team", staticTargets+`, jobName: a$1, nameValidationScheme: UTF8,
  relabelings: [{sourceLabels: [__tmp_prometheus_job_name], targetLabel: my.job}]`))
	assert.Equal(t, `{instance="192.0.2.1:80", job="a$1", "my.job"="scrapeConfig/team/app"}`, c.target(job, nil))
}

func TestScrapeConfigMistakes(t *testing.T) {
	for spec, want := range map[string]string{
		`staticConfigs: [{targets: ["http://a/metrics"]}]`:                               "spec.staticConfigs[0].targets[0]: must be host:port",
		`staticConfigs: [{targets: [a], labels: {a.b: c}}]`:                              `spec.staticConfigs[0].labels: "a.b" is not a label name`,
		`nameEscapingScheme: AllowUTF8`:                                                  "set nameValidationScheme to UTF8",
		`dnsSDConfigs: [{names: [a], type: A}]`:                                          "spec.dnsSDConfigs[0]: a port is required",
		`dnsSDConfigs: [{names: [a], refreshInterval: "0"}]`:                             "spec.dnsSDConfigs[0].refreshInterval: must be at least 1s",
		`dnsSDConfigs: [` + strings.Repeat("{names: [a]}, ", 101) + `]`:                  "more than 100 discoverers",
		`httpSDConfigs: [{url: "http://u:hunter2/@a"}]`:                                  "spec.httpSDConfigs[0]: not a valid URL",
		`httpSDConfigs: [{url: "http://a", basicAuth: {password: {name: no1, key: k}}}]`: "spec.httpSDConfigs[0].basicAuth.password: Secret home/no1 does not exist",
		`kubernetesSDConfigs: [{role: Pod, ` + basicAuth + `}]`:                          "provide the 'api_server' URL",
		`kubernetesSDConfigs: [{role: Pod, selectors: [{role: Pod, label: "a b"}]}]`:     "spec.kubernetesSDConfigs[0]: ",
	} {
		o := newCluster(t).compile(scrapeConfig("", spec))
		assert.Contains(t, o.faults, want)
		assert.NotContains(t, o.faults, "hunter2")
		assert.Nil(t, o.monitor)
	}
}

// Going through the type keeps a kind that an upgrade adds closed as well.
func TestTenantsHaveOnlyGuardedDiscovery(t *testing.T) {
	open := map[string]string{"httpSDConfigs": `url: "http://a"`, "dnsSDConfigs": "names: [a]", "kubernetesSDConfigs": "role: Pod"}
	refused := 0
	for field := range reflect.TypeFor[promv1alpha1.ScrapeConfigSpec]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !strings.HasSuffix(name, "SDConfigs") {
			continue
		}
		o := newCluster(t).compile(scrapeConfig("team", name+": [{"+open[name]+"}]"))
		if open[name] != "" {
			require.Empty(t, o.faults)
			assert.False(t, o.monitor.Trusted)
			continue
		}
		refused++
		assert.Regexp(t, `^spec\.`+name+`\[0\]: .*spec.trustedNamespaces`, o.faults)
	}
	assert.GreaterOrEqual(t, refused, 19)
}

func TestTenantDiscoveryIsRefusedWhatTrustAllows(t *testing.T) {
	for _, spec := range []string{
		`fileSDConfigs: [{files: [a.json]}]`,
		staticTargets + `, proxyFromEnvironment: true`,
		`httpSDConfigs: [{url: "http://a", proxyFromEnvironment: true}]`,
		`httpSDConfigs: [{url: "http://a", proxyUrl: "http://${POD_NAME}"}]`,
		`httpSDConfigs: [{url: "http://a", refreshInterval: 1s}]`,
		`dnsSDConfigs: [{names: [` + strings.Repeat("a, ", 101) + `]}]`,
		`kubernetesSDConfigs: [{role: Node}]`,
		`kubernetesSDConfigs: [{role: Pod, apiServer: "http://a"}]`,
		`kubernetesSDConfigs: [{role: Pod, selectors: [{role: Pod, field: a=b}]}]`,
	} {
		assert.NotEmpty(t, newCluster(t).compile(scrapeConfig("team", spec)).faults, spec)
		assert.Empty(t, newCluster(t).compile(scrapeConfig("home", spec)).faults, spec)
	}
}

func TestKubernetesDiscoveryIsSharedWhereItCanBe(t *testing.T) {
	s := scrapeConfig("team", `kubernetesSDConfigs: [{role: Node}, {role: Endpoints, attachMetadata: {node: true},
  namespaces: {names: [shop], ownNamespace: true}, selectors: [{role: Endpoints, label: "app=cart,!canary"}]}]`)
	s.agent = "trustedNamespaces: [team]"
	o := newCluster(t).compile(s)
	require.Empty(t, o.faults)
	queries := o.monitor.Jobs[0].Queries()
	require.Len(t, queries, 1)
	assert.Equal(t, "[home shop] app in (cart),!canary", fmt.Sprint(queries[0].Namespaces, " ", metav1.FormatLabelSelector(&queries[0].Selector)))
	assert.True(t, o.Needs[translate.Need{Role: metricsplan.RoleEndpoints, Namespace: "shop", NodeMetadata: true, Trusted: true}])
	assert.Equal(t, kubernetes.RoleNode, newCluster(t).job(s).ServiceDiscoveryConfigs[0].(*kubernetes.SDConfig).Role)

	s.metrics = "ignoreNamespaceSelectors: true"
	assert.Equal(t, []string{"team"}, newCluster(t).compile(s).monitor.Jobs[0].Queries()[0].Namespaces)
}

func TestEndpointSliceRole(t *testing.T) {
	c := newCluster(t)
	reading := func(label string) setup {
		return setup{monitor: "serviceDiscoveryRole: EndpointSlice, " + endpoint(`relabelings: [{sourceLabels: [__meta_kubernetes_endpointslice_`+label+`], targetLabel: z}]`)}
	}
	assert.Contains(t, c.target(c.job(reading("port_name")), podTarget), `z="web"`)
	assert.Contains(t, c.compile(reading("endpoint_zone")).faults, "spec.endpoints[0].relabelings[0]: reads __meta_kubernetes_endpointslice_endpoint_zone")
}
