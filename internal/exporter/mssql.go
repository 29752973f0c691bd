package exporter

import (
	_ "embed" // For the standard queries.
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

var _ = register(Entry{
	Name: "mssql", Job: "mssql", State: Untested, Instance: "The host and port of `connection_string`", goFlags: true,
	Image: Image{"docker.io/burningalchemist/sql_exporter", "0.24.6"},
	Docs: "The exporter comes with no queries. Without `query_config`, Gleaner gives it queries of its own for the Grafana Agent's " +
		"`mssql_*` series, which need the permission `VIEW SERVER STATE`.",
	defaults: func() config { return &mssqlConfig{MaxIdle: 3, MaxOpen: 3, Timeout: duration(10 * time.Second)} },
})

//go:embed mssql_queries.yaml
var mssqlQueries string

type mssqlConfig struct {
	Connection secret        `json:"connection_string" env:"MSSQL_CONNECTION"`
	MaxIdle    uint16        `json:"max_idle_connections"`
	MaxOpen    uint16        `json:"max_open_connections"`
	Timeout    duration      `json:"timeout"`
	Queries    *sqlCollector `json:"query_config"`
}

// sqlCollector is a set of queries, in sql_exporter's own format.
type sqlCollector struct {
	Name        string      `json:"collector_name"`
	MinInterval string      `json:"min_interval,omitempty"`
	Metrics     []sqlMetric `json:"metrics"`
	Queries     []sqlQuery  `json:"queries,omitempty"`
}

type sqlMetric struct {
	Name         string            `json:"metric_name"`
	Type         string            `json:"type"`
	Help         string            `json:"help"`
	KeyLabels    []string          `json:"key_labels,omitempty"`
	StaticLabels map[string]string `json:"static_labels,omitempty"`
	ValueLabel   string            `json:"value_label,omitempty"`
	Values       []string          `json:"values,omitempty"`
	StaticValue  *float64          `json:"static_value,omitempty"`
	Timestamp    string            `json:"timestamp_value,omitempty"`
	Query        string            `json:"query,omitempty"`
	QueryRef     string            `json:"query_ref,omitempty"`
	Unprepared   bool              `json:"no_prepared_statement,omitempty"`
}

type sqlQuery struct {
	Name       string `json:"query_name"`
	Query      string `json:"query"`
	Unprepared bool   `json:"no_prepared_statement,omitempty"`
}

type sqlExporterFile struct {
	Global struct {
		Timeout model.Duration `json:"scrape_timeout"`
		MaxOpen uint16         `json:"max_connections"`
		MaxIdle uint16         `json:"max_idle_connections"`
	} `json:"global"`
	Target struct {
		Connection string   `json:"data_source_name"`
		Collectors []string `json:"collectors"`
	} `json:"target"`
	CollectorFiles []string `json:"collector_files"`
}

func (c *mssqlConfig) build(b *builder) {
	const key = "connection_string"
	if server := b.dialsURL(key, string(c.Connection), "sqlserver"); server != nil {
		b.run.Instance = server.Host
	}
	if c.MaxOpen == 0 || c.MaxIdle == 0 || c.Timeout == 0 {
		b.fail("", "has a zero for max_open_connections, max_idle_connections or timeout: raise or remove it")
	}

	var settings sqlExporterFile
	settings.Global.Timeout, settings.Global.MaxOpen, settings.Global.MaxIdle = model.Duration(c.Timeout), c.MaxOpen, c.MaxIdle
	// The exporter expands variables here, once. Written out, a password with a dollar sign would be logged in part.
	settings.Target.Connection = "${MSSQL_CONNECTION}"
	settings.Target.Collectors = []string{"*"}
	if c.Queries == nil {
		settings.CollectorFiles = []string{b.file("queries.yaml", mssqlQueries)}
	} else {
		c.Queries.check(b)
		settings.CollectorFiles = []string{b.yamlFile("queries.yaml", c.Queries)}
	}
	b.listen()
	b.privilege("", sentOnward)
	b.flag("config.file", b.yamlFile("sql_exporter.yaml", settings))
	b.toggle("config.enable-ping", false)
}

func (c *sqlCollector) check(b *builder) {
	if c.Name == "" || strings.Contains(c.Name, "/") {
		b.fail("query_config.collector_name", "must be a name without a slash")
	}
	if len(c.Metrics) == 0 {
		b.fail("query_config.metrics", "is required: list the metrics, or remove query_config")
	}
	named := map[string]bool{}
	for _, query := range c.Queries {
		named[query.Name] = true
	}
	for i, metric := range c.Metrics {
		at := fmt.Sprintf("query_config.metrics[%d]", i)
		if slices.Contains([]string{metric.Name, metric.Type, metric.Help}, "") {
			b.fail(at, "must have metric_name, type and help")
		}
		if (metric.Query == "") == (metric.QueryRef == "") || metric.QueryRef != "" && !named[metric.QueryRef] {
			b.fail(at, "must have either a query, or a query_ref that names one of query_config.queries")
		}
	}
}
