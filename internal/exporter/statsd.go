package exporter

import (
	"net"
	"strconv"
	"strings"
	"time"
)

var _ = register(Entry{
	Name: "statsd", Job: "statsd_exporter", State: Tested, Instance: agentInstance,
	Image: Image{"quay.io/prometheus/statsd-exporter", "v0.31.0"},
	Docs:  "This version no longer takes `timer_type`, `buckets`, `quantiles` and `match_metric_type: timer` in a mapping, so Gleaner rewrites them to their successors.",
	defaults: func() config {
		return &statsdConfig{
			UDP: ":9125", TCP: ":9125", SocketMode: "755", CacheSize: 1000, CacheType: "lru", QueueSize: 10000, FlushThreshold: 1000,
			FlushInterval: duration(200 * time.Millisecond), DogStatsD: true, InfluxDB: true, Librato: true, SignalFX: true, RelayLength: 1400,
		}
	},
})

type statsdConfig struct {
	UDP            string          `json:"listen_udp" flag:"statsd.listen-udp"`
	TCP            string          `json:"listen_tcp" flag:"statsd.listen-tcp"`
	Unixgram       file            `json:"listen_unixgram" flag:"statsd.listen-unixgram"`
	SocketMode     string          `json:"unix_socket_mode" flag:"statsd.unixsocket-mode"`
	Mapping        *statsdMappings `json:"mapping_config"`
	ReadBuffer     int             `json:"read_buffer" flag:"statsd.read-buffer"`
	CacheSize      int             `json:"cache_size" flag:"statsd.cache-size"`
	CacheType      string          `json:"cache_type" flag:"statsd.cache-type"`
	QueueSize      uint            `json:"event_queue_size" flag:"statsd.event-queue-size"`
	FlushThreshold int             `json:"event_flush_threshold" flag:"statsd.event-flush-threshold"`
	FlushInterval  duration        `json:"event_flush_interval" flag:"statsd.event-flush-interval"`
	DogStatsD      bool            `json:"parse_dogstatsd_tags" flag:"statsd.parse-dogstatsd-tags"`
	InfluxDB       bool            `json:"parse_influxdb_tags" flag:"statsd.parse-influxdb-tags"`
	Librato        bool            `json:"parse_librato_tags" flag:"statsd.parse-librato-tags"`
	SignalFX       bool            `json:"parse_signalfx_tags" flag:"statsd.parse-signalfx-tags"`
	Relay          string          `json:"relay_addr" flag:"statsd.relay.address"`
	RelayLength    uint            `json:"relay_packet_length" flag:"statsd.relay.packet-length"`
}

func (c *statsdConfig) build(b *builder) {
	statsdPort(b, "listen_udp", c.UDP, "UDP")
	statsdPort(b, "listen_tcp", c.TCP, "TCP")
	b.listen()
	b.oneOf("cache_type", c.CacheType, "lru", "random")
	if c.UDP == "" && c.TCP == "" && c.Unixgram == "" {
		b.fail("listen_udp", "is empty, as are listen_tcp and listen_unixgram: set one")
	}
	if c.Relay != "" {
		b.privilege("relay_addr", "sends datagrams to an address of its choice")
	}
	if c.Mapping != nil {
		c.Mapping.modernise(b)
		b.flag("statsd.mapping-config", b.yamlFile("mapping.yaml", c.Mapping))
	}
}

func statsdPort(b *builder, key, address, protocol string) {
	if address == "" {
		return
	}
	_, text, _ := net.SplitHostPort(address)
	port, _ := strconv.ParseUint(text, 10, 16)
	switch {
	case !isPort(text):
		b.fail(key, "has no valid port: write :9125, or nothing to turn it off")
	case protocol == "TCP" && port == SidecarPort:
		b.fail(key, "has the collector's port: choose another")
	case protocol == "TCP" && int32(port) == b.run.Port:
		b.run.Port++
	}
	b.run.DataPorts = append(b.run.DataPorts, DataPort{"statsd-" + strings.ToLower(protocol), int32(port), protocol})
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}
