# More exporters for the quick start's agent `exporters`. docs/reference/exporters.md lists every name and key.

# Probes the sample application. Its modules are in a ConfigMap.
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata:
  name: probes
  namespace: exporters
spec:
  name: blackbox
  type: {unique: true}
  configMaps:
    - {name: probes, key: modules.yaml}
  config:
    autoscrape: {enable: true, metrics_instance: exporters/primary}
    config_file: /etc/grafana-agent/integrations/configMaps/exporters/probes/modules.yaml
    blackbox_targets:
      - {name: front-page, address: "http://sample-app.sample.svc:8080/", module: http_2xx}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: probes
  namespace: exporters
data:
  modules.yaml: |
    modules:
      http_2xx:
        prober: http
        http: {preferred_ip_protocol: ip4}
---
# Watches a Redis. Put in your server's address and password.
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata:
  name: cache
  namespace: exporters
spec:
  name: redis
  type: {}
  secrets:
    - {name: cache, key: password}
  config:
    autoscrape: {enable: true, metrics_instance: exporters/primary}
    redis_addr: cache.sample.svc:6379
    redis_password_file: /etc/grafana-agent/integrations/secrets/exporters/cache/password
    extra_labels: {team: web}
---
apiVersion: v1
kind: Secret
metadata:
  name: cache
  namespace: exporters
stringData:
  password: change-me
---
# Takes StatsD lines on port 9125 of a Service, which the Integration's status.notes name.
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata:
  name: statsd
  namespace: exporters
spec:
  name: statsd
  type: {}
  config:
    autoscrape: {enable: true, metrics_instance: exporters/primary}
    mapping_config:
      mappings:
        - match: shop.*.orders
          name: shop_orders_total
          labels: {country: $1}
---
# CPU, memory and files of chosen processes, on every node.
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata:
  name: processes
  namespace: exporters
spec:
  name: process
  type: {allNodes: true, unique: true}
  config:
    autoscrape: {enable: true, metrics_instance: exporters/primary}
    procfs_path: /host/proc
    process_names:
      - comm: [kubelet, containerd]
  volumes:
    - {name: proc, hostPath: {path: /proc}}
  volumeMounts:
    - {name: proc, mountPath: /host/proc, readOnly: true}
