{data_source_name: "u:hunter2@(localhost:1)/db?tls=preferred", enable_collectors: [slave_hosts, mysql.user], disable_collectors: [slave_status],
  lock_wait_timeout: 3, log_slow_filter: true, info_schema_processlist_min_time: 1, info_schema_processlist_processes_by_user: false,
  info_schema_processlist_processes_by_host: false, info_schema_tables_databases: a, perf_schema_eventsstatements_limit: 1,
  perf_schema_eventsstatements_time_limit: 1, perf_schema_eventsstatements_digtext_text_limit: 1, perf_schema_file_instances_filter: a,
  perf_schema_file_instances_remove_prefix: a, perf_schema_memory_events_remove_prefix: a, heartbeat_database: a, heartbeat_table: a,
  heartbeat_utc: true, mysql_user_privileges: true}
---
{data_source_name: "u:hunter2@unix(/none.sock)/", set_collectors: [heartbeat]}
