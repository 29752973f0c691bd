package translate_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	"github.com/prometheus/prometheus/scrape"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
)

// exporters compiles Integrations, the oldest first, beside a setup of metrics.
func (c *cluster) exporters(s setup, integrations ...integrationIn) []translate.Connection {
	c.compile(s)
	return c.integrations(c.tree(s).Agent, integrations)
}

// scraped is an Integration that sends to the instance "primary" of its namespace.
func scraped(namespace, name, config, autoscrape, spec string) integrationIn {
	return integrationIn{namespace, fmt.Sprintf("name: %s, config: {autoscrape: {enable: true, metrics_instance: %s/primary, %s}, %s}, %s", name, namespace, autoscrape, config, spec)}
}

func cache(namespace, config, spec string) integrationIn {
	return scraped(namespace, "memcached", "memcached_address: 'cache:11211', "+config, "", spec)
}

func unitOf(t *testing.T, connection translate.Connection, name string) *metricsplan.Unit {
	require.NotNil(t, connection.Units, connection.Message)
	unit, err := metricsplan.Decode(connection.Units[name])
	require.NoError(t, err)
	return unit
}

// targetsOf returns the first job, and the URL and labels that Prometheus's own code gives each target on node n1.
func targetsOf(t *testing.T, unit *metricsplan.Unit) (first *config.ScrapeConfig, targets []string) {
	for _, job := range unit.Exporter.Expanded(commonplan.Env(nil).With("HOSTNAME", "n1")).Jobs(unit.Trusted) {
		cfg, err := job.Config(nil)
		require.NoError(t, err)
		if first == nil {
			first = cfg
		}
		for _, group := range cfg.ServiceDiscoveryConfigs[0].(discovery.StaticConfig) {
			builder := labels.NewBuilder(labels.EmptyLabels())
			found, errs := scrape.TargetsFromGroup(group, cfg, nil, builder)
			require.Empty(t, errs)
			targets = append(targets, fmt.Sprint(found[0].URL(), " ", found[0].Labels(builder)))
		}
	}
	return first, targets
}

func TestAnExportersLabelsAreTheGrafanaAgents(t *testing.T) {
	const custom = "exporter: {image: i, port: 9000, path: '/m?a=1&a=2'}"
	for integration, want := range map[integrationIn]string{
		scraped("home", "node_exporter", "", "", "type: {allNodes: true}"):                                                            `http://127.0.0.1:18080/metrics {agent_hostname="n1:8080", instance="n1:8080", job="integrations/node_exporter"}`,
		scraped("home", "agent", `instance: "${HOSTNAME}"`, "", ""):                                                                   `http://127.0.0.1:8080/metrics {agent_hostname="n1:8080", instance="n1", job="integrations/agent"}`,
		scraped("home", "mysql", "data_source_name: 'root@(db:3306)/'", "", "type: {allNodes: true, unique: true}"):                   `http://127.0.0.1:18080/metrics {agent_hostname="n1:8080", instance="tcp(db:3306)/", job="integrations/mysqld_exporter"}`,
		cache("home", "extra_labels: {a: b}", ""):                                                                                     `http://127.0.0.1:18080/metrics {a="b", agent_hostname="n1:8080", instance="cache:11211", job="integrations/memcached_exporter"}`,
		scraped("home", "own", "", "relabel_configs: [{source_labels: [__meta_agent_integration_name], target_label: kind}]", custom): `http://127.0.0.1:9000/m?a=1&a=2 {agent_hostname="n1:8080", instance="n1:8080", job="integrations/own", kind="own"}`,
	} {
		connection := newCluster(t).exporters(setup{metrics: "scrapeInterval: 7s, externalLabels: {site: x}, shardExternalLabelName: shard"}, integration)[0]
		job, targets := targetsOf(t, unitOf(t, connection, "Integration/home/i0"))
		assert.Equal(t, []string{want}, targets)
		assert.EqualValues(t, 7*time.Second, job.ScrapeInterval)
		assert.Equal(t, map[string]string{"cluster": "home/main", "site": "x"}, unitOf(t, connection, "MetricsInstance/home/primary").Instance.ExternalLabels)
		assert.Len(t, connection.Units, 3, "the instance's monitors are not its own")
	}
}

func TestEachProbeIsATarget(t *testing.T) {
	probes := scraped("home", "blackbox", "blackbox_config: {modules: {m: {prober: tcp}}}, blackbox_targets: [{name: a, address: 'a:1', module: m}, {name: b, address: 'b:1', module: m}]", "", "")
	_, targets := targetsOf(t, unitOf(t, newCluster(t).exporters(setup{}, probes)[0], "Integration/home/i0"))
	require.Len(t, targets, 2)
	assert.Contains(t, targets[0], "/probe?module=m&target=a%3A1 ")
	assert.Contains(t, targets[1], "/probe?module=m&target=b%3A1 ")
}

func TestSeriesHaveTheirOldNamesBeforeTheUsersRules(t *testing.T) {
	connection := newCluster(t).exporters(setup{}, scraped("home", "kafka", "kafka_uris: ['broker:9092']",
		"metric_relabel_configs: [{source_labels: [__name__], target_label: seen}]", ""))[0]
	job, _ := targetsOf(t, unitOf(t, connection, "Integration/home/i0"))
	require.NotEmpty(t, connection.Pod.Exporter.Renames)
	for from, to := range connection.Pod.Exporter.Renames {
		series := labels.NewBuilder(labels.FromStrings("__name__", from))
		require.True(t, relabel.ProcessBuilder(series, job.MetricRelabelConfigs...))
		assert.Equal(t, labels.FromStrings("__name__", to, "seen", to), series.Labels())
	}
	assert.False(t, relabel.ProcessBuilder(labels.NewBuilder(labels.FromStrings("__name__", "go_goroutines")), job.MetricRelabelConfigs...))
}

func TestAPasswordFileIsReadFromTheIntegrationsSecrets(t *testing.T) {
	const config = "redis_addr: 'cache:6379', redis_password_file: /etc/grafana-agent/integrations/secrets/team/s/password"
	connection := newCluster(t).exporters(setup{instanceIn: "team"}, scraped("team", "redis", config, "", "secrets: ["+passwordRef+"]"))[0]
	require.NotNil(t, connection.Units, connection.Message)
	assert.Equal(t, "theirs", connection.Pod.Exporter.SecretEnv["REDIS_PASSWORD"])
}

func TestWhyAnExporterDoesNotRun(t *testing.T) {
	own, routed := setup{instanceIn: "team", instance: destination("")}, setup{instanceIn: "team", metrics: destination("tenantRouting: {}")}
	toTeam := integrationIn{"home", "name: agent, config: {autoscrape: {enable: true, metrics_instance: team/primary}}"}
	unscraped := integrationIn{"team", "name: memcached, config: {memcached_address: 'cache:11211'}"}
	for _, test := range []struct {
		setup
		integrationIn
		reason, text string
	}{
		{setup{}, toTeam, "NoMetricsInstance", "spec.metrics.instanceSelector"},
		{own, toTeam, "UntrustedMetricsInstance", "remoteWrite of its own"},
		{own, cache("team", "", ""), "AddressNotAllowed", "allowTenantAddresses"},
		{routed, cache("team", "", ""), "AddressNotAllowed", "allowTenantAddresses"},
		{setup{}, unscraped, "AddressNotAllowed", "is off"},
		{setup{metrics: "allowTenantAddresses: true"}, unscraped, "", ""},
		{own, scraped("team", "statsd", "", "", ""), "", ""},
		{setup{}, integrationIn{"home", "name: agent"}, "", ""},
		{setup{}, integrationIn{"home", "name: redis_exporter"}, "Rejected", "spec.name"},
		{setup{}, integrationIn{"home", "name: agent, image: i"}, "Rejected", "spec.image"},
		{setup{}, integrationIn{"home", "name: a/b, exporter: {image: i, port: 1}"}, "Rejected", "spec.name"},
		{setup{}, integrationIn{"home", "name: a, exporter: {image: i, port: 8080}"}, "Rejected", "spec.exporter.port"},
		{setup{}, integrationIn{"home", "name: a, exporter: {image: i, port: 1, path: m}"}, "Rejected", "spec.exporter.path"},
		{setup{}, integrationIn{"home", "name: a, exporter: {image: i, port: 1}, config: {typo: 1}"}, "Rejected", "typo"},
		{setup{}, integrationIn{"home", "name: a, exporter: {image: i, port: 1, env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: absent}}}]}"}, "Rejected", "spec.exporter.env[0].valueFrom"},
		{setup{}, cache("home", "", "volumeMounts: [{name: config, mountPath: /key}]"), "Rejected", "spec.volumeMounts[0].name"},
		{setup{}, cache("home", "tls_config: {ca_file: /etc/grafana-agent/integrations/secrets/home/s/ca}", ""), "Rejected", "does not mount"},
		{setup{}, scraped("home", "agent", "", "scrape_timeout: 2m", ""), "Rejected", "autoscrape.scrape_timeout"},
		{setup{}, scraped("home", "memcached", "memcached_address: '${HOSTNAME}:1'", "", ""), "Rejected", "only a running pod knows"},
	} {
		connection := newCluster(t).exporters(test.setup, test.integrationIn)[0]
		assert.Equal(t, test.reason, connection.Reason, "%s: %s", test.spec, connection.Message)
		assert.Contains(t, connection.Message, test.text)
		assert.Equal(t, test.reason == "", connection.Units != nil, test.spec)
	}
}

func TestWhatATenantsExporterCannotDo(t *testing.T) {
	at := func(address string) integrationIn {
		return scraped("team", "memcached", "memcached_address: '"+address+"'", "", "")
	}
	const address = "spec.config.memcached_address"
	for integration, want := range map[integrationIn]string{
		cache("team", "", "image: mine"):                                                              "spec.image",
		cache("team", "", "type: {allNodes: true}"):                                                   "spec.type.allNodes",
		cache("team", "", "resources: {requests: {cpu: 99}}"):                                         "spec.resources",
		cache("team", "", "volumes: [{name: v, hostPath: {path: /}}]"):                                "spec.volumes",
		cache("team", "tls_config: {ca_file: /etc/passwd}", ""):                                       "spec.config.tls_config.ca_file",
		cache("team", `instance: "${POD_NAME}"`, ""):                                                  "spec.config.instance",
		scraped("team", "a", "", "", "exporter: {image: i, port: 1}"):                                 "spec.exporter",
		scraped("team", "node_exporter", "", "", ""):                                                  "spec.name",
		scraped("team", "apache_http", "scrape_uri: 'http://a:8000/server-status?auto'", "", ""):      "objects in namespace team may not",
		{"team", "name: agent, config: {autoscrape: {enable: true, metrics_instance: home/primary}}"}: "metrics_instance",
		at("127.0.0.1:8080"): address, at("[::ffff:169.254.0.1]:80"): address, at("LocalHost.:11211"): address, at(":11211"): address,
		at("0x7f.1:11211"): address, at("cache:80"): address, at("/run/socket"): address,
	} {
		connection := newCluster(t).exporters(setup{instanceIn: "team"}, integration)[0]
		assert.Equal(t, "Rejected", connection.Reason, integration.spec)
		assert.Contains(t, connection.Message, want)
		trusted := newCluster(t).exporters(setup{instanceIn: "team", agent: "trustedNamespaces: [team]"}, integration)[0]
		assert.NotEqual(t, "Rejected", trusted.Reason, trusted.Message)
	}
}

func TestATenantsExporterIsHeldInPlace(t *testing.T) {
	var rules []string
	for _, label := range []string{"__address__", "__metrics_path__", "__param_target", "__scheme__", "__unix_socket__", "__scrape_interval__", "owner", "namespace"} {
		rules = append(rules, "{target_label: "+label+", replacement: 1ms}")
	}
	integration := scraped("team", "memcached", "memcached_address: 'Cache.team:11211', instance: $$(POD_NAME)",
		"relabel_configs: ["+strings.Join(rules, ",")+"], metric_relabel_configs: [{action: labeldrop, regex: owner}]", "")
	s := setup{instanceIn: "team", metrics: "enforcedNamespaceLabel: owner, enforcedSampleLimit: 5, allowTenantAddresses: true, " + destination("tenantRouting: {}")}
	connection := newCluster(t).exporters(s, integration)[0]
	unit := unitOf(t, connection, "Integration/team/i0")
	job, targets := targetsOf(t, unit)
	assert.Equal(t, []string{`http://127.0.0.1:18080/metrics {agent_hostname="n1:8080", instance="$(POD_NAME)", job="integrations/memcached_exporter", namespace="team", owner="team"}`}, targets)
	assert.EqualValues(t, 5, job.SampleLimit)
	assert.False(t, job.HTTPClientConfig.FollowRedirects)
	series := labels.NewBuilder(labels.FromStrings("__name__", "a", "owner", "team"))
	require.True(t, relabel.ProcessBuilder(series, job.MetricRelabelConfigs...))
	assert.Equal(t, "team", series.Get("owner"))

	standIn := connection.Pod.Exporter.Hosts["cache.team"]
	assert.Regexp(t, `^127\.[1-9]`, standIn)
	assert.Equal(t, []metricsplan.Relay{{Listen: standIn + ":11211", To: "cache.team:11211"}}, unit.Exporter.Relays)

	assert.False(t, unitOf(t, newCluster(t).exporters(setup{instanceIn: "team"}, integration)[0], "Integration/team/i0").Exporter.Served)
}

func TestVariablesInAConfigComeFromTheAgentsContainer(t *testing.T) {
	s := setup{instanceIn: "team", agent: `containers: [{name: grafana-agent, envFrom: [{prefix: FROM_, secretRef: {name: s}}],
  env: [{name: PW, valueFrom: {secretKeyRef: ` + passwordRef + `}}, {name: HIDDEN, value: "$(PW)$$(PW)$(PLAIN)"}, {name: PLAIN, value: p}]}]`}
	integration := cache("team", `tls_config: {key: "${PLAIN} ${HIDDEN}${FROM_user}${UNSET} $$"}`, "")
	key := func() string { return newCluster(t).exporters(s, integration)[0].Pod.Exporter.Files["key.pem"] }
	assert.Equal(t, "${PLAIN} ${HIDDEN}${FROM_user}${UNSET} $", key())
	s.agent += ", trustedNamespaces: [team]"
	assert.Equal(t, "p hunter2\n$(PW)$(PLAIN)admin\n${UNSET} $", key())
}

func TestAPublishedVersionGoesOnOnlyUnderTodaysRules(t *testing.T) {
	typo := integrationIn{"team", "name: memcached, config: {memcached_address: 'cache:11211', autoscrape: {enable: true, metrics_instance: team/typo}}"}
	tenants := setup{instanceIn: "team"}
	after := func(before, now setup, integrations ...integrationIn) []translate.Connection {
		c := newCluster(t)
		c.running = translate.Unpublished(c.exporters(before, cache("team", "", "type: {unique: true}"))[0].Units)
		require.NotEmpty(t, c.running)
		return c.exporters(now, integrations...)
	}

	enforced := after(tenants, setup{instanceIn: "team", metrics: "enforcedSampleLimit: 5"}, typo)[0]
	job, _ := targetsOf(t, unitOf(t, enforced, "Integration/team/i0"))
	assert.EqualValues(t, 5, job.SampleLimit)
	assert.Nil(t, after(tenants, setup{instanceIn: "team", instance: destination("")}, typo)[0].Units, "the store became the tenant's own")
	assert.Nil(t, after(setup{instanceIn: "team", agent: "trustedNamespaces: [team]"}, tenants, typo)[0].Units, "it lost its trust")

	// One that idles yields to one that can send.
	trusted := "trustedNamespaces: [team]"
	alone := after(setup{instanceIn: "team", agent: trusted}, setup{agent: trusted}, typo)[0]
	assert.True(t, alone.Idle)
	assert.Len(t, alone.Units, 2)
	rivals := after(setup{instanceIn: "team", agent: trusted}, setup{agent: trusted}, typo, cache("home", "", ""))
	assert.Equal(t, []string{"Duplicate", ""}, []string{rivals[0].Reason, rivals[1].Reason})
}

func TestExportersBesideEachOther(t *testing.T) {
	const unique = "type: {unique: true}"
	reasons := func(s setup, integrations ...integrationIn) (reasons []string) {
		for _, connection := range newCluster(t).exporters(s, integrations...) {
			reasons = append(reasons, connection.Reason)
		}
		return reasons
	}
	waiting := integrationIn{"home", "name: memcached, " + unique + ", config: {autoscrape: {enable: true, metrics_instance: home/absent}}"}
	assert.Equal(t, []string{"Rejected", "NoMetricsInstance", "", "Duplicate"},
		reasons(setup{}, cache("home", "typo: 1", unique), waiting, cache("home", "", unique), cache("home", "", "")))

	var many []integrationIn
	for range 9 {
		many = append(many, cache("team", "", ""))
	}
	assert.Equal(t, []string{7: "", 8: "TooManyIntegrations"}, reasons(setup{instanceIn: "team"}, many...))

	connections := newCluster(t).exporters(setup{}, cache("home", "", ""), cache("home", "extra_labels: {a: b}", ""), cache("home", "timeout: 2s", ""))
	assert.Contains(t, fmt.Sprint(connections[0].Notes), "Integration home/i2 sends the same labels")
	assert.Empty(t, connections[1].Notes)
	assert.Contains(t, fmt.Sprint(connections[2].Notes), "Integration home/i0 sends the same labels")
}
