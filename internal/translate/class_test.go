package translate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClassRulesComeBeforeTheMonitors(t *testing.T) {
	const classes = `scrapeClasses: [{name: other}, {name: usual, default: true, fallbackScrapeProtocol: PrometheusProto,
  relabelings: [{targetLabel: a, replacement: class}, {targetLabel: b, replacement: class}], metricRelabelings: [{targetLabel: first}]}]`
	const own, ownMetric = `[{targetLabel: b, replacement: own}]`, `metricRelabelings: [{targetLabel: second}]`
	for kind, spec := range map[string]string{
		"ServiceMonitor": endpoint("relabelings: " + own + ", " + ownMetric),
		"PodMonitor":     "podMetricsEndpoints: [{relabelings: " + own + ", " + ownMetric + "}]",
		"Probe":          "prober: {url: p}, targets: {staticConfig: {relabelingConfigs: " + own + "}}, " + ownMetric,
		"ScrapeConfig":   staticTargets + ", relabelings: " + own + ", " + ownMetric,
	} {
		c := newCluster(t)
		s := setup{metrics: classes, kind: kind, monitorIn: "team", monitor: spec}
		job := c.job(s)
		assert.Contains(t, c.target(job, nil), `a="class", b="own"`, kind)
		assert.Equal(t, "first second PrometheusProto", fmt.Sprint(job.MetricRelabelConfigs[0].TargetLabel, " ", job.MetricRelabelConfigs[1].TargetLabel, " ", job.ScrapeFallbackProtocol))

		s.monitor = spec + ", scrapeClass: other"
		assert.NotContains(t, c.target(c.job(s), nil), "class", kind)
		s.monitor = spec + ", scrapeClass: unknown"
		assert.Contains(t, c.compile(s).faults, `spec.scrapeClass: "unknown" is not in`, kind)
	}
}

const credentialClass = `scrapeClasses: [{name: c, default: true, authorization: {credentials: ` + passwordRef + `},
  tlsConfig: {caFile: /ca, certFile: /mesh/crt, keyFile: /mesh/key, serverName: class}}]`

func TestClassFillsInWhatAMonitorLacks(t *testing.T) {
	c := newCluster(t)
	s := setup{agent: "trustedNamespaces: [team]", metrics: credentialClass + ", arbitraryFSAccessThroughSMs: {deny: true}", monitorIn: "team"}
	client := c.job(s).HTTPClientConfig
	assert.EqualValues(t, "hunter2", client.Authorization.Credentials, "the Secret is the agent's")
	assert.Equal(t, "class", client.TLSConfig.ServerName)

	c.secrets["home/s/password"] = "rotated"
	assert.EqualValues(t, "rotated", c.job(s).HTTPClientConfig.Authorization.Credentials)

	s.monitor = endpoint(basicAuth + ", tlsConfig: {serverName: own}")
	client = c.job(s).HTTPClientConfig
	assert.Nil(t, client.Authorization)
	assert.Equal(t, []string{"own", "/ca", "/mesh/key"}, []string{client.TLSConfig.ServerName, client.TLSConfig.CAFile, client.TLSConfig.KeyFile})
}

func TestTenantsGetNoCredentialsFromAClass(t *testing.T) {
	s := setup{metrics: credentialClass, monitorIn: "team", instance: "annotationScraping: {}"}
	o := newCluster(t).compile(s)
	require.Empty(t, o.faults)
	for _, job := range append(o.monitor.Jobs, o.annotations.Jobs...) {
		assert.Nil(t, job.HTTP.Authorization, job.Name)
		assert.Equal(t, []string{"/ca", ""}, []string{job.HTTP.TLS.CAFile, job.HTTP.TLS.KeyFile}, job.Name)
	}
	assert.Contains(t, fmt.Sprint(o.Notes), "spec.scrapeClass applies only in part")

	s.monitor = endpoint("") + ", scrapeClass: c"
	assert.Contains(t, newCluster(t).compile(s).faults, `spec.scrapeClass: class "c" has an authorization`)

	mesh := newCluster(t)
	mesh.compiler.Options.TenantFilePaths = []string{"/mesh"}
	s.monitor = endpoint(basicAuth) + ", scrapeClass: c"
	assert.Equal(t, "/mesh/key", mesh.job(s).HTTPClientConfig.TLSConfig.KeyFile)
}

func TestClassMistakes(t *testing.T) {
	for classes, want := range map[string]string{
		`{name: a}, {name: a}`:                               "scrapeClasses[1].name",
		`{name: a, default: true}, {name: b, default: true}`: "scrapeClasses[1].default",
		`{name: a, relabelings: [{action: explode}]}`:        "scrapeClasses[0].relabelings[0]",
	} {
		c := newCluster(t)
		_, err := c.compiler.Compile(c.tree(setup{metrics: "scrapeClasses: [" + classes + "]"}), c)
		assert.ErrorContains(t, err, want)
	}
	absent := setup{metrics: `scrapeClasses: [{name: a, authorization: {credentials: {name: absent, key: k}}}]`}
	assert.Empty(t, newCluster(t).compile(absent).faults, "a missing Secret costs only those who take the class")
	absent.monitor = endpoint("") + ", scrapeClass: a"
	assert.Contains(t, newCluster(t).compile(absent).faults, "scrapeClasses[0].authorization.credentials: Secret home/absent does not exist")
}
