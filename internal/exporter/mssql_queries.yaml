# The mssql integration's series, for sql_exporter. Their names and labels are the Grafana Agent's.
collector_name: mssql_standard
metrics:
  - metric_name: mssql_local_time_seconds
    type: gauge
    help: The server's clock, in seconds since 1970.
    query_ref: clock
    values: [seconds]
  - metric_name: mssql_connections
    type: gauge
    help: Sessions, by their current database.
    query_ref: sessions
    key_labels: [db]
    values: [sessions]
  - metric_name: mssql_deadlocks_total
    type: counter
    help: Lock requests that ended in a deadlock.
    query_ref: counters
    values: [deadlocks]
  - metric_name: mssql_user_errors_total
    type: counter
    help: Errors that users caused.
    query_ref: counters
    values: [user_errors]
  - metric_name: mssql_kill_connection_errors_total
    type: counter
    help: Errors so severe that the connection was closed.
    query_ref: counters
    values: [fatal_errors]
  - metric_name: mssql_page_life_expectancy_seconds
    type: gauge
    help: How long an unused page stays in the buffer pool.
    query_ref: counters
    values: [page_life]
  - metric_name: mssql_batch_requests_total
    type: counter
    help: Batches of commands received.
    query_ref: counters
    values: [batches]
  - metric_name: mssql_buffer_cache_hit_ratio
    type: gauge
    help: The percentage of pages that were found in the buffer pool.
    query_ref: counters
    values: [hit_percent]
  - metric_name: mssql_checkpoint_pages_sec
    type: gauge
    help: Pages that checkpoints have written.
    query_ref: counters
    values: [checkpoint_pages]
  - metric_name: mssql_log_growths_total
    type: counter
    help: Times that a database's transaction log has grown.
    query_ref: logs
    key_labels: [db]
    values: [growths]
  - metric_name: mssql_io_stall_seconds_total
    type: counter
    help: Time spent waiting for a database's files.
    query_ref: files
    key_labels: [db]
    value_label: operation
    values: [read, write]
  - metric_name: mssql_resident_memory_bytes
    type: gauge
    help: The server's working set.
    query_ref: process
    values: [resident]
  - metric_name: mssql_virtual_memory_bytes
    type: gauge
    help: The server's committed address space.
    query_ref: process
    values: [committed_space]
  - metric_name: mssql_available_commit_memory_bytes
    type: gauge
    help: Memory that the server could still commit.
    query_ref: process
    values: [committable]
  - metric_name: mssql_memory_utilization_percentage
    type: gauge
    help: The working set's share of committed memory, in percent.
    query_ref: process
    values: [resident_percent]
  - metric_name: mssql_page_fault_count_total
    type: counter
    help: The server's page faults.
    query_ref: process
    values: [faults]
  - metric_name: mssql_server_total_memory_bytes
    type: gauge
    help: Memory that the memory manager has committed.
    query_ref: manager
    values: [total_bytes]
  - metric_name: mssql_server_target_memory_bytes
    type: gauge
    help: Memory that the memory manager aims to commit.
    query_ref: manager
    values: [target_bytes]
  - metric_name: mssql_os_memory
    type: gauge
    help: The machine's physical memory, in bytes.
    query_ref: machine_memory
    value_label: state
    values: [used, available]
  - metric_name: mssql_os_page_file
    type: gauge
    help: The machine's page file, in bytes.
    query_ref: machine_page_file
    value_label: state
    values: [used, available]
queries:
  - query_name: clock
    query: select datediff(second, '1970-01-01T00:00:00', sysutcdatetime()) as [seconds]
  - query_name: sessions
    query: |
      select [db], count(*) as [sessions]
      from (select coalesce(db_name(dbid), '') as [db] from sys.sysprocesses) as s
      group by [db]
  # Objects are matched by their ends, since a named instance has a prefix of its own.
  - query_name: counters
    query: |
      select
        max(case when c = 'Number of Deadlocks/sec' and i = '_Total' then v else 0 end) as [deadlocks],
        max(case when c = 'Errors/sec' and i = 'User Errors' then v else 0 end) as [user_errors],
        max(case when c = 'Errors/sec' and i = 'Kill Connection Errors' then v else 0 end) as [fatal_errors],
        max(case when c = 'Page life expectancy' and o like '%:Buffer Manager' then v else 0 end) as [page_life],
        max(case when c = 'Batch Requests/sec' then v else 0 end) as [batches],
        max(case when c = 'Checkpoint pages/sec' then v else 0 end) as [checkpoint_pages],
        100e0 * max(case when c = 'Buffer cache hit ratio' then v else 0 end)
          / max(case when c = 'Buffer cache hit ratio base' and v > 0 then v else 1 end) as [hit_percent]
      from (
        select rtrim(object_name) as o, rtrim(counter_name) as c, rtrim(instance_name) as i, cntr_value as v
        from sys.dm_os_performance_counters
      ) as p
      having count(*) > 0
  - query_name: logs
    query: |
      select rtrim(instance_name) as [db], max(cntr_value) as [growths]
      from sys.dm_os_performance_counters
      where counter_name = 'Log Growths' and instance_name != '_Total'
      group by instance_name
  - query_name: files
    query: |
      select d.name as [db], sum(f.io_stall_read_ms) / 1e3 as [read], sum(f.io_stall_write_ms) / 1e3 as [write]
      from sys.databases as d join sys.dm_io_virtual_file_stats(default, default) as f on f.database_id = d.database_id
      group by d.name
  - query_name: process
    query: |
      select
        1024 * physical_memory_in_use_kb as [resident], 1024 * virtual_address_space_committed_kb as [committed_space],
        1024 * available_commit_limit_kb as [committable], memory_utilization_percentage as [resident_percent],
        page_fault_count as [faults]
      from sys.dm_os_process_memory
  - query_name: manager
    query: select 1024 * committed_kb as [total_bytes], 1024 * committed_target_kb as [target_bytes] from sys.dm_os_sys_info
  - query_name: machine_memory
    query: |
      select 1024 * available_physical_memory_kb as [available], 1024 * (total_physical_memory_kb - available_physical_memory_kb) as [used]
      from sys.dm_os_sys_memory
  - query_name: machine_page_file
    query: |
      select 1024 * available_page_file_kb as [available], 1024 * (total_page_file_kb - available_page_file_kb) as [used]
      from sys.dm_os_sys_memory
