package exporter

import (
	"cmp"
	"net"
	"strconv"
	"strings"
	"time"
)

var _ = register(Entry{
	Name: "statsd", Job: "statsd_exporter", State: Tested, Instance: agentInstance,
	Image: Image{"quay.io/prometheus/statsd-exporter", "v0.31.0"},
	Docs:  "This version no longer takes `timer_type`, `buckets` and `quantiles` in a mapping, so Gleaner rewrites them to their successors.",
	defaults: func() config {
		return &statsdConfig{
			UDP: ":9125", TCP: ":9125", SocketMode: "755", CacheSize: 1000, CacheType: "lru", QueueSize: 10000, FlushThreshold: 1000,
			FlushInterval: duration(200 * time.Millisecond), DogStatsD: true, InfluxDB: true, Librato: true, SignalFX: true, RelayLength: 1400,
		}
	},
})

type statsdConfig struct {
	UDP        string `json:"listen_udp" flag:"statsd.listen-udp"`
	TCP        string `json:"listen_tcp" flag:"statsd.listen-tcp"`
	Unixgram   file   `json:"listen_unixgram" flag:"statsd.listen-unixgram"`
	SocketMode string `json:"unix_socket_mode" flag:"statsd.unixsocket-mode"`
	Mapping    *struct {
		Defaults struct {
			statsdOptions
			Unordered bool `json:"glob_disable_ordering,omitempty"`
		} `json:"defaults"`
		Mappings []statsdMapping `json:"mappings,omitempty"`
	} `json:"mapping_config"`
	ReadBuffer     int      `json:"read_buffer" flag:"statsd.read-buffer"`
	CacheSize      int      `json:"cache_size" flag:"statsd.cache-size"`
	CacheType      string   `json:"cache_type" flag:"statsd.cache-type"`
	QueueSize      uint     `json:"event_queue_size" flag:"statsd.event-queue-size"`
	FlushThreshold int      `json:"event_flush_threshold" flag:"statsd.event-flush-threshold"`
	FlushInterval  duration `json:"event_flush_interval" flag:"statsd.event-flush-interval"`
	DogStatsD      bool     `json:"parse_dogstatsd_tags" flag:"statsd.parse-dogstatsd-tags"`
	InfluxDB       bool     `json:"parse_influxdb_tags" flag:"statsd.parse-influxdb-tags"`
	Librato        bool     `json:"parse_librato_tags" flag:"statsd.parse-librato-tags"`
	SignalFX       bool     `json:"parse_signalfx_tags" flag:"statsd.parse-signalfx-tags"`
	Relay          string   `json:"relay_addr" flag:"statsd.relay.address"`
	RelayLength    uint     `json:"relay_packet_length" flag:"statsd.relay.packet-length"`
}

type statsdMapping struct {
	Match      string            `json:"match"`
	Name       string            `json:"name,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
	Honor      bool              `json:"honor_labels,omitempty"`
	Help       string            `json:"help,omitempty"`
	Action     string            `json:"action,omitempty"`
	MetricType string            `json:"match_metric_type,omitempty"`
	Scale      *float64          `json:"scale,omitempty"`
	statsdOptions
}

type statsdOptions struct {
	Observer  string         `json:"observer_type,omitempty"`
	MatchType string         `json:"match_type,omitempty"`
	TTL       duration       `json:"ttl,omitempty"`
	Summary   map[string]any `json:"summary_options,omitempty"`
	Histogram map[string]any `json:"histogram_options,omitempty"`
	Timer     string         `json:"timer_type,omitempty"`
	Buckets   []float64      `json:"buckets,omitempty"`
	Quantiles []any          `json:"quantiles,omitempty"`
}

// modernise moves the keys that the exporter has dropped to their successors.
func (o *statsdOptions) modernise() {
	move := func(into *map[string]any, name string, value any) {
		if *into == nil {
			*into = map[string]any{}
		}
		if (*into)[name] == nil {
			(*into)[name] = value
		}
	}
	if len(o.Buckets) > 0 {
		move(&o.Histogram, "buckets", o.Buckets)
	}
	if len(o.Quantiles) > 0 {
		move(&o.Summary, "quantiles", o.Quantiles)
	}
	o.Observer, o.Timer, o.Buckets, o.Quantiles = cmp.Or(o.Observer, o.Timer), "", nil, nil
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
		c.Mapping.Defaults.modernise()
		for i := range c.Mapping.Mappings {
			c.Mapping.Mappings[i].modernise()
		}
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
