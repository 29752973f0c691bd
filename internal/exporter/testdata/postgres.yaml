{data_source_names: ["postgresql://u:hunter2,x@localhost:1/db?sslmode=disable"], disable_settings_metrics: true, autodiscover_databases: true,
  exclude_databases: [a, b], include_databases: [c], disable_default_metrics: true, query_path: /queries.yaml}
