package exporter

import (
	"net/url"
	"regexp"
)

var _ = register(Entry{
	Name: "apache_http", Job: "apache_http", State: Tested, Instance: "the host of `scrape_uri`", jobYields: true,
	Image: Image{"docker.io/lusotycoon/apache-exporter", "v0.12.0"},
	Docs: "When a request fails, the exporter logs all of `scrape_uri` but its password. A note warns of a query with more than " +
		"`auto`, `refresh` and `notable`, and of a user with no password, as either may be a token.",
	defaults: func() config { return &apacheConfig{URI: "http://localhost/server-status?auto"} },
})

// apacheQuery has only the parameters of mod_status.
var apacheQuery = regexp.MustCompile(`^((auto=?|notable|refresh(=\d*)?)(&|$))*$`)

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
	if mayHoldToken(uri) {
		b.note("scrape_uri", "is logged, but for its password, when a request fails: if its query or user is a credential, use user:password@ instead")
	}
	// The exporter has only a flag for this, but reads further arguments from a file, one a line. A URL has no line break.
	b.run.Args = append(b.run.Args, "@"+b.file("arguments", "--scrape_uri="+string(c.URI)+"\n"))
}

// mayHoldToken looks at the parts of a URL that Go's HTTP client leaves unmasked in an error.
func mayHoldToken(uri *url.URL) bool {
	password, _ := uri.User.Password()
	return uri.User.Username() != "" && password == "" || !apacheQuery.MatchString(uri.RawQuery)
}
