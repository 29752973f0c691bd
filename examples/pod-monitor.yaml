# Scrapes pods that have no Service: here, the operator itself, installed in the namespace "gleaner".
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: gleaner-operator
  namespace: monitoring
  labels: {instance: primary}
spec:
  namespaceSelector:
    matchNames: [gleaner]
  selector:
    matchLabels: {app.kubernetes.io/name: gleaner-operator}
  podMetricsEndpoints:
    - port: metrics
      metricRelabelings:
        - {action: drop, sourceLabels: [__name__], regex: go_gc_.*}
