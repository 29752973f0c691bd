# The test fills in the words in capitals. The passwords have characters that files and URLs must escape.
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: postgres}
spec:
  name: postgres
  type: {}
  config:
    autoscrape: {enable: true, metrics_instance: NAMESPACE/instance}
    data_source_names: ["postgresql://gleaner:c4nary%23%3B%22x%20y@10.200.0.1:5432/postgres?sslmode=disable"]
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: mysql}
spec:
  name: mysql
  type: {allNodes: true, unique: true}
  config:
    autoscrape: {enable: true, metrics_instance: NAMESPACE/instance}
    data_source_name: 'gleaner:c4nary#;"x y@(10.200.0.1:3306)/'
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: apache}
spec:
  name: apache_http
  type: {}
  config:
    autoscrape: {enable: true, metrics_instance: NAMESPACE/instance}
    scrape_uri: http://gleaner:c4nary%23%3B%22x%20y@10.200.0.1:8081/server-status?auto
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: agent}
spec:
  name: agent
  type: {}
  config:
    autoscrape: {enable: true, metrics_instance: NAMESPACE/instance}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: relabelled}
spec:
  name: memcached
  type: {}
  config:
    memcached_address: 10.200.0.1:11211
    instance: sessions
    extra_labels: {team: web}
    autoscrape:
      enable: true
      metrics_instance: NAMESPACE/instance
      relabel_configs:
        - {source_labels: [__meta_agent_integration_name, team], separator: "-", target_label: owner}
      metric_relabel_configs:
        - {source_labels: [__name__], regex: memcached_(up|limit_bytes), action: keep}
---
# Its image does not exist until the test names another.
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: served}
spec:
  name: memcached
  type: {}
  image: localhost/missing:v1
  config:
    memcached_address: 10.200.0.1:11211
---
# It crashes until the test removes its last argument.
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: custom}
spec:
  name: sessions
  exporter:
    image: REDIS_EXPORTER
    args: [--web.listen-address=127.0.0.1:9121, --web.telemetry-path=/stats, --no-such-flag]
    env:
      - {name: REDIS_ADDR, value: "10.200.0.1:6379"}
      - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}}
    port: 9121
    path: /stats
  config:
    autoscrape: {enable: true, metrics_instance: NAMESPACE/instance}
