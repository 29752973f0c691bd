package exporter

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
)

var _ = register(Entry{
	Name: "postgres", Job: "postgres_exporter", State: Tested, Instance: "`postgresql://host:port/database`",
	Image: Image{"quay.io/prometheuscommunity/postgres-exporter", "v0.19.0"},
	Docs: "`instance` is required with several `data_source_names`, or one that is not a URL. " +
		"This version also has the series of its `roles` and `stat_progress_vacuum` collectors.",
	defaults: func() config { return &postgresConfig{} },
})

// postgresCollectors run by default, and the exporter's disable-default-metrics leaves them on.
var postgresCollectors = strings.Fields(`database locks replication replication_slot roles stat_bgwriter stat_database
	stat_progress_vacuum stat_user_tables statio_user_tables wal`)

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
	b.listen()
	if c.NoDefaults {
		for _, name := range postgresCollectors {
			b.toggle("collector."+name, false)
		}
	}
	if len(c.DSNs) == 0 {
		b.fail("data_source_names", "is required: list postgresql://user:password@host:5432/database, or ${POSTGRES_EXPORTER_DATA_SOURCE_NAME} if the agent has that variable")
		return
	}
	var dsns []string
	for i, dsn := range c.DSNs {
		b.run.Instance = postgresServer(b, fmt.Sprintf("data_source_names[%d]", i), string(dsn))
		dsns = append(dsns, strings.ReplaceAll(string(dsn), ",", "%2C")) // The exporter splits its variable at commas.
	}
	b.secretEnv("DATA_SOURCE_NAME", secret(strings.Join(dsns, ",")))
	if len(b.errs) == 0 && b.common.Instance == "" && (len(dsns) > 1 || b.run.Instance == "") {
		b.fail("instance", "is required unless data_source_names is one URL: set it")
	}
}

// postgresServer records what a DSN reaches, and returns its instance label if it is a URL.
func postgresServer(b *builder, key, dsn string) string {
	if !strings.Contains(dsn, "://") && strings.Contains(dsn, "=") && !strings.Contains(dsn, ",") {
		b.privilege(key, "is not a URL, and so may name any address or file")
		return ""
	}
	parsed, err := url.Parse(dsn)
	if err != nil || !strings.HasPrefix(dsn, "postgres://") && !strings.HasPrefix(dsn, "postgresql://") || hasStrayAt(dsn) {
		b.fail(key, "is not a valid URL: write postgresql://user:password@host:5432/database, and percent-encode special characters in the password, and any later @")
		return ""
	}
	query := parsed.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch name {
		case "sslcert", "sslkey", "sslrootcert":
			b.reads(key, query.Get(name))
		case "sslmode", "user", "password", "dbname", "connect_timeout", "application_name":
		default: // The driver does not quote a parameter's name, so any other may hide a host.
			b.privilege(key, "has a parameter that may name another address")
		}
	}
	host, port := cmp.Or(parsed.Hostname(), query.Get("host")), cmp.Or(parsed.Port(), query.Get("port"))
	if host == "" {
		host, port = "localhost", "5432"
	}
	if strings.HasPrefix(host, "/") {
		b.reads(key, host)
	} else {
		b.dials(key, net.JoinHostPort(host, cmp.Or(port, "5432")))
	}
	return "postgresql://" + strings.TrimSuffix(host+":"+port, ":") + "/" + cmp.Or(strings.TrimPrefix(parsed.Path, "/"), query.Get("dbname"))
}
