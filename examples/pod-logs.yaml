# The operator's own log, through a pipeline: its level becomes a label, and debug lines are dropped.
# A PodLogs in the agent's namespace is trusted.
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata:
  name: gleaner-operator
  namespace: logging
  labels: {instance: primary}
spec:
  namespaceSelector:
    matchNames: [gleaner]
  selector:
    matchLabels: {app.kubernetes.io/name: gleaner-operator}
  relabelings:
    - {sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
  pipelineStages:
    - cri: {}
    - logfmt:
        mapping: {level: level}
    - drop: {source: level, expression: "(?i)^debug"}
    - labels: {level: level}
