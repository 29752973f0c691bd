# Two shards split the targets, and two replicas of each scrape the same ones: four pods.
# Each keeps unsent samples on a volume of the default StorageClass, so they outlive the pod.
# Both the number of shards and the size of the volumes can be raised with no restart.
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata:
  name: large
  namespace: monitoring
spec:
  serviceAccountName: collector
  # Lets the collector write to the volume.
  securityContext:
    fsGroup: 65532
  storage:
    volumeClaimTemplate:
      spec:
        resources:
          requests: {storage: 10Gi}
  metrics:
    shards: 2
    replicas: 2
    # For the metrics collectors alone.
    pod:
      resources:
        requests: {cpu: 100m, memory: 256Mi}
    instanceSelector:
      matchLabels: {agent: large}
    remoteWrite:
      - url: http://store.monitoring.svc:9090/api/v1/write
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata:
  name: large
  namespace: monitoring
  labels: {agent: large}
spec:
  serviceMonitorNamespaceSelector: {}
  serviceMonitorSelector:
    matchLabels: {instance: large}
