connection_string: sqlserver://me:hunter2@db.example:1433?database=shop
max_idle_connections: 1
max_open_connections: 2
timeout: 1.5s
query_config:
  collector_name: shop
  min_interval: 1m
  metrics:
    - metric_name: shop_orders
      type: gauge
      help: Orders.
      key_labels: [country]
      static_labels: {team: sales}
      value_label: state
      values: [open, paid]
      timestamp_value: at
      query_ref: orders
    - {metric_name: shop_info, type: gauge, help: Shop., static_value: 1, query: select 1, no_prepared_statement: true}
  queries:
    - {query_name: orders, query: select * from totals, no_prepared_statement: true}
