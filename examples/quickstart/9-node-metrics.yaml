# An agent for exporters. It is apart so that `monitoring` can stay at the restricted Pod Security level.
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata:
  name: exporters
  namespace: exporters
spec:
  metrics:
    instanceSelector: {}
    scrapeInterval: 15s
    externalLabels:
      cluster: quickstart
  integrations:
    selector: {}
    pod:
      tolerations: [{operator: Exists}] # Every node has metrics.
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata:
  name: primary
  namespace: exporters
spec:
  remoteWrite:
    - url: http://store.monitoring.svc:9090/api/v1/write
---
# node_exporter on every node, with a collector beside it that sends to that MetricsInstance.
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata:
  name: node-exporter
  namespace: exporters
spec:
  name: node_exporter
  type:
    allNodes: true
    unique: true
  config:
    autoscrape:
      enable: true
      metrics_instance: exporters/primary
    procfs_path: /host/proc
    sysfs_path: /host/sys
    rootfs_path: /host/root
  volumes:
    - {name: proc, hostPath: {path: /proc}}
    - {name: sys, hostPath: {path: /sys}}
    - {name: root, hostPath: {path: /}}
  volumeMounts:
    - {name: proc, mountPath: /host/proc, readOnly: true}
    - {name: sys, mountPath: /host/sys, readOnly: true}
    - {name: root, mountPath: /host/root, readOnly: true, mountPropagation: HostToContainer}
