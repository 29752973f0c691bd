{include_exporter_metrics: true, redis_addr: "redis://u:hunter2@localhost:1", redis_user: u, redis_password: hunter2, namespace: r,
  config_command: hunter2, check_keys: a, check_key_groups: a, check_key_groups_batch_size: 5, max_distinct_key_groups: 5,
  check_single_keys: a, check_streams: a, check_single_streams: a, export_key_values: false, count_keys: a, connection_timeout: 1s,
  set_client_name: false, is_tile38: true, is_cluster: true, export_client_list: true, export_client_port: true,
  redis_metrics_only: true, ping_on_connect: true, incl_system_metrics: true, skip_tls_verification: true}
---
{redis_addr: "localhost:1", redis_password_map_file: /map, script_path: "/a,/b", tls_client_key_file: /key, tls_client_cert_file: /cert, tls_ca_cert_file: /ca}
