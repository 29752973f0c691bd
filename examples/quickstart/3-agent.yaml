# The GrafanaAgent says how collectors run, and selects MetricsInstances.
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata:
  name: main
  namespace: monitoring
spec:
  serviceAccountName: collector
  metrics:
    instanceSelector:
      matchLabels: {agent: main}
    externalLabels:
      cluster: quickstart
---
# The MetricsInstance says where samples go, and selects monitors: here, those
# labelled instance=primary in any namespace.
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata:
  name: primary
  namespace: monitoring
  labels: {agent: main}
spec:
  remoteWrite:
    - url: http://store.monitoring.svc:9090/api/v1/write
  serviceMonitorNamespaceSelector: {}
  serviceMonitorSelector:
    matchLabels: {instance: primary}
  podMonitorNamespaceSelector: {}
  podMonitorSelector:
    matchLabels: {instance: primary}
  probeNamespaceSelector: {}
  probeSelector:
    matchLabels: {instance: primary}
  scrapeConfigNamespaceSelector: {}
  scrapeConfigSelector:
    matchLabels: {instance: primary}
