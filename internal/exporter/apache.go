package exporter

var _ = register(Entry{
	Name: "apache_http", Job: "apache_http", State: Tested, Instance: "the host of `scrape_uri`", jobYields: true,
	Image:    Image{"docker.io/lusotycoon/apache-exporter", "v0.12.0"},
	Docs:     "When a request fails, the exporter logs the query of `scrape_uri`, though not its password.",
	defaults: func() config { return &apacheConfig{URI: "http://localhost/server-status?auto"} },
})

type apacheConfig struct {
	URI      secret `json:"scrape_uri"`
	Host     string `json:"host_override" flag:"host_override"`
	Insecure bool   `json:"insecure" flag:"insecure"`
}

func (c *apacheConfig) build(b *builder) {
	b.flag("telemetry.address", b.address())
	uri := b.dialsURL("scrape_uri", string(c.URI), "http", "https")
	if uri == nil {
		return
	}
	b.privilege("scrape_uri", sentOnward)
	b.run.Instance = uri.Host
	b.run.Credentials = uri.User != nil || uri.RawQuery != "auto"
	if b.run.Credentials {
		b.flag("log.level", "warn") // At info it logs the whole URL.
	}
	// The exporter has only a flag for this, but reads further arguments from a file, one a line. A URL has no line break.
	b.run.Args = append(b.run.Args, "@"+b.file("arguments", "--scrape_uri="+string(c.URI)+"\n"))
}
