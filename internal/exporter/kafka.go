package exporter

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

var _ = register(Entry{
	Name: "kafka", Job: "kafka_exporter", State: Untested, Instance: "The only one of `kafka_uris`; with several, `instance` is required",
	Image: Image{"docker.io/danielqsj/kafka-exporter", "v1.9.0"},
	Docs: "The Grafana Agent had a fork of this exporter. A group's lag keeps the fork's names, such as " +
		"`kafka_consumergroup_uncommitted_offsets`. The fork's estimates of lag in time, `kafka_consumer_lag_*`, are gone.",
	defaults: func() config {
		return &kafkaConfig{
			SASLHandshake: true, Version: "2.0.0", MetadataRefresh: duration(time.Minute), Concurrent: true,
			OffsetShowAll: true, TopicWorkers: 100, Topics: ".*", TopicsExclude: "^$", Groups: ".*", GroupsExclude: "^$",
		}
	},
})

type kafkaConfig struct {
	Brokers         []string `json:"kafka_uris" flag:"kafka.server"`
	SASL            bool     `json:"use_sasl" flag:"sasl.enabled"`
	SASLHandshake   bool     `json:"use_sasl_handshake" flag:"sasl.handshake"`
	Username        string   `json:"sasl_username" flag:"sasl.username"`
	Password        secret   `json:"sasl_password" env:"SASL_USER_PASSWORD"`
	Mechanism       string   `json:"sasl_mechanism"`
	NoPAFXFast      bool     `json:"sasl_disable_pafx_fast" flag:"sasl.disable-PA-FX-FAST"`
	TLS             bool     `json:"use_tls" flag:"tls.enabled"`
	ServerName      string   `json:"tls_server_name" flag:"tls.server-name"`
	CAFile          file     `json:"ca_file" flag:"tls.ca-file"`
	CertFile        file     `json:"cert_file" flag:"tls.cert-file"`
	KeyFile         file     `json:"key_file" flag:"tls.key-file"`
	Insecure        bool     `json:"insecure_skip_verify" flag:"tls.insecure-skip-tls-verify"`
	Version         string   `json:"kafka_version" flag:"kafka.version"`
	ZooKeeperLag    bool     `json:"use_zookeeper_lag" flag:"use.consumelag.zookeeper"`
	ZooKeepers      []string `json:"zookeeper_uris" flag:"zookeeper.server"`
	Labels          string   `json:"kafka_cluster_name" flag:"kafka.labels"`
	MetadataRefresh duration `json:"metadata_refresh_interval" flag:"refresh.metadata"`
	ServiceName     string   `json:"gssapi_service_name" flag:"sasl.service-name"`
	KerberosConfig  file     `json:"gssapi_kerberos_config_path" flag:"sasl.kerberos-config-path"`
	Realm           string   `json:"gssapi_realm" flag:"sasl.realm"`
	KeyTab          file     `json:"gssapi_key_tab_path" flag:"sasl.keytab-path"`
	KerberosAuth    string   `json:"gssapi_kerberos_auth_type" flag:"sasl.kerberos-auth-type"`
	OffsetShowAll   bool     `json:"offset_show_all" flag:"offset.show-all"`
	TopicWorkers    uint16   `json:"topic_workers" flag:"topic.workers"`
	Concurrent      bool     `json:"allow_concurrency" flag:"concurrent.enable"`
	CreateTopics    bool     `json:"allow_auto_topic_creation" flag:"kafka.allow-auto-topic-creation"`
	MaxOffsets      int      `json:"max_offsets" note:"the exporter has no kafka_consumer_lag_* series"`
	PruneInterval   int      `json:"prune_interval_seconds" note:"the exporter has no kafka_consumer_lag_* series"`
	Topics          pattern  `json:"topics_filter_regex" flag:"topic.filter"`
	TopicsExclude   pattern  `json:"topics_exclude_regex" flag:"topic.exclude"`
	Groups          pattern  `json:"groups_filter_regex" flag:"group.filter"`
	GroupsExclude   pattern  `json:"groups_exclude_regex" flag:"group.exclude"`
}

func (c *kafkaConfig) build(b *builder) {
	b.listen()
	b.privilege("", sentOnward)
	b.run.Renames = map[string]string{
		"kafka_consumergroup_lag":                    "kafka_consumergroup_uncommitted_offsets",
		"kafka_consumergroup_lag_sum":                "kafka_consumergroup_uncommitted_offsets_sum",
		"kafka_consumergroupzookeeper_lag_zookeeper": "kafka_consumergroupzookeeper_uncommitted_offsets_zookeeper",
	}
	kafkaServers(b, "kafka_uris", c.Brokers)
	if c.ZooKeeperLag || len(c.ZooKeepers) > 0 {
		kafkaServers(b, "zookeeper_uris", c.ZooKeepers)
	}
	if len(c.Brokers) == 1 {
		b.run.Instance = c.Brokers[0]
	} else if len(c.Brokers) > 1 {
		b.require("instance", b.common.Instance, "a name for the cluster, since kafka_uris has several brokers")
	}
	if c.Labels != "" && !strings.Contains(c.Labels, "=") {
		b.note("kafka_cluster_name", "has no effect, as in the Grafana Agent: write label=value, or use extra_labels")
	}
	c.login(b)
}

func kafkaServers(b *builder, key string, addresses []string) {
	b.requireList(key, addresses, "each server's host:port")
	for i, address := range addresses {
		if at := fmt.Sprintf("%s[%d]", key, i); strings.ContainsAny(address, "@/") {
			b.fail(at, "has a scheme, a user or a path: write host:port")
		} else {
			b.dials(at, address)
		}
	}
}

func (c *kafkaConfig) login(b *builder) {
	if !c.SASL {
		if c.Username != "" || c.Password != "" || c.Mechanism != "" {
			b.note("use_sasl", "is not true, so the sasl_ keys have no effect")
		}
		return
	}
	mechanism := strings.ToLower(cmp.Or(c.Mechanism, "plain"))
	b.oneOf("sasl_mechanism", mechanism, "plain", "scram-sha256", "scram-sha512", "gssapi")
	b.flag("sasl.mechanism", mechanism)
	b.require("sasl_username", c.Username, "the user's name")
	if mechanism != "gssapi" || c.KerberosAuth != "keytabAuth" {
		b.require("sasl_password", string(c.Password), "the user's password")
	}
}
