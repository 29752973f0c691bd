positions:
  filename: /var/lib/promtail/positions.yaml
clients:
  - url: http://127.0.0.1:1/loki/api/v1/push
    tenant_id: "007"
    batchwait: 500ms
    batchsize: 65536
    basic_auth:
      username: writer
      password: hunter2
    external_labels:
      cluster: prod
    backoff_config:
      min_period: 1s
      max_period: 1m
target_config:
  sync_period: 5s
scrape_configs:
  - job_name: system
    static_configs:
      - targets: [localhost]
        labels:
          job: varlogs
          zone: "010"
          __path__: /srv/example/*.log
    relabel_configs:
      - source_labels: [job]
        target_label: app
    pipeline_stages:
      - regex:
          expression: '^(?P<level>\w+) '
      - labels:
          level:
