package exporter

import (
	"fmt"
	"slices"
	"strings"
)

var _ = register(Entry{
	Name: "postgres", Job: "postgres_exporter", State: Tested, Instance: "`postgresql://host:port/database`",
	Image: Image{"quay.io/prometheuscommunity/postgres-exporter", "v0.19.0"},
	Docs: "`data_source_names` defaults to the variable `POSTGRES_EXPORTER_DATA_SOURCE_NAME`, split at commas. What a DSN leaves out " +
		"comes from the variables `" + strings.Join(postgresVariables, "`, `") + "`.\n\n" +
		"`instance` is required with several DSNs, or one that is not a URL. DSNs whose passwords differ must be URLs, with no space in a password. " +
		"With such DSNs and `autodiscover_databases`, the exporter logs a password on finding a database with a space in its name. " +
		"A note warns of this unless `include_databases` rules it out.",
	defaults: func() config { return &postgresConfig{} },
})

var (
	// postgresCollectors ran in the Grafana Agent. The exporter's disable-default-metrics leaves them on.
	postgresCollectors = strings.Fields(`database locks replication replication_slot stat_bgwriter stat_database
		stat_user_tables statio_user_tables wal`)
	postgresVariables = strings.Fields(`PGHOST PGPORT PGDATABASE PGUSER PGPASSWORD PGOPTIONS PGAPPNAME PGCONNECT_TIMEOUT
		PGSSLMODE PGSSLCERT PGSSLKEY PGSSLROOTCERT`)
)

type postgresConfig struct {
	DSNs       []secret `json:"data_source_names"`
	NoSettings bool     `json:"disable_settings_metrics" flag:"disable-settings-metrics"`
	Discover   bool     `json:"autodiscover_databases" flag:"auto-discover-databases"`
	Exclude    []string `json:"exclude_databases" flag:"exclude-databases,comma"`
	Include    []string `json:"include_databases" flag:"include-databases,comma"`
	NoDefaults bool     `json:"disable_default_metrics" flag:"disable-default-metrics"`
	Queries    file     `json:"query_path" flag:"extend.query-path"`
}

func (c *postgresConfig) build(b *builder) {
	const key = "data_source_names"
	b.listen()
	b.toggle("collector.roles", false)
	b.toggle("collector.stat_progress_vacuum", false)
	if c.NoDefaults {
		for _, name := range postgresCollectors {
			b.toggle("collector."+name, false)
		}
	}
	if len(c.DSNs) == 0 {
		for dsn := range strings.FieldsFuncSeq(string(b.variable(key, "POSTGRES_EXPORTER_DATA_SOURCE_NAME")), func(r rune) bool { return r == ',' }) {
			c.DSNs = append(c.DSNs, secret(dsn))
		}
	}
	if len(c.DSNs) == 0 {
		b.fail(key, "is required: list postgresql://user:password@host:5432/database")
	}
	var servers []postgresDSN
	for i, dsn := range c.DSNs {
		servers = append(servers, parsePostgresDSN(b, fmt.Sprintf("%s[%d]", key, i), string(dsn)))
	}
	if len(b.errs) > 0 {
		return
	}
	b.inherit(postgresVariables...)
	if shared := postgresLogin(b, servers); !shared && c.mayFindSpacedName() {
		b.note("autodiscover_databases", "makes the exporter log a password if a database has a space in its name, as the DSNs' passwords differ: "+
			"list names without one in include_databases, or give each DSN an Integration of its own")
	}
	if b.run.Instance = servers[0].instance; b.common.Instance == "" && (len(servers) > 1 || b.run.Instance == "") {
		b.fail("instance", "is required unless data_source_names is one URL: set it")
	}
}

// mayFindSpacedName is true if the exporter could make itself a DSN that it cannot parse, and so logs whole.
func (c *postgresConfig) mayFindSpacedName() bool {
	return c.Discover && (len(c.Include) == 0 || slices.ContainsFunc(c.Include, func(name string) bool { return strings.Contains(name, " ") }))
}

// postgresLogin keeps passwords out of the DSNs if all share one. The exporter logs a DSN at each
// failure, and masks only a password that follows a URL's user.
func postgresLogin(b *builder, servers []postgresDSN) (shared bool) {
	password := servers[0].password
	shared = !slices.ContainsFunc(servers, func(server postgresDSN) bool { return server.password != password })
	if shared && password != "" {
		b.secretEnv("PGPASSWORD", secret(password))
	}
	var dsns []string
	for _, server := range servers {
		dsns = append(dsns, server.text(b, !shared && server.password != ""))
	}
	b.secretEnv("DATA_SOURCE_NAME", secret(strings.Join(dsns, ",")))
	return shared
}
