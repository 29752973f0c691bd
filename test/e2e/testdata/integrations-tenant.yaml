# What a tenant may run, and what it may not. The test fills in NAMESPACE.
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: cache}
spec:
  name: redis
  type: {}
  config:
    autoscrape: {enable: true, metrics_instance: NAMESPACE/instance}
    redis_addr: cache.NAMESPACE.svc:6379
    redis_password: 'c4nary#;"x y'
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: node}
spec:
  name: node_exporter
  type: {}
  config:
    autoscrape: {enable: true, metrics_instance: NAMESPACE/instance}
