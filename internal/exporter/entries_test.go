package exporter

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

type variables = map[string]string

// parseWith parses a valid config for an agent whose container has some variables.
func parseWith(t *testing.T, name, config string, env variables) *Integration {
	t.Helper()
	lookup := commonplan.Env(func(name string) (string, bool) { return env[name], env[name] != "" })
	result, errs := Parse(name, toJSON(t, config), Options{Expand: func(_ *field.Path, text string) string { return lookup.Expand(text) }})
	require.Empty(t, errs, config)
	assert.NotContains(t, visible(result, nil), canary)
	return result
}

func TestVariablesThatTheGrafanaAgentReadByItself(t *testing.T) {
	env := variables{
		"MYSQLD_EXPORTER_DATA_SOURCE_NAME":   "u:hunter2$$@(db)/shop",
		"POSTGRES_EXPORTER_DATA_SOURCE_NAME": "postgresql://u@db/shop", "PGPASSWORD": "hunter2", "PGSSLMODE": "disable",
		"DATA_SOURCE_NAME": "oracle://u:hunter2@db:1521/x", "SUPERVISORD_URL": "http://u:hunter2@super/RPC2", "https_proxy": "http://u:hunter2@proxy",
	}
	for _, c := range []struct {
		name, config, instance string
		secretEnv              variables
	}{
		// The Grafana Agent made this label of the empty key.
		{"mysql", `{}`, "tcp(127.0.0.1:3306)/", variables{"MYSQL_USER": "u", "MYSQLD_EXPORTER_PASSWORD": "hunter2$$"}},
		{"mysql", `data_source_name: "v@(own)/"`, "tcp(own:3306)/", variables{"MYSQL_USER": "v", "MYSQLD_EXPORTER_PASSWORD": ""}},
		{"postgres", `{}`, "postgresql://db/shop", variables{"DATA_SOURCE_NAME": "postgresql://u@db/shop", "PGPASSWORD": "hunter2", "PGSSLMODE": "disable"}},
		{"postgres", `data_source_names: ["postgres://v:own@db"]`, "postgresql://db/", variables{"DATA_SOURCE_NAME": "postgres://v@db", "PGPASSWORD": "own", "PGSSLMODE": "disable"}},
		{"oracledb", `{}`, "db:1521", variables{"DATA_SOURCE_NAME": env["DATA_SOURCE_NAME"]}},
		{"node_exporter", `enable_collectors: [supervisord]`, "", variables{"SUPERVISORD_URL": env["SUPERVISORD_URL"]}},
		{"node_exporter", `{}`, "", nil},
		{"elasticsearch", `{}`, "localhost:9200", variables{"https_proxy": env["https_proxy"]}},
		{"github", `{}`, "api.github.com", variables{"https_proxy": env["https_proxy"]}},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := parseWith(t, c.name, c.config, env).Run
			assert.Equal(t, c.instance, run.Instance)
			assert.Equal(t, c.secretEnv, run.SecretEnv)
			assert.Equal(t, c.secretEnv != nil, run.Credentials)
		})
	}
}

// The exporters mask only a password that follows a URL's user, and postgres_exporter not even that if the DSN has a space.
func TestPasswordsGoWhereNoExporterLogsThem(t *testing.T) {
	const address, dsn, password = "REDIS_ADDR", "DATA_SOURCE_NAME", "PGPASSWORD"
	for _, c := range []struct {
		name, config string
		want         variables
	}{
		{"postgres", `data_source_names: ["postgres://u:hunter2%20x@db/a?sslmode=disable"]`, variables{dsn: "postgres://u@db/a?sslmode=disable", password: "hunter2 x"}},
		{"postgres", `data_source_names: ["postgres://db/a?password=hunter2&user=u"]`, variables{dsn: "postgres://db/a?user=u", password: "hunter2"}},
		{"postgres", `{instance: a, data_source_names: ["host=db password = 'hunter2, \\'x' user=u"]}`, variables{dsn: "host=db user=u", password: "hunter2, 'x"}},
		{"postgres", `{instance: a, data_source_names: ["postgres://u:hunter2,1@a", "postgres://u@b?password=hunter2", "postgres://u@c"]}`,
			variables{dsn: "postgres://u:hunter2%2C1@a,postgres://u:hunter2@b,postgres://u@c", password: ""}},
		{"redis", `redis_addr: "u:hunter2@cache:1"`, variables{address: "redis://u:hunter2@cache:1"}},
		{"redis", `redis_addr: "redis://cache?password=hunter2"`, variables{address: "redis://cache"}},
		{"redis", `redis_addr: "rediss://hunter2@cache:1/2"`, variables{address: "rediss://:hunter2@cache:1/2"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := parseWith(t, c.name, c.config, nil).Run
			for name, want := range c.want {
				assert.Equal(t, want, run.SecretEnv[name], c.config)
			}
		})
	}
}

func TestWhatAnExporterMayLogGetsANote(t *testing.T) {
	const differing = `instance: a, data_source_names: ["postgres://u:hunter2@a", "postgres://u:y@b"]`
	for _, c := range [][3]string{
		{"apache_http", `scrape_uri: "http://web/?auto&key=hunter2"`, "scrape_uri"},
		{"apache_http", `scrape_uri: "http://hunter2@web/?auto"`, "scrape_uri"},
		{"apache_http", `scrape_uri: "http://hunter2:@web/?auto"`, "scrape_uri"},
		{"apache_http", `scrape_uri: "http://u:hunter2@web/?auto&refresh=5"`},
		{"apache_http", `scrape_uri: "http://web/status"`},
		{"apache_http", `{}`},
		{"postgres", `{autodiscover_databases: true, ` + differing + `}`, "autodiscover_databases"},
		{"postgres", `{autodiscover_databases: true, include_databases: [a, b c], ` + differing + `}`, "autodiscover_databases"},
		{"postgres", `{autodiscover_databases: true, include_databases: [a], ` + differing + `}`},
		{"postgres", `{` + differing + `}`},
		{"postgres", `{autodiscover_databases: true, instance: a, data_source_names: ["postgres://u:hunter2@a", "postgres://u:hunter2@b"]}`},
	} {
		t.Run(c[0], func(t *testing.T) {
			notes := parseWith(t, c[0], c[1], nil).Notes
			if c[2] == "" {
				assert.Empty(t, notes, c[1])
				return
			}
			require.Len(t, notes, 1, c[1])
			assert.Contains(t, notes[0], "spec.config."+c[2])
			assert.NotContains(t, notes[0], canary)
		})
	}
}

func TestWhatAnExporterWouldCrashOnOrLogIsRefused(t *testing.T) {
	const mapping = "mapping_config.mappings[0]"
	for _, c := range [][3]string{
		{"node_exporter", `netclass_ignored_devices: "("`, "netclass_ignored_devices: is not a regular expression"},
		{"node_exporter", `systemd_unit_blacklist: "*.slice"`, "systemd_unit_blacklist: is not a regular expression"},
		{"process", `process_names: [{cmdline: [a, "(?!b)"]}]`, "process_names[0].cmdline[1]: is not a regular expression"},
		{"process", `process_names: [{name: "{{.Comm", comm: [a]}]`, "process_names[0].name: is not a template"},
		{"process", `process_names: [{name: a}]`, "process_names[0]: matches nothing"},
		{"blackbox", `blackbox_config: {modules: {web: {http: {fail_if_body_matches_regexp: ["["]}}}}`, "blackbox_config.modules[web].http.fail_if_body_matches_regexp[0]: is not a regular"},
		{"blackbox", `blackbox_config: {modules: {smtp: {tcp: {query_response: [{expect: "["}]}}}}`, "blackbox_config.modules[smtp].tcp.query_response[0].expect: is not a regular"},
		{"statsd", `mapping_config: {defaults: {match_type: regex}, mappings: [{match: "(", name: a}]}`, mapping + ".match: is not a regular expression"},
		{"statsd", `mapping_config: {mappings: [{match: "a.*"}]}`, mapping + ".name: is required"},
		{"statsd", `mapping_config: {mappings: [{match: a, name: a, observer_type: histogam}]}`, mapping + ".observer_type: is not a known value"},
		{"statsd", `mapping_config: {mappings: [{match: a, name: a, histogram_options: {bucket: [1]}}]}`, mapping + ".histogram_options.bucket: is an unknown key"},
		{"redis", `redis_addr: "tcp://u:hunter2@cache:1"`, "redis_addr: has more than a host"},
		{"postgres", `data_source_names: ["postgres://u:hunter2@db?application_name=a%20b"]`, "data_source_names[0]: has a space"},
		{"postgres", `{instance: a, data_source_names: ["postgres://u:hunter2%20x@a", "postgres://u:y@b"]}`, "data_source_names[0]: has a space"},
		{"postgres", `{instance: a, data_source_names: ["host=a password=hunter2", "host=b"]}`, "data_source_names[0]: is not a URL"},
		{"postgres", `{instance: a, data_source_names: ["host=a password='hunter2 x=y"]}`, "data_source_names[0]: is neither"},
		{"github", `api_url: "https://u:hunter2@git"`, "api_url: has a user"},
		{"mysql", `data_source_name: "u:hunter2@(db)/?allowNativePasswords=false"`, "data_source_name: has allowNativePasswords"},
		{"snmp", `snmp_config: {modules: {a: {metrics: ` + strings.Repeat("{a: ", 3000) + strings.Repeat("}", 3003), "snmp_config.modules[a].metrics: is nested"},
		{"snmp", `{snmp_targets: [{address: a}], snmp_config: {auths: {public_v2: {}}, modules: {if_mib: {metrics: [{regex_extracts: {b: [{regex: "("}]}}]}}}}`,
			"snmp_config.modules[if_mib].metrics[0].regex_extracts.b[0].regex: is not a regular expression"},
		{"memcached", `timeout: 5`, "timeout: must be a duration"},
	} {
		t.Run(c[0], func(t *testing.T) {
			_, errs := Parse(c[0], toJSON(t, c[1]), Options{})
			require.Len(t, errs, 1, c[1])
			assert.ErrorContains(t, errs[0], "spec.config."+c[2])
			assert.NotContains(t, errs[0].Error(), canary)
		})
	}
}

func TestSpellingsThatTheGrafanaAgentTook(t *testing.T) {
	for _, c := range [][3]string{
		{"memcached", `timeout: 3000000000`, `timeout: 3s`},
		{"redis", `{redis_addr: a, redis_password: 123456, set_client_name: null}`, `{redis_addr: a, redis_password: "123456"}`},
		{"node_exporter", `{set_collectors: [null], extra_labels: {a: null, b: 1}}`, `{extra_labels: {b: "1"}}`},
		{"agent", `autoscrape: {relabel_configs: [null]}`, `{}`},
		{"blackbox", `blackbox_config: {modules: {a: {prober: http, http: null}}}`, `blackbox_config: {modules: {a: {prober: http}}}`},
		{"mysql", `data_source_name: "u@(db)/?allowFallbackToPlaintext=true&tls=skip-verify&allowNativePasswords=true"`, `data_source_name: "u@(db)/?tls=preferred"`},
		{"statsd", `mapping_config: {mappings: [{match: a, name: a, match_metric_type: timer, timer_type: histogram, buckets: [1]}]}`,
			`mapping_config: {mappings: [{match: a, name: a, match_metric_type: observer, observer_type: histogram, histogram_options: {buckets: [1]}}]}`},
	} {
		t.Run(c[0], func(t *testing.T) {
			assert.Equal(t, parseWith(t, c[0], c[2], nil), parseWith(t, c[0], c[1], nil))
		})
	}
}

// The exporter refuses options of the other kind, where the Grafana Agent passed over them.
func TestStatsdLeavesOutOldOptionsThatDidNotApply(t *testing.T) {
	result := parseWith(t, "statsd", `mapping_config: {defaults: {timer_type: histogram}, mappings: [
		{match: a, name: a, quantiles: [{quantile: 0.5, error: 0.1}]}, {match: b, name: b, timer_type: summary, buckets: [1]}]}`, nil)
	assert.NotContains(t, result.Run.Files["mapping.yaml"], "_options")
	assert.Len(t, result.Notes, 2)
}

func TestMySQLParametersGiveFewNotes(t *testing.T) {
	notes := parseWith(t, "mysql", `data_source_name: "u@(db)/?allowCleartextPasswords=true`+strings.Repeat("&timeout=1s&a=b", 1000)+`"`, nil).Notes
	require.Len(t, notes, 2)
	assert.Contains(t, notes[0], "mysql_up")
	assert.Contains(t, notes[1], "(a, timeout)")
}

func TestPostgresRunsTheGrafanaAgentsCollectors(t *testing.T) {
	args := parseWith(t, "postgres", `data_source_names: ["postgres://db"]`, nil).Run.Args
	assert.Subset(t, args, []string{"--no-collector.roles", "--no-collector.stat_progress_vacuum"})
	assert.NotContains(t, args, "--no-collector.locks")
}

func TestGitHub(t *testing.T) {
	result := parseWith(t, "github", `{repositories: [a/b, c/d], api_token: hunter2, api_token_file: /token}`, nil)
	assert.Equal(t, "integrations/github_exporter", result.Run.Job)
	assert.Equal(t, variables{"API_URL": "https://api.github.com", "LISTEN_PORT": "18080", "REPOS": "a/b, c/d", "GITHUB_TOKEN_FILE": "/token"}, result.Run.Env)
	assert.Empty(t, result.Run.SecretEnv, "the exporter would prefer the token to the file")
	assert.NotEmpty(t, result.Reach.Privileges)
}

// The Grafana Agent's fork ran processes by default, although its documentation said otherwise.
func TestNodeExporterCountsProcessesByDefault(t *testing.T) {
	assert.Contains(t, parseWith(t, "node_exporter", `{}`, nil).Run.Args, "--collector.processes")
}

// An end-to-end test gives these configs to the real programs.
func TestTestdataSwitchesEveryCollector(t *testing.T) {
	for name, collectors := range map[string][]string{
		"node_exporter": slices.Concat(nodeCollectorsOn, nodeCollectorsOff), "mysql": slices.Concat(mysqlCollectorsOn, mysqlCollectorsOff),
	} {
		var switched []string
		for _, raw := range fullConfigs(t, catalogue[name]) {
			for _, arg := range parseWith(t, name, string(raw), nil).Run.Args {
				_, collector, _ := strings.Cut(arg, ".")
				switched = append(switched, collector)
			}
		}
		assert.Subset(t, switched, collectors)
	}
}
