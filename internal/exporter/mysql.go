package exporter

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
)

var _ = register(Entry{
	Name: "mysql", Job: "mysqld_exporter", State: Tested, Instance: "`tcp(host:port)/database`",
	Image: Image{"quay.io/prometheus/mysqld-exporter", "v0.18.0"},
	Docs: "`data_source_name` defaults to the variable `MYSQLD_EXPORTER_DATA_SOURCE_NAME`. The default instance is then " +
		"`tcp(127.0.0.1:3306)/` whatever the server, as in the Grafana Agent.\n\n" +
		"The exporter makes its own DSN, so of the parameters only `tls` and `allowFallbackToPlaintext` apply, and others give a note. " +
		"It cannot log in to an account that needs `allowCleartextPasswords` or `allowOldPasswords`. `allowNativePasswords=false` is an error.",
	defaults: func() config {
		return &mysqlConfig{
			LockWait: 2, ByUser: true, ByHost: true, Databases: "*", Limit: 250, TimeLimit: 86400, TextLimit: 120,
			FileFilter: ".*", FilePrefix: "/var/lib/mysql", MemoryPrefix: "memory/", HeartbeatDatabase: "heartbeat", HeartbeatTable: "heartbeat",
		}
	},
})

var (
	mysqlCollectorsOn = strings.Fields(`global_status global_variables slave_status
		info_schema.innodb_cmp info_schema.innodb_cmpmem info_schema.query_response_time`)
	mysqlCollectorsOff = strings.Fields(`auto_increment.columns binlog_size engine_innodb_status engine_tokudb_status heartbeat
		info_schema.clientstats info_schema.innodb_metrics info_schema.innodb_tablespaces info_schema.processlist info_schema.replica_host
		info_schema.rocksdb_perf_context info_schema.schemastats info_schema.tables info_schema.tablestats info_schema.userstats mysql.user
		perf_schema.eventsstatements perf_schema.eventsstatementssum perf_schema.eventswaits perf_schema.file_events
		perf_schema.file_instances perf_schema.indexiowaits perf_schema.memory_events perf_schema.replication_applier_status_by_worker
		perf_schema.replication_group_member_stats perf_schema.replication_group_members perf_schema.tableiowaits perf_schema.tablelocks
		slave_hosts sys.user_summary`)
)

type mysqlConfig struct {
	DSN secret `json:"data_source_name"`
	collectorKeys
	LockWait          int    `json:"lock_wait_timeout" flag:"exporter.lock_wait_timeout"`
	SlowFilter        bool   `json:"log_slow_filter" flag:"exporter.log_slow_filter"`
	MinTime           int    `json:"info_schema_processlist_min_time" flag:"collect.info_schema.processlist.min_time"`
	ByUser            bool   `json:"info_schema_processlist_processes_by_user" flag:"collect.info_schema.processlist.processes_by_user"`
	ByHost            bool   `json:"info_schema_processlist_processes_by_host" flag:"collect.info_schema.processlist.processes_by_host"`
	Databases         string `json:"info_schema_tables_databases" flag:"collect.info_schema.tables.databases"`
	Limit             int    `json:"perf_schema_eventsstatements_limit" flag:"collect.perf_schema.eventsstatements.limit"`
	TimeLimit         int    `json:"perf_schema_eventsstatements_time_limit" flag:"collect.perf_schema.eventsstatements.timelimit"`
	TextLimit         int    `json:"perf_schema_eventsstatements_digtext_text_limit" flag:"collect.perf_schema.eventsstatements.digest_text_limit"`
	FileFilter        string `json:"perf_schema_file_instances_filter" flag:"collect.perf_schema.file_instances.filter"`
	FilePrefix        string `json:"perf_schema_file_instances_remove_prefix" flag:"collect.perf_schema.file_instances.remove_prefix"`
	MemoryPrefix      string `json:"perf_schema_memory_events_remove_prefix" flag:"collect.perf_schema.memory_events.remove_prefix"`
	HeartbeatDatabase string `json:"heartbeat_database" flag:"collect.heartbeat.database"`
	HeartbeatTable    string `json:"heartbeat_table" flag:"collect.heartbeat.table"`
	HeartbeatUTC      bool   `json:"heartbeat_utc" flag:"collect.heartbeat.utc"`
	Privileges        bool   `json:"mysql_user_privileges" flag:"collect.mysql.user.privileges"`
}

// mysqlDSN is user:password@network(address)/database?parameters. The password may hold anything.
var mysqlDSN = regexp.MustCompile(`(?s)^([^:]+)(?::(.*))?@(tcp[46]?|unix)?(?:\(([^@()]*)\))?/([^/?@]*)(?:\?([^/]*))?$`)

// mysqlClient has the exporter take every value from its environment, so that none needs quoting.
const mysqlClient = "[client]\nuser = ${MYSQL_USER}\nsocket = ${MYSQL_SOCKET}\ntls = ${MYSQL_TLS}\n"

func (c *mysqlConfig) build(b *builder) {
	b.listen()
	chosen := c.chosen(b, mysqlCollectorsOn, mysqlCollectorsOff)
	for _, name := range slices.Concat(mysqlCollectorsOn, mysqlCollectorsOff) {
		if on := slices.Contains(chosen, name); on != slices.Contains(mysqlCollectorsOn, name) {
			b.toggle("collect."+name, on)
		}
	}
	const key = "data_source_name"
	dsn := string(b.orVariable(key, c.DSN, "MYSQLD_EXPORTER_DATA_SOURCE_NAME"))
	if !b.require(key, dsn, "user:password@(host:3306)/") {
		return
	}
	parts := mysqlDSN.FindStringSubmatch(dsn)
	if parts == nil {
		b.fail(key, "is not a DSN with a user: write user:password@(host:3306)/")
		return
	}
	b.flag("config.my-cnf", b.file("my.cnf", mysqlClient))
	b.secretEnv("MYSQL_USER", secret(parts[1]))
	b.secretEnv("MYSQLD_EXPORTER_PASSWORD", secret(parts[2]))
	network, address := cmp.Or(parts[3], "tcp"), parts[4]
	if network == "unix" {
		address = cmp.Or(address, "/tmp/mysql.sock")
		b.env("MYSQL_SOCKET", address)
		b.reads(key, address)
	} else {
		address = withPort(cmp.Or(address, "127.0.0.1"), "3306")
		if _, port, _ := net.SplitHostPort(address); !isPort(port) {
			b.fail(key, "has no valid port: write user:password@(host:3306)/")
		}
		b.flag("mysqld.address", address)
		b.dials(key, address)
	}
	b.run.Instance = fmt.Sprintf("%s(%s)/%s", network, address, parts[5])
	if c.DSN == "" {
		b.run.Instance = "tcp(127.0.0.1:3306)/" // The Grafana Agent made it of the key alone.
	}
	mysqlParameters(b, key, parts[6])
}

func mysqlParameters(b *builder, key, query string) {
	parameters := map[string]string{}
	for parameter := range strings.SplitSeq(query, "&") {
		if name, value, found := strings.Cut(parameter, "="); found {
			parameters[plainKey.FindString(name)] = strings.ToLower(value)
		}
	}
	take := func(name, fallback string) string {
		value := cmp.Or(parameters[name], fallback)
		delete(parameters, name)
		return cmp.Or(map[string]string{"1": "true", "0": "false"}[value], value)
	}
	tls := take("tls", "false")
	if !slices.Contains([]string{"true", "false", "skip-verify", "preferred"}, tls) {
		b.fail(key, "has an unknown tls: use true, false, skip-verify or preferred")
	}
	// With tls=true it stays among the rest: the exporter cannot both verify and fall back.
	if tls != "true" && take("allowFallbackToPlaintext", "") == "true" && tls == "skip-verify" {
		tls = "preferred"
	}
	if tls != "false" {
		b.env("MYSQL_TLS", tls)
	}
	if take("allowNativePasswords", "") == "false" {
		b.fail(key, "has allowNativePasswords=false, which the exporter cannot enforce: remove it")
	}
	for _, name := range []string{"allowCleartextPasswords", "allowOldPasswords"} {
		if take(name, "") == "true" {
			b.note(key, "has "+name+", which the exporter cannot take: if mysql_up is 0, give the account another authentication plugin")
		}
	}
	if rest := slices.Sorted(maps.Keys(parameters)); len(rest) > 0 {
		b.note(key, fmt.Sprintf("has parameters that have no effect (%.200s): remove them", strings.Join(rest, ", ")))
	}
}
