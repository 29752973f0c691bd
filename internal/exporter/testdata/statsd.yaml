{listen_udp: ":8125", listen_tcp: "", listen_unixgram: statsd.sock, unix_socket_mode: "700", read_buffer: 4096, cache_size: 5, cache_type: random,
  event_queue_size: 5, event_flush_threshold: 5, event_flush_interval: 1s, parse_dogstatsd_tags: false, parse_influxdb_tags: false,
  parse_librato_tags: false, parse_signalfx_tags: false, relay_addr: "127.0.0.1:1", relay_packet_length: 500,
  mapping_config: {defaults: {ttl: 1m, quantiles: [{quantile: 0.5, error: 0.05}]},
    mappings: [{match: "a.*", name: a, labels: {part: $1}, timer_type: histogram, buckets: [1, 2.5], match_metric_type: timer,
      histogram_options: {native_histogram_bucket_factor: 1.5, native_histogram_max_buckets: 9}},
      {match: "b(.*)", match_type: regex, name: b, help: c, honor_labels: true, scale: 0.001, ttl: 1d, observer_type: summary, buckets: [1],
        summary_options: {max_age: 30s, age_buckets: 3, buf_cap: 9}},
      {match: "c.*", name: dropped, action: drop}]}}
