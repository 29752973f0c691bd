package exporter

import (
	"strconv"
	"strings"
)

var _ = register(Entry{
	Name: "github", Job: "github_exporter", State: Untested, Instance: "The host and port of `api_url`",
	Image: Image{"docker.io/githubexporter/github-exporter", "1.3.1"},
	Docs: "It cannot listen on loopback alone, so the pod's port 18080 serves the same metrics as " +
		"[its port 8080](../integrations.md#scraping-from-elsewhere), and a fixed page. A NetworkPolicy for the one should cover the other. " +
		"`github_repo_release_downloads` has gained the label `tag`. The image is built for amd64 alone. " + proxyDocs,
	defaults: func() config { return &githubConfig{URL: "https://api.github.com"} },
})

type githubConfig struct {
	URL           string   `json:"api_url" env:"API_URL"`
	Repositories  []string `json:"repositories"`
	Organizations []string `json:"organizations"`
	Users         []string `json:"users"`
	Token         secret   `json:"api_token"`
	TokenFile     file     `json:"api_token_file" env:"GITHUB_TOKEN_FILE"`
}

func (c *githubConfig) build(b *builder) {
	b.env("LISTEN_PORT", strconv.Itoa(int(b.run.Port)))
	b.privilege("", sentOnward)
	b.inheritProxy()
	if server := b.dialsURL("api_url", c.URL, "https", "http"); server != nil {
		b.run.Instance = server.Host
		if server.User != nil || server.RawQuery != "" {
			b.fail("api_url", "has a user or a query, which the exporter would log: use api_token")
		}
	}
	for name, items := range map[string][]string{"REPOS": c.Repositories, "ORGS": c.Organizations, "USERS": c.Users} {
		if len(items) > 0 {
			b.env(name, strings.Join(items, ", ")) // It splits only at a comma with a space.
		}
	}
	switch {
	case c.TokenFile != "":
		b.run.Credentials = true
		if c.Token != "" {
			b.note("api_token", "has no effect, as in the Grafana Agent, since api_token_file is set")
		}
	case c.Token != "":
		b.secretEnv("GITHUB_TOKEN", c.Token)
	}
}
