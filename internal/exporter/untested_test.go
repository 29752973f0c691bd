package exporter

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sample returns one of the documents of an entry's file in testdata.
func sample(t *testing.T, name string, index int) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	require.NoError(t, err)
	return strings.Split(string(text), "\n---\n")[index]
}

func parseSample(t *testing.T, name, config string) (*Integration, []error) {
	t.Helper()
	return Parse(name, toJSON(t, config), Options{})
}

func runOfSample(t *testing.T, name, config string) Run {
	t.Helper()
	integration, errs := parseSample(t, name, config)
	require.Empty(t, errs)
	return integration.Run
}

// The flags are those of each exporter's source at the pinned version. The hashes are those of the
// Grafana Agent's own structs and YAML libraries.
func TestUntestedEntriesMapTheirKeys(t *testing.T) {
	const listen = "--web.listen-address=127.0.0.1:18080 "
	type vars = map[string]string
	for _, want := range []struct {
		name, config, job, instance, args string
		env, secretEnv                    vars
	}{{
		name: "consul", config: "{}", job: "consul_exporter", instance: "localhost:8500",
		args: listen + `--consul.server=http://localhost:8500 --consul.timeout=500ms --no-consul.insecure --consul.allow_stale
			--no-consul.require_consistent --kv.filter=.* --consul.health-summary`,
	}, {
		name: "consul", job: "consul_exporter", instance: "consul.example:8501",
		args: listen + `--consul.server=https://consul.example:8501 --consul.ca-file=/tls/ca.crt --consul.cert-file=/tls/tls.crt
			--consul.key-file=/tls/tls.key --consul.server-name=server.dc1.consul --consul.timeout=2s --consul.insecure
			--consul.request-limit=4 --no-consul.allow_stale --consul.require_consistent --kv.prefix=limits/ --kv.filter=^a
			--no-consul.health-summary`,
	}, {
		name: "elasticsearch", job: "elasticsearch_exporter", instance: "es.example:9200",
		args: listen + `--es.uri=https://es.example:9200/prefix --es.timeout=9s --es.all --es.node=data-0 --es.indices
			--es.indices_settings --collector.clustersettings --es.shards --no-es.aliases --collector.snapshots
			--es.clusterinfo.interval=1m0s --es.ca=/tls/ca.crt --es.client-private-key=/tls/tls.key --es.client-cert=/tls/tls.crt
			--es.ssl-skip-verify --collector.data-stream --collector.slm`,
		secretEnv: vars{"ES_USERNAME": "me", "ES_PASSWORD": "hunter2"},
	}, {
		name: "kafka", job: "kafka_exporter", instance: "kafka.example:9093",
		args: listen + `--kafka.server=kafka.example:9093 --sasl.enabled --no-sasl.handshake --sasl.username=me --sasl.mechanism=gssapi
			--sasl.disable-PA-FX-FAST --tls.enabled --tls.server-name=kafka --tls.ca-file=/tls/ca.crt --tls.cert-file=/tls/tls.crt
			--tls.key-file=/tls/tls.key --tls.insecure-skip-tls-verify --kafka.version=3.6.0 --use.consumelag.zookeeper
			--zookeeper.server=zk.example:2181 --kafka.labels=cluster=main --refresh.metadata=2m0s --sasl.service-name=broker
			--sasl.kerberos-config-path=/krb/krb5.conf --sasl.realm=EXAMPLE --sasl.keytab-path=/krb/keytab
			--sasl.kerberos-auth-type=userAuth --no-offset.show-all --topic.workers=5 --no-concurrent.enable
			--kafka.allow-auto-topic-creation --topic.filter=^a --topic.exclude=^ab --group.filter=^c --group.exclude=^cd`,
		secretEnv: vars{"SASL_USER_PASSWORD": "hunter2"},
	}, {
		name: "mongodb", job: "mongodb_exporter", instance: "a.example:27017,b.example:27017",
		args:      listen + "--collect-all --compatible-mode --no-mongodb.direct-connect --discovering-mode",
		secretEnv: vars{"MONGODB_URI": `mongodb://me:hunter2@a.example:27017\,b.example:27017/?compressors=zlib\,snappy`},
	}, {
		name: "squid", job: "squid", instance: "squid.example:3128",
		args: "--listen=127.0.0.1:18080 --squid-hostname=squid.example --squid-port=3128",
		env:  vars{"SQUID_LOGIN": "me"}, secretEnv: vars{"SQUID_PASSWORD": "hunter2"},
	}, {
		name: "oracledb", job: "oracledb", instance: "db.example:1521",
		args:      listen + "--default.metrics=/default-metrics.toml --database.maxIdleConns=1 --database.maxOpenConns=2 --query.timeout=3",
		secretEnv: vars{"DATA_SOURCE_NAME": "oracle://me:hunter2@db.example:1521/xe"},
	}, {
		name: "mssql", job: "mssql", instance: "db.example:1433",
		args:      listen + "--config.file=/etc/gleaner-exporter/sql_exporter.yaml --config.enable-ping=false",
		secretEnv: vars{"MSSQL_CONNECTION": "sqlserver://me:hunter2@db.example:1433?database=shop"},
	}, {
		name: "snmp", job: "snmp", instance: "snmp", args: listen + "--config.file=/etc/gleaner-exporter/snmp.yaml",
	}, {
		name: "snmp", config: "snmp_targets: [{address: 192.0.2.1}]", job: "snmp", instance: "snmp",
		args: listen + "--config.file=/etc/snmp_exporter/snmp.yml",
	}, {
		name: "cadvisor", job: "cadvisor",
		args: `--listen_ip=127.0.0.1 --port=18080 --store_container_labels=false --whitelisted_container_labels=app,team
			--env_metadata_whitelist=APP_ --raw_cgroup_prefix_whitelist=/system.slice --perf_events_config=/perf.json
			--resctrl_interval=2s --disable_metrics=disk,percpu --enable_metrics=cpu,memory --storage_duration=1m0s
			--containerd=/run/k3s/containerd/containerd.sock --containerd-namespace=moby --docker=tcp://docker.example:2376
			--docker-tls=true --docker-tls-cert=/tls/tls.crt --docker-tls-key=/tls/tls.key --docker-tls-ca=/tls/ca.crt
			--docker_only=true --disable_root_cgroup_stats=true`,
	}, {
		name: "gcp", job: "gcp_exporter", instance: "9ce535ada7c282730310c1b1b529c938",
		args: listen + `--google.project-ids=shop --google.project-ids=123 --monitoring.metrics-prefixes=run.googleapis.com/
			--monitoring.metrics-prefixes=pubsub.googleapis.com/subscription
			--monitoring.filters=pubsub.googleapis.com:resource.labels.subscription_id = monitoring.regex.full_match("a.*") AND metric.labels.state = "acked"
			--monitoring.metrics-interval=10m0s --monitoring.metrics-offset=1m30s --monitoring.metrics-ingest-delay
			--monitoring.drop-delegated-projects --stackdriver.http-timeout=30s --monitoring.aggregate-deltas --stackdriver.max-retries=4`,
	}, {
		name: "azure", job: "azure_exporter", instance: "bebe903541f34d7033b5496572104a84",
		args: `--server.bind=127.0.0.1:18080 --server.timeout.write=0s --azure.servicediscovery.cache=0s
			--azure.resource-tag=team --azure.resource-tag=on --azure-environment=azurechinacloud`,
	}, {
		name: "cloudwatch", job: "cloudwatch_exporter", instance: "7a7d73ee66babcc79f6008c8498a4248",
		args: "--listen-address=127.0.0.1:18080 --config.file=/etc/gleaner-exporter/yace.yaml --scraping-interval=600 --fips=false --log.level=debug",
	}, {
		name: "cloudwatch", job: "cloudwatch_exporter", instance: "f8be6758dad60910a1d2adad16bf4705",
		config: "static: [{name: a, namespace: AWS/EC2, regions: [r], metrics: [{name: CPUUtilization, statistics: [Average], period: 2m}]}]",
		args:   "--listen-address=127.0.0.1:18080 --config.file=/etc/gleaner-exporter/yace.yaml --scraping-interval=120 --fips=true",
	}} {
		t.Run(want.name, func(t *testing.T) {
			if want.config == "" {
				want.config = sample(t, want.name, 0)
			}
			run := runOfSample(t, want.name, want.config)
			var args []string
			for _, arg := range strings.Split(want.args, "--")[1:] {
				args = append(args, "--"+strings.TrimSpace(arg))
			}
			assert.ElementsMatch(t, args, run.Args)
			assert.Equal(t, "integrations/"+want.job, run.Job)
			assert.Equal(t, want.instance, run.Instance)
			assert.Equal(t, want.env, run.Env)
			assert.Equal(t, want.secretEnv, run.SecretEnv)
		})
	}
}

func TestUntestedEntriesRefuseBadConfigs(t *testing.T) {
	const (
		broker = "kafka_uris: ['a:1'], "
		device = "snmp_config: {auths: {public_v2: {}}, modules: {if_mib: {}}}, walk_params: {a: {}, b: {}}, snmp_targets: "
		awsJob = "regions: [r], metrics: [{name: M, statistics: [Sum]}]"
	)
	for _, bad := range [][3]string{
		{"consul", "kv_filter: '('", "kv_filter: is not a regular expression"},
		{"elasticsearch", "address: 'http://es?key=hunter2'", "address: has a query"},
		{"elasticsearch", "basic_auth: {password: hunter2}", "basic_auth: must have one user name"},
		{"kafka", "", "kafka_uris: is required"},
		{"kafka", "kafka_uris: ['a:1', 'b:1']", "instance: is required"},
		{"kafka", "kafka_uris: ['me:hunter2@a:1']", "kafka_uris[0]: has a scheme, a user"},
		{"kafka", broker + "use_sasl: true, sasl_username: me", "sasl_password: is required"},
		{"kafka", broker + "use_zookeeper_lag: true", "zookeeper_uris: is required"},
		{"mongodb", "mongodb_uri: 'mongodb+srv://me:hunter2@db'", "mongodb_uri: names several servers"},
		{"squid", "address: 'me:hunter2@squid:3128'", "address: must be the proxy's host:port"},
		{"oracledb", "connection_string: me/hunter2@db/xe", "connection_string: is not a URL"},
		{"mssql", "connection_string: 'sqlserver://db', query_config: {collector_name: a, metrics: [{metric_name: a, type: gauge, help: a, query_ref: b}]}",
			"query_config.metrics[0]: must have either a query"},
		{"cadvisor", "enabled_metrics: [cpus]", "enabled_metrics[0]: is not a known value"},
		{"gcp", "project_ids: [a], metrics_prefixes: [a/b, c], extra_filters: ['b:x']", "extra_filters[0]: would filter nothing"},
		{"azure", "subscriptions: [a], resource_type: t, metrics: [m], regions: [r], resource_graph_query_filter: f", "regions: is set, and so is"},
		{"snmp", device + "[{address: a, module: b}]", "snmp_targets[0].module: must be a key"},
		{"snmp", device + "[{address: a, walk_params: c}]", "snmp_targets[0].walk_params: is not a key"},
		{"snmp", device + "[{address: a, walk_params: a}, {address: b, walk_params: b}]", "snmp_targets[1].walk_params: differs"},
		{"cloudwatch", "discovery: {jobs: [{type: alb, " + awsJob + "}, {type: AWS/ApplicationELB, " + awsJob + "}]}",
			"discovery.jobs[1]: gives aws_applicationelb_m_sum"},
	} {
		_, errs := parseSample(t, bad[0], "{"+bad[1]+"}")
		if assert.NotEmpty(t, errs, bad[1]) {
			assert.ErrorContains(t, errs[0], "spec.config."+bad[2])
			assert.NotContains(t, errs[0].Error(), "hunter2")
		}
	}
}

func TestRefusedNamesSayWhatToUse(t *testing.T) {
	for name, instead := range map[string]string{
		"app_agent_receiver": "faro.receiver", "windows": "PodMonitor",
		"dnsmasq": "spec.exporter", "snowflake": "spec.exporter", "vsphere": "spec.exporter",
	} {
		_, errs := Parse(name, nil, Options{})
		require.Len(t, errs, 1)
		assert.ErrorContains(t, errs[0], instead)
	}
}

func TestOnlyWhatStaysWithItsServerNeedsNoPrivilege(t *testing.T) {
	for _, c := range []struct{ name, config, dials string }{
		{"squid", "address: 'squid:3128'", "squid:3128"},
		{"mongodb", "mongodb_uri: 'mongodb://db/?authSource=admin&tls=true'", "db:27017"},
		{"mongodb", "mongodb_uri: 'mongodb://db/?w=1;tlsCAFile=/etc/ca'", ""},
		{"mongodb", "mongodb_uri: 'mongodb://db/?authMechanism=MONGODB-AWS'", ""},
		{"mongodb", "mongodb_uri: 'mongodb://db', direct_connect: false", ""},
		{"snmp", "snmp_targets: [{address: 192.0.2.1}]", "192.0.2.1:161"},
		{"snmp", "snmp_targets: [{address: 'tcp://switch'}]", "switch:161"},
		{"snmp", "snmp_targets: [{address: switch}]", ""},
	} {
		integration, errs := parseSample(t, c.name, "{"+c.config+"}")
		require.Empty(t, errs)
		if assert.Equal(t, c.dials == "", len(integration.Reach.Privileges) > 0, c.config) && c.dials != "" {
			require.Len(t, integration.Reach.Addresses, 1)
			assert.Equal(t, c.dials, integration.Reach.Addresses[0].Value)
		}
	}
	for _, name := range []string{"azure", "cadvisor", "cloudwatch", "consul", "elasticsearch", "gcp", "kafka", "mssql", "oracledb"} {
		integration, errs := parseSample(t, name, sample(t, name, 0))
		require.Empty(t, errs)
		assert.NotEmpty(t, integration.Reach.Privileges, name)
	}
}

func TestElasticsearchLoginIsReadFromFiles(t *testing.T) {
	password := filepath.Join(t.TempDir(), "pass word")
	run := runOfSample(t, "elasticsearch", "basic_auth: {username: me, password_file: "+password+"}")
	start := func() ([]byte, error) {
		// The program env stands in for the exporter.
		command := exec.CommandContext(t.Context(), run.Command[0], run.Command[1], run.Command[2], "env", "ARGUMENT=a b")
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "ES_USERNAME=" + run.SecretEnv["ES_USERNAME"], "ES_PASSWORD_FILE=" + run.Env["ES_PASSWORD_FILE"]}
		return command.Output()
	}
	_, err := start()
	require.Error(t, err, "the file is missing")

	require.NoError(t, os.WriteFile(password, []byte("a $(b) \"c\"\n"), 0o600))
	out, err := start()
	require.NoError(t, err)
	assert.Subset(t, strings.Split(string(out), "\n"), []string{"ES_USERNAME=me", `ES_PASSWORD=a $(b) "c"`, "ARGUMENT=a b"})
}
