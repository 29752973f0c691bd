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
		"`instance` is required with several DSNs, or one that is not a URL. DSNs whose passwords differ must be URLs, with no space in a password.",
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
	postgresLogin(b, servers)
	if b.run.Instance = servers[0].instance; b.common.Instance == "" && (len(servers) > 1 || b.run.Instance == "") {
		b.fail("instance", "is required unless data_source_names is one URL: set it")
	}
}

// postgresLogin keeps passwords out of the DSNs where it can. The exporter logs a DSN at each
// failure, and masks only a password that follows a URL's user.
func postgresLogin(b *builder, servers []postgresDSN) {
	password := servers[0].password
	shared := !slices.ContainsFunc(servers, func(server postgresDSN) bool { return server.password != password })
	if shared && password != "" {
		b.secretEnv("PGPASSWORD", secret(password))
	}
	var dsns []string
	for _, server := range servers {
		dsns = append(dsns, server.text(b, !shared && server.password != ""))
	}
	b.secretEnv("DATA_SOURCE_NAME", secret(strings.Join(dsns, ",")))
}
