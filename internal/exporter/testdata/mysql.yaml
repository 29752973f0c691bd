{data_source_name: "u:hunter2@(localhost:1)/db?tls=preferred", enable_collectors: [slave_hosts, mysql.user], disable_collectors: [slave_status],
  lock_wait_timeout: 3, log_slow_filter: true, info_schema_processlist_min_time: 1, info_schema_processlist_processes_by_user: false,
  info_schema_processlist_processes_by_host: false, info_schema_tables_databases: a, perf_schema_eventsstatements_limit: 1,
  perf_schema_eventsstatements_time_limit: 1, perf_schema_eventsstatements_digtext_text_limit: 1, perf_schema_file_instances_filter: a,
  perf_schema_file_instances_remove_prefix: a, perf_schema_memory_events_remove_prefix: a, heartbeat_database: a, heartbeat_table: a,
  heartbeat_utc: true, mysql_user_privileges: true}
---
{data_source_name: "u:hunter2@unix(/none.sock)/", set_collectors: [heartbeat]}
---
data_source_name: "u@/"
enable_collectors: [auto_increment.columns, binlog_size, engine_innodb_status, engine_tokudb_status, heartbeat, info_schema.clientstats,
  info_schema.innodb_metrics, info_schema.innodb_tablespaces, info_schema.processlist, info_schema.replica_host,
  info_schema.rocksdb_perf_context, info_schema.schemastats, info_schema.tables, info_schema.tablestats, info_schema.userstats, mysql.user,
  perf_schema.eventsstatements, perf_schema.eventsstatementssum, perf_schema.eventswaits, perf_schema.file_events,
  perf_schema.file_instances, perf_schema.indexiowaits, perf_schema.memory_events, perf_schema.replication_applier_status_by_worker,
  perf_schema.replication_group_member_stats, perf_schema.replication_group_members, perf_schema.tableiowaits, perf_schema.tablelocks,
  slave_hosts, sys.user_summary]
