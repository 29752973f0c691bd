# Gleaner's own metrics. The alert rules and the dashboard in deploy/monitoring rely on the
# labels that are set here: job, agent, role and shard.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: gleaner
  namespace: monitoring
  labels: {instance: primary}
spec:
  namespaceSelector:
    matchNames: [gleaner] # The chart's.
  selector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [gleaner-operator, gleaner-gateway]}
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - port: metrics
      interval: 15s
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: gleaner-collectors
  namespace: monitoring
  labels: {instance: primary}
spec:
  namespaceSelector:
    matchNames: [monitoring, logging, exporters] # Each that has a GrafanaAgent. Or write `any: true`.
  selector:
    matchExpressions:
      - {key: operator.agent.grafana.com/type, operator: Exists}
  podMetricsEndpoints:
    - port: http-metrics # An agent's spec.portName changes this.
      interval: 15s
      relabelings:
        - {targetLabel: job, replacement: gleaner-collector}
        - {targetLabel: agent, sourceLabels: [__meta_kubernetes_pod_label_operator_agent_grafana_com_name]}
        - {targetLabel: role, sourceLabels: [__meta_kubernetes_pod_label_operator_agent_grafana_com_type]}
        - {targetLabel: shard, sourceLabels: [__meta_kubernetes_pod_label_operator_agent_grafana_com_shard]}
