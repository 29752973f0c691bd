package exporter

var _ = register(Entry{
	Name: "oracledb", Job: "oracledb", State: Untested, Instance: "The host and port of `connection_string`",
	Image:    Image{"ghcr.io/iamseth/oracledb_exporter", "0.6.0"},
	Docs:     "`connection_string` defaults to the variable `DATA_SOURCE_NAME`. The image is built for amd64 alone.",
	defaults: func() config { return &oracledbConfig{MaxOpen: 10, QueryTimeout: 5} },
})

type oracledbConfig struct {
	Connection   secret `json:"connection_string"`
	MaxIdle      int    `json:"max_idle_connections" flag:"database.maxIdleConns"`
	MaxOpen      int    `json:"max_open_connections" flag:"database.maxOpenConns"`
	QueryTimeout int    `json:"query_timeout" flag:"query.timeout"`
}

func (c *oracledbConfig) build(b *builder) {
	const key = "connection_string"
	b.listen()
	b.privilege("", sentOnward)
	b.flag("default.metrics", "/default-metrics.toml")
	connection := b.orVariable(key, c.Connection, "DATA_SOURCE_NAME")
	if !b.require(key, string(connection), "oracle://user:password@host:port/service") {
		return
	}
	b.secretEnv("DATA_SOURCE_NAME", connection)
	if server := b.dialsURL(key, string(connection), "oracle"); server != nil {
		b.run.Instance = server.Hostname() + ":" + server.Port()
	}
}
