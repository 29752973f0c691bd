package exporter

import (
	"strings"
	"time"
)

var _ = register(Entry{
	Name: "consul", Job: "consul_exporter", State: Untested, Instance: "The host and port of `server`",
	Image: Image{"quay.io/prometheus/consul-exporter", "v0.13.0"},
	Docs:  "An ACL token comes from `CONSUL_HTTP_TOKEN` in the environment of the agent's container.",
	defaults: func() config {
		return &consulConfig{
			Server: "http://localhost:8500", Timeout: duration(500 * time.Millisecond),
			AllowStale: true, KVFilter: ".*", HealthSummary: true,
		}
	},
})

type consulConfig struct {
	Server            secret   `json:"server"`
	CAFile            file     `json:"ca_file" flag:"consul.ca-file"`
	CertFile          file     `json:"cert_file" flag:"consul.cert-file"`
	KeyFile           file     `json:"key_file" flag:"consul.key-file"`
	ServerName        string   `json:"server_name" flag:"consul.server-name"`
	Timeout           duration `json:"timeout" flag:"consul.timeout"`
	Insecure          bool     `json:"insecure_skip_verify" flag:"consul.insecure"`
	RequestLimit      uint16   `json:"concurrent_request_limit" flag:"consul.request-limit"`
	AllowStale        bool     `json:"allow_stale" flag:"consul.allow_stale"`
	RequireConsistent bool     `json:"require_consistent" flag:"consul.require_consistent"`
	KVPrefix          string   `json:"kv_prefix" flag:"kv.prefix"`
	KVFilter          pattern  `json:"kv_filter" flag:"kv.filter"`
	HealthSummary     bool     `json:"generate_health_summary" flag:"consul.health-summary"`
}

func (c *consulConfig) build(b *builder) {
	b.listen()
	b.run.CloudIdentity = true // For CONSUL_HTTP_TOKEN.
	b.privilege("", sentOnward)
	text := string(c.Server)
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	server := b.dialsURL("server", text, "http", "https")
	if server == nil {
		return
	}
	if server.User != nil || server.RawQuery != "" || strings.Trim(server.Path, "/") != "" {
		b.note("server", "has a user, a path or a query, which has no effect, as in the Grafana Agent")
	}
	b.flag("consul.server", server.Scheme+"://"+server.Host)
	b.run.Instance = server.Host
}
