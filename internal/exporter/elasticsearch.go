package exporter

import "time"

var _ = register(Entry{
	Name: "elasticsearch", Job: "elasticsearch_exporter", State: Untested, Instance: "The host and port of `address`",
	Image: Image{"quay.io/prometheuscommunity/elasticsearch-exporter", "v1.11.0"},
	Docs: "The Grafana Agent had version 1.5, and its changelog lists the series that have changed since. " +
		"`basic_auth.username_file` and `password_file` are read at start, by the image's `/bin/sh`. " + proxyDocs,
	defaults: func() config {
		return &elasticsearchConfig{
			Address: "http://localhost:9200", Timeout: duration(5 * time.Second), Node: "_local",
			ClusterInfoInterval: duration(5 * time.Minute), Aliases: true,
		}
	},
})

type elasticsearchConfig struct {
	Address             secret            `json:"address"`
	Timeout             duration          `json:"timeout" flag:"es.timeout"`
	All                 bool              `json:"all" flag:"es.all"`
	Node                string            `json:"node" flag:"es.node"`
	Indices             bool              `json:"indices" flag:"es.indices"`
	IndicesSettings     bool              `json:"indices_settings" flag:"es.indices_settings"`
	ClusterSettings     bool              `json:"cluster_settings" flag:"collector.clustersettings"`
	Shards              bool              `json:"shards" flag:"es.shards"`
	Aliases             bool              `json:"aliases" flag:"es.aliases"`
	Snapshots           bool              `json:"snapshots" flag:"collector.snapshots"`
	ClusterInfoInterval duration          `json:"clusterinfo_interval" flag:"es.clusterinfo.interval"`
	CA                  file              `json:"ca" flag:"es.ca"`
	ClientKey           file              `json:"client_private_key" flag:"es.client-private-key"`
	ClientCert          file              `json:"client_cert" flag:"es.client-cert"`
	Insecure            bool              `json:"ssl_skip_verify" flag:"es.ssl-skip-verify"`
	DataStream          bool              `json:"data_stream" flag:"collector.data-stream"`
	SLM                 bool              `json:"slm" flag:"collector.slm"`
	BasicAuth           elasticsearchAuth `json:"basic_auth"`
}

type elasticsearchAuth struct {
	Username     string `json:"username"`
	UsernameFile file   `json:"username_file" env:"ES_USERNAME_FILE"`
	Password     secret `json:"password"`
	PasswordFile file   `json:"password_file" env:"ES_PASSWORD_FILE"`
}

// elasticsearchLogin reads the files of basic_auth, since the exporter takes a login only from its
// environment or its command line.
const elasticsearchLogin = `set -e
[ -z "$ES_USERNAME_FILE" ] || ES_USERNAME=$(cat <"$ES_USERNAME_FILE")
[ -z "$ES_PASSWORD_FILE" ] || ES_PASSWORD=$(cat <"$ES_PASSWORD_FILE")
export ES_USERNAME ES_PASSWORD
exec "$0" "$@"`

func (c *elasticsearchConfig) build(b *builder) {
	b.listen()
	b.inheritProxy()
	b.privilege("", sentOnward)
	server := b.dialsURL("address", string(c.Address), "http", "https")
	if server == nil {
		return
	}
	if server.RawQuery != "" || server.Fragment != "" {
		b.fail("address", "has a query or fragment, which would show on a command line and in labels: remove it")
	}
	switch {
	case c.BasicAuth != elasticsearchAuth{}:
		if server.User != nil {
			b.fail("address", "has a user, and basic_auth is set: remove one")
		}
		c.BasicAuth.build(b, "basic_auth")
	case server.User != nil:
		password, _ := server.User.Password()
		elasticsearchAuth{Username: server.User.Username(), Password: secret(password)}.build(b, "address")
	}
	server.User = nil
	b.flag("es.uri", server.String())
	b.run.Instance = server.Host
}

func (a elasticsearchAuth) build(b *builder, key string) {
	if (a.Username == "") == (a.UsernameFile == "") || (a.Password == "") == (a.PasswordFile == "") {
		b.fail(key, "must have one user name and one password: add what is missing, or remove what is there twice")
	}
	if a.Username != "" {
		b.secretEnv("ES_USERNAME", secret(a.Username))
	}
	if a.Password != "" {
		b.secretEnv("ES_PASSWORD", a.Password)
	}
	if a.UsernameFile != "" || a.PasswordFile != "" {
		b.run.Credentials = true
		b.run.Command = []string{"/bin/sh", "-c", elasticsearchLogin, "/bin/elasticsearch_exporter"}
	}
}
