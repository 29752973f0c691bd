project_ids: [shop, "123"]
metrics_prefixes: [run.googleapis.com/, pubsub.googleapis.com/subscription]
extra_filters:
  - 'pubsub.googleapis.com:resource.labels.subscription_id = monitoring.regex.full_match("a.*") AND metric.labels.state = "acked"'
request_interval: 10m
request_offset: 90s
ingest_delay: true
drop_delegated_projects: true
gcp_client_timeout: 30s
