package exporter

import (
	"net/url"
	"strings"
	"time"
)

var _ = register(Entry{
	Name: "redis", Job: "redis_exporter", State: Tested, Instance: "`redis_addr`, without user and password", goFlags: true,
	Image: Image{"quay.io/oliver006/redis_exporter", "v1.99.0"},
	Docs: "`redis_password_file` must be a file of `spec.secrets`, since the exporter takes a lone password only from its environment. " +
		"`max_distinct_key_groups` is applied, which it was not in the Grafana Agent.",
	defaults: func() config {
		return &redisConfig{
			Namespace: "redis", ConfigCommand: "CONFIG", Timeout: duration(15 * time.Second),
			ClientName: true, BatchSize: 10000, MaxKeyGroups: 100, KeyValues: true,
		}
	},
})

type redisConfig struct {
	ExporterMetrics bool     `json:"include_exporter_metrics"`
	Address         secret   `json:"redis_addr"`
	User            string   `json:"redis_user" flag:"redis.user"`
	Password        secret   `json:"redis_password" env:"REDIS_PASSWORD"`
	PasswordFile    file     `json:"redis_password_file"`
	PasswordMap     file     `json:"redis_password_map_file" flag:"redis.password-file"`
	Namespace       string   `json:"namespace" flag:"namespace"`
	ConfigCommand   secret   `json:"config_command" env:"REDIS_EXPORTER_CONFIG_COMMAND"`
	Keys            string   `json:"check_keys" flag:"check-keys"`
	KeyGroups       string   `json:"check_key_groups" flag:"check-key-groups"`
	BatchSize       int64    `json:"check_key_groups_batch_size" flag:"check-keys-batch-size"`
	MaxKeyGroups    int64    `json:"max_distinct_key_groups" flag:"max-distinct-key-groups"`
	SingleKeys      string   `json:"check_single_keys" flag:"check-single-keys"`
	Streams         string   `json:"check_streams" flag:"check-streams"`
	SingleStreams   string   `json:"check_single_streams" flag:"check-single-streams"`
	KeyValues       bool     `json:"export_key_values"`
	CountKeys       string   `json:"count_keys" flag:"count-keys"`
	Scripts         string   `json:"script_path" flag:"script"`
	Timeout         duration `json:"connection_timeout" flag:"connection-timeout"`
	KeyFile         file     `json:"tls_client_key_file" flag:"tls-client-key-file"`
	CertFile        file     `json:"tls_client_cert_file" flag:"tls-client-cert-file"`
	CAFile          file     `json:"tls_ca_cert_file" flag:"tls-ca-cert-file"`
	ClientName      bool     `json:"set_client_name" flag:"set-client-name"`
	Tile38          bool     `json:"is_tile38" flag:"is-tile38"`
	Cluster         bool     `json:"is_cluster" flag:"is-cluster"`
	ClientList      bool     `json:"export_client_list" flag:"export-client-list"`
	ClientPort      bool     `json:"export_client_port" flag:"export-client-port"`
	RedisOnly       bool     `json:"redis_metrics_only" flag:"redis-only-metrics"`
	Ping            bool     `json:"ping_on_connect" flag:"ping-on-connect"`
	System          bool     `json:"incl_system_metrics" flag:"include-system-metrics"`
	Insecure        bool     `json:"skip_tls_verification" flag:"skip-tls-verification"`
}

func (c *redisConfig) build(b *builder) {
	b.listen()
	b.toggle("disable-scrape-endpoint", true)
	b.toggle("disable-exporting-key-values", !c.KeyValues)
	if c.ExporterMetrics {
		b.note("include_exporter_metrics", "has no effect: the exporter has no series about its HTTP handler")
	}
	if b.require("redis_addr", string(c.Address), "the server's host:port or URL") {
		c.server(b)
	}
	if c.Cluster {
		b.privilege("is_cluster", "dials the nodes that the server names")
	}
	for script := range strings.FieldsFuncSeq(c.Scripts, func(r rune) bool { return r == ',' }) {
		b.reads("script_path", script)
	}
	if (c.KeyFile == "") != (c.CertFile == "") {
		b.fail("tls_client_key_file", "goes with tls_client_cert_file: set both or neither")
	}
	if c.PasswordMap != "" && (c.Password != "" || c.PasswordFile != "") {
		b.fail("redis_password_map_file", "is set beside another password: remove one")
	}
	if c.PasswordFile != "" {
		c.passwordFromFile(b)
	}
}

func (c *redisConfig) server(b *builder) {
	const key, variable = "redis_addr", "REDIS_ADDR"
	address := string(c.Address)
	if socket, is := strings.CutPrefix(address, "unix://"); is && !strings.Contains(socket, "@") {
		b.run.Instance = address
		b.secretEnv(variable, c.Address)
		b.reads(key, socket)
		return
	}
	scheme := ""
	if !strings.Contains(address, "://") {
		scheme = "redis://"
	}
	server := b.dialsURL(key, scheme+address, "redis", "rediss", "valkey", "valkeys", "tcp")
	if server == nil {
		return
	}
	if server.Scheme == "tcp" && address != "tcp://"+server.Host {
		b.fail(key, "has more than a host and port after tcp://, which the exporter would show in a label: begin it with redis://")
	}
	// The exporter logs its address, and masks only a password that follows a scheme and a colon.
	// A lone user is a password too.
	if _, has := server.User.Password(); !has && server.User != nil {
		server.User = url.UserPassword("", server.User.Username())
	}
	if server.RawQuery != "" || server.Fragment != "" {
		b.note(key, "has a query or fragment, which has no effect, as in the Grafana Agent")
		server.RawQuery, server.Fragment = "", ""
	}
	b.secretEnv(variable, secret(server.String()))
	server.User = nil
	b.run.Instance = strings.TrimPrefix(server.String(), scheme)
}

func (c *redisConfig) passwordFromFile(b *builder) {
	b.run.Credentials = true
	if b.ReadFile != nil {
		if password, found := b.ReadFile(string(c.PasswordFile)); found {
			b.secretEnv("REDIS_PASSWORD", secret(strings.TrimSpace(password)))
			return
		}
	}
	b.fail("redis_password_file", "is not a file of spec.secrets: list its Secret there, or use redis_password_map_file")
}
