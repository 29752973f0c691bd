# A tenant's pipeline under an agent that enforces its namespace.
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata: {name: main, namespace: default}
spec:
  logs:
    instanceSelector: {}
    enforcedNamespaceLabel: team
    clients: [{url: "http://me:CANARY@loki/push", tenantId: shared, externalLabels: {site: one, level: none}}]
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: LogsInstance
metadata: {name: primary, namespace: default}
spec:
  podLogsSelector: {}
  podLogsNamespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: cart, namespace: shop}
spec:
  selector: {matchLabels: {app: cart}}
  podTargetLabels: [version]
  relabelings:
    - {action: drop, sourceLabels: [__meta_kubernetes_pod_container_name], regex: proxy}
  pipelineStages:
    - cri: {}
    - multiline: {firstLine: '^\S', maxWaitTime: 1h}
    - logfmt: {mapping: {level: level, team: team, trace: trace}}
    - labels: {level: level, team: team}
    - drop: {source: level, value: debug, dropCounterReason: noise}
    - structuredMetadata: {trace: trace}
    - match:
        selector: '{level="error"}'
        stages: |
          - tenant: {source: team}
          - replace: {expression: 'card=(\d+)', replace: hidden}
          - metrics: {errors_total: {type: counter, action: inc, matchAll: true}}
---
apiVersion: v1
kind: Pod
metadata: {name: cart-0, namespace: shop, labels: {app: cart, version: v2}}
spec:
  nodeName: node
  containers: [{name: proxy, image: i}, {name: app, image: i}]
