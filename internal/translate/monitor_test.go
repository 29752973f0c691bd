package translate_test

import (
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	certutil "k8s.io/client-go/util/cert"

	"gleaner.dev/gleaner/internal/hierarchy"
)

var podTarget = map[string]string{
	"@namespace": "shop", "@service_name": "cart", "@pod_name": "cart-1", "@pod_container_name": "server", "@pod_phase": "Succeeded",
	"@endpoint_port_name": "web", "@pod_container_port_name": "http", "@pod_container_port_number": "80",
	"@service_label_app_kubernetes_io_name": "basket", "@pod_label_team": "blue",
}

func TestTargetLabels(t *testing.T) {
	const (
		start = `{container="server", `
		pod   = `instance="192.0.2.1:80", job="%s", namespace="shop", pod="cart-1", service="cart"`
	)
	for name, test := range map[string]struct {
		setup
		discovered map[string]string
		job, want  string
	}{
		"service": {
			setup: setup{monitor: `endpoints: [{}, {port: web}]`}, job: "serviceMonitor/home/app/1",
			want: start + `endpoint="web", ` + fmt.Sprintf(pod, "cart") + "}",
		},
		"labels and job label": {
			setup: setup{monitor: endpoint("targetPort: 80") + `, jobLabel: app.kubernetes.io/name, targetLabels: [app.kubernetes.io/name, absent], podTargetLabels: [team]`},
			want:  `{app_kubernetes_io_name="basket", container="server", endpoint="80", ` + fmt.Sprintf(pod, "basket") + `, team="blue"}`,
		},
		"absent job label, empty replacement": {
			setup: setup{monitor: `jobLabel: absent, ` + endpoint(`relabelings: [{sourceLabels: [pod], targetLabel: z, replacement: "", action: Replace}]`)},
			want:  start + fmt.Sprintf(pod, "cart") + `, z="cart-1"}`,
		},
		"doubled dollar": {
			setup: setup{monitorIn: "team", monitor: endpoint(`relabelings: [{sourceLabels: [pod], targetLabel: z, replacement: "$${1}/$$1"}]`)},
			want:  start + fmt.Sprintf(pod, "cart") + `, z="cart-1/cart-1"}`,
		},
		"node": {
			discovered: map[string]string{"@service_name": "kubelet", "@endpoint_address_target_kind": "Node", "@endpoint_address_target_name": "n1"},
			want:       `{instance="192.0.2.1:80", job="kubelet", node="n1", service="kubelet"}`,
		},
		"other port":        {setup: setup{monitor: endpoint("port: http")}, want: "dropped"},
		"port is text":      {setup: setup{monitor: endpoint("port: w.b")}, want: "dropped"},
		"finished pod":      {setup: setup{monitor: endpoint("filterRunning: true")}, want: "dropped"},
		"other port number": {setup: setup{kind: "PodMonitor", monitor: `podMetricsEndpoints: [{portNumber: 81}]`}, want: "dropped"},
		"pod": {
			setup: setup{kind: "PodMonitor", monitor: `podMetricsEndpoints: [{port: http}]`}, job: "podMonitor/home/app/0",
			want: start + `endpoint="http", ` + fmt.Sprintf(pod, "home/app") + "}",
		},
		"ingress": {
			setup:      setup{kind: "Probe", monitor: `prober: {url: "prober:9115"}, targets: {ingress: {}}`},
			discovered: map[string]string{"__address__": "shop.example", "@ingress_scheme": "https", "@ingress_path": "/a", "@namespace": "shop", "@ingress_name": "front"},
			job:        "probe/home/app", want: `{ingress="front", instance="https://shop.example/a", job="probe/home/app", namespace="shop"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			job := c.job(test.setup)
			if test.discovered == nil {
				test.discovered = podTarget
			}
			assert.Equal(t, test.want, c.target(job, test.discovered))
			if test.job != "" {
				assert.Equal(t, test.job, job.JobName)
			}
		})
	}
}

func TestStaticProbe(t *testing.T) {
	c := newCluster(t)
	probe := setup{kind: "Probe", monitor: `jobName: cost$1, module: http_2xx, prober: {url: "prober:9115", scheme: HTTPS}, params: [{name: a, values: [b]}],
  authorization: {credentials: ` + passwordRef + `}, metricRelabelings: [{targetLabel: team, replacement: blue}],
  targets: {staticConfig: {static: ["https://shop.example/"], labels: {namespace: lost, env: prod}}}`}
	job := c.job(probe)
	assert.Equal(t, "https /probe a=b&module=http_2xx", fmt.Sprint(job.Scheme, " ", job.MetricsPath, " ", job.Params.Encode()))
	assert.EqualValues(t, "hunter2", job.HTTPClientConfig.Authorization.Credentials)
	assert.Len(t, job.MetricRelabelConfigs, 1)

	static := c.compile(probe).monitor.Jobs[0].Static
	discovered := maps.Clone(static.Labels)
	discovered["__address__"] = static.Targets[0]
	assert.Equal(t, `{env="prod", instance="https://shop.example/", job="cost$1", namespace="home"}`, c.target(job, discovered))
}

func TestScrapeSettings(t *testing.T) {
	c := newCluster(t)
	certificate, key, err := certutil.GenerateSelfSignedCertKey("example", nil, nil)
	require.NoError(t, err)
	c.secrets["home/tls/crt"], c.secrets["home/tls/key"] = "\uFEFF"+strings.ReplaceAll(string(certificate), "\n", "\r\n"), string(key)
	const shared = `sampleLimit: 1, targetLimit: 2, labelLimit: 3, labelNameLengthLimit: 4, labelValueLengthLimit: 5, keepDroppedTargets: 6,
  nativeHistogramBucketLimit: 7, nativeHistogramMinBucketFactor: "1.5", bodySizeLimit: 1KB, scrapeProtocols: [PrometheusProto],
  fallbackScrapeProtocol: PrometheusText0.0.4, scrapeNativeHistograms: true, scrapeClassicHistograms: true, convertClassicHistogramsToNHCB: true, extraScrapeMetrics: true, `
	const endpoints = `: [{path: /m, scheme: https, params: {a: [b]}, interval: 5s, honorLabels: true, honorTimestamps: false, trackTimestampsStaleness: true,
  followRedirects: false, enableHttp2: false, proxyUrl: "http://proxy", noProxy: x, proxyConnectHeader: {H: [` + userRef + `]}, ` + basicAuth + `,
  bearerTokenSecret: {key: ""}, tlsConfig: {ca: {secret: {name: tls, key: crt}}, cert: {secret: {name: tls, key: crt}}, keySecret: {name: tls, key: key}, serverName: n1, minVersion: TLS13}}]`

	for kind, field := range map[string]string{"ServiceMonitor": "endpoints", "PodMonitor": "podMetricsEndpoints"} {
		job := c.job(setup{kind: kind, monitor: shared + field + endpoints})
		assert.Equal(t, []uint{1, 2, 3, 4, 5, 6, 7, 1024}, []uint{
			job.SampleLimit, job.TargetLimit, job.LabelLimit, job.LabelNameLengthLimit, job.LabelValueLengthLimit, job.KeepDroppedTargets,
			job.NativeHistogramBucketLimit, uint(job.BodySizeLimit),
		})
		assert.InDelta(t, 1.5, job.NativeHistogramMinBucketFactor, 1e-9)
		assert.Equal(t, []config.ScrapeProtocol{config.PrometheusProto, config.PrometheusText0_0_4}, append(job.ScrapeProtocols, job.ScrapeFallbackProtocol))
		client := job.HTTPClientConfig
		assert.NotContains(t, []bool{
			*job.ScrapeNativeHistograms, *job.AlwaysScrapeClassicHistograms, *job.ConvertClassicHistogramsToNHCB, *job.ExtraScrapeMetrics,
			job.HonorLabels, !job.HonorTimestamps, job.TrackTimestampsStaleness, !client.FollowRedirects, !client.EnableHTTP2,
		}, false)
		assert.Equal(t, url.Values{"a": {"b"}}, job.Params)
		assert.EqualValues(t, 5*time.Second, job.ScrapeTimeout, "an inherited timeout is cut to the interval")
		assert.Equal(t, []string{"https", "/m", "admin", "hunter2\n", "http://proxy", "x", "admin", "n1", string(key)}, []string{
			job.Scheme, job.MetricsPath, client.BasicAuth.Username, string(client.BasicAuth.Password),
			client.ProxyURL.String(), client.NoProxy, string(client.ProxyConnectHeader["H"][0]), client.TLSConfig.ServerName, string(client.TLSConfig.Key),
		})
		assert.True(t, strings.HasPrefix(client.TLSConfig.CA, "-----BEGIN"))
	}
}

func TestDiscoveryNamespaces(t *testing.T) {
	for _, test := range []struct {
		metrics, selector string
		want              []string
	}{
		{"", "", []string{"home"}},
		{"", "matchNames: [b, a, b]", []string{"a", "b"}},
		{"", "any: true, matchNames: [a]", nil},
		{"ignoreNamespaceSelectors: true", "any: true", []string{"home"}},
	} {
		o := newCluster(t).compile(setup{metrics: test.metrics, monitor: endpoint("") + ", namespaceSelector: {" + test.selector + "}"})
		assert.Equal(t, test.want, o.monitor.Jobs[0].Discovery.Namespaces, test)
	}
}

func TestEnforcement(t *testing.T) {
	c := newCluster(t)
	evading := setup{
		metrics: `enforcedNamespaceLabel: tenant, enforcedSampleLimit: 100, enforcedTargetLimit: 5`, monitorIn: "team",
		monitor: `sampleLimit: 10, targetLimit: 50, ` + endpoint(`honorLabels: true, relabelings: [{targetLabel: tenant, replacement: other}],
  metricRelabelings: [{action: labelmap, regex: "my_(.*)"}]`),
	}
	job := c.job(evading)
	assert.Equal(t, []uint{10, 5}, []uint{job.SampleLimit, job.TargetLimit})
	assert.Contains(t, c.target(job, nil), `tenant="team"`)
	series := labels.NewBuilder(labels.FromStrings("tenant", "other", "my_tenant", "other"))
	require.True(t, relabel.ProcessBuilder(series, job.MetricRelabelConfigs...))
	assert.Equal(t, "team", series.Get("tenant"))

	evading.metrics += `, excludedFromEnforcement: [{namespace: team, name: app}], overrideHonorLabels: true, overrideHonorTimestamps: true`
	job = c.job(evading)
	assert.Contains(t, c.target(job, nil), `tenant="other"`)
	assert.False(t, job.HonorLabels || job.HonorTimestamps)
}

func TestMonitorMistakes(t *testing.T) {
	for _, test := range []struct{ kind, spec, want string }{
		{"", endpoint("interval: 5s, scrapeTimeout: 10s"), "spec.endpoints[0].scrapeTimeout: 10s is longer than the interval, 5s"},
		{"", endpoint("interval: 1ms"), "spec.endpoints[0].interval: must be at least"},
		{"", endpoint("port: 80"), "spec: a field has the wrong type"},
		{"", endpoint("scheme: ftp"), "spec.endpoints[0].scheme"},
		{"", endpoint("relabelings: [{}, {action: explode}]"), `relabelings[1]: unknown relabel action "explode"`},
		{"", endpoint("metricRelabelings: [{regex: '(', action: drop}]"), "metricRelabelings[0]: regex"},
		{"", endpoint("bearerTokenSecret: {name: absent, key: k}"), `bearerTokenSecret: Secret home/absent does not exist: create it with key "k"`},
		{"", endpoint("bearerTokenSecret: " + passwordRef + ", " + basicAuth), "bearerTokenSecret: is a second way"},
		{"", endpoint("tlsConfig: {ca: {secret: " + passwordRef + "}}"), "tlsConfig.ca: holds no certificate"},
		{"", endpoint("tlsConfig: {certFile: /a}"), "spec.endpoints[0]: tlsConfig"},
		{"", endpoint("proxyUrl: 'u:hunter2@proxy'"), "proxyUrl: must be a URL"},
		{"", endpoint("") + ", selector: {matchLabels: {a: '.*'}}", "spec.selector"},
		{"", endpoint("") + ", namespaceSelector: {matchNames: ['']}", `spec.namespaceSelector: "" is not`},
		{"", "endpoints: [" + strings.Repeat("{}, ", 501) + "]", "keep at most 500"},
		{"Probe", "prober: {url: 'http://prober'}, targets: {ingress: {}}", "spec.prober.url"},
		{"", `nativeHistogramMinBucketFactor: "1e-2000000000"`, "is out of range"},
		{"Probe", "prober: {url: prober}", "spec.targets: is empty"},
	} {
		o := newCluster(t).compile(setup{kind: test.kind, monitor: test.spec})
		assert.Contains(t, o.faults, test.want)
		assert.NotContains(t, o.faults, "hunter2")
		assert.Nil(t, o.monitor)
		assert.True(t, o.Running)
	}
}

func TestOptionalSecretMayBeAbsent(t *testing.T) {
	job := newCluster(t).job(setup{monitor: endpoint("bearerTokenSecret: {name: absent, key: k, optional: true}")})
	assert.Nil(t, job.HTTPClientConfig.Authorization)
}

// BenchmarkCompile times the first pass over many monitors, and a later one after one edit.
func BenchmarkCompile(b *testing.B) {
	for _, count := range []int{500, 5000} {
		c := newCluster(b)
		tree := c.tree(setup{monitor: endpoint("port: web, metricRelabelings: [{action: drop, sourceLabels: [__name__], regex: 'go_.*'}]")})
		monitors := &tree.Instances[0].Monitors
		for i := range count - 1 {
			monitor := &hierarchy.Monitor{ObjectMeta: metaOf("", fmt.Sprint("app-", i), ""), Spec: (*monitors)[0].Spec}
			*monitors = append(*monitors, hierarchy.Selected{Kind: "ServiceMonitor", Monitor: monitor})
		}
		for _, edited := range []int{count, 1} {
			b.Run(fmt.Sprintf("monitors=%d/edited=%d", count, edited), func(b *testing.B) {
				for b.Loop() {
					for _, monitor := range (*monitors)[:edited] {
						monitor.Generation++
					}
					_, err := c.compiler.Compile(tree, c)
					require.NoError(b, err)
				}
			})
		}
	}
}
