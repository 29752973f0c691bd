package exporter

import (
	"slices"
	"strings"
)

var _ = register(Entry{
	Name: "mongodb", Job: "mongodb_exporter", State: Untested, Instance: "The host and port of `mongodb_uri`",
	Image:    Image{"docker.io/percona/mongodb_exporter", "0.53.0"},
	Docs:     "Every collector is on, in compatible mode, as in the Grafana Agent. That had version 0.39, with fewer collectors.",
	defaults: func() config { return &mongodbConfig{Direct: true} },
})

type mongodbConfig struct {
	URI         secret `json:"mongodb_uri"`
	Direct      bool   `json:"direct_connect" flag:"mongodb.direct-connect"`
	Discovering bool   `json:"discovering_mode" flag:"discovering-mode"`
	WebConfig   string `json:"tls_basic_auth_config_path" note:"it is for the exporter's own port, which is on loopback"`
}

func (c *mongodbConfig) build(b *builder) {
	const key = "mongodb_uri"
	b.listen()
	b.toggle("collect-all", true)
	b.toggle("compatible-mode", true)
	// The variable is a list of URIs, split at commas.
	b.secretEnv("MONGODB_URI", secret(strings.ReplaceAll(string(c.URI), ",", `\,`)))
	server := b.dialsURL(key, string(c.URI), "mongodb", "mongodb+srv")
	if server == nil {
		return
	}
	b.run.Instance = server.Host
	if !harmlessToMongoDB(server.RawQuery) {
		b.privilege(key, "has an option that may name a file, an identity or another server")
	}
	if !c.Direct {
		b.privilege("direct_connect", sentOnward)
	} else if server.Scheme == "mongodb+srv" || strings.Contains(server.Host, ",") {
		b.fail(key, "names several servers: name one, or set direct_connect to false")
	}
}

func harmlessToMongoDB(options string) bool {
	harmless := []string{
		"appname", "authsource", "compressors", "connecttimeoutms", "maxpoolsize", "readpreference",
		"retryreads", "retrywrites", "serverselectiontimeoutms", "ssl", "tls", "tlsinsecure", "w",
	}
	for option := range strings.FieldsFuncSeq(options, func(r rune) bool { return r == '&' || r == ';' }) {
		if name, _, _ := strings.Cut(option, "="); !slices.Contains(harmless, strings.ToLower(name)) {
			return false
		}
	}
	return true
}
