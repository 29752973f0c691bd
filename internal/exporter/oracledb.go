package exporter

var _ = register(Entry{
	Name: "oracledb", Job: "oracledb", State: Untested, Instance: "The host and port of `connection_string`",
	Image: Image{"ghcr.io/iamseth/oracledb_exporter", "0.6.0"},
	Docs: "`connection_string` is required. Where the Grafana Agent took it from the environment, write `${DATA_SOURCE_NAME}`. " +
		"The image is built for amd64 alone.",
	defaults: func() config { return &oracledbConfig{MaxOpen: 10, QueryTimeout: 5} },
})

type oracledbConfig struct {
	Connection   secret `json:"connection_string" env:"DATA_SOURCE_NAME"`
	MaxIdle      int    `json:"max_idle_connections" flag:"database.maxIdleConns"`
	MaxOpen      int    `json:"max_open_connections" flag:"database.maxOpenConns"`
	QueryTimeout int    `json:"query_timeout" flag:"query.timeout"`
}

func (c *oracledbConfig) build(b *builder) {
	const key = "connection_string"
	b.listen()
	b.privilege("", sentOnward)
	b.flag("default.metrics", "/default-metrics.toml")
	if !b.require(key, string(c.Connection), "oracle://user:password@host:port/service, or to ${DATA_SOURCE_NAME}") {
		return
	}
	if server := b.dialsURL(key, string(c.Connection), "oracle"); server != nil {
		b.run.Instance = server.Hostname() + ":" + server.Port()
	}
}
